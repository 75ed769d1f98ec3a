//! Baked characters, and the CPU kernels that pose and skin them. Slices in, slices out.

mod character;
pub(crate) mod clips;
pub(crate) mod gauge;
mod layers;
pub(crate) mod mesh;
mod palette;
pub(crate) mod pose;
pub(crate) mod rig;
pub(crate) mod skin;
mod skinning;

pub use character::{BakeError, Bounds, Character, ClipInfo, LevelInfo};
pub(crate) use character::{Baked, Impostor, Level, MAX_LEVELS};
pub use layers::{Layer, Layers};
pub(crate) use palette::MatrixBlock;
pub use palette::{Palettes, SkinMatrix};
pub use skinning::Skinning;
