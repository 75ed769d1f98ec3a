//! A data-oriented engine for crowds of skinned characters and millions of particles.
//!
//! 1. Load or build an [`asset::RawCharacter`], and bake it into a [`Character`].
//! 2. Add that to a [`Simulation`], and spawn [`Agent`]s in a [`hecs::World`] of your own.
//! 3. [`step`](Simulation::step) it. Then [`pose`](Simulation::pose) every agent on the CPU, or let
//!    `embed::Renderer` pose and draw those that show.

mod anim;
pub mod animation;
pub mod asset;
mod batches;
mod crowd;
pub mod curves;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
pub mod kinematics;
mod math;
mod names;
pub mod particles;
mod path;
mod profile;
#[cfg(feature = "gpu")]
mod render;
mod sim;
pub mod steering;
mod text;

pub use anim::{
    BakeError, Bounds, Character, ClipEvent, ClipInfo, JointId, Layer, LayerMode, Layers, LevelInfo, Mask,
    RootKey, SkinMatrix, Skinning,
};
pub use animation::playback::Playback;
pub use error::{Error, Result};
pub use path::{InstructionSet, Path};
pub use sim::{Agent, CharacterId, Emitter, Opacity, Settings, Simulation, Tint, Transform};
pub use {glam, hecs};

/// Everything that names a wgpu type: running and drawing on a host's device.
#[cfg(feature = "gpu")]
pub mod embed {
    pub use wgpu;

    pub use crate::gpu::{Gpu, GpuOptions, PassTime, Traffic, device_descriptor};
    pub use crate::render::{Camera, Lighting, Lines, Pen, TargetFormat, Targets, ToneMapper};
    pub use crate::sim::renderer::{AgentBatch, Counts, ParticleBatch, RenderOptions, Renderer, SkinIn};
}

/// The bare kernels, for Throng's own benchmarks and tools. Not part of the stable interface: any
/// release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::anim::Palettes;
    pub use crate::anim::edits::Stances;
    pub use crate::anim::gauge::PoseGauge;
    pub use crate::anim::pose::pose;
    pub use crate::anim::pose::staged::{LocalPoses, PoseStage};
    pub use crate::anim::skin::{Skinned, skin};
    #[cfg(feature = "gpu")]
    pub use crate::gpu::crowd::GpuCrowd;
    #[cfg(feature = "gpu")]
    pub use crate::gpu::particles::sort::{SortBuffers, Sorter};
    #[cfg(feature = "gpu")]
    pub use crate::gpu::steering::GpuFlock;
    #[cfg(feature = "gpu")]
    pub use crate::gpu::{Binding, Context, Groups, Kernel};
    pub use crate::math::random;
    pub use crate::names::choose;
    pub use crate::particles::clock::TICKS_PER_SECOND;
    pub use crate::path::Cpu;
    pub use crate::sim::goals::Goals;
    #[cfg(feature = "gpu")]
    pub use crate::sim::particle_runner::ParticleRunner;
    pub use crate::sim::simulation::set_staged;
    pub use crate::steering::flock::Flock;
    pub use crate::steering::records::{Body, Intent};
    pub use crate::text::decode_text;

    /// Zones, plots, frame marks, stage times and traces.
    pub mod profile {
        pub use crate::profile::*;
    }
}
