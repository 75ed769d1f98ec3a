//! Finds neighbours: the agents sorted by the cell that they are in.
//!
//! Cells wrap around a table that grows with the number of agents, so the world needs no bounds. Agents
//! from far apart may share a cell, and are told apart by their distance.
//!
//! Each size class has cells of its own size in that one table. Class 0 has the radii above half the
//! largest, class 1 those above a quarter, and so on. So a large agent does not crowd the cells of small ones.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::records::Body;
use super::traits::Traits;
use super::tuning::{CLASS_STRIDE, MOST_IN_CELL, RANGE, SMALLER_CLASSES_SEEN};

/// Agents in one rayon task.
pub(super) const BATCH: usize = 1024;
/// The widest that a kernel reads past the last agent.
pub(super) const PADDING: usize = 16;

/// The size of a table of cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cells {
    /// One less than their number, which is a power of two.
    pub mask: u32,
    pub width: u32,
}

impl Cells {
    /// About a square, with at least a cell for every two agents. The width is odd, so that a long queue
    /// along z wraps onto other cells than its own.
    pub fn for_agents(agents: usize) -> Self {
        let count = (agents / 2).clamp(1 << 12, 1 << 24).next_power_of_two() as u32;
        Self { mask: count - 1, width: count.isqrt() | 1 }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    /// The largest radius of all.
    pub widest: f32,
    /// A bit for each size class that has agents.
    pub classes: u32,
    pub cells: Cells,
    /// For each cell its first place, and then the number of places.
    starts: Vec<u32>,
    /// For each slot its cell, and after sorting its place; `u32::MAX` where there is no agent.
    pub places: Vec<u32>,
    /// For each place.
    pub slots: Vec<u32>,
    /// The same, padded: x, z, the velocity's x and z, and the radius.
    pub columns: [Vec<f32>; 5],
    /// For each place.
    pub facings: Vec<Vec2>,
    pub traits: Vec<Traits>,
    /// Whether some agent's mass is not one, or it holds its ground.
    pub has_masses: bool,
}

/// The cells of one size class.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Class {
    pub index: u32,
    /// The side of a cell, and how far away an agent of the class is seen.
    pub range: f32,
    cells: Cells,
}

impl Class {
    #[inline(always)]
    pub fn cell_of(self, position: Vec2) -> u32 {
        self.cell_at(self.coordinates_of(position))
    }

    /// The column and the row of the cell around a position, before they wrap.
    #[inline(always)]
    pub fn coordinates_of(self, position: Vec2) -> [i32; 2] {
        // Baseline x86-64 has no instruction for `floor`.
        (position * self.range.recip())
            .to_array()
            .map(|at| (at as i32).saturating_sub(i32::from(at < (at as i32) as f32)))
    }

    #[inline(always)]
    pub fn cell_at(self, [x, z]: [i32; 2]) -> u32 {
        let first = self.index * CLASS_STRIDE;
        (z as u32).wrapping_mul(self.cells.width).wrapping_add(x as u32).wrapping_add(first) & self.cells.mask
    }

    /// Whether an agent of the class `own` gives way to those of this one.
    #[inline(always)]
    pub fn is_seen_by(self, own: u32) -> bool {
        self.index <= own + SMALLER_CLASSES_SEEN
    }
}

impl Grid {
    /// How often the largest radius can be halved and still be `radius` or more. Subtracting the bits of
    /// two floats counts that exactly, so every path agrees.
    #[inline(always)]
    pub fn class_of(&self, radius: f32) -> u32 {
        (self.widest.to_bits().saturating_sub(radius.to_bits()) >> 23).min(31)
    }

    #[inline(always)]
    fn class(&self, index: u32) -> Class {
        Class { index, range: RANGE * self.widest / (1_u32 << index) as f32, cells: self.cells }
    }

