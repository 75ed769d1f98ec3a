//! Render passes. They take buffers and slices, never the `World`.

pub(crate) mod agents;
pub(crate) mod backdrop;
mod camera;
pub(crate) mod impostors;
mod lighting;
mod material;
pub(crate) mod particles;
mod target;
mod tone;
pub(crate) mod view;

pub use camera::Camera;
pub use lighting::Lighting;
pub use target::{TargetFormat, Targets};
pub use tone::ToneMapper;
