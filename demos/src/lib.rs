//! Throng's built-in character and effects, its scenes, and the viewer that shows them.
//!
//! This crate serves the `throng` command. Unlike the engine's, its interface may change in any release.

#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports, reason = "much serves only the window"))]

pub mod canvas;
pub mod content;
pub mod input;
pub mod page;
#[cfg(not(target_family = "wasm"))]
mod panel;
pub mod scenario;
pub mod scene;
pub mod scenes;
pub mod system;
pub mod viewer;
#[cfg(not(target_family = "wasm"))]
pub mod window;

// The manual's examples name it by this path.
pub use content::character;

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
    #[doc = include_str!("../../docs/navigation.md")]
    struct Navigation;
    #[doc = include_str!("../../docs/shading.md")]
    struct Shading;
    #[doc = include_str!("../../docs/variety.md")]
    struct Variety;
    #[doc = include_str!("../../docs/residents.md")]
    struct Residents;
    #[doc = include_str!("../../docs/curves.md")]
    struct Curves;
    #[doc = include_str!("../../docs/particles.md")]
    struct Particles;
    #[doc = include_str!("../../docs/retargeting.md")]
    struct Retargeting;
}
