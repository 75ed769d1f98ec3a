//! What the engine draws into.

use crate::gpu::{Context, pipeline_layout};
use crate::profile::Stage;

/// The kind of targets that a host has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TargetFormat {
    /// An sRGB or float format receives linear colour; any other, colour encoded as sRGB.
    pub color: wgpu::TextureFormat,
    /// Any format with depth.
    pub depth: wgpu::TextureFormat,
    /// Samples a pixel. One by default.
    pub samples: u32,
    /// Whether nearer is a greater depth. Off by default.
    pub reversed_z: bool,
}

/// How a pipeline's triangles cover what is behind them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Covering {
    Opaque,
    /// By alpha, without writing depth.
    Blended,
    BlendedWithDepth,
    /// As `Blended`, with colours that are already multiplied by alpha.
    Premultiplied,
}

impl TargetFormat {
    /// One sample, and ordinary Z.
    pub fn new(color: wgpu::TextureFormat, depth: wgpu::TextureFormat) -> Self {
        Self { color, depth, samples: 1, reversed_z: false }
    }

    pub(crate) fn far_depth(&self) -> f32 {
        f32::from(!self.reversed_z)
    }

    /// Passes what is at least as near.
    pub(crate) fn depth_compare(&self) -> wgpu::CompareFunction {
        if self.reversed_z { wgpu::CompareFunction::GreaterEqual } else { wgpu::CompareFunction::LessEqual }
    }

    pub(crate) fn takes_linear_color(&self) -> bool {
        use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        self.color.is_srgb() || matches!(self.color, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }

    /// A pipeline that draws opaque triangles into such targets.
    pub(crate) fn opaque_pipeline(
        &self,
        context: &Context,
        groups: &[&wgpu::BindGroupLayout],
        vertex: wgpu::VertexState<'_>,
        fragment: &str,
        cull_mode: Option<wgpu::Face>,
    ) -> wgpu::RenderPipeline {
        self.pipeline(context, groups, vertex, fragment, cull_mode, Covering::Opaque)
    }

    /// A pipeline that blends by alpha where the format can, and tests depth without writing it.
    pub(crate) fn blended_pipeline(
        &self,
        context: &Context,
        groups: &[&wgpu::BindGroupLayout],
        vertex: wgpu::VertexState<'_>,
        fragment: &str,
    ) -> wgpu::RenderPipeline {
        self.pipeline(context, groups, vertex, fragment, None, Covering::Blended)
    }

    pub(crate) fn pipeline(
        &self,
        context: &Context,
        groups: &[&wgpu::BindGroupLayout],
        vertex: wgpu::VertexState<'_>,
        fragment: &str,
        cull_mode: Option<wgpu::Face>,
        covering: Covering,
    ) -> wgpu::RenderPipeline {
        let features = self.color.guaranteed_format_features(context.device.features());
        let can_blend = features.flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE);
        let blend = match covering {
            Covering::Opaque => None,
            Covering::Blended | Covering::BlendedWithDepth => Some(wgpu::BlendState::ALPHA_BLENDING),
            Covering::Premultiplied => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        let target = wgpu::ColorTargetState { blend: blend.filter(|_| can_blend), ..self.color.into() };
        let writes_depth = matches!(covering, Covering::Opaque | Covering::BlendedWithDepth);
        self.pipeline_for(context, groups, vertex, (fragment, &[Some(target)]), cull_mode, writes_depth)
    }

    /// A pipeline that tests against such a depth target, and has colour targets of its own.
    pub(crate) fn pipeline_for(
        &self,
        context: &Context,
        groups: &[&wgpu::BindGroupLayout],
        vertex: wgpu::VertexState<'_>,
        (fragment, targets): (&str, &[Option<wgpu::ColorTargetState>]),
        cull_mode: Option<wgpu::Face>,
        writes_depth: bool,
    ) -> wgpu::RenderPipeline {
        context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&pipeline_layout(context, groups)),
            fragment: Some(wgpu::FragmentState {
                module: vertex.module,
                entry_point: Some(fragment),
                compilation_options: vertex.compilation_options.clone(),
                targets,
            }),
            vertex,
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                depth_write_enabled: Some(writes_depth),
                ..depth_state(self.depth, self.depth_compare())
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Tests and writes depth.
pub(crate) fn depth_state(
    format: wgpu::TextureFormat,
    compare: wgpu::CompareFunction,
) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(true),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

/// A pipeline without depth, whose vertex shader takes no buffer. Its entry points are those of the two stages.
pub(crate) fn flat_pipeline(
    device: &wgpu::Device,
    layout: &wgpu::PipelineLayout,
    module: &wgpu::ShaderModule,
    [vertex, fragment]: [&str; 2],
    constants: &[(&str, f64)],
    target: wgpu::ColorTargetState,
) -> wgpu::RenderPipeline {
    let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            compilation_options: compilation_options.clone(),
            ..bare_vertices(module, vertex)
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options,
            targets: &[Some(target)],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// Blending that adds to what a target holds.
pub(crate) const ADDING: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::One,
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Add,
};

/// A vertex stage that takes no vertex buffer.
pub(crate) fn bare_vertices<'a>(module: &'a wgpu::ShaderModule, entry: &'a str) -> wgpu::VertexState<'a> {
    wgpu::VertexState {
        module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        buffers: &[],
    }
}

/// One frame's targets, of the renderer's [`TargetFormat`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets<'a> {
    /// The colour target.
    pub color: &'a wgpu::TextureView,
    /// Where a multisampled `color` is resolved to.
    pub resolve: Option<&'a wgpu::TextureView>,
    /// The depth target.
    pub depth: &'a wgpu::TextureView,
    /// Clears both first, the colour to this. By default the engine draws among what they hold.
    pub clear: Option<wgpu::Color>,
}

impl<'a> Targets<'a> {
    /// Targets that keep what they hold, and are not resolved.
    pub fn new(color: &'a wgpu::TextureView, depth: &'a wgpu::TextureView) -> Self {
        Self { color, resolve: None, depth, clear: None }
    }

    /// Records a pass into these targets.
    pub(crate) fn pass(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        format: &TargetFormat,
        stage: Stage,
        name: &str,
        record: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
            wgpu::Operations {
                load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
                store: wgpu::StoreOp::Store,
            }
        }
        let color = wgpu::RenderPassColorAttachment {
            view: self.color,
            depth_slice: None,
            resolve_target: self.resolve,
            ops: operations(self.clear),
        };
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: self.depth,
            depth_ops: Some(operations(self.clear.map(|_| format.far_depth()))),
            stencil_ops: None,
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        };
        context.render_pass(encoder, stage, descriptor, record);
    }
}
