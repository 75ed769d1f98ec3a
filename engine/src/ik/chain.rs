//! The goal for a chain of any length.

use glam::{Affine3A, Quat, Vec3};

use super::goals::{Owner, aim};
use super::solver::{Link, solve};
use super::{Limit, Solver};
use crate::base::error::ensure;
use crate::pose::edit::Edit;
use crate::pose::probe::Probe;
use crate::{Character, Error, JointId, Result, Transform};

/// Bends a spine, a tail or a robot's arm so that its tip is at a target, or as near as its limits allow.
///
/// Each step starts from the last one's solution, so a chain follows a moving target smoothly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chain {
    /// In the world.
    pub target: Vec3,
    /// From 0 (the clips' pose) to 1.
    pub weight: f32,
    /// The method.
    pub solver: Solver,
    /// The most iterations in a step, up to 10,000. At first 256.
    pub iterations: u32,
    /// It stops this near to the target, as a share of its length. At first 1e-3.
    pub tolerance: f32,
    owner: Owner,
    joints: Vec<JointId>,
    tip: JointId,
    links: Vec<Link>,
    /// For each link, the clips' rotation from rest; empty before the first step.
    played: Vec<Quat>,
}

impl Chain {
    /// How fast, a second, a solution forgets its past for the clips' pose. Without that a chain winds up.
    const RELAXATION: f32 = 3.0;

    /// A chain without limits, of full weight, whose target is the origin. It turns the joints from `root`
    /// down to the one above `tip`, except any that were baked rigid.
    ///
    /// # Errors
    /// If `tip` does not hang from `root`, or `root` was baked rigid.
    pub fn new(character: &Character, root: JointId, tip: JointId, solver: Solver) -> Result<Self> {
        let joints = character.driven_between(root, tip)?;
        Ok(Self {
            target: Vec3::ZERO,
            weight: 1.0,
            solver,
            iterations: 256,
            tolerance: 1e-3,
            owner: Owner::of(character),
            links: vec![Link::NEW; joints.len()],
            joints,
            tip,
            played: Vec::new(),
        })
    }

    /// The joints that it turns, from its root on.
    pub fn joints(&self) -> &[JointId] {
        &self.joints
    }

    /// Limits one of its [`joints`](Self::joints). At full weight the limit holds whatever the clips do.
    ///
    /// # Errors
    /// If it does not turn that joint, or the limit's angles are out of range or its axis is zero.
    pub fn set_limit(&mut self, joint: JointId, limit: Limit) -> Result<()> {
        let index = self.joints.iter().position(|own| *own == joint);
        let index = index
            .ok_or_else(|| Error::Invalid(format!("the chain does not turn joint {}", joint.index())))?;
        self.links[index].limit = limit.checked()?;
        Ok(())
    }

    pub(super) fn solve(
        &mut self,
        character: &Character,
        to_model: &Transform,
        seconds: f32,
        probe: &mut Probe<'_>,
        edits: &mut Vec<Edit>,
    ) -> Result<()> {
        self.owner.check(character, self.weight)?;
        ensure!(self.tolerance >= 0.0, "a chain has the tolerance {}", self.tolerance);
        ensure!(self.iterations <= 10_000, "a chain takes at most 10000 iterations, not {}", self.iterations);
        let target = aim(self.target, to_model)?;
        let relaxed = if self.played.is_empty() { 1.0 } else { 1.0 - (-Self::RELAXATION * seconds).exp() };
        self.played.clear();
        if self.weight == 0.0 {
            return Ok(());
        }

        let baked = character.baked();
        let mut last = 0;
        for (index, (joint, link)) in self.joints.iter().zip(&mut self.links).enumerate() {
            let bone = &baked.bones[joint.index()];
            let driven = &baked.joints[bone.anchor as usize - 1];
            let local = probe.local(bone.anchor - 1);
            let own = driven.offset.map_or(local, |offset| offset.affine.inverse() * local);
            let played = Some(bone.rest.conjugate() * rotation_of(own))
                .filter(|played| played.is_finite())
                .unwrap_or_default();
            let above = if index == 0 { probe.model(driven.parent) } else { Affine3A::IDENTITY };
            link.rest = above * local * Affine3A::from_quat(played.conjugate());
            link.rotation = link.limit.clamp(link.rotation.lerp(played, relaxed));
            self.played.push(played);
            last = bone.anchor;
        }
        let tip = (probe.model(last).inverse() * probe.bone(&baked.bones[self.tip.index()])).translation;
        solve(self.solver, &mut self.links, tip.into(), target, self.iterations, self.tolerance);

        for ((joint, link), played) in self.joints.iter().zip(&self.links).zip(&self.played) {
            let turn = Quat::IDENTITY.lerp(played.conjugate() * link.rotation, self.weight);
            let edit = Edit::turn(baked.bones[joint.index()].anchor - 1, turn);
            probe.edit(&edit);
            edits.push(edit);
        }
        Ok(())
    }
}

/// The rotation of a transform that may be scaled. Not finite if the scale is zero.
pub(crate) fn rotation_of(transform: Affine3A) -> Quat {
    let mirror = transform.matrix3.determinant().signum();
    let x = transform.x_axis * (mirror / transform.x_axis.length());
    let y = transform.y_axis - x * transform.y_axis.dot(x);
    let y = y / y.length();
    Quat::from_mat3a(&glam::Mat3A::from_cols(x, y, x.cross(y)))
}
