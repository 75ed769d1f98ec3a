// Morphs and skins one vertex. Hosts include this too, so every name has a prefix. The shader that
// includes it declares `throng_matrices`, an array of vec4<f32>, and `throng_extras`, an array of vec2<u32>.

// A character's features. Some vertex has more than four influences, or has morph targets.
const THRONG_EXTRA_INFLUENCES: u32 = 1u;
const THRONG_MORPHS: u32 = 2u;
// A matrix may change angles or mirror, so that normals need its inverse transpose.
const THRONG_STRETCHES: u32 = 4u;
const THRONG_DUAL_QUATERNIONS: u32 = 8u;
// Its skinned vertices take 12 bytes each.
const THRONG_PACKED_VERTICES: u32 = 16u;

// One of an agent's skinning matrices. `vec4(point, 1.0) * matrix` is in the model's space.
fn throng_joint(base: u32, joint: u32) -> mat3x4<f32> {
    let rows = throng_rows(base, joint);
    return mat3x4(throng_matrices[rows.x], throng_matrices[rows.y], throng_matrices[rows.z]);
}

struct ThrongVertex {
    position: vec3<f32>,
    normal: vec3<f32>,
}

// A target is three times the matrix that carries its weight plus the axis, then its six offsets.
fn throng_morph(base: u32, extra: u32, vertex: ThrongVertex) -> ThrongVertex {
    var out = vertex;
    let header = extra / 64u + extra % 64u;
    for (var index = 0u; index < throng_extras[header].x; index++) {
        let at = header + 1u + 4u * index;
        let carrier = throng_joint(base, throng_extras[at].x / 3u);
        let weight = vec3(carrier[0].w, carrier[1].w, carrier[2].w)[throng_extras[at].x % 3u];
        if weight != 0.0 {
            let middle = bitcast<vec2<f32>>(throng_extras[at + 2u]);
            out.position += vec3(bitcast<vec2<f32>>(throng_extras[at + 1u]), middle.x) * weight;
            out.normal += vec3(middle.y, bitcast<vec2<f32>>(throng_extras[at + 3u])) * weight;
        }
    }
    return out;
}

// The inverse transpose, up to a positive factor, as `normal * throng_for_normals(m)` applies it.
fn throng_for_normals(m: mat3x4<f32>) -> mat3x3<f32> {
    let first = cross(m[1].xyz, m[2].xyz);
    return mat3x3(first, cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz)) * select(1.0, -1.0, dot(m[0].xyz, first) < 0.0);
}

// As `normalize`, but a collapsed vector stays zero.
fn throng_unit(normal: vec3<f32>) -> vec3<f32> {
    return normal * inverseSqrt(dot(normal, normal) + 1e-36);
}

// The rotation in a matrix that may also scale and mirror; none for one that collapses.
fn throng_rotation_of(m: mat3x4<f32>) -> vec4<f32> {
    var x = throng_unit(vec3(m[0].x, m[1].x, m[2].x));
    var z = cross(x, throng_unit(vec3(m[0].y, m[1].y, m[2].y)));
    if dot(z, z) < 1e-12 {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    z = normalize(z);
    x = select(x, -x, dot(z, vec3(m[0].z, m[1].z, m[2].z)) < 0.0);
    let y = cross(z, x);
    // Each candidate is the quaternion times one of its own parts; the largest part is the precise one.
    var q = select(
        vec4(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z),
        vec4(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x),
        x.x + y.y < 0.0,
    );
    if z.z <= 0.0 {
        q = select(
            vec4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y),
            vec4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z),
            y.y > x.x,
        );
    }
    return normalize(q);
}

fn throng_quaternion_product(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// For linear blending the sum is a matrix. For dual quaternions its rows are the sums of the
// rotations, and of the moved position and normal times those, as `skin/dual.rs` explains.
fn throng_add_influence(sum: mat3x4<f32>, m: mat3x4<f32>, weight: f32, vertex: ThrongVertex) -> mat3x4<f32> {
    if !throng_has(THRONG_DUAL_QUATERNIONS) {
        return sum + m * weight;
    }
    var q = throng_rotation_of(m);
    q *= select(weight, -weight, dot(sum[0], q) < 0.0);
    var turned = throng_quaternion_product(q, vec4(vertex.normal, 0.0));
    if throng_has(THRONG_STRETCHES) {
        let n = throng_for_normals(m);
        let size = inverseSqrt(dot(n[0], n[0]) + dot(n[1], n[1]) + dot(n[2], n[2]) + 1e-36);
        turned = throng_quaternion_product(vec4(vertex.normal * n * size, 0.0), q);
    }
    let moved = throng_quaternion_product(vec4(vec4(vertex.position, 1.0) * m, 0.0), q);
    return mat3x4<f32>(sum[0] + q, sum[1] + moved, sum[2] + turned);
}

// Unused weights are zero and come last. `extra` is 64 times an index into `throng_extras`, plus the
// number of further influences there. With morph targets, their number and the targets follow those.
fn throng_skin(base: u32, joints: vec4<u32>, weights: vec4<f32>, extra: u32, position: vec3<f32>, normal: vec3<f32>) -> ThrongVertex {
    var vertex = ThrongVertex(position, normal);
    if throng_has(THRONG_MORPHS) {
        vertex = throng_morph(base, extra, vertex);
    }
    var sum = throng_add_influence(mat3x4<f32>(), throng_joint(base, joints.x), weights.x, vertex);
    if weights.y > 0.0 {
        sum = throng_add_influence(sum, throng_joint(base, joints.y), weights.y, vertex);
    }
    if weights.z > 0.0 {
        sum = throng_add_influence(sum, throng_joint(base, joints.z), weights.z, vertex);
        sum = throng_add_influence(sum, throng_joint(base, joints.w), weights.w, vertex);
    }
    if throng_has(THRONG_EXTRA_INFLUENCES) {
        for (var index = 0u; index < extra % 64u; index++) {
            let influence = throng_extras[extra / 64u + index];
            sum = throng_add_influence(sum, throng_joint(base, influence.x), bitcast<f32>(influence.y), vertex);
        }
    }

    if throng_has(THRONG_DUAL_QUATERNIONS) {
        let inverse = vec4(-sum[0].xyz, sum[0].w) / dot(sum[0], sum[0]);
        return ThrongVertex(throng_quaternion_product(sum[1], inverse).xyz, throng_unit(throng_quaternion_product(sum[2], inverse).xyz));
    }
    var turned = vec4(vertex.normal, 0.0) * sum;
    if throng_has(THRONG_STRETCHES) {
        turned = vertex.normal * throng_for_normals(sum);
    }
    return ThrongVertex(vec4(vertex.position, 1.0) * sum, throng_unit(turned));
}
