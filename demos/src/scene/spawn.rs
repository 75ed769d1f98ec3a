//! Spawns an agent as a resident or as ordinary components, from one description.

use throng::hecs::{Entity, EntityBuilder};
use throng::{Agent, CharacterId, ResidentSpec, Result};

use super::Scene;

/// An agent that is still to be spawned.
pub(crate) struct NewAgent {
    pub character: CharacterId,
    pub spec: ResidentSpec,
}

impl Scene {
    /// Spawns a resident, unless those are turned off.
    pub(crate) fn spawn(&mut self, agent: NewAgent) -> Result<Entity> {
        if !self.resident {
            return Ok(self.spawn_components(agent));
        }
        let resident = self.simulation.add_resident(agent.character, agent.spec)?;
        Ok(self.world.spawn((resident,)))
    }

    /// For an agent that needs what a resident cannot have, such as a child.
    pub(crate) fn spawn_components(&mut self, NewAgent { character, spec }: NewAgent) -> Entity {
        fn add(builder: &mut EntityBuilder, component: Option<impl throng::hecs::Component>) {
            if let Some(component) = component {
                builder.add(component);
            }
        }
        let mut builder = EntityBuilder::new();
        builder.add_bundle((Agent::new(character), spec.transform, spec.tint));
        add(&mut builder, spec.variant);
        add(&mut builder, spec.playback);
        add(&mut builder, spec.locomotion);
        add(&mut builder, spec.animator);
        add(&mut builder, spec.steer);
        self.world.spawn(builder.build())
    }
}
