//! Where an impostor's rectangle is in each of a character's [`SkinnedRows`].

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Quat, Vec3};

use super::pose_rows::SkinnedRows;
use crate::Character;
use crate::character::Bounds;

/// The share of the points' variance that is added along every axis, so that a flat mesh has a fit too.
const DAMPING: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ImpostorPose {
    pub middle: Vec3,
    /// Along the spine.
    pub height: f32,
    /// The direction that is up in the tallest pose.
    pub spine: Vec3,
    /// A factor of the impostor's radii. It keeps the silhouette's area, unless the clip scales the body.
    pub girth: f32,
}

/// One pose's vertices.
struct Cloud {
    mean: Vec3,
    /// The root of the mean squared distance from `mean`.
    spread: f32,
    /// From `mean`, in units of `spread`.
    offsets: Vec<Vec3>,
}

impl Cloud {
    fn new(vertices: &[(Vec3, Vec3)]) -> Self {
        let count = vertices.len().max(1) as f32;
        let mean: Vec3 = vertices.iter().map(|(position, _)| *position / count).sum();
        let offsets = || vertices.iter().map(|(position, _)| *position - mean);
        let variance: f32 = offsets().map(|offset| offset.length_squared() / count).sum();
        let spread = variance.sqrt().max(f32::MIN_POSITIVE);
        Self { mean, spread, offsets: offsets().map(|offset| offset / spread).collect() }
    }

    /// Its box around `mean`, in a frame that is turned so.
    fn bounds(&self, turn: Quat) -> Bounds {
        let points = self.offsets.iter().map(|offset| turn.inverse() * *offset * self.spread);
        Bounds::around(points).unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ZERO })
    }

    fn covariance(&self, other: &Self) -> Mat3 {
        let pairs = self.offsets.iter().zip(&other.offsets);
        let sum: Mat3 = pairs.map(|(a, b)| Mat3::from_cols(a * b.x, a * b.y, a * b.z)).sum();
        sum / self.offsets.len().max(1) as f32 + Mat3::IDENTITY * DAMPING
    }
}

/// A pose's spine is what its least-squares fit to the tallest pose makes of that one's vertical.
pub(crate) fn impostor_poses(character: &Character, skinned: &SkinnedRows) -> Vec<ImpostorPose> {
    let clouds = Vec::from_iter(skinned.rows.iter().map(|vertices| Cloud::new(vertices)));

    let heights = clouds.iter().map(|cloud| (cloud, cloud.bounds(Quat::IDENTITY).size().y));
    let tallest = heights.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(&clouds[0], |(cloud, _)| cloud);
    let vertical = tallest.covariance(tallest).inverse().y_axis;
    let mut spreads = Vec::from_iter(clouds.iter().map(|cloud| cloud.spread));
    spreads.sort_by(f32::total_cmp);
    let usual_spread = spreads[spreads.len() / 2];

    let pose = |cloud: &Cloud| {
        let spine = (cloud.covariance(tallest) * vertical).normalize_or(Vec3::Y);
        let turn = Quat::from_rotation_arc(Vec3::Y, spine);
        let bounds = cloud.bounds(turn);
        let height = bounds.size().y.max(f32::MIN_POSITIVE);
        let scale = (cloud.spread / usual_spread).min(4.0);
        let girth = scale * (scale * character.baked().impostor.height / height).min(2.0);
        ImpostorPose { middle: cloud.mean + turn * bounds.center(), height, spine, girth }
    };
    clouds.iter().map(pose).collect()
}
