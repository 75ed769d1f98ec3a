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

fn unit(dice: u32, roll: u32) -> f32 {
    return f32(hash(dice + roll * GOLDEN) >> 8u) * (1.0 / 16777216.0);
}

fn within(dice: u32, roll: u32, range: vec2<f32>) -> f32 {
    return range.x + range.y * unit(dice, roll);
}

fn life_of(dice: u32) -> u32 {
    return rules.least_life + multiply_high(hash(dice + ROLL_LIFE * GOLDEN), rules.life_choices);
}

fn bearing(dice: u32, roll: u32) -> vec3<f32> {
    let angle = TAU * (unit(dice, roll) - 0.5);
    return vec3(cos(angle), 0.0, sin(angle));
}

fn tilt(towards: vec3<f32>, fall: f32) -> vec3<f32> {
    return towards * sqrt(max(fall * (2.0 - fall), 0.0)) + UP * (1.0 - fall);
}

fn direction(dice: u32, roll: u32) -> vec3<f32> {
    return tilt(bearing(dice, roll), 2.0 * unit(dice, roll + 1u));
}

fn attitude(dice: u32) -> vec4<f32> {
    let share = unit(dice, ROLL_ATTITUDE);
    let a = bearing(dice, ROLL_ATTITUDE + 1u) * sqrt(share);
    let b = bearing(dice, ROLL_ATTITUDE + 2u) * sqrt(1.0 - share);
    return vec4(a.xz, b.xz);
}
