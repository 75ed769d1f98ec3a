//! Morph targets as sparse offsets: first of vertices, then of the lanes that those went to.

use std::collections::BTreeMap;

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
            let offsets: Vec<_> = offsets
                .filter(|(_, position, normal)| (*position, *normal) != (Vec3::ZERO, Vec3::ZERO))
                .collect();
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
        let mut blocks: BTreeMap<usize, Offsets> = BTreeMap::new();
        for (vertex, position, normal) in &target.offsets {
            let lane = lanes[*vertex] as usize;
            set_column(
                blocks.entry(lane / LANES).or_default(),
                lane,
                [position.to_array(), normal.to_array()].as_flattened(),
            );
        }
        Morph { matrix: target.matrix.into(), axis: target.axis, blocks: blocks.into_iter().collect() }
    };
    targets.iter().filter(|target| !target.offsets.is_empty()).map(morph).collect()
}
