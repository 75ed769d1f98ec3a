//! The joints and their rest pose: an A-pose with straight limbs, in which no joint is rotated.

use throng::asset::{RawJoint, RawSkin};
use throng::glam::{Affine3A, Quat, Vec3, vec3};

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const SPINE1: usize = 2;
pub const SPINE2: usize = 3;
pub const NECK: usize = 4;
pub const HEAD: usize = 5;

// The left side. `Side::joint` finds the counterparts on the right.
pub const UP_LEG: usize = 6;
pub const LEG: usize = 7;
pub const FOOT: usize = 8;
pub const TOE: usize = 9;
pub const SHOULDER: usize = 10;
pub const ARM: usize = 11;
pub const FOREARM: usize = 12;
pub const HAND: usize = 13;

const JOINTS_A_SIDE: usize = 23;
pub const JOINT_COUNT: usize = UP_LEG + 2 * JOINTS_A_SIDE;

pub const THIGH_LENGTH: f32 = 0.42;
pub const SHIN_LENGTH: f32 = 0.41;
pub const ANKLE: Vec3 = vec3(0.088, 0.085, -0.01);
/// The joint of the toes, from the ankle.
pub const BALL: Vec3 = vec3(0.0, -0.07, 0.125);
/// The back edge of the sole, from the ankle.
pub const HEEL: Vec3 = vec3(0.0, -ANKLE.y, -0.069);

// Distances down the arm from the shoulder's pivot.
pub const ELBOW: f32 = 0.28;
pub const WRIST: f32 = 0.525;

/// A straight finger, in the space of [`arm_space`].
pub struct Finger {
    name: &'static str,
    pub knuckle: Vec3,
    /// From the knuckle to the tip.
    pub reach: Vec3,
}

/// The thumb, then the fingers from front to back.
pub const FINGERS: [Finger; 5] = [
    Finger { name: "Thumb", knuckle: vec3(-0.006, -0.548, 0.018), reach: vec3(-0.02, -0.082, 0.062) },
    Finger { name: "Index", knuckle: vec3(0.0, -0.617, 0.031), reach: vec3(0.0, -0.085, 0.009) },
    Finger { name: "Middle", knuckle: vec3(0.002, -0.62, 0.0105), reach: vec3(0.0, -0.092, 0.002) },
    Finger { name: "Ring", knuckle: vec3(0.001, -0.617, -0.0105), reach: vec3(0.0, -0.086, -0.004) },
    Finger { name: "Pinky", knuckle: vec3(-0.002, -0.611, -0.03), reach: vec3(0.0, -0.07, -0.01) },
];

/// Where a finger's joints lie, as fractions of its reach.
pub const PHALANGES: [f32; 3] = [0.0, 0.45, 0.73];

/// The joint `phalanx` of the left hand's `finger`, an index into [`FINGERS`].
pub const fn finger_joint(finger: usize, phalanx: usize) -> usize {
    HAND + 1 + 3 * finger + phalanx
}

/// The rotation from a hanging left arm to the one of the rest pose.
pub fn arm_spread() -> Quat {
    Quat::from_rotation_z(42f32.to_radians())
}

/// The transform to the rest pose from the space in which the left arm is described. There it hangs
/// down -Y from the origin, with its palm towards -X and its thumb towards +Z.
pub fn arm_space() -> Affine3A {
    Affine3A::from_rotation_translation(arm_spread(), vec3(0.172, 1.398, -0.015))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// This side's counterpart of a joint on the left. A joint of the spine is its own.
    pub fn joint(self, left: usize) -> usize {
        if self == Self::Right && left >= UP_LEG { left + JOINTS_A_SIDE } else { left }
    }

    /// This side's counterpart of a point on the left.
    pub fn point(self, left: Vec3) -> Vec3 {
        if self == Self::Right { left.with_x(-left.x) } else { left }
    }

    /// This side's counterpart of a rotation on the left.
    pub fn rotation(self, left: Quat) -> Quat {
        if self == Self::Right { Quat::from_xyzw(left.x, -left.y, -left.z, left.w) } else { left }
    }
}

struct Joint {
    name: String,
    parent: Option<usize>,
    /// In the character's space.
    position: Vec3,
}

/// The hierarchy, parents first.
pub struct Skeleton(Vec<Joint>);

impl Skeleton {
    pub fn new() -> Self {
        let arm = |point| arm_space().transform_point3(point);
        let knee = ANKLE + Vec3::Y * SHIN_LENGTH;
        let mut joints = Vec::from(
            [
                ("Hips", None, vec3(0.0, 0.97, -0.01)),
                ("Spine", Some(HIPS), vec3(0.0, 1.06, -0.01)),
                ("Spine1", Some(SPINE), vec3(0.0, 1.17, -0.015)),
                ("Spine2", Some(SPINE1), vec3(0.0, 1.29, -0.02)),
                ("Neck", Some(SPINE2), vec3(0.0, 1.47, -0.02)),
                ("Head", Some(NECK), vec3(0.0, 1.555, -0.005)),
                ("LeftUpLeg", Some(HIPS), knee + Vec3::Y * THIGH_LENGTH),
                ("LeftLeg", Some(UP_LEG), knee),
                ("LeftFoot", Some(LEG), ANKLE),
                ("LeftToeBase", Some(FOOT), ANKLE + BALL),
                ("LeftShoulder", Some(SPINE2), vec3(0.035, 1.42, -0.01)),
                ("LeftArm", Some(SHOULDER), arm(Vec3::ZERO)),
                ("LeftForeArm", Some(ARM), arm(Vec3::NEG_Y * ELBOW)),
                ("LeftHand", Some(FOREARM), arm(Vec3::NEG_Y * WRIST)),
            ]
            .map(|(name, parent, position)| Joint { name: name.into(), parent, position }),
        );
        for finger in &FINGERS {
            for (phalanx, along) in PHALANGES.into_iter().enumerate() {
                joints.push(Joint {
                    name: format!("LeftHand{}{}", finger.name, phalanx + 1),
                    parent: Some(if phalanx == 0 { HAND } else { joints.len() - 1 }),
                    position: arm(finger.knuckle + finger.reach * along),
                });
            }
        }
        for left in UP_LEG..joints.len() {
            joints.push(Joint {
                name: joints[left].name.replace("Left", "Right"),
                parent: joints[left].parent.map(|parent| Side::Right.joint(parent)),
                position: Side::Right.point(joints[left].position),
            });
        }
        Self(joints)
    }

    /// Where a joint rests, in the character's space.
    pub fn position(&self, joint: usize) -> Vec3 {
        self.0[joint].position
    }

    pub fn raw_joints(&self) -> Vec<RawJoint> {
        let raw = |joint: &Joint| {
            let origin = joint.parent.map_or(Vec3::ZERO, |parent| self.position(parent));
            RawJoint::new(&joint.name, joint.parent, joint.position - origin)
        };
        self.0.iter().map(raw).collect()
    }

    pub fn raw_skin(&self) -> RawSkin {
        let mut skin = RawSkin::default();
        skin.joints = (0..JOINT_COUNT).collect();
        skin.inverse_binds = self.0.iter().map(|joint| Affine3A::from_translation(-joint.position)).collect();
        skin
    }
}
