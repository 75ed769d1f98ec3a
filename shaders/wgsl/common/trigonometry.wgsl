// Sines and cosines that agree with the CPU's. WGSL lets its own be wrong by 0.0005, and by any amount past half a turn.

fn cosine_and_sine(angle: f32) -> vec2<f32> {
    let quarters = round(angle * 0.63661977);
    // A quarter of a turn is taken in three parts, of which the first two multiply exactly.
    let rest = ((angle - quarters * 1.5703125) - quarters * 4.837513e-4) - quarters * 7.54979e-8;
    // Only an angle too large to have a place in its turn leaves more.
    let x = select(rest, 0.0, abs(rest) > 1.0);
    let square = x * x;
    // Taylor's series, which are within 1e-7 here.
    let near = vec2(
        1.0 + square * (-1.0 / 2.0 + square * (1.0 / 24.0 + square * (-1.0 / 720.0 + square / 40320.0))),
        x + x * square * (-1.0 / 6.0 + square * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square / 362880.0))),
    );
    let quadrant = i32(quarters);
    let turned = select(near, vec2(-near.y, near.x), (quadrant & 1) != 0);
    return select(turned, -turned, (quadrant & 2) != 0);
}

fn cosine_of(angle: f32) -> f32 {
    return cosine_and_sine(angle).x;
}

fn sine_of(angle: f32) -> f32 {
    return cosine_and_sine(angle).y;
}
