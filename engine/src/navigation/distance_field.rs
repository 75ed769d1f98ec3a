//! The distance to the nearest wall, at every node.
//!
//! The grid is halved again and again, and each part keeps only the walls that can be the nearest within it. So a node
//! tests a few walls, however many there are. A part that no changed wall can be the nearest in is left alone.

use glam::UVec2;

use super::Wall;
use super::grid::{NodeGrid, TILE};

/// The distance where there is no wall at all.
pub(super) const NO_WALL: f32 = 1e15;

/// The side of a part that is halved no more.
const SMALLEST_PART: u32 = 8;

struct Update<'a> {
    grid: &'a NodeGrid,
    distances: &'a mut [f32],
    changed_tiles: Vec<u32>,
}

/// Brings `distances` up to date with `walls`, after the `changed` ones have come or gone. Returns the tiles that differ.
pub(super) fn update(grid: &NodeGrid, distances: &mut [f32], walls: &[Wall], changed: &[Wall]) -> Vec<u32> {
    let mut update = Update { grid, distances, changed_tiles: Vec::new() };
    update.part(UVec2::ZERO, grid.size, walls, changed);
    update.changed_tiles.sort_unstable();
    update.changed_tiles.dedup();
    update.changed_tiles
}

impl Update<'_> {
    fn part(&mut self, first: UVec2, size: UVec2, walls: &[Wall], changed: &[Wall]) {
        let [low, high] = [first, first + size - 1].map(|node| self.grid.point(node));
        let middle = (low + high) / 2.0;
        let nearest = walls.iter().map(|wall| wall.distance(middle)).fold(NO_WALL, f32::min);
        let reach = nearest + low.distance(high);
        let may_be_nearest = |wall: &&Wall| wall.distance(middle) <= reach;
        let changed = Vec::from_iter(changed.iter().filter(may_be_nearest).copied());
        if changed.is_empty() {
            return;
        }
        let walls = Vec::from_iter(walls.iter().filter(may_be_nearest).copied());
        if size.max_element() <= SMALLEST_PART {
            return self.fill(first, size, &walls);
        }
        let axis = if size.x > size.y { UVec2::X } else { UVec2::Y };
        let half = axis
            * (size.max_element() / 2)
                .next_multiple_of(SMALLEST_PART)
                .min(size.max_element() - SMALLEST_PART);
        self.part(first, size * (1 - axis) + half, &walls, &changed);
        self.part(first + half, size - half, &walls, &changed);
    }

    /// The part lies within one tile.
    fn fill(&mut self, first: UVec2, size: UVec2, walls: &[Wall]) {
        const { assert!((TILE as u32).is_multiple_of(SMALLEST_PART)) };
        let mut differs = false;
        for node in (0..size.element_product()).map(|nth| first + UVec2::new(nth % size.x, nth / size.x)) {
            let point = self.grid.point(node);
            let distance = walls.iter().map(|wall| wall.distance(point)).fold(NO_WALL, f32::min);
            differs |= std::mem::replace(&mut self.distances[self.grid.index(node)], distance) != distance;
        }
        if differs {
            self.changed_tiles.push(self.grid.tile_of(first));
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::math::random;

    #[test]
    fn every_node_has_its_nearest_wall_and_a_change_reaches_few_tiles() {
        let grid = NodeGrid { origin: Vec2::splat(-3.0), size: UVec2::new(176, 112), spacing: 0.5, block: 4 };
        let unit = |index: u32| Vec2::new(random::unit(1, index), random::unit(2, index));
        let wall = |index: u32| {
            let from = unit(index) * Vec2::new(80.0, 50.0);
            Wall::segment(from, from + unit(index + 999) * 3.0, 0.4).unwrap()
        };
        let walls = Vec::from_iter((0..200).map(wall));
        let mut distances = vec![NO_WALL; grid.nodes()];
        let check = |distances: &[f32], walls: &[Wall]| {
            for node in (0..grid.tile_count() as u32).flat_map(|tile| grid.nodes_of(tile)) {
                let nearest =
                    walls.iter().map(|wall| wall.distance(grid.point(node))).fold(NO_WALL, f32::min);
                assert_eq!(distances[grid.index(node)], nearest);
            }
        };
        assert_eq!(update(&grid, &mut distances, &walls, &walls).len(), grid.tile_count());
        check(&distances, &walls);
        let tiles = update(&grid, &mut distances, &walls[1..], &walls[..1]);
        assert!((1..=6).contains(&tiles.len()), "{tiles:?}");
        check(&distances, &walls[1..]);
    }
}
