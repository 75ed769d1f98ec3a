//! A flock's step on the CPU.

use rayon::prelude::*;

use super::Flock;
use crate::Result;
use crate::base::path::Cpu;
use crate::profile::zone;
use crate::steering::avoid::{self, Influence};
use crate::steering::grid::BATCH;
use crate::steering::query::{Hit, Query};
use crate::steering::surroundings::{Corners, Surroundings};
use crate::steering::walk::{WalkInputs, walk};
use crate::steering::wish::GoalTables;
use crate::steering::{avoid_simd, chase, search, walk_simd};

impl Flock {
    /// Takes in the intents that have changed, answers `queries`, and moves every agent on by `seconds`. The step has been
    /// [planned](Self::plan_ways).
    pub(crate) fn answer_and_step(&mut self, cpu: Cpu, queries: &[Query], seconds: f32) -> Vec<Hit> {
        zone!(Steer, "steer");
        self.strikes.clear();
        self.apply_changed_intents();
        self.navigator.solve(cpu, self.bodies.iter().map(|body| (body.position, body.radius)), seconds);
        let pieces = Self::pieces(seconds);
        if let Some(heights) = self.navigator.ground.heights().filter(|_| pieces == 0 || !queries.is_empty())
        {
            self.bodies.par_iter_mut().with_min_len(BATCH).for_each(|body| body.stand(Some(heights)));
        }
        let mut hits = Vec::new();
        if !queries.is_empty() {
            self.sort();
            zone!(Steer, "queries");
            hits = search::answer(&self.grid, &self.bodies, queries);
        }
        for piece in 0..pieces {
            if piece > 0 || queries.is_empty() {
                self.sort();
            }
            self.step_piece(cpu, seconds / pieces as f32);
        }
        hits
    }

    /// Takes in all that has changed, and moves every agent on by `seconds`.
    ///
    /// # Errors
    /// If the ground or the goals are past a limit. The agents move all the same.
    pub fn step(&mut self, cpu: Cpu, seconds: f32) -> Result<()> {
        let planned = self.plan_ways();
        self.answer_and_step(cpu, &[], seconds);
        self.end_step();
        planned
    }

    fn sort(&mut self) {
        zone!(Steer, "neighbour grid");
        self.grid.sort(&self.bodies, self.widest);
    }

    /// The grid is sorted.
    fn step_piece(&mut self, cpu: Cpu, seconds: f32) {
        let Self { intents, bodies, table, obstacles, grid, influences, corners, navigator, .. } = self;
        self.round = self.round.wrapping_add(1);
        if self.chasers > 0 {
            chase::deliver_strikes(bodies, &navigator.planes, self.round, &mut self.strikes);
            chase::choose_quarries(grid, bodies, self.round);
        }
        influences.resize(grid.slots.len(), Influence::default());
        influences.par_chunks_mut(BATCH).enumerate().for_each(|(batch, out)| {
            zone!("avoid batch");
            match cpu.level() {
                None => avoid::influences(grid, batch * BATCH, out),
                Some(level) => fearless_simd::dispatch!(level, lanes => avoid_simd::influences(lanes, grid, batch * BATCH, out)),
            }
        });
        if std::mem::take(&mut navigator.planes_changed) {
            corners.clear();
        }
        let planes = &navigator.planes;
        corners.resize(if planes.grid.exists() { bodies.len() } else { 0 }, Corners::UNKNOWN);
        let without_walls = corners.len().div_ceil(BATCH)..bodies.len().div_ceil(BATCH);
        let known =
            corners.par_chunks_mut(BATCH).map(Some).chain(without_walls.into_par_iter().map(|_| None));
        let tables = GoalTables { routes: &table.entries, ways: &navigator.ways.table, planes };
        let batches =
            (bodies.par_chunks_mut(BATCH), intents.par_chunks(BATCH), grid.places.par_chunks(BATCH), known);
        batches.into_par_iter().for_each(|(bodies, intents, places, known)| {
            zone!("walk batch");
            // Fetched by loops of their own, the scattered reads overlap.
            let mut fetched = [Influence::default(); BATCH];
            for (influence, place) in fetched.iter_mut().zip(places) {
                *influence = influences.get(*place as usize).copied().unwrap_or_default();
            }
            let surroundings =
                known.map_or_else(Vec::new, |known| Surroundings::of_all(planes, bodies, intents, known));
            let inputs =
                WalkInputs { intents, influences: &fetched, surroundings: &surroundings, tables, obstacles };
            if let Some(level) = cpu.level() {
                fearless_simd::dispatch!(level, lanes => walk_simd::walk(lanes, bodies, &inputs, seconds));
                return;
            }
            for (nth, body) in bodies.iter_mut().enumerate().filter(|(_, body)| body.radius > 0.0) {
                let drive = inputs.drive(nth, body);
                let way = walk(body, drive, seconds);
                inputs.move_by(nth, body, way);
            }
        });
    }
}
