//! The error of a baked clip: the distance at the skin, after the hierarchy, from the raw curves.

use bytemuck::Zeroable;
use glam::Affine3A;

use super::check::MAX_CLIP_JOINTS;
use super::geometry::Geometry;
use super::hierarchy::Hierarchy;
use super::motion::JointTracks;
use crate::Result;
use crate::base::error::ensure;
use crate::character::{Baked, Deviation, Layer, LayerMode, Layers, MatrixBlock, SkinMatrix};
use crate::pose::inputs::PoseInput;
use crate::pose::scalar;

/// Where in an interval to look: normalised lerp is farthest from slerp near the outer two, and a
/// chord is farthest from a spline near the middle.
pub(super) const PROBES: [f32; 3] = [0.21, 0.5, 0.79];

/// Of a longer clip an even selection is measured, which keeps baking linear in the raw keys.
const MOST_INTERVALS: usize = 1024;
/// The selection is smaller where intervals times joints would pass this for all clips together.
const MOST_WORK: usize = 2 * MAX_CLIP_JOINTS;

pub(super) struct Gauge<'a> {
    hierarchy: &'a Hierarchy,
    pub motion: &'a JointTracks<'a>,
    geometry: &'a Geometry,
    /// The most that are measured in one clip.
    pub intervals: usize,
}

impl<'a> Gauge<'a> {
    pub fn new(
        hierarchy: &'a Hierarchy,
        motion: &'a JointTracks<'a>,
        geometry: &'a Geometry,
    ) -> Result<Self> {
        let clips = motion.durations.len();
        let joints = hierarchy.parents.len().max(geometry.matrices.len());
        ensure!(
            clips * joints <= MAX_CLIP_JOINTS,
            "{clips} clips times {joints} joints are more than the limit of {MAX_CLIP_JOINTS}; bake fewer clips"
        );
        Ok(Self {
            hierarchy,
            motion,
            geometry,
            intervals: (MOST_WORK / (clips * joints).max(1)).min(MOST_INTERVALS),
        })
    }

    /// Runs the reference kernel at and between the key `times`. A vertex is a weighted mean of points in
    /// its matrices' boxes, so it is no farther off than their corners.
    pub fn error(&self, baked: &Baked, clip: usize, additive: bool, mut times: Vec<f32>) -> Deviation {
        times.sort_by(f32::total_cmp);
        times.dedup();
        let intervals = times.windows(2).step_by(times.len().div_ceil(self.intervals).max(1));
        // The rounding of packed rotations shows most at the keys themselves.
        let probes = intervals
            .flat_map(|pair| PROBES.map(|u| pair[0] + (pair[1] - pair[0]) * u).into_iter().chain([pair[0]]));

        let mut blocks = vec![MatrixBlock::zeroed(); baked.palette_stride()];
        let mut worst = Deviation::default();
        for time in probes.chain([0.0, self.motion.durations[clip]]) {
            let layer = Layer::new(clip as u16, time, 1.0);
            let added = [Layer::new(0, 0.0, 1.0), layer.with_mode(LayerMode::Add)];
            let Ok(layers) = Layers::new(if additive { &added } else { std::slice::from_ref(&layer) }) else {
                continue;
            };
            scalar::pose(
                &baked.rig(0),
                &mut std::iter::once((PoseInput { layers: &layers, edits: &[] }, &mut *blocks)),
            );
            let exact = self.hierarchy.models(|joint| self.motion.local(joint, clip, time));
            for (matrix, found) in
                self.geometry.matrices.iter().zip(bytemuck::cast_slice::<_, SkinMatrix>(&blocks))
            {
                let exact = matrix.posed(&exact);
                let found = Affine3A::from(*found);
                for corner in matrix.bounds.corners() {
                    let distance = exact.transform_point3(corner).distance(found.transform_point3(corner));
                    let distance = if distance.is_nan() { f32::INFINITY } else { distance };
                    if distance > worst.distance {
                        worst = Deviation { distance, joint: matrix.joint, time };
                    }
                }
            }
        }
        worst
    }
}
