//! A host with its own device and targets draws a wall, and the crowd walks behind it.
//!
//!     cargo run -p throng --example own_device -- wall.png

mod support {
    pub mod host;
    pub mod walker;
}

use std::error::Error;

use support::host::Host;
use throng::embed::{RenderOptions, Renderer, Targets, wgpu};
use throng::glam::{Quat, Vec3};
use throng::{Agent, Playback, Simulation, Transform, hecs::World};

const STEP: f32 = 1.0 / 60.0;

const WALL: &str = "
@group(0) @binding(0) var<uniform> clip_from_world: mat4x4<f32>;

@vertex
fn wall(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4<f32> {
    let corner = vec2<f32>((vec2(0x16u, 0x34u) >> vec2(vertex)) & vec2(1u));
    return clip_from_world * vec4(corner * vec2(3.0, 1.3) - vec2(1.5, 0.0), 1.0, 1.0);
}

@fragment
fn paint() -> @location(0) vec4<f32> {
    return vec4(0.0, 0.2, 1.0, 1.0);
}";

/// The last of some frames of a line of agents that walks across the view, `z` from the middle.
fn film(z: f32, frames: u32) -> Result<image::RgbaImage, Box<dyn Error>> {
    let host = Host::new()?;
    let source = wgpu::ShaderSource::Wgsl(WALL.into());
    let module = host.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let wall = host.pipeline(&module, "wall", &[]);

    let mut world = World::new();
    let mut simulation = Simulation::default();
    let walker = simulation.add_character(support::walker::walker().bake(&Default::default())?);
    world.spawn_batch((-8..8_i8).map(f32::from).map(|x| {
        let rotation = Quat::from_rotation_y(90_f32.to_radians());
        let place = Transform { rotation, ..Transform::at(Vec3::new(x * 0.9, 0.0, z)) };
        (Agent::new(walker), place, Playback::new(0).with_phase((x * 0.37).rem_euclid(1.0)))
    }));
    let mut renderer = Renderer::new(&host.device, &host.queue, host.format, RenderOptions::default())?;

    for _ in 0..frames {
        for place in world.query_mut::<&mut Transform>() {
            place.position.x += 1.5 * STEP;
        }
        simulation.step(&mut world, STEP)?;

        let mut encoder = host.device.create_command_encoder(&Default::default());
        renderer.prepare(&mut simulation, &host.camera, &mut encoder)?;
        let mut pass = host.first_pass(&mut encoder);
        host.bind(&mut pass, &wall, [0; 4], &[]);
        pass.draw(0..6, 0..1);
        drop(pass);
        // The targets keep the wall and its depth, so the crowd goes behind it.
        renderer.draw(&Targets::new(&host.color, &host.depth), &mut encoder)?;
        host.queue.submit([encoder.finish()]);
    }
    host.picture()
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a PNG file to write")?;
    Ok(film(0.0, 30)?.save(file)?)
}

#[test]
fn the_wall_hides_only_those_behind_it() {
    if throng::test_support::test_gpu(&Default::default()).is_none() {
        return;
    }
    let [[no_red, whole], [red, behind], [_, before]] = [500.0, 0.0, 2.0].map(|z| {
        let picture = film(z, 2).unwrap();
        [(0, 2), (2, 0)]
            .map(|(more, less)| picture.pixels().filter(|pixel| pixel[more] > pixel[less]).count())
    });
    assert!(no_red == 0, "{no_red} and {red} pixels of agents");
    assert!(red > 2000, "{no_red} and {red} pixels of agents");
    assert!(behind == whole, "{whole}, {behind} and {before} pixels of wall");
    assert!(before < whole - 2000, "{whole}, {behind} and {before} pixels of wall");
}
