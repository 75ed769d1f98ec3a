// A step's births in one chunk, after its update. The twin of the engine's `particles::scalar::birth`.

// Each invocation looks after one birth that gets a slot.
@compute @workgroup_size(SLOT_GROUP)
fn emit(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = group_index(group, grid) * SLOT_GROUP + lane;
    let member = chunk.first / rules.stride + index / rules.birth_width;
    let rank = index % rules.birth_width;
    if member >= rules.members || rank >= instances[member].births {
        return;
    }
    let births = instances[member].births;
    // What lies before this chunk wraps round to a large number.
    let first_slot = member * rules.stride - chunk.first;
    var birth = max(births, rules.capacity) - rules.capacity + rank;
    var slot = first_slot + (instances[member].head + birth) % rules.capacity;
    if has(HAS_SLOT_SEARCH) {
        let free = free_slots(member);
        let count = min(births, free.x + free.y);
        if rank == 0u && first_slot < chunk.slots && count < births {
            atomicAdd(&counters.dropped, births - count);
        }
        if rank >= count {
            return;
        }
        birth = admitted_birth(births, free, rank);
        slot = first_slot + free_slot(member, rank);
        if has(HAS_LINKS) && slot < chunk.slots {
            link(member, slot, rank, count);
        }
    }
    if slot < chunk.slots {
        fill(member, slot, birth);
    }
}

fn fill(member: u32, slot: u32, birth: u32) {
    let instance = instances[member];
    var event: Event;
    var id = instance.first_id + birth;
    if has(HAS_PARENT) {
        event = events[instance.first_event + birth / rules.births_per_event];
        id = event.family * (rules.births_per_event | 1u) + birth % rules.births_per_event;
    } else {
        if instance.event_count > 0u {
            event = events[instance.first_event + birth % instance.event_count];
        }
        event.tick = tick_of(run_of(instance, birth), birth);
    }
    let random = dice_of(instance.key, id);
    let end = event.tick + life_of(random);
    put(DEATH, slot, stamp(instance.now + end));
    put(ID, slot, id);
    if has(HAS_HIT_EVENTS) {
        put(hits_column(), slot, 0u);
    }
    find_values(member);
    set_subject(member, slot, event.tick, end);
    if live(member, slot, start_state(instance, random, event), event.tick, end, true) {
        atomicAdd(&counters.alive, 1u);
    }
}

fn run_of(instance: InstanceStep, birth: u32) -> Run {
    var low = instance.first_run;
    var high = low + instance.run_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if run_at(middle).first <= birth {
            low = middle;
        } else {
            high = middle;
        }
    }
    return run_at(low);
}

fn tick_of(run: Run, birth: u32) -> u32 {
    let index = birth - run.first;
    let carry = u32(index * run.period_fraction + run.tick_fraction < run.tick_fraction);
    return run.tick + index * run.period + multiply_high(index, run.period_fraction) + carry;
}

fn start_state(instance: InstanceStep, random: u32, event: Event) -> State {
    var site = sample_shape(random);
    if rules.shape == SHAPE_SURFACE && instance.event_count > 0u {
        site = Site(event.position, event.velocity);
    }
    let around = cross(turn(rules.axis, UP), site.offset);
    var velocity = rules.velocity + site.heading * within(random, STREAM_SPEED, rules.speed)
        + around * (rules.swirl / max(length(around), TINY));

    let before = instance.before;
    let after = instance.after;
    let share = f32(event.tick) / f32(rules.ticks);
    let nearer = select(after.rotation, -after.rotation, dot(before.rotation, after.rotation) < 0.0);
    var frame = Frame(
        before.position + (after.position - before.position) * share,
        before.scale + (after.scale - before.scale) * share,
        normalize(mix(before.rotation, nearer, share)),
    );
    var carried = (after.position - before.position) / seconds(rules.ticks);
    if has(HAS_PARENT) {
        frame.position = event.position;
        carried = event.velocity;
    }
    var state: State;
    var local = rules.position + site.offset;
    if has(HAS_FORMULAS) {
        local += vector_of(position_formula(Motion()));
    }
    state.position = frame_point(frame, local);
    if has(HAS_FORMULAS) {
        velocity += vector_of(velocity_formula(Motion(state.position, vec3(0.0), vec3(0.0), 0.0)));
    }
    state.velocity = turn(frame.rotation, velocity) + carried * rules.inherit;
    if has(HAS_BODY) {
        let spin = direction(random, STREAM_SPIN_AXIS) * within(random, STREAM_SPIN, rules.spin);
        state.orientation = attitude(random);
        state.momentum = turn(state.orientation, inertia(rules.half_box * within(random, STREAM_SIZE, rules.size)) * spin);
    }
    return state;
}

struct Site {
    offset: vec3<f32>,
    heading: vec3<f32>,
}

fn sample_shape(random: u32) -> Site {
    let radius = rules.extent.x;
    let part = rules.extent.y;
    let depth = unit(random, STREAM_PLACE);
    let flat = bearing(random, STREAM_HEADING);
    if rules.shape == SHAPE_CONE {
        return Site(turn(rules.axis, flat) * (radius * sqrt(depth)), turn(rules.axis, tilt(flat, part * depth)));
    }
    let filled = part + (1.0 - part) * depth;
    if rules.shape == SHAPE_DISC {
        let heading = turn(rules.axis, flat);
        return Site(heading * (radius * sqrt(filled)), heading);
    }
    let heading = direction(random, STREAM_HEADING);
    if rules.shape == SHAPE_BOX {
        let place = vec3(depth, unit(random, STREAM_PLACE + 1u), unit(random, STREAM_PLACE + 2u));
        return Site((place - 0.5) * rules.extent, heading);
    }
    if rules.shape == SHAPE_SPHERE {
        return Site(heading * (radius * pow(max(filled, 1e-30), 1.0 / 3.0)), heading);
    }
    // With no character to emit from, a surface is a point.
    return Site(vec3(0.0), heading);
}
