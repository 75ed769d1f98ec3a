//! The commonest agent, which blends two plain layers: both are sampled and blended in one pass.

use fearless_simd::{f32x8, prelude::*};

use super::tile::{Tiles, dot};
use crate::character::Layers;
use crate::character::clips::{Block, Seeker};
use crate::character::rig::Rig;

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    blocks: [&'a [Block]; 2],
    seekers: [Seeker<'a>; 2],
    weights: [f32; 2],
}

impl<'a> Pair<'a> {
    /// `None` for any other layers.
    #[inline(always)]
    pub fn new(rig: &Rig<'a>, layers: &Layers) -> Option<Self> {
        let ([first, second], true) = (layers.as_slice(), layers.is_plain()) else { return None };
        let blocks = [rig.clips.blocks_of(first.clip), rig.clips.blocks_of(second.clip)];
        let seekers = [Seeker::new(rig.clips, first), Seeker::new(rig.clips, second)];
        Some(Self { blocks, seekers, weights: [first.weight, second.weight] })
    }

    /// Writes the agent's rows. Its rotations have any length, and the hierarchy makes them unit.
    #[inline(always)]
    pub fn sample<S: Simd, const N: usize>(
        &self,
        simd: S,
        rig: &Rig<'_>,
        agent: usize,
        out: &mut Tiles<'_, N>,
    ) {
        let [(first_rotations, first_vectors), (second_rotations, second_vectors)] = [
            self.blocks[0].split_at(rig.clips.rotation_blocks),
            self.blocks[1].split_at(rig.clips.rotation_blocks),
        ];
        let [mut first, mut second] = self.seekers;
        let weights = [f32x8::splat(simd, self.weights[0]), f32x8::splat(simd, self.weights[1])];
        for ((a, b), tiles) in first_rotations.iter().zip(second_rotations).zip(&mut *out.rotations) {
            let (a, b, weight) = if a.is_still() && b.is_still() {
                (rig.clips.still_block(simd, a), rig.clips.still_block(simd, b), weights[1])
            } else {
                let a = rig.clips.block_at(simd, a, first.cursor(a));
                let b = rig.clips.block_at(simd, b, second.cursor(b));
                // Only the direction of the sum counts, so it is enough to give the second the length of the first.
                (a, b, weights[1] * (dot(a, a) / dot(b, b)).sqrt())
            };
            let factor = dot(a, b).simd_lt(f32x8::splat(simd, 0.0)).select(-weight, weight);
            for component in 0..4 {
                tiles[component][agent % N].store(b[component].mul_add(factor, a[component] * weights[0]));
            }
        }
        for ((a, b), tiles) in first_vectors.iter().zip(second_vectors).zip(&mut *out.vectors) {
            let a = rig.clips.block_at::<S, 3>(simd, a, first.cursor(a));
            let b = rig.clips.block_at::<S, 3>(simd, b, second.cursor(b));
            for component in 0..3 {
                tiles[component][agent % N]
                    .store(b[component].mul_add(weights[1], a[component] * weights[0]));
            }
        }
    }
}
