//! Points on the skin of a posed character. Only the triangles that are hit get skinned.

use glam::{Affine3A, Vec3};

use crate::base::path::Cpu;
use crate::character::mesh::Mesh;
use crate::math::wide::LANES;
use crate::pose::inputs::PoseInputs;
use crate::pose::{Palettes, pose};
use crate::{Character, Layers, Result};

/// One character in one pose at a time.
#[derive(Debug)]
pub(crate) struct Surface {
    character: Character,
    palettes: Palettes,
    /// The group of each block of vertices, and its first row.
    blocks: Vec<(usize, usize)>,
    /// For each triangle, the area up to and including it, at the start of the first clip.
    areas: Vec<f32>,
}

impl Surface {
    pub fn new(character: &Character) -> Result<Self> {
        let groups = character.baked().levels[0].mesh.groups.iter().enumerate();
        let blocks = groups.flat_map(|(index, group)| {
            group.rows.clone().step_by(Mesh::WEIGHTS + group.matrices.len()).map(move |row| (index, row))
        });
        let palettes = Palettes::new(character, 1)?;
        let blocks = blocks.collect();
        let mut surface = Self { character: character.clone(), palettes, blocks, areas: Vec::new() };
        surface.pose((&[Layers::default()]).into())?;
        let mut sum = 0.0;
        let areas = (0..surface.mesh().indices.len() / 3).map(|triangle| {
            let [a, b, c] = surface.triangle(triangle);
            sum += f64::from((b - a).cross(c - a).length() / 2.0);
            sum as f32
        });
        surface.areas = areas.collect();
        Ok(surface)
    }

    pub fn mesh(&self) -> &Mesh {
        &self.character.baked().levels[0].mesh
    }

    /// The reference kernel poses it whatever the path, so that all paths get the same places.
    pub fn pose(&mut self, agent: PoseInputs<'_>) -> Result<()> {
        pose(Cpu::Scalar, &self.character, agent, &mut self.palettes)
    }

    /// In the model's space.
    pub fn vertex(&self, index: usize) -> Vec3 {
        let mesh = self.mesh();
        let matrices = self.palettes.agent(0);
        let lane = index % LANES;
        let (group, row) = self.blocks[index / LANES];
        let (position, _) = Mesh::vertex(&mesh.rows[row..], lane);
        let moved = |matrix: &u16| Affine3A::from(matrices[usize::from(*matrix)]).transform_point3(position);
        match &mesh.matrices[mesh.groups[group].matrices.clone()] {
            [only] => moved(only),
            used => {
                let weights = &mesh.rows[row + Mesh::WEIGHTS..];
                used.iter().zip(weights).map(|(matrix, weights)| moved(matrix) * weights.0[lane]).sum()
            }
        }
    }

    fn triangle(&self, triangle: usize) -> [Vec3; 3] {
        [0, 1, 2].map(|corner| self.vertex(self.mesh().indices[3 * triangle + corner] as usize))
    }

    /// A point and its normal, spread evenly by area for `shares` that are uniform in `0..1`. `None` if the
    /// character has no triangles.
    pub fn sample(&self, shares: [f32; 3]) -> Option<(Vec3, Vec3)> {
        let wanted = shares[0] * self.areas.last()?;
        let [a, b, c] =
            self.triangle(self.areas.partition_point(|area| *area <= wanted).min(self.areas.len() - 1));
        let across = b.lerp(c, shares[1]);
        let position = a.lerp(across, shares[2].sqrt());
        Some((position, (b - a).cross(c - a).normalize_or(Vec3::Y)))
    }
}
