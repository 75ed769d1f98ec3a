//! Finds neighbours: the agents sorted by the cell that they are in.
//!
//! Cells wrap around a table that grows with the number of agents, so the world needs no bounds. Agents
//! from far apart may share a cell, and are told apart by their distance.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::records::Body;
use super::tuning::MOST_IN_CELL;

/// Agents in one rayon task.
pub(super) const BATCH: usize = 1024;
/// The widest that a kernel reads past the last agent.
const PADDING: usize = 16;

/// The size of a table of cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cells {
    /// One less than their number, which is a power of two.
    pub mask: u32,
    pub width: u32,
}

impl Cells {
    /// A square, with at least a cell for every two agents.
    pub fn for_agents(agents: usize) -> Self {
        let count = (agents / 2).clamp(1 << 12, 1 << 24).next_power_of_two() as u32;
        Self { mask: count - 1, width: count.isqrt() }
    }
}

#[derive(Debug, Default)]
pub(super) struct Grid {
    pub range: f32,
    cells: Cells,
    /// For each cell its first place, and then the number of places.
    starts: Vec<u32>,
    /// For each slot its cell, and after sorting its place; `u32::MAX` where there is no agent.
    pub places: Vec<u32>,
    /// For each place.
    pub slots: Vec<u32>,
    /// The same, padded: x, z, the velocity's x and z, and the radius.
    pub columns: [Vec<f32>; 5],
}

impl Grid {
    #[inline(always)]
    fn cell(cells: Cells, range: f32, position: Vec2) -> u32 {
        // Baseline x86-64 has no instruction for `floor`.
        let [x, z] = (position * range.recip())
            .to_array()
            .map(|at| (at as i32).wrapping_sub(i32::from(at < (at as i32) as f32)) as u32);
        z.wrapping_mul(cells.width).wrapping_add(x) & cells.mask
    }

    /// Sorts by counting, which keeps the order of the slots within a cell and so does not depend on the threads.
    pub fn sort(&mut self, bodies: &[Body], range: f32) {
        let cells = Cells::for_agents(bodies.len());
        (self.range, self.cells) = (range, cells);
        let cell =
            |body: &Body| if body.radius > 0.0 { Self::cell(cells, range, body.position) } else { u32::MAX };
        bodies.par_iter().with_min_len(BATCH).map(cell).collect_into_vec(&mut self.places);

        self.starts.clear();
        self.starts.resize(cells.mask as usize + 2, 0);
        self.places
            .iter()
            .filter(|cell| **cell != u32::MAX)
            .for_each(|cell| self.starts[*cell as usize] += 1);
        let mut agents = 0;
        for end in &mut self.starts {
            agents += *end;
            *end = agents;
        }
        self.slots.resize(agents as usize, 0);
        for (slot, place) in self.places.iter_mut().enumerate().rev().filter(|(_, cell)| **cell != u32::MAX) {
            let start = &mut self.starts[*place as usize];
            *start -= 1;
            (*place, self.slots[*start as usize]) = (*start, slot as u32);
        }

        self.columns.iter_mut().for_each(|column| column.resize(agents as usize + PADDING, 0.0));
        let [x, z, vx, vz, radius] = self.columns.each_mut().map(|column| column.par_chunks_mut(BATCH));
        (self.slots.par_chunks(BATCH), x, z, vx, vz, radius).into_par_iter().for_each(
            |(slots, x, z, vx, vz, radius)| {
                for (place, slot) in slots.iter().enumerate() {
                    let body = &bodies[*slot as usize];
                    ([x[place], z[place]], [vx[place], vz[place]]) =
                        (body.position.into(), body.velocity.into());
                    radius[place] = body.radius;
                }
            },
        );
    }

    /// The position, velocity and radius at a place.
    #[inline(always)]
    pub fn agent(&self, place: usize) -> (Vec2, Vec2, f32) {
        let [x, z, vx, vz, radius] = &self.columns;
        (Vec2::new(x[place], z[place]), Vec2::new(vx[place], vz[place]), radius[place])
    }

    #[inline(always)]
    pub fn cell_of(&self, position: Vec2) -> u32 {
        Self::cell(self.cells, self.range, position)
    }

    /// Visits the places in a cell and in the eight around it.
    #[inline(always)]
    pub fn near(&self, cell: u32, mut visit: impl FnMut(Range<usize>)) {
        let Cells { mask, width } = self.cells;
        for row in [width.wrapping_neg(), 0, width] {
            let left = cell.wrapping_add(row).wrapping_sub(1) & mask;
            match self.starts[left as usize..] {
                [start, _, _, end, ..] if end - start <= MOST_IN_CELL => visit(start as usize..end as usize),
                _ => {
                    for cell in [0, 1, 2].map(|column| ((left + column) & mask) as usize) {
                        let start = self.starts[cell];
                        visit(start as usize..self.starts[cell + 1].min(start + MOST_IN_CELL) as usize);
                    }
                }
            }
        }
    }
}
