//! Agents and emitters, the systems, the order of a frame and the choice of path.

mod agent;
mod control;
#[cfg(feature = "gpu")]
mod device;
mod emitter;
pub(crate) mod goals;
mod graph;
mod herd;
#[cfg(feature = "gpu")]
pub(crate) mod particle_runner;
#[cfg(feature = "gpu")]
mod particle_stage;
mod particles;
mod queue;
#[cfg(feature = "gpu")]
pub(crate) mod renderer;
mod residents;
pub(crate) mod simulation;
#[cfg(feature = "gpu")]
mod stage;
pub(crate) mod steering;
mod step;

pub use agent::{Agent, CharacterId};
pub use emitter::Emitter;
pub use simulation::{Settings, Simulation};
