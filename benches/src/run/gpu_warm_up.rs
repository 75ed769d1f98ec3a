//! Brings a GPU up to its working clock.
//!
//! A card idles at a fraction of it while a case is set up, and a few short frames do not rouse it.

use std::time::Duration;

use throng::Result;
use throng::embed::wgpu;
use throng::internal::{Binding, Groups, Kernel};
use web_time::Instant;

use crate::resources::Resources;
use crate::workload::Case;

const BUSY: Duration = Duration::from_millis(250);
/// Workgroups of the shader's default 256 threads, which take sixteen bytes each.
const GROUPS: u32 = 4096;
const DISPATCHES: usize = 64;

/// Keeps a hardware adapter busy for a while, if `case` uses one. The case's own state is not touched.
pub(super) fn warm_up_gpu(case: &Case, resources: &Resources) -> Result<()> {
    if case.needs_gpu() && !resources.gpu()?.is_software() { keep_busy(resources) } else { Ok(()) }
}

fn keep_busy(resources: &Resources) -> Result<()> {
    let mut device = resources.device()?;
    let kernel = Kernel::new(&device.context, throng_shaders::BANDWIDTH, "bandwidth", &[Binding::Write], &[]);
    let bytes = u64::from(GROUPS) * 256 * 16;
    let buffer =
        device.allocate(|context| Ok(context.buffer("words", bytes, wgpu::BufferUsages::STORAGE)))?;
    let bound = kernel.bind(&device.context, &[&buffer]);
    let start = Instant::now();
    while start.elapsed() < BUSY {
        device.frame(|context, encoder| {
            context.compute_pass(encoder, throng::profile::Stage::Other, "wake", |pass| {
                (0..DISPATCHES).for_each(|_| kernel.dispatch(context, pass, &bound, Groups::Count(GROUPS)));
            });
            Ok(())
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_device_accepts_the_work() {
        if throng::test_support::test_gpu(&Default::default()).is_some() {
            let resources = Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap();
            assert!(keep_busy(&resources).is_ok());
            assert!(resources.gpu().unwrap().check().is_ok());
        }
    }
}
