//! Where a retargeted character's joints end up.

use throng::asset::{BakeOptions, Interpolation, RawCharacter, RawJoint, RetargetOptions};
use throng::glam::{Affine3A, Quat, Vec3, vec3};
use throng::internal::{Cpu, Palettes, pose};
use throng::{ClipEvent, Layer, Layers};

use crate::*;

/// Every joint's model transform.
pub fn posed(
    character: &RawCharacter,
    motion: &RawCharacter,
    options: &RetargetOptions,
    time: f32,
) -> Vec<Affine3A> {
    let mut raw = character.clone();
    raw.clips = character.retarget(motion, options).unwrap().clips;
    let mut bake = BakeOptions::default();
    bake.joint_matrices = true;
    let baked = raw.bake(&bake).unwrap();
    let mut palettes = Palettes::new(&baked, 1).unwrap();
    pose(Cpu::Scalar, &baked, &[Layers::new(&[Layer::new(0, time, 1.0)]).unwrap()], &mut palettes).unwrap();
    baked.joints().map(|(joint, _)| palettes.agent(0)[baked.joint_matrix(joint).unwrap()].into()).collect()
}

/// Half as long in the leg as the performer, with arms of 0.5 that hang in an A.
fn short() -> RawCharacter {
    body(&UNREAL, 0.25, vec3(0.3, -0.4, 0.0))
}

/// Checks the end of the performance on a [`short`] body, which `space` has moved.
#[track_caller]
fn assert_finale(character: &RawCharacter, motion: &RawCharacter, space: Affine3A) {
    let pose = posed(character, motion, &RetargetOptions::default(), 1.0);
    for (joint, expected) in [
        (0, vec3(0.0, 0.85, 1.0)),
        (FOOT, vec3(0.1, 0.85, 1.5)),
        (FOOT + 1, vec3(0.1, 1.0, 1.6)),
        (FOOT + 8, vec3(-0.1, 0.35, 1.0)),
        (FOREARM, vec3(0.7, 1.35, 1.0)),
        (HAND, vec3(0.7, 1.35, 1.5)),
        (HAND + 8, vec3(-1.2, 1.35, 1.0)),
    ] {
        let found = space.inverse().transform_point3(pose[joint].translation.into());
        assert!(found.distance(expected) < 1e-3, "joint {joint} is at {found}, not {expected}");
    }
}

/// Hangs the body from a new root.
fn wrap(raw: &mut RawCharacter, scale: f32, rotation: Quat) -> Affine3A {
    let mut root = RawJoint::new("Armature", None, Vec3::ZERO);
    root.scale = Vec3::splat(scale);
    root.rotation = rotation;
    raw.joints[0].parent = Some(raw.joints.len());
    raw.joints.push(root);
    Affine3A::from_scale_rotation_translation(Vec3::splat(scale), rotation, Vec3::ZERO)
}

#[test]
fn limbs_point_alike_and_travel_scales_with_the_legs() {
    assert_finale(&short(), &performer(&MIXAMO), Affine3A::IDENTITY);
    let mut options = RetargetOptions::default();
    options.in_place = true;
    let pose = posed(&short(), &performer(&MIXAMO), &options, 0.75);
    assert!(pose[0].translation.distance(vec3(0.0, 0.725, 0.0).into()) < 1e-4);
    assert!(pose[HEAD].z_axis.distance(vec3(1.0, 0.0, 1.0).normalize().into()) < 1e-3);
}

#[test]
fn units_facing_and_up_do_not_matter() {
    let mut character = short();
    let mut motion = performer(&MIXAMO);
    let space = wrap(&mut character, 0.01, Quat::from_rotation_y(180_f32.to_radians()));
    wrap(&mut motion, 2.54, Quat::from_rotation_x(90_f32.to_radians()));
    assert_finale(&character, &motion, space);
}

#[test]
fn joints_own_axes_do_not_matter() {
    let mut character = short();
    let axes = |joint: usize| Quat::from_scaled_axis(vec3(1.0, joint as f32, -2.0));
    for (index, joint) in character.joints.iter_mut().enumerate() {
        let parent = joint.parent.map_or(Quat::IDENTITY, axes).inverse();
        joint.translation = parent * joint.translation;
        joint.rotation = parent * axes(index);
    }
    assert_finale(&character, &performer(&MIXAMO), Affine3A::IDENTITY);
}

#[test]
fn a_foot_that_hangs_from_the_root_stays_on_its_leg() {
    let mut character = short();
    wrap(&mut character, 1.0, Quat::IDENTITY);
    character.joints[FOOT].parent = character.joints[0].parent;
    character.joints[FOOT].translation = vec3(0.1, 0.1, 0.0);
    assert_finale(&character, &performer(&MIXAMO), Affine3A::IDENTITY);
}

