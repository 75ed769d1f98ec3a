//! Eight agents at a time.
//!
//! Sampling and blending put a *track* in each lane, so each agent may play its own clips and any
//! number of layers. One transposition then puts an *agent* in each lane for the hierarchy, and a
//! second gives each agent its matrices back, a whole cache line at a time.

use std::cell::RefCell;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, Vec3};

use super::edit::Edit;
use super::mix::simd::{Sampler, mix};
use super::tile::{Tile, dot};
use super::two_layers::Pair;
use super::{Job, edit};
use crate::character::clips::Seeker;
use crate::character::rig::{Binding, Joint, Rig, Source};
use crate::character::{Layer, Layers, MatrixBlock};
use crate::math::affine::{WideAffine, to_rows};
use crate::math::stream::Writer;
use crate::math::wide::{LANES, Row, align_stack, transpose, transpose_half};

/// Working memory that stays in L1 for a typical character.
#[derive(Default)]
pub(super) struct Scratch {
    rotations: Vec<[Tile; 4]>,
    vectors: Vec<[Tile; 3]>,
    /// The origin, then each joint's model transform.
    models: Vec<[Row; 12]>,
    /// One block of skinning matrices, before they are given back to their agents.
    matrices: [[Row; 12]; MatrixBlock::MATRICES],
}

impl Scratch {
    #[inline(always)]
    pub fn fit<S: Simd>(&mut self, simd: S, rig: &Rig<'_>) {
        self.rotations.resize(rig.rotation_blocks(), Default::default());
        self.vectors.resize(rig.vector_blocks(), Default::default());
        self.models.resize(rig.joints.len() + 1, Default::default());
        WideAffine::splat(simd, &to_rows(Affine3A::IDENTITY)).store(&mut self.models[0]);
    }

    /// In the order of a local pose's rows.
    #[inline(always)]
    pub fn tiles(&mut self) -> impl Iterator<Item = &mut Tile> {
        self.rotations.as_flattened_mut().iter_mut().chain(self.vectors.as_flattened_mut())
    }
}

/// What each lane has left to do once its tracks are blended.
#[derive(Default)]
pub(super) struct Outputs<'a> {
    edits: [&'a [Edit]; LANES],
    /// The cache lines that its matrices go to.
    lines: [std::slice::IterMut<'a, [Row; 2]>; LANES],
}

impl<'a> Outputs<'a> {
    #[inline(always)]
    pub fn set(&mut self, agent: usize, (input, blocks): Job<'a>) {
        self.edits[agent] = input.edits;
        self.lines[agent] = bytemuck::cast_slice_mut(blocks).iter_mut();
    }
}

thread_local! {
    pub(super) static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[simd]
pub(super) fn pose<'a, S: Simd>(
    simd: S,
    rig: &Rig<'_>,
    scratch: &mut Scratch,
    writer: &Writer<'a>,
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    align_stack();
    scratch.fit(simd, rig);
    loop {
        // An idle lane computes on whatever the scratch holds, and has nowhere to write.
        let mut outputs = Outputs::default();
        let mut group = [None; LANES];
        for (agent, job) in jobs.take(LANES).enumerate() {
            // A seek is a long chain of loads that wait for one another. Side by side, the group's overlap.
            group[agent] = Some((job.0.layers, Pair::new(rig, job.0.layers)));
            outputs.set(agent, job);
        }
        if group[0].is_none() {
            return;
        }
        for (agent, member) in group.iter().enumerate() {
            match member {
                Some((_, Some(pair))) => {
                    pair.sample(simd, rig, agent, &mut scratch.rotations, &mut scratch.vectors)
                }
                Some((layers, None)) => sample(simd, rig, layers, agent, scratch),
                None => {}
            }
        }
        finish_group(simd, rig, scratch, writer, outputs);
    }
}

/// From eight agents' blended tracks to their skinning matrices.
#[inline(always)]
pub(super) fn finish_group<'a, S: Simd>(
    simd: S,
    rig: &Rig<'_>,
    scratch: &mut Scratch,
    writer: &Writer<'a>,
    mut outputs: Outputs<'a>,
) {
    for tile in scratch.tiles() {
        let transposed = transpose(simd, tile);
        for (row, value) in tile.iter_mut().zip(transposed) {
            row.store(value);
        }
    }
    if outputs.edits.iter().all(|edits| edits.is_empty()) {
        hierarchy(simd, rig, scratch);
    } else {
        edited_hierarchy(simd, rig, outputs.edits, scratch);
    }
    for bindings in rig.bindings.as_chunks().0 {
        store_block(simd, bindings, scratch, writer, &mut outputs);
    }
}

#[inline(always)]
fn sample<S: Simd>(simd: S, rig: &Rig<'_>, layers: &Layers, agent: usize, scratch: &mut Scratch) {
    if !layers.is_plain() {
        sample_mixed(simd, rig, layers, agent % LANES, scratch);
    } else if let [first, others @ ..] = layers.as_slice() {
        add_layer::<S, true>(simd, rig, first, agent % LANES, scratch);
        for layer in others {
            add_layer::<S, false>(simd, rig, layer, agent % LANES, scratch);
        }
    }
}

