// The clip events that a step passes: the twin of animation/events.rs.

struct EventRecord {
    entity_low: u32,
    entity_high: u32,
    clip: u32,
    // Among the clip's events.
    index: u32,
    weight: f32,
    passes: u32,
    at: f32,
    origin: u32,
}

struct EventList {
    // It also counts those that did not fit.
    count: atomic<u32>,
    // The same for each name that particles wait for.
    cue_counts: array<atomic<u32>, 4>,
    padding: array<u32, 3>,
    // After the listeners' events come `MOST_CUES` for each of those names.
    records: array<EventRecord>,
}

@group(0) @binding(8) var<storage, read_write> events: EventList;

const STRIKING_WEIGHT: f32 = 0.5;

// Whether this thread's resident chases, and has passed a strike.
var<private> strikes: bool;

const MOST_CUES: u32 = 16384u;

// Which of the names that particles wait for it has passed.
var<private> cues: vec4<bool>;

fn mix_bits(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// The twin of resident/cue.rs. Particles read the words of each record as a position, a tick, a velocity and a family.
fn list_cues(position: vec3<f32>, facing: vec3<f32>) {
    let place = bitcast<vec3<u32>>(position);
    let id = mix_bits(mix_bits(block.first + resident) + block.cue_seed);
    for (var name = 0u; name < 4u; name++) {
        if cues[name] {
            let index = atomicAdd(&events.cue_counts[name], 1u);
            if index < MOST_CUES {
                events.records[block.event_capacity + name * MOST_CUES + index] =
                    EventRecord(place.x, place.y, place.z, 0u, facing.x, bitcast<u32>(facing.y), facing.z, id);
            }
        }
    }
}

// How often a span passes `phase` and every phase that is whole periods from it, and how far the first is.
// A step's end is rounded as the next step's start is, so no event is lost or doubled between them.
fn passes_every(span: Span, direction: f32, phase: f32, period: f32) -> vec2<f32> {
    let per_phase = direction * select(1.0, 0.5, period == 2.0);
    let before = ceil((span.start - phase) * per_phase);
    let after = span.laps * per_phase + ceil((span.end - phase) * per_phase);
    return vec2(after - before, (phase - span.start) * direction + before * period);
}

fn passes_at(span: Span, direction: f32, phase: f32) -> vec2<f32> {
    let at_an_end = phase == 0.0 || phase == 1.0;
    if span.repeat == ONCE {
        let within = span.start * direction <= phase * direction && phase * direction < span.end * direction;
        let stops_there = at_an_end && phase == span.end;
        return vec2(select(0.0, 1.0, within || stops_there), (phase - span.start) * direction);
    }
    let there = passes_every(span, direction, phase, select(2.0, 1.0, span.repeat == LOOP));
    if span.repeat == LOOP || at_an_end {
        return there;
    }
    let back = passes_every(span, direction, 2.0 - phase, 2.0);
    return vec2(there.x + back.x, min(there.y, back.y));
}

fn hear_events(clip: u32, weight: f32, span: Span, flags: u32) {
    let covered = (span.end - span.start) + span.laps;
    if span.laps == 0.0 && span.end == span.start {
        return;
    }
    let direction = select(1.0, -1.0, select(covered, span.laps, covered == 0.0) < 0.0);
    let list = vec2<u32>(table[FIRST_CLIP + 2u * clip].yz);
    for (var index = 0u; index < list.y; index++) {
        let event = table[FIRST_CLIP + list.x + index];
        let passed = passes_at(span, direction, event.x);
        strikes |= passed.x > 0.0 && event.y != 0.0 && weight >= STRIKING_WEIGHT && (flags & CHASER) != 0u;
        if passed.x > 0.0 && weight >= STRIKING_WEIGHT {
            cues |= block.cue_codes == vec4(event.z);
        }
        if passed.x > 0.0 && (flags & LISTENS) != 0u {
            let place = atomicAdd(&events.count, 1u);
            if place < block.event_capacity {
                let entity = load(LINKS_PLANE).xy;
                let at = passed.y / max(abs(covered), 1e-30);
                events.records[place] = EventRecord(entity.x, entity.y, clip, index, weight, u32(passed.x), at, block.origin);
            }
        }
    }
}
