//! Measures how a rig stands in a pose: where its legs are, and how its soles meet the ground.

use glam::{Affine3A, Quat, Vec3};

use super::arms::Arm;
use super::slip::Slip;
use crate::asset::retarget::bone::{Bone, Part, SIDES, Side};
use crate::asset::retarget::rig::{Rig, rotation_of};
use crate::asset::retarget::surface::Hull;

/// A captured body is taken to stand on the ground for at least this share of a clip.
const GROUNDED: f32 = 0.1;

pub(in crate::asset::retarget) struct Leg {
    pub thigh: usize,
    pub shin: Option<usize>,
    /// The foot, or the bone that the leg ends with.
    pub last: usize,
    /// In the space of `last`.
    ankle: Vec3,
    pub toe: Option<usize>,
    /// The body's left at rest, in the thigh's space. A knee bends about it.
    hinge: Vec3,
    sole: Hull,
}

/// One leg in one pose.
#[derive(Clone, Copy, Default)]
pub(super) struct LegPose {
    pub hip: Vec3,
    pub knee: Vec3,
    pub ankle: Vec3,
    /// The ankle again, if it has no toe.
    pub toe: Vec3,
    pub hinge: Vec3,
    /// The rotations of the foot and of the toe away from their rest pose.
    pub turns: [Quat; 2],
    /// The height of the lowest point of the sole.
    pub sole: f32,
    /// Since the pose before.
    pub slip: Slip,
}

#[derive(Clone, Default)]
pub(in crate::asset::retarget) struct Stance {
    pub pelvis: Vec3,
    /// Its height. Without legs it is that of the lowest joint.
    pub lower_ankle: f32,
    /// The height of the lowest point of the trunk, head and legs without the feet. It is infinite without a mesh.
    pub(super) body: f32,
    /// The same for the arms.
    pub(super) arms: f32,
    pub(super) legs: [LegPose; 2],
}

pub(in crate::asset::retarget) struct Footing<'a> {
    pub(super) rig: &'a Rig<'a>,
    pub up: Vec3,
    /// The left and the right, or none.
    pub legs: Vec<Leg>,
    /// How high the pelvis is over the ankles on straight legs.
    pub leg_length: f32,
    pub at_rest: Stance,
    body: Hull,
    pub(super) arms: Vec<Arm>,
}

impl<'a> Footing<'a> {
    pub fn new(rig: &'a Rig<'a>) -> Self {
        let up = rig.stance() * Vec3::Y;
        let legs: Option<Vec<Leg>> = SIDES.into_iter().map(|side| Leg::new(rig, side, up)).collect();
        let legs = legs.unwrap_or_default();
        // Capes, tails and what the hands hold may touch the ground without lifting the body.
        let mut in_body = vec![false; rig.rest.len()];
        let ends = legs.iter().filter_map(|leg| rig.hierarchy.parents[leg.last]);
        for end in ends
            .chain(legs.iter().filter_map(|leg| leg.shin))
            .chain(rig.joint(Bone::Head))
            .chain(rig.joint(Bone::Chest))
        {
            rig.lineage(end).for_each(|joint| in_body[joint] = true);
        }
        legs.iter().for_each(|leg| in_body[leg.last] = false);
        let body = Hull::around(rig.raw, rig.vertices.iter().filter(|vertex| in_body[vertex.joint]), 1);

        let arms = SIDES.into_iter().filter_map(|side| Arm::new(rig, side)).collect();
        let mut footing = Self { rig, up, legs, leg_length: 0.0, at_rest: Stance::default(), body, arms };
        footing.at_rest = footing.stance(&rig.rest);
        let rest = &footing.at_rest;
        footing.leg_length = if footing.legs.is_empty() {
            up.dot(rest.pelvis) - rest.lower_ankle
        } else {
            rest.legs[0].length().midpoint(rest.legs[1].length())
        };
        footing
    }

    /// The stance in each pose of a clip.
    pub fn measure(&self, poses: impl Iterator<Item = Vec<Affine3A>>) -> Vec<Stance> {
        let mut soles: [(Vec<Vec3>, Vec3); 2] = Default::default();
        let stances = poses.map(|pose| {
            let mut stance = self.stance(&pose);
            for ((leg, posed), (before, toe)) in self.legs.iter().zip(&mut stance.legs).zip(&mut soles) {
                let now = Vec::from_iter(leg.sole.points(&pose));
                posed.slip = Slip::between(before, &now, posed.toe - *toe, self.up, self.leg_length);
                *toe = posed.toe;
                *before = now;
            }
            stance
        });
        stances.collect()
    }

