//! The host's depth target as a texture, for soft edges and for hiding points.

use glam::Vec4;
use wgpu::{ShaderStages, TextureUsages};

use crate::gpu::{Binding, Context, bind_group, resource_layout};
use crate::render::Camera;

/// Group 2 of `depth.wgsl`.
pub(super) struct SceneDepth {
    pub layout: wgpu::BindGroupLayout,
    /// The shader's `DepthInfo`, for a target that cannot be read and for one that can.
    infos: [wgpu::Buffer; 2],
    stand_in: wgpu::TextureView,
}

impl SceneDepth {
    pub fn new(context: &Context, samples: u32) -> Self {
        let depth = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: samples > 1,
        };
        let stand_in = context.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("no depth"),
            size: Default::default(),
            mip_level_count: 1,
            sample_count: samples.min(4),
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Depth32Float,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        Self {
            layout: resource_layout(
                context,
                ShaderStages::FRAGMENT | ShaderStages::COMPUTE,
                [Binding::Uniform.ty(), depth],
            ),
            infos: [0, 1].map(|readable| {
                context.buffer_with("depth", &[0_u32, 0, 0, 0, readable], wgpu::BufferUsages::UNIFORM)
            }),
            stand_in: stand_in.create_view(&Default::default()),
        }
    }

    pub fn aim(&self, context: &Context, camera: &Camera) {
        let (z, w) = (camera.projection.z_axis, camera.projection.w_axis);
        context.upload(&self.infos[1], 0, &[Vec4::new(z.z, w.z, z.w, w.w)]);
    }

    /// Also says whether `target` could be bound.
    pub fn bind(&self, context: &Context, target: &wgpu::TextureView) -> (wgpu::BindGroup, bool) {
        let texture = target.texture();
        // Of a texture with several levels or layers, it is not known which the view shows.
        let single = texture.mip_level_count() == 1 && texture.depth_or_array_layers() == 1;
        let readable = single && texture.usage().contains(TextureUsages::TEXTURE_BINDING);
        let depth_only =
            wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
        let view = if readable { texture.create_view(&depth_only) } else { self.stand_in.clone() };
        let resources = [
            self.infos[usize::from(readable)].as_entire_binding(),
            wgpu::BindingResource::TextureView(&view),
        ];
        (bind_group(context, &self.layout, resources), readable)
    }
}
