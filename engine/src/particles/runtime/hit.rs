//! Collisions that come back to the program.

use glam::Vec3;
use hecs::Entity;

use crate::particles::Effect;
use crate::particles::effect::rules::NO_AGENT;
use crate::particles::state::step::{HitRecord, StepOrigin};

/// A collision of a particle whose emitter [reports](crate::particles::RawEmitter::report_hits) them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The step that it was in, as [`Simulation::steps`](crate::Simulation::steps) counts them.
    pub step: u64,
    /// The effect that the particle is of.
    pub effect: Effect,
    /// The entity that played it, which may have been despawned since. `None` for a one-shot.
    pub entity: Option<Entity>,
    /// The index of the particle's emitter in the effect.
    pub emitter: usize,
    /// The particle's [id](crate::particles::Particle::id).
    pub particle: u32,
    /// Where it was, in the world.
    pub position: Vec3,
    /// The particle's velocity at the start of its move in that step.
    pub velocity: Vec3,
    /// The entity of the agent that was hit. `None` for any other collider, or if the agent has gone since.
    pub agent: Option<Entity>,
}

/// A hit whose agent is still to be looked up.
#[derive(Debug)]
pub(crate) struct RawHit {
    pub hit: Hit,
    /// The agent's slot in the flock, and the step in which it had that.
    pub body: Option<(u32, u64)>,
}

impl RawHit {
    /// `crowd_step` is the step whose grid the particle met. `None` for a step of warming up.
    pub fn new(record: &HitRecord, origin: &StepOrigin, emitter: usize, crowd_step: u64) -> Option<Self> {
        let hit = Hit {
            step: origin.number?,
            effect: origin.effect.clone(),
            entity: origin.owners.get(record.member as usize).copied().flatten(),
            emitter,
            particle: record.id,
            position: record.position,
            velocity: record.velocity,
            agent: None,
        };
        Some(Self { hit, body: (record.agent != NO_AGENT).then_some((record.agent, crowd_step)) })
    }
}
