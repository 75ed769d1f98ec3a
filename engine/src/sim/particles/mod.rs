//! The system that takes the world's emitters and the one-shots through a step.

mod emitters;
mod finished;
mod reload;
mod surfaces;

use std::hash::Hasher;
use std::sync::Arc;

use hecs::{Entity, World};

use self::finished::FinishedEmitters;
use self::surfaces::{posed_surface, site_on};
use super::crowd::Crowds;
use super::{Emitter, Settings};
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::math::random;
use crate::navigation::Ground;
use crate::particles::effect::rules::{Frame, HAS_CROWD, HAS_REPORTS, HAS_STRIKES, HAS_WALLS};
use crate::particles::runtime::batch::{EffectBatch, Holder};
use crate::particles::runtime::instance::EffectInstance;
use crate::particles::runtime::surroundings::{CrowdEvents, Surroundings};
use crate::particles::state::random::ParticleRandom;
use crate::particles::state::step::Event;
use crate::particles::state::walls::WallGrid;
use crate::particles::{Effect, Particle, Tally, clock};
use crate::profile::zone;
use crate::skin::surface::Surface;
use crate::steering::flock::Flock;
use crate::steering::grid::Grid;
use crate::{Result, Transform};

/// A longer step would be cut into so many that it would seem to hang.
const LONGEST_STEP: f32 = 3600.0;

/// Where an entity's emitter is played. It is valid only if that instance names the entity.
#[derive(Clone, Copy, Debug)]
struct Address {
    batch: usize,
    instance: usize,
    teleports: u32,
    restarts: u32,
}

/// The crowd, as one step of particles finds it.
pub(super) struct CrowdState<'a> {
    /// The number of the step.
    pub step: u64,
    pub crowds: &'a Crowds,
    pub flock: &'a Flock,
    /// `None` while the device has the crowd.
    pub events: Option<CrowdEvents<'a>>,
}

#[derive(Debug, Default)]
pub(crate) struct Particles {
    pub batches: Vec<EffectBatch>,
    /// By the entity's id.
    addresses: Vec<Option<Address>>,
    finished: FinishedEmitters,
    /// How many instances there have been, which keys their random numbers.
    admitted: u32,
    /// Whether any of them has been of an effect that reports hits.
    pub has_reported: bool,
    /// Of the batches that are gone.
    retired: Tally,
    /// For each character that something has emitted from.
    surfaces: Vec<Option<Surface>>,
    /// With the revision of the ground that they were made from. `None` until an effect needs them.
    walls: Option<(u64, Result<Option<Arc<WallGrid>>>)>,
}

impl Particles {
    pub(super) fn step(
        &mut self,
        world: &World,
        crowd: &CrowdState<'_>,
        settings: &Settings,
        seconds: f32,
    ) -> Result<()> {
        zone!(Particles, "emitters");
        if world.query::<&Emitter>().iter().len() == 0 && self.batches.is_empty() {
            self.finished = FinishedEmitters::default();
            return Ok(());
        }
        ensure!(
            seconds <= LONGEST_STEP,
            "a step of particles takes at most {LONGEST_STEP} seconds, not {seconds}"
        );
        let mut outcome = self.take_in_all(world, settings.seed);
        let walls = self.walls_of(&crowd.flock.navigator.ground);
        let cpu = Cpu::of(settings.particle_path, settings.instruction_set);
        self.surfaces.resize_with(crowd.crowds.len(), || None);
        let around = Surroundings {
            number: crowd.step,
            heights: crowd.crowds.heights.as_ref(),
            walls: walls.as_ref().ok().and_then(Option::as_ref),
            crowd: crowd.flock.grid().filter(|_| crowd.events.is_some()),
            events: crowd.events.as_ref(),
        };
        for batch in self.batches.iter_mut().filter(|batch| !batch.instances.is_empty()) {
            if cpu.is_some() && crowd.events.is_none() {
                outcome = outcome.and(check_without_crowd(batch, crowd.flock));
            }
            let stepped = batch.step(
                cpu,
                clock::ticks(seconds),
                around,
                &mut |entity, key, ids, sites: &mut Vec<Event>| {
                    if let Some(surface) = posed_surface(&mut self.surfaces, world, crowd.crowds, entity) {
                        sites.extend(ids.filter_map(|id| site_on(surface, ParticleRandom::new(key, id))));
                    }
                },
            );
            outcome = outcome.and(stepped);
        }
        outcome.and(walls.map(drop))
    }

    /// `None` unless there are walls, and an effect that collides with them.
    fn walls_of(&mut self, ground: &Ground) -> Result<Option<Arc<WallGrid>>> {
        if !self.batches.iter().any(|batch| batch.effect.has(HAS_WALLS)) {
            return Ok(None);
        }
        self.walls.take_if(|(revision, _)| *revision != ground.revision);
        let make = || (ground.revision, WallGrid::new(ground).map(|grid| grid.map(Arc::new)));
        self.walls.get_or_insert_with(make).1.clone()
    }

