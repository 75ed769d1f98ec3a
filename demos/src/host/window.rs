//! Runs a scene in a window.

use std::time::{Duration, Instant};

use throng::embed::Gpu;
use throng::internal::profile::{frame_mark, zone};
use throng::{Error, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::canvas::Canvas;
use super::keyboard::Keyboard;
use super::overlay::Overlay;
use super::pointer::Pointer;
use super::screen::Screen;
use super::viewer::{Controls, Request, Viewer};
use super::{FrameClock, Outcome, Times, Until, Watcher};
use crate::panel::Panel;
use crate::scenes::{STEP, Scene, SceneOptions};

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
    /// Whether frames wait for the display.
    pub vsync: bool,
    /// With [`Until::Frames`] each frame advances a sixtieth of a second, as off screen; otherwise by the time that passed.
    pub until: Until,
    /// Whether the outcome should hold the last frame.
    pub picture: bool,
    /// Whether the panel shows from the start.
    pub panel: bool,
    /// Whether scenes pose with the stages apart.
    pub staged: bool,
}

/// What a window showed when it closed, which its user may have changed.
pub struct Shown {
    /// The scene.
    pub scene: Scene,
    /// The options that describe it.
    pub options: SceneOptions,
    /// The viewer's settings.
    pub controls: Controls,
    /// With the frames since the last change.
    pub outcome: Outcome,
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
        watcher: &mut dyn Watcher,
    ) -> Result<Shown> {
        let mut app =
            App { gpu, unopened: Some((scene, built_with)), options, watcher, open: None, failure: None };
        self.0.run_app(&mut app).map_err(|cause| Error::Invalid(format!("the window failed: {cause}")))?;
        let Some(open) = app.open else {
            return Err(app.failure.unwrap_or_else(|| Error::Invalid("the window never opened".into())));
        };
        if gpu.check().is_err() {
            // wgpu cannot take an image back from a lost device, and panics when its surface is dropped.
            std::mem::forget(open.screen);
        }
        open.viewer.finish(open.clock.frame_ms, options.picture, app.failure)
    }
}

struct App<'a> {
    gpu: &'a Gpu,
    unopened: Option<(Scene, SceneOptions)>,
    options: WindowOptions,
    watcher: &'a mut dyn Watcher,
    open: Option<Open>,
    failure: Option<Error>,
}

/// A window and what it shows.
struct Open {
    viewer: Viewer,
    panel: Panel,
    overlay: Overlay,
    screen: Screen,
    pointer: Pointer,
    keyboard: Keyboard,
    clock: FrameClock,
    /// The seconds that the last frame took.
    passed: f32,
    /// When the title last changed.
    titled: Instant,
}

impl Open {
    fn new(
        event_loop: &ActiveEventLoop,
        gpu: &Gpu,
        (scene, built_with): (Scene, SceneOptions),
        options: &WindowOptions,
    ) -> Result<Self> {
        let screen = Screen::open(event_loop, gpu, &format!("Throng: {}", scene.info.name), options)?;
        let canvas =
            Canvas::new(gpu, screen.format(), screen.size(), options.samples, Viewer::needs_hdr(&scene))?;
        Ok(Self {
            viewer: Viewer::new(canvas, scene, built_with, options)?,
            panel: Panel::default(),
            overlay: Overlay::new(gpu, &screen)?,
            screen,
            pointer: Pointer::default(),
            keyboard: Keyboard::default(),
            clock: FrameClock::new(),
            passed: STEP,
            titled: Instant::now(),
        })
    }

    /// Returns whether there was anything to draw into.
    fn frame(&mut self, until: Until, watcher: &mut dyn Watcher) -> Result<bool> {
        let Self { viewer, panel, overlay, screen, clock, .. } = self;
        let update = viewer.update()?;
        viewer.notices.unread().for_each(|notice| watcher.told(&notice.to_string()));
        if update.interrupted {
            clock.last = Instant::now();
        }
        if update.changed {
            clock.frame_ms.clear();
            watcher.restart();
        }

        let mut times = Times::default();
        let image = times.stages.measure(|| {
            zone!("present");
            screen.acquire(viewer.controls.vsync)
        });
        let Some(image) = image? else {
            clock.last = Instant::now();
            return Ok(false);
        };
        if viewer.resize(screen.size(), screen.window.scale_factor() as f32)? {
            clock.frame_ms.clear();
            watcher.restart();
        }
        let seconds = if matches!(until, Until::Frames(_)) { STEP } else { self.passed };
        viewer.submit(seconds, &image.texture.create_view(&Default::default()), &mut times)?;
        if panel.has_something_to_show(viewer) {
            overlay.draw(&image.texture, &mut times, |ui| panel.show(ui.ctx(), viewer))?;
        } else {
            overlay.skip();
        }
        times.stages.measure(|| {
            zone!("present");
            screen.present(image);
        });
        viewer.complete(&mut times)?;
        let ms = clock.tick();
        frame_mark();
        viewer.meter.add(ms, &times);
        watcher.measured(&times);
        self.passed = (ms as f32 / 1e3).min(LONGEST_STEP);

        if self.titled.elapsed() >= TITLE_PERIOD {
            screen.window.set_title(&viewer.title());
            self.titled = Instant::now();
        }
        Ok(true)
    }

    fn listen(&mut self, event: WindowEvent) {
        let typing = self.overlay.is_typing();
        self.overlay.listen(&event);
        self.keyboard.pass(&event, typing, &mut self.panel, &mut self.viewer);
        let covered = self.pointer.position.is_some_and(|pixel| self.overlay.covers(pixel));
        if let Some(gesture) = self.pointer.gesture(&event, self.screen.size()[1], covered) {
            self.viewer.camera.follow(gesture, &mut self.viewer.scene);
        }
        match event {
            WindowEvent::HoveredFile(_) => self.panel.file_hovers = true,
            WindowEvent::HoveredFileCancelled => self.panel.file_hovers = false,
            WindowEvent::DroppedFile(file) => {
                self.panel.file_hovers = false;
                self.viewer.loader.ask(Request::File(file));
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
        match self
            .unopened
            .take()
            .map(|scene| Open::new(event_loop, self.gpu, scene, &self.options))
            .transpose()
        {
            Ok(opened) => self.open = self.open.take().or(opened),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.open) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => event_loop.exit(),
            (event, Some(open)) => open.listen(event),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let (until, Some(open)) = (self.options.until, &mut self.open) else { return };
        if event_loop.exiting() || open.panel.quits || self.watcher.interrupts() || until.reached(&open.clock)
        {
            return event_loop.exit();
        }
        match open.frame(until, self.watcher) {
            Ok(true) => event_loop.set_control_flow(ControlFlow::Poll),
            Ok(false) => event_loop.set_control_flow(ControlFlow::wait_duration(HIDDEN_PERIOD)),
            Err(error) => self.fail(event_loop, error),
        }
    }
}
