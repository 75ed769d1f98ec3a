//! The system that steers: it keeps a flock in step with the world's [`Steer`] components.

mod follow;
mod gaps;
mod links;
mod obstacles;
pub(super) mod queries;
pub(crate) mod reports;
pub(super) mod slot;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use hecs::{Entity, Without, World};
use rayon::prelude::*;

use self::obstacles::Obstacles;
use self::queries::Queries;
use self::slot::{Parts, SteerSlot};
use super::crowd::Crowds;
use crate::Result;
use crate::agents::table::PAGE;
use crate::base::error::ensure;
use crate::base::parallel::entity_error;
use crate::base::path::Cpu;
use crate::base::slots::{Slots, fit_column};
use crate::kinematics::Parent;
use crate::profile::zone;
use crate::steering::Steer;
use crate::steering::flock::{Flock, FlockStep};
use crate::steering::records::{Body, Intent};

/// A longer step would be cut into so many that it would seem to hang.
const LONGEST_STEP: f32 = 10.0;

#[derive(Default)]
pub(crate) struct Steering {
    /// It also has the steered residents.
    pub flock: Flock,
    pub queries: Queries,
    obstacles: Obstacles,
    /// One for each entity with a [`Steer`].
    pub(super) steered: Vec<SteerSlot>,
    slots: Slots,
    /// By slot: whether this step's scan has [confirmed](Self::confirm) the entity's intent.
    unchanged: Vec<AtomicBool>,
    /// Whether a device moves the bodies.
    on_device: bool,
    /// While it does: each slot's body as of `reported_at`.
    known: Vec<Body>,
    /// The step and the slot of each change to an intent that no report has covered yet.
    changes: Vec<(u64, usize)>,
    /// Each slot's body, once a request has needed the list.
    body_list: OnceLock<Arc<[u32]>>,
    /// The seconds simulated, and how many of them the CPU's bodies are exact for.
    clock: f64,
    reported_at: f64,
    /// The step of a report that has come since the last step.
    new_report: Option<u64>,
}

/// What reading one page of slots found.
struct Found {
    agents: usize,
    /// Each with its slot, and whether its goal and its gaits are still to be resolved.
    changed: Vec<(usize, Intent, bool)>,
    /// The slots of those that are gone.
    left: Vec<usize>,
    outcome: Result<()>,
}

impl Found {
    fn none() -> Self {
        Self { agents: 0, changed: Vec::new(), left: Vec::new(), outcome: Ok(()) }
    }

    fn and(mut self, later: Self) -> Self {
        self.agents += later.agents;
        self.changed.extend(later.changed);
        self.left.extend(later.left);
        self.outcome = self.outcome.and(later.outcome);
        self
    }
}

fn count_steered(world: &mut World) -> usize {
    world.query_mut::<Without<&Steer, &Parent>>().into_iter().len()
}

impl Steering {
    /// Refuses a step that is too long for the world's steered agents, or for any steered `residents`.
    pub fn check_step(world: &mut World, residents: bool, seconds: f32) -> Result<()> {
        ensure!(
            seconds <= LONGEST_STEP || !(residents || count_steered(world) > 0),
            "a step of steering takes at most {LONGEST_STEP} seconds, not {seconds}"
        );
        Ok(())
    }

    /// Takes in every steered entity that is valid, and reports one that is not.
    pub fn gather(&mut self, world: &mut World, crowds: &Crowds, step: u64) -> Result<()> {
        let agents = count_steered(world);
        if agents == 0 && self.flock.intents.is_empty() {
            return Ok(());
        }
        zone!(Steer, "gather intents");
        let mut found = self.read(world, false, step);
        let left: Vec<u32> = found.left.drain(..).map(|slot| self.release(slot)).collect();
        if found.agents < agents {
            self.admit(world);
            found = found.and(self.read(world, true, step));
        }
        left.into_iter().for_each(|body| self.flock.leave(body));
        let view = world.view_mut::<Parts<'_>>();
        for (index, mut intent, unresolved) in found.changed {
            let slot = &mut self.steered[index];
            if let Some(parts) = slot.entity.filter(|_| unresolved).and_then(|entity| view.get(entity)) {
                slot.resolve(parts, &mut intent, &mut self.flock, crowds);
            }
            self.flock.set_intent(slot.body, intent);
            if self.on_device {
                self.note_change(index, &intent, step);
            }
        }
        self.close_gaps(world, step);
        self.fit_columns();
        let gathered = self.obstacles.gather(world, self.clock);
        self.flock.navigator.set_obstacles(self.obstacles.walls());
        let planned = self.flock.plan_ways();
        let listed =
            self.obstacles.list_capsules(self.flock.navigator.holds_obstacles, &mut self.flock.obstacles);
        found.outcome.and(gathered).and(planned).and(listed)
    }

