//! Rotations in 16 bits a component: x and y share one word, and z and w another.
//!
//! The upper component is the whole word, read as an integer, and the lower one is the word shifted up.
//! So unpacking needs no mask, and moves nothing between lanes. Nor does it scale: a quaternion comes
//! out about 2^31 long, and is normalised after the lerp anyway.

use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::Vec4;

use super::wide::Row;

/// What a component of one becomes, in steps of 16 bits. It leaves the upper component room to make up for the lower.
const STEPS: f32 = 32766.0;
const STEP: f32 = 65536.0;

/// Of an unpacked quaternion.
#[cfg(test)]
const LENGTH: f32 = STEPS * STEP;

/// The two words of a unit quaternion, as the bits of floats so that they fit in a [`Row`].
pub(crate) fn pack(rotation: Vec4) -> [f32; 2] {
    let steps = rotation * STEPS;
    [(steps.x, steps.y), (steps.z, steps.w)].map(|(upper, lower)| {
        let lower = lower.round() as i16 as u16;
        let upper = (upper - f32::from(lower) / STEP).round() as i16 as u16;
        f32::from_bits(u32::from(upper) << 16 | u32::from(lower))
    })
}

/// One lane of two rows.
#[inline(always)]
pub(crate) fn unpack(rows: &[Row], lane: usize) -> Vec4 {
    let [first, second] = super::wide::column(rows, lane).map(|word| word.to_bits().cast_signed());
    Vec4::from_array([first, first << 16, second, second << 16].map(|component| component as f32))
}

/// Component `component` in all lanes of two rows.
#[inline(always)]
pub(crate) fn unpack_wide<S: Simd>(simd: S, rows: &[Row], component: usize) -> f32x8<S> {
    let words: i32x8<S> = rows[component / 2].load(simd).bitcast();
    simd.cvt_f32_i32x8(if component.is_multiple_of(2) { words } else { words << 16 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::unit;
    use crate::math::wide::set_column;

    #[test]
    fn every_component_comes_back_within_half_a_step_on_every_instruction_set() {
        let random = (0..2000).map(|index| Vec4::from_array([0, 1, 2, 3].map(|key| unit(key, index) - 0.5)));
        let edges = Vec4::AXES.into_iter().flat_map(|axis| [axis, -axis, axis - 4e-5, -axis - 4e-5]);
        for (lane, rotation) in (0..8).cycle().zip(random.chain(edges).map(Vec4::normalize)) {
            let mut rows = [Row::default(); 2];
            set_column(&mut rows, lane, &pack(rotation));
            let found = unpack(&rows, lane);
            assert!((found / LENGTH).abs_diff_eq(rotation, 0.51 / STEPS), "{rotation} became {found}");
            for set in crate::InstructionSet::available() {
                let wide = fearless_simd::dispatch!(set.level(), simd => {
                    [0, 1, 2, 3].map(|component| unpack_wide(simd, &rows, component).to_array()[lane])
                });
                assert_eq!(wide, found.to_array(), "{set}");
            }
        }
    }
}
