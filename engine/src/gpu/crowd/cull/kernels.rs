//! The pipelines of culling.

use std::sync::OnceLock;

use throng_shaders::{CULL, CULL_CLUSTERS, CULL_COMMANDS, Shader};
use wgpu::{ComputePipeline, ShaderStages};

use crate::gpu::Binding::{self, Read, Uniform, Write};
use crate::gpu::{Context, bind_group, bind_group_layout, compute_pipeline, resource_layout};

/// How a shader reads the depth pyramid.
pub(crate) const PYRAMID_TEXTURE: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: false },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};

/// Group 1 of `occlusion.wgsl`.
pub(crate) fn pyramid_layout(context: &Context) -> wgpu::BindGroupLayout {
    resource_layout(context, ShaderStages::COMPUTE, [Uniform.ty(), PYRAMID_TEXTURE])
}

/// A shader whose entry points share group 0.
pub(super) struct Module {
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
}

impl Module {
    /// Its `bindings` follow the three of `data.wgsl`.
    fn new(context: &Context, shader: Shader, bindings: &[Binding]) -> Self {
        let bindings = [&[Uniform, Uniform, Write], bindings].concat();
        Self {
            module: context.shader(shader),
            layout: bind_group_layout(context, ShaderStages::COMPUTE, &bindings),
        }
    }

    fn kernel(&self, context: &Context, entry: &str) -> ComputePipeline {
        compute_pipeline(context, &self.module, entry, &[&self.layout], &[])
    }

    pub fn bind(&self, context: &Context, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        bind_group(context, &self.layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }
}

pub(super) struct SortKernels {
    pub measure: ComputePipeline,
    pub deal: ComputePipeline,
    pub scan: ComputePipeline,
}

pub(super) struct LateKernels {
    pub list_unhidden: ComputePipeline,
    pub test_meshes: ComputePipeline,
    pub test_unposed: ComputePipeline,
    pub note_late_shadows: ComputePipeline,
    pub finish: ComputePipeline,
}

/// Those that a small crowd never needs are compiled when they are first asked for.
pub(crate) struct CullKernels {
    pub(super) clusters: Module,
    pub(super) agents: Module,
    pub(super) commands: Module,
    pub(super) list_near: ComputePipeline,
    pub(super) list_in_view: ComputePipeline,
    pub(super) classify: ComputePipeline,
    pub(super) budget: ComputePipeline,
    pub(super) release: ComputePipeline,
    pub(super) assign: ComputePipeline,
    pub(super) list_unposed: ComputePipeline,
    pub(super) finish: ComputePipeline,
    /// The one count that all chunks share.
    pub(super) late_shadows: wgpu::Buffer,
    sort: OnceLock<SortKernels>,
    late: OnceLock<LateKernels>,
}

impl CullKernels {
    pub fn new(context: &Context) -> Self {
        let clusters = Module::new(context, CULL_CLUSTERS, &[Read, Read, Write, Write, Write]);
        let agents = Module::new(context, CULL, &[Read, Read, Read, Write, Read, Write, Write]);
        let commands = Module::new(context, CULL_COMMANDS, &[Write, Write, Write]);
        Self {
            list_near: clusters.kernel(context, "list_near"),
            list_in_view: clusters.kernel(context, "list_in_view"),
            classify: agents.kernel(context, "classify"),
            budget: agents.kernel(context, "budget"),
            release: agents.kernel(context, "release"),
            assign: agents.kernel(context, "assign"),
            list_unposed: agents.kernel(context, "list_unposed"),
            finish: commands.kernel(context, "finish"),
            clusters,
            agents,
            commands,
            late_shadows: context.storage("late shadows", 4),
            sort: OnceLock::new(),
            late: OnceLock::new(),
        }
    }

    pub(super) fn sort(&self, context: &Context) -> &SortKernels {
        self.sort.get_or_init(|| SortKernels {
            measure: self.clusters.kernel(context, "measure"),
            deal: self.clusters.kernel(context, "deal"),
            scan: self.clusters.kernel(context, "scan"),
        })
    }

    pub(super) fn late(&self, context: &Context) -> &LateKernels {
        self.late.get_or_init(|| {
            let pyramid = pyramid_layout(context);
            let tester = |Module { module, layout }: &Module, entry| {
                compute_pipeline(context, module, entry, &[layout, &pyramid], &[])
            };
            let Module { module, layout } = &self.commands;
            LateKernels {
                list_unhidden: tester(&self.clusters, "list_unhidden"),
                test_meshes: tester(&self.agents, "test_meshes"),
                test_unposed: tester(&self.agents, "test_unposed"),
                note_late_shadows: self.commands.kernel(context, "note_late_shadows"),
                finish: compute_pipeline(context, module, "finish", &[layout], &[("PHASE", 1.0)]),
            }
        })
    }
}
