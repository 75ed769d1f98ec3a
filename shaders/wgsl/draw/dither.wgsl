// Whether a pixel is among the share `fade` that a faded agent leaves out, by an 8 by 8 Bayer matrix.
fn faded_out(pixel: vec2<f32>, fade: f32) -> bool {
    let y = u32(pixel.y);
    let mixed = u32(pixel.x) ^ y;
    let rank = (mixed & 1u) * 32u + (y & 1u) * 16u + (mixed & 2u) * 4u + (y & 2u) * 2u + (mixed & 4u) / 2u + (y & 4u) / 4u;
    return f32(rank) + 0.5 < fade * 64.0;
}
