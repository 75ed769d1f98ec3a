// The records of steering/records.rs, which explains them. Vectors are x and z.

const STEER_THREADS: u32 = 64u;
const JOINED: u32 = 0xffu;
const MOVED: u32 = 0xff00u;
const TURNED: u32 = 0xff0000u;
const ORDERED: u32 = 0xff000000u;
const ARRIVED: u32 = 0x80000000u;
const HALTED: u32 = 0x40000000u;
const UNREACHABLE: u32 = 0x20000000u;
const SEES_GOAL: u32 = 0x10000000u;
const ON_GROUND: u32 = 0x8000000u;
const STRIKES: u32 = 0x4000000u;
const STRUCK: u32 = 0x2000000u;
const NO_STRETCH: u32 = 0x1ffffffu;
const BY_WAY: u32 = 0x80000000u;
// The parts of `traits`.
const TEAM: u32 = 31u;
const HOLDS: u32 = 32u;
const CHASES: u32 = 64u;
const HAS_POINT: u32 = 128u;
const MASS: u32 = 0xffff0000u;

struct Intent {
    goal: vec2<f32>,
    position: vec2<f32>,
    facing: vec2<f32>,
    phases: vec2<f32>,
    speed: f32,
    radius: f32,
    scale: f32,
    route: u32,
    gaits: u32,
    traits: u32,
    stamps: u32,
    pace: f32,
}

struct Body {
    position: vec2<f32>,
    velocity: vec2<f32>,
    facing: vec2<f32>,
    phases: vec2<f32>,
    pace: f32,
    radius: f32,
    stretch: u32,
    stamps: u32,
    quarry: vec2<f32>,
    height: f32,
    traits: u32,
}

// The sine and cosine of half the heading, by whichever formula is far from zero over zero.
fn half_heading(facing: vec2<f32>) -> vec2<f32> {
    return normalize(select(vec2(1.0 - facing.y, facing.x), vec2(facing.x, 1.0 + facing.y), facing.y > 0.0));
}

fn item_index(group: vec3<u32>, grid: vec3<u32>, thread: u32) -> u32 {
    return group_index(group, grid) * STEER_THREADS + thread;
}
