//! A Bevy app without a window, driven frame by frame.

use std::sync::mpsc;
use std::time::Duration;

use bevy::app::{TaskPoolOptions, TaskPoolPlugin};
use bevy::asset::UnapprovedPathMode;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::gltf::{GltfPlugin, GltfSkinnedMeshBoundsPolicy};
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::transform::systems::StaticTransformOptimizations;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use peer_task::{Report, SIZE, STEP, Task, Work};

pub struct Host {
    pub app: App,
    target: Handle<Image>,
}

impl Host {
    pub fn new(task: &Task, extend: impl FnOnce(&mut App)) -> Self {
        // By default the pools for files and for background work would each keep a core from it.
        let mut pools = TaskPoolOptions::default();
        pools.compute.min_threads = task.threads;
        pools.compute.max_threads = task.threads;
        let mut settings = WgpuSettings::default();
        settings.backends = settings.backends.filter(|_| task.work != Work::Update);
        let plugins = DefaultPlugins
            .set(TaskPoolPlugin { task_pool_options: pools })
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
            // Bounds that follow the joints would cost it time in every frame.
            .set(GltfPlugin {
                skinned_mesh_bounds_policy: GltfSkinnedMeshBoundsPolicy::BindPose,
                ..default()
            })
            .set(RenderPlugin {
                render_creation: settings.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .set(bevy::log::LogPlugin {
                level: bevy::log::Level::ERROR,
                filter: "bevy_render::extract_resource=off".into(),
                ..default()
            })
            .disable::<WinitPlugin>();
        let mut app = App::new();
        app.add_plugins(plugins)
            .insert_resource(StaticTransformOptimizations::Disabled)
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP)))
            .insert_resource(ClearColor(Color::BLACK));
        extend(&mut app);
        app.finish();
        app.cleanup();
        // There are no point lights to cluster, and the CPU finds that out for less.
        if let Some(mut clusters) = app.world_mut().get_resource_mut::<GlobalClusterSettings>() {
            clusters.gpu_clustering = None;
        }
        let image = Image::new_target_texture(SIZE[0], SIZE[1], TextureFormat::Rgba8UnormSrgb, None);
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(image);
        Self { app, target }
    }

    /// A camera with nothing optional turned on.
    pub fn look(&mut self, projection: Projection, transform: Transform) -> Entity {
        let plain = (Msaa::Off, Tonemapping::None, DebandDither::Disabled, ClusterConfig::Single);
        let target = RenderTarget::from(self.target.clone());
        self.app.world_mut().spawn((Camera3d::default(), target, projection, transform, plain)).id()
    }

    /// Bevy draws on a thread of its own, so this waits for the frame before.
    pub fn frame(&mut self) -> peer_task::Result<()> {
        self.app.update();
        if let Some(device) = self.app.world().get_resource::<RenderDevice>() {
            device.wgpu_device().poll(PollType::wait_indefinitely())?;
        }
        Ok(())
    }

    /// Runs frames until `ready` gives something.
    pub fn until<T>(
        &mut self,
        what: &str,
        mut ready: impl FnMut(&mut World) -> Option<T>,
    ) -> peer_task::Result<T> {
        for _ in 0..500 {
            self.frame()?;
            if let Some(found) = ready(self.app.world_mut()) {
                return Ok(found);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Err(format!("Bevy never had {what} ready").into())
    }

    /// With a picture of the scene as it now is.
    pub fn report(&mut self, ms: Vec<f64>) -> peer_task::Result<Report> {
        (0..4).try_for_each(|_| self.frame())?;
        let (sender, receiver) = mpsc::channel();
        self.app.world_mut().spawn(Screenshot::image(self.target.clone())).observe(
            move |shot: On<ScreenshotCaptured>| {
                let _ = sender.send(shot.image.data.clone());
            },
        );
        let bytes = self.until("a picture", |_| receiver.try_recv().ok().flatten())?;
        let picture = bytes.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let adapter = Some(self.app.world().resource::<RenderAdapterInfo>().name.clone());
        Ok(Report { ms, picture, adapter, ..default() })
    }
}
