//! From a run's frames to its row of results.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use throng::Result;
use throng::embed::Gpu;
use throng_bench::results::{Results, Settings};
use throng_bench::run::Tally;
use throng_bench::scene_row;
use throng_demos::host::{Controls, Times, Watcher};

use super::{Args, Played};
use crate::{console, signals};

/// Gathers each frame's stages and passes, and stops on a signal.
pub struct Recorder {
    tally: Tally,
    /// The sum and the count of the panel's milliseconds, on the CPU and on the GPU.
    panel: [(f64, u64); 2],
    interrupted: &'static AtomicBool,
}

impl Watcher for Recorder {
    fn measured(&mut self, times: &Times) {
        self.tally.stages.add(&times.stages);
        times.passes.iter().for_each(|passes| self.tally.add_passes(passes));
        for ((sum, count), ms) in self.panel.iter_mut().zip([times.panel_ms.as_slice(), &times.panel_gpu_ms])
        {
            (*sum, *count) = (*sum + ms.iter().sum::<f64>(), *count + ms.len() as u64);
        }
    }

    fn restart(&mut self) {
        (self.tally, self.panel) = Default::default();
    }

    fn told(&mut self, message: &str) {
        console::note(message);
    }

    fn interrupts(&self) -> bool {
        self.interrupted.load(Relaxed)
    }
}

impl Recorder {
    pub fn start() -> Self {
        Self { tally: Tally::default(), panel: Default::default(), interrupted: signals::catch() }
    }

    /// The panel's mean milliseconds on the CPU and on the GPU, where they were measured.
    pub fn panel_ms(&self) -> [Option<f64>; 2] {
        self.panel.map(|(sum, count)| (count > 0).then(|| sum / count as f64))
    }

    pub fn results(self, args: &Args, gpu: Option<&Gpu>, played: Played) -> Result<Results> {
        let Played { scene, options, outcome, controls, .. } = played;
        let mut settings = scene_row::settings(&scene, &options, outcome.size, gpu.map(|_| outcome.samples))?;
        // The time between frames in flight is another measure than `bench`'s, and must not pair with it.
        settings.insert("host".into(), "headless".into());
        settings.extend(controls.iter().flat_map(window_settings));
        settings.extend(args.work.staged.then(|| ("staged".into(), true.into())));
        if gpu.is_some() && args.work.device.options().webgpu_limits {
            settings.insert("limits".into(), "webgpu".into());
        }
        let threads = controls.map_or(args.work.threads.count(), |controls| controls.threads);
        let key = scene_row::key(&scene, threads, settings);

        let mut figures = scene_row::figures(&outcome);
        let panel = ["panel_ms", "panel_gpu_ms"].into_iter().zip(self.panel_ms());
        figures.details.extend(panel.filter_map(|(name, ms)| Some((name, ms?))));
        let (mut tally, mut results) = (self.tally, Results::new(gpu));
        (tally.samples_ms, tally.traffic) = (vec![outcome.frame_ms], outcome.traffic);
        results.results.push(tally.row(key, figures, gpu.is_some_and(Gpu::is_software)));
        results.interrupted = self.interrupted.load(Relaxed);
        Ok(results)
    }
}

/// What else shapes a window's frames.
fn window_settings(controls: &Controls) -> Settings {
    let (views, speed) = (controls.views.names(), if controls.paused { 0.0 } else { controls.speed });
    let settings = [
        Some(("host", if controls.vsync { "window with vsync" } else { "window" }.into())),
        controls.panel.then(|| ("panel", true.into())),
        (speed != 1.0).then(|| ("speed", speed.into())),
        (!views.is_empty()).then(|| ("views", views.into())),
    ];
    settings.into_iter().flatten().map(|(name, value)| (name.into(), value)).collect()
}
