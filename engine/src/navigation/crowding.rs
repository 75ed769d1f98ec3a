//! The extra cost of crowded ground. The agents are counted on a coarse grid, about once a second.

use glam::{UVec2, Vec2};

use super::Area;
use super::grid::NodeGrid;

/// What an agent that fills a block adds to the counts around it. Whole numbers sum alike in any order.
pub const COUNT_UNIT: f32 = 65536.0;
/// Where the agents' squared radii are this share of the ground, crowding starts to cost. With a radius of 0.2 m, that is
/// 1.25 agents a square metre.
pub const CROWDED: f32 = 0.05;
pub const MOST_CROWDING: f32 = 20.0;
/// The share of the way to a new count that the cost goes. All at once, a crowd would swing from door to door.
pub const CROWDING_BLEND: f32 = 0.35;
/// A smaller change of the cost is not worth solving the fields for.
pub const LEAST_CHANGE: f32 = 0.1;

impl NodeGrid {
    /// The size of the coarse grid, which has a point at each corner of a block.
    pub fn count_size(&self) -> UVec2 {
        self.size / self.block.max(1) + 1
    }

    pub fn count_points(&self) -> usize {
        self.count_size().element_product() as usize
    }

    /// The indices of the four points around a place, which is measured in nodes, and the weight of each.
    #[inline]
    fn count_weights(&self, place: Vec2) -> [(usize, f32); 4] {
        let at = place / self.block as f32;
        let point = at.as_uvec2();
        let share = at - point.as_vec2();
        let row = self.count_size().x as usize;
        let first = point.y as usize * row + point.x as usize;
        [
            (first, (1.0 - share.x) * (1.0 - share.y)),
            (first + 1, share.x * (1.0 - share.y)),
            (first + row, (1.0 - share.x) * share.y),
            (first + row + 1, share.x * share.y),
        ]
    }

    /// The extra cost at a node.
    #[inline]
    pub(super) fn crowding_at(&self, crowding: &[f32], node: UVec2) -> f32 {
        self.count_weights(node.as_vec2()).iter().map(|(index, weight)| crowding[*index] * weight).sum()
    }
}

/// Counts agents, each a position and a radius, and moves the costs towards that. Returns the tiles whose cost changed.
pub(super) fn update(
    grid: &NodeGrid,
    crowding: &mut [f32],
    agents: impl Iterator<Item = (Vec2, f32)>,
) -> Vec<u32> {
    let side = grid.block as f32 * grid.spacing;
    let mut counts = vec![0_u32; crowding.len()];
    for (position, radius) in agents {
        let place = (position - grid.origin) / grid.spacing;
        if radius > 0.0 && place.cmpge(Vec2::ZERO).all() && place.cmplt((grid.size - 1).as_vec2()).all() {
            // An agent that is larger than a block is no crowd by itself.
            let covered = (radius * radius / (side * side)).min(CROWDED);
            for (index, weight) in grid.count_weights(place) {
                counts[index] = counts[index].wrapping_add((covered * weight * COUNT_UNIT) as u32);
            }
        }
    }
    let mut tiles = Vec::new();
    for ((cost, count), index) in crowding.iter_mut().zip(counts).zip(0..) {
        let fullness = count as f32 / (COUNT_UNIT * CROWDED);
        let wanted = (fullness * fullness - 1.0).clamp(0.0, MOST_CROWDING);
        let change = (wanted - *cost) * CROWDING_BLEND;
        let is_over = wanted == 0.0 && *cost > 0.0 && change.abs() < LEAST_CHANGE;
        if change.abs() >= LEAST_CHANGE || is_over {
            *cost = if is_over { 0.0 } else { *cost + change };
            let point =
                grid.point(UVec2::new(index % grid.count_size().x, index / grid.count_size().x) * grid.block);
            tiles.extend(grid.tiles_around(Area::between(point, point).grown(grid.spacing)));
        }
    }
    tiles
}
