//! One pose, and the controls that set it: angles for the spine and arms, targets for the feet.

use throng::glam::{EulerRot, Mat3, Quat, Vec3};

use super::skeleton::{
    ARM, FINGERS, FOOT, FOREARM, HAND, HEAD, HIPS, JOINT_COUNT, LEG, NECK, SHIN_LENGTH, SHOULDER, SPINE,
    SPINE1, SPINE2, Side, Skeleton, THIGH_LENGTH, TOE, UP_LEG, arm_spread, finger_joint,
};

/// A rotation in degrees: `pitch` tips the top forward, `yaw` turns the front to the left, and `roll`
/// lifts the left side.
pub fn turn(pitch: f32, yaw: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), roll.to_radians())
}

/// The trunk. Rotations are in the character's space, so the head can hold still above a moving chest.
pub struct Trunk {
    /// Of the hips, from where they rest.
    pub shift: Vec3,
    pub pelvis: Quat,
    pub chest: Quat,
    pub head: Quat,
}

/// An arm, in degrees from hanging straight with the palm inward.
#[derive(Clone, Copy, Default)]
pub struct Arm {
    /// Lifts the collarbone.
    pub shrug: f32,
    /// Forward.
    pub swing: f32,
    /// Away from the body.
    pub spread: f32,
    /// Outward, about the upper arm.
    pub twist: f32,
    pub elbow: f32,
    /// Turns the palm towards the back.
    pub pronation: f32,
    /// Tilts the hand towards the thumb.
    pub wrist: f32,
    /// Bends each joint of the fingers.
    pub curl: f32,
    /// Between neighbouring fingers.
    pub splay: f32,
}

/// Where a left foot should be, in the character's space.
#[derive(Clone, Copy)]
pub struct Foot {
    pub ankle: Vec3,
    /// Lifts the heel.
    pub pitch: f32,
    /// Points the toes outward.
    pub yaw: f32,
    /// Bends the toes up.
    pub toes: f32,
}

pub struct Pose {
    pub hips: Vec3,
    /// Each relative to the joint's parent.
    pub rotations: [Quat; JOINT_COUNT],
}

impl Pose {
    /// Limbs are given left first, and the right ones as their reflections on the left.
    pub fn new(skeleton: &Skeleton, trunk: &Trunk, arms: [Arm; 2], feet: [Foot; 2]) -> Self {
        let hips = skeleton.position(HIPS) + trunk.shift;
        let mut pose = Self { hips, rotations: [Quat::IDENTITY; JOINT_COUNT] };
        pose.rotations[HIPS] = trunk.pelvis;
        let share =
            |from: Quat, to: Quat, joints: f32| Quat::IDENTITY.slerp(from.inverse() * to, 1.0 / joints);
        for joint in [SPINE, SPINE1, SPINE2] {
            pose.rotations[joint] = share(trunk.pelvis, trunk.chest, 3.0);
        }
        for joint in [NECK, HEAD] {
            pose.rotations[joint] = share(trunk.chest, trunk.head, 2.0);
        }
        for ((side, arm), foot) in Side::BOTH.into_iter().zip(arms).zip(feet) {
            pose.set_arm(side, arm);
            pose.set_leg(skeleton, side, foot);
        }
        pose
    }

    fn set(&mut self, side: Side, joint: usize, rotation: Quat) {
        self.rotations[side.joint(joint)] = side.rotation(rotation);
    }

    fn set_arm(&mut self, side: Side, arm: Arm) {
        let rest = arm_spread();
        // The collarbone follows a little of the swing.
        let collarbone = turn(0.0, -0.12 * arm.swing, arm.shrug);
        let upper = turn(-arm.swing, 0.0, arm.spread) * turn(0.0, arm.twist, 0.0);
        self.set(side, SHOULDER, collarbone);
        self.set(side, ARM, collarbone.inverse() * upper * rest.inverse());

        let mut bend = |joint, rotation: Quat| self.set(side, joint, rest * rotation * rest.inverse());
        // The elbow and the wrist share the twist, so that neither pinches.
        let half_twist = turn(0.0, -arm.pronation / 2.0, 0.0);
        bend(FOREARM, turn(-arm.elbow, 0.0, 0.0) * half_twist);
        bend(HAND, half_twist * turn(-arm.wrist, 0.0, 0.0));
        for (phalanx, share) in [0.2, 0.55, 0.6].into_iter().enumerate() {
            bend(finger_joint(0, phalanx), turn(share * arm.curl, 0.0, -0.16 * arm.curl));
        }
        for finger in 1..FINGERS.len() {
            // A relaxed hand closes further towards the little finger.
            let curl = arm.curl * (0.7 + 0.12 * finger as f32);
            bend(finger_joint(finger, 0), turn((finger as f32 - 2.5) * arm.splay, 0.0, -curl));
            bend(finger_joint(finger, 1), turn(0.0, 0.0, -1.3 * curl));
            bend(finger_joint(finger, 2), turn(0.0, 0.0, -0.8 * curl));
        }
    }

    /// Two-bone inverse kinematics by the law of cosines. A target out of reach straightens the leg.
    fn set_leg(&mut self, skeleton: &Skeleton, side: Side, foot: Foot) {
        let pelvis = side.rotation(self.rotations[HIPS]);
        let hip = side.point(self.hips) + pelvis * (skeleton.position(UP_LEG) - skeleton.position(HIPS));
        let (up, distance) = (hip - foot.ankle).normalize_and_length();
        let angle = |a: f32, b: f32, opposite: f32| {
            ((a * a + b * b - opposite * opposite) / (2.0 * a * b)).clamp(-1.0, 1.0).acos()
        };
        let at_hip = angle(THIGH_LENGTH, distance, SHIN_LENGTH);
        let at_ankle = angle(SHIN_LENGTH, distance, THIGH_LENGTH);

        // The knee turns out half as far as the toes.
        let hinge = (turn(0.0, foot.yaw / 2.0, 0.0) * Vec3::X).reject_from(up).normalize();
        let aim = Quat::from_mat3(&Mat3::from_cols(hinge, up, hinge.cross(up)));
        let thigh = aim * Quat::from_rotation_x(-at_hip);
        let knee = Quat::from_rotation_x(at_hip + at_ankle);
        self.set(side, UP_LEG, pelvis.inverse() * thigh);
        self.set(side, LEG, knee);
        self.set(side, FOOT, (thigh * knee).inverse() * turn(foot.pitch, foot.yaw, 0.0));
        self.set(side, TOE, turn(-foot.toes, 0.0, 0.0));
    }
}
