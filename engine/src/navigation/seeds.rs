//! The nodes that a flow field starts from.

use std::collections::BTreeMap;

use glam::{DVec2, UVec2};

use super::Area;
use super::grid::{NodeGrid, THINNEST_WALL, TILE};
use super::planes::{Planes, UNREACHED};

/// In spacings: a goal that is farther from every node counts as this far, which keeps the field's slopes precise.
const FARTHEST_GOAL: f64 = 1024.0;

/// One for each node of a tile, row by row.
pub(super) type TileValues = [f32; TILE * TILE];

/// For each tile at the goal, in rising order: at each open node there its negated distance from the goal in spacings, and
/// elsewhere [`UNREACHED`]. An area that lies off the grid seeds the edges of the grid that face it.
pub(super) fn of_areas(
    planes: &Planes,
    areas: impl Iterator<Item = Area>,
    clearance: f32,
) -> Vec<(u32, TileValues)> {
    let grid = &planes.grid;
    // No open node that is this near lies beyond a wall.
    let reach = clearance + THINNEST_WALL * grid.spacing;
    let mut distances = Distances { grid, tiles: BTreeMap::new() };
    for area in areas {
        for tile in grid.tiles_around(area.grown(reach)) {
            distances.lower(tile, area, |_, distance| distance < f64::from(reach));
        }
        for edge in facing_edges(grid, area) {
            for tile in grid.tiles_around(Area::between(grid.point(edge[0]), grid.point(edge[1]))) {
                distances.lower(tile, area, |node, _| node.cmpge(edge[0]).all() && node.cmple(edge[1]).all());
            }
        }
    }
    let mut tiles = distances.tiles;
    tiles.retain(|_, tile| tile.distances.iter().any(|distance| distance.is_finite()));
    for (index, tile) in &mut tiles {
        let nodes = grid.nodes_of(*index).zip(&mut tile.distances);
        let blocked = nodes.filter(|(node, _)| planes.walls[grid.index(*node)] < clearance);
        blocked.for_each(|(_, distance)| *distance = f64::INFINITY);
    }
    let spacing = f64::from(grid.spacing);
    let least = tiles.values().flat_map(|tile| tile.distances).fold(f64::INFINITY, f64::min);
    let excess = (least / spacing - FARTHEST_GOAL).max(0.0);
    // Zero would lose its sign in a comparison.
    let value = |distance: f64| match distance {
        f64::INFINITY => UNREACHED,
        _ => -((distance / spacing - excess) as f32).clamp(1e-6, 1e6),
    };
    tiles.into_iter().map(|(index, tile)| (index, tile.distances.map(value))).collect()
}

/// The first and the last node of each edge that faces an area, if that is off the grid.
fn facing_edges(grid: &NodeGrid, area: Area) -> impl Iterator<Item = [UVec2; 2]> {
    let last = grid.size - 1;
    let edges = [
        (area.min().x < grid.origin.x, [UVec2::ZERO, last.with_x(0)]),
        (area.min().y < grid.origin.y, [UVec2::ZERO, last.with_y(0)]),
        (area.max().x > grid.point(last).x, [last.with_y(0), last]),
        (area.max().y > grid.point(last).y, [last.with_x(0), last]),
    ];
    let is_off = !grid.area().overlaps(area);
    edges.into_iter().filter(move |(faces, _)| *faces && is_off).map(|(_, edge)| edge)
}

struct Distances<'a> {
    grid: &'a NodeGrid,
    tiles: BTreeMap<u32, TileDistances>,
}

struct TileDistances {
    /// A far goal needs the precision.
    distances: [f64; TILE * TILE],
    /// Whether all are zero, so that no other area can lower one.
    is_covered: bool,
}

impl Distances<'_> {
    /// Lowers the distances of a tile's nodes to those from `area`, where `is_seed` holds for the node and that distance.
    fn lower(&mut self, index: u32, area: Area, is_seed: impl Fn(UVec2, f64) -> bool) {
        let empty = || TileDistances { distances: [f64::INFINITY; TILE * TILE], is_covered: false };
        let tile = self.tiles.entry(index).or_insert_with(empty);
        if tile.is_covered {
            return;
        }
        for (node, least) in self.grid.nodes_of(index).zip(&mut tile.distances) {
            let point = self.grid.point(node).as_dvec2();
            let distance = point.distance(DVec2::clamp(point, area.min().as_dvec2(), area.max().as_dvec2()));
            if is_seed(node, distance) {
                *least = least.min(distance);
            }
        }
        tile.is_covered = tile.distances.iter().all(|distance| *distance == 0.0);
    }
}
