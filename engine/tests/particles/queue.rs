//! Steps that wait for a renderer on the GPU path.

use throng::Simulation;
use throng::embed::{Camera, Pen, RenderOptions, Renderer, TargetFormat, wgpu};
use throng::glam::{Mat4, Vec3, Vec4};
use throng::hecs::World;

use crate::*;

const SPARKS: &str = "name = 'a'\ncapacity = 100\nrate = 150\nlifetime = [0.2, 0.9]\nspeed = 2\nforces = [{ kind = 'gravity' }]
    [[emitter]]\ncapacity = 100\nlifetime = 0.3\nspeed = 1\nparent = { name = 'a' }";

/// A simulation on the GPU path, and the same on `scalar`.
struct Game {
    gpu: Gpu,
    renderer: Renderer,
    world: World,
    simulations: [Simulation; 2],
}

impl Game {
    fn new() -> Option<Self> {
        let gpu = GPU.as_ref()?;
        let simulations = [Path::Gpu, Path::Scalar].map(|path| Simulation::new(settings(path)));
        Some(Self { gpu: gpu.clone(), renderer: renderer(gpu), world: World::new(), simulations })
    }

    fn spawn(&mut self) {
        self.world.spawn((Emitter::new(effect(SPARKS)),));
    }

    fn step(&mut self, steps: u32) {
        for simulation in &mut self.simulations {
            (0..steps).for_each(|_| simulation.step(&mut self.world, 0.02).unwrap());
        }
    }

    fn prepare(&mut self) -> (throng::Result<()>, wgpu::CommandEncoder) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let camera = Camera::new(Mat4::IDENTITY, Mat4::IDENTITY, [16; 2]);
        (self.renderer.prepare(&mut self.simulations[0], &camera, &mut encoder), encoder)
    }

    fn frame(&mut self) {
        let (outcome, encoder) = self.prepare();
        outcome.unwrap();
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn particles(&self, entity: Entity, emitter: usize) -> [Vec<Particle>; 2] {
        self.simulations.each_ref().map(|simulation| simulation.particles(entity, emitter).unwrap().collect())
    }

    #[track_caller]
    fn assert_whole(&mut self) {
        self.renderer.read_particles(&mut self.simulations[0]).unwrap();
        assert_eq!(self.simulations[0].particle_tally(), self.simulations[1].particle_tally());
        for (entity, emitter) in self.world.iter().flat_map(|row| [(row.entity(), 0), (row.entity(), 1)]) {
            let [found, expected] = self.particles(entity, emitter);
            assert!(!expected.is_empty());
            assert_alike(&expected, &found, 1e-4, "queued steps");
        }
    }
}

fn renderer(gpu: &Gpu) -> Renderer {
    let format = TargetFormat::new(wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float);
    Renderer::new(&gpu.device, &gpu.queue, format, RenderOptions::default()).unwrap()
}

#[test]
fn thousands_of_steps_without_a_frame_all_run() {
    let Some(mut game) = Game::new() else { return };
    // They live through all the steps, so each one that is lost would leave them 2 mm short.
    let effect = effect("capacity = 100\nrate = 1\nlifetime = 100\nvelocity = [0.1, 0, 0]");
    let entities = [0; 2].map(|_| {
        let entity = game.world.spawn((Emitter::new(effect.clone()),));
        game.step(2048);
        entity
    });
    game.frame();
    game.renderer.read_particles(&mut game.simulations[0]).unwrap();
    for (entity, count) in entities.into_iter().zip([82, 41]) {
        let [found, expected] = game.particles(entity, 0);
        assert_eq!(expected.len(), count);
        assert_alike(&expected, &found, 1e-4, "queued steps");
    }
}

#[test]
fn reading_runs_the_steps_that_no_frame_has() {
    let Some(mut game) = Game::new() else { return };
    game.spawn();
    for _ in 0..2 {
        game.step(30);
        let entity = game.world.iter().next().unwrap().entity();
        assert!(game.simulations[0].particles(entity, 0).is_err());
        game.assert_whole();
        game.frame();
    }
}

#[test]
fn particles_outlast_their_renderer_and_its_device() {
    let Some(mut game) = Game::new() else { return };
    let other = throng::test_support::test_gpu(&GpuOptions::default()).unwrap();
    let first = game.gpu.clone();
    game.spawn();
    for gpu in [&first, &first, &other, &first] {
        game.gpu = gpu.clone();
        game.renderer = renderer(gpu);
        game.step(10);
        game.frame();
        // The next renderer inherits the steps of a dropped frame too.
        game.step(2);
        game.prepare().0.unwrap();
    }
    game.assert_whole();
}

#[test]
fn one_renderer_takes_turns_with_two_simulations() {
    let Some(mut game) = Game::new() else { return };
    game.spawn();
    for _ in 0..3 {
        game.step(10);
        for _ in 0..2 {
            game.frame();
            game.simulations.reverse();
        }
    }
    game.assert_whole();
}

#[test]
fn a_frame_that_fails_loses_no_particle() {
    let Some(mut game) = Game::new() else { return };
    game.spawn();
    game.step(30);
    game.frame();
    for is_submitted in [false, true] {
        game.step(3);
        // After the particles' steps are recorded, more lines are found than one buffer holds.
        (0..2_800_000).for_each(|_| game.renderer.lines.dot(Pen::new(Vec4::ONE, 1.0), Vec3::ZERO));
        let (outcome, encoder) = game.prepare();
        assert!(outcome.unwrap_err().to_string().contains("lines"));
        game.gpu.queue.submit(is_submitted.then_some(encoder).map(wgpu::CommandEncoder::finish));
        game.renderer.lines.clear();
        game.step(3);
        game.frame();
        game.assert_whole();
    }
}

#[test]
fn a_frame_that_is_never_submitted_loses_no_step() {
    let Some(mut game) = Game::new() else { return };
    for _ in 0..3 {
        // The buffers are made or grown in the frame that is dropped.
        game.spawn();
        game.step(10);
        game.prepare().0.unwrap();
        game.step(10);
        game.frame();
    }
    game.step(5);
    game.prepare().0.unwrap();
    game.assert_whole();
}
