//! The pipelines that draw far agents.

use throng_shaders::{
    FAR_CLEAR, FAR_RASTERISE, FAR_RASTERISE_64, FAR_RASTERISE_64_MSAA, FAR_RASTERISE_MSAA, FAR_SHADE,
    FAR_SPLAT, FAR_SPLAT_MSAA, Shader,
};
use wgpu::ShaderStages;

use crate::draw::TargetFormat;
use crate::draw::depth::SceneDepth;
use crate::draw::target::{Covering, bare_vertices};
use crate::draw::view::ViewBinding;
use crate::gpu::Binding::{Read, Texture, Uniform, Write};
use crate::gpu::{ATOMICS_64, Context, bind_group_layout, compute_pipeline};

pub(super) struct FarKernels {
    /// Of group 1, in the kernels and in the draws.
    pub written_layout: wgpu::BindGroupLayout,
    pub read_layout: wgpu::BindGroupLayout,
    /// The same without the samples, for `splat`, which has no storage binding to spare.
    pub coverage_layout: wgpu::BindGroupLayout,
    /// Of group 3.
    pub splat_layout: wgpu::BindGroupLayout,
    pub rasterise_layout: wgpu::BindGroupLayout,
    pub clear_rows: wgpu::ComputePipeline,
    pub clear_bands: wgpu::ComputePipeline,
    pub splat: wgpu::ComputePipeline,
    pub rasterise: wgpu::ComputePipeline,
    /// How often `rasterise` runs: once with 64-bit atomics, and otherwise twice.
    pub phases: usize,
    /// Draws the layer of samples, and that of coverage.
    pub samples: wgpu::RenderPipeline,
    pub coverage: wgpu::RenderPipeline,
}

impl FarKernels {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding, depth: &SceneDepth) -> Self {
        let of_kernels = |bindings: &[_]| bind_group_layout(context, ShaderStages::COMPUTE, bindings);
        let written_layout = of_kernels(&[Uniform, Write, Write, Write]);
        let coverage_layout = of_kernels(&[Uniform, Write, Write]);
        let splat_layout = of_kernels(&[Uniform, Read, Read, Texture, Read, Write, Write]);
        let rasterise_layout = of_kernels(&[Uniform, Read, Read, Texture, Read, Read]);
        // A software adapter repeats an agent's set-up for each vector of threads, so there an agent gets only one.
        let is_software = context.device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let threads = [("AGENT_THREADS", if is_software { 8.0 } else { 64.0 })];
        let kernel = |shader: Shader, entry, layers, list: Option<&wgpu::BindGroupLayout>, constants| {
            let shared = [&view.layout, layers, &depth.layout];
            let groups = Vec::from_iter(shared.into_iter().chain(list));
            compute_pipeline(context, &context.shader(shader), entry, &groups, constants)
        };
        let splat = if format.samples > 1 { FAR_SPLAT_MSAA } else { FAR_SPLAT };
        let atomics_64 = context.device.features().contains(ATOMICS_64);
        let rasterise = match (atomics_64, format.samples > 1) {
            (false, false) => FAR_RASTERISE,
            (false, true) => FAR_RASTERISE_MSAA,
            (true, false) => FAR_RASTERISE_64,
            (true, true) => FAR_RASTERISE_64_MSAA,
        };

        let read_layout =
            bind_group_layout(context, ShaderStages::VERTEX_FRAGMENT, &[Uniform, Read, Read, Read]);
        let groups = [&view.layout, &read_layout];
        let module = context.shader(FAR_SHADE);
        let (fragment, covering) = if format.samples > 1 {
            ("solid", Covering::Opaque)
        } else {
            ("resolved", Covering::BlendedWithDepth)
        };
        Self {
            clear_rows: kernel(FAR_CLEAR, "clear_rows", &written_layout, None, &[]),
            clear_bands: kernel(FAR_CLEAR, "clear_bands", &written_layout, None, &[]),
            splat: kernel(splat, "splat", &coverage_layout, Some(&splat_layout), &[]),
            rasterise: kernel(rasterise, "rasterise", &written_layout, Some(&rasterise_layout), &threads),
            phases: if atomics_64 { 1 } else { 2 },
            samples: format.pipeline(
                context,
                &groups,
                bare_vertices(&module, "samples_corner"),
                fragment,
                None,
                covering,
            ),
            coverage: format.blended_pipeline(
                context,
                &groups,
                bare_vertices(&module, "coverage_corner"),
                "translucent",
            ),
            written_layout,
            read_layout,
            coverage_layout,
            splat_layout,
            rasterise_layout,
        }
    }
}
