//! All steered agents as flat arrays.

mod step;
mod ways;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Goal;
use super::avoid::Influence;
use super::chase::Strike;
use super::grid::{BATCH, Grid};
use super::query::Query;
use super::records::{Body, Capsule, Intent, IntentCommand};
use super::surroundings::Corners;
use super::traits::Traits;
use super::tuning::LONGEST_STEP;
use super::walk::apply_intent;
use crate::base::shared_table::SharedTable;
use crate::base::slots::{Move, Slots, fit_column};
use crate::navigation::navigator::Navigator;
use crate::navigation::step::GroundStep;
use crate::navigation::ways::Ways;

/// One step of a flock, for the device.
#[derive(Debug)]
pub struct FlockStep {
    pub(crate) agents: usize,
    pub(crate) widest: f32,
    /// Of bodies. They precede the rest.
    pub(crate) moves: Vec<Move>,
    /// Those that changed.
    pub(crate) intents: Vec<IntentCommand>,
    pub(crate) obstacles: Vec<Capsule>,
    pub(crate) ground: GroundStep,
    /// The number of its first piece, if some agent chases.
    pub(crate) chase_round: Option<u32>,
    pub(crate) queries: Vec<Query>,
}

impl FlockStep {
    /// Has a device's bodies take in the moves and the intents of this step, which the device will never run.
    pub(crate) fn apply_changes(&self, bodies: &mut Vec<Body>) {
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
    /// The ground, and the ways through it.
    pub navigator: Navigator,
    pub(crate) table: SharedTable,
    /// Those that are not among the navigator's walls.
    pub(crate) obstacles: Vec<Capsule>,
    /// Those of the last step on the CPU.
    pub(crate) strikes: Vec<Strike>,
    grid: Grid,
    influences: Vec<Influence>,
    /// By slot, while there is a grid.
    corners: Vec<Corners>,
    slots: Slots,
    /// How many agents have each radius, by its bits.
    radii: BTreeMap<u32, usize>,
    /// The slots whose intents this step has changed, and those that it has left.
    changed: Vec<u32>,
    left: Vec<u32>,
    moves: Vec<Move>,
    /// How many agents chase, and how many pieces of steps there have been.
    chasers: usize,
    round: u32,
}

impl Flock {
    /// Adds an agent that heads for its intent's goal.
    pub fn add(&mut self, mut intent: Intent) {
        intent.aim(&Goal::Point(intent.goal), &mut self.table, &mut self.navigator.ways);
        intent.stamp(Intent::JOINED);
        let slot = self.join();
        self.set_intent(slot, intent);
    }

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
        self.navigator.ways.switch(old.way(), intent.way());
        self.chasers += usize::from(intent.traits.has(Traits::CHASES));
        self.chasers -= usize::from(old.traits.has(Traits::CHASES));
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
        change: impl FnOnce(&mut Intent, &mut SharedTable, &mut Ways),
    ) {
        let mut intent = self.intents[slot as usize];
        for byte in [Intent::JOINED, Intent::MOVED, Intent::TURNED, Intent::ORDERED] {
            if stamps & byte != 0 {
                intent.stamp_after(self.bodies[slot as usize].stamps, byte);
            }
        }
        change(&mut intent, &mut self.table, &mut self.navigator.ways);
        self.set_intent(slot, intent);
    }

    /// Has the next [`take_step`](Self::take_step) send every intent, and all the ground.
    pub(crate) fn resend_all(&mut self) {
        self.changed.extend(0..self.intents.len() as u32);
        self.navigator.restart();
    }

    /// The bodies that this step has moved to another slot, and those that have left with `u32::MAX` as theirs.
    pub(crate) fn departures(&self) -> impl Iterator<Item = Move> {
        // A body that moves is also among those that left, so the moves come last.
        self.left.iter().map(|from| Move { from: *from, to: u32::MAX }).chain(self.moves.iter().copied())
    }

    /// Drops the routes and gaits that nobody uses, once there are many. No step may be waiting for a device.
    pub(crate) fn compact_table(&mut self) {
        let starts =
            self.intents.iter().flat_map(|intent| [intent.way().map_or(intent.route, |_| 0), intent.gaits]);
        let Some(moved) = self.table.compact(self.intents.len(), starts) else { return };
        for (intent, slot) in self.intents.iter_mut().zip(0..) {
            let renewed = Intent {
                route: intent.way().map_or_else(|| moved[intent.route as usize], |_| intent.route),
                gaits: moved[intent.gaits as usize],
                ..*intent
            };
            if std::mem::replace(intent, renewed) != renewed {
                self.changed.push(slot);
            }
        }
    }

    /// Leaves a [planned](Self::plan_ways) step to a device. The bodies here only take in what changed.
    pub fn take_step(&mut self, queries: Vec<Query>, seconds: f32) -> FlockStep {
        let first_round = self.round.wrapping_add(1);
        self.round = self.round.wrapping_add(Self::pieces(seconds));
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
            ground: self.navigator.take_step(self.intents.len(), seconds),
            chase_round: (self.chasers > 0).then_some(first_round),
            queries,
        }
    }

    /// Frees the slots that were left.
    pub fn end_step(&mut self) {
        self.changed = Vec::new();
        self.moves = Vec::new();
        std::mem::take(&mut self.left).into_iter().for_each(|slot| self.slots.give_back(slot));
        if self.slots.end() < self.influences.capacity() / 4 {
            self.grid = Grid::default();
            self.influences = Vec::new();
            self.corners = Vec::new();
        }
        fit_column(&mut self.intents, self.slots.end());
        fit_column(&mut self.bodies, self.slots.end());
        if self.intents.is_empty() {
            self.strikes.clear();
            // A device lets go of an empty flock, and of its ground with it.
            self.navigator.restart();
        }
    }

    /// The agents as the last piece of a step on the CPU found them. `None` if there are none.
    pub(crate) fn grid(&self) -> Option<&Grid> {
        Some(&self.grid).filter(|grid| grid.classes != 0 && !self.intents.is_empty())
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
}
