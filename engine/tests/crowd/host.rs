//! A host with a device, targets and a camera of its own.

#[path = "../../../demos/src/canvas/pixels.rs"]
pub mod pixels;

use throng::asset::RawCharacter;
use throng::embed::{Camera, Counts, RenderOptions, Renderer, TargetFormat, Targets, wgpu};
use throng::glam::Vec3;
use throng::glam::camera::rh::{proj::directx, view};
use throng::hecs::World;
use throng::internal::{Context, Goals, GpuCrowd, Skinned, VertexFormat};
use throng::{Agent, Character, CharacterId, Layers, Path, Settings, Simulation, Transform};

pub const SIDE: u32 = 128;

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Host {
    /// WebGPU's default limits and no feature, with bindings of at most `bytes` so that few agents need chunks.
    pub fn with_binding(bytes: u64) -> Option<Self> {
        let adapter = throng::test_support::test_gpu(&Default::default())?.adapter;
        let required_limits = wgpu::Limits { max_storage_buffer_binding_size: bytes, ..Default::default() };
        let (device, queue) = pollster::block_on(
            adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
        )
        .unwrap();
        Some(Self { device, queue })
    }

    /// Posed and skinned by the compute shaders.
    pub fn skinned(&self, character: &Character, layers: &[Layers]) -> Skinned {
        self.skinned_with(character, layers, &Goals::default())
    }

    pub fn skinned_with(&self, character: &Character, layers: &[Layers], goals: &Goals) -> Skinned {
        self.skinned_as(VertexFormat::Full, character, layers, goals)
    }

    pub fn skinned_as(
        &self,
        format: VertexFormat,
        character: &Character,
        layers: &[Layers],
        goals: &Goals,
    ) -> Skinned {
        let context = Context::new(&self.device, &self.queue).unwrap();
        let mut gpu = GpuCrowd::new(&context, character, layers.len(), Some(format)).unwrap();
        gpu.upload(&context, goals.with(layers)).unwrap();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        gpu.pose(&context, &mut encoder);
        gpu.skin(&context, &mut encoder);
        self.queue.submit([encoder.finish()]);
        let mut skinned = Skinned::with_format(character, layers.len(), format).unwrap();
        gpu.read_skinned(&context, &mut skinned).unwrap();
        skinned
    }

    fn target(
        &self,
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }
}

pub struct Game<'a> {
    host: &'a Host,
    pub world: World,
    pub simulation: Simulation,
    pub ball: CharacterId,
    pub renderer: Renderer,
    format: TargetFormat,
    pub eye: Vec3,
    pub gaze: Vec3,
    /// The distance of a blue wall that the host draws first.
    pub wall: f32,
    /// Whether shaders can read the depth target.
    pub readable_depth: bool,
}

pub struct Shot {
    pub pixels: Vec<[u8; 4]>,
    pub counts: Counts,
}

impl<'a> Game<'a> {
    pub fn new(host: &'a Host, path: Path) -> Self {
        Self::with_format(
            host,
            path,
            TargetFormat::new(wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float),
        )
    }

    pub fn with_format(host: &'a Host, path: Path, format: TargetFormat) -> Self {
        let mut settings = Settings::default();
        settings.crowd_path = path;
        let mut simulation = Simulation::new(settings);
        let ball = simulation.add_character(crate::rigs::bake(&crate::rigs::ball()));
        let mut options = RenderOptions::default();
        options.shadows = false;
        options.shadow_map_size = 512;
        options.lighting.shadow_distance = 20.0;
        let renderer = Renderer::new(&host.device, &host.queue, format, options).unwrap();
        Self {
            host,
            world: World::new(),
            simulation,
            ball,
            renderer,
            format,
            eye: Vec3::new(0.0, 0.5, 5.0),
            gaze: Vec3::NEG_Z,
            wall: 900.0,
            readable_depth: false,
        }
    }

    /// One at the origin with no sun, no sky and no haze.
    pub fn in_the_dark(host: &'a Host, path: Path) -> Self {
        let mut game = Self::new(host, path);
        game.eye = Vec3::ZERO;
        let lighting = &mut game.renderer.options.lighting;
        lighting.sun_color = Vec3::ZERO;
        lighting.sky_color = Vec3::ZERO;
        lighting.horizon_color = Vec3::ZERO;
        lighting.haze = 0.0;
        game
    }

