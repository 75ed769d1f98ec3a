//! Finding bones where the names say nothing, or too little.

use throng::asset::FoundBones;

use crate::*;

fn joint_of(found: &FoundBones, bone: &str) -> Option<usize> {
    found.character.iter().find(|found| found.bone == bone).map(|found| found.joint)
}

fn nameless() -> RawCharacter {
    body(&ODD, 0.45, Vec3::X * 0.27)
}

#[test]
fn a_body_is_matched_joint_for_joint_by_its_shape_alone() {
    let made = nameless().retarget(&performer(&ODD), &Default::default()).unwrap();
    assert_eq!(made.pairs, Vec::from_iter((0..21).map(|joint| (joint, joint))));
    assert_eq!(made.warnings, [""; 0]);
    assert_eq!(joint_of(&made.bones, "left_forearm"), Some(FOREARM));
}

#[test]
fn the_toes_tell_left_from_right_and_without_them_it_says_so() {
    let mut backwards = nameless();
    backwards.joints.iter_mut().for_each(|joint| joint.translation.z *= -1.0);
    let found = backwards.find_bones().unwrap();
    assert_eq!((joint_of(&found, "right_thigh"), found.doubts.len()), (Some(THIGH), 0));

    backwards.joints.iter_mut().for_each(|joint| joint.translation.z = 0.0);
    let found = backwards.find_bones().unwrap();
    assert_eq!(found.doubts, ["nothing tells left from right, so \"x1\" is taken for left_thigh"]);

    let mirrored = body(&Names { sides: ["r", "l"], ..UNREAL }, 0.45, Vec3::X * 0.27).find_bones().unwrap();
    assert_eq!(
        mirrored.doubts,
        ["the toes point against the names' sides, so \"thigh_r\" is taken for left_thigh"]
    );
}

#[test]
fn a_second_pair_of_arms_is_named_in_a_warning() {
    let mut raw = nameless();
    for first in [ARM - 1, ARM + 7] {
        for joint in first..first + 4 {
            let parent = if joint == first { 1 } else { raw.joints.len() - 1 };
            let rise = if joint == first { 0.19 } else { 0.0 };
            let copy = &raw.joints[joint];
            raw.joints.push(RawJoint::new(
                format!("{}b", copy.name),
                Some(parent),
                copy.translation + Vec3::Y * rise,
            ));
        }
    }
    let warnings = raw.retarget(&performer(&MIXAMO), &Default::default()).unwrap().warnings;
    let names_both =
        |line: &String| ["left_upper_arm", "\"x6\"", "\"x6b\""].iter().all(|word| line.contains(word));
    assert!(warnings.iter().any(names_both), "{warnings:?}");
}

#[test]
fn a_declared_humanoid_takes_the_place_of_the_search() {
    let mut raw = body(&UNREAL, 0.45, Vec3::X * 0.27);
    let declared = [
        ("hips", 0),
        ("spine", 1),
        ("chest", 2),
        ("leftUpperLeg", SHIN),
        ("leftThumbMetacarpal", HAND),
        ("jaw", HEAD),
    ];
    raw.humanoid = declared.map(|(name, joint)| (name.to_owned(), joint)).into();
    let found = raw.find_bones().unwrap().character;
    let found = Vec::from_iter(found.iter().map(|found| (&*found.bone, found.joint)));
    assert_eq!(found, [("hips", 0), ("chest", 2), ("left_thigh", SHIN), ("left_thumb_1", HAND)]);

    raw.humanoid[0].1 = 99;
    let error = raw.retarget(&performer(&MIXAMO), &Default::default()).unwrap_err().to_string();
    assert_eq!(error, "the character: the humanoid bone \"hips\" is joint 99, which does not exist");
}

#[test]
fn the_largest_trees_are_searched_quickly_and_are_no_bodies() {
    let parents: [fn(usize) -> usize; 4] =
        [|joint| joint - 1, |_| 0, |joint| (joint - 1) / 2, |joint| (joint - 1) / 7];
    for parent in parents {
        let mut raw = RawCharacter::default();
        raw.joints
            .extend((0..16_384).map(|joint| RawJoint::new("", (joint > 0).then(|| parent(joint)), Vec3::Y)));
        let start = std::time::Instant::now();
        assert_eq!(raw.find_bones().unwrap().character, []);
        assert!(start.elapsed().as_secs() < 10);
    }
}

#[test]
fn a_stride_that_no_skin_can_undo_is_a_warning() {
    let mut raw = nameless();
    raw.joints[THIGH].rotation = Quat::from_rotation_x(-0.5);
    let doubts = raw.find_bones().unwrap().doubts;
    assert_eq!(doubts, ["\"x3\" and \"y3\" are not side by side, but that pose is taken for the rest pose"]);
}
