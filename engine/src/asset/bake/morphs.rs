//! Morph targets as sparse offsets: first of vertices, then of the lanes that those went to.

use glam::Vec3;

use super::geometry::{Geometry, Target};
use super::motion::JointTracks;
use super::weights::Carried;
use crate::Result;
use crate::asset::RawCharacter;
use crate::asset::curve::Property;
use crate::character::Bounds;
use crate::character::mesh::{Morph, Offsets};
use crate::math::wide::{LANES, set_column};

/// Exporters fill a target's unmoved vertices with rounding errors. An offset is dropped if it is below this share of the
/// target's largest, and changes the normal by less than the second number.
const LEAST_MOVE: f32 = 1e-5;
const LEAST_TURN: f32 = 1e-3;
/// A block in which fewer lanes change takes less than half the memory as single lanes.
const FEWEST_IN_BLOCK: usize = 4;

/// Adds the targets, and widens the matrices' boxes to wherever the targets can take their vertices.
pub(super) fn add(
    geometry: &mut Geometry,
    raw: &RawCharacter,
    carried: &[Vec<Carried>],
    motion: &JointTracks<'_>,
) -> Result<()> {
    let mut slack = vec![Vec3::ZERO; geometry.vertices.len()];
    for (index, mesh) in raw.meshes.iter().enumerate() {
        for &Carried { target, carrier, axis, unit } in &carried[mesh.joint] {
            let Some(morph) = mesh.morphs.get(target) else { break };
            let at = |offsets: &[Vec3], vertex: usize| {
                offsets.get(vertex).map_or(Vec3::ZERO, |offset| offset / unit)
            };
            let offsets = geometry.pieces[index]
                .vertices
                .clone()
                .zip(0..)
                .map(|(vertex, own)| (vertex, at(&morph.positions, own), at(&morph.normals, own)));
            let farthest = morph.positions.iter().map(|offset| offset.length()).fold(0.0, f32::max) / unit;
            let matters = |(_, position, normal): &(usize, Vec3, Vec3)| {
                position.length() > LEAST_MOVE * farthest || normal.length() * unit > LEAST_TURN
            };
            let offsets: Vec<_> = offsets.filter(matters).collect();
            let weights = motion.channel(carrier, Property::Translation);
            let largest = weights.largest + weights.stacking;
            offsets.iter().for_each(|(vertex, position, _)| slack[*vertex] += position.abs() * largest);
            let matrix = geometry.matrix(carrier, glam::Affine3A::IDENTITY, Vec3::ZERO)?;
            geometry.targets.push(Target { carrier, matrix, axis, offsets });
        }
    }
    for (vertex, slack) in geometry.vertices.iter().zip(slack) {
        for (matrix, _) in &vertex.influences {
            let bounds = &mut geometry.matrices[usize::from(*matrix)].bounds;
            *bounds = bounds.union(Bounds { min: vertex.position - slack, max: vertex.position + slack });
        }
    }
    Ok(())
}

/// About how far the targets take the skin from the mean pose. Simpler levels have none.
pub(super) fn swing(geometry: &Geometry, motion: &JointTracks<'_>) -> f32 {
    geometry
        .targets
        .iter()
        .map(|target| motion.channel(target.carrier, Property::Translation).deviation)
        .fold(0.0, f32::max)
}

/// `lanes` says where each vertex went.
pub(super) fn lay_out(targets: &[Target], lanes: &[u32]) -> Vec<Morph> {
    let morph = |target: &Target| {
        let in_lane = |(vertex, position, normal): &(usize, Vec3, Vec3)| {
            (lanes[*vertex], bytemuck::cast([*position, *normal]))
        };
        let mut changes: Vec<(u32, [f32; 6])> = target.offsets.iter().map(in_lane).collect();
        changes.sort_unstable_by_key(|(lane, _)| *lane);
        let mut morph =
            Morph { matrix: target.matrix.into(), axis: target.axis, blocks: Vec::new(), lanes: Vec::new() };
        for of_block in changes.chunk_by(|a, b| a.0 as usize / LANES == b.0 as usize / LANES) {
            if of_block.len() < FEWEST_IN_BLOCK {
                morph.lanes.extend(of_block);
                continue;
            }
            let mut rows = Offsets::default();
            of_block.iter().for_each(|(lane, offsets)| set_column(&mut rows, *lane as usize, offsets));
            morph.blocks.push((of_block[0].0 as usize / LANES, rows));
        }
        morph
    };
    targets.iter().filter(|target| !target.offsets.is_empty()).map(morph).collect()
}