    /// Gives `stances` the soles and bodies of `fixed`, as those would be with the ankles and the pelvis put back.
    pub(super) fn take_surface(&self, stances: &mut [Stance], fixed: &[Stance]) {
        let mut before = [Vec3::ZERO; 2];
        for (stance, fixed) in stances.iter_mut().zip(fixed) {
            stance.body = fixed.body - self.up.dot(fixed.pelvis - stance.pelvis);
            for ((leg, fixed), before) in stance.legs.iter_mut().zip(&fixed.legs).zip(&mut before) {
                let moved = fixed.ankle - leg.ankle;
                let step = (moved - *before).reject_from_normalized(self.up);
                leg.sole = fixed.sole - self.up.dot(moved);
                leg.slip = Slip { centre: fixed.slip.centre - step, toe: fixed.slip.toe - step };
                *before = moved;
            }
        }
    }

    /// What `height` is while the rig stands on the ground. A mesh stands there at rest; a capture's rest pose
    /// is anywhere, so its clip must tell.
    pub fn standing_level(&self, stances: &[Stance], height: impl Fn(&Stance) -> f32) -> f32 {
        if self.rig.is_modelled() {
            return height(&self.at_rest);
        }
        let mut heights = Vec::from_iter(stances.iter().map(height));
        heights.sort_by(f32::total_cmp);
        heights[(heights.len() as f32 * GROUNDED) as usize]
    }

    /// The height of the soles at rest.
    pub(super) fn ground(&self) -> f32 {
        self.at_rest.legs[0].sole.min(self.at_rest.legs[1].sole)
    }

    fn stance(&self, pose: &[Affine3A]) -> Stance {
        let place = |joint: usize| Vec3::from(pose[joint].translation);
        let mut legs = [LegPose::default(); 2];
        for (leg, posed) in self.legs.iter().zip(&mut legs) {
            let ankle = pose[leg.last].transform_point3(leg.ankle);
            *posed = LegPose {
                hip: place(leg.thigh),
                knee: place(leg.shin.unwrap_or(leg.thigh)),
                ankle,
                toe: leg.toe.map_or(ankle, place),
                hinge: pose[leg.thigh].transform_vector3(leg.hinge).normalize_or_zero(),
                turns: [leg.last, leg.toe.unwrap_or(leg.last)]
                    .map(|joint| rotation_of(pose[joint].matrix3 * self.rig.rest[joint].matrix3.inverse())),
                sole: leg.sole.lowest(pose, self.up),
                slip: Slip::default(),
            };
        }
        let lower_ankle = if self.legs.is_empty() {
            (0..pose.len()).map(|joint| self.up.dot(place(joint))).fold(f32::INFINITY, f32::min)
        } else {
            self.up.dot(legs[0].ankle).min(self.up.dot(legs[1].ankle))
        };
        let arms = self.arms.iter().map(|arm| arm.hull.lowest(pose, self.up)).fold(f32::INFINITY, f32::min);
        Stance {
            arms,
            pelvis: self.rig.pelvis(pose),
            lower_ankle,
            body: self.body.lowest(pose, self.up),
            legs,
        }
    }
}

impl Leg {
    fn new(rig: &Rig<'_>, side: Side, up: Vec3) -> Option<Self> {
        let joint = |part| rig.joint(Bone::Sided(part, side));
        let thigh = joint(Part::Thigh)?;
        let (last, ankle) = rig.ankle(side)?;
        let toe = joint(Part::Toe);
        let in_foot =
            |joint: usize| rig.is_under(joint, last) || toe.is_some_and(|toe| rig.is_under(joint, toe));
        let mut sole = Hull::around(rig.raw, rig.vertices.iter().filter(|vertex| in_foot(vertex.joint)), 3);
        if sole.is_empty() {
            // Without a mesh, the sole is under the ankle and the toe, as low as the lower of them.
            let points = [Some((last, ankle)), toe.map(|toe| (toe, rig.position(toe)))].into_iter().flatten();
            let ground = points.clone().map(|(_, point)| up.dot(point)).fold(f32::INFINITY, f32::min);
            sole = Hull::of_points(
                &rig.rest,
                points.map(|(joint, point)| (joint, point + up * (ground - up.dot(point)))),
            );
        }
        Some(Self {
            thigh,
            shin: joint(Part::Shin),
            last,
            ankle: rig.rest[last].inverse().transform_point3(ankle),
            toe,
            hinge: rig.rest[thigh].inverse().transform_vector3(rig.stance() * Vec3::X),
            sole,
        })
    }
}

impl LegPose {
    /// When it is straight.
    pub fn length(&self) -> f32 {
        self.hip.distance(self.knee) + self.knee.distance(self.ankle)
    }
}
