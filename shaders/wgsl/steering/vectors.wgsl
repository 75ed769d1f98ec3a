// Vectors on the ground.

fn perp(v: vec2<f32>) -> vec2<f32> {
    return vec2(-v.y, v.x);
}

fn unit_or_zero(v: vec2<f32>) -> vec2<f32> {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

fn at_most(v: vec2<f32>, most: f32) -> vec2<f32> {
    return v * min(most / max(length(v), 1e-20), 1.0);
}
