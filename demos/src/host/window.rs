//! Runs a scene in a window.

use std::io::Write;
use std::time::{Duration, Instant};

use throng::embed::Gpu;
use throng::{Error, Result};
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::WindowId;

use super::keyboard::Keyboard;
use super::pointer::Pointer;
use super::screen::Screen;
use super::{FrameClock, Outcome, Until, Watcher};
use crate::scenes::{STEP, Scene};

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
    /// By default four on hardware, and one on a software adapter.
    pub samples: Option<u32>,
    /// Whether frames wait for the display.
    pub vsync: bool,
    /// With [`Until::Frames`] each frame advances a sixtieth of a second, as off screen; otherwise by the time that passed.
    pub until: Until,
    /// Whether the outcome should hold the last frame.
    pub picture: bool,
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

    /// Shows `scene`until the options or the user end it.
    pub fn run(
        self,
        gpu: &Gpu,
        scene: &mut Scene,
        options: WindowOptions,
        watcher: &mut dyn Watcher,
    ) -> Result<Outcome> {
        let mut viewer = Viewer {
            gpu,
            scene,
            options,
            watcher,
            stopped: false,
            screen: None,
            pointer: Pointer::default(),
            keyboard: Keyboard::default(),
            clock: FrameClock::new(),
            titled: (Instant::now(), 0),
            failure: None,
        };
        self.0.run_app(&mut viewer).map_err(|cause| Error::Invalid(format!("the window failed: {cause}")))?;
        viewer.failure.map_or(Ok(()), Err)?;
        let mut screen = viewer.screen.ok_or_else(|| Error::Invalid("the window never opened".into()))?;
        let outcome = screen.canvas.outcome(viewer.scene, viewer.clock.frame_ms)?;
        Ok(Outcome { picture: options.picture.then(|| screen.canvas.redraw()).transpose()?, ..outcome })
    }
}

struct Viewer<'a> {
    gpu: &'a Gpu,
    scene: &'a mut Scene,
    options: WindowOptions,
    watcher: &'a mut dyn Watcher,
    stopped: bool,
    screen: Option<Screen>,
    pointer: Pointer,
    keyboard: Keyboard,
    clock: FrameClock,
    /// When the title last changed, and the frames until then.
    titled: (Instant, u64),
    failure: Option<Error>,
}

impl Viewer<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let mut screen = Screen::open(
            event_loop,
            self.gpu,
            &format!("Throng: {}", self.scene.info.name),
            &self.options,
            self.scene.particles > 0,
        )?;
        // A frame that does not advance, so that no timed frame compiles a shader.
        let scratch = screen.canvas.readable_target();
        screen.canvas.frame(self.scene, &scratch)?;
        self.gpu.wait()?;
        (self.screen, self.clock, self.titled) = (Some(screen), FrameClock::new(), (Instant::now(), 0));
        Ok(())
    }

    /// Returns whether there was anything to draw into.
    fn frame(&mut self) -> Result<bool> {
        let Some(screen) = &mut self.screen else { return Ok(false) };
        let Some(image) = screen.acquire()? else {
            self.clock.last = Instant::now();
            return Ok(false);
        };
        let passed = self.clock.frame_ms.last().map_or(STEP, |ms| (*ms as f32 / 1e3).min(LONGEST_STEP));
        let seconds = if matches!(self.options.until, Until::Frames(_)) { STEP } else { passed };
        self.watcher.around_frame(&mut || {
            self.scene.step(seconds)?;
            screen.canvas.frame(self.scene, &image.texture.create_view(&Default::default()))
        })?;
        screen.present(image);
        self.clock.tick();
        self.stopped = !self.watcher.after_frame(Some(&mut screen.canvas.renderer));

        let (since, frames) = (self.titled.0.elapsed(), self.clock.frames - self.titled.1);
        if since >= TITLE_PERIOD {
            let (counts, ms) = (screen.canvas.renderer.counts(), since.as_secs_f64() * 1e3 / frames as f64);
            let software = if self.gpu.is_software() { " (software adapter)" } else { "" };
            let name = self.scene.info.name;
            if let Err(error) = self.scene.reload_effect() {
                // A closed standard error is no reason to stop.
                let _ = writeln!(std::io::stderr(), "error: {error}");
            }
            let mistake = self.scene.watch.as_ref().and_then(|watch| watch.error.as_ref());
            let mistake = mistake.map_or(String::new(), |error| format!(" | {error}"));
            let status = self.scene.status.as_ref().map_or(String::new(), |status| format!(" | {status}"));
            screen.window.set_title(&format!(
                "Throng: {name}{status}{mistake} | {ms:.1} ms a frame{software} | {} agents, {} drawn | {} particles",
                counts.simulated, counts.drawn, counts.particles
            ));
            self.titled = (Instant::now(), self.clock.frames);
        }
        Ok(true)
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.failure = Some(error);
        event_loop.exit();
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            self.open(event_loop).unwrap_or_else(|error| self.fail(event_loop, error));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested
            | WindowEvent::Destroyed
            | WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. },
                ..
            } => event_loop.exit(),
            event => {
                self.keyboard.pass(&event, &mut self.scene.keys);
                let height = self.screen.as_ref().map_or(1, |screen| screen.window.inner_size().height);
                if self.pointer.steer(&event, height, &mut self.scene.orbit) {
                    self.scene.camera_path = None;
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if event_loop.exiting() || self.stopped || self.options.until.reached(&self.clock) {
            return event_loop.exit();
        }
        match self.frame() {
            Ok(true) => event_loop.set_control_flow(ControlFlow::Poll),
            Ok(false) => event_loop.set_control_flow(ControlFlow::wait_duration(HIDDEN_PERIOD)),
            Err(error) => self.fail(event_loop, error),
        }
    }
}
