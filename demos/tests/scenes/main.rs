//! The scenes and the built-in effects, run without a window.

mod crowds;
mod effects;
mod feet;
mod model_viewer;
mod pictures;

use throng::embed::Gpu;
use throng_demos::canvas::Offscreen;
use throng_demos::scene::{Scene, SceneOptions};
use throng_demos::scenes;

fn gpu() -> Option<Gpu> {
    throng::test_support::test_gpu(&Default::default())
}

fn small(agents: usize, particles: usize) -> SceneOptions {
    let mut options = SceneOptions {
        agents: Some(agents),
        particles: Some(particles),
        size: [320, 180],
        ..Default::default()
    };
    options.render.shadow_map_size = 512;
    options
}

fn build(name: &str, options: &SceneOptions) -> Scene {
    Scene::new(scenes::find(name).unwrap(), options).unwrap()
}

fn host(gpu: &Gpu, scene: &str, options: &SceneOptions) -> Offscreen {
    Offscreen::new(build(scene, options), Some(gpu), options.size, Some(1)).unwrap()
}
