//! The whole character as one untextured surface in its mean pose: what simplification starts from.
//!
//! Posing brings parts with spaces of their own together. Welding joins the separate triangles of
//! flat-shaded models, which would otherwise have no edge to collapse.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};

use super::geometry::{Geometry, Vertex, merge};
use super::surfaces::surface_of;
use crate::asset::RawCharacter;
use crate::character::surface::{Cut, Finish, Surface};

/// Positions closer than this share of the model's size are one.
const GRID: f32 = 1e-5;

/// A cut-out triangle is sampled about once a texel, within these bounds, and a large mesh less often.
const FEWEST_SAMPLES: usize = 8;
const MOST_SAMPLES: usize = 2048;
const SAMPLES_IN_ALL: usize = 1 << 22;

/// How much a unit change of normal shows, beside one of perceived colour.
pub(super) const NORMAL_WEIGHT: f32 = 0.25;

#[derive(Default)]
pub(super) struct Welded {
    /// Their influences name raw joints, not matrices.
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub double_sided: bool,
    /// Whether some of it is blended.
    pub blended: bool,
    /// The size of the detail lost with the textures and the flat shading.
    pub error: f32,
}

/// One corner of a raw triangle.
struct Corner {
    /// As [`perceived`].
    color: Vec4,
    normal: Vec3,
    area: f32,
    /// The share of its triangle that is not cut away.
    coverage: f32,
}

impl Welded {
    pub fn new(raw: &RawCharacter, geometry: &Geometry, posed: &[(Vec3, Vec3)], extent: f32) -> Self {
        let mut welded = Self::default();
        // For each welded position, where it is and the sum of its corners' normals.
        let mut points: HashMap<[u32; 3], (Vec3, Vec3)> = HashMap::new();
        let point_of =
            |position: Vec3| ((position / (extent * GRID)).round() + 0.0).to_array().map(f32::to_bits);
        let mut known = HashMap::new();
        let mut areas = Vec::new();
        let mut corners = Vec::new();
        let triangles: usize = geometry.pieces.iter().map(|piece| piece.indices.len() / 3).sum();
        let most_samples = (SAMPLES_IN_ALL / triangles.max(1)).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        // One sequence for all triangles, so that their errors cancel even where their texels are alike.
        let mut sample_points = even_points();

        for (mesh, piece) in raw.meshes.iter().zip(&geometry.pieces) {
            let Some(surface) = &surface_of(mesh) else { continue };
            welded.double_sided |= surface.double_sided;
            welded.blended |= surface.is_blended();
            for triangle in piece.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| posed[index as usize].0);
                let across = ((b - a) / extent).cross((c - a) / extent);
                let area = across.length() / 2.0 + f32::MIN_POSITIVE;
                let vertices = triangle.map(|index| &geometry.vertices[index as usize]);
                let middle = uvs_at(vertices, Vec2::splat(1.0 / 3.0));
                let (coverage, kept_color) =
                    cut_out(raw, surface, vertices, most_samples, &mut sample_points);
                if coverage == 0.0 {
                    continue;
                }
                for &index in triangle {
                    let vertex = &geometry.vertices[index as usize];
                    let (position, normal) = posed[index as usize];
                    // Inside the triangle, since a corner often lies on the edge of a patch of colour.
                    let places = [0.25, 0.5, 0.75]
                        .map(|inward| [0, 1].map(|set| vertex.uvs[set].lerp(middle[set], inward)));
                    let texels = places.map(|uvs| surface.texel(&raw.images, uvs));
                    let [first, second, third] =
                        places.map(|uvs| surface.finish(&raw.images, uvs, vertex.finish));
                    let finish = (first + second + third) * (1.0 / 3.0);
                    let color = if coverage < 1.0 {
                        kept_color.extend(vertex.color.w)
                    } else {
                        vertex.color * (texels.iter().sum::<Vec4>() / 3.0).with_w(1.0)
                    };
                    let normal = if mesh.flat { across.normalize_or(normal) } else { normal };
                    let point = points.entry(point_of(position)).or_insert((position, Vec3::ZERO));
                    point.1 += normal * area;

                    let joints = vertex.influences.iter().map(|&(matrix, weight)| {
                        (geometry.matrices[usize::from(matrix)].joint as u16, weight)
                    });
                    let heaviest = joints.clone().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(joint, _)| joint);
                    let first_map = surface.all_maps().next();
                    let patch =
                        first_map.map(|map| (map.image, map.place(vertex.uvs).to_array().map(f32::to_bits)));
                    let key = (
                        point_of(position),
                        vertex.color.to_array().map(f32::to_bits),
                        bytemuck::cast::<_, [u32; 4]>(vertex.finish.packed()),
                        surface.is_blended(),
                        patch,
                        heaviest,
                        vertex.section,
                    );
                    let index = *known.entry(key).or_insert_with(|| {
                        let influences = merge(joints.collect());
                        welded.vertices.push(Vertex {
                            position: point.0,
                            normal,
                            color: Vec4::ZERO,
                            finish: Finish::default(),
                            uvs: [Vec2::ZERO; 2],
                            tangent: Vec4::ZERO,
                            opacity: coverage,
                            section: vertex.section,
                            influences,
                        });
                        areas.push(0.0);
                        areas.len() - 1
                    });
                    areas[index] += area;
                    let mean = &mut welded.vertices[index];
                    let share = area / areas[index];
                    mean.color = mean.color.lerp(color, share);
                    mean.finish = mean.finish * (1.0 - share) + finish * share;
                    mean.opacity += (coverage - mean.opacity) * share;
                    welded.indices.push(index as u32);
                    corners.push(Corner { color: perceived(color, &finish), normal, area, coverage });
                }
            }
        }
        for vertex in &mut welded.vertices {
            // The two sides of a sheet cancel.
            vertex.normal = points[&point_of(vertex.position)].1.normalize_or(vertex.normal);
        }
        welded.error = welded.lost_detail(&corners) * extent;
        welded
    }

    /// The root mean square of each corner's change in look times its triangle's size.
    fn lost_detail(&self, corners: &[Corner]) -> f32 {
        let mut sum = 0.0;
        let mut total = f32::MIN_POSITIVE;
        for (corner, index) in corners.iter().zip(&self.indices) {
            let vertex = &self.vertices[*index as usize];
            let change = perceived(vertex.color, &vertex.finish).distance(corner.color)
                + NORMAL_WEIGHT * vertex.normal.distance(corner.normal)
                // How far the holes and the rest are from their mean.
                + (corner.coverage * (1.0 - corner.coverage)).sqrt();
            sum += (change * corner.area).powi(2);
            total += corner.area;
        }
        (sum / total).sqrt()
    }
}

