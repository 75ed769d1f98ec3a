//! Gives each agent the way to its goal.

use super::Flock;
use crate::Result;
use crate::navigation::grid::Radii;
use crate::steering::records::Intent;
use crate::steering::traits::Traits;

impl Flock {
    /// Takes in the changes to the ground, and finds a way for each intent that has changed. It precedes a step.
    ///
    /// # Errors
    /// If the ground or the goals are past a limit.
    pub fn plan_ways(&mut self) -> Result<()> {
        let least = self.radii.first_key_value().map_or(self.widest, |(bits, _)| f32::from_bits(*bits));
        if least == 0.0 {
            return Ok(());
        }
        // A new wall may stand between a goal and the anchor that it shares.
        let walls_changed = self.navigator.update_ground(Radii { least, most: self.widest });
        let slots =
            if walls_changed { Vec::from_iter(0..self.intents.len() as u32) } else { self.changed.clone() };
        let mut outcome = Ok(());
        for slot in slots {
            let mut intent = self.intents[slot as usize];
            outcome = outcome.and(self.plan_way(&mut intent));
            if intent.route != self.intents[slot as usize].route {
                self.set_intent(slot, intent);
            }
        }
        outcome.and(self.navigator.check())
    }

    fn plan_way(&mut self, intent: &mut Intent) -> Result<()> {
        if intent.radius == 0.0 {
            return Ok(());
        }
        if intent.traits.has(Traits::HAS_POINT) {
            intent.set_way(None);
            intent.set_way(self.navigator.way_to_point(intent.goal, intent.radius)?);
        } else if let Some(way) = intent.way() {
            // Its radius may have changed.
            let target = self.navigator.ways.target(way).clone();
            intent.set_way(Some(self.navigator.ways.for_target(&target, intent.radius)));
        }
        Ok(())
    }
}