    /// Moves every body. Without `cpu` it returns the step instead, which waits for a renderer.
    pub fn advance(&mut self, cpu: Option<Cpu>, step: u64, seconds: f32) -> Option<FlockStep> {
        self.clock += f64::from(seconds);
        if cpu.is_some() || self.steered.is_empty() {
            self.reported_at = self.clock;
        }
        let queries = self.queries.take(step, self.flock.departures());
        if self.flock.intents.is_empty() {
            self.queries.receive(step, Vec::new());
            return None;
        }
        let Some(cpu) = cpu else { return Some(self.flock.take_step(queries, seconds)) };
        self.queries.receive(step, self.flock.answer_and_step(cpu, &queries, seconds));
        None
    }

    /// Follows the last [`follow`](Self::follow) of a step.
    pub fn end_step(&mut self) {
        self.new_report = None;
    }

    /// How old the CPU's knowledge of the entities' bodies is.
    pub fn delay(&self) -> f32 {
        (self.clock - self.reported_at) as f32
    }

    /// Rereads the known entities and finds those that are gone. With `new`, it reads those just admitted.
    fn read(&mut self, world: &mut World, new: bool, step: u64) -> Found {
        let view = world.view_mut::<Without<Parts<'_>, &Parent>>();
        let intents = &self.flock.intents;
        let columns = self.steered.par_chunks_mut(PAGE).zip(self.unchanged.par_chunks_mut(PAGE));
        let pages = columns.enumerate().map(|(page, (steered, unchanged))| {
            let mut found = Found::none();
            for ((index, slot), unchanged) in (page * PAGE..).zip(steered).zip(unchanged) {
                if std::mem::take(AtomicBool::get_mut(unchanged)) {
                    found.agents += 1;
                    continue;
                }
                let Some(entity) = slot.entity.filter(|_| slot.new == new) else { continue };
                let Some(parts) = view.get(entity).filter(|(steer, ..)| steer.slot as usize == index) else {
                    found.left.push(index);
                    continue;
                };
                found.agents += 1;
                if slot.is_current(parts) {
                    continue;
                }
                let before = &intents[slot.body as usize];
                let mut intent = *before;
                let unresolved = slot.read(parts, &mut intent, step).unwrap_or_else(|error| {
                    found.outcome = found.outcome.clone().and(Err(entity_error(entity.id(), &error)));
                    false
                });
                if unresolved || intent != *before {
                    found.changed.push((index, intent, unresolved));
                }
                slot.new = false;
            }
            found
        });
        pages.reduce(Found::none, Found::and)
    }

    /// Frees the slot of an entity that is gone, and returns its body.
    fn release(&mut self, slot: usize) -> u32 {
        self.slots.give_back(slot as u32);
        self.body_list.take();
        if self.on_device {
            self.known[slot] = Body::default();
        }
        std::mem::take(&mut self.steered[slot]).body
    }

    /// Gives each new entity the first free slot, and a body.
    fn admit(&mut self, world: &mut World) {
        self.body_list.take();
        for (entity, steer) in world.query_mut::<Without<(Entity, &mut Steer), &Parent>>() {
            if self.steered.get(steer.slot as usize).is_some_and(|slot| slot.entity == Some(entity)) {
                continue;
            }
            steer.slot = self.slots.take();
            self.steered.resize_with(self.steered.len().max(self.slots.end()), SteerSlot::default);
            self.steered[steer.slot as usize] = SteerSlot::new(entity, self.flock.join());
        }
        self.fit_columns();
    }

    fn fit_columns(&mut self) {
        let len = self.slots.end();
        fit_column(&mut self.steered, len);
        fit_column(&mut self.unchanged, len);
        fit_column(&mut self.known, if self.on_device { len } else { 0 });
    }
}
