//! The blended tracks of a group of `N` agents, which sampling writes and the hierarchy reads.

use fearless_simd::{f32x8, prelude::*};

use crate::math::wide::Row;

/// One component of a block: a row for each agent. Transposed in place, it has `N` lanes for each track.
pub(super) type Tile<const N: usize> = [Row; N];

pub(super) struct Tiles<'a, const N: usize> {
    pub rotations: &'a mut [[Tile<N>; 4]],
    pub vectors: &'a mut [[Tile<N>; 3]],
}

impl<const N: usize> Tiles<'_, N> {
    /// In the order of a local pose's rows.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Tile<N>> {
        self.rotations.as_flattened_mut().iter_mut().chain(self.vectors.as_flattened_mut())
    }
}

/// Of two quaternions.
#[inline(always)]
pub(super) fn dot<S: Simd>(a: [f32x8<S>; 4], b: [f32x8<S>; 4]) -> f32x8<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}
