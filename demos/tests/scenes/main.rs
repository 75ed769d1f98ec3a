//! The scenes and the built-in effects, run without a window.

mod crowds;
mod effects;
mod feet;
mod model_viewer;
mod pictures;

use std::sync::atomic::{AtomicUsize, Ordering};

use throng::embed::Gpu;
use throng_demos::canvas::Offscreen;
use throng_demos::scene::{Scene, SceneOptions};
use throng_demos::scenes;
use throng_demos::system::workers;

fn gpu() -> Option<Gpu> {
    throng::test_support::test_gpu(&Default::default())
}

/// Checks each of `cases`, on a thread for each core. Each thread has its own device, since a software
/// adapter compiles shaders and shades vertices on one thread a device.
fn for_each_case<T: Sync>(cases: &[T], check: impl Fn(Option<&Gpu>, &T) + Sync) {
    let next = AtomicUsize::new(0);
    let work = || {
        let gpu = gpu();
        while let Some(case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
            check(gpu.as_ref(), case);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..workers::cores().min(cases.len()) {
            scope.spawn(work);
        }
        work();
    });
}

fn small(agents: usize, particles: usize) -> SceneOptions {
    let mut options = SceneOptions {
        agents: Some(agents),
        particles: Some(particles),
        size: [320, 180],
        ..Default::default()
    };
    options.render.shadow_map_size = 512;
    options.picture.shading = Some(throng::embed::Shading::Matt);
    options.picture.cascades = Some(1);
    options.picture.bloom = Some(false);
    options
}

fn build(name: &str, options: &SceneOptions) -> Scene {
    Scene::new(scenes::find(name).unwrap(), options).unwrap()
}

fn host(gpu: &Gpu, scene: &str, options: &SceneOptions) -> Offscreen {
    Offscreen::new(build(scene, options), Some(gpu), options.size, Some(1)).unwrap()
}
