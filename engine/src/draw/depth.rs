//! The host's depth target as a texture, for the shaders that read what is already drawn.

use glam::Vec4;
use wgpu::{ShaderStages, TextureUsages};

use super::Camera;
use crate::gpu::{Binding, Context, bind_group, resource_layout};

/// Group 2 of `depth.wgsl`.
pub(crate) struct SceneDepth {
    pub layout: wgpu::BindGroupLayout,
    /// The shader's `DepthInfo`, for a target that cannot be read and for one that can.
    infos: [wgpu::Buffer; 2],
    stand_in: wgpu::TextureView,
    /// What soft edges read.
    copy: Option<wgpu::Texture>,
    /// The last two groups, each with its texture. A driver may wait for the device when a view is made.
    groups: Vec<(Option<wgpu::Texture>, wgpu::BindGroup)>,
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
            infos: [0, samples].map(|samples| {
                context.buffer_with("depth", &[0_u32, 0, 0, 0, samples], wgpu::BufferUsages::UNIFORM)
            }),
            stand_in: stand_in.create_view(&Default::default()),
            copy: None,
            groups: Vec::new(),
        }
    }

    pub fn aim(&self, context: &Context, camera: &Camera) {
        let z = camera.projection.z_axis;
        let w = camera.projection.w_axis;
        context.upload(&self.infos[1], 0, &[Vec4::new(z.z, w.z, z.w, w.w)]);
    }

    /// For a compute pass: the target itself, if it can be bound.
    pub fn bind_target(&mut self, context: &Context, target: &wgpu::TextureView) -> Option<wgpu::BindGroup> {
        usable(target, TextureUsages::TEXTURE_BINDING).map(|texture| self.bind(context, Some(texture)))
    }

    /// Binds a stand-in for a target that cannot be read. Nothing is behind that.
    pub fn bind_stand_in(&mut self, context: &Context) -> wgpu::BindGroup {
        self.bind(context, None)
    }

    /// Whether a compute pass can read the target as a picture of this size.
    pub fn can_read(target: &wgpu::TextureView, size: [u32; 2]) -> bool {
        usable(target, TextureUsages::TEXTURE_BINDING)
            .is_some_and(|texture| [texture.width(), texture.height()] == size)
    }

    /// For a pass that also tests against the target: a copy if one is `wanted` and can be made.
    /// wgpu stores even a read-only attachment, and Vulkan counts that as racing with a shader's reads.
    pub fn bind_copy(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        wanted: bool,
    ) -> wgpu::BindGroup {
        self.copy = usable(target, TextureUsages::COPY_SRC).filter(|_| wanted).map(|source| {
            let copy = self.copy.take().filter(|copy| copy.size() == source.size()).unwrap_or_else(|| {
                context.device.create_texture(&wgpu::TextureDescriptor {
                    label: Some("depth for soft edges"),
                    size: source.size(),
                    mip_level_count: 1,
                    sample_count: source.sample_count(),
                    dimension: wgpu::TextureDimension::D2,
                    format: source.format(),
                    usage: TextureUsages::TEXTURE_BINDING
                        | TextureUsages::RENDER_ATTACHMENT
                        | TextureUsages::COPY_DST,
                    view_formats: &[],
                })
            });
            encoder.copy_texture_to_texture(source.as_image_copy(), copy.as_image_copy(), source.size());
            copy
        });
        self.bind(context, self.copy.clone().as_ref())
    }

    fn bind(&mut self, context: &Context, texture: Option<&wgpu::Texture>) -> wgpu::BindGroup {
        let known = self.groups.extract_if(.., |(bound, _)| bound.as_ref() == texture).next();
        let (bound, group) = known.unwrap_or_else(|| (texture.cloned(), self.new_group(context, texture)));
        self.groups.truncate(1);
        // A target of another size is from before a resize, and must not be kept alive.
        let is_outdated = |old: &wgpu::Texture| texture.is_some_and(|new| new.size() != old.size());
        self.groups.retain(|(old, _)| !old.as_ref().is_some_and(is_outdated));
        self.groups.insert(0, (bound, group.clone()));
        group
    }

    fn new_group(&self, context: &Context, texture: Option<&wgpu::Texture>) -> wgpu::BindGroup {
        let depth_only =
            wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
        let view = texture.map_or_else(|| self.stand_in.clone(), |texture| texture.create_view(&depth_only));
        let resources = [
            self.infos[usize::from(texture.is_some())].as_entire_binding(),
            wgpu::BindingResource::TextureView(&view),
        ];
        bind_group(context, &self.layout, resources)
    }
}

/// Of a texture with several levels or layers, it is not known which the view shows.
fn usable(target: &wgpu::TextureView, usage: TextureUsages) -> Option<&wgpu::Texture> {
    Some(target.texture()).filter(|texture| {
        texture.mip_level_count() == 1
            && texture.depth_or_array_layers() == 1
            && texture.usage().contains(usage)
    })
}
