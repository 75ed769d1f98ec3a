// Morphs and skins one vertex. The shader that includes this declares `matrices`, an array of
// Affine, and `extras`, an array of vec2<u32>.

// Whether some vertex has more than four influences, and whether some has morph targets.
override EXTRA_INFLUENCES: bool = false;
override MORPHS: bool = false;
// Whether a matrix may change angles or mirror, so that normals need its inverse transpose.
override STRETCHES: bool = false;
override DUAL_QUATERNIONS: bool = false;

struct Skinned {
    position: vec3<f32>,
    // Not unit.
    normal: vec3<f32>,
}

// Unused weights are zero and come last. `extra` is 64 times an index into `extras`, plus the number
// of further influences there. With MORPHS, the number of the vertex's targets and those follow them.
struct Influences {
    joints: vec4<u32>,
    weights: vec4<f32>,
    extra: u32,
}

// A target is three times the matrix that carries its weight plus the axis, then its six offsets.
fn morph(base: u32, extra: u32, vertex: Skinned) -> Skinned {
    var out = vertex;
    let header = extra / 64u + extra % 64u;
    for (var index = 0u; index < extras[header].x; index++) {
        let at = header + 1u + 4u * index;
        let carrier = matrices[base + extras[at].x / 3u];
        let weight = vec3(carrier.x.w, carrier.y.w, carrier.z.w)[extras[at].x % 3u];
        if weight != 0.0 {
            let middle = bitcast<vec2<f32>>(extras[at + 2u]);
            out.position += vec3(bitcast<vec2<f32>>(extras[at + 1u]), middle.x) * weight;
            out.normal += vec3(middle.y, bitcast<vec2<f32>>(extras[at + 3u])) * weight;
        }
    }
    return out;
}

// The inverse transpose, up to a positive factor, as `normal * for_normals(m)` applies it.
fn for_normals(m: Affine) -> mat3x3<f32> {
    let first = cross(m.y.xyz, m.z.xyz);
    return mat3x3(first, cross(m.z.xyz, m.x.xyz), cross(m.x.xyz, m.y.xyz)) * select(1.0, -1.0, dot(m.x.xyz, first) < 0.0);
}

// As `normalize`, but a collapsed vector stays zero.
fn unit(normal: vec3<f32>) -> vec3<f32> {
    return normal * inverseSqrt(dot(normal, normal) + 1e-36);
}

// The rotation in a matrix that may also scale and mirror; none for one that collapses.
fn rotation_of(m: Affine) -> vec4<f32> {
    var x = unit(vec3(m.x.x, m.y.x, m.z.x));
    var z = cross(x, unit(vec3(m.x.y, m.y.y, m.z.y)));
    if dot(z, z) < 1e-12 {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    z = normalize(z);
    x = select(x, -x, dot(z, vec3(m.x.z, m.y.z, m.z.z)) < 0.0);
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

fn quaternion_product(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// For linear blending the sum is a matrix. For dual quaternions its rows are the sums of the
// rotations, and of the moved position and normal times those, as `anim/skin/dual.rs` explains.
fn add_influence(sum: Affine, index: u32, weight: f32, vertex: Skinned) -> Affine {
    let m = matrices[index];
    if !DUAL_QUATERNIONS {
        return Affine(sum.x + m.x * weight, sum.y + m.y * weight, sum.z + m.z * weight);
    }
    var q = rotation_of(m);
    q *= select(weight, -weight, dot(sum.x, q) < 0.0);
    var turned = quaternion_product(q, vec4(vertex.normal, 0.0));
    if STRETCHES {
        let n = for_normals(m);
        let size = inverseSqrt(dot(n[0], n[0]) + dot(n[1], n[1]) + dot(n[2], n[2]) + 1e-36);
        turned = quaternion_product(vec4(vertex.normal * n * size, 0.0), q);
    }
    let moved = quaternion_product(vec4(transform(m, vec4(vertex.position, 1.0)), 0.0), q);
    return Affine(sum.x + q, sum.y + moved, sum.z + turned);
}

// `base` is the agent's first matrix.
fn skin_vertex(base: u32, influences: Influences, position: vec3<f32>, normal: vec3<f32>) -> Skinned {
    var vertex = Skinned(position, normal);
    if MORPHS {
        vertex = morph(base, influences.extra, vertex);
    }
    let joints = base + influences.joints;
    let weights = influences.weights;
    var sum = add_influence(Affine(), joints.x, weights.x, vertex);
    if weights.y > 0.0 {
        sum = add_influence(sum, joints.y, weights.y, vertex);
    }
    if weights.z > 0.0 {
        sum = add_influence(add_influence(sum, joints.z, weights.z, vertex), joints.w, weights.w, vertex);
    }
    if EXTRA_INFLUENCES {
        for (var index = 0u; index < influences.extra % 64u; index++) {
            let influence = extras[influences.extra / 64u + index];
            sum = add_influence(sum, base + influence.x, bitcast<f32>(influence.y), vertex);
        }
    }

    if DUAL_QUATERNIONS {
        let inverse = vec4(-sum.x.xyz, sum.x.w) / dot(sum.x, sum.x);
        return Skinned(quaternion_product(sum.y, inverse).xyz, quaternion_product(sum.z, inverse).xyz);
    }
    var turned = transform(sum, vec4(vertex.normal, 0.0));
    if STRETCHES {
        turned = vertex.normal * for_normals(sum);
    }
    return Skinned(transform(sum, vec4(vertex.position, 1.0)), turned);
}

// Skinned vertices lie in blocks of eight: eight position x, then y and z, then the normals' likewise.
fn skinned_word(first_block: u32, vertex: u32) -> u32 {
    return (first_block + vertex / 8u) * 48u + vertex % 8u;
}
