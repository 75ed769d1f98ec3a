//! Times passes with the device's timestamps.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use wgpu_profiler::{GpuProfiler, GpuProfilerQuery, GpuProfilerSettings, GpuTimerQueryResult};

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
    /// Only on Metal.
    late: Option<LateResolving>,
}

/// On Metal, a timestamp that is resolved before its frame has finished can be zero, or that of an earlier frame. So there
/// each frame has a profiler of its own, which is resolved afterwards.
struct LateResolving {
    device: wgpu::Device,
    /// The oldest first, each with whether its frame has finished.
    running: VecDeque<(GpuProfiler, Arc<AtomicBool>)>,
    resolving: VecDeque<GpuProfiler>,
    spare: Vec<GpuProfiler>,
    /// When the passes of the last frame began.
    last_starts: Vec<f64>,
}

fn new_profiler(device: &wgpu::Device) -> Result<GpuProfiler> {
    let settings = GpuProfilerSettings {
        enable_debug_groups: false,
        max_num_pending_frames: GpuTimeline::PENDING_FRAMES,
        ..Default::default()
    };
    GpuProfiler::new(device, settings).map_err(device_error)
}

impl LateResolving {
    fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            running: VecDeque::new(),
            resolving: VecDeque::new(),
            spare: Vec::new(),
            last_starts: Vec::new(),
        }
    }

    /// Takes the profiler of a frame that has been submitted, and leaves another in its place.
    fn end_frame(&mut self, queue: &wgpu::Queue, profiler: &mut GpuProfiler) -> Result<()> {
        let next = self.spare.pop().map_or_else(|| new_profiler(&self.device), Ok)?;
        let has_finished = Arc::new(AtomicBool::new(false));
        // As the profiler does, it gives up the newest frame if too many wait.
        self.running.truncate((GpuTimeline::PENDING_FRAMES - 1).saturating_sub(self.resolving.len()));
        self.running.push_back((std::mem::replace(profiler, next), Arc::clone(&has_finished)));
        queue.on_submitted_work_done(move || has_finished.store(true, Ordering::Release));
        Ok(())
    }

    fn finished(&mut self, queue: &wgpu::Queue) -> Option<Vec<GpuTimerQueryResult>> {
        while let Some((mut profiler, _)) =
            self.running.pop_front_if(|(_, done)| done.load(Ordering::Acquire))
        {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            profiler.resolve_queries(&mut encoder);
            queue.submit([encoder.finish()]);
            self.resolving.extend(profiler.end_frame().ok().map(|()| profiler));
        }
        let passes = self.resolving.front_mut()?.process_finished_frame(queue.get_timestamp_period())?;
        self.spare.extend(self.resolving.pop_front());
        Some(passes)
    }
}

impl PassTimer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let is_metal = cfg!(target_vendor = "apple") && device.adapter_info().backend == wgpu::Backend::Metal;
        Ok(Self {
            queue: queue.clone(),
            profiler: new_profiler(device)?,
            stages: Mutex::default(),
            timeline: GpuTimeline::default(),
            times: VecDeque::new(),
            late: is_metal.then(|| LateResolving::new(device)),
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
        if self.late.is_none() {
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
        match &mut self.late {
            Some(late) => late.end_frame(&self.queue, &mut self.profiler)?,
            None => self.profiler.end_frame().map_err(device_error)?,
        }
        self.timeline.end_frame();
        Ok(())
    }

    /// The oldest frame that had finished when the last one ended.
    pub fn kept(&mut self) -> Option<Vec<PassTime>> {
        self.times.pop_front()
    }

    /// The oldest frame that has finished since. The device must not be lost, or the profiler panics.
    pub fn finished(&mut self) -> Option<Vec<PassTime>> {
        let passes = match &mut self.late {
            Some(late) => late.finished(&self.queue)?,
            None => self.profiler.process_finished_frame(self.queue.get_timestamp_period())?,
        };
        let stages = self.stages.get_mut().unwrap_or_else(PoisonError::into_inner);
        let timed = passes.into_iter().filter_map(|pass| {
            Some(PassTime { stage: *stages.get(&pass.label)?, name: pass.label, seconds: pass.time? })
        });
        let mut times: Vec<_> =
            timed.filter(|pass| pass.seconds.start > 0.0 && pass.seconds.end >= pass.seconds.start).collect();
        if self.late.as_mut().is_some_and(|late| is_stale(&times, &mut late.last_starts)) {
            times.clear();
        }
        self.timeline.finished(&times);
        Some(times)
    }
}

/// Whether a pass began at the very time that one of the last frame did, or before all of those.
fn is_stale(passes: &[PassTime], last_starts: &mut Vec<f64>) -> bool {
    let starts = Vec::from_iter(passes.iter().map(|pass| pass.seconds.start));
    let earliest = last_starts.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let is_stale = starts.iter().any(|start| *start < earliest || last_starts.contains(start));
    *last_starts = starts;
    is_stale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_with_an_earlier_ones_timestamp_is_stale() {
        let mut last_starts = Vec::new();
        let frames = [[5.0, 6.0], [7.0, 6.0], [9.0, 10.0], [11.0, 3.0], [13.0, 14.0]].map(|starts| {
            let pass =
                |start| PassTime { name: String::new(), stage: Stage::Other, seconds: start..start + 1.0 };
            is_stale(&starts.map(pass), &mut last_starts)
        });
        assert_eq!(frames, [false, true, false, true, false]);
    }

    #[test]
    fn times_arrive_when_they_are_resolved_after_their_frame() {
        let Some(gpu) = crate::test_support::test_gpu(&Default::default()) else { return };
        let mut timer = PassTimer::new(&gpu.device, &gpu.queue).unwrap();
        timer.late = Some(LateResolving::new(&gpu.device));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let query = timer.begin_pass(&mut encoder, Stage::Other, "empty");
        let timestamp_writes = query.compute_pass_timestamp_writes();
        drop(encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }));
        timer.end_pass(&mut encoder, query);
        timer.end_encoder(&mut encoder);
        gpu.queue.submit([encoder.finish()]);
        timer.end_frame().unwrap();
        gpu.wait().unwrap();
        let times = timer.finished().or_else(|| gpu.wait().ok().and_then(|()| timer.finished()));
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        assert_eq!(times.unwrap().len(), usize::from(has_timestamps));
    }
}
