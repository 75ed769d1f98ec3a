//! Moves values from the lanes of one vector to one lane of many.

use fearless_simd::{f32x4, f32x8, f32x16, prelude::*};

use super::stream::{Lines, Writer};
use super::wide::{LANES, Row};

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
fn transpose_quarter<S: Simd>(simd: S, rows: &[Row], from: usize) -> [f32x4<S>; 4] {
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

/// Turns `N` rows of eight into eight rows of `N`, in place. `N` is 4, 8 or 16.
#[inline(always)]
pub(crate) fn transpose_rows<S: Simd, const N: usize>(simd: S, rows: &mut [Row; N]) {
    if const { N == 16 } {
        let columns = transpose_vectors::<S, f32x16<S>, 8>(load_vectors(simd, bytemuck::cast_slice(rows)), N);
        store_vectors(columns, bytemuck::cast_slice_mut(rows));
    } else if const { N == 8 } {
        store_vectors(transpose(simd, bytemuck::cast_ref(rows)), bytemuck::cast_slice_mut(rows));
    } else {
        let columns = transpose_vectors::<S, f32x4<S>, 8>(load_vectors(simd, bytemuck::cast_slice(rows)), N);
        store_vectors(columns, bytemuck::cast_slice_mut(rows));
    }
}

/// Writes each lane of sixteen rows to cache line `index` of that lane, if it has one. `N` is 4, 8 or 16.
#[inline(always)]
pub(crate) fn put_lines<'a, S: Simd, const N: usize>(
    simd: S,
    rows: &[[f32; N]; 16],
    writer: &Writer<'a>,
    lines: &mut [Lines<'a>; N],
    index: usize,
) {
    if const { N == 16 } {
        let columns = transpose_vectors::<S, f32x16<S>, 16>(load_vectors(simd, rows.as_flattened()), 16);
        for (lines, column) in lines.iter_mut().zip(columns) {
            writer.put_line(simd, lines, index, column.split());
        }
    } else if const { N == 8 } {
        let [left, right]: &[[Row; LANES]; 2] = bytemuck::cast_ref(rows);
        // The lines of four lanes are as much as the registers hold.
        for (half, lines) in lines.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let left = transpose_half(simd, left, half);
            let right = transpose_half(simd, right, half);
            for (lane, lines) in lines.iter_mut().enumerate() {
                writer.put_line(simd, lines, index, (left[lane], right[lane]));
            }
        }
    } else {
        let mut squares = [[f32x4::splat(simd, 0.0); 4]; 4];
        for (square, rows) in squares.iter_mut().zip(rows.as_chunks::<4>().0) {
            *square = transpose_vectors(load_vectors(simd, rows.as_flattened()), 4);
        }
        let [a, b, c, d] = squares;
        for (lane, lines) in lines.iter_mut().enumerate() {
            writer.put_line(simd, lines, index, (a[lane].combine(b[lane]), c[lane].combine(d[lane])));
        }
    }
}

/// Transposes a matrix of `rows` rows, a power of two, that is laid out over `COUNT` vectors.
///
/// Interleaving the two halves moves the top bit of each element's index to the bottom. So once for each
/// bit of a row's number, it swaps that number with the column's.
#[inline(always)]
fn transpose_vectors<S: Simd, F: SimdFloat<S>, const COUNT: usize>(
    mut vectors: [F; COUNT],
    rows: usize,
) -> [F; COUNT] {
    for _ in 0..rows.ilog2() {
        let before = vectors;
        for index in 0..COUNT / 2 {
            (vectors[2 * index], vectors[2 * index + 1]) =
                before[index].interleave(before[index + COUNT / 2]);
        }
    }
    vectors
}

#[inline(always)]
fn load_vectors<S: Simd, F: SimdFloat<S, Element = f32>, const COUNT: usize>(
    simd: S,
    floats: &[f32],
) -> [F; COUNT] {
    let mut vectors = [F::splat(simd, 0.0); COUNT];
    for (vector, floats) in vectors.iter_mut().zip(floats.chunks_exact(F::LEN)) {
        *vector = F::from_slice(simd, floats);
    }
    vectors
}

#[inline(always)]
fn store_vectors<S: Simd, F: SimdFloat<S, Element = f32>>(vectors: [F; LANES], floats: &mut [f32]) {
    for (vector, floats) in vectors.into_iter().zip(floats.chunks_exact_mut(F::LEN)) {
        vector.store_slice(floats);
    }
}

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
