//! A scene's whole frame, drawing included, until the GPU has finished it.

use throng::Result;

use throng::profile::zone;
use throng_demos::canvas::Offscreen;
use throng_demos::scene::{Scene, SceneOptions};

use crate::device::Frame;
use crate::resources::Resources;
use crate::results::Settings;
use crate::scene_row;
use crate::workload::{Case, Items, Outcome, Spec, Workload};

/// The spec of the scene called `scene`. Its usual count is the scene's own, which depends on the adapter.
const fn spec(name: &'static str, scene: &'static str, about: &'static str) -> Spec {
    Spec { name, about, scene: Some(scene), full_counts: &[1_000, 10_000, 100_000], prepare, ..Spec::USUAL }
}

pub(super) static GRID: Spec =
    Spec { full_counts: &[100, 1_000, 10_000], ..spec("grid", "grid", "the whole frame of the scene grid") };

pub(super) static CROWD: Spec = Spec {
    full_counts: &[10_000, 100_000, 1_000_000],
    ..spec("crowd", "crowd", "the whole frame of the scene crowd")
};

pub(super) static CROSSING: Spec = spec("crossing", "crossing", "the whole frame of the scene crossing");

pub(super) static FESTIVAL: Spec = spec("festival", "festival", "the whole frame of the scene festival");

pub(super) static PARTICLES: Spec = Spec {
    items: Items::Particles,
    full_counts: &[100_000, 1_000_000, 10_000_000],
    ..spec("particles-scene", "particles", "the whole frame of the scene particles")
};

pub(super) static WALKER: Spec =
    Spec { full_counts: &[1_000], ..spec("walker", "walker", "the whole frame of the scene walker") };

pub(super) static PATH: Spec =
    Spec { full_counts: &[1_000], ..spec("path", "path", "the whole frame of the scene path") };

pub(super) static ORRERY: Spec =
    Spec { full_counts: &[1_000], ..spec("orrery", "orrery", "the whole frame of the scene orrery") };

pub(super) static REACH: Spec =
    Spec { full_counts: &[1_000], ..spec("reach", "reach", "the whole frame of the scene reach") };

pub(super) static TWIST: Spec =
    Spec { full_counts: &[600], ..spec("twist", "twist", "the whole frame of the scene twist") };

pub(super) static MORPH: Spec =
    Spec { full_counts: &[600], ..spec("morph-scene", "morph", "the whole frame of the scene morph") };

pub(super) static BOUNCE: Spec =
    Spec { full_counts: &[600], ..spec("bounce", "bounce", "the whole frame of the scene bounce") };

pub(super) static VIEWER: Spec =
    Spec { full_counts: &[4], ..spec("viewer", "viewer", "the whole frame of the scene viewer") };

struct WholeFrame {
    host: Offscreen,
    settings: Settings,
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let info = throng_demos::scenes::find(case.spec.scene.unwrap_or_default())?;
    let asked = &case.scene;
    let gpu = resources.drawing_gpu()?;
    let count = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
    let mut options = SceneOptions {
        agents: Some(count(case.count)),
        particles: if info.agents.is_some() { asked.particles } else { Some(case.count) }.map(count),
        models: if info.props { &[] } else { resources.models() }.to_vec(),
        clips: if info.props { &[] } else { resources.clips() }.to_vec(),
        effect: asked.effect.clone(),
        skinning: case.skinning,
        resident: asked.resident,
        view: asked.view,
        size: asked.size,
        modest: gpu.is_software(),
        ..SceneOptions::default()
    };
    options.settings.crowd_path = case.path;
    options.settings.particle_path = asked.particle_path.unwrap_or(case.path);
    options.settings.instruction_set = case.instruction_set.unwrap_or_default();
    options.settings.seed = case.seed;
    options.render.skin_in = asked.skin_in;
    options.render.lod = asked.lod;
    options.render.raster = asked.raster;
    options.render.cull = asked.cull;
    options.render.shadows = asked.shadows;

    let mut scene = Scene::new(info, &options)?;
    // Cases run different numbers of frames, and must all see the same view.
    scene.camera_path = None;
    scene.simulation.set_staged(case.staged);
    let mut host = Offscreen::new(scene, Some(gpu), asked.size, None)?;
    let samples = host.outcome(Vec::new())?.samples;
    let mut settings = scene_row::settings(&host.scene, &options, asked.size, Some(samples))?;
    // As for every workload, it is a setting only where it was asked for.
    settings.remove("simd");
    settings.extend((case.staged && info.agents.is_some()).then(|| ("staged".into(), true.into())));
    Ok(Box::new(WholeFrame { host, settings }))
}

impl Workload for WholeFrame {
    fn frame(&mut self) -> Result<Frame> {
        self.host.frame()?;
        zone!("wait for GPU");
        self.host.wait()?;
        let Some(renderer) = self.host.renderer() else { return Ok(Frame::default()) };
        // These are the passes of the frame before, which did the same work.
        let passes = std::iter::from_fn(|| renderer.take_pass_times()).last().unwrap_or_default();
        Ok(Frame { passes, traffic: Some(renderer.traffic()) })
    }

    fn check(&mut self) -> Result<Outcome> {
        Ok(scene_row::figures(&self.host.outcome(Vec::new())?))
    }

    fn settings(&self) -> Settings {
        self.settings.clone()
    }
}
