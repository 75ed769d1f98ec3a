//! The particles that are lights.

use bytemuck::{Pod, Zeroable};

use super::Job;
use super::layouts::{Layouts, bind, over_slots};
use crate::draw::view::ViewBinding;
use crate::gpu::{Binding, Context, bind_group_layout, compute_pipeline};
use crate::profile::Stage;

/// Documented field by field in `lights.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EmitterLights {
    pub first: u32,
    pub total: u32,
    pub count: u32,
    pub intensity: f32,
    pub range: f32,
}

pub(super) struct ParticleLights {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

impl ParticleLights {
    pub fn new(context: &Context, layouts: &Layouts, view: &ViewBinding) -> Self {
        let layout =
            bind_group_layout(context, wgpu::ShaderStages::COMPUTE, &[Binding::Uniform, Binding::Write]);
        let module = context.shader(throng_shaders::PARTICLE_LIGHTS);
        let pipeline =
            compute_pipeline(context, &module, "shine", &[&view.bare_layout, &layouts.slots, &layout], &[]);
        Self { layout, pipeline }
    }

    /// Writes the jobs' lights into the view's buffer.
    pub fn record(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        view: &ViewBinding,
        jobs: &[Job<'_>],
    ) {
        if jobs.is_empty() {
            return;
        }
        context.compute_pass(encoder, Stage::Lights, "lights", |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &view.bare_group, &[]);
            for (job, lights) in jobs.iter().filter_map(|job| Some((job, job.source.lights?))) {
                let uniform = context.step_buffer("emitter's lights", &[lights]);
                pass.set_bind_group(
                    2,
                    &bind(context, &self.layout, &[&uniform, &view.resources.lights.buffer]),
                    &[],
                );
                over_slots(context, pass, &job.group, lights.total);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::EmitterLights;
    use crate::gpu::layout_check::assert_layout;

    #[test]
    fn the_layout_matches_the_shader() {
        assert_layout!(
            throng_shaders::PARTICLE_LIGHTS,
            EmitterLights { first, total, count, intensity, range }
        );
    }
}
