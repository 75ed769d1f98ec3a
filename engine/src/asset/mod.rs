//! Characters as editable data, and baking that data into what the kernels read.

mod bake;
#[cfg(feature = "import")]
mod bvh;
#[cfg(feature = "import")]
mod cache;
mod choices;
mod combine;
#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
mod cpp_allocator;
mod curve;
mod difference;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "import")]
mod gltf;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "import")]
mod load;
mod masks;
mod material;
mod raw;
mod retarget;
mod root_motion;
mod sampling;

pub use bake::BakeOptions;
#[cfg(feature = "import")]
pub use bvh::BvhPositions;
#[cfg(feature = "import")]
pub use cache::BakeCache;
pub use difference::Base;
#[cfg(feature = "import")]
pub use load::LoadOptions;
pub use material::{Filter, RawMap, RawMaterial, Wrap};
pub use raw::{
    Interpolation, RawCharacter, RawChoice, RawClip, RawImage, RawJoint, RawMask, RawMesh, RawMorph,
    RawOptions, RawSkin, RawTrack, RawValues,
};
pub use retarget::{FoundBone, FoundBones, JointMap, RetargetOptions, Retargeted};
pub use root_motion::RootAxes;
