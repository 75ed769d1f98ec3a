// Takes one chunk's living particles through a step. The twin of the engine's `particles::scalar`.

// What the emitter uses, so that the compiler drops the rest.
override FEATURES: u32 = 0xffffffu;
override FIELD_COUNT: u32 = 2u;
override FIELD_KINDS: u32 = 7u;
override OBSTACLE_COUNT: u32 = 2u;
override SOLID_KINDS: u32 = 7u;
override STEADY_AXES: u32 = 0u;
override LOOK_COLUMNS: u32 = 6u;
// Threads of a workgroup of `update`. Its slots all belong to one entity.
override UPDATE_GROUP: u32 = 256u;

@group(0) @binding(0) var<uniform> rules: EmitterRules;
@group(0) @binding(1) var<uniform> chunk: ChunkInfo;
@group(0) @binding(2) var<storage, read_write> slots: array<u32>;
@group(0) @binding(3) var<storage, read> instances: array<InstanceStep>;
// See `values.wgsl`.
@group(0) @binding(4) var<storage, read> table: array<u32>;
@group(0) @binding(5) var<storage, read> events: array<Event>;
@group(0) @binding(6) var<storage, read_write> counters: Counters;
// The slots that hold such an event. See `events.wgsl`.
@group(0) @binding(7) var<storage, read_write> death_marks: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> hit_marks: array<atomic<u32>>;
// The free slots. See `survey.wgsl`.
@group(0) @binding(9) var<storage, read> marks: array<u32>;
@group(0) @binding(10) var<uniform> height_shape: HeightShape;
@group(0) @binding(11) var height_texture: texture_2d<f32>;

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
    obstacle: u32,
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

fn link_column() -> u32 {
    return select(ORIENTATION, AFTER_BODY, has(HAS_BODY));
}

fn look_column() -> u32 {
    return link_column() + u32(has(HAS_LINKS));
}

fn hits_column() -> u32 {
    return look_column() + LOOK_COLUMNS;
}

// Whether the CPU knows that the slot's particle outlives the step, so that its stamp need not be read.
fn is_young(member: u32, slot: u32) -> bool {
    if has(HAS_SLOT_SEARCH) {
        return false;
    }
    let own = chunk.first + slot - member * rules.stride;
    let head = instances[member].head;
    let younger = head + select(0u, rules.capacity, own >= head) - 1u - own;
    return own < rules.capacity && younger < instances[member].young;
}

@compute @workgroup_size(UPDATE_GROUP)
fn update(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = group_index(group, grid) * UPDATE_GROUP;
    let member = (chunk.first + first) / rules.stride;
    let slot = first + lane;
    if slot >= chunk.slots || member >= rules.members {
        return;
    }
    var end = i32(rules.ticks);
    if !is_young(member, slot) {
        let mode = instances[member].mode;
        let death = word(DEATH, slot);
        if mode == MODE_SKIP || death == 0u {
            return;
        }
        end = ticks_left(death, instances[member].now);
        if end < 0 || mode == MODE_CLEAR {
            put(DEATH, slot, 0u);
            if end >= 0 {
                atomicSub(&counters.alive, 1u);
            }
            return;
        }
    }
    var state = State(vector(POSITION, slot), vector(VELOCITY, slot), vec4(0.0), vec3(0.0));
    if has(HAS_BODY) {
        state.orientation = orientation_of(slot);
        state.momentum = vector(MOMENTUM, slot);
    }
    find_values(member);
    set_subject(member, slot, 0u, u32(end));
    // A young particle may have been discarded in an earlier step.
    let was_discarded = has(HAS_FORMULAS) && !is_finite(state.position.x);
    if !was_discarded && !live(member, slot, state, 0u, u32(end), false) {
        atomicSub(&counters.alive, 1u);
    }
}

