//! The crowd's kernels on the GPU.

mod cull;
mod facets;
pub(crate) mod layers;
pub(crate) mod matrices;
mod mesh;
mod places;
mod pool;
mod pose;
mod rig;
mod skin;
mod traversal;
mod whole;

pub(crate) use cull::{AgentSource, CullKernels, CullPass, FAR_THREADS};
pub(crate) use layers::{LayerBuffers, LayerUpload};
pub(crate) use mesh::{MeshBuffers, Vertex};
pub(crate) use places::{PlaceBuffers, PlaceUpload};
pub(crate) use pool::{List, Pool, Room};
pub(crate) use pose::{PoseGroups, PosePass};
pub(crate) use rig::RigBuffers;
pub(crate) use skin::{SkinKernel, SkinPass};
pub use whole::GpuCrowd;
