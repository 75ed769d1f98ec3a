//! Skinning matrices, as the pose kernels write them and the renderer reads them.

use bytemuck::{Pod, Zeroable};
use glam::Affine3A;

use crate::math::affine::to_rows;
use crate::math::wide::Row;

/// The top three rows of a 4x4 matrix that takes a vertex to the model's space.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SkinMatrix {
    /// Each row ends with its part of the translation.
    pub rows: [[f32; 4]; 3],
}

impl From<Affine3A> for SkinMatrix {
    #[inline]
    fn from(affine: Affine3A) -> Self {
        bytemuck::cast(to_rows(affine))
    }
}

impl From<SkinMatrix> for Affine3A {
    #[inline]
    fn from(SkinMatrix { rows: [x, y, z] }: SkinMatrix) -> Self {
        Self::from_cols_array_2d(&[0, 1, 2, 3].map(|column| [x[column], y[column], z[column]]))
    }
}

/// Four matrices, which fill three cache lines exactly.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct MatrixBlock(pub [Row; 6]);

impl MatrixBlock {
    pub const MATRICES: usize = 4;
}
