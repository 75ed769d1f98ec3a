//! Plays one clip through a plan, and writes down the character's tracks.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::bone::Bone;
use super::plan::{Drive, Plan};
use super::rig::{Rig, rest_rotation, rotation_of};
use crate::asset::curve::Property;
use crate::asset::sampling::{ClipSampler, Moment, moments, settle};
use crate::asset::{RawClip, RawTrack, RawValues};
use crate::base::error::ensure;
use crate::curves::slerp;
use crate::{Result, RootKey};

/// Two rigs' joints do not move alike between keys, so sparse keys are filled in up to this rate.
const KEYS_A_SECOND: f32 = 30.0;
const MOST_BETWEEN_KEYS: f32 = 256.0;

/// Of key times multiplied by joints.
const MOST_KEYS: usize = 24 << 20;

/// A captured body is taken to stand on the ground for at least this share of a clip.
const GROUNDED: f32 = 0.1;

pub(super) fn transfer(
    character: &Rig<'_>,
    motion: &Rig<'_>,
    plan: &Plan,
    clip: &RawClip,
    in_place: bool,
) -> Result<RawClip> {
    let sampler = ClipSampler::new(motion.raw, clip)?;
    let moments = key_moments(&sampler, motion.rest.len(), clip.duration());
    let most = MOST_KEYS / character.rest.len().max(motion.rest.len());
    let moments: Vec<Moment> = moments.take(most + 1).collect();
    ensure!(
        moments.len() <= most,
        "the clip {:?} needs more than {most} keys a joint, the limit for these skeletons",
        clip.name
    );
    let pose_at = |moment: &Moment| motion.hierarchy.models(|joint| sampler.local(joint, *moment));
    let scale = character.leg_length(plan.up) / motion.leg_length(plan.space.inverse() * plan.up);
    let scale = if scale.is_normal() { scale } else { 1.0 };
    let travel = travel(character, motion, plan, scale, moments.iter().map(pose_at), in_place);
    let from_rest: Vec<Mat3A> = motion.rest.iter().map(|rest| rest.matrix3.inverse()).collect();

    let hips = character.bones[&Bone::Hips];
    let parents = &character.hierarchy.parents;
    let carried = |joint: usize| joint == hips || plan.leaders.parents[joint] != parents[joint];
    let keyed = (0..parents.len()).filter(|joint| plan.drives[*joint].is_some() || carried(*joint));
    let mut keys: Vec<(usize, Vec<Quat>, Vec<Vec3>)> =
        keyed.map(|joint| (joint, Vec::new(), Vec::new())).collect();
    // Each takes its joint from the rest pose to the present one, in the model's space.
    let mut moves = vec![Affine3A::IDENTITY; parents.len()];
    for (moment, pelvis) in moments.iter().zip(travel) {
        let pose = pose_at(moment);
        for &joint in &plan.leaders.order {
            let led = plan.leaders.parents[joint].map_or(Affine3A::IDENTITY, |leader| moves[leader]);
            let turn = plan.drives[joint]
                .map_or(led.matrix3, |drive| Mat3A::from_quat(turn(plan, &drive, &pose, &from_rest)));
            let pivot =
                if joint == hips { character.pelvis(&character.rest) } else { character.position(joint) };
            let place = if joint == hips { pelvis } else { led.transform_point3(pivot) };
            moves[joint] = Affine3A { matrix3: turn, translation: (place - turn * pivot).into() };
        }
        let model = |joint: usize| moves[joint] * character.rest[joint];
        for (joint, rotations, translations) in &mut keys {
            let rest = &character.raw.joints[*joint];
            let local =
                parents[*joint].map_or(Affine3A::IDENTITY, |parent| model(parent).inverse()) * model(*joint);
            let linear = local.matrix3 * Mat3A::from_diagonal(rest.scale.recip());
            // A joint that is scaled to nothing has no pose to find.
            let sound = linear.is_finite() && local.is_finite();
            let rotation = if sound { rotation_of(linear) } else { rest_rotation(rest) };
            let flipped = rotations.last().is_some_and(|last| last.dot(rotation) < 0.0);
            rotations.push(if flipped { -rotation } else { rotation });
            if carried(*joint) {
                translations.push(if sound { local.translation.into() } else { rest.translation });
            }
        }
    }

    let times = Vec::from_iter(moments.iter().map(|moment| moment.time));
    let mut tracks = Vec::new();
    for (joint, rotations, translations) in keys {
        tracks.push(RawTrack::new(joint, times.clone(), RawValues::Rotation(rotations)));
        if !translations.is_empty() {
            tracks.push(RawTrack::new(joint, times.clone(), RawValues::Translation(translations)));
        }
    }
    let root = clip.root.iter().map(|key| RootKey::new(key.time, plan.space * key.position * scale, key.yaw));
    Ok(RawClip {
        name: clip.name.clone(),
        start: clip.start,
        tracks,
        additive: false,
        events: clip.events.clone(),
        root: root.collect(),
    })
}

