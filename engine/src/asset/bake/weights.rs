//! Turns morph weights into joints, so that they are sampled, blended and uploaded like any track.
//!
//! A *carrier* is a root joint whose translation is three weights, each times the farthest that its
//! target moves a vertex. The baker's bounds on a translation's error then hold at the skin.

use std::borrow::Cow;

use glam::{Affine3A, Vec3};

use super::check::MAX_JOINTS;
use super::hierarchy::Hierarchy;
use crate::Result;
use crate::asset::{RawCharacter, RawClip, RawJoint, RawTrack, RawValues};
use crate::base::error::ensure;

/// Where one target's weight is.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    /// Which of its joint's targets.
    pub target: usize,
    pub carrier: usize,
    pub axis: usize,
    /// What the carrier holds for a weight of one.
    pub unit: f32,
}

pub(super) struct Lowered<'a> {
    /// The raw joints, then the carriers.
    pub joints: Vec<RawJoint>,
    pub clips: Vec<Cow<'a, RawClip>>,
    /// For each raw joint. A target whose weight is always zero is left out.
    pub carried: Vec<Vec<Carried>>,
}

impl Lowered<'_> {
    /// For each joint itself, or for a carrier the raw joint whose weights it carries.
    pub fn owners(&self) -> Vec<usize> {
        let mut owners: Vec<usize> = (0..self.joints.len()).collect();
        for (owner, carried) in self.carried.iter().enumerate() {
            carried.iter().for_each(|carried| owners[carried.carrier] = owner);
        }
        owners
    }
}

pub(super) fn lower<'a>(
    raw: &RawCharacter,
    hierarchy: &Hierarchy,
    clips: &[&'a RawClip],
) -> Result<Lowered<'a>> {
    let rest = hierarchy.models(|joint| {
        let joint = &raw.joints[joint];
        Affine3A::from_scale(Vec3::splat(joint.scale.abs().max_element()))
    });
    // For each joint's targets, the farthest that they move a vertex, and whether they have any weight.
    let mut targets: Vec<Vec<(f32, bool)>> = vec![Vec::new(); raw.joints.len()];
    for mesh in &raw.meshes {
        let bound = mesh
            .skin
            .and_then(|skin| raw.skins.get(skin))
            .and_then(|skin| Some(rest[*skin.joints.first()?] * *skin.inverse_binds.first()?));
        let gain = bound.unwrap_or(rest[mesh.joint]).x_axis.length();
        let targets = &mut targets[mesh.joint];
        targets.resize(targets.len().max(mesh.morphs.len()), (0.0, false));
        for ((reach, _), morph) in targets.iter_mut().zip(&mesh.morphs) {
            // A target that only turns normals needs a scale too: a hundredth of the mesh's.
            let turns = morph
                .normals
                .iter()
                .zip(&mesh.positions)
                .map(|(normal, position)| normal.length() * position.length() * 0.01);
            *reach = morph
                .positions
                .iter()
                .map(|offset| offset.length())
                .chain(turns)
                .fold(*reach, |reach, length| reach.max(length * gain));
        }
    }
    let at_rest = raw.joints.iter().enumerate().map(|(joint, raw)| (joint, &*raw.weights));
    let in_clips = clips
        .iter()
        .flat_map(|clip| &clip.tracks)
        .flat_map(|track| track.weight_keys().into_iter().flatten().map(|key| (track.joint, key)));
    for (joint, weights) in at_rest.chain(in_clips) {
        targets[joint].iter_mut().zip(weights).for_each(|((_, used), weight)| *used |= *weight != 0.0);
    }

    let mut joints = raw.joints.clone();
    let carried = Vec::from_iter(targets.iter().zip(&raw.joints).map(|(targets, joint)| {
        let used = targets.iter().enumerate().filter(|(_, (_, used))| *used).zip(0..);
        let carry = |((target, (reach, _)), nth): ((usize, &(f32, bool)), usize)| Carried {
            target,
            carrier: joints.len() + nth / 3,
            axis: nth % 3,
            unit: if reach.is_normal() { *reach } else { 1.0 },
        };
        let carried: Vec<Carried> = used.map(carry).collect();
        joints.extend(
            carried.chunks(3).map(|three| RawJoint::new("", None, translation(three, &joint.weights))),
        );
        carried
    }));

    ensure!(
        joints.len() <= MAX_JOINTS,
        "the joints, with one for every three morph targets, are more than the limit of {MAX_JOINTS}"
    );

    let lower_clip = |clip: &&'a RawClip| {
        let mut clip = Cow::Borrowed(*clip);
        let mut tracks = Vec::new();
        for (track, keys) in clip.tracks.iter().filter_map(|track| Some((track, track.weight_keys()?))) {
            tracks.extend(carried[track.joint].chunks(3).map(|three| RawTrack {
                joint: three[0].carrier,
                times: track.times.clone(),
                values: RawValues::Translation(
                    keys.clone().map(|weights| translation(three, weights)).collect(),
                ),
                interpolation: track.interpolation,
            }));
        }
        if !tracks.is_empty() {
            clip.to_mut().tracks.extend(tracks);
        }
        clip
    };
    Ok(Lowered { joints, clips: clips.iter().map(lower_clip).collect(), carried })
}

fn translation(three: &[Carried], weights: &[f32]) -> Vec3 {
    three
        .iter()
        .map(|carried| Vec3::AXES[carried.axis] * weights.get(carried.target).unwrap_or(&0.0) * carried.unit)
        .sum()
}
