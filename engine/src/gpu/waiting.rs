//! Blocks until the device has answered.
//!
//! A browser lets no thread block. There the WebAssembly stack is suspended, which needs a caller that was exported
//! with `#[wasm_bindgen(jspi)]`.

#[cfg(not(target_family = "wasm"))]
pub(crate) use pollster::block_on;

use crate::Result;

/// Waits for one submission, or without one for all. The buffers that were to be mapped after them then are.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn wait(
    device: &wgpu::Device,
    _: &wgpu::Queue,
    submission_index: Option<wgpu::SubmissionIndex>,
) -> Result<()> {
    super::loss::poll(device, wgpu::PollType::Wait { submission_index, timeout: None })
}

/// WebGPU can only wait for all submissions.
#[cfg(target_family = "wasm")]
pub(crate) fn wait(_: &wgpu::Device, queue: &wgpu::Queue, _: Option<wgpu::SubmissionIndex>) -> Result<()> {
    let done = js_sys::Promise::new(&mut |resolve, _| {
        queue.on_submitted_work_done(move || drop(resolve.call0(&resolve)));
    });
    suspend(&done)
}

#[cfg(target_family = "wasm")]
pub(crate) fn block_on<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    let output = std::rc::Rc::new(std::cell::Cell::new(None));
    let filled = output.clone();
    let done = js_sys::futures::future_to_promise(async move {
        filled.set(Some(future.await));
        Ok(js_sys::Object::new().into())
    });
    suspend(&done).ok().and(output.take()).expect("the promise is resolved once the output is there")
}

#[cfg(target_family = "wasm")]
#[expect(deprecated, reason = "that is how js-sys marks what it may still change")]
fn suspend(until: &js_sys::Promise) -> Result<()> {
    let outcome = js_sys::futures::jspi_block_on_promise(until);
    outcome.map(drop).map_err(|cause| super::loss::device_error(format_args!("{cause:?}")))
}
