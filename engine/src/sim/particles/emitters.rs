//! Keeps an instance of its effect in step with each entity's [`Emitter`].

use hecs::{Entity, World};

use super::finished::Finished;
use super::{Address, Particles, frame_of};
use crate::base::parallel::entity_error;
use crate::kinematics::Parent;
use crate::particles::Tally;
use crate::particles::effect::rules::Frame;
use crate::sim::Emitter;
use crate::{Error, Result, Transform};

impl Particles {
    /// An entity with an invalid component is named in the error, and all the others are taken in.
    pub(super) fn take_in_all(&mut self, world: &World, seed: u64) -> Result<()> {
        let mut outcome = Ok(());
        let mut still_finished = 0;
        for (entity, emitter, parent, own) in
            &mut world.query::<(Entity, &Emitter, Option<&Parent>, Option<&Transform>)>()
        {
            if self.finished.holds(entity, emitter) || self.finish(entity, emitter) {
                still_finished += 1;
                continue;
            }
            let frame = Parent::resolve(parent, own).map(frame_of).transpose();
            outcome = outcome.and(self.take_in(entity, emitter, frame, seed).map_err(|error| match error {
                Error::Invalid(_) => entity_error(entity.id(), &error),
                _ => error,
            }));
        }
        self.finished.forget_gone(world, still_finished);
        outcome
    }

    /// Lets go of the entity's instance if that has played its effect out. Returns whether it has.
    #[inline]
    fn finish(&mut self, entity: Entity, emitter: &Emitter) -> bool {
        let Some(address) = emitter.effect.ends().then(|| self.address_of(entity)).flatten() else {
            return false;
        };
        let batch = &self.batches[address.batch];
        let instance = batch.instances[address.instance].as_ref();
        // The steps that wait for the device are still to be counted.
        let is_over = instance.is_some_and(|instance| instance.has_played_out(&batch.effect))
            && batch.queued.is_empty()
            && address.restarts == emitter.restarts
            && batch.effect == emitter.effect;
        if is_over {
            let tallies = batch.pools.iter().map(|pool| Tally { alive: 0, ..pool.tally }).collect();
            self.finished.add(Finished {
                entity,
                effect: emitter.effect.clone(),
                restarts: emitter.restarts,
                tallies,
            });
            self.addresses[entity.id() as usize] = None;
        }
        is_over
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
            instance.parameters.extend(emitter.values());
            instance.after = known.unwrap_or(instance.after);
            if std::mem::replace(&mut address.teleports, emitter.teleports) != emitter.teleports {
                instance.before = instance.after;
            }
        }
        self.addresses[entity.id() as usize] = Some(address);
        frame.map(drop)
    }

    pub(super) fn admit(
        &mut self,
        entity: Entity,
        emitter: &Emitter,
        frame: Frame,
        seed: u64,
    ) -> Result<Address> {
        let (batch, instance) =
            self.start(&emitter.effect, Some(entity), frame, emitter.values().collect(), seed)?;
        if let Some(instance) = &mut self.batches[batch].instances[instance] {
            instance.warm = emitter.warm_start;
        }
        self.addresses.resize(self.addresses.len().max(entity.id() as usize + 1), None);
        Ok(Address { batch, instance, teleports: emitter.teleports, restarts: emitter.restarts })
    }
}
