//! Runs the viewer in a window.

mod egui_overlay;
mod keyboard;
mod mouse;
mod surface;

use std::time::{Duration, Instant};

use throng::embed::Gpu;
use throng::profile::{frame_mark, zone};
use throng::{Error, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::egui_overlay::EguiOverlay;
use self::keyboard::Keyboard;
use self::mouse::Mouse;
use self::surface::WindowSurface;
use crate::canvas::{Canvas, FrameClock, RunObserver, Times, Until};
use crate::panel::Panel;
use crate::scene::{STEP, Scene, SceneOptions};
use crate::viewer::{FinalState, LoadRequest, Viewer, ViewerOptions};

/// After a longer frame than this, in seconds, the scene falls behind the clock rather than leaping.
const LONGEST_STEP: f32 = 0.25;

/// How often the title's figures change, and how soon a hidden window is looked at again.
const TITLE_PERIOD: Duration = Duration::from_millis(500);
const HIDDEN_PERIOD: Duration = Duration::from_millis(30);

/// How to run a window.
#[derive(Clone, Copy, Debug)]
pub struct WindowOptions {
    /// In pixels.
    pub size: [u32; 2],
    /// Whether `size` is first multiplied by the display's scale, and held to the monitor.
    pub scaled: bool,
    /// By default four on hardware, and one on a software adapter.
    pub samples: Option<u32>,
    /// With [`Until::Frames`] each frame advances a sixtieth of a second, as off screen; otherwise by the time that passed.
    pub until: Until,
    /// Whether the outcome should hold the last frame.
    pub picture: bool,
    /// The viewer's first settings.
    pub viewer: ViewerOptions,
}

/// A connection to the desktop. A process can make only one.
pub struct Display(EventLoop<()>);

impl Display {
    /// Connects, or says why there is no display.
    pub fn open() -> Result<Self> {
        // winit panics where a display's libraries are missing, which is only one more way to have none.
        let hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(|_| {}));
        let opened = std::panic::catch_unwind(EventLoop::new);
        std::panic::set_hook(hook);
        match opened {
            Ok(opened) => opened.map(Self).map_err(|_| Error::Invalid("no display could be opened".into())),
            Err(_) => Err(Error::Invalid(
                "a library for windows is missing (Debian, Ubuntu: apt install libxkbcommon-x11-0)".into(),
            )),
        }
    }

    /// Shows `scene`, which was built with `built_with`, until the options or the user end it.
    pub fn run(
        self,
        gpu: &Gpu,
        scene: Scene,
        built_with: SceneOptions,
        options: WindowOptions,
        observer: &mut dyn RunObserver,
    ) -> Result<FinalState> {
        let mut app =
            App { gpu, unopened: Some((scene, built_with)), options, observer, open: None, failure: None };
        self.0.run_app(&mut app).map_err(|cause| Error::Invalid(format!("the window failed: {cause}")))?;
        let Some(open) = app.open else {
            return Err(app.failure.unwrap_or_else(|| Error::Invalid("the window never opened".into())));
        };
        if gpu.check().is_err() {
            // wgpu cannot take an image back from a lost device, and panics when its surface is dropped.
            std::mem::forget(open.surface);
        }
        open.viewer.finish(open.clock.frame_ms, options.picture, app.failure)
    }
}

struct App<'a> {
    gpu: &'a Gpu,
    unopened: Option<(Scene, SceneOptions)>,
    options: WindowOptions,
    observer: &'a mut dyn RunObserver,
    open: Option<OpenWindow>,
    failure: Option<Error>,
}

/// A window and what it shows.
struct OpenWindow {
    viewer: Viewer,
    panel: Panel,
    overlay: EguiOverlay,
    surface: WindowSurface,
    mouse: Mouse,
    keyboard: Keyboard,
    clock: FrameClock,
    /// The seconds that the last frame took.
    passed: f32,
    /// When the title last changed.
    titled: Instant,
}

