//! Times passes with the device's timestamps.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, PoisonError};

use wgpu_profiler::{GpuProfiler, GpuProfilerQuery, GpuProfilerSettings};

use super::loss::device_error;
use crate::Result;
use crate::profile::{GpuTimeline, PassTime, Stage};

pub(super) struct PassTimer {
    queue: wgpu::Queue,
    profiler: GpuProfiler,
    /// By the name of a pass, which is all that the profiler gives back.
    stages: Mutex<HashMap<String, Stage>>,
    timeline: GpuTimeline,
    /// Of finished frames, the oldest first.
    times: VecDeque<Vec<PassTime>>,
    /// On Metal, a timestamp that is resolved in its own command buffer can be zero, or that of an earlier frame. So
    /// there they are resolved in one of their own, on this device.
    resolves_on: Option<wgpu::Device>,
    /// When the last frame that had times began.
    last_start: f64,
}

impl PassTimer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let settings = GpuProfilerSettings {
            enable_debug_groups: false,
            max_num_pending_frames: GpuTimeline::PENDING_FRAMES,
            ..Default::default()
        };
        let is_metal = cfg!(target_vendor = "apple") && device.adapter_info().backend == wgpu::Backend::Metal;
        Ok(Self {
            queue: queue.clone(),
            profiler: GpuProfiler::new(device, settings).map_err(device_error)?,
            stages: Mutex::default(),
            timeline: GpuTimeline::default(),
            times: VecDeque::new(),
            resolves_on: is_metal.then(|| device.clone()),
            last_start: 0.0,
        })
    }

    pub fn begin_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        name: &str,
    ) -> GpuProfilerQuery {
        self.stages.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into(), stage);
        self.profiler.begin_pass_query(name, encoder)
    }

    pub fn end_pass(&self, encoder: &mut wgpu::CommandEncoder, query: GpuProfilerQuery) {
        self.profiler.end_query(encoder, query);
    }

    pub fn end_encoder(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.resolves_on.is_none() {
            self.profiler.resolve_queries(encoder);
        }
        self.timeline.recorded();
    }

    /// The frame's encoders have been submitted.
    pub fn end_frame(&mut self) -> Result<()> {
        // Profilers get the passes even of a host that never asks for them.
        while let Some(times) = self.finished() {
            self.times.drain(..(self.times.len() + 1).saturating_sub(GpuTimeline::PENDING_FRAMES));
            self.times.push_back(times);
        }
        if let Some(device) = &self.resolves_on {
            let mut encoder = device.create_command_encoder(&Default::default());
            self.profiler.resolve_queries(&mut encoder);
            self.queue.submit([encoder.finish()]);
        }
        self.profiler.end_frame().map_err(device_error)?;
        self.timeline.end_frame();
        Ok(())
    }

    /// The oldest frame that had finished when the last one ended.
    pub fn kept(&mut self) -> Option<Vec<PassTime>> {
        self.times.pop_front()
    }

    /// The oldest frame that has finished since. The device must not be lost, or the profiler panics.
    pub fn finished(&mut self) -> Option<Vec<PassTime>> {
        let passes = self.profiler.process_finished_frame(self.queue.get_timestamp_period())?;
        let stages = self.stages.get_mut().unwrap_or_else(PoisonError::into_inner);
        let timed = passes.into_iter().filter_map(|pass| {
            Some(PassTime { stage: *stages.get(&pass.label)?, name: pass.label, seconds: pass.time? })
        });
        let times = believable(timed.collect(), &mut self.last_start);
        self.timeline.finished(&times);
        Some(times)
    }
}

/// Leaves out the passes whose times are zero, run backwards, or are from before the last frame began.
fn believable(mut passes: Vec<PassTime>, last_start: &mut f64) -> Vec<PassTime> {
    passes.retain(|pass| {
        pass.seconds.start > 0.0
            && pass.seconds.start >= *last_start
            && pass.seconds.end >= pass.seconds.start
    });
    // If none is left the clock may have started again, so the next frame is not held against it.
    *last_start = passes.iter().map(|pass| pass.seconds.start).reduce(f64::min).unwrap_or(0.0);
    passes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_and_stale_times_are_left_out() {
        let mut last_start = 0.0;
        let mut kept = |frame: &[std::ops::Range<f64>]| {
            let passes = frame.iter().map(|seconds| PassTime {
                name: String::new(),
                stage: Stage::Other,
                seconds: seconds.clone(),
            });
            Vec::from_iter(
                believable(passes.collect(), &mut last_start).iter().map(|pass| pass.seconds.start),
            )
        };
        assert_eq!(kept(&[5.0..6.0, 0.0..0.0, 6.0..0.0]), [5.0]);
        assert_eq!(kept(&[7.0..8.0, 3.0..4.0]), [7.0]);
        assert_eq!(kept(&[1.0..2.0, 2.0..3.0]), [0.0; 0]);
        assert_eq!(kept(&[3.0..4.0, 4.0..5.0]), [3.0, 4.0]);
    }

    #[test]
    fn times_arrive_when_they_are_resolved_in_a_command_buffer_of_their_own() {
        let Some(gpu) = crate::test_support::test_gpu(&Default::default()) else { return };
        let mut timer = PassTimer::new(&gpu.device, &gpu.queue).unwrap();
        timer.resolves_on = Some(gpu.device.clone());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let query = timer.begin_pass(&mut encoder, Stage::Other, "empty");
        let timestamp_writes = query.compute_pass_timestamp_writes();
        drop(encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }));
        timer.end_pass(&mut encoder, query);
        timer.end_encoder(&mut encoder);
        gpu.queue.submit([encoder.finish()]);
        timer.end_frame().unwrap();
        gpu.wait().unwrap();
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        assert_eq!(timer.finished().unwrap().len(), usize::from(has_timestamps));
    }
}
