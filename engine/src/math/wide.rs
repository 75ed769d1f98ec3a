//! Eight values side by side, in memory and in registers.
//!
//! Baked data is laid out in such rows whatever the CPU. SSE and NEON run one as two halves.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};

pub(crate) const LANES: usize = 8;

/// One value for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(C, align(32))]
pub(crate) struct Row(pub [f32; LANES]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }
}

/// Aligns the frame of the kernel that calls it to a cache line. The compiler otherwise spills registers to
/// slots that straddle lines, and at some depths of the stack a page, which slows a kernel by half.
#[inline(always)]
pub(crate) fn align_stack() {
    #[repr(align(64))]
    struct Line(#[expect(dead_code, reason = "it is there to take room")] u8);
    std::hint::black_box(&mut Line(0));
}

/// The first `N` rows.
#[inline(always)]
pub(crate) fn load<S: Simd, const N: usize>(simd: S, rows: &[Row]) -> [f32x8<S>; N] {
    let mut out = [f32x8::splat(simd, 0.0); N];
    for (out, row) in out.iter_mut().zip(&rows[..N]) {
        *out = row.load(simd);
    }
    out
}

/// Lane `lane` of the first `N` rows.
#[inline(always)]
pub(crate) fn column<const N: usize>(rows: &[Row], lane: usize) -> [f32; N] {
    let rows = &rows[..N];
    std::array::from_fn(|index| rows[index].0[lane % LANES])
}

/// Writes `values` down lane `lane` of the first rows.
#[inline(always)]
pub(crate) fn set_column(rows: &mut [Row], lane: usize, values: &[f32]) {
    for (row, value) in rows.iter_mut().zip(values) {
        row.0[lane % LANES] = *value;
    }
}
