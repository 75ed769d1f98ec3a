// The voices of a region, and fades between them: the twin of `Channel` in animation/mixer.rs.
//
// A region's first plane holds its number of voices plus 256 times its fade's easing, then the fade's
// seconds, the seconds elapsed and the passes made. Each further plane is a voice: its state, its two
// phases, and its weight when the fade began. The last voice is the current one.

const MOST_VOICES: u32 = 16u;
const SILENT: f32 = 1e-5;

const ONCE: u32 = 0u;
const LOOP: u32 = 1u;
const PING_PONG: u32 = 2u;

const LINEAR_EASING: u32 = 0u;
const STEP_EASING: u32 = 1u;
const IN_EASING: u32 = 2u;
const OUT_EASING: u32 = 3u;
const SMOOTH_EASING: u32 = 4u;
const SMOOTHER_EASING: u32 = 5u;
const SINE_EASING: u32 = 6u;

struct Region {
    // Its mode and its mask, as the bits of a layer record.
    layer_bits: u32,
    // Where these start in `table`.
    states: u32,
    transitions: u32,
    transition_count: u32,
    plane: u32,
}

fn region_count(machine: u32) -> u32 {
    return u32(table[machine].x);
}

fn region_of(machine: u32, index: u32) -> Region {
    let first = vec4<u32>(table[machine + 1u + 2u * index]);
    let second = vec4<u32>(table[machine + 2u + 2u * index]);
    return Region((first.x << 20u) | (first.y << 24u), machine + first.z, machine + first.w, second.x, PARAMETER_PLANE + second.y);
}

fn voice_count(header: vec4<u32>) -> u32 {
    return header.x % 256u;
}

fn current_state(region: Region) -> u32 {
    return load(region.plane + voice_count(load(region.plane))).x;
}

fn ease(easing: u32, u: f32) -> f32 {
    switch easing {
        case STEP_EASING: {
            return 0.0;
        }
        case IN_EASING: {
            return u * u;
        }
        case OUT_EASING: {
            return 1.0 - (1.0 - u) * (1.0 - u);
        }
        case SMOOTH_EASING: {
            return u * u * (3.0 - 2.0 * u);
        }
        case SMOOTHER_EASING: {
            return min(u * u * u * (10.0 + u * (6.0 * u - 15.0)), 1.0);
        }
        case SINE_EASING: {
            return saturate((1.0 - cosine_of(3.14159265 * u)) / 2.0);
        }
        case LINEAR_EASING, default: {
            return u;
        }
    }
}

fn fade_progress(header: vec4<u32>) -> f32 {
    let seconds = bitcast<f32>(header.y);
    let elapsed = bitcast<f32>(header.z);
    if elapsed < seconds {
        return ease(header.x / 256u, saturate(elapsed / seconds));
    }
    return 1.0;
}

fn voice_weight(voice: vec4<u32>, progress: f32, is_current: bool) -> f32 {
    return bitcast<f32>(voice.w) * (1.0 - progress) + select(0.0, progress, is_current);
}

// Drops the first of the lightest among a region's first `count` voices.
fn drop_lightest_voice(region: Region, count: u32) {
    var lightest = 0u;
    for (var index = 1u; index < count; index++) {
        if load_floats(region.plane + 1u + index).w < load_floats(region.plane + 1u + lightest).w {
            lightest = index;
        }
    }
    for (var index = lightest + 1u; index < count; index++) {
        store(region.plane + index, load(region.plane + 1u + index));
    }
}

// Fades to a state from whatever shows now.
fn enter(region: Region, wanted: u32, seconds: f32, easing: u32, keep_phase: bool) {
    let header = load(region.plane);
    let count = voice_count(header);
    let motion = table[region.states + 2u * wanted];
    let once = u32(motion.y) == ONCE;
    let current = load(region.plane + count);
    if !once && current.x == wanted {
        return;
    }
    let first_phase = bitcast<u32>(select(0.0, 1.0, once && motion.z < 0.0));
    var entered = vec4(wanted, select(vec2(first_phase), current.yz, keep_phase), 0u);

    let progress = fade_progress(header);
    var kept = 0u;
    for (var index = 0u; index < count; index++) {
        var voice = load(region.plane + 1u + index);
        let weight = voice_weight(voice, progress, index + 1u == count);
        voice.w = bitcast<u32>(weight);
        if !once && voice.x == wanted {
            entered = voice;
        } else if weight > SILENT {
            store(region.plane + 1u + kept, voice);
            kept++;
        }
    }
    if kept == MOST_VOICES {
        drop_lightest_voice(region, kept);
        kept--;
    }
    store(region.plane + 1u + kept, entered);
    store(region.plane, vec4(kept + 1u + 256u * easing, bitcast<u32>(seconds), 0u, 0u));
}
