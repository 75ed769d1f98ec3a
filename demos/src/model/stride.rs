//! Watches a clip's mesh, to tell its size and how fast it covers ground.

use throng::glam::Vec3;
use throng::internal::{Cpu, Palettes, Skinned, pose, skin};
use throng::{Bounds, Character, Layer, Layers, Result};

/// The steps in which a loop is watched.
const STEPS: usize = 24;

/// What one loop of a clip shows.
pub(super) struct Stride {
    /// The mean of the boxes around the mesh.
    pub bounds: Bounds,
    /// The body's velocity over whatever touches the ground, if that mostly keeps one direction.
    pub travel: Option<Vec3>,
}

impl Stride {
    pub fn watch(character: &Character, meshes: usize, clip: usize) -> Result<Self> {
        let step = character.clips()[clip].duration / STEPS as f32;
        let (mut palettes, mut skinned) = (Palettes::new(character, 1)?, Skinned::new(character, 1)?);
        let mut vertices_at = |index: usize| -> Result<Vec<Vec3>> {
            let (cpu, layer) =
                (Cpu::Simd(Default::default()), Layer::new(clip as u16, index as f32 * step, 1.0));
            pose(cpu, character, &[Layers::new(&[layer])?], &mut palettes)?;
            skin(cpu, &palettes, &mut skinned)?;
            Ok((0..meshes).flat_map(|mesh| skinned.vertices(0, mesh)).map(|(position, _)| position).collect())
        };
        let mut before = vertices_at(0)?;
        let Some(&start) = before.first() else {
            return Ok(Self { bounds: character.bounds(), travel: None });
        };
        let mut bounds = Bounds { min: Vec3::ZERO, max: Vec3::ZERO };
        // For each step, the height and the movement of the lowest vertex.
        let mut contacts: Vec<(f32, Vec3)> = Vec::new();
        for index in 1..=STEPS {
            let after = vertices_at(index)?;
            bounds.min += after.iter().copied().fold(Vec3::INFINITY, Vec3::min) / STEPS as f32;
            bounds.max += after.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max) / STEPS as f32;
            let moves = before.iter().zip(&after).map(|(from, to)| (from.y.max(to.y), to - from));
            contacts.extend(moves.min_by(|a, b| a.0.total_cmp(&b.0)));
            before = after;
        }
        // A clip with root motion moves the body, and one in place moves the ground.
        let drift = (before[0] - start) / STEPS as f32;
        // A run is in the air for part of its loop.
        contacts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut strides: Vec<Vec3> =
            contacts[..STEPS / 2].iter().map(|(_, moved)| (drift - *moved).with_y(0.0) / step).collect();
        let sum: Vec3 = strides.iter().sum();
        let steady = sum.length() > 0.8 * strides.iter().map(|stride| stride.length()).sum::<f32>();
        strides.sort_by(|a, b| a.dot(sum).total_cmp(&b.dot(sum)));
        let median = strides[strides.len() / 2];
        // Less than a tenth of its size in a loop is a sway.
        let far = median.length() * step * STEPS as f32 > 0.1 * bounds.size().length();
        Ok(Self { bounds, travel: (steady && far).then_some(median) })
    }
}
