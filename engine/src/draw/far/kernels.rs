//! The pipelines that draw far agents.

use throng_shaders::{FAR_CLEAR, FAR_RASTERISE, FAR_RASTERISE_64, FAR_SHADE, FAR_SPLAT, Shader};
use wgpu::ShaderStages;

use crate::draw::TargetFormat;
use crate::draw::target::{bare_vertices, pipeline_layout};
use crate::draw::view::ViewBinding;
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{ATOMICS_64, Context, bind_group_layout};

pub(super) struct FarKernels {
    /// Of group 1, in the kernels and in the draws.
    pub written_layout: wgpu::BindGroupLayout,
    pub read_layout: wgpu::BindGroupLayout,
    /// Of group 2.
    pub splat_layout: wgpu::BindGroupLayout,
    pub rasterise_layout: wgpu::BindGroupLayout,
    pub clear_rows: wgpu::ComputePipeline,
    pub clear_bands: wgpu::ComputePipeline,
    pub splat: wgpu::ComputePipeline,
    pub rasterise: wgpu::ComputePipeline,
    /// How often `rasterise` runs: once with 64-bit atomics, and otherwise twice.
    pub phases: usize,
    pub solid: wgpu::RenderPipeline,
    pub translucent: wgpu::RenderPipeline,
}

impl FarKernels {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding) -> Self {
        let of_kernels = |bindings: &[_]| bind_group_layout(context, ShaderStages::COMPUTE, bindings);
        let written_layout = of_kernels(&[Uniform, Write, Write, Write]);
        let splat_layout = of_kernels(&[Uniform, Read, Read, Read, Write, Write]);
        let rasterise_layout = of_kernels(&[Uniform, Read, Read, Read, Read]);
        // A software adapter repeats an agent's set-up for each vector of threads, so there an agent gets only one.
        let is_software = context.device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let threads = [("AGENT_THREADS", if is_software { 8.0 } else { 64.0 })];
        let kernel = |shader: Shader, entry, list: Option<&wgpu::BindGroupLayout>, constants| {
            let groups = Vec::from_iter([&view.caster_layout, &written_layout].into_iter().chain(list));
            context.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&pipeline_layout(context, &groups)),
                module: &context.shader(shader),
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    constants,
                },
                cache: None,
            })
        };
        let atomics_64 = context.device.features().contains(ATOMICS_64);
        let rasterise = if atomics_64 { FAR_RASTERISE_64 } else { FAR_RASTERISE };

        let read_layout =
            bind_group_layout(context, ShaderStages::VERTEX_FRAGMENT, &[Uniform, Read, Read, Read]);
        let groups = [&view.layout, &read_layout];
        let module = context.shader(FAR_SHADE);
        Self {
            clear_rows: kernel(FAR_CLEAR, "clear_rows", None, &[]),
            clear_bands: kernel(FAR_CLEAR, "clear_bands", None, &[]),
            splat: kernel(FAR_SPLAT, "splat", Some(&splat_layout), &[]),
            rasterise: kernel(rasterise, "rasterise", Some(&rasterise_layout), &threads),
            phases: if atomics_64 { 1 } else { 2 },
            solid: format.opaque_pipeline(
                context,
                &groups,
                bare_vertices(&module, "samples_corner"),
                "solid",
                None,
            ),
            translucent: format.blended_pipeline(
                context,
                &groups,
                bare_vertices(&module, "coverage_corner"),
                "translucent",
            ),
            written_layout,
            read_layout,
            splat_layout,
            rasterise_layout,
        }
    }
}
