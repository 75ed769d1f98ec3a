//! A rig's meshes, as far as they tell where its body ends.

use std::collections::BTreeMap;

use glam::{Affine3A, IVec3, Vec3};

use crate::asset::{RawCharacter, RawMesh};

/// A joint, its weight, and a point in that joint's space.
type Influence = (usize, f32, Vec3);

/// A hull of more points than this is thinned. A foot has a hundred or two.
const MOST_POINTS: usize = 2048;

pub(super) struct Vertex {
    /// In the rest pose.
    pub position: Vec3,
    /// The joint with the most weight.
    pub joint: usize,
    mesh: usize,
    index: usize,
}

/// Meshes are checked only when they are baked, so what refers to nothing is passed over.
fn influences<'a>(raw: &'a RawCharacter, mesh: &'a RawMesh, index: usize) -> impl Iterator<Item = Influence> {
    let position = mesh.positions[index];
    let slots = mesh.influences.len() / mesh.positions.len();
    let skinned = mesh.influences[index * slots..][..slots].iter().filter_map(move |&(slot, weight)| {
        let skin = raw.skins.get(mesh.skin?)?;
        let local = skin.inverse_binds.get(slot as usize)?.transform_point3(position);
        Some((*skin.joints.get(slot as usize)?, weight, local))
    });
    let rigid = mesh.skin.is_none().then_some((mesh.joint, 1.0, position));
    skinned.chain(rigid).filter(|(joint, weight, _)| *joint < raw.joints.len() && *weight > 0.0)
}

fn skin(influences: impl Iterator<Item = Influence>, pose: &[Affine3A]) -> Vec3 {
    let weighted =
        influences.map(|(joint, weight, local)| pose[joint].transform_point3(local).extend(1.0) * weight);
    let sum: glam::Vec4 = weighted.sum();
    sum.truncate() / sum.w
}

/// For each joint, whether it moves a vertex itself.
pub(super) fn weighted_joints(raw: &RawCharacter) -> Vec<bool> {
    let mut weighted = vec![false; raw.joints.len()];
    for mesh in &raw.meshes {
        for index in 0..mesh.positions.len() {
            influences(raw, mesh, index).for_each(|(joint, ..)| weighted[joint] = true);
        }
    }
    weighted
}

pub(super) fn vertices(raw: &RawCharacter, rest: &[Affine3A]) -> Vec<Vertex> {
    let vertex = |mesh: usize, index: usize| {
        let influences = || influences(raw, &raw.meshes[mesh], index);
        let (joint, ..) = influences().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let position = skin(influences(), rest);
        position.is_finite().then_some(Vertex { position, joint, mesh, index })
    };
    let meshes = raw.meshes.iter().enumerate();
    meshes
        .flat_map(|(mesh, data)| (0..data.positions.len()).filter_map(move |index| vertex(mesh, index)))
        .collect()
}

/// The few points of a body part that can be its lowest.
pub(super) struct Hull(Vec<Vec<Influence>>);

impl Hull {
    /// Keeps each joint's outermost vertices, towards every point of a cubic grid that reaches `detail` steps
    /// from its centre.
    pub fn around<'a>(raw: &RawCharacter, vertices: impl Iterator<Item = &'a Vertex>, detail: i32) -> Self {
        let steps = || -detail..=detail;
        let grid = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| IVec3::new(x, y, z))));
        let directions = Vec::from_iter(
            grid.filter(|point| point.abs().max_element() == detail).map(|point| point.as_vec3()),
        );
        let mut outermost: BTreeMap<usize, Vec<&Vertex>> = BTreeMap::new();
        for vertex in vertices {
            let kept = outermost.entry(vertex.joint).or_insert_with(|| vec![vertex; directions.len()]);
            for (kept, direction) in kept.iter_mut().zip(&directions) {
                if direction.dot(vertex.position - kept.position) > 0.0 {
                    *kept = vertex;
                }
            }
        }
        let mut kept = Vec::from_iter(outermost.values().flatten().map(|vertex| (vertex.mesh, vertex.index)));
        kept.sort_unstable();
        kept.dedup();
        let stride = kept.len() / MOST_POINTS + 1;
        Self(
            kept.into_iter()
                .step_by(stride)
                .map(|(mesh, index)| influences(raw, &raw.meshes[mesh], index).collect())
                .collect(),
        )
    }

    /// From points of the rest pose, each fixed to a joint.
    pub fn of_points(rest: &[Affine3A], points: impl Iterator<Item = (usize, Vec3)>) -> Self {
        Self(
            points
                .map(|(joint, point)| vec![(joint, 1.0, rest[joint].inverse().transform_point3(point))])
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn points(&self, pose: &[Affine3A]) -> impl Iterator<Item = Vec3> {
        self.0.iter().map(|influences| skin(influences.iter().copied(), pose))
    }

    /// The height of its lowest point, which is infinite if it has none.
    pub fn lowest(&self, pose: &[Affine3A], up: Vec3) -> f32 {
        self.points(pose).map(|point| point.dot(up)).fold(f32::INFINITY, f32::min)
    }
}
