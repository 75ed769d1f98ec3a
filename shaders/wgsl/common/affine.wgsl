// The top three rows of a 4x4 matrix.
struct Affine {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
}

const UNMOVED: Affine = Affine(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));

fn row_times(row: vec4<f32>, m: Affine) -> vec4<f32> {
    return row.x * m.x + row.y * m.y + row.z * m.z + vec4(0.0, 0.0, 0.0, row.w);
}

// Applies `b` first.
fn product(a: Affine, b: Affine) -> Affine {
    return Affine(row_times(a.x, b), row_times(a.y, b), row_times(a.z, b));
}
