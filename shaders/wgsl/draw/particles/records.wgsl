// What `gather.wgsl` lists for drawing. A `vec2<u32>` holds four half floats.

const STYLE_ALPHA: u32 = 0x400u;
const STYLE_RIBBON: u32 = 0x800u;
const STYLE_LIT: u32 = 0x1000u;

// A sprite, or a piece of ribbon. Its ends are at `center - along` and `center + along`.
struct Quad {
    center: vec3<f32>,
    // From the low bits up: five each for the sheet's last column and row, three flags, and the picture's number.
    style: u32,
    // With the frame.
    along: vec2<u32>,
    // From the middle of the first end to its corner, with the softness.
    side: vec2<u32>,
    // The same for the second end, with its opacity.
    far_side: vec2<u32>,
    // With the first end's opacity.
    color: vec2<u32>,
}

struct Piece {
    position: vec3<f32>,
    red_green: u32,
    scale: vec3<f32>,
    blue: f32,
    rotation: vec4<f32>,
}

fn pack_halves(value: vec4<f32>) -> vec2<u32> {
    let held = clamp(value, vec4(-65000.0), vec4(65000.0));
    return vec2(pack2x16float(held.xy), pack2x16float(held.zw));
}

fn unpack_halves(words: vec2<u32>) -> vec4<f32> {
    return vec4(unpack2x16float(words.x), unpack2x16float(words.y));
}
