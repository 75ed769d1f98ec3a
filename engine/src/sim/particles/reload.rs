//! Replaces an effect while it plays, and keeps its particles.

use hecs::{Entity, World};

use super::Particles;
use crate::Result;
use crate::particles::Effect;
use crate::particles::effect::rules::Frame;
use crate::sim::Emitter;

impl Particles {
    pub(in crate::sim) fn reload(
        &mut self,
        world: &mut World,
        old: &Effect,
        new: &Effect,
        seed: u64,
    ) -> Result<()> {
        // From here on, a batch whose effect is still the old one could not take the new one.
        for batch in self.batches.iter_mut().filter(|batch| batch.effect == *old && old != new) {
            batch.reload(new);
        }
        let mut outcome = Ok(());
        for (entity, emitter) in world.query_mut::<(Entity, &mut Emitter)>() {
            if emitter.effect != *old {
                continue;
            }
            emitter.effect = new.clone();
            let Some(address) = self.address_of(entity) else { continue };
            let batch = &mut self.batches[address.batch];
            if batch.effect == *new {
                // A step compares clones faster than effects that are only equal.
                emitter.effect = batch.effect.clone();
            } else if let Some(instance) = &mut batch.instances[address.instance] {
                instance.linger = true;
                let frame = instance.after;
                outcome = outcome.and(self.start_beside(entity, emitter, frame, seed));
            }
        }
        outcome
    }

    /// Starts the entity's effect without warming up, since the particles of its last one are still there.
    fn start_beside(&mut self, entity: Entity, emitter: &Emitter, frame: Frame, seed: u64) -> Result<()> {
        self.addresses[entity.id() as usize] = None;
        let address = self.admit(entity, emitter, frame, seed)?;
        if let Some(instance) = &mut self.batches[address.batch].instances[address.instance] {
            instance.warm = false;
            instance.playing = false;
        }
        self.addresses[entity.id() as usize] = Some(address);
        Ok(())
    }
}
