// Unit quaternions, with the real part last.

fn turn(rotation: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    let twice = cross(rotation.xyz, v + v);
    return v + twice * rotation.w + cross(rotation.xyz, twice);
}

fn turn_back(rotation: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return turn(vec4(rotation.xyz, -rotation.w), v);
}

// First `b`, then `a`.
fn compose(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(a.xyz * b.w + b.xyz * a.w + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}
