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

/// `points.wgsl` explains the three.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Summed {
    Points,
    Specks,
    Streaks,
}

impl Summed {
    fn constants(self) -> [(&'static str, f64); 2] {
        [("SPECKS", f64::from(self != Self::Points)), ("STREAKS", f64::from(self == Self::Streaks))]
    }
}

pub(super) struct Points {
    module: wgpu::ShaderModule,
    /// For each kind of [`Summed`].
    splat: [OnceLock<wgpu::ComputePipeline>; 3],
    shine: wgpu::RenderPipeline,
    /// For when the depth cannot be read, or the picture is too large for a binding.
    rasterise: [OnceLock<wgpu::RenderPipeline>; 3],
    /// For writing and for reading the glow.
    layouts: [wgpu::BindGroupLayout; 2],
    glow: Option<Glow>,
    /// This frame's chunks, with their slots.
    chunks: Vec<(wgpu::BindGroup, u32, Summed)>,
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

    /// Whether the light of a picture of this size fits a binding.
    pub fn fits(context: &Context, size: [u32; 2]) -> bool {
        glow_bytes(size) <= context.binding_bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn prepare(&mut self, context: &Context, camera: &Camera, jobs: Vec<Job<'_>>) {
        self.chunks = jobs.into_iter().filter_map(|job| Some((job.group, job.slots, job.summed?))).collect();
        let size = camera.viewport;
        self.glow.take_if(|glow| glow.size != size);
        if self.glow.is_none() && Self::fits(context, size) {
            let buffer = context.buffer("glow", glow_bytes(size), wgpu::BufferUsages::STORAGE);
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
            for (group, slots, summed) in &self.chunks {
                pass.set_pipeline(self.splat[*summed as usize].get_or_init(|| {
                    let groups = [&layouts.depth.layout, &self.layouts[0]];
                    layouts.compute(context, &self.module, "splat", &summed.constants(), &groups)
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
        for (group, slots, summed) in &self.chunks {
            pass.set_pipeline(self.rasterise[*summed as usize].get_or_init(|| {
                let points = wgpu::PrimitiveTopology::PointList;
                layouts.translucent(
                    context,
                    &self.module,
                    ["point", "shine"],
                    &summed.constants(),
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

fn glow_bytes([width, height]: [u32; 2]) -> u64 {
    (u64::from(width) * u64::from(height)).saturating_mul(12)
}
