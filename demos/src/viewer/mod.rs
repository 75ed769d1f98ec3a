//! A scene that its user can change while it runs. Nothing here needs a window.

mod camera;
mod controls;
mod debug_views;
pub(crate) mod figures;
mod loader;
mod notices;
mod picking;
#[cfg(test)]
pub(crate) mod tests;

use std::time::Duration;

use rayon::ThreadPool;
use throng::embed::{Gpu, wgpu};
use throng::glam::Vec2;
use throng::profile::zone;
use throng::{Error, Result};
use web_time::Instant;

use self::camera::CameraControl;
pub(crate) use self::camera::Gesture;
pub use self::controls::Controls;
use self::debug_views::DebugLines;
pub use self::debug_views::DebugViews;
pub(crate) use self::debug_views::MOST_OUTLINED;
use self::figures::Figures;
pub(crate) use self::loader::LoadRequest;
use self::loader::{Loaded, Loader};
use self::notices::Notices;
pub(crate) use self::notices::Severity;
use self::picking::Picking;
use crate::canvas::{Canvas, Outcome, Picture, Times};
use crate::scene::{STEP, Scene, SceneOptions};
use crate::system::files::FileWatch;

/// How often an effect's or a scenario's files are looked at.
const WATCH_PERIOD: Duration = Duration::from_millis(500);

/// After a longer frame than this, in seconds, the scene falls behind the clock rather than leaping.
pub(crate) const LONGEST_STEP: f32 = 0.25;

/// How a viewer starts.
#[derive(Clone, Copy, Debug)]
pub struct ViewerOptions {
    /// Whether frames wait for the display.
    pub vsync: bool,
    /// Whether the panel shows from the start.
    pub panel: bool,
    /// Whether scenes pose with the stages apart.
    pub staged: bool,
}

/// What the viewer showed when it ended, which its user may have changed.
pub struct FinalState {
    /// The scene.
    pub scene: Scene,
    /// The options that describe it.
    pub options: SceneOptions,
    /// The viewer's settings.
    pub controls: Controls,
    /// With the frames since the last change.
    pub outcome: Outcome,
}

pub(crate) struct Viewer {
    pub scene: Scene,
    /// Would build the scene as it is now.
    pub options: SceneOptions,
    /// What the user wants. The next [`update`](Self::update) applies it, or puts it back.
    pub controls: Controls,
    /// Whether the next frame advances by one step though paused.
    pub steps_once: bool,
    /// Whether the next `update` saves a picture.
    pub wants_picture: bool,
    pub camera: CameraControl,
    pub picking: Picking,
    pub loader: Loader,
    pub figures: Figures,
    pub notices: Notices,
    applied: Controls,
    canvas: Canvas,
    /// `None` while the count is that of the pool that the viewer runs in.
    pool: Option<ThreadPool>,
    debug_lines: DebugLines,
    /// The display's pixels to a point.
    scale: f32,
    /// Whether the next passes to arrive are of a frame that was not timed.
    skips_passes: bool,
    watched: Instant,
    /// Of a scenario.
    scene_files: FileWatch,
}

/// What an [`update`](Viewer::update) did.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Update {
    /// The work of a frame is no longer the same.
    pub changed: bool,
    /// It took time that belongs to no frame.
    pub interrupted: bool,
}

impl Viewer {
    /// Also where particles could be added later, or the colours would jump then.
    pub fn needs_hdr(scene: &Scene) -> bool {
        scene.needs_hdr() || scene.can_set_particles()
    }

    pub fn new(canvas: Canvas, scene: Scene, options: SceneOptions, start: &ViewerOptions) -> Result<Self> {
        let controls = Controls::at_start(&scene, &options, start);
        let mut viewer = Self {
            loader: Loader::new(&options, start.staged),
            camera: CameraControl::new(&scene),
            picking: Picking::default(),
            scene_files: FileWatch::new(scene.files.clone()),
            figures: Figures::new(&canvas.gpu),
            scene,
            options,
            controls,
            steps_once: false,
            wants_picture: false,
            notices: Notices::default(),
            applied: controls,
            canvas,
            pool: None,
            debug_lines: DebugLines::default(),
            scale: 1.0,
            skips_passes: false,
            watched: Instant::now(),
        };
        viewer.warm_up().map(|()| viewer)
    }

