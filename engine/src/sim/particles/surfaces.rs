//! Places on the skin of an agent, for the emitters that start there.

use hecs::{Entity, World};

use crate::kinematics::Parent;
use crate::particles::effect::rules::STREAM_PLACE;
use crate::particles::state::random::ParticleRandom;
use crate::particles::state::step::Event;
use crate::sim::Agent;
use crate::sim::crowd::Crowds;
use crate::skin::surface::Surface;

pub(super) fn site_on(surface: &Surface, random: ParticleRandom) -> Option<Event> {
    let (position, normal) = surface.sample([0, 1, 2].map(|axis| random.unit(STREAM_PLACE + axis)))?;
    Some(Event { position, tick: 0, velocity: normal, family: 0 })
}

/// The surface of the entity's agent, or of the one that it is attached to. The crowd's own step
/// reports an agent that cannot be posed.
pub(super) fn posed_surface<'a>(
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
