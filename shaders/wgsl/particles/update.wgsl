// Takes one chunk's living particles through a step. The twin of the engine's `particles::scalar`.

// What the emitter uses, so that the compiler drops the rest.
override FEATURES: u32 = 63u;
override FIELD_COUNT: u32 = 2u;
override FIELD_KINDS: u32 = 7u;
override OBSTACLE_COUNT: u32 = 2u;
override SOLID_KINDS: u32 = 7u;
override ATTACHED: bool = true;

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<uniform> chunk: ChunkInfo;
@group(0) @binding(2) var<storage, read_write> slots: array<u32>;
@group(0) @binding(3) var<storage, read> instances: array<Instance>;
@group(0) @binding(4) var<storage, read> runs: array<Run>;
@group(0) @binding(5) var<storage, read> events: array<Event>;
@group(0) @binding(6) var<storage, read_write> counters: Counters;
// A bit for each slot of the emitter that holds such an event.
@group(0) @binding(7) var<storage, read_write> death_marks: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> hit_marks: array<atomic<u32>>;

struct State {
    position: vec3<f32>,
    velocity: vec3<f32>,
    orientation: vec4<f32>,
    momentum: vec3<f32>,
}

struct Hit {
    found: bool,
    kill: bool,
    share: f32,
    position: vec3<f32>,
    velocity: vec3<f32>,
}

fn has(features: u32) -> bool {
    return (FEATURES & features) != 0u;
}

// Whether `kind` is `wanted`, given the kinds that there are.
fn is_kind(kind: u32, wanted: u32, kinds: u32) -> bool {
    return (kinds == wanted) | (((kinds & wanted) != 0u) & (kind == wanted));
}

fn put(column: u32, slot: u32, value: u32) {
    slots[column * chunk.slots + slot] = value;
}

fn put_vector(column: u32, slot: u32, value: vec3<f32>) {
    put(column, slot, bitcast<u32>(value.x));
    put(column + 1u, slot, bitcast<u32>(value.y));
    put(column + 2u, slot, bitcast<u32>(value.z));
}

fn put_event(column: u32, slot: u32, event: Event) {
    put_vector(column, slot, event.position);
    put(column + 3u, slot, event.tick);
    put_vector(column + 4u, slot, event.velocity);
    put(column + 7u, slot, event.family);
}

fn hits_column() -> u32 {
    return select(ORIENTATION, AFTER_BODY, has(HAS_BODY));
}

@compute @workgroup_size(SLOT_GROUP)
fn update(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = group_index(group, grid) * SLOT_GROUP;
    let member = (chunk.first + first) / rules.stride;
    if first >= chunk.slots || member >= rules.members {
        return;
    }
    let slot = first + lane;
    let mode = instances[member].mode;
    let death = word(DEATH, slot);
    if mode == MODE_SKIP || death == 0u {
        return;
    }
    let end = ticks_left(death, instances[member].now);
    var lives = false;
    if end < 0 || mode == MODE_CLEAR {
        put(DEATH, slot, 0u);
    } else {
        var state = State(vector(POSITION, slot), vector(VELOCITY, slot), vec4(0.0), vec3(0.0));
        if has(HAS_BODY) {
            state.orientation = orientation_of(slot);
            state.momentum = vector(MOMENTUM, slot);
        }
        lives = live(member, slot, state, 0u, u32(end));
    }
    if end >= 0 && !lives {
        atomicSub(&counters.alive, 1u);
    }
}

// Returns whether the particle outlives the step.
fn live(member: u32, slot: u32, before: State, start: u32, due: u32) -> bool {
    var state = before;
    var end = due;
    let ticks = min(end, rules.ticks) - start;
    let hit = advance(member, slot, &state, ticks);
    let mark = chunk.first + slot;
    if hit.found {
        let tick = start + min(u32(hit.share * f32(ticks)), max(ticks, 1u) - 1u);
        if has(HAS_HIT_EVENTS) {
            let earlier = word(hits_column(), slot);
            put(hits_column(), slot, earlier + 1u);
            let family = word(ID, slot) + earlier * GOLDEN;
            put_event(chunk.hit_column, slot, Event(hit.position, tick, hit.velocity, family));
            atomicOr(&hit_marks[mark / 32u], 1u << (mark % 32u));
        }
        // One that dies of age in this step, with no children, is not moved on the CPU.
        if hit.kill && (end >= rules.ticks || has(HAS_DEATH_EVENTS | HAS_HIT_EVENTS)) {
            state.position = hit.position;
            state.velocity = hit.velocity;
            end = tick;
            put(DEATH, slot, stamp(instances[member].now + end));
        }
    }
    if has(HAS_DEATH_EVENTS) && end < rules.ticks {
        put_event(chunk.death_column, slot, Event(state.position, end, state.velocity, word(ID, slot)));
        atomicOr(&death_marks[mark / 32u], 1u << (mark % 32u));
    }
    put_vector(POSITION, slot, state.position);
    put_vector(VELOCITY, slot, state.velocity);
    if has(HAS_BODY) {
        put_vector(ORIENTATION, slot, state.orientation.xyz);
        put(ORIENTATION + 3u, slot, bitcast<u32>(state.orientation.w));
        put_vector(MOMENTUM, slot, state.momentum);
    }
    return end >= rules.ticks;
}

fn advance(member: u32, slot: u32, state: ptr<function, State>, ticks: u32) -> Hit {
    let frame = instances[member].after;
    var dice = 0u;
    if has(HAS_MASS_RANGE | HAS_BODY) {
        dice = dice_of(instances[member].key, word(ID, slot));
    }
    let mass = select(rules.mass.x, within(dice, ROLL_MASS, rules.mass), has(HAS_MASS_RANGE));
    if has(HAS_BODY) {
        return advance_body(frame, state, mass, rules.half_box * within(dice, ROLL_SIZE, rules.size), ticks);
    }
    let glide = glide_of(mass, seconds(ticks));
    let before = *state;
    fly(frame, glide, state);
    return sweep(frame, before, state, glide);
}
