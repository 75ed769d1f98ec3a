//! From the blended tracks of `N` agents to their skinning matrices, with an agent in each lane.
//!
//! One transposition puts the agents in the lanes, and a second gives each its matrices back, a whole
//! cache line at a time.

use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, Vec3};

use super::Job;
use super::edit::{self, Edit};
use super::tile::{Tile, Tiles};
use crate::character::MatrixBlock;
use crate::character::rig::{Joint, Rig, Source};
use crate::math::affine::{WideAffine, to_rows};
use crate::math::stream::{Lines, Writer};
use crate::math::transpose::{put_lines, transpose_rows};
use crate::math::wide::{LANES, Row, align_stack};
use crate::math::width::Lanes;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([Row; 2]);

/// The memory of a [`Group`] of any width.
#[derive(Default)]
pub(super) struct Scratch(Vec<CacheLine>);

thread_local! {
    pub(super) static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// An affine transform for each agent.
type Transforms<const N: usize> = [[f32; N]; 12];

/// Working memory that stays in the nearest caches for a typical character.
pub(super) struct Group<'a, const N: usize> {
    pub tiles: Tiles<'a, N>,
    /// The origin, then each joint's model transform.
    models: &'a mut [Transforms<N>],
    /// One block of skinning matrices, before they are given back to their agents.
    matrices: &'a mut [Transforms<N>; MatrixBlock::MATRICES],
}

/// What each lane has left to do once its tracks are blended.
pub(super) struct Outputs<'a, const N: usize> {
    edits: [&'a [Edit]; N],
    /// Where its matrices go.
    lines: [Lines<'a>; N],
}

impl<'a, const N: usize> Outputs<'a, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { edits: [&[]; N], lines: std::array::from_fn(|_| Default::default()) }
    }

    #[inline(always)]
    pub fn set(&mut self, agent: usize, (input, blocks): Job<'a>) {
        self.edits[agent] = input.edits;
        self.lines[agent] = Lines::new(bytemuck::cast_slice_mut(blocks));
    }
}

impl<'a, const N: usize> Group<'a, N> {
    #[inline(always)]
    pub fn new(rig: &Rig<'_>, Scratch(lines): &'a mut Scratch) -> Self {
        let tile_lines = size_of::<Tile<N>>() / size_of::<CacheLine>();
        let rotation_lines = 4 * rig.rotation_blocks() * tile_lines;
        let vector_lines = 3 * rig.vector_blocks() * tile_lines;
        let transforms = MatrixBlock::MATRICES + 1 + rig.joints.len();
        let transform_lines = transforms * size_of::<Transforms<N>>() / size_of::<CacheLine>();
        lines.resize(rotation_lines + vector_lines + transform_lines, CacheLine::zeroed());

        let (rotations, rest) = lines.split_at_mut(rotation_lines);
        let (vectors, transforms) = rest.split_at_mut(vector_lines);
        let transforms: &mut [Transforms<N>] = bytemuck::cast_slice_mut(transforms);
        let (matrices, models) = transforms.split_at_mut(MatrixBlock::MATRICES);
        models[0] = to_rows(Affine3A::IDENTITY).map(|element| [element; N]);
        Self {
            tiles: Tiles {
                rotations: bytemuck::cast_slice_mut(rotations),
                vectors: bytemuck::cast_slice_mut(vectors),
            },
            models,
            matrices: &mut matrices.as_chunks_mut().0[0],
        }
    }

    #[inline(always)]
    pub fn finish<'out, S: Simd, W: Lanes<S, N>>(
        &mut self,
        simd: S,
        rig: &Rig<'_>,
        writer: &Writer<'out>,
        mut outputs: Outputs<'out, N>,
    ) {
        for tile in self.tiles.iter_mut() {
            transpose_rows(simd, tile);
        }
        if outputs.edits.iter().all(|edits| edits.is_empty()) {
            hierarchy::<S, W, N>(simd, rig, &self.tiles, self.models);
        } else {
            edited_hierarchy::<S, W, N>(simd, rig, outputs.edits, &self.tiles, self.models);
        }
        let mut line = 0;
        for bindings in rig.bindings.as_chunks::<{ MatrixBlock::MATRICES }>().0 {
            for (binding, matrix) in bindings.iter().zip(&mut *self.matrices) {
                let model = &self.models[binding.anchor as usize];
                WideAffine::<S, W>::store_product(simd, model, &binding.transform.rows, matrix);
            }
            for elements in self.matrices.as_flattened().as_chunks().0 {
                put_lines(simd, elements, writer, &mut outputs.lines, line);
                line += 1;
            }
        }
    }
}

