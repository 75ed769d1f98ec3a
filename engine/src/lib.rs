//! A data-oriented engine for crowds of skinned characters and millions of particles.
//!
//! 1. Load or build an [`asset::RawCharacter`], and bake it into a [`Character`].
//! 2. Add that to a [`Simulation`], and spawn [`Agent`]s or [`Resident`]s in a [`hecs::World`] of your own.
//! 3. [`step`](Simulation::step) it. Then [`pose`](Simulation::pose) every agent on the CPU, or let
//!    `embed::Renderer` pose and draw those that show.

#![warn(unnameable_types)]
// Without a device, nothing reads the agents' visibility or the steps that are queued for it.
#![cfg_attr(not(feature = "gpu"), allow(dead_code, unused_imports))]

mod agents;
pub mod animation;
pub mod asset;
mod base;
mod character;
mod components;
pub mod curves;
#[cfg(feature = "gpu")]
mod draw;
#[cfg(feature = "gpu")]
mod gpu;
mod ik;
#[doc(hidden)]
pub mod internal;
pub mod kinematics;
mod math;
pub mod navigation;
pub mod particles;
mod pose;
pub mod profile;
#[cfg(feature = "gpu")]
mod renderer;
pub mod resident;
mod sim;
mod skin;
pub mod steering;
#[cfg(all(feature = "test-support", feature = "gpu"))]
#[doc(hidden)]
pub mod test_support;
mod visibility;

pub use animation::playback::Playback;
pub use base::error::{Error, Result};
pub use base::names;
pub use base::path::{InstructionSet, Path};
pub use character::{
    Bounds, Character, ClipEvent, ClipInfo, Deviation, JointId, Layer, LayerMode, Layers, LevelInfo, Mask,
    RootKey, SkinMatrix, Skinning, Variant,
};
pub use components::{Opacity, Tint, Transform};
pub use math::random;
pub use resident::{Resident, ResidentSpec};
pub use sim::{Agent, CharacterId, Emitter, Light, Settings, Simulation};
pub use {glam, hecs};

/// Everything that names a wgpu type: running and drawing on a host's device.
#[cfg(feature = "gpu")]
pub mod embed {
    pub use wgpu;

    pub use crate::draw::{Camera, Lighting, Lines, Pen, TargetFormat, Targets, ToneMapper, level_color};
    pub use crate::gpu::{Gpu, GpuOptions, Traffic, device_descriptor};
    pub use crate::renderer::{
        AgentBatch, Counts, ImageRenderer, Occlusion, ParticleBatch, Raster, RenderOptions, Renderer,
        Shading, SkinIn, read_texture,
    };
}
