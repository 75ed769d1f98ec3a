//! Raises an arm that would reach into the ground, as a long one does on a body with short legs.

use glam::{Affine3A, Quat, Vec3};

use super::timeline::Timeline;
use crate::asset::retarget::bone::{Bone, Part, Side};
use crate::asset::retarget::rig::Rig;
use crate::asset::retarget::surface::Hull;

/// The most radians that an arm is raised by, and the radians a second at which it rises ahead of the need.
const MOST_RAISE: f32 = 1.5;
const SPEED: f32 = 2.0;
const HALVINGS: usize = 12;

/// How much an arm is raised to its side, against the way that it leans.
const SIDEWAYS: f32 = 0.5;

pub(super) struct Arm {
    pub joint: usize,
    /// What the arm hangs from, and the direction away from the body in that joint's space.
    parent: usize,
    outward: Vec3,
    /// With whatever its hand holds.
    pub hull: Hull,
}

impl Arm {
    /// `None` for a rig without that arm, or without a mesh on it.
    pub fn new(rig: &Rig<'_>, side: Side) -> Option<Self> {
        let joint = rig.joint(Bone::Sided(Part::UpperArm, side))?;
        let parent = rig.hierarchy.parents[joint]?;
        let outward = rig.stance() * if side == Side::Left { Vec3::X } else { Vec3::NEG_X };
        let hull =
            Hull::around(rig.raw, rig.vertices.iter().filter(|vertex| rig.is_under(vertex.joint, joint)), 1);
        let outward = rig.rest[parent].inverse().transform_vector3(outward);
        (!hull.is_empty()).then_some(Self { joint, parent, outward, hull })
    }

    /// The axis about which it rises in a pose, and the least angle that brings it above `floor`.
    pub fn need(&self, pose: &[Affine3A], up: Vec3, floor: f32) -> (Vec3, f32) {
        let shoulder = Vec3::from(pose[self.joint].translation);
        let points = Vec::from_iter(self.hull.points(pose).map(|point| point - shoulder));
        let lean =
            points.iter().map(|point| point * point.length_squared()).sum::<Vec3>().normalize_or_zero();
        let outward = pose[self.parent].transform_vector3(self.outward).normalize_or_zero();
        let Some(axis) = (lean + outward * SIDEWAYS).cross(up).try_normalize() else { return (up, 0.0) };
        let is_clear = |angle: f32| {
            let tilted = Quat::from_axis_angle(axis, -angle) * up;
            points.iter().all(|point| point.dot(tilted) + shoulder.dot(up) >= floor)
        };
        // On a body that lies, no angle may help.
        if is_clear(0.0) || !is_clear(MOST_RAISE) {
            return (axis, 0.0);
        }
        let halve = |(low, high): (f32, f32), _| {
            let middle = low.midpoint(high);
            if is_clear(middle) { (low, middle) } else { (middle, high) }
        };
        (axis, (0..HALVINGS).fold((0.0, MOST_RAISE), halve).1)
    }
}

/// For each key, a rotation that meets its need and does not jump from its neighbours'.
pub(super) fn raise(timeline: &Timeline, needs: &[(Vec3, f32)]) -> Vec<Quat> {
    let mut negated = Vec::from_iter(timeline.keys.iter().map(|key| -needs[*key].1));
    timeline.limit_slope(&mut negated, SPEED);
    let angles = negated[timeline.clip.clone()].iter();
    angles.zip(needs).map(|(negated, (axis, _))| Quat::from_axis_angle(*axis, -negated)).collect()
}
