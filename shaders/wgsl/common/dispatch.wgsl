// A dimension of a dispatch holds at most 65,535 workgroups, so long ones are folded into rows.

const GRID_WIDTH: u32 = 32768u;

fn grid_size(groups: u32) -> vec3<u32> {
    let rows = max((groups + GRID_WIDTH - 1u) / GRID_WIDTH, 1u);
    return vec3((groups + rows - 1u) / rows, rows, 1u);
}

// From the built-ins `workgroup_id` and `num_workgroups`. May pass the count that was asked for.
fn group_index(group: vec3<u32>, grid: vec3<u32>) -> u32 {
    return group.y * grid.x + group.x;
}
