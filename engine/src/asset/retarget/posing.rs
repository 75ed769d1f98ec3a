//! Puts the character into one pose of the motion.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::bone::Bone;
use super::plan::{Drive, Plan};
use super::rig::{Rig, rotation_of, swing};
use crate::curves::slerp;

/// A change to one joint, in the model's space. The joints that it leads take part, unless they have their own.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    pub joint: usize,
    pub rotation: Quat,
    pub shift: Vec3,
}

pub(super) struct Poser<'a> {
    character: &'a Rig<'a>,
    plan: &'a Plan,
    /// For each joint of the motion, the inverse of its rest pose.
    from_rest: Vec<Mat3A>,
}

impl<'a> Poser<'a> {
    pub fn new(character: &'a Rig<'a>, motion: &Rig<'_>, plan: &'a Plan) -> Self {
        Self { character, plan, from_rest: motion.rest.iter().map(|rest| rest.matrix3.inverse()).collect() }
    }

    /// Each joint's transform to the model's space, given those of the motion and the place of the pelvis.
    pub fn pose(&self, source: &[Affine3A], pelvis: Vec3, corrections: &[Correction]) -> Vec<Affine3A> {
        let character = self.character;
        let leaders = &self.plan.leaders;
        let hips = character.bones[&Bone::Hips];
        // Each takes its joint from the rest pose to the present one.
        let mut moves = vec![Affine3A::IDENTITY; leaders.parents.len()];
        let mut corrected = vec![Quat::IDENTITY; moves.len()];
        for &joint in &leaders.order {
            let (led, inherited) =
                leaders.parents[joint].map(|leader| (moves[leader], corrected[leader])).unwrap_or_default();
            let own = corrections.iter().find(|correction| correction.joint == joint);
            corrected[joint] = own.map_or(inherited, |own| own.rotation);
            let turn = match (&self.plan.drives[joint], own) {
                (Some(drive), _) => Mat3A::from_quat(corrected[joint] * self.turn(drive, source)),
                (None, Some(own)) => Mat3A::from_quat(own.rotation * inherited.inverse()) * led.matrix3,
                (None, None) => led.matrix3,
            };
            let pivot =
                if joint == hips { character.pelvis(&character.rest) } else { character.position(joint) };
            let place = if joint == hips { pelvis } else { led.transform_point3(pivot) };
            let place = place + own.map_or(Vec3::ZERO, |own| own.shift);
            moves[joint] = Affine3A { matrix3: turn, translation: (place - turn * pivot).into() };
        }
        moves.iter().zip(&character.rest).map(|(moved, rest)| *moved * *rest).collect()
    }

    fn turn(&self, drive: &Drive, source: &[Affine3A]) -> Quat {
        let space = self.plan.space;
        let turn_of = |joint: usize| rotation_of(source[joint].matrix3 * self.from_rest[joint]);
        let [first, second] = drive.from;
        let turn = if first == second {
            turn_of(first)
        } else {
            slerp(turn_of(first), turn_of(second), drive.between)
        };
        let turn = space * turn * space.inverse() * drive.offset;
        // Twist joints and position channels bend a limb away from where its own turn points it.
        let aim = drive.aim.and_then(|(direction, tip)| {
            swing(turn * direction, space * Vec3::from(source[tip].translation - source[first].translation))
        });
        (aim.unwrap_or_default() * turn).normalize()
    }
}
