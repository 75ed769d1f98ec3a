// The late phase for single agents. It changes nothing that it reads, so a frame can be drawn twice.

// A shadow that comes late has the early meshes drawn again. To make that rare, a shadow is early in the next frame
// once it is within this share of its agent's radius of showing.
const SHADOW_MARGIN: f32 = 0.5;

// Whether every place is hidden that a sphere's shadow can fall on.
fn is_shadow_hidden(center: vec3<f32>, radius: f32) -> bool {
    let half_way = shadow_offset(center.y + radius) / 2.0;
    return is_box_hidden(center + half_way, abs(half_way) + radius);
}

// Tests every mesh, and lists those that the early phase should not have left out.
@compute @workgroup_size(CLUSTER_AGENTS)
fn test_meshes(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let agent = member_of(clusters[group.x].nth_near, thread);
    let held = pose_slots[agent];
    if !gets_slot(held.visibility) {
        return;
    }
    let instance = instance_of(agent);
    let center = center_of(instance);
    let radius = rules.radius * instance.scale;
    var hidden = 0u;
    if (held.visibility & SEEN) != 0u && is_sphere_hidden(center, radius) {
        hidden |= SEEN;
    }
    if (held.visibility & CASTS) != 0u && is_shadow_hidden(center, radius * (1.0 + SHADOW_MARGIN)) {
        hidden |= CASTS;
    }
    pose_slots[agent].hidden = hidden;
    atomicAdd(&work.phases[LATE].hidden[level_of(held.visibility)], countOneBits(hidden));

    var drawn = held.deferred & ~hidden;
    if (drawn & CASTS) != 0u && is_shadow_hidden(center, radius) {
        drawn &= ~CASTS;
    }
    if drawn == 0u {
        return;
    }
    if drawn_early(held) == 0u {
        add_pose_job(LATE, agent, held);
        add_skin_job(LATE, held);
    }
    list_mesh(LATE, agent, held, drawn);
}

// Far agents and impostors hide next to nothing, so they all wait for this phase.
@compute @workgroup_size(CLUSTER_AGENTS)
fn test_unposed(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let unposed = unposed_member(clusters[group.x].nth_in_view, thread);
    if !unposed.exists {
        return;
    }
    if is_sphere_hidden(center_of(unposed.instance), rules.radius * unposed.instance.scale) {
        atomicAdd(&work.phases[LATE].hidden_unposed, 1u);
    } else {
        add_unposed(LATE, unposed);
    }
}
