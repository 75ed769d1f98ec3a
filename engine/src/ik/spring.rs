//! Joints that lag and swing behind their clips.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::Limit;
use super::goals::Owner;
use crate::base::error::ensure;
use crate::pose::edit::Edit;
use crate::pose::probe::Probe;
use crate::{Character, JointId, Result, Transform};

/// The end of one bone, in the world.
#[derive(Clone, Copy, Debug)]
struct Bob {
    position: Vec3,
    velocity: Vec3,
    /// Where it would be without its spring.
    anchor: Vec3,
}

/// Follow-through for a tail, hair or an aerial: the end of each bone is a mass on a damped spring, which
/// pulls it to where the clips and the bones before it would have it.
///
/// Each spring is solved in closed form, so it is stable at any step. Bones keep their lengths.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spring {
    /// Swings a second; higher is stiffer. At first 3.
    pub frequency: f32,
    /// From 0 (it swings for ever) to 1 (it never overshoots). At first 0.5.
    pub damping: f32,
    /// The share of the damping that is against the air rather than against the body, and so makes it
    /// trail at a steady speed. From 0 to 1; at first 0.25.
    pub drag: f32,
    /// An acceleration in the world, which makes it sag. At first none.
    pub gravity: Vec3,
    /// The most that a joint turns by, in radians up to π. At first 1.
    pub max_angle: f32,
    /// From 0 (the clips' pose) to 1.
    pub weight: f32,
    owner: Owner,
    /// Those that it turns, then the tip.
    joints: Vec<JointId>,
    /// Empty before the first step.
    bobs: Vec<Bob>,
}

impl Spring {
    /// Springs for the joints from `root` down to the one above `tip`, except any that were baked rigid.
    ///
    /// # Errors
    /// If `tip` does not hang from `root`, or `root` was baked rigid.
    pub fn new(character: &Character, root: JointId, tip: JointId) -> Result<Self> {
        let mut joints = character.driven_between(root, tip)?;
        joints.push(tip);
        let owner = Owner::of(character);
        let bobs = Vec::new();
        Ok(Self {
            frequency: 3.0,
            damping: 0.5,
            drag: 0.25,
            gravity: Vec3::ZERO,
            max_angle: 1.0,
            weight: 1.0,
            owner,
            joints,
            bobs,
        })
    }

    /// Brings it to rest in the clips' pose: call this when the agent is teleported.
    pub fn reset(&mut self) {
        self.bobs.clear();
    }

    pub(super) fn solve(
        &mut self,
        character: &Character,
        place: &Transform,
        seconds: f32,
        probe: &mut Probe<'_>,
        edits: &mut Vec<Edit>,
    ) -> Result<()> {
        self.owner.check(character, self.weight)?;
        ensure!(
            (1e-3..=1e6).contains(&self.frequency),
            "a spring has the frequency {}, not from 0.001 to a million",
            self.frequency
        );
        for (name, value, most) in
            [("damping", self.damping, 1.0), ("drag", self.drag, 1.0), ("max_angle", self.max_angle, PI)]
        {
            ensure!((0.0..=most).contains(&value), "a spring has the {name} {value}, not from 0 to {most}");
        }
        ensure!(self.gravity.is_finite(), "a spring has the gravity {}", self.gravity);
        if self.weight == 0.0 {
            self.reset();
            return Ok(());
        }

        let bones = &character.baked().bones;
        let first_edit = edits.len();
        let mut frame = place.to_affine() * probe.bone(&bones[self.joints[0].index()]);
        for index in 0..self.joints.len() - 1 {
            let [bone, next] = [index, index + 1].map(|index| &bones[self.joints[index].index()]);
            let own =
                if next.anchor == bone.anchor { Default::default() } else { probe.local(next.anchor - 1) };
            let to_next = own * next.offset.unwrap_or_default();
            let anchor = frame.transform_point3(to_next.translation.into());
            let at_rest = Bob { position: anchor, velocity: Vec3::ZERO, anchor };
            if index == self.bobs.len() {
                self.bobs.push(at_rest);
            }
            let (mut bob, carried) = self.swing(self.bobs[index], anchor, seconds);

            let directions = [to_next.translation.into(), frame.inverse().transform_point3(bob.position)]
                .map(Vec3::try_normalize);
            let free = directions[0].zip(directions[1]).map_or(Quat::IDENTITY, |(from, to)| arc(from, to));
            let turn = Limit::Ball(self.max_angle).clamp(free);
            frame *= glam::Affine3A::from_quat(turn);
            bob.position = frame.transform_point3(to_next.translation.into());
            // The bone's length takes away motion along it, and the limit motion past it.
            let along = (bob.position - Vec3::from(frame.translation)).normalize_or_zero();
            let mut relative = bob.velocity - carried;
            relative -= along * relative.dot(along);
            if free.w < (self.max_angle / 2.0).cos() && relative.dot(bob.position - anchor) > 0.0 {
                relative = Vec3::ZERO;
            }
            bob.velocity = if seconds > 0.0 { carried + relative } else { bob.velocity };
            self.bobs[index] =
                if bob.position.is_finite() && bob.velocity.is_finite() { bob } else { at_rest };
            edits.push(Edit::turn(bone.anchor - 1, Quat::IDENTITY.lerp(turn, self.weight)));
            frame *= to_next;
        }
        edits[first_edit..].iter().for_each(|edit| probe.edit(edit));
        Ok(())
    }

    /// The exact motion of a damped oscillator whose anchor moves evenly to `anchor`; and that anchor's velocity.
    fn swing(&self, bob: Bob, anchor: Vec3, seconds: f32) -> (Bob, Vec3) {
        if seconds <= 0.0 {
            return (Bob { position: bob.position + (anchor - bob.anchor), anchor, ..bob }, Vec3::ZERO);
        }
        let carried = (anchor - bob.anchor) / seconds;
        let omega = TAU * self.frequency;
        let decay = self.damping * omega;
        let settled = (self.gravity - carried * (2.0 * decay * self.drag)) / (omega * omega);
        let offset = bob.position - bob.anchor - settled;
        let speed = bob.velocity - carried;

        let ringing = omega * (1.0 - self.damping * self.damping).max(1e-8).sqrt();
        let (sine, cosine) = (ringing * seconds).sin_cos();
        let fade = (-decay * seconds).exp();
        let sine = fade * sine / ringing;
        let cosine = fade * cosine;
        let position = anchor + settled + offset * cosine + (speed + offset * decay) * sine;
        let velocity = carried + speed * cosine - (speed * decay + offset * (omega * omega)) * sine;
        (Bob { position, velocity, anchor }, carried)
    }
}

/// The shortest rotation between two unit vectors. glam's gives none below a twentieth of a degree, which
/// would make a slow spring stick.
fn arc(from: Vec3, to: Vec3) -> Quat {
    Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).normalize_or(glam::Vec4::W))
}
