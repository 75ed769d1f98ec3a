//! A character's table of far poses on the device, and one chunk's list of far agents.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use wgpu::BufferUsages;

use super::FarRaster;
use crate::Character;
use crate::character::surface::Finish;
use crate::draw::variants::VariantTable;
use crate::gpu::crowd::PosePool;
use crate::gpu::{Context, bind_group};
use crate::visibility::far_poses::FarPoses;
use crate::visibility::pose_rows::SkinnedRows;

/// Documented field by field in `far/agents.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FarShape {
    size: f32,
    double_sided: u32,
    vertices: u32,
    triangles: u32,
    last_instance: u32,
    varied: u32,
    luminous: u32,
    padding: u32,
    factors: Vec4,
    emission: Vec4,
}

pub(crate) struct FarTable {
    poses: FarPoses,
    size: f32,
    finish: Finish,
    entries: wgpu::Buffer,
    triangles: wgpu::Buffer,
}

impl FarTable {
    /// `None` if the character has no [`FarPoses`], or they do not fit a buffer.
    pub fn new(context: &Context, character: &Character, skinned: &SkinnedRows) -> Option<Self> {
        let poses =
            FarPoses::new(character, skinned).filter(|poses| poses.entries.len() <= context.most::<Vec4>());
        poses.map(|mut poses| Self {
            size: character.bounds().size().length(),
            finish: character.baked().impostor.finish,
            entries: context.buffer_with(
                "far poses",
                &std::mem::take(&mut poses.entries),
                BufferUsages::STORAGE,
            ),
            triangles: context.buffer_with("far triangles", &poses.triangles, BufferUsages::STORAGE),
            poses,
        })
    }
}

pub(crate) struct FarList {
    /// The agents that are large enough to rasterise, and the workgroups for those.
    listed: wgpu::Buffer,
    pub(super) workgroups: wgpu::Buffer,
    /// Group 3 of each kernel.
    pub(super) to_splat: wgpu::BindGroup,
    pub(super) to_rasterise: wgpu::BindGroup,
}

impl FarList {
    pub fn new(
        context: &Context,
        raster: &FarRaster,
        table: &FarTable,
        variants: &VariantTable,
        pool: &PosePool,
        instances: &wgpu::Buffer,
    ) -> Self {
        let shape = FarShape {
            size: table.size,
            double_sided: table.poses.double_sided.into(),
            vertices: table.poses.vertices as u32,
            triangles: table.poses.triangles.len() as u32,
            last_instance: pool.instance_count() as u32 - 1,
            varied: variants.exists.into(),
            luminous: table.finish.is_luminous().into(),
            padding: 0,
            factors: table.finish.factors,
            emission: table.finish.emission.extend(0.0),
        };
        let shape = context.buffer_with("far shape", &[shape], BufferUsages::UNIFORM);
        let listed = context.storage("far agents to rasterise", 4 * (1 + pool.capacity.agents));
        let workgroups = context.buffer_with(
            "far workgroups",
            &[0_u32, 1, 1],
            BufferUsages::STORAGE | BufferUsages::INDIRECT,
        );
        let bind = |layout, rest: &[&wgpu::Buffer]| {
            let shared = [&shape, &table.entries, instances].map(wgpu::Buffer::as_entire_binding);
            let own = rest.iter().map(|buffer| buffer.as_entire_binding());
            bind_group(
                context,
                layout,
                shared.into_iter().chain([wgpu::BindingResource::TextureView(&variants.view)]).chain(own),
            )
        };
        Self {
            to_splat: bind(&raster.kernels.splat_layout, &[&pool.jobs, &listed, &workgroups]),
            to_rasterise: bind(&raster.kernels.rasterise_layout, &[&table.triangles, &listed]),
            listed,
            workgroups,
        }
    }

    pub(super) fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.listed, 0, Some(4));
        encoder.clear_buffer(&self.workgroups, 0, Some(4));
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::{CULL, FAR_RASTERISE};

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};
    use crate::visibility::far_triangles::FarTriangle;
    use crate::visibility::pose_rows::{MOST_CLIPS, MOST_VERTICES};
    use crate::visibility::pose_summary::SUMMARY_ENTRIES;

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(
            FAR_RASTERISE,
            FarShape {
                size,
                double_sided,
                vertices,
                triangles,
                last_instance,
                varied,
                luminous,
                padding,
                factors,
                emission
            }
        );
        assert_layout!(FAR_RASTERISE, FarTriangle { corners, color, section, factors, emission });
        assert_eq!(wgsl_constant(FAR_RASTERISE, "SUMMARY_ENTRIES") as usize, SUMMARY_ENTRIES);
        assert_eq!(wgsl_constant(FAR_RASTERISE, "MOST_FAR_VERTICES") as usize, MOST_VERTICES);
        assert_eq!(
            wgsl_constant(FAR_RASTERISE, "MOST_VARIANTS") as usize,
            crate::character::variety::MOST_VARIANTS
        );
        assert_eq!(wgsl_constant(CULL, "MOST_FAR_CLIPS") as usize, MOST_CLIPS);
    }
}
