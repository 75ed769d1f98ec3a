//! The same as [`scalar`](super::scalar), with the nodes of a row in the lanes.
//!
//! A sweep along a row would wait for each node in turn. So every other row is updated at once, from values that the
//! same pass does not write.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::tile::{Phase, Tile};
use crate::navigation::grid::TILE;
use crate::navigation::planes::UNREACHED;

#[simd]
pub(super) fn solve<S: Simd>(simd: S, tile: &mut Tile, phase: Phase) {
    // A bit for each row that a change may have reached.
    let mut due: u32 = (1 << TILE) - 1;
    let mut every_other = 0x5555;
    while due != 0 {
        let mut rows = due & every_other;
        due &= !rows;
        while rows != 0 {
            let z = rows.trailing_zeros() as usize % TILE;
            rows &= rows - 1;
            let reached = if solve_row(simd, tile, z, phase) { 0b111 } else { 0 };
            due |= (reached << z) >> 1;
        }
        due &= (1 << TILE) - 1;
        every_other = !every_other;
    }
}

/// Returns whether a value changed.
#[inline(always)]
fn solve_row<S: Simd>(simd: S, tile: &mut Tile, z: usize, phase: Phase) -> bool {
    let lanes = S::f32s::LEN;
    let mut row = [0.0; TILE];
    let mut changed = 0;
    for nth in 0..TILE / lanes {
        let x = nth * lanes;
        let along_x = load(simd, &tile.values[z + 1], x).min(load(simd, &tile.values[z + 1], x + 2));
        let along_z = load(simd, &tile.values[z], x + 1).min(load(simd, &tile.values[z + 2], x + 1));
        let cost = load(simd, &tile.costs[z], x);
        let gap = (along_x - along_z).abs().min(cost);
        let given = along_x.min(along_z) + (gap + (cost * 2.0 * cost - gap * gap).sqrt()) * 0.5;
        let old = load(simd, &tile.values[z + 1], x + 1);
        let new = match phase {
            Phase::Raise => {
                given.simd_gt(load(simd, &tile.limits[z], x)).select(S::f32s::splat(simd, UNREACHED), old)
            }
            Phase::Lower => old.min(given),
        };
        changed |= (!new.simd_eq(old)).to_bitmask();
        new.store_slice(&mut row[x..x + lanes]);
    }
    tile.values[z + 1][1..=TILE].copy_from_slice(&row);
    changed != 0
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &[f32], first: usize) -> S::f32s {
    S::f32s::from_slice(simd, &row[first..first + S::f32s::LEN])
}
