// What the kernels of a step of steering share: its settings, and the agents sorted by cell.

struct Settings {
    agents: u32,
    obstacles: u32,
    cell_mask: u32,
    cell_width: u32,
    widest: f32,
    // Of one piece of the step.
    seconds: f32,
    // The legs move once, in the last piece and by the whole step, as a controller moves them on the CPU.
    leg_seconds: f32,
    // The number of this piece, which seeds the chasers.
    round: u32,
}

struct Cell {
    count: atomic<u32>,
    start: u32,
}

struct Cells {
    placed: atomic<u32>,
    // A bit for each size class that has agents.
    classes: atomic<u32>,
    all: array<Cell>,
}

struct Neighbour {
    position: vec2<f32>,
    velocity: vec2<f32>,
    radius: f32,
    slot: u32,
    traits: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> intents: array<Intent>;
@group(0) @binding(2) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> cells: Cells;
@group(0) @binding(4) var<storage, read_write> sorted: array<Neighbour>;

// steering/grid.rs explains the size classes.
fn class_of(radius: f32) -> u32 {
    let widest = bitcast<u32>(settings.widest);
    return min((widest - min(bitcast<u32>(radius), widest)) >> 23u, 31u);
}

fn range_of(size_class: u32) -> f32 {
    return ldexp(RANGE * settings.widest, -i32(size_class));
}

fn coordinates_of(position: vec2<f32>, size_class: u32) -> vec2<i32> {
    return vec2<i32>(floor(position * (1.0 / range_of(size_class))));
}

fn cell_at(coordinates: vec2<i32>, size_class: u32) -> u32 {
    let at = bitcast<vec2<u32>>(coordinates);
    return (at.y * settings.cell_width + at.x + size_class * CLASS_STRIDE) & settings.cell_mask;
}

fn cell_of(position: vec2<f32>, size_class: u32) -> u32 {
    return cell_at(coordinates_of(position, size_class), size_class);
}

// The first and the end place of one of the nine cells around `middle`.
fn places_near(middle: u32, nth: u32) -> vec2<u32> {
    let cell = (middle + (nth / 3u - 1u) * settings.cell_width + nth % 3u - 1u) & settings.cell_mask;
    return cells.all[cell].start + vec2(0u, min(atomicLoad(&cells.all[cell].count), MOST_IN_CELL));
}

fn hash(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}
