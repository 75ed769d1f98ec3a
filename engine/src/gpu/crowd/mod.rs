//! The crowd's kernels on the GPU.

mod cull;
mod facets;
mod mesh;
mod pool;
mod pose;
mod rig;
mod skin;
mod whole;

pub(crate) use cull::{CullKernels, CullPass};
pub(crate) use mesh::{MeshBuffers, Vertex};
pub(crate) use pool::{List, Pool, Room};
pub(crate) use pose::PosePass;
pub(crate) use rig::RigBuffers;
pub(crate) use skin::{SkinKernel, SkinPass};
pub use whole::GpuCrowd;
