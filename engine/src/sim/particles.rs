//! The system that takes the world's emitters through a step.

use std::hash::Hasher;

use hecs::{Entity, World};

use super::herd::Herds;
use super::{Agent, Emitter, Settings};
use crate::batches::blame;
use crate::error::ensure;
use crate::kinematics::Parent;
use crate::math::random;
use crate::particles::dice::Dice;
use crate::particles::step::{Event, Frame};
use crate::particles::surface::Surface;
use crate::particles::troupe::{Holder, Member, Troupe};
use crate::particles::{Particle, Tally, clock};
use crate::path::Cpu;
use crate::profile::zone;
use crate::{Error, Result, Transform};

/// A longer step would be cut into so many that it would seem to hang.
const LONGEST_STEP: f32 = 3600.0;

/// Where an entity's emitter is played. It is valid only if that member names the entity.
#[derive(Clone, Copy, Debug)]
struct Place {
    troupe: usize,
    member: usize,
    teleports: u32,
    restarts: u32,
}

#[derive(Debug, Default)]
pub(super) struct Particles {
    pub troupes: Vec<Troupe>,
    /// By the entity's id.
    places: Vec<Option<Place>>,
    /// How many members there have been, which keys their random numbers.
    admitted: u32,
    /// By troupes that are gone.
    dropped: u64,
    /// For each character that something has emitted from.
    surfaces: Vec<Option<Surface>>,
}

