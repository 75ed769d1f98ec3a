//! The optional last pass, from a high dynamic range to a display's.

use super::TargetFormat;
use super::target::bare_vertices;
use crate::Result;
use crate::base::error::ensure;
use crate::gpu::Context;

/// Maps a picture of unbounded light to a display's range, so that additive particles keep their
/// hue and do not clip. Colours below 0.75 pass unchanged.
///
/// A host with no tone mapping of its own draws into a [`SOURCE_FORMAT`](Self::SOURCE_FORMAT)
/// target, then calls [`apply`](Self::apply).
#[derive(Debug)]
pub struct ToneMapper {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
}

impl ToneMapper {
    /// A format that suits the source.
    pub const SOURCE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

    /// A pass that writes targets of `format`, encoding as [`TargetFormat::color`] says.
    ///
    /// # Errors
    /// If the device cannot draw to that format.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Result<Self> {
        let encode = !TargetFormat::new(format, wgpu::TextureFormat::Depth32Float).takes_linear_color();
        Context::guard(device, || {
            let source = wgpu::ShaderSource::Wgsl(throng_shaders::TONE.source.into());
            let module =
                device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("tone"), source });
            let constants = &[("ENCODE_SRGB", f64::from(encode))];
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("tone"),
                layout: None,
                vertex: bare_vertices(&module, "corner"),
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some("tone"),
                    compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
                    targets: &[Some(format.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
            Ok(Self { device: device.clone(), pipeline })
        })
    }

    /// Records a pass that overwrites `target` from `source`, which is of the same size.
    ///
    /// # Errors
    /// If `source` is multisampled or cannot be bound as a texture.
    pub fn apply(
        &self,
        source: &wgpu::TextureView,
        target: &wgpu::TextureView,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let texture = source.texture();
        ensure!(
            texture.sample_count() == 1 && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING),
            "the source of tone mapping needs one sample and the usage TEXTURE_BINDING"
        );
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::TextureView(source),
            }],
        });
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let color =
            wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("tone"),
            color_attachments: &[Some(color)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}
