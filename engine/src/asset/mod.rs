//! Characters as editable data, and baking that data into what the kernels read.

mod bake;
#[cfg(feature = "import")]
mod bvh;
mod combine;
mod curve;
mod difference;
#[cfg(feature = "import")]
mod gltf;
#[cfg(feature = "import")]
mod load;
mod masks;
mod raw;
mod retarget;
mod root_motion;
mod sampling;

pub use bake::BakeOptions;
#[cfg(feature = "import")]
pub use bvh::BvhPositions;
pub use difference::Base;
#[cfg(feature = "import")]
pub use load::LoadOptions;
pub use raw::{
    Filter, Interpolation, RawCharacter, RawClip, RawImage, RawJoint, RawMask, RawMaterial, RawMesh,
    RawMorph, RawSkin, RawTrack, RawValues, Wrap,
};
pub use retarget::{JointMap, RetargetOptions, Retargeted};
pub use root_motion::RootAxes;
