//! A borrowed device, with the bookkeeping that every pass shares: traffic and timestamps.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Pod;
use wgpu::util::DeviceExt;

use super::heights::GpuHeights;
use super::loss::{LossProbe, device_error};
use super::times::PassTimer;
use super::uniforms::Uniforms;
use crate::Result;
use crate::navigation::HeightMap;
use crate::profile::{PassTime, Stage, plot};

/// No binding is made larger than this even where the device allows it, so that byte offsets fit
/// 32 bits and a dispatch over one binding stays far below the systems' GPU timeouts.
const LARGEST_BINDING: u64 = 1 << 30;

static SERIALS: AtomicU64 = AtomicU64::new(0);

/// What the engine asked of the device in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes written to existing buffers from the CPU.
    pub uploaded_bytes: u64,
    /// Compute dispatches.
    pub dispatches: u64,
    /// Draw calls.
    pub draws: u64,
}

/// The device and queue of a host.
pub struct Context {
    /// The host's device.
    pub device: wgpu::Device,
    /// The host's queue. The engine writes buffers through it and, in a frame, submits only on Metal, to resolve timestamps.
    pub queue: wgpu::Queue,
    loss_probe: LossProbe,
    /// Tells it from every other.
    pub(crate) serial: u64,
    timer: PassTimer,
    pub(super) uniforms: Uniforms,
    /// Those of a flat ground, and those of the last map that was asked for.
    heights: Mutex<[Option<GpuHeights>; 2]>,
    uploaded_bytes: AtomicU64,
    dispatches: AtomicU64,
    draws: AtomicU64,
}