fn turn(plan: &Plan, drive: &Drive, pose: &[Affine3A], from_rest: &[Mat3A]) -> Quat {
    let [first, second] = drive.from.map(|joint| rotation_of(pose[joint].matrix3 * from_rest[joint]));
    let turn = plan.space * slerp(first, second, drive.between) * plan.space.inverse() * drive.offset;
    // Twist joints and position channels bend a limb away from where its own turn points it.
    let aimed = drive.aim.and_then(|(direction, tip)| {
        let wanted = plan.space * Vec3::from(pose[tip].translation - pose[drive.from[0]].translation);
        let own = (turn * direction).normalize();
        // The halfway form stays exact for the tiny angles that are usual here.
        let halfway = (own + wanted.try_normalize()?).try_normalize()?;
        Some(Quat::from_vec4(own.cross(halfway).extend(own.dot(halfway))) * turn)
    });
    aimed.unwrap_or(turn).normalize()
}

/// Where the character's pelvis is in each pose. Distances scale with the legs, so that feet stay planted.
fn travel(
    character: &Rig<'_>,
    motion: &Rig<'_>,
    plan: &Plan,
    scale: f32,
    poses: impl Iterator<Item = Vec<Affine3A>>,
    in_place: bool,
) -> Vec<Vec3> {
    let up = plan.up;
    let motion_up = plan.space.inverse() * plan.up;
    let (path, mut footings): (Vec<Vec3>, Vec<f32>) =
        poses.map(|pose| (motion.pelvis(&pose), motion.footing(&pose, motion_up))).unzip();
    let (start, ground) = if motion.is_modelled() {
        (motion.pelvis(&motion.rest), motion.footing(&motion.rest, motion_up))
    } else {
        footings.sort_by(f32::total_cmp);
        (path[0], footings[(footings.len() as f32 * GROUNDED) as usize])
    };
    let home = character.pelvis(&character.rest).reject_from_normalized(up)
        + up * character.footing(&character.rest, up);
    let place = |pelvis: &Vec3| {
        let away =
            if in_place { Vec3::ZERO } else { (plan.space * (pelvis - start)).reject_from_normalized(up) };
        home + (away + up * (pelvis.dot(motion_up) - ground)) * scale
    };
    path.iter().map(place).collect()
}

/// Those of all keys, and more where they are sparse. Not empty.
fn key_moments(sampler: &ClipSampler<'_>, joints: usize, duration: f32) -> impl Iterator<Item = Moment> {
    let curves = (0..joints).flat_map(|joint| Property::ALL.map(|property| sampler.curve(joint, property)));
    let mut keys = moments(curves.flatten());
    keys.push(duration.max(0.0).into());
    settle(&mut keys);
    let mut before = 0.0;
    keys.into_iter().flat_map(move |key| {
        let from = std::mem::replace(&mut before, key.time);
        let pieces = ((key.time - from) * KEYS_A_SECOND - 0.01).ceil().min(MOST_BETWEEN_KEYS);
        (1..pieces as u16)
            .map(move |piece| Moment::from(from + (key.time - from) * (f32::from(piece) / pieces)))
            .chain([key])
    })
}
