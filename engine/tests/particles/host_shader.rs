//! The functions that hosts' shaders read particles with.

use throng::Simulation;
use throng::embed::{Camera, ParticleBatch, RenderOptions, Renderer, TargetFormat, wgpu};
use throng::glam::{Mat4, Quat};
use throng::internal::{Binding, Context, Groups, Kernel};

use crate::*;

const COPY: &str = "
@group(0) @binding(0) var<uniform> batch: vec4<u32>;
@group(0) @binding(1) var<storage, read> throng_particles: array<u32>;
@group(0) @binding(2) var<storage, read_write> copies: array<array<vec4<f32>, 3>>;

@compute @workgroup_size(64)
fn copy(@builtin(local_invocation_index) slot: u32) {
    let particle = throng_particle(batch, slot);
    if particle.alive {
        let orientation = throng_particle_orientation(batch, slot);
        copies[particle.id] = array(vec4(particle.position, particle.seconds_left), vec4(particle.velocity, 1.0), orientation);
    }
}";

#[test]
fn a_hosts_shader_sees_the_particles_that_the_simulation_lists() {
    let Some(gpu) = GPU.as_ref() else { return };
    let context = Context::new(&gpu.device, &gpu.queue).unwrap();
    let shader = throng_shaders::Shader { name: "copy", source: [ParticleBatch::WGSL, COPY].concat().leak() };
    let kernel =
        Kernel::new(&context, shader, "copy", &[Binding::Uniform, Binding::Read, Binding::Write], &[]);
    for (path, body) in paths().flat_map(|path| [(path, ""), (path, "body = [1, 2, 3]")]) {
        let keys = format!("capacity = 64\nrate = 60\nlifetime = [0.2, 1]\nspeed = 2\n{body}");
        let mut world = throng::hecs::World::new();
        let mut simulation = Simulation::new(settings(path));
        let entity = world.spawn((Emitter::new(effect(&keys)),));
        simulation.step(&mut world, 0.8).unwrap();

        let format =
            TargetFormat::new(wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float);
        let mut options = RenderOptions::default();
        options.draw_particles = false;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, options).unwrap();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer
            .prepare(&mut simulation, &Camera::new(Mat4::IDENTITY, Mat4::IDENTITY, [16; 2]), &mut encoder)
            .unwrap();
        let batch = renderer.particle_batches(&simulation, entity, 0).next().unwrap();
        let parameters = context.buffer_with("batch", &batch.parameters(), wgpu::BufferUsages::UNIFORM);
        let copies = context.buffer("copies", 64 * 48, wgpu::BufferUsages::STORAGE);
        let buffers = kernel.bind(&context, &[&parameters, batch.buffer, &copies]);
        context.compute_pass(&mut encoder, throng::profile::Stage::Other, "copy", |pass| {
            kernel.dispatch(&context, pass, &buffers, Groups::Count(1))
        });
        gpu.queue.submit([encoder.finish()]);

        renderer.read_particles(&mut simulation).unwrap();
        let mut expected = [[[0.0_f32; 4]; 3]; 64];
        for particle in simulation.particles(entity, 0).unwrap() {
            let position = particle.position.extend((particle.lifetime - particle.age) as f32);
            let orientation = particle.orientation.unwrap_or(Quat::IDENTITY);
            expected[particle.id as usize] =
                [position.into(), particle.velocity.extend(1.0).into(), orientation.into()];
        }
        assert!((20..48).contains(&expected.iter().filter(|copy| copy[1][3] == 1.0).count()));
        let found: Vec<f32> = context.read(&copies, 0..64 * 48).unwrap();
        let mut pairs = found.iter().zip(expected.as_flattened().as_flattened());
        assert!(pairs.all(|(found, expected)| (found - expected).abs() < 1e-5), "{path} {body}");
    }
}
