//! Runs a scene without a window, a sixtieth of a second a frame.

use throng::Result;
use throng::embed::{Counts, Gpu, Renderer, wgpu};
use throng::profile::{frame_mark, zone};

use super::{Canvas, FrameClock, Outcome, Picture, Recording, RunObserver, Times, Until};
use crate::scene::{STEP, Scene};

/// A scene and the picture that it is drawn into.
pub struct Offscreen {
    /// The scene.
    pub scene: Scene,
    /// Takes every frame of a [`run`](Self::run).
    pub recording: Option<Recording>,
    drawing: Option<(Canvas, wgpu::TextureView)>,
}

impl Offscreen {
    /// Without a `gpu` nothing is drawn, and every agent is posed. `samples` is by default four on
    /// hardware, and one on a software adapter.
    ///
    /// It runs one frame that does not advance, so that no timed frame compiles a shader.
    pub fn new(scene: Scene, gpu: Option<&Gpu>, size: [u32; 2], samples: Option<u32>) -> Result<Self> {
        let canvas = gpu
            .map(|gpu| {
                Canvas::new(gpu, wgpu::TextureFormat::Rgba8UnormSrgb, size, samples, scene.needs_hdr())
            })
            .transpose()?;
        let drawing = canvas.map(|canvas| {
            let color = canvas.readable_target();
            (canvas, color)
        });
        let mut host = Self { scene, recording: None, drawing };
        host.present()?;
        host.wait()?;
        Ok(host)
    }

    /// Steps the scene and submits its frame. The frame before is complete on return.
    pub fn frame(&mut self) -> Result<()> {
        self.scene.step(STEP)?;
        self.present()
    }

    fn present(&mut self) -> Result<()> {
        match &mut self.drawing {
            Some((canvas, color)) => canvas.frame(&mut self.scene, color),
            None => self.scene.simulation.pose(),
        }
    }

    /// Blocks until every frame is complete.
    pub fn wait(&self) -> Result<()> {
        self.drawing.as_ref().map_or(Ok(()), |(canvas, _)| canvas.gpu.wait())
    }

    /// The renderer, for its counts, traffic and times.
    pub fn renderer(&mut self) -> Option<&mut Renderer> {
        self.drawing.as_mut().map(|(canvas, _)| &mut canvas.renderer)
    }

    /// The last frame; `None` without a GPU.
    pub fn picture(&self) -> Result<Option<Picture>> {
        self.drawing.as_ref().map(|(canvas, color)| Picture::read(&canvas.gpu, color.texture())).transpose()
    }

    /// The state after the last frame, with `frame_ms` as its times and without a picture.
    pub fn outcome(&mut self, frame_ms: Vec<f64>) -> Result<Outcome> {
        if let Some((canvas, _)) = &mut self.drawing {
            return canvas.outcome(&mut self.scene, frame_ms);
        }
        let simulation = &self.scene.simulation;
        let mut counts = Counts::default();
        counts.simulated = simulation.agent_count() as u64;
        counts.posed = simulation.agent_count() as u64;
        counts.particles = simulation.particle_tally().alive;
        Ok(Outcome {
            frame_ms,
            counts,
            traffic: None,
            state_hash: Ok(simulation.state_hash()),
            size: [0; 2],
            samples: 0,
            picture: None,
        })
    }

    /// Runs frames, two in flight. If the device fails midway, the outcome has the frames before that.
    pub fn run(&mut self, until: Until, observer: &mut dyn RunObserver) -> Result<Outcome> {
        let mut clock = FrameClock::new();
        let ended = self.run_frames(&mut clock, until, observer).and_then(|()| self.outcome(Vec::new()));
        match (ended, &mut self.drawing) {
            (Err(error), Some((canvas, _))) => canvas.cut_short(clock.frame_ms, error),
            (ended, _) => Ok(Outcome { frame_ms: clock.frame_ms, ..ended? }),
        }
    }

    fn run_frames(
        &mut self,
        clock: &mut FrameClock,
        until: Until,
        observer: &mut dyn RunObserver,
    ) -> Result<()> {
        // A frame's call returns when the one before it is complete, so each tick is for that one.
        let lag = u64::from(self.drawing.is_some());
        let mut submitted = 0;
        while !until.reached(clock) && until != Until::Frames(submitted) {
            let mut times = Times::default();
            times.stages.measure(|| self.frame())?;
            if let (Some(recording), Some((canvas, color))) = (&mut self.recording, &self.drawing) {
                recording.add(|| Picture::read(&canvas.gpu, color.texture()))?;
            }
            submitted += 1;
            if submitted > lag {
                clock.tick();
            }
            frame_mark();
            times.passes = self.drawing.as_mut().map(|(canvas, _)| canvas.take_passes()).unwrap_or_default();
            observer.measured(&times);
            if observer.interrupts() {
                break;
            }
        }
        if submitted > clock.frames {
            let mut times = Times::default();
            times.stages.measure(|| {
                zone!(Wait, "wait for GPU");
                self.wait()
            })?;
            observer.measured(&times);
            clock.tick();
        }
        Ok(())
    }
}
