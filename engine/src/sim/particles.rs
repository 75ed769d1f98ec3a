//! The system that takes the world's emitters through a step.

use std::hash::Hasher;

use hecs::{Entity, World};

use super::crowd::Crowds;
use super::{Agent, Emitter, Settings};
use crate::base::error::ensure;
use crate::base::parallel::entity_error;
use crate::base::path::Cpu;
use crate::kinematics::Parent;
use crate::math::random;
use crate::particles::effect::rules::{Frame, STREAM_PLACE};
use crate::particles::runtime::batch::{EffectBatch, Holder, Surroundings};
use crate::particles::runtime::instance::EffectInstance;
use crate::particles::state::random::ParticleRandom;
use crate::particles::state::step::Event;
use crate::particles::{Particle, Tally, clock};
use crate::profile::zone;
use crate::skin::surface::Surface;
use crate::steering::chase::Strike;
use crate::{Error, Result, Transform};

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

#[derive(Debug, Default)]
pub(crate) struct Particles {
    pub batches: Vec<EffectBatch>,
    /// By the entity's id.
    addresses: Vec<Option<Address>>,
    /// How many instances there have been, which keys their random numbers.
    admitted: u32,
    /// Of the batches that are gone.
    retired: Tally,
    /// For each character that something has emitted from.
    surfaces: Vec<Option<Surface>>,
}

impl Particles {
    /// `strikes` is `None` while the device has the crowd.
    pub fn step(
        &mut self,
        world: &World,
        crowds: &Crowds,
        strikes: Option<&[Strike]>,
        settings: &Settings,
        seconds: f32,
    ) -> Result<()> {
        zone!(Particles, "emitters");
        let ticks = clock::ticks(seconds);
        let mut emitters = world.query::<(Entity, &Emitter, Option<&Parent>, Option<&Transform>)>();
        let emitters = emitters.iter();
        if emitters.len() == 0 && self.batches.is_empty() {
            return Ok(());
        }
        ensure!(
            seconds <= LONGEST_STEP,
            "a step of particles takes at most {LONGEST_STEP} seconds, not {seconds}"
        );
        let mut outcome = Ok(());
        for (entity, emitter, parent, own) in emitters {
            let frame = Parent::resolve(parent, own).map(frame_of).transpose();
            if let Err(error) = self.take_in(entity, emitter, frame, settings.seed) {
                outcome = outcome.and(Err(if let Error::Invalid(_) = error {
                    entity_error(entity.id(), &error)
                } else {
                    error
                }));
            }
        }
        let cpu = Cpu::of(settings.particle_path, settings.instruction_set);
        self.surfaces.resize_with(crowds.len(), || None);
        let as_event = |strike: &Strike| Event {
            position: strike.position,
            tick: 0,
            velocity: strike.direction,
            family: strike.id,
        };
        let strikes = strikes.map(|strikes| Vec::from_iter(strikes.iter().map(as_event)));
        let around = Surroundings { heights: crowds.heights.as_ref(), strikes: strikes.as_deref() };
        for batch in &mut self.batches {
            if cpu.is_some() && strikes.is_none() {
                outcome = outcome.and(check_without_strikes(batch));
            }
            let stepped = batch.step(cpu, ticks, around, &mut |entity, key, ids, sites: &mut Vec<Event>| {
                if let Some(surface) = posed_surface(&mut self.surfaces, world, crowds, entity) {
                    sites.extend(ids.filter_map(|id| site_on(surface, ParticleRandom::new(key, id))));
                }
            });
            outcome = outcome.and(stepped);
        }
        self.retire();
        outcome
    }

    fn address_of(&self, entity: Entity) -> Option<Address> {
        let address = (*self.addresses.get(entity.id() as usize)?)?;
        let instance = self.batches.get(address.batch)?.instances.get(address.instance)?.as_ref()?;
        (instance.owner == entity).then_some(address)
    }

    /// An emitter that has no `frame` stays where it was, and stops.
    fn take_in(
        &mut self,
        entity: Entity,
        emitter: &Emitter,
        frame: Result<Option<Frame>>,
        seed: u64,
    ) -> Result<()> {
        let known = frame.as_ref().ok().copied().flatten();
        let mut address = self.address_of(entity);
        if let Some(old) = address {
            let batch = &mut self.batches[old.batch];
            let same = batch.effect == emitter.effect;
            if let Some(instance) =
                batch.instances[old.instance].as_mut().filter(|_| !same || old.restarts != emitter.restarts)
            {
                instance.linger = same || emitter.linger;
                address = None;
                self.addresses[entity.id() as usize] = None;
            }
        }
        let mut address = match (address, known) {
            (Some(address), _) => address,
            (None, Some(frame)) if emitter.playing => self.admit(entity, emitter, frame, seed)?,
            (None, _) => return frame.map(drop),
        };
        if let Some(instance) = &mut self.batches[address.batch].instances[address.instance] {
            instance.wanted = true;
            instance.linger = emitter.linger;
            instance.playing = emitter.playing && known.is_some();
            instance.parameters.clear();
            instance.parameters.extend(emitter.effect.parameters().iter().map(|each| emitter.value_of(each)));
            instance.after = known.unwrap_or(instance.after);
            if std::mem::replace(&mut address.teleports, emitter.teleports) != emitter.teleports {
                instance.before = instance.after;
            }
        }
        self.addresses[entity.id() as usize] = Some(address);
        frame.map(drop)
    }

