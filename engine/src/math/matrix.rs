//! 3x3 matrices, one in each lane.

use fearless_simd::prelude::*;

use super::affine::WideAffine;
use super::vector::WideVec3;
use super::width::Width;

/// Its columns.
#[derive(Clone, Copy)]
pub(crate) struct WideMatrix<S: Simd, W: Width<S>>(pub [WideVec3<S, W>; 3]);

impl<S: Simd, W: Width<S>> WideMatrix<S, W> {
    /// The linear part and the translation.
    #[inline(always)]
    pub fn split(WideAffine(m): &WideAffine<S, W>) -> (Self, WideVec3<S, W>) {
        let linear = [
            WideVec3::from_array([m[0], m[4], m[8]]),
            WideVec3::from_array([m[1], m[5], m[9]]),
            WideVec3::from_array([m[2], m[6], m[10]]),
        ];
        (Self(linear), WideVec3::from_array([m[3], m[7], m[11]]))
    }

    /// The quaternion need not be unit.
    #[inline(always)]
    pub fn from_rotation(simd: S, rotation: [W::Floats; 4]) -> Self {
        Self::split(&WideAffine::from_rotation_translation(simd, rotation, [W::Floats::splat(simd, 0.0); 3]))
            .0
    }

    #[inline(always)]
    pub fn apply(&self, vector: WideVec3<S, W>) -> WideVec3<S, W> {
        self.0[0].scale(vector.x) + self.0[1].scale(vector.y) + self.0[2].scale(vector.z)
    }

    /// Applies `other` first.
    #[inline(always)]
    pub fn times(&self, Self([x, y, z]): &Self) -> Self {
        Self([self.apply(*x), self.apply(*y), self.apply(*z)])
    }

    #[inline(always)]
    pub fn transpose(&self) -> Self {
        let [x, y, z] = [self.0[0].to_array(), self.0[1].to_array(), self.0[2].to_array()];
        Self([
            WideVec3::from_array([x[0], y[0], z[0]]),
            WideVec3::from_array([x[1], y[1], z[1]]),
            WideVec3::from_array([x[2], y[2], z[2]]),
        ])
    }

    /// The inverse, and the determinant that it was divided by.
    #[inline(always)]
    pub fn inverse(&self, simd: S) -> (Self, W::Floats) {
        let [x, y, z] = self.0;
        let determinant = x.dot_zyx(y.cross(z));
        let factor = W::Floats::splat(simd, 1.0) / determinant;
        (
            Self([y.cross(z).scale(factor), z.cross(x).scale(factor), x.cross(y).scale(factor)]).transpose(),
            determinant,
        )
    }
}
