//! The ECS systems, and the simulation that runs them. Nothing here names a wgpu type.

mod agent;
mod control;
pub(crate) mod crowd;
mod emitter;
mod gather;
pub(crate) mod hits;
pub(crate) mod ik_goals;
pub(crate) mod lights;
mod particles;
mod residents;
mod scan;
mod scene_graph;
mod settings;
pub(crate) mod simulation;
pub(crate) mod steering;
pub(crate) mod step_queue;

pub use agent::{Agent, CharacterId};
pub use emitter::Emitter;
pub use lights::Light;
pub use settings::Settings;
pub use simulation::Simulation;
