// Sorts the agents by cell. The entry points run in the order written.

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
    if changed != 0u || abs(body.radius) != intent.radius || body.traits != intent.traits {
        if (changed & JOINED) != 0u {
            body = Body();
            body.velocity = intent.facing * intent.pace;
            body.pace = intent.pace;
            body.phases = intent.phases;
        }
        body.stamps = intent.stamps;
        body.radius = select(intent.radius, -intent.radius, body.radius < 0.0);
        let new_goal = select(JOINED | ORDERED, JOINED, (body.traits & intent.traits & CHASES) != 0u);
        body.traits = intent.traits;
        body.position = select(body.position, intent.position, (changed & (JOINED | MOVED)) != 0u);
        body.facing = select(body.facing, intent.facing, (changed & (JOINED | TURNED)) != 0u);
        body.stretch = select(body.stretch, (body.stretch & (HALTED | ON_GROUND)) | NO_STRETCH, (changed & new_goal) != 0u);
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
