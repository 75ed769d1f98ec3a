//! How far the skin can get from each joint, whatever the clips and their blends do.
//!
//! This turns an error in a track into a distance at the skin, and bounds the character for culling.

use glam::{Affine3A, Vec3};

use super::geometry::Geometry;
use super::hierarchy::Hierarchy;
use super::motion::{Channel, JointTracks};
use crate::asset::curve::Property;
use crate::character::Bounds;

/// A joint without skin still turns what a game attaches to it: this share of the model's size.
const LEAST_REACH: f32 = 0.01;

/// The same for what dropping keys and rounding lose. The gauge cannot see an attachment, so this is cautious.
const LEAST_LOSS_REACH: f32 = 0.1;

pub(super) struct Reach {
    /// The most that a joint's ancestors scale it by.
    gains: Vec<f32>,
    /// The most that it scales itself by.
    scales: Vec<f32>,
    /// From a joint to the farthest skin that it moves; `None` if no matrix depends on it.
    radii: Vec<Option<f32>>,
    /// The same for the skin bound to the joint itself.
    own_radii: Vec<Option<f32>>,
    extent: f32,
}

impl Reach {
    /// With each additive clip on top once, which is how errors are measured.
    pub fn new(hierarchy: &Hierarchy, motion: &JointTracks<'_>, geometry: &Geometry, extent: f32) -> Self {
        Self::up_to(|channel| channel.largest, hierarchy, motion, geometry, extent)
    }

    /// With as many additive layers as an agent can play, which is what culling must allow for.
    pub fn stacked(
        hierarchy: &Hierarchy,
        motion: &JointTracks<'_>,
        geometry: &Geometry,
        extent: f32,
    ) -> Self {
        Self::up_to(|channel| channel.largest + channel.stacking, hierarchy, motion, geometry, extent)
    }

    fn up_to(
        largest: fn(&Channel<'_>) -> f32,
        hierarchy: &Hierarchy,
        motion: &JointTracks<'_>,
        geometry: &Geometry,
        extent: f32,
    ) -> Self {
        let count = hierarchy.parents.len();
        let scales: Vec<f32> =
            (0..count).map(|joint| largest(motion.channel(joint, Property::Scale))).collect();
        let mut gains = vec![1.0; count];
        for &joint in &hierarchy.order {
            gains[joint] = hierarchy.parents[joint].map_or(1.0, |parent| gains[parent] * scales[parent]);
        }
        let widen =
            |radius: &mut Option<f32>, to: f32| *radius = Some(radius.map_or(to, |radius| radius.max(to)));
        let mut own_radii = vec![None; count];
        for matrix in &geometry.matrices {
            for corner in matrix.bounds.corners() {
                widen(
                    &mut own_radii[matrix.joint],
                    matrix.inverse_bind.transform_point3(corner).length()
                        * gains[matrix.joint]
                        * scales[matrix.joint],
                );
            }
        }
        for (radius, _) in own_radii.iter_mut().zip(&motion.posable).filter(|(_, posable)| **posable) {
            widen(radius, 0.0);
        }
        let mut radii = own_radii.clone();
        for &joint in hierarchy.order.iter().rev() {
            if let (Some(parent), Some(radius)) = (hierarchy.parents[joint], radii[joint]) {
                widen(
                    &mut radii[parent],
                    radius + largest(motion.channel(joint, Property::Translation)) * gains[joint],
                );
            }
        }
        Self { gains, scales, radii, own_radii, extent }
    }

    /// Whether any skinning matrix depends on the joint.
    pub fn matters(&self, joint: usize) -> bool {
        self.radii[joint].is_some()
    }

    /// The most that the skin moves for a change of one in a joint's property.
    pub fn lever(&self, joint: usize, property: Property) -> f32 {
        self.lever_from(LEAST_REACH, joint, property)
    }

    /// The lever for what dropping keys and rounding lose.
    pub fn loss_lever(&self, joint: usize, property: Property) -> f32 {
        self.lever_from(LEAST_LOSS_REACH, joint, property)
    }

    fn lever_from(&self, least_reach: f32, joint: usize, property: Property) -> f32 {
        let radius = self.radii[joint].unwrap_or(0.0).max(least_reach * self.extent);
        match property {
            Property::Translation => self.gains[joint],
            Property::Rotation => radius,
            Property::Scale => radius / self.scales[joint].max(f32::MIN_POSITIVE),
        }
    }

    /// The most that a joint's own motion takes the skin from the mean pose.
    pub fn swing(&self, motion: &JointTracks<'_>, joint: usize) -> f32 {
        let played = Property::ALL
            .map(|property| motion.channel(joint, property).deviation * self.lever(joint, property));
        let posed = if motion.posable[joint] { 2.0 * self.lever(joint, Property::Rotation) } else { 0.0 };
        played.iter().sum::<f32>() + posed
    }

    /// A sphere around every blend. A box fitted to the clips would not do: a blend of two poses
    /// can put a limb where neither has it.
    pub fn sphere(
        &self,
        hierarchy: &Hierarchy,
        motion: &JointTracks<'_>,
        mean_pose: &[Affine3A],
        bounds: Bounds,
    ) -> (Vec3, f32) {
        // A ball for each joint that moves while nothing above it does, and for the skin above those.
        let mut balls: Vec<(Vec3, f32)> = Vec::new();
        let mut moves = vec![false; hierarchy.parents.len()];
        for &joint in &hierarchy.order {
            let carried = hierarchy.parents[joint].is_some_and(|parent| moves[parent]);
            moves[joint] = carried || self.swing(motion, joint) > 0.0;
            let translation = motion.channel(joint, Property::Translation);
            let travel = (translation.deviation + translation.stacking) * self.gains[joint];
            let radius = if moves[joint] { self.radii[joint] } else { self.own_radii[joint] };
            balls.extend(
                radius
                    .filter(|_| !carried)
                    .map(|radius| (mean_pose[joint].translation.into(), radius + travel)),
            );
        }
        let around = |center: Vec3| {
            (center, balls.iter().map(|(at, radius)| center.distance(*at) + radius).fold(0.0, f32::max))
        };
        let largest = balls.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Vec3::ZERO, |ball| ball.0);
        std::cmp::min_by(around(bounds.center()), around(largest), |a, b| a.1.total_cmp(&b.1))
    }
}
