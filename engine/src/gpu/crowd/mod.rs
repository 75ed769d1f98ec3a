//! The crowd's kernels on the GPU.

mod chunk;
mod cull;
mod facets;
mod joint;
mod layer_changes;
pub(crate) mod layers;
pub(crate) mod matrices;
mod mesh;
mod places;
mod pool;
mod pose;
mod rig;
mod skin;
mod traversal;
mod unculled;
mod vertex;

pub(crate) use chunk::{GpuChunk, JobCounts, Jobs};
pub(crate) use cull::{
    AgentSource, Commands, CullKernels, CullPass, Deferred, FAR_THREADS, PYRAMID_TEXTURE, PhaseCounts,
    pyramid_layout,
};
pub(crate) use layer_changes::LayerChanges;
pub(crate) use layers::{LayerBuffers, LayerUpload};
pub(crate) use mesh::MeshBuffers;
pub(crate) use places::{PlaceBuffers, PlaceUpload};
pub(crate) use pool::{List, PoolLimits, PosePool};
pub(crate) use pose::{PoseGroups, PosePass};
pub(crate) use rig::RigBuffers;
pub(crate) use skin::{SkinKernel, SkinPass};
pub use unculled::GpuCrowd;
pub(crate) use vertex::{Detail, Vertex};