/// A colour and the light that it gives off, on a scale whose equal steps look about equal.
pub(super) fn perceived(color: Vec4, finish: &Finish) -> Vec4 {
    (color + finish.emission.min(Vec3::ONE).extend(0.0)).map(f32::sqrt)
}

/// Roberts's R2 sequence in the unit square, which spreads evenly and falls in step with no stripes.
fn even_points() -> impl Iterator<Item = Vec2> {
    const STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
    std::iter::successors(Some(STEP), |point| Some((point + STEP).fract()))
}

/// At a point that is so far along the edges from the first corner to each of the others.
fn uvs_at([a, b, c]: [&Vertex; 3], along: Vec2) -> [Vec2; 2] {
    [0, 1].map(|set| a.uvs[set] + (b.uvs[set] - a.uvs[set]) * along.x + (c.uvs[set] - a.uvs[set]) * along.y)
}

/// The share of what is behind a triangle that it hides, and if that is not all, its mean colour.
fn cut_out(
    raw: &RawCharacter,
    surface: &Surface,
    corners @ [a, b, c]: [&Vertex; 3],
    most_samples: usize,
    points: &mut impl Iterator<Item = Vec2>,
) -> (f32, Vec3) {
    if surface.cut == Cut::Nothing {
        return (1.0, Vec3::ONE);
    }
    let texels = surface.base.map_or(0, |map| raw.images[map.image].pixels.len()) as f32;
    let samples = ((b.uvs[0] - a.uvs[0]).perp_dot(c.uvs[0] - a.uvs[0]).abs() / 2.0 * texels) as usize;
    let samples = samples.clamp(FEWEST_SAMPLES, most_samples);
    let mut kept = 0.0;
    let mut sum = Vec3::ZERO;
    for point in points.take(samples) {
        let along = if point.element_sum() > 1.0 { 1.0 - point } else { point };
        let uvs = uvs_at(corners, along);
        let texel = surface.texel(&raw.images, uvs);
        let opacity = a.opacity + (b.opacity - a.opacity) * along.x + (c.opacity - a.opacity) * along.y;
        let color = a.color + (b.color - a.color) * along.x + (c.color - a.color) * along.y;
        let (albedo, coverage) = surface.blended_look(&raw.images, uvs, color.with_w(opacity) * texel);
        kept += coverage;
        sum += albedo * coverage;
    }
    (kept / samples as f32, sum / kept.max(f32::MIN_POSITIVE))
}
