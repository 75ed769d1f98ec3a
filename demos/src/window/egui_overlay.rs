//! Runs egui over a window's image, in a submission of its own that is timed apart from the engine's.

use std::sync::Arc;
use std::time::Instant;

use throng::embed::{Gpu, wgpu};
use throng::glam::Vec2;
use throng::profile::zone;
use throng::{Error, Result};
use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};
use winit::event::WindowEvent;
use winit::window::Window;

use super::surface::WindowSurface;
use crate::canvas::Times;

pub(super) struct EguiOverlay {
    gpu: Gpu,
    window: Arc<Window>,
    format: wgpu::TextureFormat,
    context: egui::Context,
    input: egui_winit::State,
    renderer: egui_wgpu::Renderer,
    profiler: GpuProfiler,
    /// Whether the last frame had it.
    showing: bool,
}

impl EguiOverlay {
    pub fn new(gpu: &Gpu, surface: &WindowSurface) -> Result<Self> {
        let context = crate::panel::context();
        let window = Arc::clone(&surface.window);
        let format = surface.gamma_format();
        let largest = gpu.device.limits().max_texture_dimension_2d as usize;
        let scale = Some(window.scale_factor() as f32);
        let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
        Ok(Self {
            gpu: gpu.clone(),
            format,
            input: egui_winit::State::new(
                context.clone(),
                egui::ViewportId::ROOT,
                &window,
                scale,
                None,
                Some(largest),
            ),
            renderer: egui_wgpu::Renderer::new(
                &gpu.device,
                format,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            ),
            profiler: GpuProfiler::new(&gpu.device, settings)
                .map_err(|cause| Error::Device(cause.to_string()))?,
            context,
            window,
            showing: false,
        })
    }

    /// Keys reach egui only while a field is being edited. Otherwise it would take Tab, Space and the arrows.
    pub fn handle_event(&mut self, event: &WindowEvent) {
        if !matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() && !self.is_typing())
        {
            let _ = self.input.on_window_event(&self.window, event);
        }
    }

    pub fn is_typing(&self) -> bool {
        self.showing && self.context.text_edit_focused()
    }

    /// Whether it covers a pixel. egui's own answer is for where the pointer was in the last frame.
    pub fn covers(&self, pixel: Vec2) -> bool {
        let point = egui::pos2(pixel.x, pixel.y) / self.context.pixels_per_point();
        self.showing
            && self.context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// Stands for [`draw`](Self::draw) in a frame that has nothing to show.
    pub fn skip(&mut self) {
        self.input.take_egui_input(&self.window);
        if std::mem::take(&mut self.showing) {
            self.input.handle_platform_output(&self.window, Default::default());
        }
    }

    /// Draws what `show` lays out, and adds its cost to `times`.
    pub fn draw(
        &mut self,
        image: &wgpu::Texture,
        times: &mut Times,
        show: impl FnMut(&mut egui::Ui),
    ) -> Result<()> {
        // egui and the profiler panic on a lost device.
        self.gpu.check()?;
        // A driver may block here too until the scene is drawn.
        let view = times.stages.measure(|| {
            zone!(Wait, "present");
            image
                .create_view(&wgpu::TextureViewDescriptor { format: Some(self.format), ..Default::default() })
        });
        let start = Instant::now();
        let device = &self.gpu.device;
        let queue = &self.gpu.queue;
        let mut output = self.context.run_ui(self.input.take_egui_input(&self.window), show);
        self.showing = true;
        self.input.handle_platform_output(&self.window, output.platform_output);
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.renderer.update_texture(device, queue, id, change));
        }
        let meshes = self.context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [image.width(), image.height()],
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let color =
            wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        let query = self.profiler.begin_pass_query("panel", &mut encoder);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments: &[Some(color)],
            timestamp_writes: query.render_pass_timestamp_writes(),
            ..Default::default()
        });
        self.renderer.render(&mut pass.forget_lifetime(), &meshes, &screen);
        self.profiler.end_query(&mut encoder, query);
        self.profiler.resolve_queries(&mut encoder);
        let commands = uploads.into_iter().chain([encoder.finish()]);
        *times.panel_ms.get_or_insert(0.0) += start.elapsed().as_secs_f64() * 1e3;
        // A driver may block here until the scene is drawn, which is no cost of the panel's.
        times.stages.measure(|| {
            zone!(Wait, "present");
            queue.submit(commands);
        });
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));

        self.gpu.check()?;
        self.profiler.end_frame().map_err(|cause| Error::Device(cause.to_string()))?;
        let finished =
            std::iter::from_fn(|| self.profiler.process_finished_frame(queue.get_timestamp_period()));
        let passes = finished
            .flatten()
            .filter_map(|pass| pass.time)
            .filter(|time| time.start > 0.0 && time.end >= time.start);
        times.panel_gpu_ms.extend(passes.map(|time| (time.end - time.start) * 1e3));
        Ok(())
    }
}