impl Particles {
    pub fn step(&mut self, world: &World, herds: &Herds, settings: &Settings, seconds: f32) -> Result<()> {
        zone!("emitters");
        let ticks = clock::ticks(seconds);
        let mut emitters = world.query::<(Entity, &Emitter, Option<&Parent>, Option<&Transform>)>();
        let emitters = emitters.iter();
        if emitters.len() == 0 && self.troupes.is_empty() {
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
                    blame(entity.id(), &error)
                } else {
                    error
                }));
            }
        }
        let cpu = Cpu::of(settings.particle_path, settings.instruction_set);
        self.surfaces.resize_with(herds.len(), || None);
        for troupe in &mut self.troupes {
            let stepped = troupe.step(cpu, ticks, &mut |entity, key, ids, sites: &mut Vec<Event>| {
                if let Some(surface) = posed_surface(&mut self.surfaces, world, herds, entity) {
                    sites.extend(ids.filter_map(|id| surface.site(Dice::new(key, id))));
                }
            });
            outcome = outcome.and(stepped);
        }
        self.retire();
        outcome
    }

    fn place_of(&self, entity: Entity) -> Option<Place> {
        let place = (*self.places.get(entity.id() as usize)?)?;
        let member = self.troupes.get(place.troupe)?.members.get(place.member)?.as_ref()?;
        (member.owner == entity).then_some(place)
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
        let mut place = self.place_of(entity);
        if let Some(old) = place {
            let troupe = &mut self.troupes[old.troupe];
            let same = troupe.effect == emitter.effect;
            if let Some(member) =
                troupe.members[old.member].as_mut().filter(|_| !same || old.restarts != emitter.restarts)
            {
                member.linger = same || emitter.linger;
                (place, self.places[entity.id() as usize]) = (None, None);
            }
        }
        let mut place = match (place, known) {
            (Some(place), _) => place,
            (None, Some(frame)) if emitter.playing => self.admit(entity, emitter, frame, seed)?,
            (None, _) => return frame.map(drop),
        };
        if let Some(member) = &mut self.troupes[place.troupe].members[place.member] {
            (member.wanted, member.linger) = (true, emitter.linger);
            member.playing = emitter.playing && known.is_some();
            member.after = known.unwrap_or(member.after);
            if std::mem::replace(&mut place.teleports, emitter.teleports) != emitter.teleports {
                member.before = member.after;
            }
        }
        self.places[entity.id() as usize] = Some(place);
        frame.map(drop)
    }

    fn admit(&mut self, entity: Entity, emitter: &Emitter, frame: Frame, seed: u64) -> Result<Place> {
        let troupe =
            self.troupes.iter().position(|troupe| troupe.effect == emitter.effect).unwrap_or_else(|| {
                self.troupes.push(Troupe::new(emitter.effect.clone()));
                self.troupes.len() - 1
            });
        let mut member = Member::new(entity, random::key(seed, !self.admitted), frame);
        member.warm = emitter.warm_start;
        let member = self.troupes[troupe].admit(member)?;
        self.admitted = self.admitted.wrapping_add(1);
        self.places.resize(self.places.len().max(entity.id() as usize + 1), None);
        Ok(Place { troupe, member, teleports: emitter.teleports, restarts: emitter.restarts })
    }

    /// Frees the troupes that have no members left.
    fn retire(&mut self) {
        while let Some(index) = self.troupes.iter().position(|troupe| troupe.members.is_empty()) {
            self.dropped +=
                self.troupes.remove(index).pools.iter().map(|pool| pool.tally.dropped).sum::<u64>();
            for place in &mut self.places {
                *place = place
                    .filter(|place| place.troupe != index)
                    .map(|place| Place { troupe: place.troupe - usize::from(place.troupe > index), ..place });
            }
        }
    }

    #[cfg(feature = "gpu")]
    pub fn cast_shadows(&self) -> bool {
        let mut emitters = self.troupes.iter().flat_map(|troupe| troupe.effect.emitters());
        emitters.any(|emitter| matches!(emitter.look.draw, crate::particles::Draw::Mesh(_)))
    }

    pub fn tally(&self) -> Tally {
        let pools = self.troupes.iter().flat_map(|troupe| &troupe.pools);
        pools.map(|pool| pool.tally).chain([Tally { alive: 0, dropped: self.dropped }]).sum()
    }

    /// Of one emitter of the entity's effect, over all the entities that play that effect.
    #[cfg(feature = "gpu")]
    pub fn tally_of(&self, entity: Entity, emitter: usize) -> Option<Tally> {
        Some(self.troupes[self.place_of(entity)?.troupe].pools.get(emitter)?.tally)
    }

    /// The troupe that plays the entity's effect, and its place there.
    #[cfg(feature = "gpu")]
    pub fn member(&self, entity: Entity) -> Option<(&Troupe, usize)> {
        self.place_of(entity).map(|place| (&self.troupes[place.troupe], place.member))
    }

    pub fn of(&self, entity: Entity, emitter: usize) -> Result<impl Iterator<Item = Particle>> {
        let place = self.place_of(entity).filter(|place| emitter < self.troupes[place.troupe].pools.len());
        let found = place.map(|place| (&self.troupes[place.troupe], place.member));
        ensure!(
            found.is_none_or(|(troupe, _)| troupe.holder != Holder::Device && troupe.queued.is_empty()),
            "on the gpu path particles stay on the device; call Renderer::read_particles after the step"
        );
        Ok(found.into_iter().flat_map(move |(troupe, member)| troupe.particles(member, emitter)))
    }

    /// Has a CPU path go on from where the GPU path is.
    pub fn take_over(&mut self, cpu: Cpu) -> Result<()> {
        self.troupes.iter_mut().try_for_each(|troupe| troupe.take_over(cpu))
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        self.troupes.iter().for_each(|troupe| troupe.hash(hasher));
    }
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
    herds: &Herds,
    entity: Entity,
) -> Option<&'a Surface> {
    let agent_of = |entity| Some((entity, *world.get::<&Agent>(entity).ok()?));
    let (entity, agent) =
        agent_of(entity).or_else(|| agent_of(world.get::<&Parent>(entity).ok()?.entity()))?;
    let index = agent.character.0 as usize;
    let herd = herds.get(agent.character)?;
    let (character, number) = (&herd.character, herd.place_of(entity, &agent)?);
    let surface = match &mut surfaces[index] {
        Some(surface) => surface,
        vacant => vacant.insert(Surface::new(character).ok()?),
    };
    surface.pose(herd.roster.stances().slice(number..number + 1)).ok()?;
    Some(surface)
}
