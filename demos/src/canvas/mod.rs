//! Draws a scene: the renderer, its targets and the frames in flight, for a window or off screen.

mod offscreen;
mod particle_runner;
mod picture;
mod pixels;
mod recording;
mod run;
mod targets;

use std::collections::VecDeque;

use throng::embed::{Counts, Gpu, Renderer, TargetFormat, Targets, ToneMapper, wgpu};
use throng::profile::{PassTime, zone};
use throng::{Error, Result};

pub use self::offscreen::Offscreen;
pub use self::particle_runner::ParticleRunner;
pub use self::picture::Picture;
pub use self::recording::{Recording, RecordingFormat};
pub(crate) use self::run::FrameClock;
pub use self::run::{Outcome, RunObserver, Times, Until};
pub(crate) use self::targets::check_size;
use self::targets::{attachments, hdr_target, target};
use crate::input::Orbit;
use crate::scene::Scene;

const FRAMES_IN_FLIGHT: usize = 2;

pub(crate) struct Canvas {
    pub gpu: Gpu,
    pub renderer: Renderer,
    /// What the renderer draws into.
    format: TargetFormat,
    /// Of the finished picture.
    color: wgpu::TextureFormat,
    /// With a high dynamic range: the last pass, and its source.
    tone: Option<(ToneMapper, wgpu::TextureView)>,
    size: [u32; 2],
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl Canvas {
    /// `samples` is by default four on hardware, and one on a software adapter. Without `hdr`, bright
    /// light clips and nothing blooms.
    pub fn new(
        gpu: &Gpu,
        color: wgpu::TextureFormat,
        size: [u32; 2],
        samples: Option<u32>,
        hdr: bool,
    ) -> Result<Self> {
        let drawn = if hdr { ToneMapper::SOURCE_FORMAT } else { color };
        let mut format = TargetFormat::new(drawn, wgpu::TextureFormat::Depth32Float);
        format.samples = samples.unwrap_or(if gpu.is_software() { 1 } else { 4 });
        format.reversed_z = true;
        let (depth, multisampled) = attachments(gpu, &format, size)?;
        let renderer = Renderer::new(&gpu.device, &gpu.queue, format, Default::default())?;
        let tone = hdr
            .then(|| ToneMapper::new(&gpu.device, color))
            .transpose()?
            .map(|tone| (tone, hdr_target(gpu, size)));
        Ok(Self {
            gpu: gpu.clone(),
            renderer,
            format,
            color,
            tone,
            size,
            depth,
            multisampled,
            in_flight: VecDeque::new(),
        })
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        (self.depth, self.multisampled) = attachments(&self.gpu, &self.format, size)?;
        if let Some((_, source)) = &mut self.tone {
            *source = hdr_target(&self.gpu, size);
        }
        self.size = size;
        Ok(())
    }

    /// A target that [`Picture::read`] can copy.
    pub fn readable_target(&self) -> wgpu::TextureView {
        target(&self.gpu, self.color, self.size, 1, wgpu::TextureUsages::COPY_SRC)
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn is_hdr(&self) -> bool {
        self.tone.is_some()
    }

    /// Another canvas for the same targets.
    pub fn with_same_targets(&self, hdr: bool) -> Result<Self> {
        Self::new(&self.gpu, self.color, self.size, Some(self.format.samples), hdr)
    }

    /// Submits the scene as of its last step, then waits until one more frame may start.
    pub fn frame(&mut self, scene: &mut Scene, color: &wgpu::TextureView) -> Result<()> {
        self.renderer.lines.clone_from(&scene.lines);
        self.submit(scene, scene.orbit, color)?;
        self.throttle()
    }

    /// Submits it as seen from `orbit`, with the lines that the renderer has.
    pub fn submit(&mut self, scene: &mut Scene, orbit: Orbit, color: &wgpu::TextureView) -> Result<()> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.options = scene.render;
        self.renderer.prepare(&mut scene.simulation, &orbit.camera(self.size), &mut encoder)?;
        let submission = self.draw(color, encoder)?;
        self.in_flight.push_back(submission);
        Ok(())
    }

    /// Waits until one more frame may start.
    pub fn throttle(&mut self) -> Result<()> {
        while self.in_flight.len() >= FRAMES_IN_FLIGHT {
            zone!(Wait, "wait for GPU");
            self.in_flight.pop_front().map_or(Ok(()), |oldest| self.gpu.wait_for(oldest))?;
        }
        self.gpu.check()
    }

    /// Those of each frame that the GPU has finished since the last call.
    pub fn take_passes(&mut self) -> Vec<Vec<PassTime>> {
        std::iter::from_fn(|| self.renderer.take_pass_times()).collect()
    }

    fn draw(
        &mut self,
        color: &wgpu::TextureView,
        mut encoder: wgpu::CommandEncoder,
    ) -> Result<wgpu::SubmissionIndex> {
        let drawn = self.tone.as_ref().map_or(color, |(_, source)| source);
        let mut targets = Targets::new(self.multisampled.as_ref().unwrap_or(drawn), &self.depth);
        targets.resolve = self.multisampled.is_some().then_some(drawn);
        targets.clear = Some(wgpu::Color::BLACK);
        self.renderer.draw(&targets, &mut encoder)?;
        if let Some((tone, source)) = &self.tone {
            self.renderer.post_process(tone, source, color, &mut encoder)?;
        }
        zone!(Wait, "submit");
        Ok(self.gpu.queue.submit([encoder.finish()]))
    }

    /// Draws the last frame again and reads it. A window's own images cannot always be copied.
    pub fn redraw(&mut self) -> Result<Picture> {
        let color = self.readable_target();
        self.draw(&color, self.gpu.device.create_command_encoder(&Default::default()))?;
        Picture::read(&self.gpu, color.texture())
    }

    /// Waits for the GPU, so that the counts are the last frame's.
    pub fn outcome(&mut self, scene: &mut Scene, frame_ms: Vec<f64>) -> Result<Outcome> {
        self.gpu.wait()?;
        let counts = self.renderer.counts();
        self.renderer.read_particles(&mut scene.simulation)?;
        Ok(self.outcome_with(frame_ms, counts, Ok(scene.simulation.state_hash())))
    }

    /// The frames that were timed before the device failed. Any other error, or one before the first frame, stays an error.
    pub fn cut_short(&mut self, frame_ms: Vec<f64>, error: Error) -> Result<Outcome> {
        if frame_ms.is_empty() || !matches!(error, Error::Device(_)) {
            return Err(error);
        }
        let counts = self.renderer.counts();
        Ok(self.outcome_with(frame_ms, counts, Err(error)))
    }

    fn outcome_with(&self, frame_ms: Vec<f64>, counts: Counts, state_hash: Result<u64>) -> Outcome {
        let traffic = Some(self.renderer.traffic());
        let samples = self.format.samples;
        Outcome { frame_ms, counts, traffic, state_hash, size: self.size, samples, picture: None }
    }
}
