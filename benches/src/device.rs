//! One workload's use of the GPU: its frames, allocations and transfers.

use std::time::Duration;

use throng::Result;
use throng::embed::{Gpu, Traffic, wgpu};
use throng::internal::Context;
use throng::profile::{PassTime, zone};
use web_time::Instant;

/// What the GPU did in a frame. The default suits a frame without it.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Empty without timestamps.
    pub passes: Vec<PassTime>,
    /// `None` if the GPU took no part.
    pub traffic: Option<Traffic>,
}

/// The GPU, as one workload uses it.
pub struct Device {
    /// The device itself.
    pub gpu: Gpu,
    /// What the engine's kernels take.
    pub context: Context,
}

impl Device {
    /// Runs `make`, and turns a failed allocation in it into an error.
    pub fn allocate<T>(&self, make: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
        Context::guard(&self.gpu.device, || make(&self.context))
    }

    /// Records, submits and waits for one frame.
    pub fn frame(
        &mut self,
        record: impl FnOnce(&Context, &mut wgpu::CommandEncoder) -> Result<()>,
    ) -> Result<Frame> {
        let encoder = {
            zone!("encode");
            let mut encoder = self.encoder();
            record(&self.context, &mut encoder)?;
            encoder
        };
        self.submit(encoder)
    }

    /// An empty encoder.
    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.gpu.device.create_command_encoder(&Default::default())
    }

    /// Submits what was recorded as one frame, and waits for it.
    pub fn submit(&mut self, mut encoder: wgpu::CommandEncoder) -> Result<Frame> {
        let traffic = {
            zone!("submit");
            self.context.resolve_times(&mut encoder);
            self.gpu.queue.submit([encoder.finish()]);
            self.context.end_frame()?
        };
        zone!("wait for GPU");
        self.gpu.wait()?;
        Ok(Frame { passes: self.context.take_times().unwrap_or_default(), traffic: Some(traffic) })
    }

    /// The median time of three runs of an upload or a read-back, each until it is complete.
    pub fn time_transfer(&mut self, mut transfer: impl FnMut(&Context) -> Result<()>) -> Result<Duration> {
        let mut times = [Duration::ZERO; 3];
        for time in &mut times {
            let start = Instant::now();
            self.frame(|context, _| transfer(context))?;
            *time = start.elapsed();
        }
        times.sort();
        Ok(times[1])
    }
}

impl Drop for Device {
    /// Lets wgpu free the last case's buffers before the next allocates its own.
    fn drop(&mut self) {
        self.gpu.queue.submit([]);
        let _ = self.gpu.wait();
    }
}
