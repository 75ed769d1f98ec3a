//! Decides, once for two skeletons, what moves each joint of the character.
//!
//! A joint's *turn* is its rotation away from its rest pose, in the model's space. Turns carry over
//! between rigs whatever their joints' own axes. They only need an offset, which first brings the
//! character into the other rig's rest pose.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::bone::{Bone, Part, Side};
use super::names::without_namespace;
use super::rig::Rig;
use crate::asset::RawJoint;
use crate::asset::bake::hierarchy::Hierarchy;
use crate::{Error, Result};

/// How one joint of the character turns.
#[derive(Clone, Copy)]
pub(super) struct Drive {
    /// It takes the turn that is the share `between` of the way from one joint of the motion to another.
    pub from: [usize; 2],
    pub between: f32,
    pub offset: Quat,
    /// For a limb: its direction at rest, and the joint of the motion that it must point at.
    pub aim: Option<(Vec3, usize)>,
}

pub(super) struct Plan {
    /// From the motion's space to the character's.
    pub space: Quat,
    /// The character's.
    pub up: Vec3,
    /// For each joint of the character.
    pub drives: Vec<Option<Drive>>,
    /// What each joint moves with: its parent, unless the rig leaves that to constraints.
    pub leaders: Hierarchy,
}

impl Drive {
    fn copy(joint: usize, offset: Quat) -> Self {
        Self { from: [joint; 2], between: 0.0, offset, aim: None }
    }
}

impl Plan {
    /// Both rigs have hips.
    pub fn new(
        character: &Rig<'_>,
        motion: &Rig<'_>,
        pairs: &BTreeMap<usize, Option<usize>>,
    ) -> Result<Self> {
        let stance = character.stance();
        let mut plan = Self {
            space: stance * motion.stance().inverse(),
            up: stance * Vec3::Y,
            drives: vec![None; character.rest.len()],
            leaders: leaders(character)?,
        };
        for (&bone, &joint) in &character.bones {
            let Some(source) = motion.joint(bone) else { continue };
            let offset = plan.offset(character, motion, bone, plan.inherited(joint));
            let aim =
                character.direction(bone).zip(aim_target(character, motion, bone)).filter(|_| bone.is_limb());
            plan.drives[joint] = Some(Drive { aim, ..Drive::copy(source, offset) });
        }
        for (from, to) in [(Bone::Hips, Bone::Chest), (Bone::Neck, Bone::Head)] {
            if let Some((joints, sources)) = character.chain(from, to).zip(motion.chain(from, to)) {
                plan.spread(character, motion, &joints, &sources, usize::from(from == Bone::Hips));
            }
        }
        for (joint, source) in namesakes(character, motion).chain(pairs.clone()) {
            plan.drives[joint] = source.map(|source| Drive::copy(source, plan.inherited(joint)));
        }
        Ok(plan)
    }

    /// The offset of `joint` so far, or of the nearest joint that leads it and has one.
    fn inherited(&self, joint: usize) -> Quat {
        let mut leaders = std::iter::successors(Some(joint), |joint| self.leaders.parents[*joint]);
        leaders.find_map(|joint| self.drives[joint]).map_or(Quat::IDENTITY, |drive| drive.offset)
    }

