//! The engine's buffers in a host's hands, and a device that fails.

use throng::embed::{ParticleBatch, RenderOptions, Renderer, TargetFormat, wgpu};
use throng::glam::Vec3;
use throng::internal::Context;
use throng::particles::Effect;
use throng::{Agent, Emitter, Error, Path, Transform};

use crate::host::{Game, Host};

fn sparks() -> Emitter {
    let keys = "capacity = 15000\nrate = 10000\nlifetime = [0.5, 1.5]\nspeed = 2";
    Emitter::new(Effect::parse(&format!("[[emitter]]\n{keys}")).unwrap())
}

#[test]
fn particle_batches_hold_an_entitys_particles_across_chunks() {
    let Some(host) = Host::with_binding(1 << 20) else { return };
    let mut game = Game::new(&host, Path::Simd);
    let context = Context::new(&host.device, &host.queue).unwrap();
    game.renderer.options.draw_particles = false;
    let entities = [0.0, 1.0].map(|x| game.world.spawn((sparks(), Transform::at(Vec3::X * x))));
    assert!(game.frame(1.2).pixels.iter().all(|pixel| *pixel == [0, 0, 255, 255]));

    for (entity, chunks) in entities.into_iter().zip([1, 2]) {
        let batches: Vec<_> = game.renderer.particle_batches(&game.simulation, entity, 0).collect();
        assert_eq!(batches.len(), chunks);
        let mut expected = game.simulation.particles(entity, 0).unwrap();
        for batch in batches {
            let words: Vec<u32> = context.read(batch.buffer, 0..batch.buffer.size()).unwrap();
            for slot in batch.slots.clone() {
                let word = |column: u32| words[(column * batch.stride + slot) as usize];
                let vector =
                    |first: u32| Vec3::from([0, 1, 2].map(|axis| f32::from_bits(word(first + axis))));
                let left = word(6).wrapping_sub(batch.now) as i32;
                if word(6) != 0 && left >= 0 {
                    let particle = expected.next().unwrap();
                    assert_eq!(
                        (vector(0), vector(3), word(7)),
                        (particle.position, particle.velocity, particle.id)
                    );
                    let seconds = f64::from(left) / f64::from(ParticleBatch::UNITS_PER_SECOND);
                    assert!((particle.age + seconds - particle.lifetime).abs() < 1e-5);
                }
            }
        }
        assert_eq!(expected.next(), None);
    }
    assert_eq!(game.renderer.particle_batches(&game.simulation, entities[0], 1).count(), 0);
}

#[test]
fn a_lost_device_is_an_error_and_no_panic() {
    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    let host = Host { device: gpu.device.clone(), queue: gpu.queue.clone() };
    let mut game = Game::new(&host, Path::Gpu);
    game.world.spawn((Agent::new(game.ball),));
    // The timestamps of these frames are mapped and not yet read when the device goes.
    (0..3).for_each(|_| _ = game.frame(0.1));
    gpu.device.destroy();
    let _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());

    // What is new needs new buffers, textures and pipelines.
    let other = game.simulation.add_character(crate::rigs::bake(&crate::rigs::ball()));
    game.world.spawn((Agent::new(other), sparks()));
    for path in Path::ALL {
        game.simulation.set_crowd_path(path);
        game.simulation.step(&mut game.world, 0.1).unwrap();
        let camera = game.camera();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let prepared = game.renderer.prepare(&mut game.simulation, &camera, &mut encoder);
        gpu.queue.submit([encoder.finish()]);
        assert!(matches!([prepared, gpu.wait()], [Err(Error::Device(_)), Err(Error::Device(_))]));
        game.renderer.counts();
    }
    let format = TargetFormat::new(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Depth32Float);
    let made = Renderer::new(&gpu.device, &gpu.queue, format, RenderOptions::default());
    assert!(matches!(made.and_then(|_| gpu.check()), Err(Error::Device(_))));
}

#[test]
fn a_buffer_that_cannot_be_made_is_an_error_and_the_device_goes_on() {
    let Some(host) = Host::with_binding(1 << 20) else { return };
    let mut game = Game::new(&host, Path::Gpu);
    game.world.spawn((Agent::new(game.ball),));
    let context = Context::new(&host.device, &host.queue).unwrap();
    let failed =
        Context::guard(&host.device, || Ok(context.buffer("vast", 1 << 40, wgpu::BufferUsages::STORAGE)));
    assert!(matches!(failed, Err(Error::Device(cause)) if cause.contains("vast")));
    assert!(game.frame(0.0).red().0 > 0);
}

#[test]
fn a_simulation_goes_on_with_another_device_after_its_own_is_lost() {
    let Some((lost, other)) = Host::with_binding(1 << 24).zip(Host::with_binding(1 << 24)) else { return };
    let mut game = Game::new(&lost, Path::Gpu);
    game.simulation.set_particle_path(Path::Gpu).unwrap();
    game.world.spawn((
        Agent::new(game.ball),
        throng::Transform::IDENTITY,
        throng::steering::Steer::new(0.3, 1.0),
        sparks(),
    ));
    let red = game.frame(0.1).red().0;
    lost.device.destroy();
    let _ = lost.device.poll(wgpu::PollType::wait_indefinitely());

    let mut next = Game::new(&other, Path::Gpu);
    next.world = game.world;
    next.simulation = game.simulation;
    next.renderer.options.draw_particles = false;
    let camera = next.camera();
    let mut encoder = other.device.create_command_encoder(&Default::default());
    let told = next.renderer.prepare(&mut next.simulation, &camera, &mut encoder);
    assert!(matches!(told, Err(Error::Device(_))), "{told:?}");
    drop(encoder);
    assert!(next.frame(0.1).red().0 > red / 2);
}
