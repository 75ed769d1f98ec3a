//! The part of a skeleton that moves.
//!
//! Baking keeps only the joints that some clip drives, and multiplies the others into constants.

use glam::{Affine3A, Quat, Vec3};

use super::clips::Clips;
use crate::math::affine::{Rows3x4, to_rows};
use crate::math::wide::LANES;

/// A constant transform, in the form that each CPU path multiplies by.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Constant {
    pub affine: Affine3A,
    pub rows: Rows3x4,
}

impl From<Affine3A> for Constant {
    fn from(affine: Affine3A) -> Self {
        Self { affine, rows: to_rows(affine) }
    }
}

/// Where a joint's translation, rotation or scale comes from.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Source<T> {
    Fixed(T),
    /// Eight times the block, among those of its kind, plus the lane.
    Track(u32),
}

impl<T> Source<T> {
    pub fn is_track(&self) -> bool {
        matches!(self, Self::Track(_))
    }
}

/// A driven joint. Its model transform is `parent * offset * translation * rotation * scale`.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Joint {
    /// An [anchor](Binding::anchor) that comes before this joint.
    pub parent: u32,
    /// The still joints between the parent and this one.
    pub offset: Option<Constant>,
    pub translation: Source<Vec3>,
    pub rotation: Source<Quat>,
    pub scale: Source<Vec3>,
    /// Whether it has neither an offset nor a scale.
    pub is_rigid: bool,
}

/// One skinning matrix: `anchor * transform`.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Binding {
    /// Zero for the model's origin, or one more than the index of a driven joint.
    pub anchor: u32,
    /// The still joints below the anchor, times the inverse bind matrix.
    pub transform: Constant,
}

/// What the pose kernels read for one level of detail. Coarser levels use fewer of the leading
/// joints and tracks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rig<'a> {
    pub clips: &'a Clips,
    pub joints: &'a [Joint],
    pub rotation_tracks: usize,
    pub vector_tracks: usize,
    /// Padded to whole [`MatrixBlock`](super::MatrixBlock)s.
    pub bindings: &'a [Binding],
}

impl Rig<'_> {
    #[inline(always)]
    pub fn rotation_blocks(&self) -> usize {
        self.rotation_tracks.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn vector_blocks(&self) -> usize {
        self.vector_tracks.div_ceil(LANES)
    }
}
