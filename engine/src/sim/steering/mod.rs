//! The system that steers: it keeps a flock in step with the world, and runs it or leaves it to a renderer.

#[cfg(feature = "gpu")]
pub(crate) mod device;
#[cfg(feature = "gpu")]
pub(super) mod links;
mod seat;

use glam::{Vec3, Vec3Swizzles};
use hecs::{Entity, Without, World};
use rayon::prelude::*;

use self::seat::{Parts, Seat};
use super::herd::{Herd, Place};
use crate::animation::Locomotion;
use crate::batches::{blame, each};
use crate::crowd::roster::PAGE;
use crate::error::ensure;
use crate::kinematics::Parent;
use crate::path::Cpu;
use crate::profile::zone;
use crate::steering::flock::Flock;
use crate::steering::records::{Capsule, Intent};
use crate::steering::walk::obey;
use crate::steering::{Obstacle, Steer};
use crate::{Result, Transform};

/// A longer step would be cut into so many that it would seem to hang. It is also the most that waits for a renderer.
const LONGEST_STEP: f32 = 10.0;
const MOST_OBSTACLES: usize = 4096;

#[derive(Default)]
pub(super) struct Steering {
    pub flock: Flock,
    seats: Vec<Seat>,
    /// For each page, the revision at which an intent last changed.
    pages: Vec<u64>,
    revision: u64,
    /// Whether a device has the bodies, and if so which.
    home: Option<u64>,
    /// The seconds simulated, how many of them the device still has to do, and when it last reported.
    clock: f64,
    pending: f32,
    reported_at: f64,
    any_reported: bool,
    /// The slots of the watched agents, on the GPU path.
    watched: Vec<u32>,
}

/// What reading one page found.
struct Found {
    agents: usize,
    widest: f32,
    unresolved: Vec<usize>,
    outcome: Result<()>,
}

impl Found {
    fn none() -> Self {
        Self { agents: 0, widest: 0.0, unresolved: Vec::new(), outcome: Ok(()) }
    }

    fn and(mut self, later: Self) -> Self {
        self.unresolved.extend(later.unresolved);
        Self {
            agents: self.agents + later.agents,
            widest: self.widest.max(later.widest),
            unresolved: self.unresolved,
            outcome: self.outcome.and(later.outcome),
        }
    }
}

impl Steering {
    /// Steers every agent that is valid, and reports one that is not. Without `cpu` the step waits for a renderer.
    pub fn step(&mut self, world: &mut World, herds: &[Herd], cpu: Option<Cpu>, seconds: f32) -> Result<()> {
        let agents = world.query_mut::<Without<&Steer, &Parent>>().into_iter().len();
        if agents == 0 {
            // Whoever joins later starts a new flock, which a device tells by its home.
            *self = Self::default();
            return Ok(());
        }
        let outcome = self.gather(world, herds, agents).and(self.gather_obstacles(world));
        let (asked, seconds) = (seconds, seconds.min(LONGEST_STEP));
        let age = (self.clock - self.reported_at) as f32;
        self.clock += f64::from(seconds);
        self.watched.clear();
        if let Some(cpu) = cpu {
            (self.home, self.pending, self.reported_at) = (None, 0.0, self.clock);
            self.flock.step(cpu, seconds);
        } else {
            self.pending = (self.pending + seconds).min(LONGEST_STEP);
            self.coast(if self.home.is_some() { seconds } else { 0.0 });
        }
        self.scatter(world, cpu.is_none(), age)?;
        ensure!(
            asked <= LONGEST_STEP,
            "a step of steering takes at most {LONGEST_STEP} seconds, not {asked}"
        );
        outcome
    }

    /// How old the CPU's knowledge of the bodies is.
    pub fn delay(&self) -> f32 {
        if self.watched.is_empty() { 0.0 } else { (self.clock - self.reported_at) as f32 }
    }

    fn gather(&mut self, world: &mut World, herds: &[Herd], agents: usize) -> Result<()> {
        zone!("gather intents");
        self.revision += 1;
        let swept = self.flock.table.sweep();
        let mut found = self.read(world, swept, false);
        if found.agents < agents {
            self.admit(world);
            found = found.and(self.read(world, false, true));
        }
        let view = world.view_mut::<Parts<'_>>();
        for &slot in &found.unresolved {
            let (seat, intent) = (&mut self.seats[slot], &mut self.flock.intents[slot]);
            if let Some(parts) = seat.entity.and_then(|entity| view.get(entity)) {
                seat.resolve(parts, intent, &mut self.flock.table, herds);
                self.pages[slot / PAGE] = self.revision;
            }
        }
        if swept {
            self.flock.table.settle();
        }
        self.flock.widest = found.widest;
        found.outcome
    }

