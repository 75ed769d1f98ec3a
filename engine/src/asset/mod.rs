//! Characters as editable data, and baking that data into what the kernels read.

mod bake;
#[cfg(feature = "import")]
mod bvh;
#[cfg(feature = "import")]
mod gltf;
#[cfg(feature = "import")]
mod load;
mod raw;

pub use bake::BakeOptions;
#[cfg(feature = "import")]
pub use bvh::BvhPositions;
#[cfg(feature = "import")]
pub use load::LoadOptions;
pub use raw::{
    Interpolation, RawCharacter, RawClip, RawImage, RawJoint, RawMaterial, RawMesh, RawMorph, RawSkin,
    RawTrack, RawValues, Wrap,
};
