//! All raw meshes as one list of vertices, bound to one list of skinning matrices.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec4};

use super::check::MAX_MATRICES;
use super::motion::UNIFORM_SCALE;
use super::surfaces::finish_of;
use crate::Result;
use crate::asset::{RawCharacter, RawMesh};
use crate::base::error::ensure;
use crate::character::Bounds;
use crate::character::surface::Finish;

#[derive(Clone, Debug)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// Linear colour, and the share of the agent's tint.
    pub color: Vec4,
    pub finish: Finish,
    pub uvs: [Vec2; 2],
    /// Zero without a normal map.
    pub tangent: Vec4,
    /// In a welded surface, the share of the triangles around it that is not cut away.
    pub opacity: f32,
    /// Of the character's variety.
    pub section: u8,
    /// As [`merge`] leaves them.
    pub influences: Vec<(u16, f32)>,
}

/// One skinning matrix: a raw joint's model transform times `inverse_bind`.
pub(super) struct Matrix {
    pub joint: usize,
    pub inverse_bind: Affine3A,
    /// Around the vertices that use it, before they are transformed.
    pub bounds: Bounds,
}

/// Where one raw mesh went.
pub(super) struct Piece {
    pub vertices: Range<usize>,
    /// Into all vertices, counter-clockwise once posed.
    pub indices: Vec<u32>,
    /// Whether that took turning them round.
    pub is_reversed: bool,
}

#[derive(Default)]
pub(super) struct Geometry {
    pub vertices: Vec<Vertex>,
    pub matrices: Vec<Matrix>,
    pub pieces: Vec<Piece>,
    pub targets: Vec<Target>,
    pub joint_matrices: Vec<u32>,
    /// Finds a matrix by joint and inverse bind, which skins often share.
    known: HashMap<(usize, [u32; 12]), u16>,
}

impl Geometry {
    /// `sections` has one for each raw mesh.
    pub fn new(
        raw: &RawCharacter,
        sections: &[u8],
        joint_matrices: bool,
        pose: &[Affine3A],
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut geometry = Self::default();
        let mut unbound = 0;
        for (mesh, section) in raw.meshes.iter().zip(sections) {
            unbound += geometry.add(raw, mesh, *section, pose)?;
        }
        if unbound > 0 {
            warnings.push(format!(
                "{unbound} vertices have no weight, and were bound to their skin's first joint"
            ));
        }
        for joint in (0..raw.joints.len()).filter(|_| joint_matrices) {
            let matrix = geometry.matrix(joint, Affine3A::IDENTITY, Vec3::ZERO)?;
            geometry.joint_matrices.push(matrix.into());
        }
        Ok(geometry)
    }

    /// Returns how many vertices had no weight.
    fn add(&mut self, raw: &RawCharacter, mesh: &RawMesh, section: u8, pose: &[Affine3A]) -> Result<usize> {
        let first = self.vertices.len();
        let mut unbound = 0;
        for (index, (&position, normal)) in mesh.positions.iter().zip(normals(mesh)).enumerate() {
            let mut influences = Vec::new();
            if let Some(skin) = mesh.skin.map(|skin| &raw.skins[skin]) {
                let count = mesh.influences.len() / mesh.positions.len();
                for &(joint, weight) in
                    mesh.influences[index * count..][..count].iter().filter(|(_, weight)| *weight > 0.0)
                {
                    influences.push((
                        self.matrix(
                            skin.joints[joint as usize],
                            skin.inverse_binds[joint as usize],
                            position,
                        )?,
                        weight,
                    ));
                }
                if influences.is_empty() {
                    unbound += 1;
                    influences.push((self.matrix(skin.joints[0], skin.inverse_binds[0], position)?, 1.0));
                }
            } else {
                influences.push((self.matrix(mesh.joint, Affine3A::IDENTITY, position)?, 1.0));
            }
            let color = mesh.material.color.truncate() * mesh.colors.get(index).unwrap_or(&Vec3::ONE);
            let color = color.extend(mesh.material.tint).clamp(Vec4::ZERO, Vec4::ONE);
            let uvs = [&mesh.uvs, &mesh.second_uvs].map(|uvs| uvs.get(index).copied().unwrap_or_default());
            let tangent = mesh.tangents.get(index).filter(|_| mesh.material.normal_map.is_some());
            let tangent = tangent.map_or(Vec4::ZERO, |tangent| {
                tangent.truncate().normalize_or_zero().extend(1_f32.copysign(tangent.w))
            });
            let opacity = mesh.opacities.get(index).map_or(1.0, |opacity| opacity.clamp(0.0, 1.0));
            self.vertices.push(Vertex {
                position,
                normal,
                color,
                finish: finish_of(&mesh.material),
                uvs,
                tangent,
                opacity,
                section,
                influences: merge(influences),
            });
        }

        let mut indices: Vec<u32> = mesh.indices.iter().map(|index| index + first as u32).collect();
        let is_reversed = self
            .vertices
            .get(first)
            .is_some_and(|vertex| self.skinning(vertex, pose).matrix3.determinant() < 0.0);
        if is_reversed {
            indices.reverse();
        }
        self.pieces.push(Piece { vertices: first..self.vertices.len(), indices, is_reversed });
        Ok(unbound)
    }

