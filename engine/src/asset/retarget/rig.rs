//! A skeleton in the pose that its motion is measured from.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::bone::{Bone, Part, SIDES, Side};
use crate::Result;
use crate::asset::bake::check;
use crate::asset::bake::hierarchy::Hierarchy;
use crate::asset::{RawCharacter, RawJoint};
use crate::curves::facing;

pub(super) struct Rig<'a> {
    pub raw: &'a RawCharacter,
    pub hierarchy: Hierarchy,
    /// Each joint's transform to the model's space.
    pub rest: Vec<Affine3A>,
    pub bones: BTreeMap<Bone, usize>,
}

impl<'a> Rig<'a> {
    /// With no bones yet.
    pub fn new(raw: &'a RawCharacter) -> Result<Self> {
        check::joints(raw)?;
        let hierarchy = Hierarchy::new(&raw.joints)?;
        let rest = hierarchy.models(|joint| {
            let joint = &raw.joints[joint];
            Affine3A::from_scale_rotation_translation(joint.scale, rest_rotation(joint), joint.translation)
        });
        Ok(Self { raw, hierarchy, rest, bones: BTreeMap::new() })
    }

    pub fn joint(&self, bone: Bone) -> Option<usize> {
        self.bones.get(&bone).copied()
    }

    pub fn pair(&self, part: Part) -> Option<[usize; 2]> {
        let [left, right] = SIDES.map(|side| self.joint(Bone::Sided(part, side)));
        Some([left?, right?])
    }

    pub fn position(&self, joint: usize) -> Vec3 {
        self.rest[joint].translation.into()
    }

