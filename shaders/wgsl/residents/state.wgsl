// The state of one block of residents. resident/command.rs gives its layout and explains the planes.

const RESIDENT_THREADS: u32 = 64u;

const PLACE_PLANE: u32 = 0u;
const ROTATION_PLANE: u32 = 1u;
const LOOK_PLANE: u32 = 2u;
const BASE_PLANE: u32 = 3u;
const LINKS_PLANE: u32 = 4u;
const ANIMATOR_PLANE: u32 = 5u;
const PARAMETER_PLANE: u32 = 6u;

// The flags in the look plane. A playback's way of repeating is above them, and then its variant.
const ALIVE: u32 = 1u;
const PLAYS: u32 = 2u;
const WALKS: u32 = 4u;
const ROOT_MOTION: u32 = 8u;
const LISTENS: u32 = 16u;
// The control kernel adds this one from the resident's body.
const CHASER: u32 = 32u;
const REPEAT_SHIFT: u32 = 8u;
const VARIANT_SHIFT: u32 = 16u;

// What one dispatch over a block needs to know.
struct BlockStep {
    // The slot of the block's first resident, how many of its slots are in use, and how many it has.
    first: u32,
    used: u32,
    capacity: u32,
    seconds: f32,
    // Zero in a step that only restores the layers, and so takes no transition.
    decides: u32,
    // Tells the CPU which step and character an event is from.
    origin: u32,
    event_capacity: u32,
    // The index of the block's first report.
    first_report: u32,
    // The codes of the events' names that particles wait for, and zeros after them.
    cue_codes: vec4<f32>,
    cue_seed: u32,
}

@group(0) @binding(0) var<uniform> block: BlockStep;
// Clips, gaits and state machines, as animation/program.rs lays them out.
@group(0) @binding(1) var<storage, read> table: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> state: array<vec4<u32>>;

// This thread's resident, counted within the block.
var<private> resident: u32;

fn load(plane: u32) -> vec4<u32> {
    return state[plane * block.capacity + resident];
}

fn store(plane: u32, words: vec4<u32>) {
    state[plane * block.capacity + resident] = words;
}

fn load_floats(plane: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(load(plane));
}

fn store_floats(plane: u32, values: vec4<f32>) {
    store(plane, bitcast<vec4<u32>>(values));
}

fn thread_index(group: vec3<u32>, grid: vec3<u32>, thread: u32) -> u32 {
    return group_index(group, grid) * RESIDENT_THREADS + thread;
}