impl Context {
    /// Borrows a device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            loss_probe: LossProbe::new(device)?,
            serial: SERIALS.fetch_add(1, Relaxed),
            timer: PassTimer::new(device, queue)?,
            uniforms: Uniforms::of(device),
            heights: Mutex::default(),
            uploaded_bytes: AtomicU64::new(0),
            dispatches: AtomicU64::new(0),
            draws: AtomicU64::new(0),
        })
    }

    /// A map on the device, or without one a flat ground.
    pub(crate) fn heights(&self, map: Option<&HeightMap>) -> GpuHeights {
        let mut both = self.heights.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let kept = &mut both[usize::from(map.is_some())];
        kept.take_if(|kept| !kept.is_of(map));
        kept.get_or_insert_with(|| GpuHeights::new(&self.device, &self.queue, map)).clone()
    }

    /// The most bytes to put in one storage buffer.
    pub fn binding_bytes(&self) -> u64 {
        Self::binding_bytes_of(&self.device)
    }

    pub(crate) fn binding_bytes_of(device: &wgpu::Device) -> u64 {
        let limits = device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(LARGEST_BINDING)
    }

    /// The most items to put in one storage buffer.
    pub(crate) fn most<T>(&self) -> usize {
        self.binding_bytes() as usize / 256 * 256 / size_of::<T>()
    }

    /// Runs `work`, and turns what wgpu reports meanwhile (a failed allocation, say) into an error.
    ///
    /// A browser reports only later, and no frame may wait for that. There the device's owner gets the error.
    pub fn guard<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if cfg!(target_family = "wasm") {
            return work();
        }
        let filters =
            [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| device.push_error_scope(filter));
        let result = work();
        // Innermost first. A failed allocation causes validation errors, so it is the one to tell.
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        let Some(error) = errors.into_iter().next() else { return result };
        // All that a lost device makes is invalid, and wgpu tells only of that.
        LossProbe::new(device).and(Err(device_error(error)))
    }

    /// A zeroed buffer that can also be copied to and from. It is never empty, so it always binds.
    pub fn buffer(&self, label: &str, bytes: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes.max(1).next_multiple_of(256),
            usage: self.uniforms.usage(usage) | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// As [`buffer`](Self::buffer), holding `contents`.
    pub fn buffer_with<T: Pod>(
        &self,
        label: &str,
        contents: &[T],
        usage: wgpu::BufferUsages,
    ) -> wgpu::Buffer {
        let buffer = self.buffer(label, size_of_val(contents) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    /// A texture holding `levels`: its mip levels, one after the other.
    pub(crate) fn texture_with(
        &self,
        descriptor: &wgpu::TextureDescriptor<'_>,
        levels: &[u8],
    ) -> wgpu::Texture {
        self.device.create_texture_with_data(
            &self.queue,
            descriptor,
            wgpu::util::TextureDataOrder::LayerMajor,
            levels,
        )
    }

    /// Copies a range of bytes back, blocking until the queue is idle. For tools, never in a frame.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer, bytes: Range<u64>) -> Result<Vec<T>> {
        let size = bytes.end - bytes.start;
        if size == 0 {
            return Ok(Vec::new());
        }
        Self::guard(&self.device, || {
            let staging = self.read_buffer(size);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, bytes.start, &staging, 0, size);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| {});
            self.queue.submit([encoder.finish()]);
            self.wait()?;
            Ok(bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).map_err(device_error)?))
        })
    }

    /// Blocks until all submitted work is done.
    pub(crate) fn wait(&self) -> Result<()> {
        super::waiting::wait(&self.device, &self.queue, None)
    }

    /// A buffer that the GPU copies to and the CPU maps.
    pub(crate) fn read_buffer(&self, bytes: u64) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size: bytes,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Records a timed compute pass.
    pub fn compute_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        name: &str,
        record: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) {
        let query = self.timer.begin_pass(encoder, stage, name);
        let timestamp_writes = query.compute_pass_timestamp_writes();
        record(
            &mut encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes }),
        );
        self.timer.end_pass(encoder, query);
    }

    /// Records a timed render pass, named by its label.
    pub(crate) fn render_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        descriptor: wgpu::RenderPassDescriptor<'_>,
        record: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let query = self.timer.begin_pass(encoder, stage, descriptor.label.unwrap_or_default());
        let timestamp_writes = query.render_pass_timestamp_writes();
        record(
            &mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor { timestamp_writes, ..descriptor }),
        );
        self.timer.end_pass(encoder, query);
    }

    /// Must follow the last pass of an encoder, or its timestamps are lost.
    pub fn resolve_times(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.timer.end_encoder(encoder);
    }

    /// Fails if the device is lost.
    pub(crate) fn check_device(&self) -> Result<()> {
        self.loss_probe.check()
    }

    /// Closes a frame whose encoders have been submitted, and returns its traffic.
    pub fn end_frame(&mut self) -> Result<Traffic> {
        self.loss_probe.check()?;
        self.timer.end_frame()?;
        let traffic = self.traffic();
        plot!("uploaded bytes", traffic.uploaded_bytes);
        plot!("dispatches", traffic.dispatches);
        plot!("draw calls", traffic.draws);
        for counter in [&self.uploaded_bytes, &self.dispatches, &self.draws] {
            counter.store(0, Relaxed);
        }
        Ok(traffic)
    }

    /// The traffic of the open frame.
    pub fn traffic(&self) -> Traffic {
        Traffic {
            uploaded_bytes: self.uploaded_bytes.load(Relaxed),
            dispatches: self.dispatches.load(Relaxed),
            draws: self.draws.load(Relaxed),
        }
    }

    /// The passes of the oldest closed frame, once a poll of the device has found it finished.
    ///
    /// The list is empty where timestamps are missing, or advertised but zero as on some Metal devices.
    pub fn take_times(&mut self) -> Option<Vec<PassTime>> {
        self.timer.kept().or_else(|| self.loss_probe.check().ok().and_then(|()| self.timer.finished()))
    }

    pub(super) fn count_upload(&self, bytes: usize) {
        self.uploaded_bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub(crate) fn count_dispatch(&self) {
        self.dispatches.fetch_add(1, Relaxed);
    }

    pub(crate) fn count_draw(&self) {
        self.draws.fetch_add(1, Relaxed);
    }

    /// Bounds are checked as usual. Loops get no guard against running for ever, which would cost a
    /// counter in each and keep it from being unrolled.
    pub(crate) fn shader(&self, shader: throng_shaders::Shader) -> wgpu::ShaderModule {
        self.printed_shader(shader.name, shader.source)
    }

    /// The same for one of them to which the engine has added formulas. Those have no loops.
    #[allow(unsafe_code)]
    pub(crate) fn printed_shader(&self, name: &str, source: &str) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(name),
            source: wgpu::ShaderSource::Wgsl(self.uniforms.shader(source)),
        };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
        // SAFETY: these are the engine's own shaders, in which every loop counts to an integer, halves a
        // range, or climbs joints whose parents precede them.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }
}

/// Whether a device is lost.
pub(crate) fn is_lost(device: &wgpu::Device) -> bool {
    Context::guard(device, || LossProbe::new(device).map(drop)).is_err()
}
