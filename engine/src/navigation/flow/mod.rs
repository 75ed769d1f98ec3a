//! Solves flow fields on the CPU: the cost of reaching a goal from every node, by the eikonal equation.
//!
//! Tiles are solved one at a time, the cheapest first, as in the heap-cell method (Chacon and Vladimirsky, 2012). A tile
//! whose edge changes queues its neighbour. After a change to the ground, the values that depended on it are first
//! raised to unreached, so the work follows what the change reaches.

mod scalar;
mod simd;
pub(crate) mod tile;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::UVec2;

use self::tile::{BLOCKED, Phase, SIDE, Tile, UNSUPPORTED};
use super::grid::{NodeGrid, TILE};
use super::planes::UNREACHED;
use super::ways::FIT;
use crate::base::path::Cpu;

/// A node that is an agent's radius from the walls costs this much more, and one that is twice as far no more. So
/// ways keep off the corners.
pub const WALL_COST: f32 = 0.5;

/// What a field is solved over.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    pub grid: &'a NodeGrid,
    pub walls: &'a [f32],
    pub costs: &'a [f32],
    /// `None` if it is zero everywhere.
    pub crowding: Option<&'a [f32]>,
    /// Nodes that are nearer to a wall are blocked.
    pub clearance: f32,
}

/// Brings a field up to date after the costs of the tiles `changed` have changed, or they have been `seeded`. Returns how
/// often a tile was solved.
pub(super) fn solve(
    cpu: Cpu,
    terrain: Terrain<'_>,
    field: &mut [f32],
    changed: &[u32],
    seeded: &[u32],
) -> usize {
    let mut solver = Solver {
        cpu,
        terrain,
        field,
        tile: Tile { values: [[0.0; SIDE]; SIDE], costs: [[0.0; TILE]; TILE], limits: [[0.0; TILE]; TILE] },
        queue: BinaryHeap::new(),
        keys: vec![NOT_QUEUED; terrain.grid.tile_count()],
    };
    let raised = solver.run(Phase::Raise, changed.iter().copied());
    let around_seeds = seeded.iter().flat_map(|tile| terrain.grid.neighbours(*tile)).flatten();
    let lowered = solver.run(Phase::Lower, raised.iter().chain(seeded).copied().chain(around_seeds));
    raised.len() + lowered.len()
}

const NOT_QUEUED: u32 = u32::MAX;

struct Solver<'a> {
    cpu: Cpu,
    terrain: Terrain<'a>,
    field: &'a mut [f32],
    tile: Tile,
    /// Keys and their tiles. A key is the bits of the least value that has changed beside the tile.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    /// For each tile, its key in the queue. Entries with another are outdated.
    keys: Vec<u32>,
}

impl Solver<'_> {
    /// Solves these tiles and all that their changes reach, and lists them.
    fn run(&mut self, phase: Phase, first: impl Iterator<Item = u32>) -> Vec<u32> {
        first.for_each(|tile| self.enqueue(tile, 0.0));
        let mut solved = Vec::new();
        while let Some(Reverse((key, tile))) = self.queue.pop() {
            if self.keys[tile as usize] != key {
                continue;
            }
            self.keys[tile as usize] = NOT_QUEUED;
            solved.push(tile);
            let first = self.terrain.grid.first_node(tile);
            self.load_values(first);
            self.load_costs(first, phase);
            let before = self.tile.values;
            match self.cpu.level() {
                None => scalar::solve(&mut self.tile, phase),
                Some(level) => {
                    fearless_simd::dispatch!(level, lanes => simd::solve(lanes, &mut self.tile, phase))
                }
            }
            self.store_values(first);
            self.enqueue_neighbours(tile, &before, phase);
        }
        solved
    }

    fn enqueue(&mut self, tile: u32, value: f32) {
        if value.to_bits() < self.keys[tile as usize] {
            self.keys[tile as usize] = value.to_bits();
            self.queue.push(Reverse((value.to_bits(), tile)));
        }
    }

    fn load_values(&mut self, first: UVec2) {
        let grid = self.terrain.grid;
        for (row, z) in self.tile.values.iter_mut().zip(0..) {
            let z = (first.y + z).wrapping_sub(1);
            if z >= grid.size.y {
                *row = [UNREACHED; SIDE];
                continue;
            }
            let start = grid.index(UVec2::new(first.x, z));
            row[0] = if first.x > 0 { self.field[start - 1] } else { UNREACHED };
            row[1..=TILE].copy_from_slice(&self.field[start..start + TILE]);
            row[TILE + 1] =
                if first.x + (TILE as u32) < grid.size.x { self.field[start + TILE] } else { UNREACHED };
            *row = row.map(f32::abs);
        }
    }

    fn load_costs(&mut self, first: UVec2, phase: Phase) {
        let Terrain { grid, walls, costs, crowding, clearance } = self.terrain;
        for (z, (out, limits)) in self.tile.costs.iter_mut().zip(&mut self.tile.limits).enumerate() {
            let node = first + UVec2::Y * z as u32;
            let [walls, costs, values] =
                [walls, costs, &*self.field].map(|plane| &plane[grid.index(node)..][..TILE]);
            let mut extra = [0.0; TILE];
            if let Some(crowding) = crowding {
                extra = std::array::from_fn(|x| grid.crowding_at(crowding, node + UVec2::X * x as u32));
            }
            for x in 0..TILE {
                let nearness = 2.0 - walls[x] * (FIT / clearance);
                let cost =
                    costs[x] * (1.0 + extra[x] + WALL_COST * if nearness > 0.0 { nearness } else { 0.0 });
                out[x] = if (walls[x] < clearance) | (values[x] < 0.0) { BLOCKED } else { cost };
            }
            if phase == Phase::Raise {
                *limits =
                    std::array::from_fn(|x| if values[x] < 0.0 { f32::MAX } else { values[x] * UNSUPPORTED });
            }
        }
    }

    fn store_values(&mut self, first: UVec2) {
        for (row, z) in self.tile.values[1..=TILE].iter().zip(0..) {
            let stored = &mut self.field[self.terrain.grid.index(first + UVec2::Y * z)..][..TILE];
            for (stored, value) in stored.iter_mut().zip(&row[1..]) {
                *stored = value.copysign(*stored);
            }
        }
    }

    /// Queues each neighbour that a changed node on the edge can matter to.
    fn enqueue_neighbours(&mut self, tile: u32, before: &[[f32; SIDE]; SIDE], phase: Phase) {
        let sides = [(true, 1, 0), (true, TILE, TILE + 1), (false, 1, 0), (false, TILE, TILE + 1)];
        for (neighbour, (is_column, edge, ring)) in self.terrain.grid.neighbours(tile).into_iter().zip(sides)
        {
            let Some(neighbour) = neighbour else { continue };
            let mut least = UNREACHED;
            for along in 1..=TILE {
                let at = |values: &[[f32; SIDE]; SIDE], line: usize| {
                    if is_column { values[along][line] } else { values[line][along] }
                };
                let old = at(before, edge);
                let new = at(&self.tile.values, edge);
                let value = if phase == Phase::Raise { old } else { new };
                if new != old && value < at(before, ring) {
                    least = least.min(value);
                }
            }
            if least < UNREACHED {
                self.enqueue(neighbour, least);
            }
        }
    }
}
