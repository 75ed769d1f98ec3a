// How the kernels of culling read a chunk's agents. The shader that includes this declares `clusters`.

@group(0) @binding(3) var<storage, read> places: array<PackedPlace>;
@group(0) @binding(4) var<storage, read> looks: array<PackedLook>;

fn member_of(cluster: u32, nth: u32) -> u32 {
    return clusters[cluster].members[nth] ^ (cluster * CLUSTER_AGENTS + nth);
}

fn position_of(agent: u32) -> vec3<f32> {
    let index = source.first + agent;
    return vec3(places[index].x, places[index].y, places[index].z);
}

// Zero where there is no agent.
fn scale_of(agent: u32) -> f32 {
    return select(0.0, looks[source.first + agent].scale, agent < rules.agents);
}

// How far the shadow of something that reaches this height moves as it falls to the floor.
fn shadow_offset(height: f32) -> vec3<f32> {
    return rules.shadow_fall * max(height - rules.floor, 0.0);
}
