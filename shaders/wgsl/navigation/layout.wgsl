// Where the parts of the ground are in its one buffer. navigation/grid.rs and planes.rs explain them.

const TILE: u32 = 16u;
const UNREACHED: f32 = 1e15;
const WALL_PLANE: u32 = 0u;
const COST_PLANE: u32 = 1u;
const FIRST_FIELD: u32 = 2u;
const WAY_ENTRIES: u32 = 2u;
// The buffer's first word is not zero while the fields are being solved. The coarse grid of crowding follows it.
const FIRST_COUNT: u32 = 1u;

struct GroundLayout {
    origin: vec2<f32>,
    // Zero where there is no grid.
    size: vec2<u32>,
    spacing: f32,
    block: u32,
    first_plane: u32,
    // The fields in use, and those that there is room for.
    fields: u32,
    capacity: u32,
    padding: u32,
}

fn node_index(plane: u32, node: vec2<u32>) -> u32 {
    return ground.first_plane + (plane * ground.size.y + node.y) * ground.size.x + node.x;
}