// Returns whether the particle outlives the step.
fn live(member: u32, slot: u32, before: State, start: u32, due: u32, newborn: bool) -> bool {
    var state = before;
    var end = due;
    let ticks = min(end, rules.ticks) - start;
    let hit = advance(member, slot, &state, ticks);
    if is_invalid(state) {
        // The CPU does not move one that dies in this step and can have no children, so it cannot count that.
        if end >= rules.ticks || has(HAS_DEATH_EVENTS | NOTES_HITS) {
            discard_particle(member, slot);
        }
        return false;
    }
    let mark = 2u * (chunk.first + slot) + u32(newborn);
    let record = u32(newborn) * EVENT_COLUMNS;
    if hit.found {
        if has(HAS_REPORTS) {
            report_hit(member, slot, hit, before.velocity);
        }
        let tick = start + min(u32(hit.share * f32(ticks)), max(ticks, 1u) - 1u);
        if has(HAS_HIT_EVENTS) {
            let earlier = word(hits_column(), slot);
            put(hits_column(), slot, earlier + 1u);
            let family = word(ID, slot) + earlier * GOLDEN;
            put_event(chunk.hit_column + record, slot, Event(hit.position, tick, hit.velocity, family));
            atomicOr(&hit_marks[mark_address(mark / 32u)], 1u << (mark % 32u));
        }
        if hit.kill {
            state.position = hit.position;
            state.velocity = hit.velocity;
            end = tick;
            put(DEATH, slot, stamp(instances[member].now + end));
        }
    }
    if (has(HAS_KILL_FORMULA) || LOOK_COLUMNS > 0u) && end >= rules.ticks {
        let fate = end_step(member, slot, state, end);
        if fate.invalid {
            discard_particle(member, slot);
            return false;
        }
        if fate.killed {
            end = rules.ticks - 1u;
            put(DEATH, slot, stamp(instances[member].now + end));
        }
    }
    if end < rules.ticks {
        if has(HAS_DEATH_EVENTS) {
            put_event(chunk.death_column + record, slot, Event(state.position, end, state.velocity, word(ID, slot)));
            atomicOr(&death_marks[mark_address(mark / 32u)], 1u << (mark % 32u));
        }
        return false;
    }
    put_vector(POSITION, slot, state.position);
    for (var axis = 0u; axis < 3u; axis++) {
        if newborn || ((STEADY_AXES >> axis) & 1u) == 0u {
            put(VELOCITY + axis, slot, bitcast<u32>(state.velocity[axis]));
        }
    }
    if has(HAS_BODY) {
        put_vector(ORIENTATION, slot, state.orientation.xyz);
        put(ORIENTATION + 3u, slot, bitcast<u32>(state.orientation.w));
        put_vector(MOMENTUM, slot, state.momentum);
    }
    return true;
}

fn advance(member: u32, slot: u32, state: ptr<function, State>, ticks: u32) -> Hit {
    let frame = instances[member].after;
    var random = 0u;
    if has(HAS_MASS_RANGE | HAS_BODY) {
        random = dice_of(instances[member].key, word(ID, slot));
    }
    let mass = select(rules.mass.x, within(random, STREAM_MASS, rules.mass), has(HAS_MASS_RANGE));
    let drift = drift_of(member, (*state).position, ticks);
    if has(HAS_BODY) {
        let half_box = rules.half_box * within(random, STREAM_SIZE, rules.size);
        let fall = length(own_forces().gravity) * seconds(ticks) * seconds(ticks);
        find_nearby(Way((*state).position, (*state).position + (*state).velocity * seconds(ticks), length(half_box) + fall));
        return advance_body(frame, state, mass, half_box, ticks, drift);
    }
    let glide = glide_of(mass, seconds(ticks));
    let before = *state;
    fly(frame, glide, state);
    if is_invalid(*state) {
        return Hit();
    }
    find_nearby(Way(before.position, (*state).position, 0.0));
    return sweep(frame, before, state, glide, drift);
}

// How far the obstacles that follow the entity move in `ticks`, near `position`.
fn drift_of(member: u32, position: vec3<f32>, ticks: u32) -> vec3<f32> {
    let before = instances[member].before;
    let after = instances[member].after;
    if !has(HAS_ATTACHED) || (all(before.position == after.position) && all(before.rotation == after.rotation)) {
        return vec3(0.0);
    }
    let offset = position - before.position;
    let turned = turn(after.rotation, turn_back(before.rotation, offset));
    return (turned - offset + (after.position - before.position)) * (f32(ticks) / f32(rules.ticks));
}