    fn admit(&mut self, entity: Entity, emitter: &Emitter, frame: Frame, seed: u64) -> Result<Address> {
        let batch =
            self.batches.iter().position(|batch| batch.effect == emitter.effect).unwrap_or_else(|| {
                self.batches.push(EffectBatch::new(emitter.effect.clone()));
                self.batches.len() - 1
            });
        let mut instance = EffectInstance::new(entity, random::key(seed, !self.admitted), frame);
        instance.warm = emitter.warm_start;
        let instance = self.batches[batch].admit(instance)?;
        self.admitted = self.admitted.wrapping_add(1);
        self.addresses.resize(self.addresses.len().max(entity.id() as usize + 1), None);
        Ok(Address { batch, instance, teleports: emitter.teleports, restarts: emitter.restarts })
    }

    /// Frees the batches that have no instances left.
    fn retire(&mut self) {
        while let Some(index) = self.batches.iter().position(|batch| batch.instances.is_empty()) {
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

    pub fn cast_shadows(&self) -> bool {
        let mut emitters = self.batches.iter().flat_map(|batch| batch.effect.emitters());
        emitters.any(|emitter| matches!(emitter.look.draw, crate::particles::Draw::Mesh(_)))
    }

    pub fn tally(&self) -> Tally {
        let pools = self.batches.iter().flat_map(|batch| &batch.pools);
        pools.map(|pool| pool.tally).chain([self.retired]).sum()
    }

    /// Of one emitter of the entity's effect, over all the entities that play that effect.
    pub fn tally_of(&self, entity: Entity, emitter: usize) -> Option<Tally> {
        Some(self.batches[self.address_of(entity)?.batch].pools.get(emitter)?.tally)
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
    pub fn take_over(&mut self, cpu: Cpu) -> Result<()> {
        self.batches.iter_mut().try_for_each(|batch| batch.take_over(cpu))
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        self.batches.iter().for_each(|batch| batch.hash(hasher));
    }
}

/// For a batch on a CPU path, while the strikes are on the device.
fn check_without_strikes(batch: &EffectBatch) -> Result<()> {
    ensure!(
        !(batch.effect.follows_strikes()
            && batch.instances.iter().flatten().any(|instance| instance.playing)),
        "the strikes of a crowd on the gpu path stay on the device, so an effect with per_strike needs that path too"
    );
    Ok(())
}

fn site_on(surface: &Surface, random: ParticleRandom) -> Option<Event> {
    let (position, normal) = surface.sample([0, 1, 2].map(|axis| random.unit(STREAM_PLACE + axis)))?;
    Some(Event { position, tick: 0, velocity: normal, family: 0 })
}

fn frame_of(transform: Transform) -> Result<Frame> {
    ensure!(transform.is_valid(), "an emitter has the invalid {transform:?}");
    Ok(Frame { position: transform.position, scale: transform.scale, rotation: transform.rotation })
}

/// The surface of the entity's agent, or of the one that it is attached to. The crowd's own step
/// reports an agent that cannot be posed.
fn posed_surface<'a>(
    surfaces: &'a mut [Option<Surface>],
    world: &World,
    crowds: &Crowds,
    entity: Entity,
) -> Option<&'a Surface> {
    let agent_of = |entity| Some((entity, *world.get::<&Agent>(entity).ok()?));
    let (entity, agent) =
        agent_of(entity).or_else(|| agent_of(world.get::<&Parent>(entity).ok()?.entity()))?;
    let index = agent.character.0 as usize;
    let crowd = crowds.get(agent.character)?;
    let slot = crowd.slot_of(entity, &agent)?;
    let surface = match &mut surfaces[index] {
        Some(surface) => surface,
        vacant => vacant.insert(Surface::new(&crowd.character).ok()?),
    };
    surface.pose(crowd.table.pose_inputs().slice(slot..slot + 1).with_layers(&[agent.layers])).ok()?;
    Some(surface)
}
