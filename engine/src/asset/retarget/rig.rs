//! A skeleton in the pose that its motion is measured from.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::bind_pose::bind_pose;
use super::bone::{Bone, Part, SIDES, Side};
use super::surface::{self, Vertex};
use crate::Result;
use crate::asset::bake::check;
use crate::asset::bake::hierarchy::Hierarchy;
use crate::asset::{RawCharacter, RawJoint};
use crate::curves::facing;

/// The cosine of the angle within which two directions of a rest pose are the same: 3 degrees.
const PARALLEL: f32 = 0.9986;

pub(super) struct Rig<'a> {
    pub raw: &'a RawCharacter,
    pub hierarchy: Hierarchy,
    /// Each joint's transform to the model's space: in the bind pose, or without a skin in the file's own.
    pub rest: Vec<Affine3A>,
    /// Each joint's own scale in that pose.
    pub scales: Vec<Vec3>,
    /// For each joint, whether it moves a vertex itself.
    pub weighted: Vec<bool>,
    pub vertices: Vec<Vertex>,
    pub bones: BTreeMap<Bone, usize>,
    /// Where each joint and its descendants are in `hierarchy.order`.
    subtrees: Vec<Range<usize>>,
}

impl<'a> Rig<'a> {
    /// With no bones yet.
    pub fn new(raw: &'a RawCharacter) -> Result<Self> {
        check::joints(raw)?;
        let hierarchy = Hierarchy::new(&raw.joints)?;
        let weighted = surface::weighted_joints(raw);
        let saved = hierarchy.models(|joint| saved_local(&raw.joints[joint]));
        let bound = bind_pose(raw, &hierarchy, &saved, &weighted);
        let mut rest = saved;
        let mut scales = Vec::from_iter(raw.joints.iter().map(|joint| joint.scale));
        let mut starts = vec![0; rest.len()];
        for (place, &joint) in hierarchy.order.iter().enumerate() {
            let own = &raw.joints[joint];
            let parent = hierarchy.parents[joint].map_or(Affine3A::IDENTITY, |parent| rest[parent]);
            let local = bound[joint].map_or(saved_local(own), |bound| {
                let local = parent.inverse() * bound;
                scales[joint] = unstretched(own.scale, local.matrix3);
                let (rotation, translation) = split(own, scales[joint], local);
                Affine3A::from_scale_rotation_translation(scales[joint], rotation, translation)
            });
            rest[joint] = parent * local;
            starts[joint] = place;
        }
        let mut lasts = starts.clone();
        hierarchy.raise_to_descendants(&mut lasts);
        let subtrees = starts.into_iter().zip(lasts).map(|(start, last)| start..last + 1).collect();
        let vertices = surface::vertices(raw, &rest);
        Ok(Self { raw, hierarchy, rest, scales, weighted, vertices, bones: BTreeMap::new(), subtrees })
    }

    /// A joint's name in quotes, or its index, for a message.
    pub fn label(&self, joint: usize) -> String {
        match &*self.raw.joints[joint].name {
            "" => format!("node {joint}"),
            name => format!("{name:?}"),
        }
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
        self.subtrees[ancestor].contains(&self.subtrees[joint].start)
    }

    /// `joint` and its descendants, parents first.
    pub fn subtree(&self, joint: usize) -> &[usize] {
        &self.hierarchy.order[self.subtrees[joint].clone()]
    }

    pub fn middle(&self, [first, second]: [usize; 2]) -> Vec3 {
        self.position(first).midpoint(self.position(second))
    }

    pub fn distance(&self, first: usize, second: usize) -> f32 {
        self.position(first).distance(self.position(second))
    }