#[inline(always)]
fn hierarchy<S: Simd, W: Lanes<S, N>, const N: usize>(
    simd: S,
    rig: &Rig<'_>,
    tiles: &Tiles<'_, N>,
    models: &mut [Transforms<N>],
) {
    for (index, joint) in rig.joints.iter().enumerate() {
        let (earlier, later) = models.split_at_mut(index + 1);
        let parent = &earlier[joint.parent as usize];
        let model = &mut later[0];
        // The usual joint has a branch of its own, which keeps its transform in registers.
        if joint.is_rigid {
            rigid::<S, W, N>(simd, joint, tiles).store_under(simd, parent, model);
        } else {
            local::<S, W, N>(simd, joint, tiles).store_under(simd, parent, model);
        }
    }
}

/// The same arithmetic in two passes, with the edits between them.
#[simd]
#[inline(never)]
fn edited_hierarchy<S: Simd, W: Lanes<S, N>, const N: usize>(
    simd: S,
    rig: &Rig<'_>,
    mut edits: [&[Edit]; N],
    tiles: &Tiles<'_, N>,
    models: &mut [Transforms<N>],
) {
    align_stack();
    for (joint, model) in rig.joints.iter().zip(&mut models[1..]) {
        local::<S, W, N>(simd, joint, tiles).store(model);
    }
    edit::simd::apply::<S, W>(simd, rig.joints, &mut edits, &mut models[1..]);
    for (index, joint) in rig.joints.iter().enumerate() {
        let (earlier, later) = models.split_at_mut(index + 1);
        let local = WideAffine::<S, W>::load(simd, &later[0]);
        local.store_under(simd, &earlier[joint.parent as usize], &mut later[0]);
    }
}

#[inline(always)]
fn local<S: Simd, W: Lanes<S, N>, const N: usize>(
    simd: S,
    joint: &Joint,
    tiles: &Tiles<'_, N>,
) -> WideAffine<S, W> {
    let mut local = rigid::<S, W, N>(simd, joint, tiles);
    if joint.scale != Source::Fixed(Vec3::ONE) {
        local = local.scaled(value::<S, W, N, 3>(simd, joint.scale, tiles.vectors));
    }
    if let Some(offset) = &joint.offset {
        local = WideAffine::splat(simd, &offset.rows).then_local(&local);
    }
    local
}

/// A joint's translation times its rotation.
#[inline(always)]
fn rigid<S: Simd, W: Lanes<S, N>, const N: usize>(
    simd: S,
    joint: &Joint,
    tiles: &Tiles<'_, N>,
) -> WideAffine<S, W> {
    let rotation = value::<S, W, N, 4>(simd, joint.rotation, tiles.rotations);
    let translation = value::<S, W, N, 3>(simd, joint.translation, tiles.vectors);
    WideAffine::from_rotation_translation(simd, rotation, translation)
}

/// A joint's translation, rotation or scale in all the agents.
#[inline(always)]
fn value<S: Simd, W: Lanes<S, N>, const N: usize, const COMPONENTS: usize>(
    simd: S,
    source: Source<impl Into<[f32; COMPONENTS]>>,
    blocks: &[[Tile<N>; COMPONENTS]],
) -> [W::Floats; COMPONENTS] {
    let mut out = [W::Floats::splat(simd, 0.0); COMPONENTS];
    match source {
        Source::Fixed(fixed) => {
            for (component, fixed) in out.iter_mut().zip(fixed.into()) {
                *component = W::Floats::splat(simd, fixed);
            }
        }
        Source::Track(track) => {
            for (component, tile) in out.iter_mut().zip(&blocks[track as usize / LANES]) {
                let tracks: &[[f32; N]; LANES] = bytemuck::cast_ref(tile);
                *component = W::Floats::load_array_ref(simd, &tracks[track as usize % LANES]);
            }
        }
    }
    out
}
