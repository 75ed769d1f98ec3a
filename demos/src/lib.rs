//! Throng's built-in character and effects, its scenes, and the hosts that run them.
//!
//! This crate serves the `throng` command. Unlike the engine's, its interface may change in any release.

pub mod character;
pub mod counts;
pub mod effects;
pub mod files;
mod fly;
pub mod host;
pub mod keys;
pub mod memory;
pub mod model;
pub mod orbit;
mod panel;
pub mod props;
pub mod scenes;
mod shapes;
pub mod workers;

/// The manual's examples, compiled as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../../docs/animation.md")]
    struct Animation;
    #[doc = include_str!("../../docs/kinematics.md")]
    struct Kinematics;
    #[doc = include_str!("../../docs/steering.md")]
    struct Steering;
    #[doc = include_str!("../../docs/residents.md")]
    struct Residents;
    #[doc = include_str!("../../docs/curves.md")]
    struct Curves;
    #[doc = include_str!("../../docs/particles.md")]
    struct Particles;
    #[doc = include_str!("../../docs/retargeting.md")]
    struct Retargeting;
}
