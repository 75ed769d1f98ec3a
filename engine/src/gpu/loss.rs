//! A lost device as an error value.

use std::any::Any;
use std::fmt::Display;
use std::panic;

use crate::{Error, Result};

/// wgpu panics when the driver reports the loss within `Device::poll`, and has no other way to wait.
/// This is how the message starts.
const POLL_PANIC: &str = "Error in Device::poll";

/// As `Device::poll`, with a lost device as an error.
#[cfg(not(target_family = "wasm"))]
pub(super) fn poll(device: &wgpu::Device, until: wgpu::PollType) -> Result<()> {
    catch_loss(|| device.poll(until))?.map(drop).map_err(device_error)
}

#[cfg(not(target_family = "wasm"))]
fn catch_loss<T>(poll: impl FnOnce() -> T) -> Result<T> {
    panic::catch_unwind(panic::AssertUnwindSafe(poll)).or_else(|payload| match cause_of(&*payload) {
        Some(cause) => Err(device_error(cause)),
        None => panic::resume_unwind(payload),
    })
}

/// The innermost cause of a panic in `Device::poll`. `None` for any other panic.
fn cause_of(payload: &(dyn Any + Send)) -> Option<&str> {
    payload.downcast_ref::<String>()?.strip_prefix(POLL_PANIC)?.trim_end().lines().next_back()
}

/// What the engine returns where it finds the device lost.
pub(super) fn lost() -> Error {
    Error::Device("the device was lost".into())
}

/// Tells whether a borrowed device is lost, which wgpu reports only to its owner. It is a mapped buffer:
/// a lost device makes none, and wgpu takes away those that it had.
/// A browser does neither at once, so there it finds nothing.
pub(super) struct LossProbe(Option<wgpu::Buffer>);

impl LossProbe {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        if cfg!(target_family = "wasm") {
            return Ok(Self(None));
        }
        let scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let probe = Self(Some(device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("loss probe"),
            size: wgpu::MAP_ALIGNMENT,
            // Any other would be mapped through a staging buffer, which wgpu leaks with a destroyed device.
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        })));
        match pollster::block_on(scope.pop()) {
            Some(error) => Err(device_error(error)),
            None => probe.check().map(|()| probe),
        }
    }

    pub fn check(&self) -> Result<()> {
        self.0.iter().try_for_each(|buffer| buffer.get_mapped_range(..).map(drop).map_err(|_| lost()))
    }
}

/// Keeps the panic that becomes an error from also being printed. The panic hook is the whole
/// program's, so only a program should call this.
pub fn hide_poll_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if cause_of(info.payload()).is_none() {
            usual(info);
        }
    }));
}

pub(super) fn device_error(cause: impl Display) -> Error {
    Error::Device(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_panic_of_a_lost_device_becomes_an_error() {
        let fail = |message: &str| catch_loss(|| panic::resume_unwind(Box::new(message.to_owned())));
        let of_wgpu = "Error in Device::poll: Validation Error\n\nCaused by:\n  Parent device is lost\n";
        assert_eq!(fail(of_wgpu).err(), Some(Error::Device("Parent device is lost".into())));
        assert!(panic::catch_unwind(|| fail("a mistake in a callback").is_err()).is_err());
    }
}