    /// Limbs and fingers are swung into line. The trunk, head and feet of two standing bodies are in
    /// the same pose however their joints are placed, so those are only turned to face the same way.
    fn offset(&self, character: &Rig<'_>, motion: &Rig<'_>, bone: Bone, inherited: Quat) -> Quat {
        let face = |own: Option<Vec3>, wanted: Option<Vec3>| twist(self.up, own?, wanted?);
        let wanted = |direction: Option<Vec3>| direction.map(|direction| self.space * direction);
        let across = |part| face(character.across(part), wanted(motion.across(part))).unwrap_or(inherited);
        match bone {
            Bone::Hips => across(Part::Thigh),
            Bone::Chest => across(Part::UpperArm),
            Bone::Neck | Bone::Head | Bone::Sided(Part::Toe, _) => inherited,
            // Rigs start their collar bones anywhere, so only equal ones can be lined up.
            Bone::Sided(Part::Shoulder, side) => match equal_collars(character, motion, side) {
                Some([own, other]) => {
                    Quat::from_rotation_arc(inherited * own, self.space * other) * inherited
                }
                None => inherited,
            },
            Bone::Sided(Part::Foot, side) => {
                // A captured skeleton's feet tilt with its legs, which CMU's spreads by 20 degrees.
                let flatten = |rig: &Rig<'_>, leg: Option<Vec3>| {
                    leg.filter(|_| !rig.is_modelled())
                        .map_or(Quat::IDENTITY, |leg| Quat::from_rotation_arc(leg, self.up))
                };
                let own = flatten(character, character.leg(side));
                let other = flatten(motion, wanted(motion.leg(side)));
                let toes = face(
                    character.direction(bone).map(|toes| own * toes),
                    wanted(motion.direction(bone)).map(|toes| other * toes),
                );
                other.inverse() * toes.unwrap_or_default() * own
            }
            Bone::Sided(part, side) => {
                let Some((own, along)) = character.direction(bone).zip(wanted(motion.direction(bone))) else {
                    return inherited;
                };
                let swung = Quat::from_rotation_arc((inherited * own).normalize(), along) * inherited;
                // The line of the knuckles tells which way a palm faces.
                let lines = knuckles(character, side).zip(wanted(knuckles(motion, side)));
                let roll = lines
                    .filter(|_| part == Part::Hand)
                    .and_then(|(own, other)| twist(along, swung * own, other));
                roll.unwrap_or_default() * swung
            }
        }
    }

    /// Gives each link of a chain, from `first` on, the turn that is as far along the motion's chain.
    fn spread(
        &mut self,
        character: &Rig<'_>,
        motion: &Rig<'_>,
        joints: &[usize],
        sources: &[usize],
        first: usize,
    ) {
        let places = middles(character, joints);
        let known = middles(motion, sources);
        let [start, end] = [joints[0], joints[joints.len() - 1]].map(|joint| self.inherited(joint));
        for (&joint, place) in joints.iter().zip(places).take(joints.len() - 1).skip(first) {
            let next = known.partition_point(|known| *known <= place).clamp(1, known.len() - 1);
            let share = (place - known[next - 1]) / (known[next] - known[next - 1]);
            self.drives[joint] = Some(Drive {
                from: [sources[next - 1], sources[next]],
                between: if share > 0.0 { share.min(1.0) } else { 0.0 },
                offset: start.slerp(end, place),
                aim: None,
            });
        }
    }
}

/// The rotation about `axis` that brings one direction nearest to another.
fn twist(axis: Vec3, from: Vec3, to: Vec3) -> Option<Quat> {
    let from = from.reject_from_normalized(axis).try_normalize()?;
    let to = to.reject_from_normalized(axis).try_normalize()?;
    Some(Quat::from_axis_angle(axis, from.cross(to).dot(axis).atan2(from.dot(to))))
}

/// The joint of the motion that a limb points at. One without a knee or an elbow points at the foot or the hand.
fn aim_target(character: &Rig<'_>, motion: &Rig<'_>, bone: Bone) -> Option<usize> {
    let Bone::Sided(part @ (Part::Thigh | Part::UpperArm), side) = bone else { return motion.tip(bone) };
    let lower = Bone::Sided(part.next()?, side);
    motion.tip(lower).filter(|_| character.joint(lower).is_none()).or_else(|| motion.tip(bone))
}

/// From the little finger's knuckle to the index finger's.
fn knuckles(rig: &Rig<'_>, side: Side) -> Option<Vec3> {
    let [index, little] = [1, 4].map(|finger| rig.joint(Bone::Sided(Part::Finger(finger, 0), side)));
    Some(rig.position(index?) - rig.position(little?))
}

