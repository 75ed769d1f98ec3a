//! Draws the agents that are a few pixels tall or less, with compute shaders.
//!
//! A hardware rasteriser is slow on triangles smaller than a pixel. Here threads write depths and surfaces with
//! atomics, and one draw then shades each pixel once. `far/frame.wgsl` describes the layers between the two.

mod kernels;
mod list;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use self::kernels::FarKernels;
pub(crate) use self::list::{FarList, FarTable};
use super::TargetFormat;
use super::depth::SceneDepth;
use super::view::ViewBinding;
use crate::gpu::{Context, Groups, bind_group};
use crate::profile::Stage;

const COVERAGE_WORDS: u64 = 5;
const SAMPLE_BYTES: u64 = 8;

/// Documented field by field in `far/frame.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FarFrame {
    level_color: Vec3,
    samples_across: u32,
    size: [u32; 2],
    phase: u32,
    padding: u32,
}

/// The layers for one size of picture.
struct FarLayers {
    size: [u32; 2],
    /// Group 1 of the kernels, for each phase.
    written: [wgpu::BindGroup; 2],
    /// The same for `splat`, and for the draws.
    covered: wgpu::BindGroup,
    read: wgpu::BindGroup,
}

pub(crate) struct FarRaster {
    kernels: FarKernels,
    multisampled: bool,
    layers: Option<FarLayers>,
}

impl FarRaster {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding, depth: &SceneDepth) -> Self {
        Self {
            kernels: FarKernels::new(context, format, view, depth),
            multisampled: format.samples > 1,
            layers: None,
        }
    }

    /// Whether it can blend into such targets, and its layers for a picture of this size fit the device's buffers.
    pub fn fits(context: &Context, format: &TargetFormat, size: [u32; 2]) -> bool {
        let color = format.color.guaranteed_format_features(context.device.features());
        color.flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
            && pixels(size).saturating_mul(4 * COVERAGE_WORDS) <= context.binding_bytes()
            && size[1] <= context.device.limits().max_compute_workgroups_per_dimension
    }

    /// Has its layers be of this size, which [fits](Self::fits).
    pub fn resize(&mut self, context: &Context, size: [u32; 2]) {
        if self.layers.as_ref().is_some_and(|layers| layers.size == size) {
            return;
        }
        let fine = 4 * pixels(size) * SAMPLE_BYTES <= context.binding_bytes();
        let samples_across: u32 = if fine { 2 } else { 1 };
        let bands = context.storage("far bands", 16);
        let sample_bytes = pixels(size) * u64::from(samples_across * samples_across) * SAMPLE_BYTES;
        let sample_layer = context.storage("far samples", sample_bytes as usize);
        let coverage = context.storage("far coverage", (pixels(size) * 4 * COVERAGE_WORDS) as usize);
        let bind = |layout, phase, bindings| {
            let frame =
                FarFrame { level_color: super::level_color(None), samples_across, size, phase, padding: 0 };
            let frame = context.buffer_with("far frame", &[frame], wgpu::BufferUsages::UNIFORM);
            bind_group(
                context,
                layout,
                [&frame, &bands, &coverage, &sample_layer]
                    .map(wgpu::Buffer::as_entire_binding)
                    .into_iter()
                    .take(bindings),
            )
        };
        self.layers = Some(FarLayers {
            size,
            written: [0, 1].map(|phase| bind(&self.kernels.written_layout, phase, 4)),
            covered: bind(&self.kernels.coverage_layout, 0, 3),
            read: bind(&self.kernels.read_layout, 0, 4),
        });
    }

    /// Records the pass `far agents`. Each list comes with the workgroups that have a thread for each of its agents.
    pub fn record(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        view: &ViewBinding,
        depth: &wgpu::BindGroup,
        lists: &[(&FarList, Groups<'_>)],
    ) {
        let Some(layers) = &self.layers else { return };
        let kernels = &self.kernels;
        lists.iter().for_each(|(list, _)| list.clear(encoder));
        context.compute_pass(encoder, Stage::Draw, "far agents", |pass| {
            pass.set_bind_group(0, &view.group, &[]);
            pass.set_bind_group(1, &layers.written[0], &[]);
            pass.set_bind_group(2, depth, &[]);
            for (pipeline, groups) in [(&kernels.clear_rows, layers.size[1]), (&kernels.clear_bands, 1)] {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(groups, 1, 1);
                context.count_dispatch();
            }
            pass.set_pipeline(&kernels.splat);
            pass.set_bind_group(1, &layers.covered, &[]);
            for (list, groups) in lists {
                pass.set_bind_group(3, &list.to_splat, &[]);
                groups.dispatch(context, pass);
            }
            pass.set_pipeline(&kernels.rasterise);
            for written in &layers.written[..kernels.phases] {
                pass.set_bind_group(1, written, &[]);
                for (list, _) in lists {
                    pass.set_bind_group(3, &list.to_rasterise, &[]);
                    Groups::Indirect(&list.workgroups, 0).dispatch(context, pass);
                }
            }
        });
    }

    /// Draws what is opaque: the rasterised agents, if the target has samples for their edges. Group 0 must be set.
    pub fn draw_solid(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        if self.multisampled {
            self.draw(context, pass, &self.kernels.samples);
        }
    }

    /// Blends in the rest, so it follows all that is opaque.
    pub fn draw_translucent(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        self.draw(context, pass, &self.kernels.coverage);
        if !self.multisampled {
            self.draw(context, pass, &self.kernels.samples);
        }
    }

    fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline) {
        let Some(layers) = &self.layers else { return };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, &layers.read, &[]);
        pass.draw(0..6, 0..1);
        context.count_draw();
    }
}

fn pixels(size: [u32; 2]) -> u64 {
    u64::from(size[0]) * u64::from(size[1])
}

#[cfg(test)]
mod tests {
    use throng_shaders::FAR_SPLAT;

    use super::*;
    use crate::gpu::crowd::FAR_THREADS;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(FAR_SPLAT, FarFrame { level_color, samples_across, size, phase, padding });
        assert_eq!(wgsl_constant(FAR_SPLAT, "FAR_THREADS"), FAR_THREADS);
        assert_eq!(u64::from(wgsl_constant(FAR_SPLAT, "COVERAGE_WORDS")), COVERAGE_WORDS);
    }
}
