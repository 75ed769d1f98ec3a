//! The viewer for a web page, whose controls and figures are the page's own.

mod request;
mod state;

use throng::embed::{Gpu, wgpu};
use throng::{Error, Path, Result};
use web_time::Instant;

pub use self::request::Request;
pub use self::state::State;
use crate::canvas::{Canvas, FrameClock, Times};
use crate::scene::{STEP, Scene, SceneOptions};
use crate::scenes::SCENES;
use crate::viewer::{LONGEST_STEP, Viewer, ViewerOptions};

/// A viewer on a page's canvas.
pub struct PageViewer {
    viewer: Viewer,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    clock: FrameClock,
    /// The seconds that the last frame took.
    passed: f32,
}

impl PageViewer {
    /// Starts with the first scene.
    pub fn new(gpu: &Gpu, surface: wgpu::Surface<'static>, size: [u32; 2]) -> Result<Self> {
        let config = surface
            .get_default_config(&gpu.adapter, size[0], size[1])
            .ok_or_else(|| Error::Device("the adapter cannot draw on this page".into()))?;
        surface.configure(&gpu.device, &config);
        let mut options = SceneOptions { size, ..SceneOptions::for_gpu(Some(gpu)) };
        // The page has one thread, so only a software adapter is slower than it.
        options.settings.crowd_path = if gpu.is_software() { Path::Simd } else { Path::Gpu };
        options.settings.particle_path = options.settings.crowd_path;
        let scene = Scene::new(&SCENES[0], &options)?;
        let canvas = Canvas::new(gpu, config.format, size, None, Viewer::needs_hdr(&scene))?;
        let start = ViewerOptions { vsync: true, panel: false, staged: false };
        let viewer = Viewer::new(canvas, scene, options, &start)?;
        Ok(Self { viewer, surface, config, clock: FrameClock::new(), passed: STEP })
    }

    /// Carries out a request. One that cannot be met becomes a notice, and an error means that the viewer has ended.
    pub fn handle(&mut self, request: Request) -> Result<()> {
        let is_timed = matches!(request, Request::Turn { .. } | Request::Zoom { .. });
        request.apply(&mut self.viewer)?;
        self.viewer.update()?;
        let size = self.viewer.options.size;
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.viewer.gpu().device, &self.config);
        }
        if !is_timed {
            self.clock.last = Instant::now();
        }
        Ok(())
    }

    /// Steps the scene and draws it.
    pub fn frame(&mut self) -> Result<()> {
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(image) | Suboptimal(image)) = self.surface.get_current_texture() else {
            return self.viewer.gpu().check();
        };
        let mut times = Times::default();
        self.viewer.submit(self.passed, &image.texture.create_view(&Default::default()), &mut times)?;
        self.viewer.gpu().queue.present(image);
        self.viewer.complete(&mut times)?;
        let ms = self.clock.tick();
        self.viewer.figures.add(ms, &times);
        self.passed = (ms as f32 / 1e3).min(LONGEST_STEP);
        Ok(())
    }

    /// What the page should show now. Each notice is in one state only.
    pub fn state(&mut self) -> State {
        State::take(&mut self.viewer)
    }
}
