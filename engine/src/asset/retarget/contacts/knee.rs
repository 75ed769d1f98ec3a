//! Bends one leg so that its ankle reaches a point.

use glam::{Quat, Vec3};

use super::footing::LegPose;
use crate::asset::retarget::rig::swing;

/// A knee that is bent by fewer radians than this does not show its plane, so the thigh's hinge does.
const NEARLY_STRAIGHT: f32 = 0.1;

/// The rotations of the thigh and of the shin, in the model's space. A point out of reach straightens the leg.
pub(super) fn reach(leg: &LegPose, target: Vec3) -> Option<[Quat; 2]> {
    let thigh = leg.knee - leg.hip;
    let shin = leg.ankle - leg.knee;
    let plane = thigh.try_normalize()?.cross(shin.try_normalize()?);
    let axis = (plane + leg.hinge * (NEARLY_STRAIGHT - plane.length()).max(0.0) * 2.0).try_normalize()?;
    // The knee turns about `axis`, so only the parts of the bones across that change the leg's span.
    let [thigh_across, shin_across] = [thigh, shin].map(|bone| bone.reject_from_normalized(axis));
    let dot = (target.distance_squared(leg.hip) - thigh.length_squared() - shin.length_squared()) / 2.0;
    let cosine = (dot - thigh.dot(axis) * shin.dot(axis)) / (thigh_across.length() * shin_across.length());
    let bent = thigh_across.cross(shin_across).dot(axis).atan2(thigh_across.dot(shin_across));
    let bend = Quat::from_axis_angle(axis, cosine.clamp(-1.0, 1.0).acos() - bent);
    let swing = swing(thigh + bend * shin, target - leg.hip)?;
    Some([swing, swing * bend])
}
