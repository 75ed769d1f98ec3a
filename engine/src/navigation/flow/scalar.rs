//! The reference for solving one tile: fast sweeping (Zhao, 2005), until nothing changes.

use super::tile::{Phase, Tile};
use crate::navigation::grid::TILE;
use crate::navigation::planes::UNREACHED;

/// Godunov's upwind solution of the eikonal equation at a node, from the lesser neighbour along each axis.
fn arrival(along_x: f32, along_z: f32, cost: f32) -> f32 {
    let gap = (along_x - along_z).abs().min(cost);
    along_x.min(along_z) + (gap + (2.0 * cost * cost - gap * gap).sqrt()) * 0.5
}

pub(super) fn solve(tile: &mut Tile, phase: Phase) {
    for sweep in 0.. {
        let mut changed = false;
        let in_order = |nth: usize, backwards: bool| if backwards { TILE - 1 - nth } else { nth };
        for z in (0..TILE).map(|nth| in_order(nth, sweep & 2 != 0)) {
            for x in (0..TILE).map(|nth| in_order(nth, sweep & 1 != 0)) {
                let values = &mut tile.values;
                let along_x = values[z + 1][x].min(values[z + 1][x + 2]);
                let along_z = values[z][x + 1].min(values[z + 2][x + 1]);
                let given = arrival(along_x, along_z, tile.costs[z][x]);
                let old = values[z + 1][x + 1];
                let new = match phase {
                    Phase::Raise if given > tile.limits[z][x] => UNREACHED,
                    Phase::Raise => old,
                    Phase::Lower => old.min(given),
                };
                values[z + 1][x + 1] = new;
                changed |= new != old;
            }
        }
        if !changed {
            return;
        }
    }
}
