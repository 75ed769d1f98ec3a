//! A character's meshes on the device, for the vertex shader and for `skin.wgsl` alike.

use wgpu::BufferUsages;

use super::{Detail, Vertex, facets};
use crate::character::mesh::{Mesh, Part};
use crate::gpu::Context;
use crate::math::color::pack_color;
use crate::math::wide::{LANES, column};
use crate::skin::VertexFormat;
use crate::{Character, Error, Result, Skinning};

/// A vertex's `extra` counts its influences past the fourth below this, and places them above.
const EXTRA_RADIX: usize = 64;

/// The bits of a character's features, as `skinning.wgsl` has them.
const EXTRA_INFLUENCES: u32 = 1;
const MORPHS: u32 = 2;
const STRETCHES: u32 = 4;
const DUAL_QUATERNIONS: u32 = 8;
const PACKED_VERTICES: u32 = 16;

pub(crate) struct MeshBuffers {
    /// By level, in the order of the CPU's lanes.
    pub vertices: Vec<wgpu::Buffer>,
    pub details: Vec<wgpu::Buffer>,
    pub indices: Vec<wgpu::Buffer>,
    /// The same triangles on fewer vertices, for draws that read no normals.
    pub welded: Vec<wgpu::Buffer>,
    /// By level and part, whether all its triangles are shaded flat.
    pub flat: Vec<Vec<bool>>,
    /// Influences past a vertex's fourth, and its morph targets.
    pub extras: wgpu::Buffer,
    /// The value of the constant in `features_compiled.wgsl`.
    pub constants: [(&'static str, f64); 1],
}

impl MeshBuffers {
    /// `format` is that of its skinned vertices, where those are stored.
    pub fn new(context: &Context, character: &Character, format: VertexFormat) -> Result<Self> {
        let baked = character.baked();
        let morphs = !baked.levels[0].mesh.morphs.is_empty();
        let features = [
            (EXTRA_INFLUENCES, baked.levels[0].mesh.groups().any(|(matrices, _)| matrices.len() > 4)),
            (MORPHS, morphs),
            (STRETCHES, baked.stretches),
            (DUAL_QUATERNIONS, character.skinning() == Skinning::DualQuaternion),
            (PACKED_VERTICES, format == VertexFormat::Packed),
        ];
        let features: u32 = features.iter().filter(|(_, on)| *on).map(|(bit, _)| bit).sum();
        let room = context.binding_bytes();
        let mut vertices = Vec::new();
        let mut details = Vec::new();
        let mut indices = Vec::new();
        let mut extras = vec![[0, features]];
        let mut welded = Vec::new();
        let mut flat = Vec::new();
        for level in &baked.levels {
            let packed = pack(&level.mesh, &mut extras);
            Error::check_fit(
                "vertices",
                "one GPU buffer",
                packed.len() as u64,
                room / size_of::<Vertex>() as u64,
            )?;
            vertices.push(context.buffer_with(
                "vertices",
                &packed,
                BufferUsages::VERTEX | BufferUsages::STORAGE,
            ));
            indices.push(context.buffer_with("indices", &level.mesh.indices, BufferUsages::INDEX));
            let rest = Vec::from_iter((0..packed.len()).map(|lane| Detail::of(&level.mesh, lane)));
            details.push(context.buffer_with("vertex details", &rest, BufferUsages::VERTEX));
            let fewer = facets::welded(&packed, &rest, &level.mesh.sections, &level.mesh.indices);
            welded.push(context.buffer_with("welded indices", &fewer, BufferUsages::INDEX));
            let is_flat = |part: &Part| {
                // A morph target may bend normals that are flat without it.
                !morphs && facets::are_flat(&packed, level.mesh.indices_of(part))
            };
            flat.push(level.mesh.parts.iter().map(is_flat).collect());
        }
        Error::check_fit(
            "influences and morph offsets",
            "one GPU buffer",
            extras.len() as u64,
            (room / 8).min(u64::from(u32::MAX) / EXTRA_RADIX as u64),
        )?;
        Ok(Self {
            vertices,
            details,
            indices,
            welded,
            flat,
            extras: context.buffer_with("extra influences", &extras, BufferUsages::STORAGE),
            constants: [("FEATURES", features.into())],
        })
    }
}

/// `extras` starts with a count of no targets, for the vertices that have nothing there, and the character's features.
fn pack(mesh: &Mesh, extras: &mut Vec<[u32; 2]>) -> Vec<Vertex> {
    let mut vertices = Vec::with_capacity(mesh.colors.len());
    let mut influences: Vec<(u16, f32)> = Vec::new();
    let mut targets = vec![Vec::new(); mesh.colors.len()];
    for morph in &mesh.morphs {
        let of_blocks = morph
            .blocks
            .iter()
            .flat_map(|(block, rows)| (0..LANES).map(move |lane| (block * LANES + lane, column(rows, lane))));
        let single = morph.lanes.iter().map(|(lane, offsets)| (*lane as usize, *offsets));
        for (lane, offsets) in of_blocks.chain(single).filter(|(_, offsets)| *offsets != [0.0; 6]) {
            targets[lane].push(((morph.matrix * 3 + morph.axis) as u32, offsets));
        }
    }
    for (matrices, blocks) in mesh.groups() {
        for (block, lane) in blocks.flat_map(|block| (0..LANES).map(move |lane| (block, lane))) {
            influences.clear();
            influences.extend(
                matrices
                    .iter()
                    .zip(&block[Mesh::WEIGHTS..])
                    .map(|(matrix, weights)| (*matrix, weights.0[lane]))
                    .filter(|(_, weight)| *weight > 0.0),
            );
            influences.resize(influences.len().max(4), (0, 0.0));
            let start = extras.len();
            extras.extend(
                influences[4..].iter().map(|(matrix, weight)| [u32::from(*matrix), weight.to_bits()]),
            );
            extras.push([targets[vertices.len()].len() as u32, 0]);
            for (weight, offsets) in &targets[vertices.len()] {
                extras.push([*weight, 0]);
                extras.extend(bytemuck::cast::<_, [[u32; 2]; 3]>(*offsets));
            }
            let extra = if extras.len() == start + 1 {
                extras.pop();
                0
            } else {
                (start * EXTRA_RADIX + influences.len() - 4) as u32
            };

            let (position, normal) = Mesh::vertex(block, lane);
            let joints = std::array::from_fn(|index| influences[index].0);
            let weights = std::array::from_fn(|index| influences[index].1);
            let color = pack_color(mesh.colors[vertices.len()]);
            let uv = mesh.uvs[vertices.len()];
            vertices.push(Vertex { position, extra, normal, color, weights, joints, uv });
        }
    }
    vertices
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(throng_shaders::SKIN, Vertex { position, extra, normal, color, weights, joints, uv });
        let features = [
            ("THRONG_EXTRA_INFLUENCES", EXTRA_INFLUENCES),
            ("THRONG_MORPHS", MORPHS),
            ("THRONG_STRETCHES", STRETCHES),
            ("THRONG_DUAL_QUATERNIONS", DUAL_QUATERNIONS),
            ("THRONG_PACKED_VERTICES", PACKED_VERTICES),
        ];
        for (name, bit) in features {
            assert_eq!(wgsl_constant(throng_shaders::SKIN, name), bit, "{name}");
        }
    }
}