    pub fn gpu(&self) -> &Gpu {
        &self.canvas.gpu
    }

    /// Takes in what has been asked since the last frame. What cannot be done becomes a notice, and the
    /// scene goes on as it was; an error means that it cannot.
    pub fn update(&mut self) -> Result<Update> {
        let mut update = Update::default();
        if self.controls != self.applied {
            update = Update { changed: self.apply_controls()?, interrupted: true };
        }
        self.options.size = self.canvas.size();
        if let Some(loaded) = self.loader.poll(self.scene.info, &self.options, self.applied.threads) {
            update.interrupted = true;
            match loaded.and_then(|loaded| self.replace_scene(loaded)) {
                Ok(()) => update.changed = true,
                Err(error) => self.notices.add(Severity::Error, error),
            }
        }
        if std::mem::take(&mut self.wants_picture) {
            update.interrupted = true;
            match self.save_picture() {
                Ok(file) => self.notices.add(Severity::Note, format_args!("saved {}", file.display())),
                Err(error) => self.notices.add(Severity::Error, error),
            }
        }
        if self.watched.elapsed() >= WATCH_PERIOD {
            self.watch_effect();
            if let Some(file) = self.scene.info.file.filter(|_| self.scene_files.has_changed()) {
                self.loader.request(LoadRequest::Scenario(file));
            }
        }
        if update.changed {
            self.figures.restart();
        }
        Ok(update)
    }

    fn watch_effect(&mut self) {
        let broken = |scene: &Scene| scene.watch.as_ref().is_some_and(|watch| watch.error.is_some());
        let was_broken = broken(&self.scene);
        let reloaded = self.scene.reload_effect();
        if was_broken && (reloaded.is_err() || !broken(&self.scene)) {
            self.notices.dismiss_errors();
        }
        if let Err(error) = reloaded {
            self.notices.add(Severity::Error, error);
        }
        self.watched = Instant::now();
    }

    /// Has a new scene take the place of the old, if a frame of it can be drawn.
    fn replace_scene(&mut self, Loaded { mut scene, mut options, choices, warnings }: Loaded) -> Result<()> {
        self.applied.apply_to(&mut scene, &mut options)?;
        let mut canvas = self.canvas.with_same_targets(Self::needs_hdr(&scene))?;
        let scratch = canvas.readable_target();
        in_pool(&self.pool, || canvas.frame(&mut scene, &scratch))?;

        self.notices.dismiss_errors();
        warnings
            .iter()
            .chain(&scene.warnings)
            .for_each(|warning| self.notices.add(Severity::Warning, warning));
        self.applied.agents = scene.agents;
        self.applied.particles = scene.particles;
        self.camera = CameraControl::new(&scene);
        self.debug_lines = DebugLines::default();
        self.picking = Picking::default();
        self.scene_files = FileWatch::new(scene.files.clone());
        self.scene = scene;
        self.options = options;
        self.canvas = canvas;
        self.controls = self.applied;
        self.loader.choices = choices;
        self.forget_passes()
    }

    /// Runs a frame that does not advance and is not shown, so that no timed frame compiles a shader.
    fn warm_up(&mut self) -> Result<()> {
        self.step_and_submit(0.0, &self.canvas.readable_target(), &mut Times::default())?;
        self.forget_passes()
    }

    fn forget_passes(&mut self) -> Result<()> {
        self.canvas.gpu.wait()?;
        self.canvas.take_passes();
        self.skips_passes = true;
        Ok(())
    }

    /// Picks the agent at a pixel, or with `sends` has the picked one's group go there.
    pub fn click(&mut self, pixel: Vec2, sends: bool) {
        let ray = self.camera.orbit(&self.scene).camera(self.canvas.size()).ray(pixel);
        let outcome = if sends {
            self.picking.send(&mut self.scene, ray)
        } else {
            self.picking.click(&mut self.scene, ray)
        };
        if let Err(error) = outcome {
            self.notices.add(Severity::Error, error);
        }
    }

    /// Returns whether the size is new.
    pub fn resize(&mut self, size: [u32; 2], scale: f32) -> Result<bool> {
        self.scale = scale;
        let new = size != self.canvas.size();
        if new {
            self.canvas.resize(size)?;
            self.figures.restart();
        }
        Ok(new)
    }

