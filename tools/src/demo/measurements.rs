//! From a run's frames to its row of results.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use throng::Result;
use throng::embed::Gpu;
use throng_bench::results::{Results, Settings};
use throng_bench::run::FrameLog;
use throng_bench::scene_row;
use throng_demos::canvas::{RunObserver, Times};
use throng_demos::viewer::Controls;

use super::Played;
use super::args::Args;
use crate::{console, signals};

#[derive(Default)]
struct Mean {
    sum: f64,
    count: usize,
}

impl Mean {
    fn add(&mut self, values: &[f64]) {
        self.sum += values.iter().sum::<f64>();
        self.count += values.len();
    }

    fn get(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

/// Gathers each frame's stages and passes, and stops on a signal.
pub struct Measurements {
    log: FrameLog,
    panel_cpu_ms: Mean,
    panel_gpu_ms: Mean,
    interrupted: &'static AtomicBool,
}

impl RunObserver for Measurements {
    fn measured(&mut self, times: &Times) {
        self.log.stages.add(&times.stages);
        times.passes.iter().for_each(|passes| self.log.add_passes(passes));
        self.panel_cpu_ms.add(times.panel_ms.as_slice());
        self.panel_gpu_ms.add(&times.panel_gpu_ms);
    }

    fn restart(&mut self) {
        self.log = FrameLog::default();
        self.panel_cpu_ms = Mean::default();
        self.panel_gpu_ms = Mean::default();
    }

    fn message(&mut self, message: &str) {
        console::note(message);
    }

    fn interrupts(&self) -> bool {
        self.interrupted.load(Relaxed)
    }
}

impl Measurements {
    pub fn start() -> Self {
        Self {
            log: FrameLog::default(),
            panel_cpu_ms: Mean::default(),
            panel_gpu_ms: Mean::default(),
            interrupted: signals::catch(),
        }
    }

    /// The panel's mean milliseconds on the CPU and on the GPU, where they were measured.
    pub fn panel_ms(&self) -> [Option<f64>; 2] {
        [self.panel_cpu_ms.get(), self.panel_gpu_ms.get()]
    }

    pub fn results(self, args: &Args, gpu: Option<&Gpu>, played: Played) -> Result<Results> {
        let Played { scene, options, outcome, controls, .. } = played;
        let mut settings = scene_row::settings(&scene, &options, outcome.size, gpu.map(|_| outcome.samples))?;
        // The time between frames in flight is another measure than `bench`'s, and must not pair with it.
        settings.insert("host".into(), "headless".into());
        settings.extend(controls.iter().flat_map(window_settings));
        settings.extend(args.run.record.record.as_ref().map(|_| ("record".into(), true.into())));
        settings.extend(args.work.staged.then(|| ("staged".into(), true.into())));
        if gpu.is_some() && args.work.device.options().webgpu_limits {
            settings.insert("limits".into(), "webgpu".into());
        }
        let threads = controls.map_or(args.work.threads.count(), |controls| controls.threads);
        let key = scene_row::key(&scene, threads, settings);

        let mut figures = scene_row::figures(&outcome);
        let panel = ["panel_ms", "panel_gpu_ms"].into_iter().zip(self.panel_ms());
        figures.details.extend(panel.filter_map(|(name, ms)| Some((name, ms?))));
        let mut log = self.log;
        let mut results = Results::new(gpu);
        log.samples_ms = vec![outcome.frame_ms];
        log.traffic = outcome.traffic;
        results.results.push(log.row(key, figures, gpu.is_some_and(Gpu::is_software)));
        results.interrupted = self.interrupted.load(Relaxed);
        Ok(results)
    }
}

/// What else shapes a window's frames.
fn window_settings(controls: &Controls) -> Settings {
    let views = controls.views.names();
    let speed = if controls.paused { 0.0 } else { controls.speed };
    let settings = [
        Some(("host", if controls.vsync { "window with vsync" } else { "window" }.into())),
        controls.panel.then(|| ("panel", true.into())),
        (speed != 1.0).then(|| ("speed", speed.into())),
        (!views.is_empty()).then(|| ("views", views.into())),
    ];
    settings.into_iter().flatten().map(|(name, value)| (name.into(), value)).collect()
}
