//! Gathers frames into a row.

use std::collections::BTreeMap;
use std::time::Duration;

use throng::embed::Traffic;
use throng::profile::{PassTime, StageTimes};
use throng::{Result, profile};
use web_time::Instant;

use crate::resources::Resources;
use crate::results::{Flag, Key, Row};
use crate::statistics;
use crate::workload::{Case, Outcome, Workload};

/// The frames of one repeat so far.
#[derive(Debug, Default)]
pub struct FrameLog {
    /// The times of the frames, a list for each repeat.
    pub samples_ms: Vec<Vec<f64>>,
    /// The zones of those frames.
    pub stages: StageTimes,
    /// Of the latest frame.
    pub traffic: Option<Traffic>,
    gpu_ms: Vec<f64>,
    passes_ms: BTreeMap<String, f64>,
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl FrameLog {
    /// Adds the passes of one frame. None means that there are no timestamps.
    pub fn add_passes(&mut self, passes: &[PassTime]) {
        let ms = |pass: &PassTime| (pass.seconds.end - pass.seconds.start) * 1e3;
        for pass in passes {
            *self.passes_ms.entry(pass.name.clone()).or_default() += ms(pass);
        }
        self.gpu_ms.extend((!passes.is_empty()).then(|| PassTime::busy_seconds(passes) * 1e3));
    }

    /// Times one frame, which joins the last repeat, and returns its milliseconds.
    pub fn time(&mut self, workload: &mut dyn Workload) -> Result<f64> {
        workload.advance()?;
        let (frame, ms) = self.stages.measure(|| {
            let start = Instant::now();
            (std::hint::black_box(&mut *workload).frame(), milliseconds(start.elapsed()))
        });
        profile::frame_mark();
        let frame = frame?;
        self.add_passes(&frame.passes);
        self.traffic = frame.traffic;
        match self.samples_ms.last_mut() {
            Some(repeat) => repeat.push(ms),
            None => self.samples_ms.push(vec![ms]),
        }
        Ok(ms)
    }

    /// The row of these frames. `software` says whether a GPU that they used is a program on the CPU.
    pub fn row(&self, key: Key, outcome: Outcome, software: bool) -> Row {
        let mut row =
            Row::new(key, self.samples_ms.iter().filter(|repeat| !repeat.is_empty()).cloned().collect());
        let frames = row.samples_ms.iter().map(Vec::len).sum::<usize>().max(1) as f64;
        let stages = self.stages.totals().iter();
        row.stages_ms = stages.map(|(name, time)| ((*name).into(), milliseconds(*time) / frames)).collect();
        let timed = self.gpu_ms.len() as f64;
        row.gpu_passes_ms = self.passes_ms.iter().map(|(name, ms)| (name.clone(), ms / timed)).collect();
        row.gpu_ms = statistics::median(&self.gpu_ms);
        row.gpu_samples_ms.extend((!self.gpu_ms.is_empty()).then(|| self.gpu_ms.clone()));
        row.bytes = outcome.bytes;
        // JSON has no infinity.
        row.max_error = outcome.max_error.map(|error| error.min(f32::MAX.into()));
        row.state_hash = outcome.state_hash.map(|hash| format!("{hash:016x}"));
        row.upload_ms = outcome.upload.map(milliseconds);
        row.readback_ms = outcome.readback.map(milliseconds);
        row.details = outcome.details.iter().map(|(name, value)| ((*name).into(), *value)).collect();
        row.counts = outcome.counts;
        if let Some(traffic) = self.traffic {
            row.counts.uploaded_bytes = Some(traffic.uploaded_bytes);
            row.counts.dispatches = Some(traffic.dispatches);
            row.counts.draws = Some(traffic.draws);
            row.flags.extend(software.then_some(Flag::Software));
        }
        row
    }

    /// As [`row`](Self::row), with the error held against the workload's bound.
    pub(super) fn judged_row(&self, case: &Case, resources: &Resources, key: Key, outcome: Outcome) -> Row {
        let mut row = self.row(key, outcome, resources.gpu_in_use().is_some_and(|gpu| gpu.is_software()));
        row.items = Some(case.spec.items.name().into());
        if let Some(error) = row.max_error {
            row.error_bound = Some(case.spec.error_bound);
            row.flags.extend((error > case.spec.error_bound).then_some(Flag::Wrong));
        }
        row
    }
}

/// What identifies a case in a result file.
pub(super) fn key(case: &Case, resources: &Resources, workload: &dyn Workload) -> Key {
    let mut settings = workload.settings();
    settings.insert("seed".into(), case.seed.into());
    settings.extend(case.instruction_set.map(|set| ("simd".into(), set.name().into())));
    settings.extend(case.variant.map(|variant| ("variant".into(), variant.into())));
    if case.needs_gpu() && resources.gpu_options().webgpu_limits {
        settings.insert("limits".into(), "webgpu".into());
    }
    Key::new(case.spec.name, case.path, case.threads, case.count, settings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Frame;
    use crate::results::Settings;

    struct Sleeper;

    impl Workload for Sleeper {
        fn frame(&mut self) -> Result<Frame> {
            std::thread::sleep(Duration::from_millis(20));
            Ok(Frame::default())
        }

        fn check(&mut self) -> Result<Outcome> {
            Ok(Outcome::default())
        }

        fn settings(&self) -> Settings {
            Settings::new()
        }
    }

    #[test]
    fn a_frame_is_reported_between_its_sleep_and_the_wall_time() {
        let start = Instant::now();
        let mut log = FrameLog::default();
        log.time(&mut Sleeper).unwrap();
        let wall = start.elapsed().as_secs_f64() * 1e3;
        let reported = log.row(Key::default(), Outcome::default(), false).ms.p50.unwrap();
        assert!((20.0..=wall).contains(&reported), "{reported} of {wall}");
    }
}
