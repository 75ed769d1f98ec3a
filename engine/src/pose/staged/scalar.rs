//! The reference stages: one agent, one track at a time.

use glam::{Vec3, Vec4};

use super::{pose_rows, split, split_mut};
use crate::character::clips::Seeker;
use crate::character::rig::Rig;
use crate::character::{Layer, Layers};
use crate::math::wide::{LANES, Row, column, set_column};
use crate::pose::Job;
use crate::pose::mix::scalar::mix;
use crate::pose::scalar::{hierarchy, with_scratch};

/// The lanes of block `block` that hold one of `tracks` tracks.
fn lanes(tracks: usize, block: usize) -> std::ops::Range<usize> {
    0..LANES.min(tracks - block * LANES)
}

pub(super) fn sample(rig: &Rig<'_>, layer: &Layer, pose: &mut [Row]) {
    let (rotation_blocks, vector_blocks) =
        rig.clips.blocks_of(layer.clip).split_at(rig.clips.rotation_blocks);
    let (rotations, vectors) = split_mut(rig, pose);
    let mut seeker = Seeker::new(rig.clips, layer);
    for (index, (block, out)) in rotation_blocks.iter().zip(rotations).enumerate() {
        let cursor = seeker.cursor(block);
        for lane in lanes(rig.rotation_tracks, index) {
            set_column(out, lane, &rig.clips.rotation_at(block, cursor, lane).to_array());
        }
    }
    for (index, (block, out)) in vector_blocks.iter().zip(vectors).enumerate() {
        let cursor = seeker.cursor(block);
        for lane in lanes(rig.vector_tracks, index) {
            set_column(out, lane, &rig.clips.vector_at(block, cursor, lane).to_array());
        }
    }
}

pub(super) fn blend(rig: &Rig<'_>, layers: &Layers, poses: &[Row], out: &mut [Row]) {
    if !layers.is_plain() {
        return blend_mixed(rig, layers, poses, out);
    }
    let weighted = |first_row: usize| {
        let poses = layers.as_slice().iter().zip(poses.chunks_exact(pose_rows(rig)));
        poses.map(move |(layer, pose)| (layer.weight, &pose[first_row..]))
    };
    let (rotations, vectors) = split_mut(rig, out);
    for (block, out) in rotations.iter_mut().enumerate() {
        let mut sums = [Vec4::ZERO; LANES];
        for (weight, rows) in weighted(4 * block) {
            for lane in lanes(rig.rotation_tracks, block) {
                let rotation = Vec4::from(column(rows, lane));
                sums[lane] += rotation * if sums[lane].dot(rotation) < 0.0 { -weight } else { weight };
            }
        }
        for lane in lanes(rig.rotation_tracks, block) {
            set_column(out, lane, &sums[lane].to_array());
        }
    }
    for (block, out) in vectors.iter_mut().enumerate() {
        for lane in lanes(rig.vector_tracks, block) {
            let parts = weighted(4 * rig.rotation_blocks() + 3 * block);
            let sum: Vec3 = parts.map(|(weight, rows)| Vec3::from(column(rows, lane)) * weight).sum();
            set_column(out, lane, &sum.to_array());
        }
    }
}

fn blend_mixed(rig: &Rig<'_>, layers: &Layers, poses: &[Row], out: &mut [Row]) {
    let sampled = |layer: usize| split(rig, &poses[layer * pose_rows(rig)..][..pose_rows(rig)]);
    let (rotations, vectors) = split_mut(rig, out);
    for track in 0..rig.rotation_tracks {
        let sum = mix(rig.clips, layers.as_slice(), track, |layer| {
            column(&sampled(layer).0[track / LANES], track).into()
        });
        set_column(&mut rotations[track / LANES], track, &sum.to_array());
    }
    for track in 0..rig.vector_tracks {
        let sample = |layer| Vec3::from(column(&sampled(layer).1[track / LANES], track)).extend(0.0);
        let sum = mix(rig.clips, layers.as_slice(), rig.clips.rotation_blocks * LANES + track, sample);
        set_column(&mut vectors[track / LANES], track, &sum.to_array());
    }
}

pub(super) fn fk<'a, 'b>(rig: &Rig<'_>, jobs: impl Iterator<Item = (&'b [Row], Job<'a>)>) {
    with_scratch(rig, |tracks, models| {
        for (pose, (input, blocks)) in jobs {
            let (rotations, vectors) = split(rig, pose);
            for (track, rotation) in tracks.rotations.iter_mut().enumerate() {
                *rotation = column(&rotations[track / LANES], track).into();
            }
            for (track, vector) in tracks.vectors.iter_mut().enumerate() {
                *vector = column(&vectors[track / LANES], track).into();
            }
            hierarchy(rig, tracks, input.edits, models, blocks);
        }
    });
}
