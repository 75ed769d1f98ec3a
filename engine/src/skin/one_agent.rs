//! One agent of a character, posed and skinned on the CPU with no simulation.

use glam::Vec3;

use super::{Skinned, skin};
use crate::base::path::Cpu;
use crate::pose::{Palettes, pose};
use crate::{Character, InstructionSet, Layers, Result, SkinMatrix};

impl Character {
    /// Its skinning matrices under `layers`, in the model's space.
    ///
    /// # Errors
    /// If it cannot play those layers.
    pub fn matrices_at(&self, layers: &Layers) -> Result<Vec<SkinMatrix>> {
        Ok(self.posed(layers)?.agent(0).to_vec())
    }

    /// The positions of its vertices under `layers`, in the model's space, after morphs and skinning. They are in the
    /// order of the raw meshes and their vertices.
    ///
    /// # Errors
    /// If it cannot play those layers.
    pub fn vertices_at(&self, layers: &Layers) -> Result<Vec<Vec3>> {
        let mut skinned = Skinned::new(self, 1)?;
        skin(Cpu::Simd(InstructionSet::default()), &self.posed(layers)?, &mut skinned)?;
        let vertices = (0..self.baked().vertex_lanes.len()).flat_map(|mesh| skinned.vertices(0, mesh));
        Ok(vertices.map(|(position, _)| position).collect())
    }

    fn posed(&self, layers: &Layers) -> Result<Palettes> {
        let mut palettes = Palettes::new(self, 1)?;
        pose(Cpu::Simd(InstructionSet::default()), self, &[*layers], &mut palettes)?;
        Ok(palettes)
    }
}
