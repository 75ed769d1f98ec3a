//! What Throng's own viewer, benchmarks and tests need beyond the stable interface: the bare kernels,
//! and a few switches. Any release may change it.

pub use crate::anim::Palettes;
pub use crate::anim::character::culling_sphere;
pub use crate::anim::edits::Stances;
pub use crate::anim::gauge::PoseGauge;
pub use crate::anim::pose::pose;
pub use crate::anim::pose::staged::{LocalPoses, PoseStage};
pub use crate::anim::skin::{Skinned, skin};
pub use crate::error::InFile;
#[cfg(feature = "gpu")]
pub use crate::gpu::crowd::GpuCrowd;
#[cfg(feature = "gpu")]
pub use crate::gpu::particles::sort::{SortBuffers, Sorter};
#[cfg(feature = "gpu")]
pub use crate::gpu::steering::GpuFlock;
#[cfg(feature = "gpu")]
pub use crate::gpu::{Binding, Context, Groups, Kernel, Traffic, adapters, hide_poll_panics, poll, test_gpu};
pub use crate::math::random;
pub use crate::names::{choose, words};
pub use crate::particles::clock::TICKS_PER_SECOND;
pub use crate::particles::file::effect_files;
pub use crate::path::Cpu;
#[cfg(feature = "gpu")]
pub use crate::profile::PassTime;
#[cfg(feature = "gpu")]
pub use crate::render::lines::scale_widths;
pub use crate::sim::goals::Goals;
#[cfg(feature = "gpu")]
pub use crate::sim::particle_runner::ParticleRunner;
#[cfg(feature = "gpu")]
pub use crate::sim::renderer::options::{check_skin_in, level_color, show_levels};
#[cfg(feature = "gpu")]
pub use crate::sim::renderer::{Metered, read_resident_matrices};
pub use crate::sim::simulation::{
    agents_visited, characters, resident_layers, resident_palettes, set_skinning, set_staged,
};
pub use crate::steering::flock::Flock;
pub use crate::steering::records::{Body, Intent};
pub use crate::text::decode_text;

/// Zones, plots, frame marks, stage times and traces.
pub mod profile {
    pub use crate::profile::*;
}
