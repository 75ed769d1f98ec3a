//! Retargeting, on small rigs whose poses can be worked out by hand.

mod contacts;
mod maps;
mod names;
mod poses;
mod structure;

use throng::asset::{RawCharacter, RawClip, RawJoint, RawTrack, RawValues};
use throng::glam::{Quat, Vec3, vec3};

/// Of the trunk from the hips up, and of the left leg and arm from the trunk out. `#` stands for the side.
struct Names {
    trunk: [&'static str; 5],
    leg: [&'static str; 4],
    arm: [&'static str; 4],
    sides: [&'static str; 2],
}

const MIXAMO: Names = Names {
    trunk: ["mixamorig:Hips", "mixamorig:Spine", "mixamorig:Spine1", "mixamorig:Neck", "mixamorig:Head"],
    leg: ["mixamorig:#UpLeg", "mixamorig:#Leg", "mixamorig:#Foot", "mixamorig:#ToeBase"],
    arm: ["mixamorig:#Shoulder", "mixamorig:#Arm", "mixamorig:#ForeArm", "mixamorig:#Hand"],
    sides: ["Left", "Right"],
};

const UNREAL: Names = Names {
    trunk: ["pelvis", "spine_01", "spine_02", "neck_01", "head"],
    leg: ["thigh_#", "calf_#", "foot_#", "ball_#"],
    arm: ["clavicle_#", "upperarm_#", "lowerarm_#", "hand_#"],
    sides: ["l", "r"],
};

/// Names that say nothing.
const ODD: Names = Names {
    trunk: ["t1", "t2", "t3", "t4", "t5"],
    leg: ["#1", "#2", "#3", "#4"],
    arm: ["#5", "#6", "#7", "#8"],
    sides: ["x", "y"],
};

// The left side's joints; the right's are eight further on.
const HEAD: usize = 4;
const THIGH: usize = 5;
const SHIN: usize = 6;
const FOOT: usize = 7;
const ARM: usize = 10;
const FOREARM: usize = 11;
const HAND: usize = 12;

/// A body on the origin that faces +Z, with ankles at 0.1. Each bone of its legs is `leg` long, and
/// each of its left arm is `arm`.
fn body(names: &Names, leg: f32, arm: Vec3) -> RawCharacter {
    let mut raw = RawCharacter::default();
    for (index, name) in names.trunk.into_iter().enumerate() {
        let rise = if index == 0 { 0.1 + 2.0 * leg } else { 0.2 };
        raw.joints.push(RawJoint::new(name, index.checked_sub(1), Vec3::Y * rise));
    }
    let legs = [Vec3::X * 0.1, Vec3::NEG_Y * leg, Vec3::NEG_Y * leg, vec3(0.0, -0.1, 0.15)];
    let arms = [vec3(0.05, 0.1, 0.0), Vec3::X * 0.15, arm, arm];
    for (side, mirror) in names.sides.into_iter().zip([1.0, -1.0]) {
        for (names, offsets, mut parent) in [(names.leg, legs, 0), (names.arm, arms, 2)] {
            for (name, offset) in names.into_iter().zip(offsets) {
                raw.joints.push(RawJoint::new(
                    name.replace('#', side),
                    Some(parent),
                    offset * vec3(mirror, 1.0, 1.0),
                ));
                parent = raw.joints.len() - 1;
            }
        }
    }
    raw
}

/// In a T-pose, with legs of one. In a second it steps two forward and half up, kicks its left leg
/// level, bends its left elbow forward, and looks left.
fn performer(names: &Names) -> RawCharacter {
    let mut raw = body(names, 0.5, Vec3::X * 0.3);
    let track = |joint, values| RawTrack::new(joint, vec![0.5, 1.0], values);
    let turn = |joint, axis: Vec3| {
        track(
            joint,
            RawValues::Rotation(vec![Quat::IDENTITY, Quat::from_axis_angle(axis, 90_f32.to_radians())]),
        )
    };
    let mut clip = RawClip::default();
    clip.tracks = vec![
        track(0, RawValues::Translation(vec![vec3(5.0, 8.0, 5.0), vec3(5.0, 8.5, 7.0)])),
        turn(THIGH, Vec3::NEG_X),
        turn(FOREARM, Vec3::NEG_Y),
        turn(HEAD, Vec3::Y),
    ];
    raw.clips.push(clip);
    raw
}
