//! Vectors and rotations with one particle in each lane, as wide as the CPU's registers.

use fearless_simd::prelude::*;
use glam::Quat;

use crate::math::vector::WideVec3;
pub(super) use crate::math::vector::each;
use crate::math::width::Native;

pub(super) type Floats<S> = <S as Simd>::f32s;
pub(super) type Words<S> = <S as Simd>::u32s;
pub(super) type Vectors<S> = WideVec3<S, Native>;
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

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub(super) fn load(simd: S, [x, y, z]: &[&mut [u32]; 3], slot: usize) -> Self {
        Self { x: load_floats(simd, x, slot), y: load_floats(simd, y, slot), z: load_floats(simd, z, slot) }
    }

    /// From the first three of `columns`.
    #[inline(always)]
    pub(super) fn read(simd: S, columns: &[&[u32]], slot: usize) -> Self {
        Self {
            x: load_floats(simd, columns[0], slot),
            y: load_floats(simd, columns[1], slot),
            z: load_floats(simd, columns[2], slot),
        }
    }

    #[inline(always)]
    pub(super) fn store(self, [x, y, z]: &mut [&mut [u32]; 3], slot: usize) {
        store::<S>(self.x, x, slot);
        store::<S>(self.y, y, slot);
        store::<S>(self.z, z, slot);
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
