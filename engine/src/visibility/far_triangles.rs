//! The triangles that the compute rasteriser draws, each of one colour.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::character::mesh::Mesh;
use crate::character::surface::{Finish, Image, Surface};
use crate::math::color::pack_color;

/// A triangle has one colour, which is the mean at so many points. Two neighbouring Fibonacci numbers spread them
/// evenly, and in step with no texture's pattern.
const SAMPLES: usize = 233;
const SAMPLE_STRIDE: usize = 144;

/// `far/rasterise.wgsl` explains it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FarTriangle {
    pub corners: [u8; 4],
    pub color: [u8; 4],
    pub section: u32,
    pub factors: [u8; 4],
    pub emission: [f32; 3],
}

/// `lanes` are those of the mesh's vertices that are used, rising.
pub(super) fn triangles_of(mesh: &Mesh, images: &[Image], lanes: &[u32]) -> Vec<FarTriangle> {
    let of_parts = mesh.parts.iter().flat_map(|part| {
        mesh.indices_of(part).as_chunks::<3>().0.iter().map(|corners| {
            let (color, finish, kept) =
                mean_look(mesh, &part.surface, images, corners.map(|lane| lane as usize));
            let [a, b, c] = corners.map(|lane| lanes.partition_point(|used| *used < lane) as u8);
            FarTriangle {
                corners: [a, b, c, ((1.0 - kept) * 255.0).round() as u8],
                color: pack_color(color),
                section: mesh.section(corners[0] as usize).into(),
                factors: finish.packed().factors,
                emission: finish.emission.into(),
            }
        })
    });
    of_parts.collect()
}

/// The mean colour and finish of what shows of a triangle, and the share of what is behind it that it hides.
fn mean_look(mesh: &Mesh, surface: &Surface, images: &[Image], corners: [usize; 3]) -> (Vec4, Finish, f32) {
    let colors = corners.map(|lane| mesh.colors[lane]);
    let [a, b, c] = corners.map(|lane| mesh.uv_pairs(lane));
    let [first, second, third] = corners.map(|lane| mesh.finishes[lane].unpacked());
    let opacities = corners.map(|lane| if surface.vertex_opacity { mesh.opacities[lane] } else { 1.0 });
    let mut color = Vec4::ZERO;
    let mut finish = Finish::default();
    let mut kept = 0.0;
    for weights in sample_points() {
        let uvs = [0, 1].map(|set| a[set] * weights.x + b[set] * weights.y + c[set] * weights.z);
        let texel = surface.texel(images, uvs);
        let of_vertices = colors[0] * weights.x + colors[1] * weights.y + colors[2] * weights.z;
        let opacity = weights.dot(opacities.into());
        let (albedo, share) = surface.blended_look(images, uvs, of_vertices.with_w(opacity) * texel);
        color += albedo.extend(of_vertices.w) * share;
        let of_vertices = first * weights.x + second * weights.y + third * weights.z;
        finish = finish + surface.finish(images, uvs, of_vertices) * share;
        kept += share;
    }
    let divisor = kept.max(f32::MIN_POSITIVE);
    (color / divisor, finish * divisor.recip(), kept / SAMPLES as f32)
}

/// The weights of a triangle's corners at each of its samples.
fn sample_points() -> impl Iterator<Item = Vec3> {
    (0..SAMPLES).map(|index| {
        let point =
            (Vec2::new(index as f32, (index * SAMPLE_STRIDE % SAMPLES) as f32) + 0.5) / SAMPLES as f32;
        // The other half of the square folds onto the triangle.
        let point = if point.element_sum() > 1.0 { 1.0 - point } else { point };
        point.extend(1.0 - point.element_sum())
    })
}

impl FarTriangle {
    pub(super) fn points<T: Copy>(&self, vertices: &[T]) -> [T; 3] {
        [0, 1, 2].map(|corner| vertices[usize::from(self.corners[corner])])
    }

    pub(super) fn opacity(&self) -> f32 {
        1.0 - f32::from(self.corners[3]) / 255.0
    }
}
