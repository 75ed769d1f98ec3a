//! The poses that far agents share: a character's coarsest mesh, skinned at even times of every clip.
//!
//! Such an agent is never posed. It takes the nearest row of each of its two heaviest layers, and blends their
//! vertices. Masked and added layers, and IK goals, do not show on it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::anim::edits::Stances;
use crate::anim::mesh::{Cut, Mesh};
use crate::anim::pose::batch_kernel;
use crate::anim::skin::{VertexBlock, skin_level};
use crate::anim::{Bounds, Palettes};
use crate::math::color::pack_color;
use crate::math::wide::LANES;
use crate::path::Cpu;
use crate::{Character, ClipInfo, Layer, LayerMode, Layers, Mask, Result};

/// A limb moves about a hundredth of the model's diagonal in half of the time between two rows.
const ROWS_PER_SECOND: f32 = 30.0;

/// The limits of the fields that hold a row and a vertex, and of the uniform that holds the clips.
const MOST_ROWS: usize = 4096;
pub(crate) const MOST_VERTICES: usize = 256;
pub(crate) const MOST_CLIPS: usize = 1024;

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
    /// For each clip: the row of its start, how many rows follow that, and the rows a second.
    pub clips: Vec<Vec4>,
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
    pub fn new(character: &Character) -> Result<Option<Self>> {
        let baked = character.baked();
        let level = baked.levels.len() - 1;
        let mesh = &baked.levels[level].mesh;
        let mut lanes = mesh.indices.clone();
        lanes.sort_unstable();
        lanes.dedup();
        let textured = mesh.parts.iter().any(|part| part.surface.image.is_some());
        if textured || !(1..=MOST_VERTICES).contains(&lanes.len()) || character.clips().len() > MOST_CLIPS {
            return Ok(None);
        }

        let triangles = triangles_of(mesh, &lanes);
        let (clips, rows) = rows_of(character.clips())?;
        let skinned = skin_rows(character, level, &rows)?;
        let entries_of = |blocks: &[VertexBlock]| {
            let vertex = |lane: &u32| Mesh::vertex(&blocks[*lane as usize / LANES].0, *lane as usize % LANES);
            let (positions, normals): (Vec<Vec3>, Vec<Vec3>) = lanes.iter().map(vertex).unzip();
            let vertices =
                positions.iter().zip(normals).map(|(position, normal)| position.extend(pack_normal(normal)));
            Vec::from_iter(summary_of(&positions, &triangles).into_iter().chain(vertices))
        };
        let entries: Vec<Vec4> = skinned.par_chunks(mesh.blocks()).flat_map_iter(entries_of).collect();
        Ok(Some(Self {
            clips,
            colors: mean_colors(&entries[SUMMARY_ENTRIES..], &triangles),
            entries,
            vertices: lanes.len(),
            triangles,
            double_sided: mesh.parts.iter().any(|part| part.surface.double_sided),
        }))
    }

    /// The two rows of an agent and the second one's share, packed. `far_pose.wgsl` is its twin.
    pub fn find(&self, layers: &Layers) -> u32 {
        let row = |layer: &Layer| {
            let clip = self.clips[usize::from(layer.clip)];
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
}

/// The entries of [`FarPoses::clips`], and what each row plays. Very long clips get fewer rows a second.
fn rows_of(clips: &[ClipInfo]) -> Result<(Vec<Vec4>, Vec<Layers>)> {
    let seconds: f32 = clips.iter().filter(|clip| !clip.additive).map(|clip| clip.duration).sum();
    let rate = ROWS_PER_SECOND.min((MOST_ROWS - 3 * clips.len()) as f32 / seconds);
    let mut entries = Vec::new();
    let mut rows = Vec::new();
    for (clip, index) in clips.iter().zip(0..) {
        if clip.additive {
            entries.push(Vec4::ZERO);
            continue;
        }
        let steps = (clip.duration * rate).ceil();
        entries.push(Vec4::new(rows.len() as f32, steps, steps / clip.duration.max(f32::MIN_POSITIVE), 0.0));
        for step in 0..=steps as u16 {
            rows.push(Layers::new(&[Layer::new(
                index,
                clip.duration * f32::from(step) / steps.max(1.0),
                1.0,
            )])?);
        }
    }
    // A character may have only additive clips. No agent can play those alone, but a table needs a row.
    rows.resize(rows.len().max(1), Layers::default());
    Ok((entries, rows))
}

/// One level's mesh in each of these poses.
fn skin_rows(character: &Character, level: usize, rows: &[Layers]) -> Result<Vec<VertexBlock>> {
    let baked = character.baked();
    let mut palettes = Palettes::new(character, rows.len())?;
    let jobs = Stances::from(rows).iter_from(0).zip(palettes.blocks.chunks_exact_mut(palettes.stride));
    batch_kernel(false)(Cpu::Scalar, &baked.rig(level), false, &mut { jobs });
    let mut skinned = vec![VertexBlock::zeroed(); rows.len() * baked.levels[level].mesh.blocks()];
    skin_level(Cpu::Scalar, character, level, &|row| palettes.padded(row), &mut skinned);
    Ok(skinned)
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