    /// Steps the scene for a frame of `seconds` of real time, and submits its picture.
    pub fn submit(&mut self, seconds: f32, target: &wgpu::TextureView, times: &mut Times) -> Result<()> {
        self.camera.advance(seconds);
        let step = match (std::mem::take(&mut self.steps_once), self.applied.paused) {
            (true, _) => STEP * self.applied.speed,
            (false, true) => 0.0,
            (false, false) => seconds * self.applied.speed,
        };
        self.step_and_submit(step, target, times)
    }

    fn step_and_submit(&mut self, seconds: f32, target: &wgpu::TextureView, times: &mut Times) -> Result<()> {
        let Self {
            scene, canvas, camera, picking, debug_lines, scale, applied: Controls { views, .. }, ..
        } = self;
        in_pool(&self.pool, move || {
            times.stages.measure(|| {
                zone!(Script, "script");
                scene.step(seconds)
            })?;
            picking.update(scene);
            let start = Instant::now();
            let orbit = camera.orbit(scene);
            let size = canvas.size();
            let lines = &mut canvas.renderer.lines;
            lines.clone_from(&scene.lines);
            debug_lines.draw(scene, *views, orbit, size, lines)?;
            picking.draw(scene, lines);
            lines.scale_widths(*scale);
            times.panel_ms = views.has_lines().then(|| start.elapsed().as_secs_f64() * 1e3);
            times.stages.measure(|| canvas.submit(scene, orbit, target))
        })
    }

    /// Waits until one more frame may start, and gathers what the GPU has reported.
    pub fn complete(&mut self, times: &mut Times) -> Result<()> {
        times.stages.measure(|| self.canvas.throttle())?;
        times.passes = self.canvas.take_passes();
        if !times.passes.is_empty() && std::mem::take(&mut self.skips_passes) {
            times.passes.remove(0);
        }
        self.figures.counts = self.canvas.renderer.counts();
        self.figures.traffic = self.canvas.renderer.traffic();
        Ok(())
    }

    /// The last frame, without the panel.
    pub fn picture(&mut self) -> Result<Picture> {
        let picture = self.canvas.redraw()?;
        self.forget_passes().map(|()| picture)
    }

    fn save_picture(&mut self) -> Result<std::path::PathBuf> {
        let file = Picture::unused_name()
            .ok_or_else(|| Error::Invalid("every name for a picture is taken".into()))?;
        self.picture()?.save(&file)?;
        Ok(std::path::absolute(&file).unwrap_or(file))
    }

    /// For a window.
    pub fn title(&self) -> String {
        let scene = &self.scene;
        let counts = &self.figures.counts;
        let controls = &self.applied;
        let software = if self.gpu().is_software() { " (software adapter)" } else { "" };
        let parts = [
            Some(format!("Throng: {}", scene.info.name)),
            controls.paused.then(|| "paused".into()),
            scene.status.clone(),
            self.picking.describe(scene),
            scene.watch.as_ref().and_then(|watch| Some(watch.error.as_ref()?.to_string())),
            self.figures.reading.p50.map(|ms| format!("{ms:.1} ms a frame{software}")),
            scene.info.agents.map(|_| {
                format!("{} agents on {}, {} drawn", counts.simulated, controls.crowd_path, counts.drawn)
            }),
            scene
                .info
                .particles
                .map(|_| format!("{} particles on {}", counts.particles, controls.particle_path)),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" | ")
    }

    pub fn finish(mut self, frame_ms: Vec<f64>, picture: bool, failure: Option<Error>) -> Result<FinalState> {
        let ended = failure.map_or_else(|| self.canvas.outcome(&mut self.scene, Vec::new()), Err);
        let outcome = match ended {
            Ok(outcome) => {
                Outcome { frame_ms, picture: picture.then(|| self.picture()).transpose()?, ..outcome }
            }
            Err(error) => self.canvas.cut_short(frame_ms, error)?,
        };
        Ok(FinalState { scene: self.scene, options: self.options, controls: self.applied, outcome })
    }
}

fn in_pool<T: Send>(pool: &Option<ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
