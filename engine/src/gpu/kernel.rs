//! A compute shader with its buffers' layout.

use super::Context;
use crate::navigation::HeightMap;

/// How a shader uses a buffer or a texture.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// `var<uniform>`.
    Uniform,
    /// `var<storage, read>`.
    Read,
    /// `var<storage, read_write>`.
    Write,
    /// A `texture_2d<f32>` that is only loaded from.
    Texture,
    /// A `texture_2d<f32>` that is filtered.
    Image,
    /// The `sampler` for such a texture.
    Sampler,
    /// A `texture_2d<u32>`.
    Words,
}

/// How many workgroups to run.
#[derive(Clone, Copy, Debug)]
pub enum Groups<'a> {
    /// Known to the CPU. Laid out as `dispatch.wgsl` expects, so any number is allowed; the grid
    /// may hold a few more, which the shader must ignore.
    Count(u32),
    /// Three words at this offset of a buffer.
    Indirect(&'a wgpu::Buffer, u64),
}

/// One entry point of a compute shader, whose buffers are bindings 0, 1, 2... of group 0.
#[derive(Clone, Debug)]
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl Kernel {
    /// The most workgroups in one row of a grid.
    pub(crate) const GRID_WIDTH: u32 = 32_768;

    /// Compiles `entry`, with values for its `override` constants.
    pub fn new(
        context: &Context,
        shader: throng_shaders::Shader,
        entry: &str,
        bindings: &[Binding],
        constants: &[(&str, f64)],
    ) -> Self {
        Self::of_module(context, &context.shader(shader), entry, bindings, constants)
    }

    pub(crate) fn of_module(
        context: &Context,
        module: &wgpu::ShaderModule,
        entry: &str,
        bindings: &[Binding],
        constants: &[(&str, f64)],
    ) -> Self {
        let layout = bind_group_layout(context, wgpu::ShaderStages::COMPUTE, bindings);
        let pipeline = compute_pipeline(context, module, entry, &[&layout], constants);
        Self { pipeline, layout }
    }

    /// Binds whole buffers. The result suits every kernel with the same bindings.
    pub fn bind(&self, context: &Context, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        bind_group(context, &self.layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }

    /// The same, for a kernel whose last two bindings are the ground's heights.
    pub(crate) fn bind_with_heights(
        &self,
        context: &Context,
        buffers: &[&wgpu::Buffer],
        heights: Option<&HeightMap>,
    ) -> wgpu::BindGroup {
        bind_group(context, &self.layout, context.heights(heights).after(buffers))
    }

    /// Binds any resources.
    pub(crate) fn bind_resources<'a>(
        &self,
        context: &Context,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        bind_group(context, &self.layout, resources)
    }

    /// Records one dispatch, unless it is known to be empty.
    pub fn dispatch(
        &self,
        context: &Context,
        pass: &mut wgpu::ComputePass<'_>,
        buffers: &wgpu::BindGroup,
        groups: Groups<'_>,
    ) {
        if matches!(groups, Groups::Count(0)) {
            return;
        }
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, buffers, &[]);
        groups.dispatch(context, pass);
    }
}

impl Groups<'_> {
    /// Records one dispatch of the pipeline that is set.
    pub(crate) fn dispatch(self, context: &Context, pass: &mut wgpu::ComputePass<'_>) {
        match self {
            Self::Count(0) => return,
            Self::Count(count) => {
                let rows = count.div_ceil(Kernel::GRID_WIDTH);
                pass.dispatch_workgroups(count.div_ceil(rows), rows, 1);
            }
            Self::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, offset),
        }
        context.count_dispatch();
    }
}

/// Compiles `entry` for bind groups of these layouts, with values for its `override` constants.
pub(crate) fn compute_pipeline(
    context: &Context,
    module: &wgpu::ShaderModule,
    entry: &str,
    groups: &[&wgpu::BindGroupLayout],
    constants: &[(&str, f64)],
) -> wgpu::ComputePipeline {
    context.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout: Some(&pipeline_layout(context, groups)),
        module,
        entry_point: Some(entry),
        // Every shader here writes its workgroup memory before reading it.
        compilation_options: wgpu::PipelineCompilationOptions {
            constants,
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    })
}

pub(crate) fn pipeline_layout(context: &Context, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    let groups: Vec<_> = groups.iter().copied().map(Some).collect();
    context.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &groups,
        ..Default::default()
    })
}

/// A layout of buffers at bindings 0, 1, 2...
pub(crate) fn bind_group_layout(
    context: &Context,
    visibility: wgpu::ShaderStages,
    bindings: &[Binding],
) -> wgpu::BindGroupLayout {
    resource_layout(context, visibility, bindings.iter().map(|binding| binding.ty()))
}

/// A layout of any resources at bindings 0, 1, 2...
pub(crate) fn resource_layout(
    context: &Context,
    visibility: wgpu::ShaderStages,
    types: impl IntoIterator<Item = wgpu::BindingType>,
) -> wgpu::BindGroupLayout {
    let entries: Vec<_> = (0..)
        .zip(types)
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: context.uniforms.binding(ty),
            count: None,
        })
        .collect();
    context
        .device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// A group of resources at bindings 0, 1, 2...
pub(crate) fn bind_group<'a>(
    context: &Context,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    context.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

impl Binding {
    pub(crate) fn ty(self) -> wgpu::BindingType {
        let ty = match self {
            Self::Uniform => wgpu::BufferBindingType::Uniform,
            Self::Read => wgpu::BufferBindingType::Storage { read_only: true },
            Self::Write => wgpu::BufferBindingType::Storage { read_only: false },
            Self::Sampler => return wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::Texture | Self::Image | Self::Words => {
                return wgpu::BindingType::Texture {
                    sample_type: match self {
                        Self::Words => wgpu::TextureSampleType::Uint,
                        _ => wgpu::TextureSampleType::Float { filterable: matches!(self, Self::Image) },
                    },
                    view_dimension: wgpu::TextureViewDimension::D2,
                    multisampled: false,
                };
            }
        };
        wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
    }
}
