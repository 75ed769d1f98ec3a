//! Characters as editable data, and baking that data into what the kernels read.

mod bake;
#[cfg(feature = "import")]
mod gltf;
mod raw;

pub use bake::BakeOptions;
pub use raw::{
    Interpolation, RawCharacter, RawClip, RawImage, RawJoint, RawMaterial, RawMesh, RawSkin, RawTrack,
    RawValues, Wrap,
};