    /// Rereads the known agents and frees the slots of those that are gone; or with `new`, reads those just admitted.
    fn read(&mut self, world: &mut World, swept: bool, new: bool) -> Found {
        let (view, revision, at_home) =
            (world.view_mut::<Without<Parts<'_>, &Parent>>(), self.revision, self.home.is_none());
        let Flock { intents, bodies, .. } = &mut self.flock;
        let pages = (
            self.seats.par_chunks_mut(PAGE),
            intents.par_chunks_mut(PAGE),
            bodies.par_chunks_mut(PAGE),
            &mut self.pages,
        );
        let pages = pages.into_par_iter().enumerate().map(|(page, (seats, intents, bodies, changed))| {
            let mut found = Found::none();
            for (((slot, seat), intent), body) in (page * PAGE..).zip(seats).zip(intents).zip(bodies) {
                let Some(entity) = seat.entity.filter(|_| seat.new == new) else { continue };
                let before = *intent;
                if let Some(parts) = view.get(entity).filter(|(steer, ..)| steer.slot as usize == slot) {
                    match seat.read(parts, intent) {
                        Ok(due) => found.unresolved.extend((due || swept).then_some(slot)),
                        Err(error) => found.outcome = found.outcome.and(Err(blame(entity.id(), &error))),
                    }
                    if let Some((locomotion, _)) = parts.2.filter(|_| at_home && !seat.reported) {
                        body.phases = locomotion.phases.into();
                    }
                    (seat.new, found.agents, found.widest) =
                        (false, found.agents + 1, found.widest.max(intent.radius));
                } else {
                    (*seat, *intent) =
                        (Seat::default(), Intent { stamps: intent.stamps, ..Intent::default() });
                }
                if *intent != before {
                    *changed = revision;
                }
            }
            found
        });
        pages.reduce(Found::none, Found::and)
    }

    /// Gives each new agent the first free slot.
    fn admit(&mut self, world: &mut World) {
        let mut slot = 0;
        for (entity, steer) in world.query_mut::<Without<(Entity, &mut Steer), &Parent>>() {
            if self.seats.get(steer.slot as usize).is_some_and(|seat| seat.entity == Some(entity)) {
                continue;
            }
            slot += self.seats[slot..].iter().take_while(|seat| seat.entity.is_some()).count();
            self.seats.resize_with(self.seats.len().max(slot + 1), Seat::default);
            (self.seats[slot].entity, self.seats[slot].new, steer.slot) = (Some(entity), true, slot as u32);
        }
        self.flock.intents.resize(self.seats.len(), Default::default());
        self.flock.bodies.resize(self.seats.len(), Default::default());
        self.pages.resize(self.seats.len().div_ceil(PAGE), 0);
    }

    fn gather_obstacles(&mut self, world: &mut World) -> Result<()> {
        self.flock.obstacles.clear();
        let mut outcome = Ok(());
        for (entity, obstacle, (parent, own)) in world.query_mut::<(Entity, &Obstacle, Place<'_>)>() {
            let Some(place) = Parent::resolve(parent, own) else { continue };
            let ([start, end], radius) = (
                obstacle.ends.map(|end: Vec3| place.transform_point(end).xz()),
                obstacle.radius * place.scale,
            );
            ensure!(
                self.flock.obstacles.len() < MOST_OBSTACLES,
                "there are more obstacles than the limit of {MOST_OBSTACLES}"
            );
            if (start.abs() + end.abs() + radius).length_squared() < 1e30 && radius >= 0.0 {
                self.flock.obstacles.push(Capsule { start, end, radius, padding: 0.0 });
            } else {
                outcome = outcome.and(Err(blame(
                    entity.id(),
                    &format_args!("it has the invalid {obstacle:?} at {place:?}"),
                )));
            }
        }
        outcome
    }

    /// Until the device reports, the watched agents keep their velocities.
    fn coast(&mut self, seconds: f32) {
        self.watched.extend(
            self.seats
                .iter()
                .zip(0..)
                .filter(|(seat, _)| seat.watched && seat.orders.is_some())
                .map(|(_, slot)| slot),
        );
        for slot in self.watched.iter().map(|slot| *slot as usize) {
            let body = &mut self.flock.bodies[slot];
            obey(body, &self.flock.intents[slot]);
            body.position += body.velocity * seconds;
        }
    }

    /// `age` is that of the last report, at the start of this step.
    fn scatter(&mut self, world: &mut World, on_device: bool, age: f32) -> Result<()> {
        zone!("scatter bodies");
        type Moved<'a> = Without<(&'a mut Steer, &'a mut Transform, Option<&'a mut Locomotion>), &'a Parent>;
        let outcome = each::<Moved<'_>>(world, |(steer, transform, locomotion)| {
            let (seat, body) = (&self.seats[steer.slot as usize], &self.flock.bodies[steer.slot as usize]);
            let known = seat.orders.is_some() && (seat.watched || !on_device);
            steer.arrived[1] = steer.arrived[0];
            if known {
                seat::write(body, steer, transform);
            }
            steer.known = (transform.position.xz(), transform.rotation);
            if let Some(locomotion) = locomotion {
                locomotion.speed = if known { body.pace } else { locomotion.speed };
                locomotion.on_device = on_device;
                locomotion.report = (known && seat.reported).then_some((body.phases.into(), age));
            }
            Ok(())
        });
        if std::mem::take(&mut self.any_reported) {
            self.seats.iter_mut().for_each(|seat| seat.reported = false);
        }
        outcome
    }
}