    /// `joint`, its parent, and so on.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |joint| self.hierarchy.parents[*joint])
    }

    /// Whether `joint` is `ancestor` or hangs from it.
    pub fn is_under(&self, joint: usize, ancestor: usize) -> bool {
        self.lineage(joint).any(|joint| joint == ancestor)
    }

    /// The lowest joint that both are under.
    pub fn fork(&self, [first, second]: [usize; 2]) -> Option<usize> {
        let [first, second] = [first, second].map(|joint| Vec::from_iter(self.lineage(joint)));
        first
            .iter()
            .rev()
            .zip(second.iter().rev())
            .take_while(|(a, b)| a == b)
            .last()
            .map(|(joint, _)| *joint)
    }

    /// The joints from one bone down to another, if the hierarchy leads there.
    pub fn chain(&self, from: Bone, to: Bone) -> Option<Vec<usize>> {
        let from = self.joint(from)?;
        let mut chain = Vec::from_iter(self.lineage(self.joint(to)?));
        chain.truncate(chain.iter().position(|joint| *joint == from)? + 1);
        chain.reverse();
        Some(chain)
    }

    /// The joint that a bone points at. A limb that ends early points at its farthest child.
    pub fn tip(&self, bone: Bone) -> Option<usize> {
        let (Bone::Sided(part, side), joint) = (bone, self.joint(bone)?) else { return None };
        let reach = |tip: &usize| self.position(*tip).distance(self.position(joint));
        let farthest = || {
            let children = (0..self.rest.len()).filter(|child| self.hierarchy.parents[*child] == Some(joint));
            children.filter(|_| bone.is_limb()).max_by(|a, b| reach(a).total_cmp(&reach(b)))
        };
        self.joint(Bone::Sided(part.next()?, side)).or_else(farthest).filter(|tip| reach(tip) > 0.0)
    }

    pub fn direction(&self, bone: Bone) -> Option<Vec3> {
        (self.position(self.tip(bone)?) - self.position(self.joint(bone)?)).try_normalize()
    }

    /// From the right one of a pair to the left.
    pub fn across(&self, part: Part) -> Option<Vec3> {
        self.pair(part).and_then(|[left, right]| (self.position(left) - self.position(right)).try_normalize())
    }

    /// From a foot to the top of its leg.
    pub fn leg(&self, side: Side) -> Option<Vec3> {
        let [thigh, foot] = [Part::Thigh, Part::Foot].map(|part| self.joint(Bone::Sided(part, side)));
        (self.position(thigh?) - self.position(foot?)).try_normalize()
    }

    fn legs(&self) -> Option<Vec3> {
        (self.leg(Side::Left)? + self.leg(Side::Right)?).try_normalize()
    }

    fn trunk(&self) -> Option<Vec3> {
        let top = self.joint(Bone::Head).or(self.joint(Bone::Chest))?;
        (self.position(top) - self.position(self.joint(Bone::Hips)?)).try_normalize()
    }

    /// Whether its legs run the way of its spine, as in files that lay every bone along one axis.
    pub fn is_folded(&self) -> bool {
        self.legs().zip(self.trunk()).is_some_and(|(legs, trunk)| legs.dot(trunk) < -0.5)
    }

    /// Whether its limbs have less than half their length in `pose`.
    pub fn shrinks_in(&self, pose: &[Affine3A]) -> bool {
        let length = |pose: &[Affine3A]| -> f32 {
            let limbs = self.bones.iter().filter(|(bone, _)| bone.is_limb());
            limbs
                .filter_map(|(bone, joint)| {
                    Some(pose[self.tip(*bone)?].translation.distance(pose[*joint].translation))
                })
                .sum()
        };
        length(pose) < length(&self.rest) / 2.0
    }

    /// From a body that faces +Z with +Y up to this one, to the nearest axes.
    pub fn stance(&self) -> Quat {
        let up = self.legs().or_else(|| self.trunk()).map_or(Vec3::Y, nearest_axis);
        let left = self.across(Part::Thigh).or_else(|| self.across(Part::UpperArm)).unwrap_or(Vec3::X);
        facing(nearest_axis(left.cross(up)), up)
    }

    /// The point that the legs swing from, in any pose. Rigs differ on where the hips' own joint is.
    pub fn pelvis(&self, pose: &[Affine3A]) -> Vec3 {
        let [left, right] = self.pair(Part::Thigh).unwrap_or_else(|| [self.bones[&Bone::Hips]; 2]);
        pose[left].translation.midpoint(pose[right].translation).into()
    }

    /// The height of the lower ankle in any pose; without feet, that of the lowest joint.
    pub fn footing(&self, pose: &[Affine3A], up: Vec3) -> f32 {
        let height = |joint: &Affine3A| up.dot(joint.translation.into());
        match self.pair(Part::Foot) {
            Some([left, right]) => height(&pose[left]).min(height(&pose[right])),
            None => pose.iter().map(height).fold(f32::INFINITY, f32::min),
        }
    }

    /// How high the pelvis is over the [`footing`](Self::footing) on straight legs.
    pub fn leg_length(&self, up: Vec3) -> f32 {
        match [Part::Thigh, Part::Shin, Part::Foot].map(|part| self.pair(part)) {
            [Some(thighs), Some(shins), Some(feet)] => {
                let span = |from: [usize; 2], to: [usize; 2]| {
                    from.into_iter()
                        .zip(to)
                        .map(|(a, b)| self.position(a).distance(self.position(b)))
                        .sum::<f32>()
                };
                span(thighs, shins).midpoint(span(shins, feet))
            }
            _ => up.dot(self.pelvis(&self.rest)) - self.footing(&self.rest, up),
        }
    }

    /// Whether its pose was made for a mesh, and so stands on the ground with its feet flat.
    pub fn is_modelled(&self) -> bool {
        !self.raw.meshes.is_empty()
    }
}

pub(super) fn rest_rotation(joint: &RawJoint) -> Quat {
    Quat::from_vec4(glam::Vec4::from(joint.rotation).normalize_or(glam::Vec4::W))
}

/// The rotation in a matrix that may also scale; none for one that collapses.
pub(super) fn rotation_of(linear: Mat3A) -> Quat {
    if linear.is_finite() { facing(linear.z_axis.into(), linear.y_axis.into()) } else { Quat::IDENTITY }
}

fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}
