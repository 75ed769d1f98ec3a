//! All steered agents as flat arrays, and their step on the CPU.

use rayon::prelude::*;

use super::avoid::{self, Influence};
use super::avoid_simd;
use super::grid::{BATCH, Grid};
use super::records::{Body, Capsule, Intent};
use super::table::Table;
use super::tuning::LONGEST_STEP;
use super::walk::{obey, walk};
use crate::path::Cpu;
use crate::profile::zone;

/// Steered agents, by their slots.
#[derive(Debug, Default)]
pub struct Flock {
    /// As many as `bodies`.
    pub intents: Vec<Intent>,
    /// On the GPU path, the CPU's latest knowledge.
    pub bodies: Vec<Body>,
    /// The largest radius of all.
    pub widest: f32,
    pub(crate) table: Table,
    pub(crate) obstacles: Vec<Capsule>,
    grid: Grid,
    influences: Vec<Influence>,
}

impl Flock {
    /// How many equal pieces a step is cut into.
    pub(crate) fn pieces(seconds: f32) -> u32 {
        (seconds / LONGEST_STEP * 0.999).ceil() as u32
    }

    /// Takes in the intents, and moves every agent on by `seconds`.
    pub fn step(&mut self, cpu: Cpu, seconds: f32) {
        zone!("steer");
        self.bodies
            .par_iter_mut()
            .zip(&self.intents)
            .with_min_len(BATCH)
            .for_each(|(body, intent)| obey(body, intent));
        let (pieces, widest) = (Self::pieces(seconds), self.widest);
        for _ in 0..pieces {
            let Self { intents, bodies, table, obstacles, grid, influences, .. } = self;
            {
                zone!("neighbour grid");
                grid.sort(bodies, widest);
            }
            influences.resize(grid.slots.len(), Influence::default());
            influences.par_chunks_mut(BATCH).enumerate().for_each(|(batch, out)| {
                zone!("avoid batch");
                match cpu.level() {
                    None => avoid::influences(grid, batch * BATCH, out),
                    Some(level) => fearless_simd::dispatch!(level, lanes => avoid_simd::influences(lanes, grid, batch * BATCH, out)),
                }
            });
            let batches =
                (bodies.par_chunks_mut(BATCH), intents.par_chunks(BATCH), grid.places.par_chunks(BATCH));
            batches.into_par_iter().for_each(|(bodies, intents, places)| {
                zone!("walk batch");
                // Fetched by a loop of their own, the scattered reads overlap.
                let mut fetched = [Influence::default(); BATCH];
                for (influence, place) in fetched.iter_mut().zip(places) {
                    *influence = influences.get(*place as usize).copied().unwrap_or_default();
                }
                for ((body, intent), influence) in bodies.iter_mut().zip(intents).zip(fetched) {
                    if body.radius > 0.0 {
                        walk(body, intent, influence, (&table.entries, obstacles), seconds / pieces as f32);
                    }
                }
            });
        }
    }
}
