//! The functions of formulas that the CPU has no instruction for, a vector at a time.
//!
//! Each brings its argument into a small range, where Taylor's series is good to a few roundings.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;

use super::vector::*;
use crate::particles::formula::NOISE_CELLS;

/// A quarter turn as three floats. The first two end in zeros, so that their multiples are exact (Cody and Waite).
const QUARTER_TURN: [f32; 3] = [1.570_312_5, 4.837_513e-4, 7.549_79e-8];
/// Past this, those multiples are rounded.
const LARGEST_ANGLE: f32 = 8192.0;
/// The logarithm of two, likewise.
const LOG_OF_TWO: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];

/// The terms run from the highest power down.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, x: Floats<S>, terms: [f32; N]) -> Floats<S> {
    let mut sum = splat(simd, terms[0]);
    for term in &terms[1..] {
        sum = sum.mul_add(x, *term);
    }
    sum
}

/// The sine, or with `COS` the cosine.
#[inline(always)]
pub(super) fn sine<S: Simd, const COS: bool>(simd: S, x: Floats<S>) -> Floats<S> {
    let quarters = (x * FRAC_2_PI).round_ties_even();
    let mut rest = x;
    for part in QUARTER_TURN {
        rest = quarters.mul_add(-part, rest);
    }
    let square = rest * rest;
    let sin = rest * polynomial(simd, square, [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
    let cos = polynomial(simd, square, [1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    let quadrant = quarters.to_int::<S::i32s>().cast_unsigned() + u32::from(COS);
    let unsigned = (quadrant & 1).simd_eq(0).select(sin, cos);
    let mut result = Floats::<S>::from_bits(unsigned.to_bits() ^ ((quadrant & 2) << 30));
    if x.abs().simd_gt(LARGEST_ANGLE).any_true() {
        redo_large_angles(x.as_slice(), result.as_mut_slice(), if COS { f32::cos } else { f32::sin });
    }
    result
}

#[cold]
fn redo_large_angles(angles: &[f32], results: &mut [f32], exact: fn(f32) -> f32) {
    for (angle, result) in angles.iter().zip(results).filter(|(angle, _)| angle.abs() > LARGEST_ANGLE) {
        *result = exact(*angle);
    }
}

#[inline(always)]
pub(super) fn atan<S: Simd>(simd: S, x: Floats<S>) -> Floats<S> {
    let one = splat(simd, 1.0);
    let is_steep = x.abs().simd_gt(1.0);
    let tangent = is_steep.select(one / x.abs(), x.abs());
    let of_half = tangent / (tangent.mul_add(tangent, 1.0).sqrt() + 1.0);
    let terms = [-1.0 / 15.0, 1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 0.2, -1.0 / 3.0, 1.0];
    let angle = polynomial(simd, of_half * of_half, terms) * (of_half + of_half);
    is_steep.select(-angle + FRAC_PI_2, angle).copysign(x)
}

#[inline(always)]
pub(super) fn exp<S: Simd>(simd: S, x: Floats<S>) -> Floats<S> {
    // Beyond these it is zero or infinite. The comparisons let a NaN through.
    let x = x.simd_lt(-105.0).select(splat(simd, -105.0), x);
    let x = x.simd_gt(90.0).select(splat(simd, 90.0), x);
    let doublings = (x * LOG2_E).round_ties_even();
    let rest = doublings.mul_add(-LOG_OF_TWO[1], doublings.mul_add(-LOG_OF_TWO[0], x));
    let terms = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    // In two factors, since one power of two could be out of a float's range.
    let exponent = doublings.to_int::<S::i32s>();
    let first = Floats::<S>::from_bits(((exponent >> 1) + 127).cast_unsigned() << 23);
    let second = Floats::<S>::from_bits((exponent - (exponent >> 1) + 127).cast_unsigned() << 23);
    polynomial(simd, rest, terms) * first * second
}

#[inline(always)]
pub(super) fn log<S: Simd>(simd: S, x: Floats<S>) -> Floats<S> {
    let is_tiny = x.simd_lt(f32::MIN_POSITIVE);
    let bits = is_tiny.select(x * (1 << 24) as f32, x).to_bits();
    // It leaves a factor between the square roots of a half and of two.
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let factor = Floats::<S>::from_bits(bits - (exponent.cast_unsigned() << 23));
    let ratio = (factor - 1.0) / (factor + 1.0);
    let of_factor = polynomial(simd, ratio * ratio, [2.0 / 9.0, 2.0 / 7.0, 0.4, 2.0 / 3.0, 2.0]) * ratio;
    let doublings: Floats<S> = exponent.to_float();
    let usual = is_tiny.select(doublings - 24.0, doublings).mul_add(LN_2, of_factor);
    // The square root is NaN and infinite where the logarithm is.
    let unusual = x.simd_eq(0.0).select(splat(simd, f32::NEG_INFINITY), x.sqrt());
    (x.simd_gt(0.0) & x.is_finite()).select(usual, unusual)
}

/// The two cells of a point along one axis, and their weights.
#[inline(always)]
fn sides<S: Simd>(at: Floats<S>) -> ([Words<S>; 2], [Floats<S>; 2]) {
    let period = NOISE_CELLS as f32;
    let floor = at.floor();
    let first = (floor - (floor * period.recip()).floor() * period).to_int::<S::i32s>().cast_unsigned();
    let share = at - floor;
    let blend = share * share * (share * -2.0 + 3.0);
    ([first & (NOISE_CELLS - 1), (first + 1) & (NOISE_CELLS - 1)], [-blend + 1.0, blend])
}

#[inline(always)]
pub(super) fn noise<S: Simd>(simd: S, x: Floats<S>, y: Floats<S>, z: Floats<S>) -> Floats<S> {
    let shift = NOISE_CELLS.ilog2();
    let (x_cells, x_weights) = sides::<S>(x);
    let (y_cells, y_weights) = sides::<S>(y);
    let (z_cells, z_weights) = sides::<S>(z);
    let mut sum = splat(simd, 0.0);
    for corner in 0..8 {
        let [i, j, k] = [corner & 1, corner >> 1 & 1, corner >> 2];
        let cell = (x_cells[i] << (2 * shift)) | (y_cells[j] << shift) | z_cells[k];
        let value = to_floats::<S>(hash::<S>(!cell) >> 8).mul_add(1.0 / (1 << 23) as f32, -1.0);
        sum = (x_weights[i] * y_weights[j] * z_weights[k]).mul_add(value, sum);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InstructionSet;
    use crate::math::random;

    fn all_of<S: Simd>(simd: S, x: f32) -> [f32; 5] {
        let x = splat(simd, x);
        [sine::<S, false>(simd, x), sine::<S, true>(simd, x), atan(simd, x), exp(simd, x), log(simd, x)]
            .map(|all| all[1])
    }

    #[test]
    fn each_is_within_a_few_roundings_of_the_standard_one_for_any_float() {
        let edges =
            [0.0, -0.0, 1.0, -1.0, 1e-42, 88.7, 88.8, -103.0, 8191.9, f32::INFINITY, f32::NEG_INFINITY];
        let anywhere = (0..4000).map(|index| f32::from_bits(random::hash(index)));
        let near = (0..4000).map(|index| (random::unit(1, index) - 0.5) * 200.0);
        for x in edges.into_iter().chain([f32::NAN]).chain(anywhere).chain(near) {
            for set in InstructionSet::available() {
                let found = fearless_simd::dispatch!(set.level(), simd => all_of(simd, x));
                // Near its zeros, a sine is good to a share of one and not of itself.
                let floors = [1.0, 1.0, 1e-37, 1e-37, 1e-37];
                for ((found, expected), floor) in
                    found.into_iter().zip([x.sin(), x.cos(), x.atan(), x.exp(), x.ln()]).zip(floors)
                {
                    let is_near = (found - expected).abs() <= 5e-7 * expected.abs().max(floor);
                    let is_same = found == expected || (found.is_nan() && expected.is_nan());
                    assert!(
                        is_same || (is_near && expected.is_finite()),
                        "{set:?} at {x:e}: {found:e}, not {expected:e}"
                    );
                }
            }
        }
    }
}
