//! What the compute rasteriser draws: a character's coarsest mesh, skinned in each of its [`PoseRows`].

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::pose_rows::{MOST_CLIPS, PoseRows, coarsest_mesh, used_lanes};
use crate::character::Bounds;
use crate::character::mesh::{Cut, Mesh};
use crate::math::color::pack_color;
use crate::{Character, Result};

/// The limit of the field that holds a vertex.
pub(crate) const MOST_VERTICES: usize = 256;

/// The side of the grid on which a silhouette's area is measured.
const GRID: usize = 32;

/// `far/agents.wgsl` and `far/rasterise.wgsl` explain these.
pub(crate) const SUMMARY_ENTRIES: usize = 3;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FarTriangle {
    pub corners: [u8; 4],
    pub color: [u8; 4],
}

#[derive(Debug)]
pub(crate) struct FarPoses {
    /// Row by row: a summary, and then the vertices.
    pub entries: Vec<Vec4>,
    pub vertices: usize,
    pub triangles: Vec<FarTriangle>,
    pub double_sided: bool,
    /// The mean colour that takes no tint, and the mean colour that does.
    pub colors: [Vec3; 2],
}

impl FarPoses {
    /// `None` for a character with too many clips, or whose coarsest mesh has too many vertices or an image.
    pub fn new(character: &Character, rows: &PoseRows) -> Result<Option<Self>> {
        let mesh = coarsest_mesh(character);
        let lanes = used_lanes(mesh);
        let textured = mesh.parts.iter().any(|part| part.surface.image.is_some());
        if textured || !(1..=MOST_VERTICES).contains(&lanes.len()) || character.clips().len() > MOST_CLIPS {
            return Ok(None);
        }

        let triangles = triangles_of(mesh, &lanes);
        let entries_of = |row: Vec<(Vec3, Vec3)>| {
            let (positions, normals): (Vec<Vec3>, Vec<Vec3>) = row.into_iter().unzip();
            let vertices =
                positions.iter().zip(normals).map(|(position, normal)| position.extend(pack_normal(normal)));
            Vec::from_iter(summary_of(&positions, &triangles).into_iter().chain(vertices))
        };
        let entries: Vec<Vec4> =
            rows.skin(character, &lanes)?.into_par_iter().flat_map_iter(entries_of).collect();
        Ok(Some(Self {
            colors: mean_colors(&entries[SUMMARY_ENTRIES..], &triangles),
            entries,
            vertices: lanes.len(),
            triangles,
            double_sided: mesh.parts.iter().any(|part| part.surface.double_sided),
        }))
    }
}

/// `lanes` are those of the mesh's vertices that are used, rising.
fn triangles_of(mesh: &Mesh, lanes: &[u32]) -> Vec<FarTriangle> {
    let of_parts = mesh.parts.iter().flat_map(|part| {
        let indices = &mesh.indices[part.indices.start as usize..part.indices.end as usize];
        indices.as_chunks::<3>().0.iter().map(|corners| {
            let opacity = |lane: u32| match part.surface.cut {
                Cut::Nothing => 1.0,
                Cut::Below(cutoff) => f32::from(mesh.opacities[lane as usize] >= cutoff),
                Cut::Dithered => mesh.opacities[lane as usize],
            };
            let left_out = 1.0 - corners.map(opacity).iter().sum::<f32>() / 3.0;
            let color = corners.map(|lane| mesh.colors[lane as usize]).iter().sum::<Vec4>() / 3.0;
            let [a, b, c] = corners.map(|lane| lanes.partition_point(|used| *used < lane) as u8);
            FarTriangle { corners: [a, b, c, (left_out * 255.0).round() as u8], color: pack_color(color) }
        })
    });
    of_parts.collect()
}

impl FarTriangle {
    fn points<T: Copy>(&self, vertices: &[T]) -> [T; 3] {
        [0, 1, 2].map(|corner| vertices[usize::from(self.corners[corner])])
    }

    fn opacity(&self) -> f32 {
        1.0 - f32::from(self.corners[3]) / 255.0
    }
}

/// Three signed bytes, as the bits of a float.
fn pack_normal(normal: Vec3) -> f32 {
    bytemuck::cast((normal.extend(0.0) * 127.0).round().to_array().map(|part| part as i8))
}

/// The middle and the half size of a pose's box, and the areas of its silhouette along each axis.
fn summary_of(positions: &[Vec3], triangles: &[FarTriangle]) -> [Vec4; SUMMARY_ENTRIES] {
    let bounds =
        Bounds::around(positions.iter().copied()).unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ZERO });
    let size = bounds.size().max(Vec3::splat(f32::MIN_POSITIVE));
    let areas = [[1, 2], [2, 0], [0, 1]].map(|[across, down]| {
        let on_grid = |position: &Vec3| {
            let share = (*position - bounds.min) / size;
            Vec2::new(share[across], share[down]) * GRID as f32
        };
        covered_share(&Vec::from_iter(positions.iter().map(on_grid)), triangles) * size[across] * size[down]
    });
    [bounds.center(), bounds.size() / 2.0, areas.into()].map(|entry| entry.extend(0.0))
}

/// The share of the grid that triangles between these points cover.
fn covered_share(points: &[Vec2], triangles: &[FarTriangle]) -> f32 {
    let mut cells = [[0.0_f32; GRID]; GRID];
    for triangle in triangles {
        let [a, b, c] = triangle.points(points);
        let [left, top] = a.min(b).min(c).to_array().map(|at| at as usize);
        let [right, bottom] = a.max(b).max(c).to_array().map(|at| (at as usize).min(GRID - 1));
        for (x, y) in (top..=bottom).flat_map(|y| (left..=right).map(move |x| (x, y))) {
            let at = Vec2::new(x as f32, y as f32) + 0.5;
            let sides =
                Vec3::new((b - a).perp_dot(at - a), (c - b).perp_dot(at - b), (a - c).perp_dot(at - c));
            if sides != Vec3::ZERO && (sides.min_element() >= 0.0 || sides.max_element() <= 0.0) {
                let cell = &mut cells[y][x];
                *cell = cell.max(triangle.opacity());
            }
        }
    }
    cells.as_flattened().iter().sum::<f32>() / (GRID * GRID) as f32
}

/// By the triangles' areas between these vertices.
fn mean_colors(vertices: &[Vec4], triangles: &[FarTriangle]) -> [Vec3; 2] {
    let mut plain = Vec3::ZERO;
    let mut tinted = Vec3::ZERO;
    let mut total = f32::MIN_POSITIVE;
    for triangle in triangles {
        let [a, b, c] = triangle.points(vertices).map(Vec4::truncate);
        let area = (b - a).cross(c - a).length() * triangle.opacity();
        let packed = Vec4::from(triangle.color.map(f32::from)) / 255.0;
        let color = packed.truncate() * packed.truncate() * area;
        plain += color * (1.0 - packed.w);
        tinted += color * packed.w;
        total += area;
    }
    [plain / total, tinted / total]
}
