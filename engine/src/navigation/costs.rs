//! What a step over the ground costs, apart from walls and crowds.

use glam::Vec2;

use super::Ground;
use super::grid::NodeGrid;

/// Climbing one in two takes twice as long as walking on the level.
pub const SLOPE_COST: f32 = 4.0;
/// A descent counts as a climb of this share of its slope.
pub const DESCENT: f32 = 0.5;

/// How many times as long as on the level a step takes, if it rises by `rise` for each unit.
#[inline]
pub(crate) fn slowness(rise: f32) -> f32 {
    let climb = rise.max(-DESCENT * rise);
    1.0 + SLOPE_COST * climb * climb
}

/// Writes the costs of one tile. A field knows no direction, so a slope counts as a descent.
pub(super) fn fill_tile(grid: &NodeGrid, ground: &Ground, tile: u32, costs: &mut [f32]) {
    let first = grid.point(grid.first_node(tile));
    let reach = super::Area::between(first, first + Vec2::splat(super::grid::TILE as f32 * grid.spacing));
    let near = Vec::from_iter(ground.costs.iter().filter(|given| given.area.overlaps(reach)));
    for node in grid.nodes_of(tile) {
        let point = grid.point(node);
        let given =
            near.iter().rfind(|given| given.area.distance(point) == 0.0).map_or(1.0, |given| given.cost);
        let slope = ground.heights().map_or(0.0, |heights| heights.height_and_slope(point).1.length());
        // A cliff is a wall already, and its cost must stay finite.
        costs[grid.index(node)] = given * slowness(-slope.min(10.0));
    }
}
