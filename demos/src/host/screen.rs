//! A window's surface, kept usable through resizing, minimising and loss.

use std::sync::Arc;

use throng::embed::{Gpu, wgpu};
use throng::{Error, Result};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::WindowOptions;
use super::canvas::Canvas;

pub(super) struct Screen {
    pub canvas: Canvas,
    /// `None` once it has been lost.
    surface: Option<wgpu::Surface<'static>>,
    pub window: Arc<Window>,
    config: wgpu::SurfaceConfiguration,
    outdated: bool,
}

impl Screen {
    pub fn open(
        event_loop: &ActiveEventLoop,
        gpu: &Gpu,
        title: &str,
        options: &WindowOptions,
        hdr: bool,
    ) -> Result<Self> {
        let [width, height] = options.size;
        super::canvas::check_size(gpu, options.size)?;
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::new(width, height));
        let window = Arc::new(event_loop.create_window(attributes).map_err(unusable)?);
        let surface = gpu.instance.create_surface(Arc::clone(&window)).map_err(unusable)?;

        // Eight bits a channel, so that the window shows what a screenshot holds.
        use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let format = [Bgra8UnormSrgb, Rgba8UnormSrgb, Bgra8Unorm, Rgba8Unorm]
            .into_iter()
            .find(|format| offered.contains(format));
        let (format, config) = format
            .zip(surface.get_default_config(&gpu.adapter, width, height))
            .ok_or_else(|| unusable(format!("{} cannot present to it", gpu.adapter.get_info().name)))?;
        let present_mode =
            if options.vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        let canvas = Canvas::new(gpu, format, options.size, options.samples, hdr)?;
        Ok(Self {
            canvas,
            surface: Some(surface),
            window,
            config: wgpu::SurfaceConfiguration { format, present_mode, ..config },
            outdated: true,
        })
    }

    /// The next image; `None` while the window has none to give.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let largest = self.canvas.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(largest));
        if size.contains(&0) || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        if size != [self.config.width, self.config.height] {
            self.canvas.resize(size)?;
            ([self.config.width, self.config.height], self.outdated) = (size, true);
        }
        let gpu = &self.canvas.gpu;
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(gpu.instance.create_surface(Arc::clone(&self.window)).map_err(unusable)?),
        };
        if std::mem::take(&mut self.outdated) {
            surface.configure(&gpu.device, &self.config);
            gpu.check()?;
        }
        match surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(image) => return Ok(Some(image)),
            wgpu::CurrentSurfaceTexture::Suboptimal(image) => {
                self.outdated = true;
                return Ok(Some(image));
            }
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Occluded => {}
            wgpu::CurrentSurfaceTexture::Outdated | wgpu::CurrentSurfaceTexture::Validation => {
                self.outdated = true
            }
            wgpu::CurrentSurfaceTexture::Lost => (self.surface, self.outdated) = (None, true),
        }
        gpu.check().map(|()| None)
    }

    pub fn present(&self, image: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        self.canvas.gpu.queue.present(image);
    }
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("no window can be shown ({cause}); try --headless"))
}