    /// Bakes a model, and puts one of it at each place.
    pub fn add(&mut self, raw: &RawCharacter, places: impl IntoIterator<Item = Vec3>) {
        let agent = Agent::new(self.simulation.add_character(crate::rigs::bake(raw)));
        self.world.extend(places.into_iter().map(|place| (agent, Transform::at(place))));
    }

    /// A right angle wide, so that a unit at distance d covers 64 / d pixels.
    pub fn camera(&self) -> Camera {
        let (near, far) = if self.format.reversed_z { (1000.0, 0.1) } else { (0.1, 1000.0) };
        Camera::new(
            view::look_to_mat4(self.eye, self.gaze, Vec3::Y),
            directx::perspective(std::f32::consts::FRAC_PI_2, 1.0, near, far),
            [SIDE; 2],
        )
    }

    pub fn frame(&mut self, seconds: f32) -> Shot {
        self.simulation.step(&mut self.world, seconds).unwrap();
        let camera = self.camera();
        let mut encoder = self.host.device.create_command_encoder(&Default::default());
        self.renderer.prepare(&mut self.simulation, &camera, &mut encoder).unwrap();
        self.draw(encoder)
    }

    /// Draws the last frame again, into new targets.
    pub fn redraw(&mut self) -> Shot {
        self.draw(self.host.device.create_command_encoder(&Default::default()))
    }

    fn draw(&mut self, mut encoder: wgpu::CommandEncoder) -> Shot {
        use wgpu::TextureUsages as Usage;
        let Self { host, format, .. } = *self;
        let usage_if = |wanted: bool, usage: Usage| if wanted { usage } else { Usage::empty() };
        let color = host.target(format.color, format.samples, usage_if(format.samples == 1, Usage::COPY_SRC));
        let depth =
            host.target(format.depth, format.samples, usage_if(self.readable_depth, Usage::TEXTURE_BINDING));
        let resolved = host.target(format.color, 1, Usage::COPY_SRC);

        let wall = self.camera().projection.project_point3(Vec3::NEG_Z * self.wall).z;
        let blue = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLUE), ..Default::default() };
        let wall = wgpu::Operations { load: wgpu::LoadOp::Clear(wall), ..Default::default() };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target: None,
                ops: blue,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wall),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let mut targets = Targets::new(&color, &depth);
        targets.resolve = (format.samples > 1).then_some(&resolved);
        self.renderer.draw(&targets, &mut encoder).unwrap();

        let context = Context::new(&host.device, &host.queue).unwrap();
        let bytes = u64::from(SIDE * SIDE * 4);
        let texture = targets.resolve.unwrap_or(&color).texture();
        let buffer = context.buffer("picture", bytes, wgpu::BufferUsages::empty());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        host.queue.submit([encoder.finish()]);
        Shot { pixels: context.read(&buffer, 0..bytes).unwrap(), counts: self.renderer.counts() }
    }
}

impl Shot {
    /// A pixel's linear colour.
    pub fn light(&self, x: u32, y: u32) -> Vec3 {
        let [r, g, b, _] = self.pixels[(y * SIDE + x) as usize].map(|byte| f32::from(byte) / 255.0);
        Vec3::new(r, g, b)
            .map(|part| if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) })
    }

    /// Those of a square of pixels.
    pub fn lights(&self, [left, top]: [u32; 2], side: u32) -> impl Iterator<Item = Vec3> {
        (0..side * side).map(move |at| self.light(left + at % side, top + at / side))
    }

    /// How many pixels are a ball's red, and the mean of their x.
    pub fn red(&self) -> (usize, f32) {
        let red = self.pixels.iter().enumerate().filter(|(_, [r, g, b, _])| *r / 2 > *g && *r / 2 > *b);
        let columns: Vec<f32> = red.map(|(index, _)| (index as u32 % SIDE) as f32 + 0.5).collect();
        (columns.len(), columns.iter().sum::<f32>() / columns.len() as f32)
    }

    /// How many pixels are more than `by` from the other's.
    pub fn differing(&self, other: &Self, by: u8) -> usize {
        pixels::count_differing(&self.pixels, &other.pixels, by)
    }
}
