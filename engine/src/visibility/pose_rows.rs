//! The times of a character's clips at which the agents that are never posed find their poses.
//!
//! Such an agent takes the nearest row of each of its two heaviest layers, and blends them. Masked and added layers,
//! and IK goals, do not show on it.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::base::path::Cpu;
use crate::character::mesh::Mesh;
use crate::math::wide::{LANES, Row};
use crate::pose::inputs::PoseInputs;
use crate::pose::{Palettes, batch_kernel};
use crate::skin::{VertexFormat, skin_level};
use crate::{Character, Layer, LayerMode, Layers, Mask, Result};

/// A limb moves about a hundredth of the model's diagonal in half of the time between two rows.
const ROWS_PER_SECOND: f32 = 30.0;

/// The limits of the field that holds a row, and of the uniform that holds the clips.
const MOST_ROWS: usize = 4096;
pub(crate) const MOST_CLIPS: usize = 1024;

/// A large mesh gets fewer rows, so that about this many vertices are skinned for all of them.
const MOST_SKINNED: usize = 1 << 24;

/// The limit of the field that holds a far agent's vertex. So many are also enough to tell where a body is.
pub(crate) const MOST_VERTICES: usize = 256;

/// Up to [`MOST_VERTICES`] of the vertices that the triangles of the [`coarsest_mesh`] use.
pub(crate) struct SkinnedRows {
    /// Their lanes in the mesh, rising.
    pub lanes: Vec<u32>,
    /// Whether they are all of those.
    pub is_whole: bool,
    /// For each row, their positions and normals.
    pub rows: Vec<Vec<(Vec3, Vec3)>>,
}

#[derive(Debug)]
pub(crate) struct PoseRows {
    /// For each of [`MOST_CLIPS`]: the row of its start, how many rows follow that, and the rows a second.
    pub clips: Vec<Vec4>,
    /// What each row plays.
    rows: Vec<Layers>,
}

impl PoseRows {
    /// Very long clips get fewer rows a second. A character with too many clips has one row.
    pub fn new(character: &Character) -> Result<Self> {
        let clips = Some(character.clips()).filter(|clips| clips.len() <= MOST_CLIPS).unwrap_or_default();
        let seconds: f32 = clips.iter().filter(|clip| !clip.additive).map(|clip| clip.duration).sum();
        let affordable = MOST_SKINNED / (coarsest_mesh(character).blocks() * LANES).max(1);
        let rate = ROWS_PER_SECOND.min((MOST_ROWS - 3 * clips.len()).min(affordable.max(1)) as f32 / seconds);
        let mut entries = vec![Vec4::ZERO; MOST_CLIPS];
        let mut rows = Vec::new();
        for (clip, index) in clips.iter().zip(0..).filter(|(clip, _)| !clip.additive) {
            let steps = (clip.duration * rate).ceil();
            let per_second = steps / clip.duration.max(f32::MIN_POSITIVE);
            entries[usize::from(index)] = Vec4::new(rows.len() as f32, steps, per_second, 0.0);
            for step in 0..=steps as u16 {
                let time = clip.duration * f32::from(step) / steps.max(1.0);
                rows.push(Layers::new(&[Layer::new(index, time, 1.0)])?);
            }
        }
        // A character may have only additive clips. No agent can play those alone, but a table needs a row.
        rows.resize(rows.len().max(1), Layers::default());
        Ok(Self { clips: entries, rows })
    }

    /// The two rows of an agent and the second one's share, packed. `far_pose.wgsl` is its twin.
    pub fn find(&self, layers: &Layers) -> u32 {
        let row = |layer: &Layer| {
            let clip = self.clips[usize::from(layer.clip).min(MOST_CLIPS - 1)];
            (clip.x + (layer.time * clip.z + 0.5).floor().clamp(0.0, clip.y)) as u32
        };
        let whole_body = || {
            layers.as_slice().iter().filter(|layer| layer.mask == Mask::ALL && layer.mode != LayerMode::Add)
        };
        let covered: f32 =
            whole_body().filter(|layer| layer.mode == LayerMode::Cover).map(|layer| layer.weight).sum();
        let mut heaviest = [(row(&layers.as_slice()[0]), 0.0); 2];
        for layer in whole_body() {
            let weight =
                layer.weight * if layer.mode == LayerMode::Blend { (1.0 - covered).max(0.0) } else { 1.0 };
            if weight > heaviest[0].1 {
                heaviest = [(row(layer), weight), heaviest[0]];
            } else if weight > heaviest[1].1 {
                heaviest[1] = (row(layer), weight);
            }
        }
        let [(first, first_weight), (second, second_weight)] = heaviest;
        let share = second_weight / (first_weight + second_weight).max(Layers::LEAST_WEIGHT);
        first | second << 12 | ((share * 255.0 + 0.5) as u32) << 24
    }

    /// Skins the [`coarsest_mesh`] in each row.
    pub fn skin(&self, character: &Character) -> Result<SkinnedRows> {
        let mut lanes = coarsest_mesh(character).indices.clone();
        lanes.sort_unstable();
        lanes.dedup();
        let stride = lanes.len().div_ceil(MOST_VERTICES).max(1);
        let lanes = Vec::from_iter(lanes.into_iter().step_by(stride));
        let level = character.levels().len() - 1;
        let rig = character.baked().rig(level);
        let skin_row = |row: &Layers| {
            let mut palettes = Palettes::new(character, 1)?;
            let stances = PoseInputs::from(std::slice::from_ref(row));
            let jobs = stances.iter_from(0).zip([palettes.blocks.as_mut_slice()]);
            batch_kernel(false)(Cpu::Scalar, &rig, false, &mut { jobs });
            let format = VertexFormat::Full;
            let mut rows = vec![Row::default(); coarsest_mesh(character).blocks() * format.rows()];
            skin_level(Cpu::Scalar, character, level, &|_| palettes.padded(0), format, &mut rows);
            let vertex =
                |lane: &u32| Mesh::vertex(&rows[*lane as usize / LANES * format.rows()..], *lane as usize);
            Ok(lanes.iter().map(vertex).collect())
        };
        let rows = self.rows.par_iter().map(skin_row).collect::<Result<_>>()?;
        Ok(SkinnedRows { lanes, is_whole: stride == 1, rows })
    }
}

pub(super) fn coarsest_mesh(character: &Character) -> &Mesh {
    let levels = &character.baked().levels;
    &levels[levels.len() - 1].mesh
}
