// Group 1 of whatever draws from a chunk's slots, and how a particle looks at its age.

const RAMP: u32 = 128u;
const SPECK_ROWS: u32 = 8u;
// In pixels. One thread draws all of a speck.
const LONGEST_SPECK: f32 = 32.0;
// A sprite narrower than this many pixels is widened and dimmed, or it would flicker.
const LEAST_WIDTH = 2.0;

struct Paint {
    // Colour and opacity, evenly over life.
    ramp: array<vec4<f32>, RAMP>,
    // The same for the scale, four in an element.
    scales: array<vec4<f32>, 32>,
    palette: array<vec4<f32>, 8>,
    // For sprites that may be drawn as specks: the part of their texture's mean that lies above each row.
    speck_sums: array<vec4<f32>, SPECK_ROWS + 1u>,
    colors: u32,
    // See `Quad`.
    style: u32,
    frames: f32,
    // Negative to play the frames once in a life.
    frame_rate: f32,
    stretch: f32,
    softness: f32,
    face_velocity: u32,
    // The most pixels across a speck; zero if there are none.
    widest_speck: f32,
}

@group(1) @binding(0) var<uniform> rules: EmitterRules;
@group(1) @binding(1) var<uniform> chunk: ChunkInfo;
@group(1) @binding(2) var<storage, read> slots: array<u32>;
@group(1) @binding(3) var<storage, read> instances: array<InstanceStep>;
@group(1) @binding(4) var<uniform> paint: Paint;

struct Seen {
    position: vec3<f32>,
    size: f32,
    color: vec4<f32>,
    random: u32,
    age: f32,
    // The share of its life that has passed.
    life: f32,
}

// The ticks that the particle in `slot` has left after the last step; negative if there is none.
fn remaining(slot: u32) -> i32 {
    let member = (chunk.first + slot) / rules.stride;
    if slot >= chunk.slots || member >= rules.members {
        return -1;
    }
    return ticks_left(word(DEATH, slot), instances[member].now + rules.ticks);
}

fn scale_at(index: u32) -> f32 {
    return paint.scales[index / 4u][index % 4u];
}

// What a formula has left in a column, or one if there is no such formula.
fn formula_factor(column: u32, slot: u32) -> f32 {
    return select(max(bitcast<f32>(word(column, slot)), 0.0), 1.0, column == 0u);
}

fn see(slot: u32, left: i32) -> Seen {
    let key = instances[(chunk.first + slot) / rules.stride].key;
    let id = word(ID, slot);
    let random = dice_of(key, id);
    let ticks = life_of(random);
    let life = f32(ticks - u32(left)) / f32(ticks);
    let at = life * f32(RAMP - 1u);
    let index = min(u32(at), RAMP - 2u);
    let share = at - f32(index);
    var color = mix(paint.ramp[index], paint.ramp[index + 1u], share);
    if paint.colors > 0u {
        color *= paint.palette[hash((id / (rules.births_per_event | 1u)) ^ key) % paint.colors];
    }
    var size = within(random, STREAM_SIZE, rules.size) * mix(scale_at(index), scale_at(index + 1u), share);
    if rules.look_columns > 0u {
        if rules.color_column > 0u {
            color *= vec4(max(vector(rules.color_column, slot), vec3(0.0)), 1.0);
        }
        color.a *= min(formula_factor(rules.opacity_column, slot), 1.0);
        size *= formula_factor(rules.scale_column, slot) * formula_factor(rules.size_column, slot);
    }
    return Seen(vector(POSITION, slot), size, color, random, seconds(ticks - u32(left)), life);
}

// What stretching adds to a sprite's length, to the camera's right and up. Motion along the line of sight does not show.
fn stretch_of(slot: u32, seen: Seen) -> vec2<f32> {
    if paint.stretch <= 0.0 {
        return vec2(0.0);
    }
    let clip = view.clip_from_world * vec4(seen.position, 1.0);
    let velocity = vector(VELOCITY, slot);
    let deepening = (view.clip_from_world * vec4(velocity, 0.0)).w;
    // A streak that reaches the camera's plane would be endless, and cross the picture from far beside it.
    let receding = deepening / max(clip.w, abs(deepening) * paint.stretch + 1e-6);
    let apparent = velocity - (seen.position - view.eye) * receding;
    return vec2(dot(apparent, view.right), dot(apparent, view.up)) * paint.stretch;
}

// Whether a sprite is so small that `points.wgsl` draws it.
fn is_speck(seen: Seen, stretch: vec2<f32>) -> bool {
    let pixel = (view.clip_from_world * vec4(seen.position, 1.0)).w / view.pixels_per_unit;
    return seen.size < paint.widest_speck * pixel && seen.size + length(stretch) < LONGEST_SPECK * pixel;
}
