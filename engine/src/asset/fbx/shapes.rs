//! Blend shapes as morph targets.
//!
//! A channel has one weight, and passes through its in-between shapes on the way to its last one. Each
//! shape becomes a target, and the channel's weight is shared between the two that it lies between.

use glam::Vec3;
use ufbx::{BlendChannel, BlendShape, Mesh};

use super::convert;
use crate::Result;
use crate::asset::RawMorph;
use crate::asset::import::limits::Budget;

pub fn channels(mesh: &Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

/// How many morph targets a mesh has.
pub fn count(mesh: &Mesh) -> usize {
    channels(mesh).map(|channel| channel.keyframes.len()).sum()
}

/// Appends the weight of each of a mesh's targets, given that of each channel.
pub fn push_weights(mesh: &Mesh, weight_of: impl Fn(&BlendChannel) -> f64, weights: &mut Vec<f32>) {
    for channel in channels(mesh) {
        let first = weights.len();
        weights.resize(first + channel.keyframes.len(), 0.0);
        share(channel, weight_of(channel), &mut weights[first..]);
    }
}

/// Before the first shape and past the last, the nearest two are extrapolated.
fn share(channel: &BlendChannel, weight: f64, shares: &mut [f32]) {
    // The channel's weight at which each shape is reached. At zero the mesh has its own shape.
    let mut stops = vec![(0.0, None)];
    stops.extend(channel.keyframes.iter().enumerate().map(|(shape, key)| (key.target_weight, Some(shape))));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    stops.dedup_by_key(|stop| stop.0);
    if stops.len() < 2 {
        return;
    }
    let next = stops.partition_point(|stop| stop.0 <= weight).clamp(1, stops.len() - 1);
    let (from, from_shape) = stops[next - 1];
    let (to, to_shape) = stops[next];
    let progress = (weight - from) / (to - from);
    for (shape, share) in [(from_shape, 1.0 - progress), (to_shape, progress)] {
        if let Some(shape) = shape {
            shares[shape] = share as f32;
        }
    }
}

/// The targets of one primitive, whose vertices are at these control points of the mesh.
pub fn targets(mesh: &Mesh, control_points: &[u32], budget: &Budget) -> Result<Vec<RawMorph>> {
    let count = count(mesh);
    if count == 0 {
        return Ok(Vec::new());
    }
    budget.spend(count as u64, size_of::<RawMorph>())?;
    let mut vertices: Vec<(u32, usize)> = control_points.iter().copied().zip(0..).collect();
    vertices.sort_unstable();
    let target = |shape: &BlendShape| {
        Ok(RawMorph {
            positions: spread(shape, &shape.position_offsets, &vertices, budget)?,
            normals: spread(shape, &shape.normal_offsets, &vertices, budget)?,
        })
    };
    channels(mesh).flat_map(|channel| &channel.keyframes).map(|key| target(&key.shape)).collect()
}

/// An offset for each vertex, or none if no vertex moves. `vertices` pairs each control point with a vertex
/// at it, and is sorted.
fn spread(
    shape: &BlendShape,
    offsets: &[ufbx::Vec3],
    vertices: &[(u32, usize)],
    budget: &Budget,
) -> Result<Vec<Vec3>> {
    let mut spread = Vec::new();
    // The search is paid for too, since many primitives may share a shape that moves none of them.
    budget.spend(offsets.len() as u64, 1)?;
    for (index, (&point, &offset)) in shape.offset_vertices.iter().zip(offsets).enumerate() {
        // Blender can limit a shape to a vertex group.
        let strength = shape.offset_weights.get(index).map_or(1.0, |weight| *weight as f32);
        let offset = convert::vector(offset) * strength;
        if offset == Vec3::ZERO {
            continue;
        }
        let first = vertices.partition_point(|(other, _)| *other < point);
        for (_, vertex) in vertices[first..].iter().take_while(|(other, _)| *other == point) {
            if spread.is_empty() {
                budget.spend(vertices.len() as u64, size_of::<Vec3>())?;
                spread.resize(vertices.len(), Vec3::ZERO);
            }
            spread[*vertex] += offset;
        }
    }
    Ok(spread)
}
