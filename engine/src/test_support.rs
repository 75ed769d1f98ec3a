//! Helpers for the tests of all Throng's crates. Only their dev-dependencies turn on its feature.

use std::io::Write;
use std::sync::LazyLock;

use crate::gpu::adapter::instance;
use crate::gpu::{Gpu, GpuOptions};
pub use crate::renderer::limit_particle_chunks;
pub use crate::renderer::particles::compiled_particle_programs;

/// The device of a test, or `None` after a visible note that the test is skipped.
///
/// # Panics
/// If there is no adapter though `THRONG_REQUIRE_GPU` is set.
pub fn test_gpu(options: &GpuOptions) -> Option<Gpu> {
    // Drivers and layers can crash when one thread makes an instance while another drops one.
    static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(instance);
    let error = match Gpu::open_on(INSTANCE.clone(), None, options) {
        Ok(gpu) => return Some(gpu),
        Err(error) => error,
    };
    assert!(std::env::var_os("THRONG_REQUIRE_GPU").is_none(), "{error}");
    // Not `eprintln!`, whose output the test harness hides.
    let _ =
        writeln!(std::io::stderr(), "SKIPPED {}: {error}", std::thread::current().name().unwrap_or("a test"));
    None
}
