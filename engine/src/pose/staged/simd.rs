//! The wide stages, with the lanes of the fused kernel: tracks to sample and blend, agents for the hierarchy.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{pose_rows, split, split_mut};
use crate::character::clips::Seeker;
use crate::character::rig::Rig;
use crate::character::{Layer, Layers};
use crate::math::stream::Writer;
use crate::math::wide::{Row, align_stack, load};
use crate::math::width::{Lanes, at_native_width};
use crate::pose::Job;
use crate::pose::group::{Group, Outputs, Scratch};
use crate::pose::mix::simd::{Samples, mix};
use crate::pose::tile::dot;

#[simd]
pub(super) fn sample<'a, S: Simd>(
    simd: S,
    rig: &Rig<'_>,
    jobs: impl Iterator<Item = (&'a Layer, &'a mut [Row])>,
) {
    for (layer, pose) in jobs {
        let (rotation_blocks, vector_blocks) =
            rig.clips.blocks_of(layer.clip).split_at(rig.clips.rotation_blocks);
        let (rotations, vectors) = split_mut(rig, pose);
        let mut seeker = Seeker::new(rig.clips, layer);
        for (block, out) in rotation_blocks.iter().zip(rotations) {
            if block.is_still() {
                out.copy_from_slice(&rig.clips.still_rows[block.first_row as usize..][..4]);
                continue;
            }
            let rotation = rig.clips.block_at(simd, block, seeker.cursor(block));
            let factor = f32x8::splat(simd, 1.0) / dot(rotation, rotation).sqrt();
            for component in 0..4 {
                out[component].store(rotation[component] * factor);
            }
        }
        for (block, out) in vector_blocks.iter().zip(vectors) {
            let vector = rig.clips.block_at::<S, 3>(simd, block, seeker.cursor(block));
            for component in 0..3 {
                out[component].store(vector[component]);
            }
        }
    }
}

#[simd]
pub(super) fn blend<'a, S: Simd>(
    simd: S,
    rig: &Rig<'_>,
    jobs: impl Iterator<Item = ((&'a Layers, &'a [Row]), &'a mut [Row])>,
) {
    let zero = f32x8::splat(simd, 0.0);
    for ((layers, poses), out) in jobs {
        if !layers.is_plain() {
            blend_mixed(simd, rig, layers, poses, out);
            continue;
        }
        out.fill(Row::default());
        let (rotation_sums, vector_sums) = split_mut(rig, out);
        for (layer, pose) in layers.as_slice().iter().zip(poses.chunks_exact(pose_rows(rig))) {
            let weight = f32x8::splat(simd, layer.weight);
            let (rotations, vectors) = split(rig, pose);
            for (rows, out) in rotations.iter().zip(&mut *rotation_sums) {
                let rotation = load(simd, rows);
                let sum = load(simd, out);
                let factor = dot(sum, rotation).simd_lt(zero).select(-weight, weight);
                for component in 0..4 {
                    out[component].store(rotation[component].mul_add(factor, sum[component]));
                }
            }
            for (row, out) in vectors.as_flattened().iter().zip(vector_sums.as_flattened_mut()) {
                out.store(row.load(simd).mul_add(weight, out.load(simd)));
            }
        }
    }
}

/// An agent's sampled poses.
struct Sampled<'a>(&'a Rig<'a>, &'a [Row]);

impl Samples for Sampled<'_> {
    #[inline(always)]
    fn get<S: Simd, const N: usize>(&mut self, simd: S, layer: usize, block: usize) -> [f32x8<S>; N] {
        let Self(rig, poses) = *self;
        let first = match block.checked_sub(rig.clips.rotation_blocks) {
            None => 4 * block,
            Some(block) => 4 * rig.rotation_blocks() + 3 * block,
        };
        load(simd, &poses[layer * pose_rows(rig) + first..])
    }
}

#[inline(always)]
fn blend_mixed<S: Simd>(simd: S, rig: &Rig<'_>, layers: &Layers, poses: &[Row], out: &mut [Row]) {
    let mut sampled = Sampled(rig, poses);
    let layers = layers.as_slice();
    let (rotations, vectors) = split_mut(rig, out);
    for (block, rows) in rotations.iter_mut().enumerate() {
        for (row, value) in rows.iter_mut().zip(mix::<S, 4>(simd, rig.clips, layers, block, &mut sampled)) {
            row.store(value);
        }
    }
    for (block, rows) in (rig.clips.rotation_blocks..).zip(vectors) {
        for (row, value) in rows.iter_mut().zip(mix::<S, 3>(simd, rig.clips, layers, block, &mut sampled)) {
            row.store(value);
        }
    }
}

#[simd]
pub(super) fn fk<'a, S: Simd>(
    simd: S,
    rig: &Rig<'_>,
    scratch: &mut Scratch,
    writer: &Writer<'a>,
    poses: &mut std::slice::ChunksExact<'_, Row>,
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    align_stack();
    at_native_width!(S, fk_in_groups(simd, rig, scratch, writer, poses, jobs));
}

#[inline(always)]
fn fk_in_groups<'a, S: Simd, W: Lanes<S, N>, const N: usize>(
    simd: S,
    rig: &Rig<'_>,
    scratch: &mut Scratch,
    writer: &Writer<'a>,
    poses: &mut std::slice::ChunksExact<'_, Row>,
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    let mut group = Group::<N>::new(rig, scratch);
    while poses.len() > 0 {
        let mut outputs = Outputs::new();
        for (agent, (pose, job)) in poses.take(N).zip(&mut *jobs).enumerate() {
            for (tile, row) in group.tiles.iter_mut().zip(pose) {
                tile[agent] = *row;
            }
            outputs.set(agent, job);
        }
        group.finish::<S, W>(simd, rig, writer, outputs);
    }
}
