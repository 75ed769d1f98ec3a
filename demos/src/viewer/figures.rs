//! The recent frames' figures, averaged so that they can be read.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use throng::embed::{Counts, Gpu, Traffic, wgpu};
use throng::profile::{PassTime, Stage};

use crate::canvas::Times;

/// The frames in the graph, and the most that its percentiles are of.
pub(crate) const HISTORY: usize = 240;

/// A reading is the mean of this many milliseconds of frames.
const PERIOD_MS: f64 = 500.0;

/// Milliseconds by stage.
pub(crate) type ByStage = BTreeMap<Stage, f64>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    /// Of the frames in the graph since the last change.
    pub p50: Option<f64>,
    pub p99: Option<f64>,
    /// For a mean frame. A stage that did not run is missing.
    pub cpu: ByStage,
    pub gpu: ByStage,
    /// The GPU's milliseconds for all stages. It is less than their sum where passes overlap.
    pub gpu_total: Option<f64>,
    /// The CPU's and the GPU's milliseconds for the panel, which is in no stage.
    pub panel: [Option<f64>; 2],
    /// Whether the GPU has finished frames and given no times for them.
    pub lacks_timestamps: bool,
    /// In bytes, where the system says: what the process has resident, and what is allocated on the device.
    pub memory: Option<u64>,
    pub device_memory: Option<u64>,
}

/// The frames since the last reading.
#[derive(Default)]
struct Sums {
    frames: u32,
    ms: f64,
    cpu: ByStage,
    gpu_frames: u32,
    gpu: ByStage,
    gpu_total: f64,
    panel_ms: Option<f64>,
    panel_gpu_ms: Vec<f64>,
}

pub(crate) struct Figures {
    /// The latest frames' milliseconds, each with whether it was the first after a change.
    pub history: VecDeque<(f64, bool)>,
    pub reading: Reading,
    /// The names of the zones and passes that each stage has had.
    pub zones: BTreeMap<Stage, BTreeSet<String>>,
    /// Of the latest frame.
    pub counts: Counts,
    pub traffic: Traffic,
    /// The frames since the last change.
    steady: usize,
    sums: Sums,
    device: wgpu::Device,
    system: System,
}

impl Figures {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            history: VecDeque::new(),
            reading: Reading::default(),
            zones: BTreeMap::new(),
            counts: Counts::default(),
            traffic: Traffic::default(),
            steady: 0,
            sums: Sums::default(),
            device: gpu.device.clone(),
            system: System::new(),
        }
    }

    /// The graph keeps the frames so far, for comparison, but no figure will include them.
    pub(super) fn restart(&mut self) {
        self.steady = 0;
        self.sums = Sums::default();
    }

    pub fn add(&mut self, ms: f64, times: &Times) {
        self.history.drain(..self.history.len().saturating_sub(HISTORY - 1));
        self.history.push_back((ms, self.steady == 0 && !self.history.is_empty()));
        self.steady += 1;

        let sums = &mut self.sums;
        sums.frames += 1;
        sums.ms += ms;
        sums.gpu_frames += times.passes.len() as u32;
        for (stage, name, time) in times.stages.with_stages() {
            *sums.cpu.entry(stage).or_default() += time.as_secs_f64() * 1e3;
            self.zones.entry(stage).or_default().insert(name.into());
        }
        for passes in &times.passes {
            for stage in BTreeSet::from_iter(passes.iter().map(|pass| pass.stage)) {
                let own = passes.iter().filter(|pass| pass.stage == stage);
                *sums.gpu.entry(stage).or_default() += PassTime::busy_seconds(own) * 1e3;
            }
        }
        for pass in times.passes.iter().flatten() {
            self.zones.entry(pass.stage).or_default().insert(pass.name.clone());
        }
        sums.gpu_total += times.passes.iter().map(PassTime::busy_seconds).sum::<f64>() * 1e3;
        if let Some(ms) = times.panel_ms {
            *sums.panel_ms.get_or_insert(0.0) += ms;
        }
        sums.panel_gpu_ms.extend(&times.panel_gpu_ms);
        // The first passes after a change are waited for, so that no reading is half of old work.
        if sums.ms >= PERIOD_MS && (sums.gpu_frames > 0 || self.steady > 8) {
            self.read();
        }
    }

    fn read(&mut self) {
        let sums = std::mem::take(&mut self.sums);
        let mean = |sums: ByStage, frames: u32| {
            ByStage::from_iter(sums.into_iter().map(|(stage, ms)| (stage, ms / f64::from(frames))))
        };
        let mut recent = Vec::from_iter(self.history.iter().rev().take(self.steady).map(|(ms, _)| *ms));
        recent.sort_by(f64::total_cmp);
        let rank =
            |percent: usize| recent.get((recent.len() * percent).div_ceil(100).saturating_sub(1)).copied();
        let lacks_timestamps = sums.gpu_frames > 0 && sums.gpu.is_empty();
        let panel_gpu = &sums.panel_gpu_ms;
        let panel_gpu =
            (!panel_gpu.is_empty()).then(|| panel_gpu.iter().sum::<f64>() / panel_gpu.len() as f64);
        self.reading = Reading {
            p50: rank(50),
            p99: rank(99),
            gpu_total: (!sums.gpu.is_empty()).then(|| sums.gpu_total / f64::from(sums.gpu_frames)),
            cpu: mean(sums.cpu, sums.frames),
            gpu: mean(sums.gpu, sums.gpu_frames),
            panel: [sums.panel_ms.map(|ms| ms / f64::from(sums.frames)), panel_gpu],
            lacks_timestamps,
            ..self.reading
        };
    }

    /// Asks for the memory in use, which takes a while: only for one who shows it, and not in every frame.
    pub fn measure_memory(&mut self) {
        self.reading.memory = sysinfo::get_current_pid().ok().and_then(|pid| {
            let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
            self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
            Some(self.system.process(pid)?.memory())
        });
        self.reading.device_memory =
            self.device.generate_allocator_report().map(|report| report.total_allocated_bytes);
    }
}

/// A time with about three digits, or a dash for none.
pub(crate) fn milliseconds(ms: Option<f64>) -> String {
    match ms {
        None => "–".into(),
        Some(ms @ ..9.995) => format!("{ms:.2}"),
        Some(ms @ ..99.95) => format!("{ms:.1}"),
        Some(ms) => format!("{ms:.0}"),
    }
}
