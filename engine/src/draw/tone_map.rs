//! The optional last pass, from a high dynamic range to a display's.

use bytemuck::{Pod, Zeroable};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::util::DeviceExt;

use super::target::flat_pipeline;
use super::{TargetFormat, textures};
use crate::Result;
use crate::base::error::ensure;
use crate::gpu::{Binding, Context};

/// Documented field by field in `tone_map.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Toning {
    bloom: f32,
    offset: f32,
    compresses: u32,
    padding: u32,
}

impl Toning {
    pub fn new(bloom: f32, compresses: bool, pbr: bool) -> Self {
        Self { bloom, offset: if pbr { 0.04 } else { 0.0 }, compresses: compresses.into(), padding: 0 }
    }
}

/// Maps a picture of unbounded light to a display's range by the curve of Khronos's PBR Neutral, so that bright things
/// keep their hue and do not clip.
///
/// A host with no tone mapping of its own draws into a [`SOURCE_FORMAT`](Self::SOURCE_FORMAT) target. It then calls
/// [`Renderer::post_process`](crate::embed::Renderer::post_process), or for the curve alone [`apply`](Self::apply).
#[derive(Debug)]
pub struct ToneMapper {
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    no_bloom: wgpu::TextureView,
}

impl ToneMapper {
    /// A format that suits the source.
    pub const SOURCE_FORMAT: wgpu::TextureFormat = textures::HALF_FLOATS;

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
            let bindings = [Binding::Texture, Binding::Uniform, Binding::Image, Binding::Sampler];
            let entries =
                Vec::from_iter((0..).zip(bindings).map(|(binding, kind)| wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility: wgpu::ShaderStages::FRAGMENT,
                    ty: kind.ty(),
                    count: None,
                }));
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let groups =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
            let groups = device.create_pipeline_layout(&groups);
            let constants = &[("ENCODE_SRGB", f64::from(encode))];
            Ok(Self {
                device: device.clone(),
                pipeline: flat_pipeline(
                    device,
                    &groups,
                    &module,
                    ["corner", "tone"],
                    constants,
                    format.into(),
                ),
                layout,
                sampler: textures::linear_sampler(device, None),
                no_bloom: textures::light_target(device, "no bloom", [1; 2]),
            })
        })
    }

    /// Records a pass that overwrites `target` from `source`, which is of the same size. Colours below 0.76 pass unchanged.
    ///
    /// # Errors
    /// If `source` is multisampled or cannot be bound as a texture.
    pub fn apply(
        &self,
        source: &wgpu::TextureView,
        target: &wgpu::TextureView,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        Self::check(source)?;
        let colors = Self::attachments(target);
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("tone"),
            color_attachments: &colors,
            ..Default::default()
        };
        self.draw(&mut encoder.begin_render_pass(&descriptor), source, None, Toning::new(0.0, true, false));
        Ok(())
    }

    pub(crate) fn check(source: &wgpu::TextureView) -> Result<()> {
        let texture = source.texture();
        ensure!(
            texture.sample_count() == 1 && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING),
            "the source of tone mapping needs one sample and the usage TEXTURE_BINDING"
        );
        Ok(())
    }

    pub(crate) fn attachments(
        target: &wgpu::TextureView,
    ) -> [Option<wgpu::RenderPassColorAttachment<'_>>; 1] {
        [Some(textures::attachment(target, Some(wgpu::Color::BLACK)))]
    }

    pub(crate) fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        source: &wgpu::TextureView,
        bloom: Option<&wgpu::TextureView>,
        toning: Toning,
    ) {
        let toning = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("toning"),
            contents: bytemuck::bytes_of(&toning),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let resources = [
            TextureView(source),
            toning.as_entire_binding(),
            TextureView(bloom.unwrap_or(&self.no_bloom)),
            Sampler(&self.sampler),
        ];
        let entries = Vec::from_iter(
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        );
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}

#[cfg(test)]
mod tests {
    use super::Toning;
    use crate::gpu::layout_check::assert_layout;

    #[test]
    fn the_layout_matches_the_shader() {
        assert_layout!(throng_shaders::TONE, Toning { bloom, offset, compresses, padding });
    }
}
