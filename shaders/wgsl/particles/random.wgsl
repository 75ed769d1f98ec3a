// A particle's random values: hashes of its id, the same as in Rust.

fn hash(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// The top half of the 64-bit product.
fn multiply_high(a: u32, b: u32) -> u32 {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let middle = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn dice_of(key: u32, id: u32) -> u32 {
    return hash(hash(id) ^ key);
}

fn unit(random: u32, stream: u32) -> f32 {
    return f32(hash(random + stream * GOLDEN) >> 8u) * (1.0 / 16777216.0);
}

fn within(random: u32, stream: u32, range: vec2<f32>) -> f32 {
    return range.x + range.y * unit(random, stream);
}

fn life_of(random: u32) -> u32 {
    return rules.least_life + multiply_high(hash(random + STREAM_LIFE * GOLDEN), rules.life_choices);
}

fn bearing(random: u32, stream: u32) -> vec3<f32> {
    let point = cosine_and_sine(TAU * (unit(random, stream) - 0.5));
    return vec3(point.x, 0.0, point.y);
}

fn tilt(towards: vec3<f32>, fall: f32) -> vec3<f32> {
    return towards * sqrt(max(fall * (2.0 - fall), 0.0)) + UP * (1.0 - fall);
}

fn direction(random: u32, stream: u32) -> vec3<f32> {
    return tilt(bearing(random, stream), 2.0 * unit(random, stream + 1u));
}

fn attitude(random: u32) -> vec4<f32> {
    let share = unit(random, STREAM_ATTITUDE);
    let a = bearing(random, STREAM_ATTITUDE + 1u) * sqrt(share);
    let b = bearing(random, STREAM_ATTITUDE + 2u) * sqrt(1.0 - share);
    return vec4(a.xz, b.xz);
}
