//! The order of the crowd's passes in a frame.

use super::{CrowdRenderer, Passes};
use crate::Result;
use crate::character::MAX_LEVELS;
use crate::draw::Targets;
use crate::draw::blending::Blending;
use crate::draw::depth::SceneDepth;
use crate::draw::far::FarRaster;
use crate::draw::style::Purpose;
use crate::gpu::Context;
use crate::gpu::crowd::{CullPass, Deferred, GpuChunk, List, RigBuffers};
use crate::profile::{Stage, zone};
use crate::renderer::Counts;
use crate::renderer::frame::{Frame, Output};

/// One kind of list, by its level.
type Lists = fn(usize) -> List;

impl CrowdRenderer {
    /// Records the passes that follow [`update`](Self::update), and need no target.
    pub fn record(&mut self, frame: &Frame<'_>, encoder: &mut wgpu::CommandEncoder) {
        zone!(Draw, "record crowd");
        let Some(passes) = self.passes.filter(|_| self.chunks().next().is_some()) else {
            self.feedback = Default::default();
            self.counts = Counts::default();
            return;
        };
        let context = frame.context;
        if let Some(kernels) = self.cull.as_ref().filter(|_| frame.cpu.is_none()) {
            let chunks = self.characters.iter_mut().flat_map(|buffers| buffers.chunks.iter_mut().flatten());
            chunks.for_each(|chunk| chunk.begin_frame(context, encoder));
            context.compute_pass(encoder, Stage::Cull, "cull", |pass| {
                self.chunks().for_each(|(_, chunk)| chunk.cull(context, pass, kernels))
            });
            self.record_pose(context, encoder, passes);
            if passes.deferred == Deferred::Nothing {
                self.request_counts(context, encoder, passes);
            }
        }
        self.record_skin(context, encoder, passes);
    }

    fn record_pose(&self, context: &Context, encoder: &mut wgpu::CommandEncoder, passes: Passes) {
        for pass in RigBuffers::passes(passes.staged).enumerate() {
            GpuChunk::record_pose(context, encoder, pass, self.chunks().map(|(_, chunk)| chunk.jobs()));
        }
    }

    fn record_skin(&self, context: &Context, encoder: &mut wgpu::CommandEncoder, passes: Passes) {
        if passes.skins {
            GpuChunk::record_skin(context, encoder, self.chunks().map(|(_, chunk)| chunk.jobs()));
        }
    }

    fn request_counts(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder, passes: Passes) {
        let chunks = self.characters.iter().flat_map(|buffers| {
            let culls = buffers.chunks.iter().flatten().filter_map(|chunk| chunk.cull_pass());
            culls.map(|cull| (cull, (!buffers.is_scenery).then(|| buffers.assets.triangles.clone())))
        });
        self.feedback.request(
            context,
            encoder,
            chunks.collect(),
            passes.depth_samples,
            passes.deferred,
            passes.shadows,
        );
    }

    /// Records the late phase of culling and the compute rasteriser, which read the depth target. If the frame has
    /// either, this first clears the targets and draws the `meshes`, and returns true.
    pub fn record_depth_readers(
        &mut self,
        output: &Output<'_>,
        meshes: bool,
        encoder: &mut wgpu::CommandEncoder,
    ) -> bool {
        let Output { context, targets, view, .. } = *output;
        let Some(passes) = self.passes else { return false };
        self.depth_was_readable = SceneDepth::can_read(targets.depth, passes.viewport);
        if passes.deferred == Deferred::Nothing && !passes.any_far {
            return false;
        }
        self.mesh_pass(output, encoder, targets.clear, if meshes { &[List::Seen] } else { &[] });

        let depth = self.depth.bind_target(context, targets.depth).filter(|_| self.depth_was_readable);
        let depth = depth.unwrap_or_else(|| self.depth.bind_stand_in(context));
        if passes.deferred != Deferred::Nothing {
            self.record_late_culling(output, encoder, &depth);
            self.request_counts(context, encoder, passes);
            let far_cascades = passes.shadows.first_far_cascade()..passes.shadows.cascades;
            view.shadow_passes(context, encoder, far_cascades, false, |pass, _| {
                self.cast_unposed(context, pass)
            });
        }
        if passes.deferred == Deferred::All {
            self.record_late_meshes(output, encoder, passes, meshes);
        }
        if let Some(raster) = self.far_raster() {
            let lists: Vec<_> = self.chunks().filter_map(|(_, chunk)| chunk.far_agents()).collect();
            raster.record(context, encoder, view, &depth, &lists);
        }
        true
    }

