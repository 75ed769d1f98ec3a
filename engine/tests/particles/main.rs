//! Particles on every path: against closed forms, and against each other.
#![cfg(feature = "gpu")]

mod bodies;
mod capacity;
mod collisions;
mod crowd;
mod drawing;
mod edges;
mod emitters;
mod files;
mod formula_mistakes;
mod formulas;
mod host_shader;
mod motion;
mod one_shots;
mod parameters;
mod paths;
mod queue;
mod random_formulas;
mod reloading;
mod runner;
mod subemitters;
mod switching;
mod walls;

use std::sync::LazyLock;

use runner::Runner;
use throng::embed::{Gpu, GpuOptions};
use throng::hecs::Entity;
use throng::particles::{Effect, Particle};
use throng::{Emitter, Path, Settings};

/// Held to WebGPU's default limits.
static GPU: LazyLock<Option<Gpu>> = LazyLock::new(|| {
    let mut options = GpuOptions::default();
    options.webgpu_limits = true;
    throng::test_support::test_gpu(&options)
});

/// The reference first.
fn paths() -> impl Iterator<Item = Path> {
    Path::ALL.into_iter().filter(|path| *path != Path::Gpu || GPU.is_some())
}

fn settings(path: Path) -> Settings {
    let mut settings = Settings::default();
    settings.particle_path = path;
    settings
}

fn runner(path: Path) -> Runner {
    Runner::new(settings(path), GPU.as_ref())
}

/// An effect from the keys of its first emitter, and any further tables.
fn effect(keys: &str) -> Effect {
    Effect::parse(&format!("[[emitter]]\n{keys}")).unwrap()
}

fn run(runner: &mut Runner, steps: u32, seconds: f32) {
    for _ in 0..steps {
        runner.step(seconds).unwrap();
    }
    runner.fetch().unwrap();
}

fn play(path: Path, effect: &Effect, steps: u32, seconds: f32) -> (Runner, Entity) {
    let mut runner = runner(path);
    let entity = runner.spawn(Emitter::new(effect.clone()));
    run(&mut runner, steps, seconds);
    (runner, entity)
}

/// The first emitter's particles, by id.
fn particles(path: Path, effect: &Effect, steps: u32, seconds: f32) -> Vec<Particle> {
    let (runner, entity) = play(path, effect, steps, seconds);
    runner.particles(entity, 0).unwrap()
}

/// The same ids and ages, at most `bound` metres apart.
#[track_caller]
fn assert_alike(expected: &[Particle], found: &[Particle], bound: f32, what: &str) {
    assert_eq!(expected.len(), found.len(), "{what}");
    for (a, b) in expected.iter().zip(found) {
        assert_eq!((a.id, a.age), (b.id, b.age), "{what}");
        assert!(a.position.distance(b.position) <= bound, "{what}: {a:?} against {b:?}");
    }
}
