//! From residents in a world to every agent's skinning matrices, with nothing left untimed.

use throng::embed::{Camera, RenderOptions, Renderer, TargetFormat, wgpu};
use throng::glam::camera::rh::proj::directx;
use throng::glam::{Mat4, Vec3};
use throng::hecs::World;
use throng::internal::{Palettes, read_resident_matrices, resident_layers, resident_palettes};
use throng::profile::zone;
use throng::{CharacterId, Layers, Path, Playback, ResidentSpec, Result, Simulation, Transform};

use super::pose_input::{Crowd, Mix, palette_bytes};
use crate::device::{Device, Frame};
use crate::resources::Resources;
use crate::results::Settings;
use crate::workload::{Axis, Case, Outcome, STEP, Spec, Workload, worse};

pub(super) static ANIMATE: Spec = Spec {
    name: "animate",
    about: "step residents that blend two clips, and pose every one: pose with nothing left untimed",
    axes: &[Axis::Model, Axis::Rig],
    prepare,
    ..Spec::USUAL
};

/// A resident's memory besides its matrices, on the CPU and on the device.
const RESIDENT_BYTES: usize = 900;

struct Animate {
    /// Its layers are those of the last check.
    crowd: Crowd,
    world: World,
    simulation: Simulation,
    character: CharacterId,
    gpu: Option<(Renderer, Device)>,
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let crowd =
        Crowd::new(
            case,
            resources,
            Mix::Same(2),
            |character| Ok(palette_bytes(character)? + RESIDENT_BYTES),
        )?;
    let mut settings = throng::Settings::default();
    settings.crowd_path = case.path;
    settings.instruction_set = case.instruction_set.unwrap_or_default();
    let mut simulation = Simulation::new(settings);
    let character = simulation.add_character(crowd.character.clone());
    let mut world = World::new();
    let side = crowd.agents().isqrt();
    for (index, layers) in crowd.layers.iter().enumerate() {
        let place = Transform::at(Vec3::new((index % side) as f32, 0.0, (index / side) as f32));
        let spec = ResidentSpec::new(place).playing(playback_of(&crowd, layers));
        world.spawn((simulation.add_resident(character, spec)?,));
    }
    let gpu = (case.path == Path::Gpu).then(|| pose_everyone(resources)).transpose()?;
    let mut workload = Animate { crowd, world, simulation, character, gpu };
    // The first step takes in the residents, which is no steady frame.
    workload.frame()?;
    Ok(Box::new(workload))
}

/// The playback that gives these two layers.
fn playback_of(crowd: &Crowd, layers: &Layers) -> Playback {
    let [first, second] = [layers.as_slice()[0], layers.as_slice()[1]];
    let duration = |clip: u16| crowd.character.clips()[usize::from(clip)].duration;
    let longer = if duration(first.clip) < duration(second.clip) { second } else { first };
    let phase = longer.time / duration(longer.clip).max(f32::MIN_POSITIVE);
    Playback::blend(first.clip, second.clip, second.weight).with_phase(phase)
}

/// A renderer that poses every agent in full, as a game's would without culling and levels of detail.
fn pose_everyone(resources: &Resources) -> Result<(Renderer, Device)> {
    let device = resources.device()?;
    let mut options = RenderOptions::default();
    options.lod = false;
    options.cull = false;
    options.shadows = false;
    let format = TargetFormat::new(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Depth32Float);
    Ok((Renderer::new(&device.gpu.device, &device.gpu.queue, format, options)?, device))
}

impl Animate {
    /// Every agent's layers now. From the GPU path they come through a step of no time on the scalar one.
    fn layers(&mut self) -> Result<Vec<Layers>> {
        if self.gpu.is_some() {
            self.simulation.set_crowd_path(Path::Scalar);
            self.simulation.step(&mut self.world, 0.0)?;
            self.simulation.set_crowd_path(Path::Gpu);
        }
        Ok(resident_layers(&self.simulation, self.character).to_vec())
    }

    /// How far an agent's phase is from one step past what it was `before`, as a share of a pass.
    fn phase_error(&self, before: &Layers, after: &Layers) -> f64 {
        let [before, after] = [before, after].map(|layers| playback_of(&self.crowd, layers));
        let [first, second] =
            before.clips.map(|clip| self.crowd.character.clips()[usize::from(clip)].duration);
        let period = f64::from(first * (1.0 - before.blend) + second * before.blend);
        let passes = if period > 0.0 { f64::from(STEP) / period } else { 0.0 };
        let error = f64::from(after.phase) - f64::from(before.phase) - passes;
        (error - error.round()).abs()
    }
}

impl Workload for Animate {
    fn frame(&mut self) -> Result<Frame> {
        self.simulation.step(&mut self.world, STEP)?;
        let Some((renderer, Device { gpu, .. })) = &mut self.gpu else {
            return self.simulation.pose().map(|()| Frame::default());
        };
        let camera = Camera::new(Mat4::IDENTITY, directx::perspective(1.0, 1.0, 0.1, 100.0), [64; 2]);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.prepare(&mut self.simulation, &camera, &mut encoder)?;
        {
            zone!("submit");
            gpu.queue.submit([encoder.finish()]);
        }
        zone!("wait for GPU");
        gpu.wait()?;
        // These are the passes of the frame before, which did the same work.
        let passes = std::iter::from_fn(|| renderer.take_pass_times()).last().unwrap_or_default();
        Ok(Frame { passes, traffic: Some(renderer.traffic()) })
    }

    /// Takes one more step. Its phases are held against arithmetic, and its matrices against the scalar path's.
    fn check(&mut self) -> Result<Outcome> {
        let before = self.layers()?;
        self.frame()?;
        let state_hash = Some(self.simulation.state_hash());
        let mut fetched = Palettes::new(&self.crowd.character, 0)?;
        if let Some((renderer, _)) = &self.gpu {
            fetched = Palettes::new(&self.crowd.character, self.crowd.agents())?;
            read_resident_matrices(renderer, self.character, &mut fetched)?;
        }
        self.crowd.layers = self.layers()?;
        let phase_errors =
            before.iter().zip(&self.crowd.layers).map(|(before, after)| self.phase_error(before, after));
        let palettes = resident_palettes(&self.simulation, self.character).unwrap_or(&fetched);
        let max_error = phase_errors.fold(self.crowd.pose_error(palettes)?, worse);
        if self.gpu.is_some() {
            // This one gives the device its residents back.
            self.frame()?;
        }
        Ok(Outcome {
            bytes: Some(self.crowd.layer_bytes() + self.crowd.matrix_bytes()),
            max_error: Some(max_error),
            counts: self.crowd.counts(),
            state_hash,
            ..Outcome::default()
        })
    }

    fn settings(&self) -> Settings {
        self.crowd.settings.clone()
    }
}
