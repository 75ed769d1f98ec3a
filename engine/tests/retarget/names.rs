//! The usual ways to name joints.

use crate::*;

#[test]
fn every_convention_is_matched_joint_for_joint() {
    let cmu = Names {
        trunk: ["Hips", "LowerBack", "Spine1", "Neck", "Head"],
        leg: ["#UpLeg", "#Leg", "#Foot", "#ToeBase"],
        arm: ["#Shoulder", "#Arm", "#ForeArm", "#Hand"],
        ..MIXAMO
    };
    let by_joints = Names {
        leg: ["#Hip", "#Knee", "#Ankle", "#Toes"],
        arm: ["#Collar", "#Shoulder", "#Elbow", "#Wrist"],
        ..cmu
    };
    let rigify = Names {
        trunk: ["DEF-spine", "DEF-spine.001", "DEF-spine.003", "DEF-spine.004", "DEF-spine.006"],
        leg: ["DEF-thigh.#", "DEF-shin.#", "DEF-foot.#", "DEF-toe.#"],
        arm: ["DEF-shoulder.#", "DEF-upper_arm.#", "DEF-forearm.#", "DEF-hand.#"],
        sides: ["L", "R"],
    };
    for names in [MIXAMO, UNREAL, cmu, by_joints, rigify] {
        let made = body(&UNREAL, 0.4, Vec3::X).retarget(&performer(&names), &Default::default()).unwrap();
        assert_eq!(made.pairs, Vec::from_iter((0..21).map(|joint| (joint, joint))), "{:?}", names.arm);
        assert!(made.warnings.is_empty());
    }
}

#[test]
fn fingers_skip_a_palm_bone_or_a_tip_and_a_tail_follows_its_namesake() {
    let mut character = body(&UNREAL, 0.4, Vec3::X);
    let mut motion = performer(&MIXAMO);
    for (raw, name, lengths) in [
        (&mut character, "Index#.L", [0.01, 0.08, 0.03, 0.03]),
        (&mut motion, "LeftHandIndex#", [0.09, 0.03, 0.03, 0.03]),
    ] {
        for (index, length) in lengths.into_iter().enumerate() {
            let parent = if index == 0 { HAND } else { 20 + index };
            raw.joints.push(RawJoint::new(
                name.replace('#', &(index + 1).to_string()),
                Some(parent),
                Vec3::X * length,
            ));
        }
        raw.joints.push(RawJoint::new("Tail", Some(0), Vec3::NEG_Z));
    }
    motion.clips[0].tracks[3].joint = 25;
    assert_eq!(
        character.retarget(&motion, &Default::default()).unwrap().pairs[21..],
        [(22, 21), (23, 22), (24, 23), (25, 25)]
    );
}

#[test]
fn a_skinned_mesh_is_no_bone_whatever_its_name() {
    let mut character = body(&UNREAL, 0.4, Vec3::X);
    character.joints[HAND].name = "palm".into();
    character.joints.push(RawJoint::new("Hand.L", None, Vec3::ZERO));
    let mut mesh = throng::asset::RawMesh::default();
    mesh.joint = 21;
    mesh.skin = Some(0);
    character.meshes.push(mesh);
    let made = character.retarget(&performer(&MIXAMO), &Default::default()).unwrap();
    assert!(made.pairs.contains(&(HAND, HAND)) && made.pairs.iter().all(|(joint, _)| *joint != 21));
}
