// Culls whole clusters, so that the kernels for single agents run only for those near the view.
// A thread takes a cluster. Its box is fitted in every frame, so it holds however its members move.

// The workgroups of the kernels that take the two lists of clusters.
struct ListedClusters {
    near: array<atomic<u32>, 3>,
    in_view: array<atomic<u32>, 3>,
}

@group(0) @binding(5) var<storage, read_write> clusters: array<Cluster>;
@group(0) @binding(6) var<storage, read_write> listed: ListedClusters;

struct Members {
    // A box around their origins.
    low: vec3<f32>,
    high: vec3<f32>,
    largest_scale: f32,
    count: u32,
}

fn is_cluster(cluster: u32) -> bool {
    return cluster * CLUSTER_AGENTS < source.capacity;
}

fn members_of(cluster: u32) -> Members {
    var members = Members(vec3(3e38), vec3(-3e38), 0.0, 0u);
    for (var nth = 0u; nth < CLUSTER_AGENTS; nth++) {
        let agent = member_of(cluster, nth);
        let scale = scale_of(agent);
        if scale > 0.0 {
            let position = position_of(agent);
            members = Members(min(members.low, position), max(members.high, position), max(members.largest_scale, scale), members.count + 1u);
        }
    }
    return members;
}

// Whether a box may touch the frustum, anywhere along the way `sweep`.
fn touches_frustum(middle: vec3<f32>, half_size: vec3<f32>, sweep: vec3<f32>) -> bool {
    var touches = true;
    for (var index = 0u; index < 6u; index++) {
        let plane = rules.planes[index];
        let reach = dot(abs(plane.xyz), half_size) + max(dot(plane.xyz, sweep), 0.0);
        touches = touches && dot(plane, vec4(middle, 1.0)) >= -reach;
    }
    return touches;
}

fn may_hold_meshes(middle: vec3<f32>, half_size: vec3<f32>, largest_scale: f32) -> bool {
    let away = length(max(abs(middle - rules.eye) - half_size, vec3(0.0)));
    let shrink = select(1.0, away, rules.perspective > 0.0);
    if shrink >= min(rules.impostor_distance, rules.far_distance) * largest_scale {
        return false;
    }
    let fall = shadow_offset(middle.y + half_size.y);
    let may_cast = rules.shadow_distance >= 0.0 && away <= rules.shadow_distance + length(fall);
    return touches_frustum(middle, half_size, select(vec3(0.0), fall, may_cast));
}

@compute @workgroup_size(CULL_THREADS)
fn list_near(@builtin(global_invocation_id) id: vec3<u32>) {
    if !is_cluster(id.x) {
        return;
    }
    let members = members_of(id.x);
    let middle = members.low / 2.0 + members.high / 2.0;
    // The last term makes up for rounding, so that a box never fails a test which a member passes.
    let reach = (length(rules.center) + rules.radius) * members.largest_scale * 1.01;
    let half_size = members.high / 2.0 - members.low / 2.0 + reach + abs(middle) * 1e-6;
    let is_near = members.count > 0u && may_hold_meshes(middle, half_size, members.largest_scale);
    if is_near || clusters[id.x].is_near != 0u {
        clusters[atomicAdd(&listed.near[0], 1u)].nth_near = id.x;
    }
    clusters[id.x].middle = middle;
    clusters[id.x].half_size = half_size;
    clusters[id.x].agents = members.count;
    clusters[id.x].is_near = u32(is_near);
}

fn is_in_view(cluster: u32) -> bool {
    return is_cluster(cluster)
        && clusters[cluster].agents > 0u
        && touches_frustum(clusters[cluster].middle, clusters[cluster].half_size, vec3(0.0));
}

@compute @workgroup_size(CULL_THREADS)
fn list_in_view(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_in_view(id.x) {
        clusters[atomicAdd(&listed.in_view[0], 1u)].nth_in_view = id.x;
    }
}

// In the late phase this takes the place of `list_in_view`.
@compute @workgroup_size(CULL_THREADS)
fn list_unhidden(@builtin(global_invocation_id) id: vec3<u32>) {
    if !is_in_view(id.x) {
        return;
    }
    if is_box_hidden(clusters[id.x].middle, clusters[id.x].half_size) {
        atomicAdd(&work.phases[LATE].hidden_unposed, clusters[id.x].agents);
    } else {
        clusters[atomicAdd(&listed.in_view[0], 1u)].nth_in_view = id.x;
    }
}
