//! How seven families of rigs name their joints, and what they add to a body.

use throng::glam::{Vec3, vec3};

use crate::disguise::Disguise;

// The built-in joints. Those of a side are the left's, and the right's are `SIDE` further on.
pub const HIPS: usize = 0;
const SPINE: usize = 1;
pub const MID_SPINE: usize = 2;
const CHEST: usize = 3;
const NECK: usize = 4;
const HEAD: usize = 5;
pub const THIGH: usize = 6;
const SHIN: usize = 7;
pub const FOOT: usize = 8;
const TOE: usize = 9;
pub const COLLAR: usize = 10;
pub const ARM: usize = 11;
pub const FOREARM: usize = 12;
const HAND: usize = 13;
pub const SIDE: usize = 23;

/// `#` stands for a side, `@` for a finger and `%` for a phalanx.
pub struct Convention {
    pub name: &'static str,
    /// From the hips to the head, and then from the thigh to the toe and from the collar bone to the hand.
    joints: &'static str,
    finger: &'static str,
    fingers: &'static str,
    phalanges: [&'static str; 3],
    sides: [&'static str; 2],
    /// These change the tree: once, and for each side with the offset of its joints.
    trunk: fn(&mut Disguise),
    side: fn(&mut Disguise, usize),
}

impl Convention {
    pub fn apply(&self, rig: &mut Disguise) {
        let names = Vec::from_iter(self.joints.split(',').map(str::trim));
        for (joint, name) in rig.raw.joints.iter_mut().zip(&names[..THIGH]) {
            joint.name = (*name).into();
        }
        (self.trunk)(rig);
        for (side, offset) in self.sides.into_iter().zip([0, SIDE]) {
            let fingers = self.fingers.split(' ').flat_map(|finger| {
                self.phalanges.map(|phalanx| self.finger.replace('@', finger).replace('%', phalanx))
            });
            let names = names[THIGH..].iter().map(|name| (*name).to_owned()).chain(fingers);
            rig.raw.joints[THIGH + offset..]
                .iter_mut()
                .zip(names)
                .for_each(|(joint, name)| joint.name = name);
            (self.side)(rig, offset);
            rig.raw.joints.iter_mut().for_each(|joint| joint.name = joint.name.replace('#', side));
        }
    }
}

fn knuckles(side: usize) -> impl Iterator<Item = usize> {
    (0..5).map(move |finger| HAND + side + 1 + 3 * finger)
}

/// Ends each finger and the foot with a joint that moves nothing.
fn tips(rig: &mut Disguise, side: usize, suffix: &str) {
    for last in knuckles(side).map(|knuckle| knuckle + 2).chain([TOE + side]) {
        let bone = rig.places[last] - rig.places[last - 1];
        let place = rig.places[last] + if last == TOE + side { Vec3::Z * 0.06 } else { bone };
        rig.control(&format!("{}{suffix}", rig.raw.joints[last].name), Some(last), place);
    }
}

fn root(rig: &mut Disguise, name: &str) -> usize {
    let root = rig.control(name, None, Vec3::ZERO);
    rig.hang(HIPS, root);
    root
}

/// A strand of hair or of a skirt.
fn strand(rig: &mut Disguise, name: &str, parent: usize, start: Vec3, link: Vec3) {
    let first = rig.add(name, parent, start);
    (1..4).fold(first, |parent, index| rig.add(&format!("{name}{index}"), parent, link));
}

fn outward(side: usize) -> Vec3 {
    vec3(if side == 0 { 1.0 } else { -1.0 }, 1.0, 1.0)
}

pub const CONVENTIONS: [Convention; 7] = [
    Convention {
        name: "Mixamo",
        joints: "Hips, Spine, Spine1, Spine2, Neck, Head, #UpLeg, #Leg, #Foot, #ToeBase, #Shoulder, #Arm, #ForeArm, #Hand",
        finger: "#Hand@%",
        fingers: "Thumb Index Middle Ring Pinky",
        phalanges: ["1", "2", "3"],
        sides: ["Left", "Right"],
        trunk: |rig| {
            rig.control("HeadTop_End", Some(HEAD), vec3(0.0, 1.75, 0.02));
        },
        side: |rig, side| tips(rig, side, "4"),
    },
    Convention {
        name: "Unreal",
        joints: "pelvis, spine_01, spine_03, spine_05, neck_01, head, thigh_#, calf_#, foot_#, ball_#, clavicle_#, \
            upperarm_#, lowerarm_#, hand_#",
        finger: "@_0%_#",
        fingers: "thumb index middle ring pinky",
        phalanges: ["1", "2", "3"],
        sides: ["l", "r"],
        trunk: |rig| {
            root(rig, "root");
            rig.above("spine_02", MID_SPINE, 0.5);
            rig.above("spine_04", CHEST, 0.5);
            rig.above("neck_02", HEAD, 0.5);
        },
        side: |rig, side| {
            for (name, end) in [("thigh", SHIN), ("calf", FOOT), ("upperarm", FOREARM), ("lowerarm", HAND)] {
                rig.beside(&format!("{name}_twist_01_#"), end + side, 0.33);
                rig.beside(&format!("{name}_twist_02_#"), end + side, 0.67);
            }
            for (name, knuckle) in
                ["index", "middle", "ring", "pinky"].into_iter().zip(knuckles(side).skip(1))
            {
                rig.above(&format!("{name}_metacarpal_#"), knuckle, 0.35);
            }
            rig.control("ik_foot_#", rig.raw.joints[HIPS].parent, rig.places[FOOT + side]);
            rig.control("ik_hand_#", rig.raw.joints[HIPS].parent, rig.places[HAND + side]);
        },
    },
    Convention {
        name: "VRoid",
        joints: "J_Bip_C_Hips, J_Bip_C_Spine, J_Bip_C_Chest, J_Bip_C_UpperChest, J_Bip_C_Neck, J_Bip_C_Head, \
            J_Bip_#_UpperLeg, J_Bip_#_LowerLeg, J_Bip_#_Foot, J_Bip_#_ToeBase, J_Bip_#_Shoulder, J_Bip_#_UpperArm, \
            J_Bip_#_LowerArm, J_Bip_#_Hand",
        finger: "J_Bip_#_@%",
        fingers: "Thumb Index Middle Ring Little",
        phalanges: ["1", "2", "3"],
        sides: ["L", "R"],
        trunk: |rig| {
            root(rig, "Root");
            strand(rig, "J_Sec_Hair", HEAD, vec3(0.0, 0.17, -0.05), vec3(0.0, -0.08, -0.04));
        },
        side: |rig, side| {
            rig.add("J_Adj_#_FaceEye", HEAD, vec3(0.03, 0.07, 0.06) * outward(side));
            rig.add("J_Sec_#_Bust1", CHEST, vec3(0.07, 0.02, 0.08) * outward(side));
            strand(rig, "J_Sec_#_Hair", HEAD, vec3(0.1, 0.12, -0.04) * outward(side), Vec3::NEG_Y * 0.25);
            strand(rig, "J_Sec_#_SkirtSide", HIPS, vec3(0.17, 0.0, 0.0) * outward(side), Vec3::NEG_Y * 0.17);
            strand(rig, "J_Sec_#_SkirtFront", THIGH + side, Vec3::Z * 0.1, Vec3::NEG_Y * 0.15);
        },
    },
    Convention {
        name: "Daz",
        joints: "hip, abdomenLower, abdomenUpper, chestUpper, neckLower, head, #ThighBend, #Shin, #Foot, #Toe, #Collar, \
            #ShldrBend, #ForearmBend, #Hand",
        finger: "#@%",
        fingers: "Thumb Index Mid Ring Pinky",
        phalanges: ["1", "2", "3"],
        sides: ["l", "r"],
        trunk: |rig| {
            let pelvis = rig.add("pelvis", HIPS, Vec3::Y * 0.02);
            [THIGH, THIGH + SIDE].into_iter().for_each(|thigh| rig.hang(thigh, pelvis));
            rig.above("chestLower", CHEST, 0.5);
            rig.above("neckUpper", HEAD, 0.5);
            rig.add("lowerJaw", HEAD, vec3(0.0, 0.01, 0.02));
        },
        side: |rig, side| {
            for (name, end) in [("#ThighTwist", SHIN), ("#ShldrTwist", FOREARM), ("#ForearmTwist", HAND)] {
                rig.above(name, end + side, 0.45);
            }
            knuckles(side).skip(1).for_each(|knuckle| rig.above("#Carpal", knuckle, 0.25));
            rig.beside("#Metatarsals", TOE + side, 0.2);
            rig.add("#Eye", HEAD, vec3(0.03, 0.07, 0.06) * outward(side));
        },
    },
    Convention {
        name: "Character Creator",
        joints: "CC_Base_Hip, CC_Base_Waist, CC_Base_Spine01, CC_Base_Spine02, CC_Base_NeckTwist01, CC_Base_Head, \
            CC_Base_#_Thigh, CC_Base_#_Calf, CC_Base_#_Foot, CC_Base_#_ToeBase, CC_Base_#_Clavicle, \
            CC_Base_#_Upperarm, CC_Base_#_Forearm, CC_Base_#_Hand",
        finger: "CC_Base_#_@%",
        fingers: "Thumb Index Mid Ring Pinky",
        phalanges: ["1", "2", "3"],
        sides: ["L", "R"],
        trunk: |rig| {
            root(rig, "CC_Base_BoneRoot");
            let pelvis = rig.add("CC_Base_Pelvis", HIPS, Vec3::ZERO);
            [THIGH, THIGH + SIDE].into_iter().for_each(|thigh| rig.hang(thigh, pelvis));
            rig.above("CC_Base_NeckTwist02", HEAD, 0.5);
        },
        side: |rig, side| {
            for (name, end) in [("Thigh", SHIN), ("Calf", FOOT), ("Upperarm", FOREARM), ("Forearm", HAND)] {
                let first = rig.beside(&format!("CC_Base_#_{name}Twist01"), end + side, 0.0);
                rig.add(
                    &format!("CC_Base_#_{name}Twist02"),
                    first,
                    (rig.places[end + side] - rig.places[first]) / 2.0,
                );
            }
            rig.add("CC_Base_#_KneeShareBone", SHIN + side, Vec3::ZERO);
            rig.add("CC_Base_#_ElbowShareBone", FOREARM + side, Vec3::ZERO);
            for (name, across) in [("Big", -0.02), ("Index", 0.0), ("Pinky", 0.03)] {
                rig.add(
                    &format!("CC_Base_#_{name}Toe1"),
                    TOE + side,
                    vec3(across, 0.0, 0.02) * outward(side),
                );
            }
        },
    },
    Convention {
        name: "Rigify",
        joints: "DEF-spine, DEF-spine.001, DEF-spine.002, DEF-spine.003, DEF-spine.004, DEF-spine.006, DEF-thigh.#, \
            DEF-shin.#, DEF-foot.#, DEF-toe.#, DEF-shoulder.#, DEF-upper_arm.#, DEF-forearm.#, DEF-hand.#",
        finger: "DEF-@.0%.#",
        fingers: "thumb f_index f_middle f_ring f_pinky",
        phalanges: ["1", "2", "3"],
        sides: ["L", "R"],
        trunk: |rig| {
            let root = root(rig, "root");
            rig.above("DEF-spine.005", HEAD, 0.5);
            let torso = rig.control("torso", Some(root), rig.places[SPINE]);
            for (name, at, limb) in [("ORG-spine", HIPS, THIGH), ("ORG-spine.003", CHEST, COLLAR)] {
                let control = rig.control(name, Some(torso), rig.places[at]);
                [limb, limb + SIDE].into_iter().for_each(|limb| rig.hang(limb, control));
            }
        },
        side: |rig, side| {
            for (name, end) in [("thigh", SHIN), ("shin", FOOT), ("upper_arm", FOREARM), ("forearm", HAND)] {
                rig.above(&format!("DEF-{name}.#.001"), end + side, 0.5);
            }
            knuckles(side).skip(1).for_each(|knuckle| rig.above("DEF-palm.#", knuckle, 0.3));
            let mut parent = rig.raw.joints[THIGH + side].parent;
            for (name, joint) in ["thigh", "shin", "foot", "toe"].into_iter().zip(THIGH..) {
                parent = Some(rig.control(&format!("ORG-{name}.#"), parent, rig.places[joint + side]));
            }
        },
    },
    Convention {
        name: "Biped",
        joints: "Bip01 Pelvis, Bip01 Spine, Bip01 Spine1, Bip01 Spine2, Bip01 Neck, Bip01 Head, Bip01 # Thigh, \
            Bip01 # Calf, Bip01 # Foot, Bip01 # Toe0, Bip01 # Clavicle, Bip01 # UpperArm, Bip01 # Forearm, Bip01 # Hand",
        finger: "Bip01 # Finger@%",
        fingers: "0 1 2 3 4",
        phalanges: ["", "1", "2"],
        sides: ["L", "R"],
        trunk: |rig| {
            let centre = rig.control("Bip01", None, rig.places[HIPS]);
            rig.hang(HIPS, centre);
            rig.control("Bip01 Footsteps", Some(centre), Vec3::ZERO);
            rig.control("Bip01 HeadNub", Some(HEAD), vec3(0.0, 1.75, 0.0));
        },
        side: |rig, side| {
            rig.hang(THIGH + side, SPINE);
            rig.hang(COLLAR + side, NECK);
            rig.beside("Bip01 # ForeTwist", HAND + side, 0.5);
            tips(rig, side, "Nub");
        },
    },
];
