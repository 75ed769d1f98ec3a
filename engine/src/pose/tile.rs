//! What the wide pose kernels share.

use fearless_simd::{f32x8, prelude::*};

use crate::math::wide::{LANES, Row};

/// One component of a block: a row for each agent, or after transposition for each track.
pub(super) type Tile = [Row; LANES];

/// Of two quaternions.
#[inline(always)]
pub(super) fn dot<S: Simd>(a: [f32x8<S>; 4], b: [f32x8<S>; 4]) -> f32x8<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}