    /// The size classes that have agents.
    #[inline(always)]
    pub fn classes(&self) -> impl Iterator<Item = Class> {
        let end = u32::BITS - self.classes.leading_zeros();
        (0..end).filter(|index| self.classes >> index & 1 != 0).map(|index| self.class(index))
    }

    /// Whether a cell may hold agents of several classes.
    #[inline(always)]
    pub fn is_mixed(&self) -> bool {
        self.classes.count_ones() > 1
    }

    /// Sorts by counting, which keeps the order of the slots within a cell and so does not depend on the threads.
    pub fn sort(&mut self, bodies: &[Body], widest: f32) {
        let cells = Cells::for_agents(bodies.len());
        self.widest = widest;
        self.cells = cells;
        let mut places = std::mem::take(&mut self.places);
        places.resize(bodies.len(), 0);
        let batches = places.par_chunks_mut(BATCH).zip(bodies.par_chunks(BATCH)).map(|(places, bodies)| {
            let mut classes = 0;
            for (cell, body) in places.iter_mut().zip(bodies) {
                *cell = u32::MAX;
                if body.radius > 0.0 {
                    let class = self.class(self.class_of(body.radius));
                    *cell = class.cell_of(body.position);
                    classes |= 1 << class.index;
                }
            }
            classes
        });
        self.classes = batches.reduce(|| 0, |a, b| a | b);
        self.places = places;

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
            *place = *start;
            self.slots[*start as usize] = slot as u32;
        }

        self.columns.iter_mut().for_each(|column| column.resize(agents as usize + PADDING, 0.0));
        self.facings.resize(agents as usize, Vec2::ZERO);
        self.traits.resize(agents as usize, Traits::default());
        let [x, z, vx, vz, radius] = self.columns.each_mut().map(|column| column.par_chunks_mut(BATCH));
        let others = (self.facings.par_chunks_mut(BATCH), self.traits.par_chunks_mut(BATCH));
        let batches = (self.slots.par_chunks(BATCH), x, z, vx, vz, radius, others).into_par_iter();
        let has_masses = batches.map(|(slots, x, z, vx, vz, radius, (facings, traits))| {
            for (place, slot) in slots.iter().enumerate() {
                let body = &bodies[*slot as usize];
                [x[place], z[place]] = body.position.into();
                [vx[place], vz[place]] = body.velocity.into();
                radius[place] = body.radius;
                facings[place] = body.facing;
                traits[place] = body.traits;
            }
            traits.iter().fold(false, |any, traits| any | traits.has(Traits::MASS | Traits::HOLDS))
        });
        self.has_masses = has_masses.reduce(|| false, |a, b| a | b);
    }

    /// All the places in one cell.
    pub fn places_in(&self, cell: u32) -> Range<usize> {
        self.starts[cell as usize] as usize..self.starts[cell as usize + 1] as usize
    }

    /// The position, velocity and radius at a place.
    #[inline(always)]
    pub fn agent(&self, place: usize) -> (Vec2, Vec2, f32) {
        let [x, z, vx, vz, radius] = &self.columns;
        (Vec2::new(x[place], z[place]), Vec2::new(vx[place], vz[place]), radius[place])
    }

    /// The cell of `class` that the agent at `place` is in, and the end of the places from there on whose agents
    /// are in that cell too and are of one size class.
    #[inline(always)]
    pub fn shared_cell(&self, class: Class, place: usize) -> (u32, usize) {
        let (position, _, radius) = self.agent(place);
        let cell = class.cell_of(position);
        if !self.is_mixed() {
            return (cell, self.starts[cell as usize + 1] as usize);
        }
        let shares = |other: &usize| {
            let (other_position, _, other_radius) = self.agent(*other);
            class.cell_of(other_position) == cell && self.class_of(other_radius) == self.class_of(radius)
        };
        let end = self.slots.len().min(place + BATCH);
        (cell, (place + 1..end).find(|other| !shares(other)).unwrap_or(end))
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
