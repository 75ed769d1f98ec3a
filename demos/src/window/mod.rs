//! Runs the viewer in a window.

mod adapter_choice;
mod egui_overlay;
mod keyboard;
mod mouse;
mod surface;

use std::time::{Duration, Instant};

use throng::embed::{Gpu, GpuOptions};
use throng::profile::{frame_mark, zone};
use throng::{Error, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use self::adapter_choice::AdapterChoice;
use self::egui_overlay::EguiOverlay;
use self::keyboard::Keyboard;
use self::mouse::Mouse;
use self::surface::WindowSurface;
use crate::canvas::{Canvas, FrameClock, RunObserver, Times, Until};
use crate::panel::Panel;
use crate::scene::{STEP, Scene, SceneOptions};
use crate::viewer::{FinalState, LONGEST_STEP, LoadRequest, Viewer, ViewerOptions};

/// How often the title's figures change, and how soon a hidden window is looked at again.
const TITLE_PERIOD: Duration = Duration::from_millis(500);
const HIDDEN_PERIOD: Duration = Duration::from_millis(30);

/// While a window is dragged, Windows goes on delivering redraws but never waits for events. Other systems may hold
/// redraws to the display's rate, so there a frame is drawn before each wait.
const DRAWS_ON_REDRAW: bool = cfg!(windows);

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
        let opened = std::panic::catch_unwind(|| {
            let mut builder = EventLoop::builder();
            // The menu's Quit ends the process before its outputs are written. Without it, Cmd+Q arrives as a key.
            #[cfg(target_os = "macos")]
            winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
            builder.build()
        });
        std::panic::set_hook(hook);
        match opened {
            Ok(opened) => opened.map(Self).map_err(|_| Error::Invalid("no display could be opened".into())),
            Err(_) => Err(Error::Invalid(
                "a library for windows is missing (Debian, Ubuntu: apt install libxkbcommon-x11-0)".into(),
            )),
        }
    }

    /// Opens a device that can present to this display's windows, if any can.
    pub fn open_gpu(&mut self, options: &GpuOptions) -> Result<Gpu> {
        let mut choice = AdapterChoice { options, gpu: None };
        // On macOS every adapter can.
        if !cfg!(target_os = "macos") {
            self.0.run_app_on_demand(&mut choice).map_err(window_failed)?;
        }
        choice.gpu.unwrap_or_else(|| Gpu::open(options)).inspect(crate::system::memory::count_device)
    }

    /// Shows `scene`, which was built with `built_with`, until the options or the user end it.
    pub fn run(
        mut self,
        gpu: &Gpu,
        scene: Scene,
        built_with: SceneOptions,
        options: WindowOptions,
        observer: &mut dyn RunObserver,
    ) -> Result<FinalState> {
        let mut app = App {
            gpu,
            unopened: Some((scene, built_with)),
            options,
            observer,
            open: None,
            has_redrawn: false,
            failure: None,
        };
        self.0.run_app_on_demand(&mut app).map_err(window_failed)?;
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

fn window_failed(cause: winit::error::EventLoopError) -> Error {
    Error::Invalid(format!("the window failed: {cause}"))
}

struct App<'a> {
    gpu: &'a Gpu,
    unopened: Option<(Scene, SceneOptions)>,
    options: WindowOptions,
    observer: &'a mut dyn RunObserver,
    open: Option<OpenWindow>,
    /// Whether a redraw has had its frame since the last wait.
    has_redrawn: bool,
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
            // The time that the system took to move the window belongs to no frame.
            WindowEvent::Moved(_) => self.clock.last = Instant::now(),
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

    /// Draws a frame, or ends the run.
    fn advance(&mut self, event_loop: &ActiveEventLoop) {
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
            Ok(is_shown) => {
                let flow =
                    if is_shown { ControlFlow::Poll } else { ControlFlow::wait_duration(HIDDEN_PERIOD) };
                event_loop.set_control_flow(flow);
                if DRAWS_ON_REDRAW && is_shown {
                    open.surface.window.request_redraw();
                }
            }
            Err(error) => self.fail(event_loop, error),
        }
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

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        // The window that the adapter was chosen with has a last event too.
        if self.open.as_ref().is_some_and(|open| open.surface.window.id() != window) {
            return;
        }
        match (event, &mut self.open) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, Some(_)) => event_loop.exit(),
            (WindowEvent::RedrawRequested, _) if DRAWS_ON_REDRAW => {
                self.has_redrawn = true;
                self.advance(event_loop);
            }
            (event, Some(open)) => open.handle_event(event),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !std::mem::take(&mut self.has_redrawn) {
            self.advance(event_loop);
        }
    }
}
