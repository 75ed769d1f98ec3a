//! Draws translucent parts in any order, and lays them over the picture. `blending.wgsl` explains how.

use wgpu::{BlendComponent, BlendFactor, BlendState, ColorTargetState, TextureFormat};

use super::target::{ADDING, Covering, bare_vertices};
use super::view::ViewBinding;
use super::{TargetFormat, Targets, textures};
use crate::gpu::{Binding, Context, bind_group, bind_group_layout};
use crate::profile::Stage;

/// Of the sums, and of the share that is revealed.
const FORMATS: [TextureFormat; 2] = [textures::HALF_FLOATS, TextureFormat::R16Float];

pub(crate) struct Blending {
    size: [u32; 2],
    /// What is read, and with several samples what is drawn into first.
    resolved: [wgpu::TextureView; 2],
    multisampled: Option<[wgpu::TextureView; 2]>,
    group: wgpu::BindGroup,
    layout: wgpu::BindGroupLayout,
    cover: wgpu::RenderPipeline,
}

/// Those of a pipeline that draws translucent parts.
pub(super) fn color_targets() -> [Option<ColorTargetState>; 2] {
    let multiplying =
        BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::OneMinusSrc, ..ADDING };
    [(FORMATS[0], ADDING), (FORMATS[1], multiplying)].map(|(format, both)| {
        Some(ColorTargetState { blend: Some(BlendState { color: both, alpha: both }), ..format.into() })
    })
}

impl Blending {
    /// For targets of this size. It keeps what it can of an `earlier` one.
    pub fn fitted(
        earlier: Option<Self>,
        context: &Context,
        format: &TargetFormat,
        view: &ViewBinding,
        size: [u32; 2],
    ) -> Self {
        let (layout, cover) = match earlier {
            Some(earlier) if earlier.size == size => return earlier,
            Some(earlier) => (earlier.layout, earlier.cover),
            None => {
                let layout = bind_group_layout(context, wgpu::ShaderStages::FRAGMENT, &[Binding::Texture; 2]);
                let module = context.shader(throng_shaders::BLENDING);
                let corner = bare_vertices(&module, "corner");
                let cover = format.pipeline(
                    context,
                    &[&view.layout, &layout],
                    corner,
                    "cover",
                    None,
                    Covering::Premultiplied,
                );
                (layout, cover)
            }
        };
        let targets = |samples| {
            FORMATS.map(|format| {
                textures::target(&context.device, "translucent parts", format, [size[0], size[1], 1], samples)
                    .create_view(&Default::default())
            })
        };
        let resolved = targets(1);
        let group = bind_group(context, &layout, resolved.iter().map(wgpu::BindingResource::TextureView));
        Self {
            size,
            resolved,
            multisampled: (format.samples > 1).then(|| targets(format.samples)),
            group,
            layout,
            cover,
        }
    }

    /// Records the two passes named `blending`. `draw` finds group 0 set.
    pub fn record(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        (format, view, targets): (&TargetFormat, &ViewBinding, &Targets<'_>),
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let drawn = self.multisampled.as_ref().unwrap_or(&self.resolved);
        let colors = [(0, wgpu::Color::TRANSPARENT), (1, wgpu::Color::WHITE)].map(|(index, clear)| {
            let resolve_target = self.multisampled.is_some().then(|| &self.resolved[index]);
            Some(wgpu::RenderPassColorAttachment {
                resolve_target,
                ..textures::attachment(&drawn[index], Some(clear))
            })
        });
        let read_only = wgpu::RenderPassDepthStencilAttachment {
            view: targets.depth,
            depth_ops: None,
            stencil_ops: None,
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("blending"),
            color_attachments: &colors,
            depth_stencil_attachment: Some(read_only),
            ..Default::default()
        };
        context.render_pass(encoder, Stage::Draw, descriptor, |pass| {
            pass.set_bind_group(0, &view.group, &[]);
            draw(pass);
        });
        Targets { clear: None, ..*targets }.pass(context, encoder, format, Stage::Draw, "blending", |pass| {
            pass.set_pipeline(&self.cover);
            pass.set_bind_group(0, &view.group, &[]);
            pass.set_bind_group(1, &self.group, &[]);
            pass.draw(0..3, 0..1);
            context.count_draw();
        });
    }
}