impl OpenWindow {
    fn new(
        event_loop: &ActiveEventLoop,
        gpu: &Gpu,
        scene: Scene,
        built_with: SceneOptions,
        options: &WindowOptions,
    ) -> Result<Self> {
        let surface = WindowSurface::open(event_loop, gpu, &format!("Throng: {}", scene.info.name), options)?;
        let canvas =
            Canvas::new(gpu, surface.format(), surface.size(), options.samples, Viewer::needs_hdr(&scene))?;
        Ok(Self {
            viewer: Viewer::new(canvas, scene, built_with, &options.viewer)?,
            panel: Panel::default(),
            overlay: EguiOverlay::new(gpu, &surface)?,
            surface,
            mouse: Mouse::default(),
            keyboard: Keyboard::default(),
            clock: FrameClock::new(),
            passed: STEP,
            titled: Instant::now(),
        })
    }

    /// Returns whether there was anything to draw into.
    fn frame(&mut self, until: Until, observer: &mut dyn RunObserver) -> Result<bool> {
        let Self { viewer, panel, overlay, surface, clock, .. } = self;
        let update = viewer.update()?;
        viewer.notices.unread().for_each(|notice| observer.message(&notice.to_string()));
        if update.interrupted {
            clock.last = Instant::now();
        }
        if update.changed {
            clock.frame_ms.clear();
            observer.restart();
        }

        let mut times = Times::default();
        let image = times.stages.measure(|| {
            zone!(Wait, "present");
            surface.acquire(viewer.controls.vsync)
        });
        let Some(image) = image? else {
            clock.last = Instant::now();
            return Ok(false);
        };
        if viewer.resize(surface.size(), surface.window.scale_factor() as f32)? {
            clock.frame_ms.clear();
            observer.restart();
        }
        let seconds = if matches!(until, Until::Frames(_)) { STEP } else { self.passed };
        viewer.submit(seconds, &image.texture.create_view(&Default::default()), &mut times)?;
        if panel.has_something_to_show(viewer) {
            overlay.draw(&image.texture, &mut times, |ui| panel.show(ui.ctx(), viewer))?;
        } else {
            overlay.skip();
        }
        times.stages.measure(|| {
            zone!(Wait, "present");
            surface.present(image);
        });
        viewer.complete(&mut times)?;
        let ms = clock.tick();
        frame_mark();
        viewer.figures.add(ms, &times);
        observer.measured(&times);
        self.passed = (ms as f32 / 1e3).min(LONGEST_STEP);

        if self.titled.elapsed() >= TITLE_PERIOD {
            surface.window.set_title(&viewer.title());
            self.titled = Instant::now();
        }
        Ok(true)
    }

    fn handle_event(&mut self, event: WindowEvent) {
        let typing = self.overlay.is_typing();
        self.overlay.handle_event(&event);
        self.keyboard.pass(&event, typing, &mut self.panel, &mut self.viewer);
        let covered = self.mouse.position.is_some_and(|pixel| self.overlay.covers(pixel));
        if let Some((pixel, button)) = self.mouse.click(&event) {
            self.viewer.click(pixel, button == winit::event::MouseButton::Right);
        }
        if let Some(gesture) = self.mouse.gesture(&event, self.surface.size()[1], covered) {
            self.viewer.camera.follow(gesture, &mut self.viewer.scene);
        }
        match event {
            WindowEvent::HoveredFile(_) => self.panel.file_hovers = true,
            WindowEvent::HoveredFileCancelled => self.panel.file_hovers = false,
            WindowEvent::DroppedFile(file) => {
                self.panel.file_hovers = false;
                self.viewer.loader.request(LoadRequest::File(file));
            }
            _ => {}
        }
    }
}

impl App<'_> {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.failure = Some(error);
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((scene, built_with)) = self.unopened.take() else { return };
        match OpenWindow::new(event_loop, self.gpu, scene, built_with, &self.options) {
            Ok(opened) => self.open = Some(opened),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.open) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => event_loop.exit(),
            (event, Some(open)) => open.handle_event(event),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        let until = self.options.until;
        if event_loop.exiting()
            || open.panel.quits
            || self.observer.interrupts()
            || until.reached(&open.clock)
        {
            return event_loop.exit();
        }
        match open.frame(until, self.observer) {
            Ok(true) => event_loop.set_control_flow(ControlFlow::Poll),
            Ok(false) => event_loop.set_control_flow(ControlFlow::wait_duration(HIDDEN_PERIOD)),
            Err(error) => self.fail(event_loop, error),
        }
    }
}
