// Reading a chunk's columns. A shader that includes this declares `chunk` and `slots`.

fn word(column: u32, slot: u32) -> u32 {
    return slots[column * chunk.slots + slot];
}

fn vector(column: u32, slot: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(vec3(word(column, slot), word(column + 1u, slot), word(column + 2u, slot)));
}

fn orientation_of(slot: u32) -> vec4<f32> {
    return vec4(vector(ORIENTATION, slot), bitcast<f32>(word(ORIENTATION + 3u, slot)));
}

fn seconds(ticks: u32) -> f32 {
    return f32(ticks) * (1.0 / f32(TICKS_PER_SECOND));
}

fn stamp(tick: u32) -> u32 {
    return (tick << 1u) | 1u;
}

fn ticks_left(death: u32, now: u32) -> i32 {
    return select(bitcast<i32>(death - (now << 1u)) >> 1u, -1, death == 0u);
}
