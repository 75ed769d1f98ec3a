//! The layouts and pipeline settings that the ways of drawing particles share.

use wgpu::{BindGroupLayout, ShaderStages};

use crate::draw::TargetFormat;
use crate::draw::depth::SceneDepth;
use crate::draw::target::{bare_vertices, depth_state};
use crate::draw::view::ViewBinding;
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{
    Context, Kernel, bind_group, bind_group_layout, compute_pipeline, pipeline_layout, resource_layout,
};
use crate::particles::effect::rules::SLOT_GROUP;

pub(super) struct Layouts {
    pub format: TargetFormat,
    pub view: BindGroupLayout,
    /// Group 1 of `look.wgsl`.
    pub slots: BindGroupLayout,
    /// Group 2 of `gather.wgsl`.
    pub lists: BindGroupLayout,
    pub atlas: BindGroupLayout,
    pub depth: SceneDepth,
    /// Two buffers for the lists that a gather does not write. No two may be the same.
    pub unused: [wgpu::Buffer; 2],
    gather: wgpu::ShaderModule,
}

impl Layouts {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding) -> Self {
        let layers = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let readers = ShaderStages::COMPUTE | ShaderStages::VERTEX;
        Self {
            format: *format,
            view: view.layout.clone(),
            slots: bind_group_layout(context, readers, &[Uniform, Uniform, Read, Read, Uniform]),
            lists: bind_group_layout(context, ShaderStages::COMPUTE, &[Write; 4]),
            atlas: resource_layout(context, ShaderStages::FRAGMENT, [layers, sampler]),
            depth: SceneDepth::new(context, format.samples),
            unused: [0; 2].map(|_| context.buffer("unused", 0, wgpu::BufferUsages::STORAGE)),
            gather: context.shader(throng_shaders::PARTICLE_GATHER),
        }
    }

    /// An entry point of `gather.wgsl`, with a group 3 if it has one.
    pub fn gather(
        &self,
        context: &Context,
        entry: &str,
        last: Option<&BindGroupLayout>,
    ) -> wgpu::ComputePipeline {
        self.compute(
            context,
            &self.gather,
            entry,
            &[],
            &Vec::from_iter([&self.lists].into_iter().chain(last)),
        )
    }

    /// A pipeline whose groups are the view, a chunk's slots and `more`.
    pub fn compute(
        &self,
        context: &Context,
        module: &wgpu::ShaderModule,
        entry: &str,
        constants: &[(&str, f64)],
        more: &[&BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        compute_pipeline(context, module, entry, &[&[&self.view, &self.slots], more].concat(), constants)
    }

    /// A pipeline that blends premultiplied colour, and tests depth without writing it. Its groups
    /// are the view and `more`.
    pub fn translucent(
        &self,
        context: &Context,
        module: &wgpu::ShaderModule,
        [vertex, fragment]: [&str; 2],
        constants: &[(&str, f64)],
        more: &[&BindGroupLayout],
        topology: wgpu::PrimitiveTopology,
    ) -> wgpu::RenderPipeline {
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let depth = depth_state(self.format.depth, self.format.depth_compare());
        context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&pipeline_layout(context, &[&[&self.view], more].concat())),
            vertex: wgpu::VertexState {
                compilation_options: compilation_options.clone(),
                ..bare_vertices(module, vertex)
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options,
                targets: &[Some(wgpu::ColorTargetState { blend, ..self.format.color.into() })],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState { depth_write_enabled: Some(false), ..depth }),
            multisample: wgpu::MultisampleState { count: self.format.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

pub(super) fn bind(
    context: &Context,
    layout: &BindGroupLayout,
    buffers: &[&wgpu::Buffer],
) -> wgpu::BindGroup {
    bind_group(context, layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
}

/// Runs the pipeline that is set over the first `slots` of the chunk in `group`.
pub(super) fn over_slots(
    context: &Context,
    pass: &mut wgpu::ComputePass<'_>,
    group: &wgpu::BindGroup,
    slots: u32,
) {
    let groups = slots.div_ceil(SLOT_GROUP);
    let rows = groups.div_ceil(Kernel::GRID_WIDTH);
    pass.set_bind_group(1, group, &[]);
    pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
    context.count_dispatch();
}
