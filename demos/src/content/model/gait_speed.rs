//! Samples a clip's skinned mesh, to measure its size and how fast it covers ground.

use throng::glam::{Quat, Vec3};
use throng::{Bounds, Character, Layer, Layers, Result};

/// The steps in which a loop is sampled.
const STEPS: usize = 24;
/// A foot within this share of the body's height from the ground is on it.
const TOUCHING: f32 = 0.012;

/// What one loop of a clip shows.
pub(super) struct GaitSample {
    /// The mean of the boxes around the mesh.
    pub bounds: Bounds,
    /// The body's velocity over whatever touches the ground, if that mostly keeps one direction.
    pub travel: Option<Vec3>,
}

impl GaitSample {
    /// All is measured on the model turned by `upright`.
    pub fn measure(character: &Character, clip: usize, upright: Quat) -> Result<Self> {
        let step = character.clips()[clip].duration / STEPS as f32;
        let vertices_at = |index: usize| -> Result<Vec<Vec3>> {
            let layers = Layers::new(&[Layer::new(clip as u16, index as f32 * step, 1.0)])?;
            Ok(character.vertices_at(&layers)?.into_iter().map(|vertex| upright * vertex).collect())
        };
        let mut before = vertices_at(0)?;
        if before.is_empty() {
            return Ok(Self { bounds: character.bounds(), travel: None });
        }
        let middle = |vertices: &[Vec3]| vertices.iter().sum::<Vec3>() / vertices.len() as f32;
        let start = middle(&before);
        let mut bounds = Bounds { min: Vec3::ZERO, max: Vec3::ZERO };
        // For each step, the height and the movement of the lowest vertex.
        let mut contacts: Vec<(f32, Vec3)> = Vec::new();
        for index in 1..=STEPS {
            let after = vertices_at(index)?;
            bounds.min += after.iter().copied().fold(Vec3::INFINITY, Vec3::min) / STEPS as f32;
            bounds.max += after.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max) / STEPS as f32;
            let moves = before.iter().zip(&after).map(|(from, to)| (from.y.max(to.y), to - from));
            contacts.extend(moves.min_by(|(a, _), (b, _)| a.total_cmp(b)));
            before = after;
        }
        // A clip with root motion moves the body, and one in place moves the ground.
        let drift = (middle(&before) - start) / STEPS as f32;
        // A run is in the air for part of its loop.
        contacts.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let (low, _) = contacts[STEPS / 3];
        let ground = low + TOUCHING * bounds.size().y;
        let planted = contacts.iter().filter(|(height, _)| *height <= ground);
        let mut strides: Vec<Vec3> = planted.map(|(_, moved)| (drift - *moved).with_y(0.0) / step).collect();
        // Each step has one vote, since a foot that brushes the ground as it swings ahead is much faster.
        let way: Vec3 = strides.iter().map(|stride| stride.normalize_or_zero()).sum();
        let steady = way.length() > 0.5 * strides.len() as f32;
        strides.retain(|stride| stride.dot(way) > 0.0);
        strides.sort_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        let median = strides.get(strides.len() / 2).copied().unwrap_or_default();
        // Less than a tenth of its size in a loop is a sway.
        let far = median.length() * step * STEPS as f32 > 0.1 * bounds.size().length();
        Ok(Self { bounds, travel: (steady && far).then_some(median) })
    }
}