/// The directions of two rigs' collar bones, if those are equally long and far apart for their arms.
fn equal_collars(character: &Rig<'_>, motion: &Rig<'_>, side: Side) -> Option<[Vec3; 2]> {
    let measure = |rig: &Rig<'_>| {
        let [collar, arm, elbow] =
            [Part::Shoulder, Part::UpperArm, Part::Forearm].map(|part| rig.joint(Bone::Sided(part, side)));
        let [left, right] = rig.pair(Part::Shoulder)?;
        let bone = rig.position(arm?) - rig.position(collar?);
        let shape = glam::vec2(bone.length(), rig.distance(left, right)) / rig.distance(arm?, elbow?);
        Some((bone.try_normalize()?, shape))
    };
    let (own, own_shape) = measure(character)?;
    let (other, other_shape) = measure(motion)?;
    own_shape.abs_diff_eq(other_shape, 0.005).then_some([own, other])
}

/// How far along a chain the middle of each joint's link is, from 0 to 1. The last joint is at 1.
fn middles(rig: &Rig<'_>, chain: &[usize]) -> Vec<f32> {
    let mut length = 0.0;
    let mut middles = Vec::from_iter(chain.array_windows().map(|&[joint, next]| {
        let link = rig.position(joint).distance(rig.position(next));
        length += link;
        length - link / 2.0
    }));
    middles.push(length);
    middles.iter().map(|middle| middle / length.max(f32::MIN_POSITIVE)).collect()
}

/// The joints beyond the bones, such as a tail's, that have the same name in both rigs.
fn namesakes(character: &Rig<'_>, motion: &Rig<'_>) -> impl Iterator<Item = (usize, Option<usize>)> {
    let spare = |rig: &Rig<'_>| {
        let mut in_body = vec![false; rig.rest.len()];
        rig.bones.values().for_each(|joint| in_body[*joint] = true);
        rig.hierarchy.raise_to_descendants(&mut in_body);
        let named = rig.raw.joints.iter().map(|joint| without_namespace(&joint.name).to_lowercase()).zip(0..);
        named
            .filter(|(name, joint)| !name.is_empty() && !in_body[*joint])
            .collect::<BTreeMap<String, usize>>()
    };
    let sources = spare(motion);
    let mut keyed = vec![false; motion.rest.len()];
    motion.raw.clips.iter().flat_map(|clip| &clip.tracks).for_each(|track| keyed[track.joint] = true);
    // Controls and poles outside the body stay where they are.
    let hips = character.bones[&Bone::Hips];
    spare(character).into_iter().filter_map(move |(name, joint)| {
        let source = *sources.get(&name)?;
        (keyed[source] && character.is_under(joint, hips)).then_some((joint, Some(source)))
    })
}

/// Rigs made for IK hang their feet from the root, Rigify hangs its limbs from controls, and Biped hangs its thighs
/// from the spine and its collar bones from the neck. Such a branch is led by the bone that it belongs to.
fn leaders(rig: &Rig<'_>) -> Result<Hierarchy> {
    let mut leaders = rig.hierarchy.parents.clone();
    let in_trunk = |joint: usize| {
        [Bone::Chest, Bone::Head]
            .iter()
            .any(|top| rig.joint(*top).is_some_and(|top| rig.is_under(top, joint)))
    };
    for (&bone, &joint) in &rig.bones {
        let Some(leader) = bone.ancestors().find_map(|bone| rig.joint(bone)) else { continue };
        let strangers =
            rig.bones.iter().filter(|(other, _)| **other != bone && !other.ancestors().any(|up| up == bone));
        let strangers = Vec::from_iter(strangers.map(|(_, joint)| *joint));
        let is_own = |joint: &usize| !strangers.iter().any(|stranger| rig.is_under(*stranger, *joint));
        let branch = rig.lineage(joint).take_while(is_own).last().unwrap_or(joint);
        let hangs_from_trunk = rig.hierarchy.parents[branch].is_some_and(in_trunk);
        if !rig.is_under(joint, leader) || hangs_from_trunk && matches!(bone, Bone::Sided(..)) {
            leaders[branch] = Some(leader);
        }
    }
    leaders[rig.bones[&Bone::Hips]] = None;
    let joints = rig
        .raw
        .joints
        .iter()
        .zip(leaders)
        .map(|(joint, leader)| RawJoint::new(&joint.name, leader, Vec3::ZERO));
    Hierarchy::new(&Vec::from_iter(joints)).map_err(|error| {
        Error::Invalid(format!("the character's bones are not in the order of a body, in which {error}"))
    })
}
