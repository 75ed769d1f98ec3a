// The top three rows of a 4x4 matrix: the layout of a skinning matrix on every path.
struct Affine {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
}

fn row_times(row: vec4<f32>, m: Affine) -> vec4<f32> {
    return row.x * m.x + row.y * m.y + row.z * m.z + vec4(0.0, 0.0, 0.0, row.w);
}

// Applies `b` first.
fn product(a: Affine, b: Affine) -> Affine {
    return Affine(row_times(a.x, b), row_times(a.y, b), row_times(a.z, b));
}

fn transform(m: Affine, v: vec4<f32>) -> vec3<f32> {
    return vec3(dot(m.x, v), dot(m.y, v), dot(m.z, v));
}
