//! Baked characters, and the CPU kernels that pose and skin them. Slices in, slices out.

pub(crate) mod character;
mod clip_info;
pub(crate) mod clips;
pub(crate) mod edits;
pub(crate) mod gauge;
pub(crate) mod layers;
pub(crate) mod mesh;
mod palette;
pub(crate) mod pose;
pub(crate) mod rig;
pub(crate) mod skeleton;
pub(crate) mod skin;
mod skinning;

pub(crate) use character::{Baked, Impostor, Level, MAX_LEVELS};
pub use character::{Bounds, Character, LevelInfo};
pub use clip_info::{ClipEvent, ClipInfo, Deviation, RootKey};
pub use layers::{Layer, LayerMode, Layers, Mask};
pub(crate) use palette::MatrixBlock;
pub use palette::{Palettes, SkinMatrix};
pub use skeleton::JointId;
pub use skinning::Skinning;
