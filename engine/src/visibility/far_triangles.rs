//! The triangles that the compute rasteriser draws, each of one colour.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::character::mesh::{Cut, Image, Mesh, Surface};
use crate::math::color::{pack_color, srgb_to_linear};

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
}

/// `lanes` are those of the mesh's vertices that are used, rising.
pub(super) fn triangles_of(mesh: &Mesh, images: &[Image], lanes: &[u32]) -> Vec<FarTriangle> {
    let of_parts = mesh.parts.iter().flat_map(|part| {
        let indices = &mesh.indices[part.indices.start as usize..part.indices.end as usize];
        indices.as_chunks::<3>().0.iter().map(|corners| {
            let (color, kept) = mean_look(mesh, &part.surface, images, corners.map(|lane| lane as usize));
            let [a, b, c] = corners.map(|lane| lanes.partition_point(|used| *used < lane) as u8);
            FarTriangle {
                corners: [a, b, c, ((1.0 - kept) * 255.0).round() as u8],
                color: pack_color(color),
                section: mesh.section(corners[0] as usize).into(),
            }
        })
    });
    of_parts.collect()
}

/// The mean colour of what is not cut away of a triangle, and the share of it that this is.
fn mean_look(mesh: &Mesh, surface: &Surface, images: &[Image], corners: [usize; 3]) -> (Vec4, f32) {
    let colors = corners.map(|lane| mesh.colors[lane]);
    let opacities = corners.map(|lane| if surface.vertex_opacity { mesh.opacities[lane] } else { 1.0 });
    let mut color = Vec4::ZERO;
    let mut kept = 0.0;
    for weights in sample_points() {
        let texel = surface.image.map_or(Vec4::ONE, |image| {
            let [a, b, c] = corners.map(|lane| mesh.uvs[lane]);
            texel_at(&images[image], surface, a * weights.x + b * weights.y + c * weights.z)
        });
        let opacity = texel.w * weights.dot(opacities.into());
        let share = match surface.cut {
            Cut::Nothing => 1.0,
            Cut::Below(cutoff) => f32::from(opacity >= cutoff),
            Cut::Dithered => opacity,
        };
        let of_vertices = colors[0] * weights.x + colors[1] * weights.y + colors[2] * weights.z;
        color += of_vertices * texel.with_w(1.0) * share;
        kept += share;
    }
    (color / kept.max(f32::MIN_POSITIVE), kept / SAMPLES as f32)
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

fn texel_at(image: &Image, surface: &Surface, uv: Vec2) -> Vec4 {
    let [x, y] = [(0, image.width), (1, image.height)].map(|(axis, size)| {
        let along = match surface.wrap[axis] {
            (true, true) => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            (true, false) => uv[axis].rem_euclid(1.0),
            (false, _) => uv[axis],
        };
        ((along * size as f32) as u32).min(size - 1)
    });
    srgb_to_linear(image.texels[(y * image.width + x) as usize])
}

impl FarTriangle {
    pub(super) fn points<T: Copy>(&self, vertices: &[T]) -> [T; 3] {
        [0, 1, 2].map(|corner| vertices[usize::from(self.corners[corner])])
    }

    pub(super) fn opacity(&self) -> f32 {
        1.0 - f32::from(self.corners[3]) / 255.0
    }
}
