//! Where a simulation computes.

use crate::{InstructionSet, Path};

/// Where a simulation computes. Its CPU work runs on the rayon pool that it is called in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// For steering, culling and posing. [`Path::Simd`] by default.
    pub crowd_path: Path,
    /// For particles. [`Path::Simd`] by default.
    pub particle_path: Path,
    /// For [`Path::Simd`].
    pub instruction_set: InstructionSet,
    /// Of every random number.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            crowd_path: Path::Simd,
            particle_path: Path::Simd,
            instruction_set: InstructionSet::default(),
            seed: 1,
        }
    }
}
