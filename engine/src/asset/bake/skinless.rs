//! The joints that clips move and no skin follows, as a character of their own.
//!
//! Posing a crowd never pays for them, and the place of one can still be asked for.

use super::BakeOptions;
use crate::asset::{RawCharacter, RawClip, RawJoint, RawMask, RawTrack};
use crate::character::Baked;
use crate::{JointId, Result};

/// `clips` are those of `baked`.
pub(super) fn add(baked: &mut Baked, raw: &RawCharacter, clips: &[&RawClip], tolerance: f32) -> Result<()> {
    let place = |joint: usize| baked.bones[joint].skinless.map(JointId::index);
    let kept: Vec<usize> = (0..raw.joints.len()).filter(|joint| place(*joint).is_some()).collect();
    if kept.is_empty() {
        return Ok(());
    }
    let joint = |index: &usize| {
        let joint = raw.joints[*index].clone();
        RawJoint { parent: joint.parent.and_then(place), ..joint }
    };
    let track = |track: &RawTrack| Some(RawTrack { joint: place(track.joint)?, ..track.clone() });
    let clip = |clip: &&RawClip| RawClip {
        name: clip.name.clone(),
        tracks: clip.tracks.iter().filter_map(track).collect(),
        additive: clip.additive,
        ..RawClip::default()
    };
    let mask = |mask: &RawMask| RawMask {
        name: mask.name.clone(),
        weights: kept.iter().map(|joint| mask.weights.get(*joint).copied().unwrap_or(0.0)).collect(),
    };
    let skeleton = RawCharacter {
        joints: kept.iter().map(joint).collect(),
        clips: clips.iter().map(clip).collect(),
        masks: raw.masks.iter().map(mask).collect(),
        ..RawCharacter::default()
    };
    // With a matrix for every joint, none of these is left out in its turn.
    let options =
        BakeOptions { tolerance, levels_of_detail: false, joint_matrices: true, ..Default::default() };
    baked.skinless = Some(skeleton.bake(&options)?);
    Ok(())
}
