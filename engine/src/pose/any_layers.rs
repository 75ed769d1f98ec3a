//! Samples and blends any layers of one agent, with a track in each lane.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::mix::simd::{Sampler, mix};
use super::tile::{Tiles, dot};
use crate::character::clips::Seeker;
use crate::character::rig::Rig;
use crate::character::{Layer, Layers};

#[inline(always)]
pub(super) fn sample<S: Simd, const N: usize>(
    simd: S,
    rig: &Rig<'_>,
    layers: &Layers,
    agent: usize,
    out: &mut Tiles<'_, N>,
) {
    if !layers.is_plain() {
        sample_mixed(simd, rig, layers, agent % N, out);
    } else if let [first, others @ ..] = layers.as_slice() {
        add_layer::<S, N, true>(simd, rig, first, agent % N, out);
        for layer in others {
            add_layer::<S, N, false>(simd, rig, layer, agent % N, out);
        }
    }
}

/// Not inlined, so that plain agents pay nothing for it.
#[simd]
#[inline(never)]
fn sample_mixed<S: Simd, const N: usize>(
    simd: S,
    rig: &Rig<'_>,
    layers: &Layers,
    agent: usize,
    out: &mut Tiles<'_, N>,
) {
    let mut sampler = Sampler::new(rig.clips, layers);
    let layers = layers.as_slice();
    for (block, tiles) in out.rotations.iter_mut().enumerate() {
        for (tile, value) in tiles.iter_mut().zip(mix::<S, 4>(simd, rig.clips, layers, block, &mut sampler)) {
            tile[agent].store(value);
        }
    }
    for (block, tiles) in (rig.clips.rotation_blocks..).zip(&mut *out.vectors) {
        for (tile, value) in tiles.iter_mut().zip(mix::<S, 3>(simd, rig.clips, layers, block, &mut sampler)) {
            tile[agent].store(value);
        }
    }
}

/// Samples a layer and blends it into the agent's rows; the first layer overwrites them.
#[inline(always)]
fn add_layer<S: Simd, const N: usize, const FIRST: bool>(
    simd: S,
    rig: &Rig<'_>,
    layer: &Layer,
    agent: usize,
    out: &mut Tiles<'_, N>,
) {
    let (rotation_blocks, vector_blocks) =
        rig.clips.blocks_of(layer.clip).split_at(rig.clips.rotation_blocks);
    let mut seeker = Seeker::new(rig.clips, layer);
    let weight = f32x8::splat(simd, layer.weight);
    let zero = f32x8::splat(simd, 0.0);

    for (block, tiles) in rotation_blocks.iter().zip(&mut *out.rotations) {
        let (rotation, mut factor) = if block.is_still() {
            (rig.clips.still_block(simd, block), weight)
        } else {
            let rotation = rig.clips.block_at(simd, block, seeker.cursor(block));
            (rotation, weight / dot(rotation, rotation).sqrt())
        };
        let mut sum = [zero; 4];
        if !FIRST {
            for component in 0..4 {
                sum[component] = tiles[component][agent].load(simd);
            }
            factor = dot(sum, rotation).simd_lt(zero).select(-factor, factor);
        }
        for component in 0..4 {
            tiles[component][agent].store(rotation[component].mul_add(factor, sum[component]));
        }
    }
    for (block, tiles) in vector_blocks.iter().zip(&mut *out.vectors) {
        let vector = rig.clips.block_at::<S, 3>(simd, block, seeker.cursor(block));
        for component in 0..3 {
            let row = &mut tiles[component][agent];
            row.store(vector[component].mul_add(weight, if FIRST { zero } else { row.load(simd) }));
        }
    }
}
