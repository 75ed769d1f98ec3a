//! A data-oriented engine for crowds of skinned characters and millions of particles.

pub mod asset;
mod error;

pub use error::{Error, Result};
pub use glam;
