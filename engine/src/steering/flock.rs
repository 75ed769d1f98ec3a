//! All steered agents as flat arrays, and their step on the CPU.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::avoid::{self, Influence};
use super::avoid_simd;
use super::grid::{BATCH, Grid};
use super::records::{Body, Capsule, Intent, IntentCommand};
use super::tuning::LONGEST_STEP;
use super::walk::{WalkInputs, apply_intent, walk};
use super::walk_simd;
use crate::base::path::Cpu;
use crate::base::shared_table::SharedTable;
use crate::base::slots::{Move, Slots, fit_column};
use crate::profile::zone;

/// One step of a flock, for the device.
#[derive(Debug)]
pub(crate) struct FlockStep {
    pub agents: usize,
    pub widest: f32,
    /// Of bodies. They precede the rest.
    pub moves: Vec<Move>,
    /// Those that changed.
    pub intents: Vec<IntentCommand>,
    pub obstacles: Vec<Capsule>,
}

impl FlockStep {
    /// Has a device's bodies take in the moves and the intents of this step, which the device will never run.
    pub fn apply_changes(&self, bodies: &mut Vec<Body>) {
        bodies.resize(bodies.len().max(self.agents), Body::default());
        for Move { from, to } in &self.moves {
            bodies[*to as usize] = bodies[*from as usize];
        }
        for command in &self.intents {
            apply_intent(&mut bodies[command.slot_plus_one as usize - 1], &command.intent);
        }
    }
}

/// Steered agents, by their slots.
#[derive(Debug, Default)]
pub struct Flock {
    /// As many as `bodies`.
    pub intents: Vec<Intent>,
    /// On the GPU path, the CPU's latest knowledge, which for a resident is only its stamps.
    pub bodies: Vec<Body>,
    /// The largest radius of all.
    pub widest: f32,
    pub(crate) table: SharedTable,
    pub(crate) obstacles: Vec<Capsule>,
    grid: Grid,
    influences: Vec<Influence>,
    slots: Slots,
    /// How many agents have each radius, by its bits.
    radii: BTreeMap<u32, usize>,
    /// The slots whose intents this step has changed, and those that it has left.
    changed: Vec<u32>,
    left: Vec<u32>,
    moves: Vec<Move>,
}

impl Flock {
    /// A slot with no intent yet.
    pub(crate) fn join(&mut self) -> u32 {
        let slot = self.slots.take();
        self.intents.resize(self.slots.end(), Intent::default());
        self.bodies.resize(self.slots.end(), Body::default());
        slot
    }

    /// The slot is free from the next step on, so its body has taken the empty intent by then.
    pub(crate) fn leave(&mut self, slot: u32) {
        self.set_intent(slot, Intent::default());
        self.left.push(slot);
    }

    /// If most slots are gaps and the step has changed nothing yet: the slot below which all bodies would fit.
    pub(crate) fn dense_end(&self) -> Option<u32> {
        (self.slots.is_sparse() && self.changed.is_empty()).then_some(self.slots.in_use() as u32)
    }

    /// Moves a body to the lowest free slot, and returns that.
    pub(crate) fn move_down(&mut self, from: u32) -> u32 {
        let to = self.join();
        self.bodies[to as usize] = self.bodies[from as usize];
        self.set_intent(to, self.intents[from as usize]);
        self.leave(from);
        self.moves.push(Move { from, to });
        to
    }

    pub(crate) fn set_intent(&mut self, slot: u32, intent: Intent) {
        let old = std::mem::replace(&mut self.intents[slot as usize], intent);
        self.changed.push(slot);
        if old.radius != intent.radius {
            if let Some(count) = self.radii.get_mut(&old.radius.to_bits()) {
                *count -= 1;
                if *count == 0 {
                    self.radii.remove(&old.radius.to_bits());
                }
            }
            if intent.radius > 0.0 {
                *self.radii.entry(intent.radius.to_bits()).or_default() += 1;
            }
            self.widest = self.radii.last_key_value().map_or(0.0, |(bits, _)| f32::from_bits(*bits));
        }
    }

