//! A baked character: its rig, clips and meshes, and the layers that an agent plays on it.

mod baked;
pub(crate) mod bone;
mod clip_info;
pub(crate) mod clips;
pub(crate) mod layers;
mod matrix;
pub(crate) mod mesh;
pub(crate) mod rig;
pub(crate) mod row_code;
mod skeleton;
mod skinning;
pub(crate) mod surface;
pub(crate) mod timeline;
pub(crate) mod variety;

pub(crate) use baked::{Baked, Impostor, Level, MAX_LEVELS};
pub use baked::{Bounds, Character, LevelInfo};
pub use bone::JointId;
pub use clip_info::{ClipEvent, ClipInfo, Deviation, RootKey};
pub use layers::{Layer, LayerMode, Layers, Mask};
pub(crate) use matrix::MatrixBlock;
pub use matrix::SkinMatrix;
pub use skinning::Skinning;
pub use variety::Variant;