    /// The index of a matrix that a vertex at `position` uses.
    pub fn matrix(&mut self, joint: usize, inverse_bind: Affine3A, position: Vec3) -> Result<u16> {
        let next = self.matrices.len();
        let index =
            *self.known.entry((joint, inverse_bind.to_cols_array().map(f32::to_bits))).or_insert(next as u16);
        let bounds = Bounds { min: position, max: position };
        match self.matrices.get_mut(usize::from(index)) {
            Some(matrix) => matrix.bounds = matrix.bounds.union(bounds),
            None => self.matrices.push(Matrix { joint, inverse_bind, bounds }),
        }
        ensure!(
            self.matrices.len() <= MAX_MATRICES,
            "the skins need more than the limit of {MAX_MATRICES} matrices"
        );
        Ok(index)
    }

    fn skinning(&self, vertex: &Vertex, pose: &[Affine3A]) -> Affine3A {
        vertex.influences.iter().fold(Affine3A::ZERO, |sum, &(index, weight)| {
            let matrix = self.matrices[usize::from(index)].posed(pose);
            Affine3A {
                matrix3: sum.matrix3 + matrix.matrix3 * weight,
                translation: sum.translation + matrix.translation * weight,
            }
        })
    }

    /// Each vertex's position and normal, given each joint's model transform.
    pub fn posed(&self, pose: &[Affine3A]) -> Vec<(Vec3, Vec3)> {
        let mut posed: Vec<_> = self.vertices.iter().map(|vertex| (vertex.position, vertex.normal)).collect();
        for target in &self.targets {
            let weight = pose[target.carrier].translation[target.axis];
            for (vertex, position, normal) in &target.offsets {
                posed[*vertex] = (posed[*vertex].0 + position * weight, posed[*vertex].1 + normal * weight);
            }
        }
        for (vertex, (position, normal)) in self.vertices.iter().zip(&mut posed) {
            let matrix = self.skinning(vertex, pose);
            *position = matrix.transform_point3(*position);
            *normal = (matrix.matrix3.inverse_or_zero().transpose() * *normal).normalize_or(Vec3::Y);
        }
        posed
    }

    /// Whether a skinning matrix of this pose changes angles or mirrors.
    pub fn stretches(&self, pose: &[Affine3A]) -> bool {
        self.matrices.iter().any(|matrix| {
            let linear = matrix.posed(pose).matrix3;
            let square = linear.x_axis.length_squared();
            linear.determinant() < 0.0
                || !(linear.transpose() * linear)
                    .abs_diff_eq(Mat3A::IDENTITY * square, 2.0 * UNIFORM_SCALE * square)
        })
    }
}

impl Matrix {
    pub fn posed(&self, pose: &[Affine3A]) -> Affine3A {
        pose[self.joint] * self.inverse_bind
    }
}

/// Sorts positive influences by index, adds up those of one index, and makes the weights sum to one.
pub(super) fn merge(mut influences: Vec<(u16, f32)>) -> Vec<(u16, f32)> {
    let total: f64 = influences.iter().map(|(_, weight)| f64::from(*weight)).sum();
    influences.iter_mut().for_each(|(_, weight)| *weight = (f64::from(*weight) / total) as f32);
    influences.sort_by_key(|(index, _)| *index);
    influences.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        if same {
            kept.1 += later.1;
        }
        same
    });
    influences
}

/// The mesh's own normals, made unit; where one is missing, the mean of the triangles around it.
fn normals(mesh: &RawMesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
        triangle.iter().for_each(|index| sums[*index as usize] += (b - a).cross(c - a));
    }
    let given = |index: usize| mesh.normals.get(index).and_then(|normal| normal.try_normalize());
    sums.iter()
        .enumerate()
        .map(|(index, sum)| given(index).unwrap_or_else(|| sum.normalize_or(Vec3::Y)))
        .collect()
}

/// One target of one raw mesh.
pub(super) struct Target {
    pub carrier: usize,
    /// The skinning matrix that is the carrier's transform.
    pub matrix: u16,
    pub axis: usize,
    /// The vertices that it changes, with their position's and normal's offsets for a carried weight of one.
    pub offsets: Vec<(usize, Vec3, Vec3)>,
}
