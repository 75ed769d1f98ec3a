//! A data-oriented engine for crowds of skinned characters and millions of particles.
//!
//! 1. Load or build an [`asset::RawCharacter`], and bake it into a [`Character`].
//! 2. Add that to a [`Simulation`], and spawn [`Agent`]s or [`Resident`]s in a [`hecs::World`] of your own.
//! 3. [`step`](Simulation::step) it. Then [`pose`](Simulation::pose) every agent on the CPU, or let
//!    `embed::Renderer` pose and draw those that show.

#![warn(unnameable_types)]

mod anim;
pub mod animation;
pub mod asset;
mod batches;
mod components;
mod crowd;
pub mod curves;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
mod ik;
#[doc(hidden)]
pub mod internal;
pub mod kinematics;
mod math;
mod names;
pub mod particles;
mod path;
mod profile;
#[cfg(feature = "gpu")]
mod render;
pub mod resident;
mod sim;
mod slots;
pub mod steering;
mod table;
mod text;

pub use anim::{
    Bounds, Character, ClipEvent, ClipInfo, Deviation, JointId, Layer, LayerMode, Layers, LevelInfo, Mask,
    RootKey, SkinMatrix, Skinning,
};
pub use animation::playback::Playback;
pub use components::{Opacity, Tint, Transform};
pub use error::{Error, Result};
pub use path::{InstructionSet, Path};
pub use resident::{Resident, ResidentSpec};
pub use sim::{Agent, CharacterId, Emitter, Settings, Simulation};
pub use {glam, hecs};

/// Everything that names a wgpu type: running and drawing on a host's device.
#[cfg(feature = "gpu")]
pub mod embed {
    pub use wgpu;

    pub use crate::gpu::{Gpu, GpuOptions, device_descriptor};
    pub use crate::render::{Camera, Lighting, Lines, Pen, TargetFormat, Targets, ToneMapper};
    pub use crate::sim::renderer::{
        AgentBatch, Counts, ParticleBatch, Raster, RenderOptions, Renderer, SkinIn,
    };
}
