//! The optional ground and sky.

use super::TargetFormat;
use super::target::bare_vertices;
use super::view::ViewBinding;
use crate::gpu::Context;

pub(crate) struct Backdrop {
    ground: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
}

impl Backdrop {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding) -> Self {
        let module = context.shader(throng_shaders::BACKDROP);
        let pipeline = |vertex, fragment| {
            format.opaque_pipeline(context, &[&view.layout], bare_vertices(&module, vertex), fragment, None)
        };
        Self { ground: pipeline("ground_corner", "ground"), sky: pipeline("sky_corner", "sky") }
    }

    /// Draw these after the agents, so that what they hide is never shaded.
    pub fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, ground: bool, sky: bool) {
        for (wanted, pipeline, vertices) in [(ground, &self.ground, 12), (sky, &self.sky, 3)] {
            if wanted {
                pass.set_pipeline(pipeline);
                pass.draw(0..vertices, 0..1);
                context.count_draw();
            }
        }
    }
}
