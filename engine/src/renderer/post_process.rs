//! What follows the drawing of a frame: bloom and tone mapping.

use super::{Renderer, Shading};
use crate::Result;
use crate::draw::ToneMapper;
use crate::draw::bloom::Bloom;
use crate::draw::tone_map::Toning;
use crate::gpu::Context;
use crate::profile::{Stage, zone};

impl Renderer {
    /// Overwrites `target` from `source`, which is of the same size and holds a drawn frame in linear light. It adds the
    /// bloom and maps the tones, as the options ask. `mapper` must be for the format of `target`.
    ///
    /// # Errors
    /// As [`ToneMapper::apply`], or if the device runs out of memory.
    pub fn post_process(
        &mut self,
        mapper: &ToneMapper,
        source: &wgpu::TextureView,
        target: &wgpu::TextureView,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        zone!(PostProcess, "post-process");
        ToneMapper::check(source)?;
        let context = &self.context;
        let pbr = self.shading() == Shading::Pbr;
        let earlier = self.bloom.take();
        self.bloom = Context::guard(&context.device, || {
            let mut bloom = self.options.bloom.then(|| earlier.unwrap_or_else(|| Bloom::new(context)));
            let (glow, strength) = bloom.as_mut().map(|bloom| bloom.record(context, encoder, source)).unzip();
            let toning = Toning::new(strength.unwrap_or(0.0), self.options.tone_map, pbr);
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some("tone map"),
                color_attachments: &ToneMapper::attachments(target),
                ..Default::default()
            };
            context.render_pass(encoder, Stage::PostProcess, descriptor, |pass| {
                mapper.draw(pass, source, glow, toning)
            });
            context.count_draw();
            Ok(bloom)
        })?;
        self.context.resolve_times(encoder);
        Ok(())
    }
}
