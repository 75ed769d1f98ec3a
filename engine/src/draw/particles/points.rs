//! Points of light and the smallest sprites, summed by a compute shader and added to the picture in one pass.

use std::sync::OnceLock;

use throng_shaders::{PARTICLE_GLOW, PARTICLE_POINTS, PARTICLE_POINTS_MSAA};
use wgpu::ShaderStages;

use super::Job;
use super::layouts::{Layouts, bind, over_slots};
use crate::draw::Camera;
use crate::draw::view::ViewBinding;
use crate::gpu::{Binding, Context, bind_group_layout};
use crate::profile::Stage;

pub(super) struct Points {
    module: wgpu::ShaderModule,
    /// For points, and for specks.
    splat: [OnceLock<wgpu::ComputePipeline>; 2],
    shine: wgpu::RenderPipeline,
    /// For when the depth cannot be read, or the picture is too large for a binding.
    rasterise: [OnceLock<wgpu::RenderPipeline>; 2],
    /// For writing and for reading the glow.
    layouts: [wgpu::BindGroupLayout; 2],
    glow: Option<Glow>,
    /// This frame's chunks, with their slots and whether they hold specks.
    chunks: Vec<(wgpu::BindGroup, u32, bool)>,
}

struct Glow {
    size: [u32; 2],
    buffer: wgpu::Buffer,
    groups: [wgpu::BindGroup; 2],
}

impl Points {
    pub fn new(context: &Context, layouts: &Layouts) -> Self {
        let module =
            context.shader(if layouts.format.samples > 1 { PARTICLE_POINTS_MSAA } else { PARTICLE_POINTS });
        let written = bind_group_layout(context, ShaderStages::COMPUTE, &[Binding::Write]);
        let read = bind_group_layout(context, ShaderStages::FRAGMENT, &[Binding::Read]);
        let glow = context.shader(PARTICLE_GLOW);
        Self {
            splat: Default::default(),
            shine: layouts.translucent(
                context,
                &glow,
                ["corner", "shine"],
                &[],
                &[&read],
                Default::default(),
            ),
            module,
            rasterise: Default::default(),
            layouts: [written, read],
            glow: None,
            chunks: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn prepare(&mut self, context: &Context, camera: &Camera, jobs: Vec<Job<'_>>) {
        self.chunks = jobs.into_iter().map(|job| (job.group, job.slots, job.source.has_specks())).collect();
        let size = camera.viewport;
        let bytes = (u64::from(size[0]) * u64::from(size[1])).saturating_mul(12);
        self.glow.take_if(|glow| glow.size != size);
        if self.glow.is_none() && bytes <= context.binding_bytes() {
            let buffer = context.buffer("glow", bytes, wgpu::BufferUsages::STORAGE);
            let groups = self.layouts.each_ref().map(|layout| bind(context, layout, &[&buffer]));
            self.glow = Some(Glow { size, buffer, groups });
        }
    }

    /// Returns whether it could.
    pub fn splat(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        layouts: &Layouts,
        view: &ViewBinding,
        depth: &wgpu::BindGroup,
    ) -> bool {
        let Some(glow) = &self.glow else { return false };
        encoder.clear_buffer(&glow.buffer, 0, None);
        context.compute_pass(encoder, Stage::DrawParticles, "splat points", |pass| {
            pass.set_bind_group(0, &view.group, &[]);
            pass.set_bind_group(2, depth, &[]);
            pass.set_bind_group(3, &glow.groups[0], &[]);
            for (group, slots, specks) in &self.chunks {
                pass.set_pipeline(self.splat[usize::from(*specks)].get_or_init(|| {
                    let groups = [&layouts.depth.layout, &self.layouts[0]];
                    layouts.compute(
                        context,
                        &self.module,
                        "splat",
                        &[("SPECKS", f64::from(*specks))],
                        &groups,
                    )
                }));
                over_slots(context, pass, group, *slots);
            }
        });
        true
    }

    /// Group 0 must be set.
    pub fn draw(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        layouts: &Layouts,
        splatted: bool,
    ) {
        if let Some(glow) = self.glow.as_ref().filter(|_| splatted) {
            pass.set_pipeline(&self.shine);
            pass.set_bind_group(1, &glow.groups[1], &[]);
            pass.draw(0..3, 0..1);
            return context.count_draw();
        }
        for (group, slots, specks) in &self.chunks {
            pass.set_pipeline(self.rasterise[usize::from(*specks)].get_or_init(|| {
                let constants = [("SPECKS", f64::from(*specks))];
                let points = wgpu::PrimitiveTopology::PointList;
                layouts.translucent(
                    context,
                    &self.module,
                    ["point", "shine"],
                    &constants,
                    &[&layouts.slots],
                    points,
                )
            }));
            pass.set_bind_group(1, group, &[]);
            pass.draw(0..*slots, 0..1);
            context.count_draw();
        }
    }
}
