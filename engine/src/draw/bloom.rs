//! The glow around what is brighter than white. `bloom.wgsl` spreads it, and tone mapping adds it.

use wgpu::BindingResource::{Sampler, TextureView};

use super::target::{ADDING, flat_pipeline};
use super::textures::{self, HALF_FLOATS};
use crate::gpu::{Binding, Context, bind_group, bind_group_layout, pipeline_layout};
use crate::profile::Stage;

/// The share of the light above white that is spread.
const STRENGTH: f32 = 0.3;
/// The last level has fewer rows than twice this, so the glow has one width at any resolution.
const FEWEST_ROWS: u32 = 8;

pub(crate) struct Bloom {
    /// For the picture, and for a level.
    layouts: [wgpu::BindGroupLayout; 2],
    excess: wgpu::RenderPipeline,
    shrink: wgpu::RenderPipeline,
    grow: wgpu::RenderPipeline,
    /// From half the picture's size down, each with the group that reads it.
    levels: Vec<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl Bloom {
    pub fn new(context: &Context) -> Self {
        let layouts = [&[Binding::Texture][..], &[Binding::Image, Binding::Sampler]]
            .map(|bindings| bind_group_layout(context, wgpu::ShaderStages::FRAGMENT, bindings));
        let module = context.shader(throng_shaders::BLOOM);
        let pipeline = |layout, fragment, blend| {
            let target = wgpu::ColorTargetState { blend, ..HALF_FLOATS.into() };
            flat_pipeline(
                &context.device,
                &pipeline_layout(context, &[layout]),
                &module,
                ["corner", fragment],
                &[],
                target,
            )
        };
        Self {
            excess: pipeline(&layouts[0], "excess", None),
            shrink: pipeline(&layouts[1], "shrink", None),
            grow: pipeline(&layouts[1], "grow", Some(wgpu::BlendState { color: ADDING, alpha: ADDING })),
            layouts,
            levels: Vec::new(),
        }
    }

    fn fit(&mut self, context: &Context, size: [u32; 2]) {
        let halved = |size: [u32; 2]| size.map(|side| side.div_ceil(2));
        if self.levels.first().is_some_and(|(first, _)| textures::size_of_view(first) == halved(size)) {
            return;
        }
        let sampler = textures::linear_sampler(&context.device, None);
        let sizes = std::iter::successors(Some(halved(size)), |size| {
            (size[1] >= 2 * FEWEST_ROWS).then(|| halved(*size))
        });
        self.levels = Vec::from_iter(sizes.map(|size| {
            let level = textures::light_target(&context.device, "bloom", size);
            let group = bind_group(context, &self.layouts[1], [TextureView(&level), Sampler(&sampler)]);
            (level, group)
        }));
    }

    /// Records the passes named `bloom`. Returns the glow, and what to multiply it by.
    pub fn record(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::TextureView,
    ) -> (&wgpu::TextureView, f32) {
        self.fit(context, textures::size_of_view(source));
        let mut draw = |pipeline, group: &wgpu::BindGroup, target, clear| {
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some("bloom"),
                color_attachments: &[Some(textures::attachment(target, clear))],
                ..Default::default()
            };
            context.render_pass(encoder, Stage::PostProcess, descriptor, |pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.draw(0..3, 0..1);
                context.count_draw();
            });
        };
        let clear = Some(wgpu::Color::BLACK);
        draw(
            &self.excess,
            &bind_group(context, &self.layouts[0], [TextureView(source)]),
            &self.levels[0].0,
            clear,
        );
        for [(_, larger), (smaller, _)] in self.levels.array_windows() {
            draw(&self.shrink, larger, smaller, clear);
        }
        for [(larger, _), (_, smaller)] in self.levels.array_windows().rev() {
            draw(&self.grow, smaller, larger, None);
        }
        (&self.levels[0].0, STRENGTH / self.levels.len() as f32)
    }
}
