//! The reference: one agent, one joint at a time.

use std::cell::RefCell;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::edit::Edit;
use super::inputs::PoseInput;
use super::mix::scalar::{Sampler, TrackValues};
use super::{Job, edit};
use crate::character::clips::Seeker;
use crate::character::rig::{Joint, Rig, Source};
use crate::character::{Layer, MatrixBlock, SkinMatrix};
use crate::math::wide::LANES;

/// The value of every track. Rotations are sums, not yet normalised.
#[derive(Default)]
pub(super) struct Tracks {
    pub rotations: Vec<Vec4>,
    pub vectors: Vec<Vec3>,
}

thread_local! {
    static SCRATCH: RefCell<(Tracks, Vec<Affine3A>)> = RefCell::default();
}

/// Lends this thread's room for tracks, and for model transforms as [`hierarchy`] wants them.
pub(super) fn with_scratch(rig: &Rig<'_>, work: impl FnOnce(&mut Tracks, &mut [Affine3A])) {
    SCRATCH.with_borrow_mut(|(tracks, models)| {
        tracks.rotations.resize(rig.rotation_tracks, Vec4::ZERO);
        tracks.vectors.resize(rig.vector_tracks, Vec3::ZERO);
        models.resize(rig.joints.len() + 1, Affine3A::IDENTITY);
        work(tracks, models);
    });
}

pub(crate) fn pose<'a>(rig: &Rig<'_>, jobs: &mut dyn Iterator<Item = Job<'a>>) {
    with_scratch(rig, |tracks, models| {
        for (PoseInput { layers, edits }, blocks) in jobs {
            if layers.is_plain() {
                tracks.rotations.fill(Vec4::ZERO);
                tracks.vectors.fill(Vec3::ZERO);
                for layer in layers.as_slice() {
                    add_layer(rig, layer, tracks);
                }
            } else {
                let mut sampler = Sampler::new(rig.clips, layers);
                tracks
                    .rotations
                    .iter_mut()
                    .enumerate()
                    .for_each(|(track, sum)| *sum = sampler.rotation(track));
                tracks.vectors.iter_mut().enumerate().for_each(|(track, sum)| *sum = sampler.vector(track));
            }
            hierarchy(rig, tracks, edits, models, blocks);
        }
    });
}

/// From tracks to skinning matrices. `models` starts with the origin, and has room for every joint.
#[inline(always)]
pub(super) fn hierarchy(
    rig: &Rig<'_>,
    mut tracks: &Tracks,
    edits: &[Edit],
    models: &mut [Affine3A],
    blocks: &mut [MatrixBlock],
) {
    if edits.is_empty() {
        for (index, joint) in rig.joints.iter().enumerate() {
            models[index + 1] = models[joint.parent as usize] * local(joint, &mut tracks);
        }
    } else {
        for (model, joint) in models[1..].iter_mut().zip(rig.joints) {
            *model = local(joint, &mut tracks);
        }
        edits.iter().for_each(|edit| edit::scalar::apply(rig.joints, edit, &mut models[1..]));
        for (index, joint) in rig.joints.iter().enumerate() {
            models[index + 1] = models[joint.parent as usize] * models[index + 1];
        }
    }
    let matrices: &mut [SkinMatrix] = bytemuck::cast_slice_mut(blocks);
    for (matrix, binding) in matrices.iter_mut().zip(rig.bindings) {
        *matrix = (models[binding.anchor as usize] * binding.transform.affine).into();
    }
}

/// Samples a layer and blends it into `tracks`.
fn add_layer(rig: &Rig<'_>, layer: &Layer, tracks: &mut Tracks) {
    let (rotation_blocks, vector_blocks) =
        rig.clips.blocks_of(layer.clip).split_at(rig.clips.rotation_blocks);
    let mut seeker = Seeker::new(rig.clips, layer);
    for (block, sums) in rotation_blocks.iter().zip(tracks.rotations.chunks_mut(LANES)) {
        let cursor = seeker.cursor(block);
        for (lane, sum) in sums.iter_mut().enumerate() {
            let rotation = rig.clips.rotation_at(block, cursor, lane);
            *sum += rotation * if sum.dot(rotation) < 0.0 { -layer.weight } else { layer.weight };
        }
    }
    for (block, sums) in vector_blocks.iter().zip(tracks.vectors.chunks_mut(LANES)) {
        let cursor = seeker.cursor(block);
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum += rig.clips.vector_at(block, cursor, lane) * layer.weight;
        }
    }
}

impl TrackValues for &Tracks {
    #[inline(always)]
    fn rotation(&mut self, track: usize) -> Vec4 {
        self.rotations[track]
    }

    #[inline(always)]
    fn vector(&mut self, track: usize) -> Vec3 {
        self.vectors[track]
    }
}

/// The transform from a joint to its driven parent.
#[inline(always)]
pub(super) fn local(joint: &Joint, tracks: &mut impl TrackValues) -> Affine3A {
    let rotation = match joint.rotation {
        Source::Fixed(value) => value,
        Source::Track(track) => Quat::from_vec4(tracks.rotation(track as usize).normalize()),
    };
    let mut vector = |source| match source {
        Source::Fixed(value) => value,
        Source::Track(track) => tracks.vector(track as usize),
    };
    let local =
        Affine3A::from_scale_rotation_translation(vector(joint.scale), rotation, vector(joint.translation));
    joint.offset.map_or(local, |offset| offset.affine * local)
}