    /// Poses and draws what the late phase has found to show. Without `meshes` it draws only their shadows.
    fn record_late_meshes(
        &self,
        output: &Output<'_>,
        encoder: &mut wgpu::CommandEncoder,
        passes: Passes,
        meshes: bool,
    ) {
        let Output { context, view, .. } = *output;
        self.record_pose(context, encoder, passes);
        self.record_skin(context, encoder, passes);
        view.shadow_passes(context, encoder, 0..passes.shadows.cascades, false, |pass, _| {
            self.draw_meshes(context, pass, List::Casting, Purpose::Shadow);
        });
        if meshes {
            let lists: &[Lists] = if passes.shadows.cascades > 0 {
                &[List::Redrawn, List::LateSeen]
            } else {
                &[List::LateSeen]
            };
            self.mesh_pass(output, encoder, None, lists);
        }
    }

    fn record_late_culling(
        &self,
        output: &Output<'_>,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::BindGroup,
    ) {
        let Output { context, view, .. } = *output;
        let pyramid = self.pyramid.as_ref().and_then(|pyramid| pyramid.record(context, encoder, view, depth));
        if let Some((kernels, pyramid)) = self.cull.as_ref().zip(pyramid) {
            let chunks = Vec::from_iter(self.chunks().filter_map(|(_, chunk)| chunk.cull_pass()));
            CullPass::record_late(context, encoder, kernels, pyramid, &chunks);
        }
    }

    fn mesh_pass(
        &self,
        output: &Output<'_>,
        encoder: &mut wgpu::CommandEncoder,
        clear: Option<wgpu::Color>,
        lists: &[Lists],
    ) {
        let Output { context, format, view, targets } = *output;
        Targets { clear, resolve: None, ..*targets }.pass(
            context,
            encoder,
            format,
            Stage::Draw,
            "draw",
            |pass| {
                pass.set_bind_group(0, &view.group, &[]);
                lists.iter().for_each(|lists| self.draw_meshes(context, pass, *lists, Purpose::Opaque));
            },
        );
    }

    /// Nearer levels go first, to hide the others.
    pub fn draw_meshes(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        lists: Lists,
        purpose: Purpose,
    ) {
        for level in 0..MAX_LEVELS {
            self.chunks().for_each(|(assets, chunk)| {
                chunk.draw_level(context, pass, assets, level, lists(level), purpose)
            });
        }
    }

    /// Draws all that is known to cast into one cascade before the late phase.
    pub fn cast_shadows(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, cascade: u32) {
        self.draw_meshes(context, pass, List::Casting, Purpose::Shadow);
        let has_unposed = |passes: Passes| {
            passes.deferred == Deferred::Nothing && cascade >= passes.shadows.first_far_cascade()
        };
        if self.passes.is_some_and(has_unposed) {
            self.cast_unposed(context, pass);
        }
    }

    fn cast_unposed(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        self.chunks().for_each(|(_, chunk)| chunk.cast_unposed(context, pass, &self.impostors));
    }

    /// Records the passes that blend the meshes' translucent parts in, if there are any.
    pub fn record_translucent(
        &mut self,
        output: &Output<'_>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let Output { context, format, view, targets } = *output;
        let earlier = self.blending.take();
        let any = self.chunks().any(|(assets, _)| assets.draws.has_translucent_parts());
        let Some(passes) = self.passes.filter(|_| any) else { return Ok(()) };
        // Of a texture with several levels, it is not known which the view shows.
        let depth = targets.depth.texture();
        let size =
            if depth.mip_level_count() == 1 { [depth.width(), depth.height()] } else { passes.viewport };
        let blending =
            Context::guard(&context.device, || Ok(Blending::fitted(earlier, context, format, view, size)))?;
        blending.record(context, encoder, (format, view, targets), |pass| {
            self.draw_meshes(context, pass, List::Seen, Purpose::Translucent);
            if passes.deferred == Deferred::All {
                self.draw_meshes(context, pass, List::LateSeen, Purpose::Translucent);
            }
        });
        self.blending = Some(blending);
        Ok(())
    }

    pub fn draw_impostors(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        self.chunks()
            .for_each(|(assets, chunk)| chunk.draw_impostors(context, pass, assets, &self.impostors));
    }

    /// The compute rasteriser, if it has agents to draw in this frame.
    pub fn far_raster(&self) -> Option<&FarRaster> {
        self.raster.as_ref().filter(|_| self.passes.is_some_and(|passes| passes.any_far))
    }
}
