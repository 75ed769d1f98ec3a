//! Choosing an adapter and opening a device on it, for hosts that have none yet.

use std::sync::{Arc, Mutex, PoisonError};

use super::loss::{device_error, lost};
use super::waiting::{block_on, wait};
use crate::{Error, Result};

/// With these the compute rasteriser takes one pass, and otherwise two.
pub(crate) const ATOMICS_64: wgpu::Features =
    wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX);

/// The features and limits that the engine would like of a device on `adapter`.
///
/// It needs none of them: it runs on WebGPU's defaults, in more chunks and without GPU times.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("throng"),
        required_features: adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | ATOMICS_64),
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

/// Which device [`Gpu::open`] should make.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GpuOptions {
    /// Part of the adapter's name, in any letter case. By default a discrete GPU is preferred.
    pub adapter: Option<String>,
    /// Holds the device to WebGPU's default limits.
    pub webgpu_limits: bool,
}

/// An open device. Its failures become error values, where wgpu's default is to panic.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// For making surfaces.
    pub instance: wgpu::Instance,
    /// What the device runs on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    failure: Arc<Mutex<Option<Error>>>,
}

impl Gpu {
    /// Opens a device.
    ///
    /// # Errors
    /// [`Error::NoAdapter`] if none matches, [`Error::Device`] if it will not open.
    pub fn open(options: &GpuOptions) -> Result<Self> {
        Self::open_on(instance(), None, options)
    }

    /// The same, but prefers an adapter that can present to `window`. In a laptop with two GPUs, only one may.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_for_window<'window>(
        window: impl Into<wgpu::SurfaceTarget<'window>>,
        options: &GpuOptions,
    ) -> Result<Self> {
        let instance = instance();
        let surface = instance.create_surface(window).ok();
        Self::open_on(instance, surface.as_ref(), options)
    }

    pub(crate) fn open_on(
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        options: &GpuOptions,
    ) -> Result<Self> {
        let mut adapters = ranked_adapters(&instance);
        adapters.sort_by_key(|adapter| surface.is_some_and(|surface| !adapter.is_surface_supported(surface)));
        let adapter = choose(adapters, options.adapter.as_deref())?;
        let mut descriptor = device_descriptor(&adapter);
        if options.webgpu_limits {
            descriptor.required_limits = wgpu::Limits::default();
        }
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(device_error)?;

        let failure = Arc::new(Mutex::new(None));
        let shared = Arc::clone(&failure);
        let record = move |error: Error| {
            shared.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        };
        let on_error = record.clone();
        device.on_uncaptured_error(Arc::new(move |error| on_error(device_error(error))));
        device.set_device_lost_callback(move |_, why| {
            record(if why.is_empty() {
                lost()
            } else {
                device_error(format_args!("the device was lost: {why}"))
            })
        });
        Ok(Self { instance, adapter, device, queue, failure })
    }

    /// Whether the adapter is a program on the CPU, whose times say nothing about real GPUs.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The bytes of a graphics card's own memory. `None` if the adapter shares the system's, or does not say.
    pub fn own_memory(&self) -> Option<u64> {
        super::memory::own_memory(&self.adapter)
    }

    /// Returns the first failure that the device has reported, if any.
    pub fn check(&self) -> Result<()> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone().map_or(Ok(()), Err)
    }

    /// Blocks until all submitted work is done, then does as [`check`](Self::check).
    pub fn wait(&self) -> Result<()> {
        self.wait_until(None)
    }

    /// The same for the work up to one submission, which is how a host limits its frames in flight.
    pub fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.wait_until(Some(submission))
    }

    fn wait_until(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let polled = wait(&self.device, &self.queue, submission);
        self.check().and(polled)
    }
}

/// Every adapter of the back ends that `WGPU_BACKEND` allows, the preferred one first.
pub fn adapters() -> Vec<wgpu::Adapter> {
    ranked_adapters(&instance())
}

pub(crate) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

fn ranked_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    // A browser shows one adapter, which it chooses by what is asked of it.
    if cfg!(target_family = "wasm") {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        return Vec::from_iter(block_on(instance.request_adapter(&wanted)));
    }
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

fn choose(mut adapters: Vec<wgpu::Adapter>, name: Option<&str>) -> Result<wgpu::Adapter> {
    if adapters.is_empty() {
        let advice = if cfg!(target_os = "linux") {
            "install your GPU's Vulkan driver, or a software one (Debian, Ubuntu: apt install mesa-vulkan-drivers)"
        } else if cfg!(target_family = "wasm") {
            "use a browser that has WebGPU"
        } else {
            "install your GPU's current driver"
        };
        return Err(Error::NoAdapter(format!("no graphics adapter was found; {advice}")));
    }
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let wanted = name.unwrap_or_default();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => Err(Error::NoAdapter(format!(
            "no adapter's name contains {wanted:?}; there are: {}",
            names.join(", ")
        ))),
    }
}
