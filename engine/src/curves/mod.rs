//! Easing, keyframes and paths.

mod easing;

pub use easing::Easing;