    /// The lowest joint that both are under.
    pub fn fork(&self, [first, second]: [usize; 2]) -> Option<usize> {
        self.lineage(first).find(|joint| self.is_under(second, *joint))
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
            // The node of a rigid part may lie anywhere along its bone.
            let parts = BTreeSet::from_iter(self.raw.meshes.iter().map(|mesh| mesh.joint));
            children
                .filter(|child| bone.is_limb() && !parts.contains(child))
                .max_by(|a, b| reach(a).total_cmp(&reach(b)))
        };
        self.joint(Bone::Sided(part.next()?, side)).or_else(farthest).filter(|tip| reach(tip) > 0.0)
    }

    /// Where a bone ends: at its [`tip`](Self::tip), or for a limb without one where its mesh does.
    pub fn end(&self, bone: Bone) -> Option<Vec3> {
        if let Some(tip) = self.tip(bone) {
            return Some(self.position(tip));
        }
        let joint = self.joint(bone).filter(|_| bone.is_limb())?;
        let start = self.position(joint);
        let vertices = self.vertices.iter().filter(|vertex| self.is_under(vertex.joint, joint));
        let offsets = vertices.map(|vertex| vertex.position - start);
        let mut direction = offsets.clone().sum::<Vec3>().try_normalize()?;
        // A shoe draws the centre of a leg's mesh forward.
        if matches!(bone, Bone::Sided(Part::Thigh | Part::Shin, _)) {
            direction = nearest_axis(direction);
        }
        Some(start + direction * offsets.map(|offset| offset.dot(direction)).fold(0.0, f32::max))
    }

    pub fn direction(&self, bone: Bone) -> Option<Vec3> {
        (self.end(bone)? - self.position(self.joint(bone)?)).try_normalize()
    }

    /// The last bone of a leg, and the point where the leg ends.
    pub fn ankle(&self, side: Side) -> Option<(usize, Vec3)> {
        let [thigh, shin, foot] = Part::LEG.map(|part| Bone::Sided(part, side));
        let end_of = |bone| self.joint(bone).zip(self.end(bone));
        self.joint(foot)
            .map(|foot| (foot, self.position(foot)))
            .or_else(|| end_of(shin))
            .or_else(|| end_of(thigh))
    }

    /// From the right one of a pair to the left.
    pub fn across(&self, part: Part) -> Option<Vec3> {
        self.pair(part).and_then(|[left, right]| (self.position(left) - self.position(right)).try_normalize())
    }

    /// From a foot to the top of its leg.
    pub fn leg(&self, side: Side) -> Option<Vec3> {
        let thigh = self.joint(Bone::Sided(Part::Thigh, side))?;
        (self.position(thigh) - self.ankle(side)?.1).try_normalize()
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

    /// From a body that faces +Z with +Y up to this one. Up is the nearest axis. So is the front, unless hips,
    /// feet and arms agree on another.
    pub fn stance(&self) -> Quat {
        let up = self.legs().or_else(|| self.trunk()).map_or(Vec3::Y, nearest_axis);
        let left = self.across(Part::Thigh).or_else(|| self.across(Part::UpperArm)).unwrap_or(Vec3::X);
        let front = left.cross(up).normalize_or_zero();
        let agrees = |part| self.across(part).is_some_and(|across| across.dot(left) > PARALLEL);
        let is_turned =
            front.dot(nearest_axis(front)) < PARALLEL && agrees(Part::Foot) && agrees(Part::UpperArm);
        facing(if is_turned { front } else { nearest_axis(front) }, up)
    }

    /// The point that the legs swing from, in any pose. Rigs differ on where the hips' own joint is.
    pub fn pelvis(&self, pose: &[Affine3A]) -> Vec3 {
        let [left, right] = self.pair(Part::Thigh).unwrap_or_else(|| [self.bones[&Bone::Hips]; 2]);
        pose[left].translation.midpoint(pose[right].translation).into()
    }

    /// Whether its pose was made for a mesh, and so stands on the ground with its feet flat.
    pub fn is_modelled(&self) -> bool {
        !self.vertices.is_empty()
    }
}

/// A joint's transform to its parent in the file's own pose.
fn saved_local(joint: &RawJoint) -> Affine3A {
    Affine3A::from_scale_rotation_translation(joint.scale, saved_rotation(joint), joint.translation)
}

/// A bone that the file's pose stretches gets its scale in `bound` back. An even scale is meant, and stays.
fn unstretched(saved: Vec3, bound: Mat3A) -> Vec3 {
    let scale = Vec3::from([0, 1, 2].map(|axis| bound.col(axis).length()));
    let is_uneven = saved.max_element() > 1.001 * saved.min_element();
    if is_uneven && (saved / scale).abs_diff_eq(Vec3::ONE, 0.5) { scale } else { saved }
}

/// The rotation and translation that give a joint of this scale the transform `local` to its parent.
pub(super) fn split(joint: &RawJoint, scale: Vec3, local: Affine3A) -> (Quat, Vec3) {
    let linear = local.matrix3 * Mat3A::from_diagonal(scale.recip());
    // A joint that is scaled to nothing has no pose to find.
    if linear.is_finite() && local.is_finite() {
        (rotation_of(linear), local.translation.into())
    } else {
        (saved_rotation(joint), joint.translation)
    }
}

pub(super) fn saved_rotation(joint: &RawJoint) -> Quat {
    Quat::from_vec4(glam::Vec4::from(joint.rotation).normalize_or(glam::Vec4::W))
}

/// The rotation in a matrix that may also scale; none for one that collapses.
pub(super) fn rotation_of(linear: Mat3A) -> Quat {
    if linear.is_finite() { facing(linear.z_axis.into(), linear.y_axis.into()) } else { Quat::IDENTITY }
}

/// The shortest rotation from one direction to another. The halfway form stays exact for tiny angles.
pub(super) fn swing(from: Vec3, to: Vec3) -> Option<Quat> {
    let from = from.try_normalize()?;
    let halfway = (from + to.try_normalize()?).try_normalize()?;
    Some(Quat::from_vec4(from.cross(halfway).extend(from.dot(halfway))))
}

pub(super) fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}