/// Not inlined, so that plain agents pay nothing for it.
#[simd]
#[inline(never)]
fn sample_mixed<S: Simd>(simd: S, rig: &Rig<'_>, layers: &Layers, agent: usize, scratch: &mut Scratch) {
    let mut sampler = Sampler::new(rig.clips, layers);
    let layers = layers.as_slice();
    for (block, tiles) in scratch.rotations.iter_mut().enumerate() {
        for (tile, value) in tiles.iter_mut().zip(mix::<S, 4>(simd, rig.clips, layers, block, &mut sampler)) {
            tile[agent].store(value);
        }
    }
    for (block, tiles) in (rig.clips.rotation_blocks..).zip(&mut scratch.vectors) {
        for (tile, value) in tiles.iter_mut().zip(mix::<S, 3>(simd, rig.clips, layers, block, &mut sampler)) {
            tile[agent].store(value);
        }
    }
}

/// Samples a layer and blends it into the agent's rows; the first layer overwrites them.
#[inline(always)]
fn add_layer<S: Simd, const FIRST: bool>(
    simd: S,
    rig: &Rig<'_>,
    layer: &Layer,
    agent: usize,
    scratch: &mut Scratch,
) {
    let (rotation_blocks, vector_blocks) =
        rig.clips.blocks_of(layer.clip).split_at(rig.clips.rotation_blocks);
    let mut seeker = Seeker::new(rig.clips, layer.time);
    let weight = f32x8::splat(simd, layer.weight);
    let zero = f32x8::splat(simd, 0.0);

    for (block, tiles) in rotation_blocks.iter().zip(&mut scratch.rotations) {
        let (rotation, mut factor) = if block.key_stride == 0 {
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
    for (block, tiles) in vector_blocks.iter().zip(&mut scratch.vectors) {
        let vector = rig.clips.block_at::<S, 3>(simd, block, seeker.cursor(block));
        for component in 0..3 {
            let row = &mut tiles[component][agent];
            row.store(vector[component].mul_add(weight, if FIRST { zero } else { row.load(simd) }));
        }
    }
}

#[inline(always)]
fn hierarchy<S: Simd>(simd: S, rig: &Rig<'_>, scratch: &mut Scratch) {
    for (index, joint) in rig.joints.iter().enumerate() {
        let local = local(simd, joint, scratch);
        let (earlier, later) = scratch.models.split_at_mut(index + 1);
        local.store_under(simd, &earlier[joint.parent as usize], &mut later[0]);
    }
}

/// The same arithmetic in two passes, with the edits between them.
#[simd]
#[inline(never)]
fn edited_hierarchy<S: Simd>(simd: S, rig: &Rig<'_>, edits: [&[Edit]; LANES], scratch: &mut Scratch) {
    align_stack();
    for (index, joint) in rig.joints.iter().enumerate() {
        local(simd, joint, scratch).store(&mut scratch.models[index + 1]);
    }
    edit::simd::apply(simd, rig.joints, edits, &mut scratch.models[1..]);
    for (index, joint) in rig.joints.iter().enumerate() {
        let (earlier, later) = scratch.models.split_at_mut(index + 1);
        WideAffine::load(simd, &later[0]).store_under(simd, &earlier[joint.parent as usize], &mut later[0]);
    }
}

#[inline(always)]
fn local<S: Simd>(simd: S, joint: &Joint, scratch: &Scratch) -> WideAffine<S> {
    let rotation = value(simd, joint.rotation, &scratch.rotations);
    let mut local = WideAffine::from_rotation_translation(
        simd,
        rotation,
        value(simd, joint.translation, &scratch.vectors),
    );
    if joint.scale != Source::Fixed(Vec3::ONE) {
        local = local.scaled(value(simd, joint.scale, &scratch.vectors));
    }
    if let Some(offset) = &joint.offset {
        local = WideAffine::splat(simd, &offset.rows).then_local(&local);
    }
    local
}

/// A joint's translation, rotation or scale in all eight agents.
#[inline(always)]
fn value<S: Simd, const N: usize>(
    simd: S,
    source: Source<impl Into<[f32; N]>>,
    blocks: &[[Tile; N]],
) -> [f32x8<S>; N] {
    let mut out = [f32x8::splat(simd, 0.0); N];
    match source {
        Source::Fixed(fixed) => {
            for (component, fixed) in out.iter_mut().zip(fixed.into()) {
                *component = f32x8::splat(simd, fixed);
            }
        }
        Source::Track(track) => {
            for (component, tile) in out.iter_mut().zip(&blocks[track as usize / LANES]) {
                *component = tile[track as usize % LANES].load(simd);
            }
        }
    }
    out
}

/// Computes four skinning matrices, and appends them to each agent's output.
#[inline(always)]
fn store_block<'a, S: Simd>(
    simd: S,
    bindings: &[Binding; MatrixBlock::MATRICES],
    scratch: &mut Scratch,
    writer: &Writer<'a>,
    outputs: &mut Outputs<'a>,
) {
    for (binding, matrix) in bindings.iter().zip(&mut scratch.matrices) {
        WideAffine::splat(simd, &binding.transform.rows).store_under(
            simd,
            &scratch.models[binding.anchor as usize],
            matrix,
        );
    }
    // A line of four agents at a time is as much as the registers hold.
    for [left, right] in scratch.matrices.as_flattened().as_chunks::<LANES>().0.as_chunks().0 {
        for (half, outputs) in outputs.lines.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let left = transpose_half(simd, left, half);
            let right = transpose_half(simd, right, half);
            for (agent, output) in outputs.iter_mut().enumerate() {
                if let Some([first, second]) = output.next() {
                    writer.put(simd, first, left[agent]);
                    writer.put(simd, second, right[agent]);
                }
            }
        }
    }
}
