//! Vectors and 3x3 matrices, one in each of eight lanes.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x8, mask32x8, prelude::*};

use super::affine::{WideAffine, cross, dot};

#[derive(Clone, Copy)]
pub(crate) struct WideVector<S: Simd>(pub [f32x8<S>; 3]);

impl<S: Simd> WideVector<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: glam::Vec3) -> Self {
        Self([f32x8::splat(simd, value.x), f32x8::splat(simd, value.y), f32x8::splat(simd, value.z)])
    }

    #[inline(always)]
    pub fn select(mask: mask32x8<S>, Self(yes): Self, Self(no): Self) -> Self {
        Self([mask.select(yes[0], no[0]), mask.select(yes[1], no[1]), mask.select(yes[2], no[2])])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        dot(self.0, other.0)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(cross(self.0, other.0))
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, share: f32x8<S>) -> Self {
        self + (other - self) * share
    }
}

impl<S: Simd> Add for WideVector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self(other): Self) -> Self {
        Self([self.0[0] + other[0], self.0[1] + other[1], self.0[2] + other[2]])
    }
}

impl<S: Simd> Sub for WideVector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self(other): Self) -> Self {
        Self([self.0[0] - other[0], self.0[1] - other[1], self.0[2] - other[2]])
    }
}

impl<S: Simd> Mul<f32x8<S>> for WideVector<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f32x8<S>) -> Self {
        Self([self.0[0] * by, self.0[1] * by, self.0[2] * by])
    }
}

/// Its columns.
#[derive(Clone, Copy)]
pub(crate) struct WideMatrix<S: Simd>(pub [WideVector<S>; 3]);

impl<S: Simd> WideMatrix<S> {
    /// The linear part and the translation.
    #[inline(always)]
    pub fn split(WideAffine(m): &WideAffine<S>) -> (Self, WideVector<S>) {
        let linear =
            [WideVector([m[0], m[4], m[8]]), WideVector([m[1], m[5], m[9]]), WideVector([m[2], m[6], m[10]])];
        (Self(linear), WideVector([m[3], m[7], m[11]]))
    }

    /// The quaternion need not be unit.
    #[inline(always)]
    pub fn from_rotation(simd: S, rotation: [f32x8<S>; 4]) -> Self {
        Self::split(&WideAffine::from_rotation_translation(simd, rotation, [f32x8::splat(simd, 0.0); 3])).0
    }

    #[inline(always)]
    pub fn apply(&self, WideVector([x, y, z]): WideVector<S>) -> WideVector<S> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    /// Applies `other` first.
    #[inline(always)]
    pub fn times(&self, Self([x, y, z]): &Self) -> Self {
        Self([self.apply(*x), self.apply(*y), self.apply(*z)])
    }

    #[inline(always)]
    pub fn transpose(&self) -> Self {
        let [WideVector(x), WideVector(y), WideVector(z)] = self.0;
        Self([WideVector([x[0], y[0], z[0]]), WideVector([x[1], y[1], z[1]]), WideVector([x[2], y[2], z[2]])])
    }

    /// The inverse, and the determinant that it was divided by.
    #[inline(always)]
    pub fn inverse(&self, simd: S) -> (Self, f32x8<S>) {
        let [x, y, z] = self.0;
        let determinant = x.dot(y.cross(z));
        let factor = f32x8::splat(simd, 1.0) / determinant;
        (Self([y.cross(z) * factor, z.cross(x) * factor, x.cross(y) * factor]).transpose(), determinant)
    }
}
