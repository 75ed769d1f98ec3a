//! Rotations in 16 bits a component: x and y share one word, and z and w another.
//!
//! The upper component is the whole word, read as an integer, and the lower one is the word shifted up.
//! So unpacking needs no mask, and moves nothing between lanes. Nor does it scale: a quaternion comes
//! out about 2^31 long, and is normalised after the lerp anyway.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use glam::Vec4;

/// What a component of one becomes, in steps of 16 bits. It leaves the upper component room to make up for the lower.
pub(crate) const STEPS: f32 = 32766.0;
const STEP: f32 = 65536.0;

/// The two words of each of some unit quaternions. `round` takes one component of all of them, in
/// steps, and makes each a whole number.
pub(crate) fn pack(rotations: &[Vec4], round: impl Fn(&mut [f32])) -> [Vec<u32>; 2] {
    [0, 2].map(|first| {
        let mut lower: Vec<f32> = rotations.iter().map(|rotation| rotation[first + 1] * STEPS).collect();
        round(&mut lower);
        let lower: Vec<u16> = lower.into_iter().map(|steps| steps as i16 as u16).collect();
        let exact = |(rotation, lower): (&Vec4, &u16)| rotation[first] * STEPS - f32::from(*lower) / STEP;
        let mut upper: Vec<f32> = rotations.iter().zip(&lower).map(exact).collect();
        round(&mut upper);
        let word = |(upper, lower): (f32, u16)| u32::from(upper as i16 as u16) << 16 | u32::from(lower);
        upper.into_iter().zip(lower).map(word).collect()
    })
}

#[inline(always)]
pub(crate) fn unpack(words: [u32; 2]) -> Vec4 {
    let [first, second] = words.map(u32::cast_signed);
    Vec4::from_array([first, first << 16, second, second << 16].map(|component| component as f32))
}

/// The two components in each of eight words.
#[inline(always)]
pub(crate) fn unpack_wide<S: Simd>(simd: S, words: u32x8<S>) -> [f32x8<S>; 2] {
    let words: i32x8<S> = words.bitcast();
    [simd.cvt_f32_i32x8(words), simd.cvt_f32_i32x8(words << 16)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::unit;

    #[test]
    fn every_component_comes_back_within_half_a_step_on_every_instruction_set() {
        let random = (0..2000).map(|index| Vec4::from_array([0, 1, 2, 3].map(|key| unit(key, index) - 0.5)));
        let edges = Vec4::AXES.into_iter().flat_map(|axis| [axis, -axis, axis - 4e-5, -axis - 4e-5]);
        let rotations: Vec<Vec4> = random.chain(edges).map(Vec4::normalize).collect();
        let rows = pack(&rotations, |steps| steps.iter_mut().for_each(|step| *step = step.round()));
        for (index, rotation) in rotations.into_iter().enumerate() {
            let words = rows.each_ref().map(|row| row[index]);
            let found = unpack(words);
            assert!(
                (found / (STEPS * STEP)).abs_diff_eq(rotation, 0.51 / STEPS),
                "{rotation} became {found}"
            );
            for set in crate::InstructionSet::available() {
                let wide = fearless_simd::dispatch!(set.level(), simd => {
                    words.map(|word| unpack_wide(simd, u32x8::splat(simd, word)).map(|row| row[index % 8]))
                });
                assert_eq!(wide.as_flattened(), found.to_array(), "{set}");
            }
        }
    }
}
