//! Eight values side by side, in memory and in registers.
//!
//! Baked data is laid out for eight lanes whatever the CPU: SSE and NEON run them as two halves.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};

pub(crate) const LANES: usize = 8;

/// One value for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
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

/// Lane `j` of result `i` is lane `i` of `rows[j]`.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, rows: &[Row; LANES]) -> [f32x8<S>; LANES] {
    let [a, b, c, d] = transpose_half(simd, rows, 0);
    let [e, f, g, h] = transpose_half(simd, rows, 1);
    [a, b, c, d, e, f, g, h]
}

/// The first or last four results of [`transpose`].
#[inline(always)]
pub(crate) fn transpose_half<S: Simd>(simd: S, rows: &[Row; LANES], half: usize) -> [f32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = transpose_avx2(avx2, rows, half);
        return [a.load(simd), b.load(simd), c.load(simd), d.load(simd)];
    }
    let [a, b, c, d] = transpose_quarter(simd, &rows[..4], 4 * half);
    let [e, f, g, h] = transpose_quarter(simd, &rows[4..], 4 * half);
    [simd.combine_f32x4(a, e), simd.combine_f32x4(b, f), simd.combine_f32x4(c, g), simd.combine_f32x4(d, h)]
}

#[inline(always)]
fn transpose_quarter<S: Simd>(simd: S, rows: &[Row], from: usize) -> [fearless_simd::f32x4<S>; 4] {
    use fearless_simd::f32x4;
    let lanes = from..from + 4;
    let (a, b) = f32x4::from_slice(simd, &rows[0].0[lanes.clone()])
        .interleave(f32x4::from_slice(simd, &rows[2].0[lanes.clone()]));
    let (c, d) = f32x4::from_slice(simd, &rows[1].0[lanes.clone()])
        .interleave(f32x4::from_slice(simd, &rows[3].0[lanes]));
    let (x, y) = a.interleave(c);
    let (z, w) = b.interleave(d);
    [x, y, z, w]
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// The portable interleave crosses the register's halves at every step; this does so once.
    #[inline(always)]
    fn transpose_avx2(avx2: Avx2, rows: &[Row; LANES], half: usize) -> [Row; 4] {
        use std::arch::x86_64::*;
        let halves: &[[__m128; 2]; LANES] = bytemuck::cast_ref(rows);
        let a = _mm256_set_m128(halves[4][half], halves[0][half]);
        let b = _mm256_set_m128(halves[5][half], halves[1][half]);
        let c = _mm256_set_m128(halves[6][half], halves[2][half]);
        let d = _mm256_set_m128(halves[7][half], halves[3][half]);
        let ab_low = _mm256_unpacklo_ps(a, b);
        let ab_high = _mm256_unpackhi_ps(a, b);
        let cd_low = _mm256_unpacklo_ps(c, d);
        let cd_high = _mm256_unpackhi_ps(c, d);
        bytemuck::cast([
            _mm256_shuffle_ps::<0x44>(ab_low, cd_low),
            _mm256_shuffle_ps::<0xee>(ab_low, cd_low),
            _mm256_shuffle_ps::<0x44>(ab_high, cd_high),
            _mm256_shuffle_ps::<0xee>(ab_high, cd_high),
        ])
    }
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_transposes() {
        let rows = std::array::from_fn(|row| Row(std::array::from_fn(|lane| (row * 10 + lane) as f32)));
        let expected: [[f32; 8]; 8] =
            std::array::from_fn(|row| std::array::from_fn(|lane| (lane * 10 + row) as f32));
        for set in crate::InstructionSet::available() {
            let found = fearless_simd::dispatch!(set.level(), simd => transpose(simd, &rows).map(|row| row.to_array()));
            assert_eq!(found, expected, "{set}");
        }
    }
}