    /// Changes an intent, any number of times in a step. `stamps` has the bytes of the kinds of change.
    pub(crate) fn change(
        &mut self,
        slot: u32,
        stamps: u32,
        change: impl FnOnce(&mut Intent, &mut SharedTable),
    ) {
        let mut intent = self.intents[slot as usize];
        for byte in [Intent::JOINED, Intent::MOVED, Intent::TURNED, Intent::ORDERED] {
            if stamps & byte != 0 {
                intent.stamp_after(self.bodies[slot as usize].stamps, byte);
            }
        }
        change(&mut intent, &mut self.table);
        self.set_intent(slot, intent);
    }

    /// Has the next [`take_step`](Self::take_step) send every intent.
    pub(crate) fn resend_all(&mut self) {
        self.changed.extend(0..self.intents.len() as u32);
    }

    /// Drops the routes and gaits that nobody uses, once there are many. No step may be waiting for a device.
    pub(crate) fn compact_table(&mut self) {
        let starts = self.intents.iter().flat_map(|intent| [intent.route, intent.gaits]);
        let Some(moved) = self.table.compact(self.intents.len(), starts) else { return };
        for (intent, slot) in self.intents.iter_mut().zip(0..) {
            let renewed = Intent {
                route: moved[intent.route as usize],
                gaits: moved[intent.gaits as usize],
                ..*intent
            };
            if std::mem::replace(intent, renewed) != renewed {
                self.changed.push(slot);
            }
        }
    }

    /// Leaves the step to a device. The bodies here only take in what changed.
    pub(crate) fn take_step(&mut self) -> FlockStep {
        self.changed.sort_unstable();
        self.changed.dedup();
        let intents = self.changed.iter().map(|slot| {
            let intent = self.intents[*slot as usize];
            apply_intent(&mut self.bodies[*slot as usize], &intent);
            IntentCommand { slot_plus_one: slot + 1, padding: 0, intent }
        });
        let intents = intents.collect();
        FlockStep {
            agents: self.intents.len(),
            widest: self.widest,
            moves: std::mem::take(&mut self.moves),
            intents,
            obstacles: self.obstacles.clone(),
        }
    }

    /// Frees the slots that were left.
    pub(crate) fn end_step(&mut self) {
        self.changed = Vec::new();
        self.moves = Vec::new();
        std::mem::take(&mut self.left).into_iter().for_each(|slot| self.slots.give_back(slot));
        if self.slots.end() < self.influences.capacity() / 4 {
            self.grid = Grid::default();
            self.influences = Vec::new();
        }
        fit_column(&mut self.intents, self.slots.end());
        fit_column(&mut self.bodies, self.slots.end());
    }

    /// How many equal pieces a step is cut into.
    pub(crate) fn pieces(seconds: f32) -> u32 {
        (seconds / LONGEST_STEP * 0.999).ceil() as u32
    }

    /// Has every body take in its intent.
    pub(crate) fn apply_intents(&mut self) {
        let all = self.bodies.par_iter_mut().zip(&self.intents);
        all.with_min_len(BATCH).for_each(|(body, intent)| apply_intent(body, intent));
    }

    fn apply_changed_intents(&mut self) {
        if self.changed.len() > self.bodies.len() / 8 {
            return self.apply_intents();
        }
        for slot in self.changed.iter().map(|slot| *slot as usize) {
            apply_intent(&mut self.bodies[slot], &self.intents[slot]);
        }
    }

    /// Takes in the intents that have changed, and moves every agent on by `seconds`.
    pub fn step(&mut self, cpu: Cpu, seconds: f32) {
        zone!(Steer, "steer");
        self.apply_changed_intents();
        let pieces = Self::pieces(seconds);
        let widest = self.widest;
        for _ in 0..pieces {
            let Self { intents, bodies, table, obstacles, grid, influences, .. } = self;
            {
                zone!(Steer, "neighbour grid");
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
                let inputs = WalkInputs { intents, influences: &fetched, table: &table.entries, obstacles };
                let seconds = seconds / pieces as f32;
                if let Some(level) = cpu.level() {
                    fearless_simd::dispatch!(level, lanes => walk_simd::walk(lanes, bodies, &inputs, seconds));
                    return;
                }
                for (nth, body) in bodies.iter_mut().enumerate().filter(|(_, body)| body.radius > 0.0) {
                    let drive = inputs.drive(nth, body);
                    walk(body, drive, seconds);
                }
            });
        }
    }
}
