//! The bare kernels, for Throng's own benchmarks, tools and tests. Any release may change them.

pub use toml::de::DeValue as TomlValue;

#[cfg(feature = "gpu")]
pub use self::device::*;
pub use crate::base::fault::{Checked, Fault, require, within};
pub use crate::base::fs;
pub use crate::base::path::Cpu;
pub use crate::base::text::{decode_text, read_text};
pub use crate::base::toml_table::{KindReader, Read, TomlTable, list, read_toml};
pub use crate::navigation::grid::Radii;
pub use crate::navigation::navigator::Navigator;
pub use crate::navigation::planes::UNREACHED;
pub use crate::navigation::step::GroundStep;
pub use crate::particles::clock::TICKS_PER_SECOND;
pub use crate::pose::distance::PoseGauge;
pub use crate::pose::inputs::PoseInputs;
pub use crate::pose::limb_gauge::LimbGauge;
pub use crate::pose::staged::{LocalPoses, PoseStage};
pub use crate::pose::{Palettes, pose};
pub use crate::sim::ik_goals::Goals;
pub use crate::sim::simulation::{agents_visited, resident_layers, resident_palettes};
pub use crate::skin::{Skinned, VertexFormat, skin};
pub use crate::steering::flock::{Flock, FlockStep};
pub use crate::steering::records::{Body, Intent};
pub use crate::steering::traits::Traits;

#[cfg(feature = "gpu")]
mod device {
    pub use crate::gpu::crowd::GpuCrowd;
    pub use crate::gpu::navigation::GpuGround;
    pub use crate::gpu::particles::sort::{SortBuffers, Sorter};
    pub use crate::gpu::steering::GpuFlock;
    pub use crate::gpu::{Binding, Context, Groups, Kernel, adapters, hide_poll_panics};
    pub use crate::renderer::read_resident_matrices;
}
