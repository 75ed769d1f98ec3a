// One step of a state machine: the twin of animation/animator.rs.

const ABOVE_TEST: u32 = 0u;
const BELOW_TEST: u32 = 1u;
const TRIGGERED_TEST: u32 = 2u;
const PLAYED_TEST: u32 = 3u;
const CHANCE_TEST: u32 = 4u;
const ARRIVED_TEST: u32 = 5u;
const STRUCK_TEST: u32 = 6u;

// The animator's plane: the counter of its random numbers, a bit for each parameter that is triggered, and its wounds.
var<private> animator: vec4<u32>;
// Those of its body's `stretch`; zero if it has no body.
var<private> body_flags: u32;

fn parameter(index: u32) -> f32 {
    return load_floats(PARAMETER_PLANE + index / 4u)[index % 4u];
}

fn holds(test: vec4<f32>, passes: f32) -> bool {
    switch u32(test.x) {
        case ABOVE_TEST: {
            return parameter(u32(test.y)) > test.z;
        }
        case BELOW_TEST: {
            return parameter(u32(test.y)) < test.z;
        }
        case TRIGGERED_TEST: {
            return ((animator.y >> u32(test.y)) & 1u) != 0u;
        }
        case PLAYED_TEST: {
            return passes >= test.z;
        }
        case ARRIVED_TEST: {
            return ((body_flags & ARRIVED) != 0u) == (test.z != 0.0);
        }
        case STRUCK_TEST: {
            return (body_flags & STRUCK) != 0u && animator.z >= u32(test.z);
        }
        case CHANCE_TEST, default: {
            animator.x += CHANCE_STRIDE;
            return f32(hash(animator.x) >> 8u) * (1.0 / 16777216.0) < test.z * block.seconds;
        }
    }
}

const CHANCE_STRIDE: u32 = 0x9e3779b9u;

fn hash(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// Takes the first transition that applies, if any.
fn decide(machine: u32, region: Region) {
    let current = current_state(region);
    let passes = load_floats(region.plane).w;
    for (var index = 0u; index < region.transition_count; index++) {
        // One more than the state that it leaves, or zero for any; the state that it enters; its tests.
        let way = vec4<u32>(table[region.transitions + 2u * index]);
        var applies = select(way.x == current + 1u, way.y != current, way.x == 0u);
        for (var test = 0u; test < way.w && applies; test++) {
            applies = holds(table[machine + way.z + test], passes);
        }
        if applies {
            let fade = table[region.transitions + 2u * index + 1u];
            enter(region, way.y, fade.x, u32(fade.y), fade.z != 0.0);
            return;
        }
    }
}

// `axis` is one more than a parameter's index, or zero for none.
fn axis_value(axis: f32) -> f32 {
    if axis == 0.0 {
        return 0.0;
    }
    return parameter(u32(axis) - 1u);
}

// Returns whether its current state halts, and whether it withdraws.
fn advance_region(machine: u32, region: Region, scale: f32, flags: u32) -> vec2<bool> {
    var header = load(region.plane);
    header.z = bitcast<u32>(bitcast<f32>(header.z) + block.seconds);
    let progress = fade_progress(header);
    var count = voice_count(header);
    if progress >= 1.0 && count > 1u {
        store(region.plane + 1u, load(region.plane + count));
        header.x -= count - 1u;
        count = 1u;
    }
    var stands = vec2(false);
    for (var index = 0u; index < count; index++) {
        let voice = load(region.plane + 1u + index);
        let entry = region.states + 2u * voice.x;
        let traits = table[entry + 1u];
        let at = vec2(axis_value(traits.x), axis_value(traits.y));
        let played = play_motion(machine, table[entry], at, bitcast<vec2<f32>>(voice.yz), scale);
        let is_current = index + 1u == count;
        show(played, min(voice_weight(voice, progress, is_current), 1.0), region.layer_bits, flags);
        let phases = bitcast<vec2<u32>>(played.phases);
        if any(phases != voice.yz) {
            store(region.plane + 1u + index, vec4(voice.x, phases, voice.w));
        }
        if is_current {
            header.w = bitcast<u32>(min(bitcast<f32>(header.w) + played.passes, ENDLESS));
            stands = traits.zw != vec2(0.0);
        }
    }
    store(region.plane, header);
    return stands;
}

// Returns the same for any of the current states.
fn advance_machine(machine: u32, scale: f32, flags: u32) -> vec2<bool> {
    animator = load(ANIMATOR_PLANE);
    animator.z += u32((body_flags & STRUCK) != 0u);
    var stands = vec2(false);
    for (var index = 0u; index < region_count(machine); index++) {
        let region = region_of(machine, index);
        if block.decides != 0u {
            decide(machine, region);
        }
        stands |= advance_region(machine, region, scale, flags);
    }
    store(ANIMATOR_PLANE, vec4(animator.x, 0u, animator.z, 0u));
    return stands;
}
