//! Vectors and rotations with one particle in each lane, as wide as the CPU's registers.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use glam::{Quat, Vec3};

pub(super) type Floats<S> = <S as Simd>::f32s;
pub(super) type Words<S> = <S as Simd>::u32s;
pub(super) type Mask<S> = <S as Simd>::mask32s;

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::<S>::splat(simd, value)
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32], slot: usize) -> Words<S> {
    Words::<S>::from_slice(simd, &words[slot..slot + Words::<S>::LEN])
}

#[inline(always)]
pub(super) fn load_floats<S: Simd>(simd: S, words: &[u32], slot: usize) -> Floats<S> {
    Floats::<S>::from_bits(load(simd, words, slot))
}

#[inline(always)]
pub(super) fn store<S: Simd>(value: Floats<S>, words: &mut [u32], slot: usize) {
    value.to_bits().store_slice(&mut words[slot..slot + Words::<S>::LEN]);
}

/// The twin of [`crate::math::random::hash`].
#[inline(always)]
pub(super) fn hash<S: Simd>(mut x: Words<S>) -> Words<S> {
    x = (x ^ (x >> 16)) * 0x7feb_352d;
    x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

/// For values below 2^31, which convert in one instruction.
#[inline(always)]
pub(super) fn to_floats<S: Simd>(words: Words<S>) -> Floats<S> {
    words.cast_signed().to_float()
}

#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

/// Applies an expression to each of the three parts of some vectors.
macro_rules! each {
    ($($name:ident = $vector:expr),+ => $part:expr) => {
        Vectors {
            x: { $(let $name = $vector.x;)+ $part },
            y: { $(let $name = $vector.y;)+ $part },
            z: { $(let $name = $vector.z;)+ $part },
        }
    };
}
pub(super) use each;

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        each!(part = value => splat(simd, part))
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[&mut [u32]; 3], slot: usize) -> Self {
        Self { x: load_floats(simd, x, slot), y: load_floats(simd, y, slot), z: load_floats(simd, z, slot) }
    }

    #[inline(always)]
    pub fn store(self, [x, y, z]: &mut [&mut [u32]; 3], slot: usize) {
        store::<S>(self.x, x, slot);
        store::<S>(self.y, y, slot);
        store::<S>(self.z, z, slot);
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        each!(yes = yes, no = no => mask.select(yes, no))
    }

    #[inline(always)]
    pub fn scale(self, by: Floats<S>) -> Self {
        each!(part = self => part * by)
    }

    /// `self + other * by`.
    #[inline(always)]
    pub fn plus(self, other: Self, by: Floats<S>) -> Self {
        each!(own = self, other = other => other.mul_add(by, own))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
    }

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        each!(part = self => part.abs())
    }

    /// With each part negated where that of `other` is negative.
    #[inline(always)]
    pub fn signed_as(self, other: Self) -> Self {
        each!(own = self, other = other => other.simd_lt(0.0).select(-own, own))
    }

    #[inline(always)]
    pub fn max_element(self) -> Floats<S> {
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
        impl<S: Simd> $operator for Vectors<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(a = self, b = other => a.$method(b))
            }
        }
    )+};
}
part_by_part!(Add add, Sub sub, Mul mul);

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        each!(part = self => -part)
    }
}

/// Unit quaternions.
#[derive(Clone, Copy)]
pub(super) struct Rotations<S: Simd> {
    pub xyz: Vectors<S>,
    pub w: Floats<S>,
}

impl<S: Simd> Rotations<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Quat) -> Self {
        Self { xyz: Vectors::splat(simd, value.xyz()), w: splat(simd, value.w) }
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self { xyz: Vectors::select(mask, yes.xyz, no.xyz), w: mask.select(yes.w, no.w) }
    }

    #[inline(always)]
    pub fn turn(self, vector: Vectors<S>) -> Vectors<S> {
        let twice = self.xyz.cross(vector + vector);
        vector.plus(twice, self.w) + self.xyz.cross(twice)
    }

    #[inline(always)]
    pub fn turn_back(self, vector: Vectors<S>) -> Vectors<S> {
        Self { w: -self.w, ..self }.turn(vector)
    }
}
