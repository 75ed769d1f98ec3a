//! Throng's side: `pose` and `skin` are the workloads of `throng bench`, and the rest use the library as a game would.

use peer_task::{Report, Result, SIZE, STEP, Task, Work, blend_of, crowd, fountain};
use throng::asset::RawImage;
use throng::embed::{Camera, Gpu, RenderOptions, Renderer, TargetFormat, Targets, wgpu};
use throng::glam::camera::rh::{proj::directx, view};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::hecs::{Entity, World};
use throng::internal::{Cpu, Palettes, pose};
use throng::particles::{Draw, Effect, Force, RawEmitter, Sprite, Texture};
use throng::{Agent, Character, Emitter, Path, Playback, Settings, Simulation, SkinMatrix, Transform};
use throng_bench::resources::Resources;
use throng_bench::workload::Case;
use throng_demos::canvas::Picture;
use throng_demos::system::workers::thread_pool;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    /// Just what the peer does.
    Same,
    Lod,
    /// In place of sprites.
    Points,
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "throng",
            Self::Lod => "throng-lod",
            Self::Points => "throng-points",
        }
    }
}

pub fn run(task: &Task, variant: Variant, resources: &Resources) -> Result<Report> {
    thread_pool(task.threads)?.install(|| match task.work {
        Work::Pose => workload("pose", task, resources),
        Work::Skin => workload("skin", task, resources),
        Work::Update | Work::Draw => foxes(task, variant, resources),
        Work::Simulate | Work::Spray => particles(task, variant, resources.gpu()?),
    })
}

fn workload(name: &str, task: &Task, resources: &Resources) -> Result<Report> {
    let spec = throng_bench::workloads::find(name)?;
    let case = Case { count: task.count as u64, threads: task.threads, ..Case::new(spec, Path::Simd) };
    let mut workload = (spec.prepare)(&case, resources)?;
    let mut log = throng_bench::run::FrameLog::default();
    let ms = (0..task.frames + 3)
        .map(|_| log.time(&mut *workload))
        .collect::<throng::Result<Vec<_>>>()?
        .split_off(3);
    if !workload.check()?.max_error.is_some_and(|error| error <= spec.error_bound) {
        return Err(format!("{name} differs from the scalar path").into());
    }
    Ok(Report { ms, ..Report::default() })
}

fn foxes(task: &Task, variant: Variant, resources: &Resources) -> Result<Report> {
    let fox = crate::judge::bake(&resources.models()[0])?;
    let start = || {
        let mut world = World::new();
        let mut simulation = Simulation::default();
        let fox = simulation.add_character(fox.clone());
        world.spawn_batch((0..task.count).map(|agent| {
            let (phase, weight) = blend_of(agent);
            let rotation = Quat::from_rotation_y(crowd::HEADING);
            let place = Transform { position: crowd::place(agent).into(), rotation, scale: crowd::SCALE };
            (Agent::new(fox), place, Playback::blend(0, 1, weight).with_phase(phase))
        }));
        (world, simulation)
    };
    let (mut world, mut simulation) = start();
    if task.work == Work::Update {
        let ms = task.time(|| Ok(simulation.step(&mut world, STEP).and_then(|()| simulation.pose())?))?;
        check_matrices(task, &fox, &world, &simulation)?;
        return Ok(Report { ms, ..Report::default() });
    }

    let projection = directx::perspective(crowd::FIELD_OF_VIEW, SIZE[0] as f32 / SIZE[1] as f32, 0.1, 1000.0);
    let camera =
        Camera::new(view::look_at_mat4(crowd::EYE.into(), crowd::TARGET.into(), Vec3::Y), projection, SIZE);
    let screen = || Screen::new(resources.gpu()?, camera, variant == Variant::Lod);
    let mut timed = screen()?;
    let ms = task.time(|| timed.frame(&mut world, &mut simulation, STEP, true))?;
    if timed.renderer.counts().drawn != task.count as u64 {
        return Err(format!("not every fox was drawn: {:?}", timed.renderer.counts()).into());
    }
    let (mut world, mut simulation) = start();
    let mut still = screen()?;
    still.frame(&mut world, &mut simulation, 0.0, true)?;
    still.report(ms)
}

/// Holds the matrices of the last timed frame against the scalar path's.
fn check_matrices(task: &Task, fox: &Character, world: &World, simulation: &Simulation) -> Result<()> {
    let agents = Vec::from_iter(
        world.query::<(Entity, &Agent)>().iter().map(|(entity, agent)| (entity, agent.layers)),
    );
    let mut expected = Palettes::new(fox, 1)?;
    for (entity, layers) in task.probed().map(|index| agents[index]) {
        pose(Cpu::Scalar, fox, &[layers][..], &mut expected)?;
        let found = simulation.matrices(world, entity).ok_or("a fox was not posed")?;
        let bound = 1e-5 * fox.bounds().size().length();
        let alike = |(a, b): (&SkinMatrix, &SkinMatrix)| Affine3A::from(*a).abs_diff_eq((*b).into(), bound);
        if !found.iter().zip(expected.agent(0)).all(alike) {
            return Err("a fox's matrices differ from the scalar path's".into());
        }
    }
    Ok(())
}

