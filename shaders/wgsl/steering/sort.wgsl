// Sorts the agents by cell. The entry points run in the order written, and `chase` only if some agent chases.

// For each slot, how many came to its cell before it.
@group(0) @binding(5) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(STEER_THREADS)
fn clear(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let cell = item_index(group, grid, thread);
    if cell <= settings.cell_mask {
        atomicStore(&cells.all[cell].count, 0u);
    }
    if cell == 0u {
        atomicStore(&cells.placed, 0u);
        atomicStore(&cells.classes, 0u);
    }
}

// Also takes over what the game has changed.
@compute @workgroup_size(STEER_THREADS)
fn enlist(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = item_index(group, grid, thread);
    if slot >= settings.agents {
        return;
    }
    let intent = intents[slot];
    var body = bodies[slot];
    let changed = body.stamps ^ intent.stamps;
    if changed != 0u || body.radius != intent.radius || body.traits != intent.traits {
        if (changed & JOINED) != 0u {
            body = Body();
            body.velocity = intent.facing * intent.pace;
            body.pace = intent.pace;
            body.phases = intent.phases;
        }
        body.stamps = intent.stamps;
        body.radius = intent.radius;
        body.traits = intent.traits;
        body.position = select(body.position, intent.position, (changed & (JOINED | MOVED)) != 0u);
        body.facing = select(body.facing, intent.facing, (changed & (JOINED | TURNED)) != 0u);
        body.stretch = select(body.stretch, (body.stretch & (HALTED | ON_GROUND)) | NO_STRETCH, (changed & (JOINED | ORDERED)) != 0u);
        bodies[slot] = body;
    }
    if body.radius > 0.0 {
        let size_class = class_of(body.radius);
        ranks[slot] = atomicAdd(&cells.all[cell_of(body.position, size_class)].count, 1u);
        // Reading first spares nearly every thread a write to this one word.
        if (atomicLoad(&cells.classes) & (1u << size_class)) == 0u {
            atomicOr(&cells.classes, 1u << size_class);
        }
    }
}

// Cells need no order among themselves, which spares a prefix sum.
@compute @workgroup_size(STEER_THREADS)
fn reserve(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let cell = item_index(group, grid, thread);
    if cell <= settings.cell_mask {
        let count = atomicLoad(&cells.all[cell].count);
        if count > 0u {
            cells.all[cell].start = atomicAdd(&cells.placed, count);
        }
    }
}

@compute @workgroup_size(STEER_THREADS)
fn place(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = item_index(group, grid, thread);
    if slot < settings.agents && bodies[slot].radius > 0.0 {
        let body = bodies[slot];
        sorted[cells.all[cell_of(body.position, class_of(body.radius))].start + ranks[slot]] = Neighbour(body.position, body.velocity, body.radius, slot, body.traits);
    }
}

// The nearest enemy that a chaser has seen so far.
struct Quarry {
    squared: f32,
    slot: u32,
}

fn nearer(best: Quarry, own: Neighbour, position: vec2<f32>, traits: u32, slot: u32) -> Quarry {
    let squared = dot(position - own.position, position - own.position);
    let is_enemy = (traits & TEAM) != 0u && (traits & TEAM) != (own.traits & TEAM);
    if is_enemy && (squared < best.squared || (squared == best.squared && slot < best.slot)) {
        return Quarry(squared, slot);
    }
    return best;
}

// The twin of steering/chase.rs. It writes no member of a body that it reads of another.
@compute @workgroup_size(STEER_THREADS)
fn chase(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = item_index(group, grid, thread);
    let own = sorted[index];
    if index >= atomicLoad(&cells.placed) || (own.traits & CHASES) == 0u {
        return;
    }
    let stretch = bodies[own.slot].stretch;
    var best = Quarry(3e38, NO_STRETCH);
    for (var nth = 0u; nth <= CHASE_SAMPLES; nth++) {
        let sample = hash(hash(own.slot) + settings.round * CHASE_SAMPLES + nth) % settings.agents;
        let slot = select(sample, stretch & NO_STRETCH, nth == CHASE_SAMPLES);
        if slot < settings.agents && bodies[slot].radius > 0.0 {
            best = nearer(best, own, bodies[slot].position, bodies[slot].traits, slot);
        }
    }
    for (var classes = atomicLoad(&cells.classes); classes != 0u; classes &= classes - 1u) {
        let middle = cell_of(own.position, firstTrailingBit(classes));
        for (var near = 0u; near < 9u; near++) {
            let places = places_near(middle, near);
            for (var other = places.x; other < places.y; other++) {
                best = nearer(best, own, sorted[other].position, sorted[other].traits, sorted[other].slot);
            }
        }
    }
    bodies[own.slot].stretch = (stretch & ~NO_STRETCH) | best.slot;
    if best.slot != NO_STRETCH {
        let position = bodies[best.slot].position;
        bodies[own.slot].quarry = position + at_most(own.position - position, bodies[best.slot].radius + own.radius);
    }
}
