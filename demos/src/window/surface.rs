//! A window's surface, kept usable through resizing, minimising and loss.

use std::sync::Arc;

use throng::embed::{Gpu, wgpu};
use throng::{Error, Result};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::WindowOptions;

pub(super) struct WindowSurface {
    gpu: Gpu,
    /// `None` once it has been lost.
    surface: Option<wgpu::Surface<'static>>,
    pub window: Arc<Window>,
    config: wgpu::SurfaceConfiguration,
    outdated: bool,
}

impl WindowSurface {
    pub fn open(
        event_loop: &ActiveEventLoop,
        gpu: &Gpu,
        title: &str,
        options: &WindowOptions,
    ) -> Result<Self> {
        crate::canvas::check_size(gpu, options.size)?;
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let [width, height] = match monitor.filter(|_| options.scaled) {
            Some(monitor) => scaled(options.size, monitor.scale_factor(), monitor.size().into()),
            None => options.size,
        };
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
        let mut config = wgpu::SurfaceConfiguration { format, ..config };
        if gpu.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS)
        {
            config.view_formats.extend(format.is_srgb().then(|| format.remove_srgb_suffix()));
        }
        Ok(Self { gpu: gpu.clone(), surface: Some(surface), window, config, outdated: true })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    /// What its images can be viewed as for egui, whose text has its right weight only when blended in gamma space.
    pub fn gamma_format(&self) -> wgpu::TextureFormat {
        self.config.view_formats.first().copied().unwrap_or(self.config.format)
    }

    /// Of the latest image.
    pub fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    /// The next image; `None` while the window has none to give.
    pub fn acquire(&mut self, vsync: bool) -> Result<Option<wgpu::SurfaceTexture>> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(largest));
        if size.contains(&0) || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        let mode = if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        self.outdated |= (size, mode) != (self.size(), self.config.present_mode);
        [self.config.width, self.config.height] = size;
        self.config.present_mode = mode;
        let gpu = &self.gpu;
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
            wgpu::CurrentSurfaceTexture::Lost => {
                self.surface = None;
                self.outdated = true;
            }
        }
        gpu.check().map(|()| None)
    }

    pub fn present(&self, image: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        self.gpu.queue.present(image);
    }
}

/// `size` at a display's scale, but no more than nine tenths of a monitor whose size is known.
fn scaled(size: [u32; 2], scale: f64, monitor: [u32; 2]) -> [u32; 2] {
    let sides = size.iter().zip(monitor).filter(|(_, room)| *room > 0);
    let scale = sides.map(|(side, room)| 0.9 * f64::from(room) / f64::from(*side)).fold(scale, f64::min);
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("no window can be shown ({cause}); try --headless"))
}

#[test]
fn a_window_grows_with_the_displays_scale_as_far_as_the_monitor_allows() {
    assert_eq!(scaled([1280, 720], 2.0, [3840, 2160]), [2560, 1440]);
    assert_eq!(scaled([1280, 720], 2.0, [1600, 1200]), [1440, 810]);
    assert_eq!(scaled([1280, 720], 1.0, [0, 0]), [1280, 720]);
}
