//! The commonest agent, which blends two plain layers: both are sampled and blended in one pass.

use fearless_simd::{f32x8, prelude::*};

use super::simd::{Tile, dot, lerp};
use crate::anim::Layers;
use crate::anim::clips::{Block, Seeker};
use crate::anim::rig::Rig;
use crate::math::wide::LANES;

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    blocks: [&'a [Block]; 2],
    /// Already at their first blocks.
    seekers: [Seeker<'a>; 2],
    weights: [f32; 2],
}

impl<'a> Pair<'a> {
    /// `None` for any other layers.
    #[inline(always)]
    pub fn new(rig: &Rig<'a>, layers: &Layers) -> Option<Self> {
        let ([first, second], true) = (layers.as_slice(), layers.is_plain()) else { return None };
        let blocks = [rig.clips.blocks_of(first.clip), rig.clips.blocks_of(second.clip)];
        let mut seekers = [Seeker::new(rig.clips, first.time), Seeker::new(rig.clips, second.time)];
        seekers[0].cursor(blocks[0].first()?);
        seekers[1].cursor(blocks[1].first()?);
        Some(Self { blocks, seekers, weights: [first.weight, second.weight] })
    }

    /// Writes the agent's rows. Its rotations are near unit, and the hierarchy makes them so.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        rig: &Rig<'_>,
        agent: usize,
        rotations: &mut [[Tile; 4]],
        vectors: &mut [[Tile; 3]],
    ) {
        let [(first_rotations, first_vectors), (second_rotations, second_vectors)] = [
            self.blocks[0].split_at(rig.clips.rotation_blocks),
            self.blocks[1].split_at(rig.clips.rotation_blocks),
        ];
        let [mut first, mut second] = self.seekers;
        let weights = [f32x8::splat(simd, self.weights[0]), f32x8::splat(simd, self.weights[1])];
        for ((a, b), tiles) in first_rotations.iter().zip(second_rotations).zip(rotations) {
            let (a, b, weight) = if a.key_stride | b.key_stride == 0 {
                (still(simd, rig, a), still(simd, rig, b), weights[1])
            } else {
                let (a, b) =
                    (value::<S, 4>(simd, rig, a, &mut first), value::<S, 4>(simd, rig, b, &mut second));
                // Only the direction of the sum counts, so it is enough to give the second the length of the first.
                (a, b, weights[1] * (dot(a, a) / dot(b, b)).sqrt())
            };
            let factor = dot(a, b).simd_lt(f32x8::splat(simd, 0.0)).select(-weight, weight);
            for component in 0..4 {
                tiles[component][agent % LANES]
                    .store(b[component].mul_add(factor, a[component] * weights[0]));
            }
        }
        for ((a, b), tiles) in first_vectors.iter().zip(second_vectors).zip(vectors) {
            let (a, b) = (value::<S, 3>(simd, rig, a, &mut first), value::<S, 3>(simd, rig, b, &mut second));
            for component in 0..3 {
                tiles[component][agent % LANES]
                    .store(b[component].mul_add(weights[1], a[component] * weights[0]));
            }
        }
    }
}

#[inline(always)]
fn value<S: Simd, const N: usize>(
    simd: S,
    rig: &Rig<'_>,
    block: &Block,
    seeker: &mut Seeker<'_>,
) -> [f32x8<S>; N] {
    let cursor = seeker.cursor(block);
    let (before, after) = rig.clips.keys_of::<N>(block, cursor);
    lerp::<S, N>(simd, before, after, Some(cursor.fraction))
}

/// The one key of a block of rotations that does not move. They are unit.
#[inline(always)]
fn still<S: Simd>(simd: S, rig: &Rig<'_>, block: &Block) -> [f32x8<S>; 4] {
    let (key, _) = rig.clips.keys_of::<4>(block, Default::default());
    lerp::<S, 4>(simd, key, key, None)
}
