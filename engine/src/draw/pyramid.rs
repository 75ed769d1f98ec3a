//! The depth pyramid, against which occlusion culling tests (Greene, Kass and Miller, 1993).

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4Swizzles};
use throng_shaders::{PYRAMID, PYRAMID_MSAA};
use wgpu::{BindingResource, ShaderStages, TextureFormat, TextureUsages};

use super::depth::SceneDepth;
use super::view::ViewBinding;
use super::{Camera, TargetFormat};
use crate::gpu::crowd::{PYRAMID_TEXTURE, pyramid_layout};
use crate::gpu::{Context, bind_group, compute_pipeline, resource_layout};
use crate::profile::Stage;

const CELL_PIXELS: u32 = 4;
const PYRAMID_THREADS: u32 = 8;
const FORMAT: TextureFormat = TextureFormat::R32Float;

/// Documented field by field in `cull/occlusion.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PyramidView {
    clip_from_world: Mat4,
    right: Vec3,
    nearness_sign: f32,
    up: Vec3,
    depth_step: f32,
    viewport: Vec2,
    levels: u32,
    padding: u32,
}

/// The texture for one size of picture.
struct Levels {
    /// Of the first level.
    size: [u32; 2],
    /// Group 1 of the kernel that writes each level.
    written: Vec<wgpu::BindGroup>,
    /// Group 1 of the kernels of culling.
    read: wgpu::BindGroup,
}

pub(crate) struct DepthPyramid {
    /// For the first level, and for the others.
    kernels: [(wgpu::ComputePipeline, wgpu::BindGroupLayout); 2],
    uniform: wgpu::Buffer,
    levels: Option<Levels>,
}

impl DepthPyramid {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding, depth: &SceneDepth) -> Self {
        let module = context.shader(if format.samples > 1 { PYRAMID_MSAA } else { PYRAMID });
        let written = wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: FORMAT,
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        let kernel = |entry, bindings: &[wgpu::BindingType]| {
            let layout = resource_layout(context, ShaderStages::COMPUTE, bindings.iter().copied());
            let groups = [&view.bare_layout, &layout, &depth.layout];
            (compute_pipeline(context, &module, entry, &groups, &[]), layout)
        };
        Self {
            kernels: [kernel("first_level", &[written]), kernel("next_level", &[written, PYRAMID_TEXTURE])],
            uniform: context.buffer("pyramid", size_of::<PyramidView>() as u64, wgpu::BufferUsages::UNIFORM),
            levels: None,
        }
    }

    /// Makes it ready for this frame's camera.
    pub fn update(&mut self, context: &Context, format: &TargetFormat, camera: &Camera) {
        let size = camera.viewport.map(|side| side.div_ceil(CELL_PIXELS).next_power_of_two());
        let levels = size[0].max(size[1]).ilog2() + 1;
        if self.levels.as_ref().is_none_or(|levels| levels.size != size) {
            self.levels = Some(self.allocate(context, size, levels));
        }
        let world_from_view = camera.view.inverse();
        let view = PyramidView {
            clip_from_world: camera.projection * camera.view,
            right: world_from_view.x_axis.xyz(),
            nearness_sign: if format.reversed_z { 1.0 } else { -1.0 },
            up: world_from_view.y_axis.xyz(),
            depth_step: depth_step(format.depth),
            viewport: Vec2::from(camera.viewport.map(|side| side as f32)),
            levels,
            padding: 0,
        };
        context.upload(&self.uniform, 0, &[view]);
    }

    fn allocate(&self, context: &Context, size: [u32; 2], levels: u32) -> Levels {
        let texture = context.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("depth pyramid"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let views = Vec::from_iter((0..levels).map(|level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level: level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        }));
        // A level is bound with the one before it, if there is one.
        let written = (0..views.len()).map(|level| {
            let bound = views[..=level].iter().rev().take(2).map(BindingResource::TextureView);
            bind_group(context, &self.kernels[level.min(1)].1, bound)
        });
        let whole = texture.create_view(&Default::default());
        let read = [self.uniform.as_entire_binding(), BindingResource::TextureView(&whole)];
        Levels { size, written: written.collect(), read: bind_group(context, &pyramid_layout(context), read) }
    }

    /// Records the pass `depth pyramid`, and returns the group that reads the result.
    pub fn record(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        view: &ViewBinding,
        depth: &wgpu::BindGroup,
    ) -> Option<&wgpu::BindGroup> {
        let levels = self.levels.as_ref()?;
        context.compute_pass(encoder, Stage::Cull, "depth pyramid", |pass| {
            pass.set_bind_group(0, &view.bare_group, &[]);
            pass.set_bind_group(2, depth, &[]);
            for (level, written) in levels.written.iter().enumerate() {
                let [columns, rows] =
                    levels.size.map(|side| (side >> level).max(1).div_ceil(PYRAMID_THREADS));
                pass.set_pipeline(&self.kernels[level.min(1)].0);
                pass.set_bind_group(1, written, &[]);
                pass.dispatch_workgroups(columns, rows, 1);
                context.count_dispatch();
            }
        });
        Some(&levels.read)
    }
}

/// The difference between neighbouring depths in a format of integers.
fn depth_step(format: TextureFormat) -> f32 {
    match format {
        TextureFormat::Depth16Unorm => 1.0 / f32::from(u16::MAX),
        TextureFormat::Depth32Float | TextureFormat::Depth32FloatStencil8 => 0.0,
        _ => 1.0 / ((1 << 24) - 1) as f32,
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::CULL;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shaders() {
        assert_layout!(
            CULL,
            PyramidView { clip_from_world, right, nearness_sign, up, depth_step, viewport, levels, padding }
        );
        assert_eq!([CULL, PYRAMID].map(|shader| wgsl_constant(shader, "CELL_PIXELS")), [CELL_PIXELS; 2]);
        assert_eq!(wgsl_constant(PYRAMID, "PYRAMID_THREADS"), PYRAMID_THREADS);
    }
}