fn particles(task: &Task, variant: Variant, gpu: &Gpu) -> Result<Report> {
    use fountain::*;
    let mut raw = RawEmitter::new(task.count as u32, task.count as f64 / f64::from(LIFETIME), LIFETIME);
    raw.velocity = Vec3::Y * RISE;
    raw.speed = SPREAD.into();
    raw.size = WIDTH.into();
    raw.forces =
        vec![Force::Gravity { acceleration: Vec3::NEG_Y * GRAVITY }, Force::Drag { coefficient: DRAG }];
    let mut sprite = Sprite::default();
    let mut white = RawImage::default();
    white.width = 1;
    white.height = 1;
    white.pixels = vec![[255; 4]];
    sprite.texture = Texture::Image(white.into());
    let drawn = task.work == Work::Spray;
    raw.look.draw = match variant {
        _ if !drawn => Draw::Hidden,
        Variant::Points => Draw::Points,
        _ => Draw::Sprites(sprite),
    };
    raw.look.color = Vec3::splat(LIGHT).into();

    let mut settings = Settings::default();
    settings.particle_path = Path::Gpu;
    let mut world = World::new();
    let mut simulation = Simulation::new(settings);
    let entity = world.spawn((Emitter::new(Effect::new(vec![raw])?).warmed_up(),));
    let [right, top] = SIZE.map(|side| HEIGHT / 2.0 * side as f32 / SIZE[1] as f32);
    let projection = directx::orthographic(-right, right, -top, top, 0.1, 1000.0);
    let mut screen = Screen::new(
        gpu,
        Camera::new(view::look_at_mat4(Vec3::Z * 50.0, Vec3::ZERO, Vec3::Y), projection, SIZE),
        false,
    )?;
    let ms = task.time(|| screen.frame(&mut world, &mut simulation, STEP, drawn))?;
    let alive = screen.renderer.counts().particles;
    if alive.abs_diff(task.count as u64) * 100 > alive {
        return Err(format!("{alive} particles were alive").into());
    }
    let mut report = screen.report(ms)?;
    if !drawn {
        screen.renderer.read_particles(&mut simulation)?;
        report.picture = plot(simulation.particles(entity, 0)?.map(|particle| particle.position));
    }
    Ok(report)
}

/// The picture that sprites at these places would make.
fn plot(places: impl Iterator<Item = Vec3>) -> Vec<[u8; 3]> {
    let [width, height] = SIZE.map(|side| side as f32);
    let scale = SIZE[1] as f32 / fountain::HEIGHT;
    let mut light = vec![0.0_f32; (SIZE[0] * SIZE[1]) as usize];
    for place in places {
        for [across, down] in [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]] {
            let x = width / 2.0 + place.x * scale + across;
            let y = height / 2.0 - place.y * scale + down;
            if (0.0..width).contains(&x) && (0.0..height).contains(&y) {
                light[y as usize * SIZE[0] as usize + x as usize] += fountain::LIGHT;
            }
        }
    }
    light.into_iter().map(|light| [(light.powf(1.0 / 2.2) * 255.0).round() as u8; 3]).collect()
}

struct Screen<'a> {
    gpu: &'a Gpu,
    renderer: Renderer,
    camera: Camera,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl<'a> Screen<'a> {
    fn new(gpu: &'a Gpu, camera: Camera, lod: bool) -> Result<Self> {
        let format =
            TargetFormat::new(wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float);
        let [color, depth] = [format.color, format.depth].map(|format| {
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::TEXTURE_BINDING
                    | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        });
        let mut options = RenderOptions::default();
        options.shadows = false;
        options.lod = lod;
        options.ground = false;
        options.sky = false;
        options.lighting.haze = 0.0;
        Ok(Self {
            gpu,
            renderer: Renderer::new(&gpu.device, &gpu.queue, format, options)?,
            camera,
            color,
            depth,
        })
    }

    fn frame(
        &mut self,
        world: &mut World,
        simulation: &mut Simulation,
        seconds: f32,
        drawn: bool,
    ) -> Result<()> {
        simulation.step(world, seconds)?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.prepare(simulation, &self.camera, &mut encoder)?;
        if drawn {
            let mut targets = Targets::new(&self.color, &self.depth);
            targets.clear = Some(wgpu::Color::BLACK);
            self.renderer.draw(&targets, &mut encoder)?;
        }
        self.gpu.queue.submit([encoder.finish()]);
        Ok(self.gpu.wait()?)
    }

    fn report(&self, ms: Vec<f64>) -> Result<Report> {
        let picture = Picture::read(self.gpu, self.color.texture())?.pixels;
        Ok(Report { ms, picture, adapter: Some(self.gpu.adapter.get_info().name), ..Report::default() })
    }
}
