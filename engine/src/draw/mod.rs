//! Render passes. They take buffers and slices, never the `World`.

pub(crate) mod agents;
pub(crate) mod backdrop;
pub(crate) mod blending;
pub(crate) mod bloom;
mod camera;
pub(crate) mod depth;
pub(crate) mod far;
pub(crate) mod impostors;
pub(crate) mod level_colors;
mod lighting;
pub(crate) mod lights;
pub(crate) mod lines;
mod material;
mod mipmaps;
pub(crate) mod particles;
pub(crate) mod pyramid;
mod reflectance;
pub(crate) mod shadows;
pub(crate) mod style;
mod target;
pub(crate) mod terrain;
mod textures;
pub(crate) mod tone_map;
pub(crate) mod variants;
pub(crate) mod view;

pub use camera::Camera;
pub use level_colors::level_color;
pub use lighting::Lighting;
pub use lines::{Lines, Pen};
pub use target::{TargetFormat, Targets};
pub use tone_map::ToneMapper;
