//! What the compute rasteriser draws: a character's coarsest mesh, skinned in each of its [`SkinnedRows`].

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::far_triangles::{FarTriangle, triangles_of};
use super::pose_rows::{MOST_CLIPS, SkinnedRows, coarsest_mesh};
use super::pose_summary::PoseSummary;
use crate::Character;

#[derive(Debug)]
pub(crate) struct FarPoses {
    /// Row by row: a summary, and then the vertices.
    pub entries: Vec<Vec4>,
    pub vertices: usize,
    pub triangles: Vec<FarTriangle>,
    pub double_sided: bool,
}

impl FarPoses {
    /// `None` for a character with too many clips, or whose coarsest mesh has too many vertices.
    pub fn new(character: &Character, skinned: &SkinnedRows) -> Option<Self> {
        let mesh = coarsest_mesh(character);
        let lanes = &skinned.lanes;
        if !skinned.is_whole || lanes.is_empty() || character.clips().len() > MOST_CLIPS {
            return None;
        }

        let triangles = triangles_of(mesh, &character.baked().images, lanes);
        let entries_of = |row: &Vec<(Vec3, Vec3)>| {
            let (positions, normals): (Vec<Vec3>, Vec<Vec3>) = row.iter().copied().unzip();
            let vertices =
                positions.iter().zip(normals).map(|(position, normal)| position.extend(pack_normal(normal)));
            Vec::from_iter(PoseSummary::new(&positions, &triangles).entries().into_iter().chain(vertices))
        };
        let entries: Vec<Vec4> = skinned.rows.par_iter().flat_map_iter(entries_of).collect();
        Some(Self {
            entries,
            vertices: lanes.len(),
            triangles,
            double_sided: mesh.parts.iter().any(|part| part.surface.double_sided),
        })
    }
}

/// Three signed bytes, as the bits of a float.
fn pack_normal(normal: Vec3) -> f32 {
    bytemuck::cast((normal.extend(0.0) * 127.0).round().to_array().map(|part| part as i8))
}
