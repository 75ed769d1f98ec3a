// Puts the intents that changed in a step into their slots.

struct IntentCommand {
    // Zero in the commands that may follow the last.
    slot_plus_one: u32,
    padding: u32,
    intent: Intent,
}

@group(0) @binding(0) var<storage, read> commands: array<IntentCommand>;
@group(0) @binding(1) var<storage, read_write> intents: array<Intent>;

@compute @workgroup_size(STEER_THREADS)
fn scatter(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = item_index(group, grid, thread);
    if index < arrayLength(&commands) && commands[index].slot_plus_one != 0u {
        intents[commands[index].slot_plus_one - 1u] = commands[index].intent;
    }
}
