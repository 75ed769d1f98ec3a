//! Characters as editable data, and baking that data into what the kernels read.

mod raw;

pub use raw::{
    Interpolation, RawCharacter, RawClip, RawImage, RawJoint, RawMaterial, RawMesh, RawSkin, RawTrack,
    RawValues, Wrap,
};
