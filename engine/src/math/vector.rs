//! Three-dimensional vectors with one in each lane, for any number of lanes.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use glam::Vec3;

use super::width::Width;

#[derive(Clone, Copy)]
pub(crate) struct WideVec3<S: Simd, W: Width<S>> {
    pub x: W::Floats,
    pub y: W::Floats,
    pub z: W::Floats,
}

/// Applies an expression to each of the three parts of some vectors, and makes a `$result` of the three.
macro_rules! each {
    ($result:ident; $($name:ident = $vector:expr),+ => $part:expr) => {
        $result {
            x: { $(let $name = $vector.x;)+ $part },
            y: { $(let $name = $vector.y;)+ $part },
            z: { $(let $name = $vector.z;)+ $part },
        }
    };
}
pub(crate) use each;

impl<S: Simd, W: Width<S>> WideVec3<S, W> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        each!(Self; part = value => W::Floats::splat(simd, part))
    }

    #[inline(always)]
    pub fn from_array([x, y, z]: [W::Floats; 3]) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn to_array(self) -> [W::Floats; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub fn select(mask: <W::Floats as SimdBase<S>>::Mask, yes: Self, no: Self) -> Self {
        each!(Self; yes = yes, no = no => mask.select(yes, no))
    }

    #[inline(always)]
    pub fn scale(self, by: W::Floats) -> Self {
        each!(Self; part = self => part * by)
    }

    /// `self + other * by`.
    #[inline(always)]
    pub fn plus(self, other: Self, by: W::Floats) -> Self {
        each!(Self; own = self, other = other => other.mul_add(by, own))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> W::Floats {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
    }

    /// The same terms, summed from z to x as the rows of an affine transform are. It rounds differently.
    #[inline(always)]
    pub fn dot_zyx(self, other: Self) -> W::Floats {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, share: W::Floats) -> Self {
        self + (other - self).scale(share)
    }

    #[inline(always)]
    pub fn length(self) -> W::Floats {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        each!(Self; part = self => part.abs())
    }

    /// With each part negated where that of `other` is negative.
    #[inline(always)]
    pub fn signed_as(self, other: Self) -> Self {
        each!(Self; own = self, other = other => other.simd_lt(0.0).select(-own, own))
    }

    #[inline(always)]
    pub fn max_element(self) -> W::Floats {
        self.x.max(self.y).max(self.z)
    }

    /// The axis of the first part that is the largest.
    #[inline(always)]
    pub fn max_axis(self, simd: S) -> Self {
        let most = self.max_element();
        let later =
            Self::select(self.y.simd_eq(most), Self::splat(simd, Vec3::Y), Self::splat(simd, Vec3::Z));
        Self::select(self.x.simd_eq(most), Self::splat(simd, Vec3::X), later)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }
}

macro_rules! part_by_part {
    ($($operator:ident $method:ident),+) => {$(
        impl<S: Simd, W: Width<S>> $operator for WideVec3<S, W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(Self; a = self, b = other => a.$method(b))
            }
        }
    )+};
}
part_by_part!(Add add, Sub sub, Mul mul);

impl<S: Simd, W: Width<S>> Neg for WideVec3<S, W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        each!(Self; part = self => -part)
    }
}
