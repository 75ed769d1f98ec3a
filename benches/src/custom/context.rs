//! What a user's workload is told of its case, and its way to the GPU.

use throng::embed::{Gpu, wgpu};
use throng::{Error, Path, Result};

use crate::device::{Device, Frame};
use crate::resources::Resources;
use crate::workload::Case;

/// The case that a [`Benchmark`](crate::Benchmark) runs, and on the `gpu` path its device.
pub struct Context {
    path: Path,
    count: usize,
    seed: u64,
    /// The passes that are recorded and not yet submitted.
    encoder: Option<wgpu::CommandEncoder>,
    device: Option<Device>,
}

fn not_on_gpu() -> Error {
    Error::Invalid("only the gpu path has a device".into())
}

impl Context {
    pub(super) fn new(case: &Case, resources: &Resources) -> Result<Self> {
        let device = (case.path == Path::Gpu).then(|| resources.device()).transpose()?;
        Ok(Self { path: case.path, count: case.fit(1)?, seed: case.seed, encoder: None, device })
    }

    /// One of [`Benchmark::PATHS`](crate::Benchmark::PATHS).
    pub fn path(&self) -> Path {
        self.path
    }

    /// The number of agents: at least one.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The count, once it is known that memory holds it at `bytes_each`.
    ///
    /// # Errors
    /// If it does not. `--budget` takes this error for the end of its search.
    pub fn count_if_it_fits(&self, bytes_each: usize) -> Result<usize> {
        throng_demos::system::memory::check("agents", self.count as u64, bytes_each as u64)
            .map(|()| self.count)
    }

    /// Refuses a count of over `most`, such as what one dispatch or one buffer takes.
    ///
    /// # Errors
    /// If it is. `--budget` takes this error too for the end of its search.
    pub fn check_count(&self, most: usize) -> Result<()> {
        if self.count > most {
            let count = self.count;
            return Err(Error::Invalid(format!("{count} agents do not fit; the most that fit is {most}")));
        }
        Ok(())
    }

    /// The value of `--seed`.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The device and its queue. What fails on them ends the case with an error.
    ///
    /// # Errors
    /// On a CPU path.
    pub fn gpu(&self) -> Result<&Gpu> {
        self.device.as_ref().map(|device| &device.gpu).ok_or_else(not_on_gpu)
    }

    /// Records a compute pass, which is submitted when the calling method returns. A frame's passes make up its GPU time.
    ///
    /// # Errors
    /// On a CPU path.
    pub fn compute_pass(
        &mut self,
        name: &str,
        record: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) -> Result<()> {
        let device = self.device.as_ref().ok_or_else(not_on_gpu)?;
        let encoder = self.encoder.get_or_insert_with(|| device.encoder());
        device.context.compute_pass(encoder, throng::profile::Stage::Other, name, record);
        Ok(())
    }

    /// Waits for the passes so far, and fetches a whole buffer, which needs the usage `COPY_SRC`.
    ///
    /// # Errors
    /// On a CPU path, or if the device fails.
    pub fn read<T: bytemuck::Pod>(&mut self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        self.finish()?;
        self.device.as_ref().ok_or_else(not_on_gpu)?.context.read(buffer, 0..buffer.size())
    }

    /// Submits the passes, and waits for all that the queue was given.
    pub(super) fn finish(&mut self) -> Result<Frame> {
        let Some(device) = &mut self.device else { return Ok(Frame::default()) };
        let encoder = self.encoder.take().unwrap_or_else(|| device.encoder());
        device.submit(encoder)
    }
}
