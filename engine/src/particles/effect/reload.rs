//! Whether an edited effect can take over the particles of the one that it replaces.

use super::Effect;
use super::rules::*;
use crate::particles::{Draw, RawEmitter};

/// What decides where a particle is stored, and what its stored words mean.
fn storage(emitter: &RawEmitter, rules: &EmitterRules) -> impl PartialEq + use<> {
    let features = rules.features & (HAS_BODY | HAS_LINKS | HAS_DEATH_EVENTS | HAS_HIT_EVENTS | HAS_REPORTS);
    let events = rules.has(HAS_DEATH_EVENTS | HAS_HIT_EVENTS).then(|| rules.events_per_slot());
    let look = [rules.color_column, rules.opacity_column, rules.scale_column, rules.size_column];
    let is_ribbon = matches!(emitter.look.draw, Draw::Ribbon(_));
    (rules.capacity, rules.least_life, rules.life_choices, features, events, look, is_ribbon)
}

impl Effect {
    /// An effect that is equal to this one, and can go on with the particles of `old`. `None` if it would store them in
    /// another way.
    pub(crate) fn continuing(&self, old: &Self) -> Option<Self> {
        if self.baked().len() != old.baked().len() {
            return None;
        }
        // The slots are free in turn only if the same births have filled them in turn.
        let stays_ring = |index: usize| {
            let old = &old.baked()[index];
            !old.rules.has(HAS_SLOT_SEARCH) && old.schedule == self.baked()[index].schedule
        };
        let new = Self::bake(self.emitters().to_vec(), self.parameters().to_vec(), stays_ring).ok()?;
        let storages = |effect: &Self| {
            let emitters = effect.emitters().iter().zip(effect.baked());
            Vec::from_iter(emitters.map(|(emitter, baked)| storage(emitter, &baked.rules)))
        };
        (storages(&new) == storages(old)).then_some(new)
    }
}
