//! Eight tracks at a time.

use fearless_simd::{f32x8, prelude::*};

use crate::character::clips::{Clips, Seeker};
use crate::character::{Layer, LayerMode, Layers};
use crate::math::affine::{self, cross};
use crate::pose::tile::dot;

/// Where a layer's value for a block comes from.
pub(in crate::pose) trait Samples {
    /// `N` is four for rotations, which are unit, and three for vectors.
    fn get<S: Simd, const N: usize>(&mut self, simd: S, layer: usize, block: usize) -> [f32x8<S>; N];
}

/// The clips themselves.
pub(in crate::pose) struct Sampler<'a> {
    clips: &'a Clips,
    layers: &'a [Layer],
    seekers: [Seeker<'a>; Layers::MAX],
}

impl<'a> Sampler<'a> {
    #[inline(always)]
    pub fn new(clips: &'a Clips, layers: &'a Layers) -> Self {
        Self { clips, layers: layers.as_slice(), seekers: Seeker::for_layers(clips, layers) }
    }
}

impl Samples for Sampler<'_> {
    #[inline(always)]
    fn get<S: Simd, const N: usize>(&mut self, simd: S, layer: usize, block: usize) -> [f32x8<S>; N] {
        let block = &self.clips.blocks_of(self.layers[layer].clip)[block];
        let cursor = self.seekers[layer].cursor(block);
        let mut value = self.clips.block_at::<S, N>(simd, block, cursor);
        if let Some(rotation) = as_rotation(&mut value).filter(|_| !block.is_still()) {
            let factor = f32x8::splat(simd, 1.0) / dot(*rotation, *rotation).sqrt();
            for component in rotation {
                *component *= factor;
            }
        }
        value
    }
}

#[inline(always)]
fn as_rotation<T, const N: usize>(value: &mut [T; N]) -> Option<&mut [T; 4]> {
    value.first_chunk_mut()
}

/// The twin of [`mix`](super::scalar::mix), for a block. `block` counts as in [`Clips::mask_of`].
#[inline(always)]
pub(in crate::pose) fn mix<S: Simd, const N: usize>(
    simd: S,
    clips: &Clips,
    layers: &[Layer],
    block: usize,
    samples: &mut impl Samples,
) -> [f32x8<S>; N] {
    let zero = f32x8::splat(simd, 0.0);
    let one = f32x8::splat(simd, 1.0);
    let mut weights = [zero; Layers::MAX];
    let mut totals = [zero; 3];
    for (index, (layer, weight)) in layers.iter().zip(&mut weights).enumerate() {
        *weight = clips.mask_of(layer.mask, block).load(simd) * layer.weight;
        if index == 0 {
            *weight = weight.max(Layers::LEAST_WEIGHT);
        }
        totals[layer.mode as usize] += *weight;
    }
    let [blended, covered, _] = totals;
    let factors = [(one - covered).max(zero) / blended, one / covered.max(one), one];

    let mut sum = [zero; N];
    for (index, (layer, weight)) in layers.iter().zip(weights).enumerate() {
        let mut share = weight * factors[layer.mode as usize];
        if share.simd_eq(zero).all_true() {
            continue;
        }
        let mut value = samples.get::<S, N>(simd, index, block);
        if let (Some(sum), Some(value)) = (as_rotation(&mut sum), as_rotation(&mut value)) {
            if layer.mode == LayerMode::Add {
                *sum = turned(simd, *sum, *value, share);
                continue;
            }
            share = dot(*sum, *value).simd_lt(zero).select(-share, share);
        }
        for component in 0..N {
            sum[component] = value[component].mul_add(share, sum[component]);
        }
    }
    sum
}

/// The first rotation times `share` of the second.
#[inline(always)]
fn turned<S: Simd>(
    simd: S,
    [x, y, z, w]: [f32x8<S>; 4],
    by: [f32x8<S>; 4],
    share: f32x8<S>,
) -> [f32x8<S>; 4] {
    let signed = by[3].simd_lt(0.0).select(-share, share);
    let axis = [by[0] * signed, by[1] * signed, by[2] * signed];
    let real = by[3].mul_add(signed, f32x8::splat(simd, 1.0) - share);
    let across = cross([x, y, z], axis);
    [
        w.mul_add(axis[0], x.mul_add(real, across[0])),
        w.mul_add(axis[1], y.mul_add(real, across[1])),
        w.mul_add(axis[2], z.mul_add(real, across[2])),
        w.mul_sub(real, affine::dot([x, y, z], axis)),
    ]
}
