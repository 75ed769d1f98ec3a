// Linear blend skinning of one vertex. The shader that includes this declares `matrices`, an array
// of Affine, and `extras`, an array of (matrix, weight bits).

// Whether a vertex may have more than four influences.
override EXTRA_INFLUENCES: bool = false;
// Whether a matrix may change angles, so that normals need its inverse transpose.
override STRETCHES: bool = false;

struct Skinned {
    position: vec3<f32>,
    // Not unit.
    normal: vec3<f32>,
}

fn add_weighted(sum: Affine, index: u32, weight: f32) -> Affine {
    let m = matrices[index];
    return Affine(sum.x + m.x * weight, sum.y + m.y * weight, sum.z + m.z * weight);
}

// `weights` fall from first to last. `extra` is 64 times the first of `extras`, plus their number.
fn blend_matrices(base: u32, joints: vec4<u32>, weights: vec4<f32>, extra: u32) -> Affine {
    var m = add_weighted(Affine(), base + joints.x, weights.x);
    if weights.y > 0.0 {
        m = add_weighted(m, base + joints.y, weights.y);
    }
    if weights.z > 0.0 {
        m = add_weighted(add_weighted(m, base + joints.z, weights.z), base + joints.w, weights.w);
    }
    if EXTRA_INFLUENCES {
        for (var index = 0u; index < extra % 64u; index++) {
            let influence = extras[extra / 64u + index];
            m = add_weighted(m, base + influence.x, bitcast<f32>(influence.y));
        }
    }
    return m;
}

fn skin_vertex(m: Affine, position: vec3<f32>, normal: vec3<f32>) -> Skinned {
    var turned = transform(m, vec4(normal, 0.0));
    if STRETCHES {
        let first = cross(m.y.xyz, m.z.xyz);
        turned = normal * mat3x3(first, cross(m.z.xyz, m.x.xyz), cross(m.x.xyz, m.y.xyz));
        turned = select(turned, -turned, dot(m.x.xyz, first) < 0.0);
    }
    return Skinned(transform(m, vec4(position, 1.0)), turned);
}

// As `normalize`, but a collapsed normal stays zero.
fn unit(normal: vec3<f32>) -> vec3<f32> {
    return normal * inverseSqrt(dot(normal, normal) + 1e-36);
}

// Skinned vertices lie in blocks of eight: eight position x, then y and z, then the normals' likewise.
fn skinned_word(first_block: u32, vertex: u32) -> u32 {
    return (first_block + vertex / 8u) * 48u + vertex % 8u;
}
