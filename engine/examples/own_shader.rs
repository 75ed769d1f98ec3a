//! The engine culls, poses, skins and moves particles; the host draws it all with `own_shader.wgsl`.
//!
//!     cargo run -p throng --example own_shader -- toon.png

mod support {
    pub mod host;
    pub mod walker;
}

use std::error::Error;

use support::host::Host;
use throng::embed::{AgentBatch, ParticleBatch, RenderOptions, Renderer, SkinIn, Targets, wgpu};
use throng::glam::{Quat, Vec3};
use throng::particles::Effect;
use throng::{Agent, Emitter, Path, Playback, Settings, Simulation, Tint, Transform, hecs::World};

const SPARKS: &str = "
[[emitter]]
capacity = 400
rate = 150
lifetime = [1.0, 2.0]
velocity = [1.5, 2.5, 0]
speed = [0.2, 0.8]
forces = [{ kind = 'gravity', acceleration = [0, -2, 0] }]";

/// One frame, in which the host draws the particles, and with `by_host` the agents too.
fn shoot(path: Path, skin_in: SkinIn, by_host: bool) -> Result<image::RgbaImage, Box<dyn Error>> {
    let host = Host::new()?;
    let source = wgpu::ShaderSource::Wgsl(
        [AgentBatch::WGSL, AgentBatch::SKINNED_WGSL, ParticleBatch::WGSL, include_str!("own_shader.wgsl")]
            .concat()
            .into(),
    );
    let module = host.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let entry = if skin_in == SkinIn::Vertex { "from_matrices" } else { "from_skinned" };
    let toon = host.pipeline(&module, entry, AgentBatch::BUFFERS);
    let spark = host.pipeline(&module, "spark", &[]);

    let mut settings = Settings::default();
    settings.crowd_path = path;
    settings.particle_path = path;
    let mut world = World::new();
    let mut simulation = Simulation::new(settings);
    let walker = simulation.add_character(support::walker::walker().bake(&Default::default())?);
    world.spawn_batch((0..60_u8).map(f32::from).map(|nth| {
        let rotation = Quat::from_rotation_y(nth * 2.4);
        let position = rotation * Vec3::Z * nth.sqrt() - Vec3::Z * 8.0;
        let place = Transform { rotation, scale: 0.8 + nth % 3.0 * 0.1, ..Transform::at(position) };
        (
            Agent::new(walker),
            place,
            Tint(Vec3::splat(1.0 - nth % 4.0 * 0.15)),
            Playback::new(0).with_phase(nth / 60.0),
        )
    }));
    let sparks = Emitter::new(Effect::parse(SPARKS)?);
    let fountains = [-3.5, 0.5].map(|x| world.spawn((sparks.clone(), Transform::at(Vec3::new(x, 0.0, 1.0)))));
    simulation.step(&mut world, 2.0)?;

    let mut options = RenderOptions::default();
    options.skin_in = skin_in;
    options.shadows = false;
    options.draw_meshes = !by_host;
    options.draw_particles = false;
    let mut renderer = Renderer::new(&host.device, &host.queue, host.format, options)?;
    let mut encoder = host.device.create_command_encoder(&Default::default());
    renderer.prepare(&mut simulation, &host.camera, &mut encoder)?;

    let mut pass = host.first_pass(&mut encoder);
    for batch in renderer.agent_batches().filter(|_| by_host) {
        host.bind(&mut pass, &toon, [0; 4], &[batch.shapes, batch.extras]);
        batch.draw(&mut pass);
    }
    for batch in fountains.iter().flat_map(|fountain| renderer.particle_batches(&simulation, *fountain, 0)) {
        host.bind(&mut pass, &spark, batch.parameters(), &[batch.buffer]);
        pass.draw(3 * batch.slots.start..3 * batch.slots.end, 0..1);
    }
    drop(pass);
    // What is left to the engine: agents so far away that they are impostors.
    renderer.draw(&Targets::new(&host.color, &host.depth), &mut encoder)?;
    host.queue.submit([encoder.finish()]);
    host.picture()
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a PNG file to write")?;
    Ok(shoot(Path::Gpu, SkinIn::Compute, true)?.save(file)?)
}

#[test]
fn the_host_covers_the_pixels_that_the_engine_would() {
    if throng::test_support::test_gpu(&Default::default()).is_none() {
        return;
    }
    // Agents are red, and sparks green.
    let hues =
        |picture: image::RgbaImage| picture.pixels().map(|pixel| pixel[0].cmp(&pixel[1])).collect::<Vec<_>>();
    let expected = hues(shoot(Path::Scalar, SkinIn::Vertex, false).unwrap());
    let count = |hue| expected.iter().filter(|other| **other == hue).count();
    assert!(count(std::cmp::Ordering::Greater) > 10_000);
    assert!(count(std::cmp::Ordering::Less) > 1000);
    for (path, skin_in) in [
        (Path::Simd, SkinIn::Vertex),
        (Path::Simd, SkinIn::Cpu),
        (Path::Gpu, SkinIn::Vertex),
        (Path::Gpu, SkinIn::Compute),
    ] {
        let found = hues(shoot(path, skin_in, true).unwrap());
        let differing = found.iter().zip(&expected).filter(|(a, b)| a != b).count();
        assert!(differing < 30, "{differing} pixels differ on {path} with {skin_in}");
    }
}