    /// Starts an effect, and returns its batch and its slot there. Without an `owner` it is a one-shot.
    fn start(
        &mut self,
        effect: &Effect,
        owner: Option<Entity>,
        frame: Frame,
        parameters: Vec<f32>,
        seed: u64,
    ) -> Result<(usize, usize)> {
        let batch = self.batches.iter().position(|batch| batch.effect == *effect).unwrap_or_else(|| {
            self.batches.push(EffectBatch::new(effect.clone()));
            self.batches.len() - 1
        });
        let mut instance = EffectInstance::new(owner, random::key(seed, !self.admitted), frame);
        instance.parameters = parameters;
        let instance = self.batches[batch].admit(instance)?;
        self.admitted = self.admitted.wrapping_add(1);
        self.has_reported |= effect.has(HAS_REPORTS);
        Ok((batch, instance))
    }

    pub(super) fn play(
        &mut self,
        effect: &Effect,
        place: Transform,
        values: &[(&str, f32)],
        seed: u64,
    ) -> Result<()> {
        ensure!(
            effect.ends(),
            "the births of a one-shot must end, so each rate needs a duration, and no burst may repeat or follow the \
             crowd; play this effect with an Emitter"
        );
        let mut emitter = Emitter::new(effect.clone());
        values.iter().try_for_each(|(name, value)| emitter.set(name, *value))?;
        self.start(effect, None, frame_of(place)?, emitter.values().collect(), seed).map(drop)
    }

    /// Frees the batches that are spent.
    pub(super) fn retire(&mut self) {
        while let Some(index) = self.batches.iter().position(EffectBatch::is_spent) {
            let pools = self.batches.remove(index).pools;
            self.retired =
                Tally { alive: 0, ..pools.iter().map(|pool| pool.tally).chain([self.retired]).sum() };
            for address in &mut self.addresses {
                *address = address.filter(|address| address.batch != index).map(|address| Address {
                    batch: address.batch - usize::from(address.batch > index),
                    ..address
                });
            }
        }
    }

    fn address_of(&self, entity: Entity) -> Option<Address> {
        let address = (*self.addresses.get(entity.id() as usize)?)?;
        let instance = self.batches.get(address.batch)?.instances.get(address.instance)?.as_ref()?;
        (instance.owner == Some(entity)).then_some(address)
    }

    pub fn cast_shadows(&self) -> bool {
        let mut emitters = self.batches.iter().flat_map(|batch| batch.effect.emitters());
        emitters.any(|emitter| matches!(emitter.look.draw, crate::particles::Draw::Mesh(_)))
    }

    pub fn any_covers(&self) -> bool {
        self.batches.iter().flat_map(|batch| batch.effect.emitters()).any(|emitter| emitter.look.covers())
    }

    pub fn tally(&self) -> Tally {
        let pools = self.batches.iter().flat_map(|batch| &batch.pools);
        pools.map(|pool| pool.tally).chain([self.retired]).sum()
    }

    /// Of one emitter of the entity's effect, over all the entities that play that effect.
    pub fn tally_of(&self, entity: Entity, emitter: usize) -> Option<Tally> {
        let batch = match (self.address_of(entity), self.finished.of(entity)) {
            (Some(address), _) => &self.batches[address.batch],
            (None, finished) => {
                let finished = finished?;
                let others = self.batches.iter().find(|batch| batch.effect == finished.effect);
                let Some(batch) = others else { return finished.tallies.get(emitter).copied() };
                batch
            }
        };
        Some(batch.pools.get(emitter)?.tally)
    }

    /// The batch that plays the entity's effect, and its slot there.
    pub fn instance(&self, entity: Entity) -> Option<(&EffectBatch, usize)> {
        self.address_of(entity).map(|address| (&self.batches[address.batch], address.instance))
    }

    pub fn of(&self, entity: Entity, emitter: usize) -> Result<impl Iterator<Item = Particle>> {
        let address =
            self.address_of(entity).filter(|address| emitter < self.batches[address.batch].pools.len());
        let found = address.map(|address| (&self.batches[address.batch], address.instance));
        ensure!(
            found.is_none_or(|(batch, _)| batch.holder != Holder::Device && batch.queued.is_empty()),
            "on the gpu path particles stay on the device; call Renderer::read_particles after the step"
        );
        Ok(found.into_iter().flat_map(move |(batch, instance)| batch.particles(instance, emitter)))
    }

    /// Has a CPU path go on from where the GPU path is.
    pub fn take_over(&mut self, cpu: Cpu, crowd: (Option<&Grid>, u64)) -> Result<()> {
        self.batches.iter_mut().try_for_each(|batch| batch.take_over(cpu, crowd))
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        self.batches.iter().for_each(|batch| batch.hash(hasher));
    }
}

/// For a batch on a CPU path, while the crowd is on the device.
fn check_without_crowd(batch: &EffectBatch, flock: &Flock) -> Result<()> {
    let is_playing = || batch.instances.iter().flatten().any(|instance| instance.playing);
    ensure!(
        !(batch.effect.has(HAS_STRIKES) && is_playing()),
        "the events of a crowd on the gpu path stay on the device, so an effect with on_event or per_strike needs that path too"
    );
    ensure!(
        !(batch.effect.has(HAS_CROWD) && !flock.intents.is_empty() && is_playing()),
        "a crowd on the gpu path stays on the device, so an effect that collides with it needs that path too"
    );
    Ok(())
}

fn frame_of(transform: Transform) -> Result<Frame> {
    ensure!(transform.is_valid(), "an emitter has the invalid {transform:?}");
    Ok(Frame { position: transform.position, scale: transform.scale, rotation: transform.rotation })
}
