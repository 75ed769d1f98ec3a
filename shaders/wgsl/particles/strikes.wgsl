// Turns the strikes that the device has listed into each entity's births. The list's first record is its header.

@group(0) @binding(0) var<uniform> rules: EmitterRules;
@group(0) @binding(1) var<storage, read> strikes: array<Event>;
@group(0) @binding(2) var<storage, read_write> instances: array<InstanceStep>;

@compute @workgroup_size(SLOT_GROUP)
fn take_strikes(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let member = group_index(group, grid) * SLOT_GROUP + lane;
    if member < rules.members && instances[member].takes_strikes != 0u {
        let count = min(strikes[0].tick, arrayLength(&strikes) - 1u);
        instances[member].first_event = 1u;
        instances[member].event_count = count;
        instances[member].births = count * rules.births_per_event;
    }
}