#[test]
fn a_capture_whose_legs_are_spread_at_rest_puts_its_feet_flat() {
    let mut motion = performer(&MIXAMO);
    let spread = Quat::from_rotation_z(20_f32.to_radians());
    for joint in SHIN..=FOOT + 1 {
        motion.joints[joint].translation = spread * motion.joints[joint].translation;
    }
    motion.clips[0].tracks[1].values = RawValues::Rotation(vec![spread.inverse(); 2]);
    let foot = posed(&short(), &motion, &RetargetOptions::default(), 0.0)[FOOT];
    assert!(foot.abs_diff_eq(Affine3A::from_translation(vec3(0.1, 0.1, 0.0)), 1e-3), "{foot}");
}

#[test]
fn a_rest_pose_that_does_not_stand_gives_way_to_the_first_frame() {
    let mut motion = performer(&MIXAMO);
    let flip = Quat::from_rotation_z(180_f32.to_radians());
    motion.clips[0].tracks.push(RawTrack::new(
        THIGH + 8,
        vec![0.0],
        RawValues::Rotation(vec![Quat::IDENTITY]),
    ));
    motion.joints[THIGH].rotation = flip;
    motion.joints[THIGH + 8].rotation = flip;
    assert_finale(&short(), &motion, Affine3A::IDENTITY);
    assert!(short().retarget(&motion, &Default::default()).unwrap().warnings[0].contains("first frame"));
}

#[test]
fn a_longer_spine_shares_the_bend() {
    let mut character = short();
    let mut motion = performer(&MIXAMO);
    // Its links' middles are at 1/4, 5/8 and 7/8 of the spine, and the performer's at 1/4 and 3/4.
    character.joints.push(RawJoint::new("spine_extra", Some(1), Vec3::Y * 0.1));
    character.joints[2].parent = Some(21);
    character.joints[2].translation = Vec3::Y * 0.1;
    let bow = |joint| RawTrack::new(joint, vec![0.0], RawValues::Rotation(vec![Quat::from_rotation_x(0.4)]));
    motion.clips[0].tracks = vec![bow(1), bow(2)];
    let pose = posed(&character, &motion, &RetargetOptions::default(), 0.0);
    for (joint, angle) in [(1, 0.3_f32), (21, 0.6), (2, 0.8)] {
        assert!((pose[joint].y_axis.z - angle.sin()).abs() < 1e-3, "{joint}: {}", pose[joint]);
    }
}

#[test]
fn steps_stay_steps_and_events_come_along() {
    let mut motion = performer(&MIXAMO);
    motion.clips[0].tracks[3].interpolation = Interpolation::Step;
    motion.clips[0].events.push(ClipEvent::new("kick", 0.9));
    let gaze = |time| posed(&short(), &motion, &RetargetOptions::default(), time)[HEAD].z_axis.x;
    assert!(gaze(0.999).abs() < 1e-3);
    assert!(gaze(1.0) > 0.999);
    assert_eq!(
        short().retarget(&motion, &Default::default()).unwrap().clips[0].events,
        motion.clips[0].events
    );
}

#[test]
fn a_collapsed_or_broken_skeleton_gives_sound_clips_or_an_error() {
    for (joint, scale) in [(0, 0.0), (ARM, 0.0), (0, -1.0), (THIGH, 1e-30)] {
        let mut odd = performer(&MIXAMO);
        odd.joints[joint].scale = Vec3::splat(scale);
        for (character, motion) in [(&odd, &performer(&UNREAL)), (&short(), &odd)] {
            assert!(
                posed(character, motion, &RetargetOptions::default(), 0.7).iter().all(Affine3A::is_finite)
            );
        }
    }
    let message =
        |motion: &RawCharacter| short().retarget(motion, &Default::default()).unwrap_err().to_string();
    assert_eq!(message(&short()), "the motion has no clip");
    let mut motion = performer(&MIXAMO);
    motion.clips[0].tracks[0].joint = 99;
    assert!(message(&motion).starts_with("the motion: track 0"));
    motion.joints[0].parent = Some(HEAD);
    assert!(message(&motion).ends_with("is its own ancestor"));
}

#[test]
fn limbs_that_a_clip_collapses_are_a_warning() {
    let mut motion = performer(&MIXAMO);
    let collapse = |joint| RawTrack::new(joint, vec![0.0], RawValues::Translation(vec![Vec3::ZERO]));
    motion.clips[0].tracks.extend((1..21).map(collapse));
    assert!(short().retarget(&motion, &Default::default()).unwrap().warnings[0].contains("limbs collapse"));
}
