//! A scene's whole frame, drawing included, until the GPU has finished it.

use throng::Result;
use throng::profile::zone;
use throng_demos::canvas::Offscreen;
use throng_demos::scene::{Scene, SceneInfo, SceneOptions};

use crate::device::Frame;
use crate::resources::Resources;
use crate::results::Settings;
use crate::scene_row;
use crate::workload::{Axis, Case, Items, Outcome, Spec, Workload};

/// The scenes that spawn their crowd as residents, unless those are turned off.
const WITH_RESIDENTS: [&str; 9] =
    ["festival", "grid", "crowd", "crossing", "evacuation", "battle", "walker", "twist", "morph"];
/// The scenes whose point is a way of skinning, which no option changes.
const WITH_FIXED_SKINNING: [&str; 2] = ["twist", "morph"];

/// The workload of a scene. Its usual count is the scene's own, which depends on the adapter.
pub(super) fn spec(scene: &'static SceneInfo, kernels: &[&Spec]) -> Spec {
    let has_agents = scene.agents.is_some();
    let takes_models = has_agents && !scene.props;
    let axes = [
        (Axis::Size, true),
        (Axis::Model, takes_models),
        (Axis::AllClips, takes_models),
        (Axis::Placing, takes_models),
        (Axis::Skinning, has_agents && !WITH_FIXED_SKINNING.contains(&scene.name)),
        (Axis::Staged, has_agents),
        (Axis::AgentDrawing, has_agents),
        (Axis::Resident, WITH_RESIDENTS.contains(&scene.name) || (has_agents && scene.file.is_some())),
        (Axis::View, scene.name == "crowd"),
        (Axis::Torches, scene.has_torches),
        (Axis::Effect, scene.particles.is_some()),
        (Axis::Parameters, scene.particles.is_some()),
    ];
    let is_taken = kernels.iter().any(|kernel| kernel.name == scene.name);
    Spec {
        name: if is_taken { format!("{}-scene", scene.name).leak() } else { scene.name },
        about: format!("the whole frame of the scene {}", scene.name).leak(),
        items: if has_agents { Items::Agents } else { Items::Particles },
        full_counts: full_counts(scene.name),
        axes: axes.into_iter().filter(|(_, used)| *used).map(|(axis, _)| axis).collect::<Vec<_>>().leak(),
        scene: Some(scene.file.unwrap_or(scene.name)),
        prepare,
        ..Spec::USUAL
    }
}

fn full_counts(scene: &str) -> &'static [u64] {
    match scene {
        "grid" => &[100, 1_000, 10_000],
        "crossing" | "festival" => &[1_000, 10_000, 100_000],
        "crowd" | "battle" => &[10_000, 100_000, 1_000_000],
        "particles" => &[100_000, 1_000_000, 10_000_000],
        "twist" | "morph" | "bounce" => &[600],
        "viewer" => &[4],
        _ => &[1_000],
    }
}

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
        models: if case.spec.uses(Axis::Model) { resources.models() } else { &[] }.to_vec(),
        clips: if case.spec.uses(Axis::Model) { resources.clips() } else { &[] }.to_vec(),
        effect: asked.effect.clone(),
        parameters: case.parameters.clone(),
        skinning: case.skinning,
        resident: asked.resident,
        view: asked.view,
        torches: asked.torches,
        picture: asked.picture,
        size: asked.size,
        ..SceneOptions::for_gpu(Some(gpu))
    };
    options.settings.crowd_path = case.path;
    options.settings.particle_path = asked.particle_path.unwrap_or(case.path);
    options.settings.instruction_set = case.instruction_set.unwrap_or_default();
    options.settings.seed = case.seed;
    options.render.skin_in = asked.skin_in;
    options.render.lod = asked.lod;
    options.render.raster = asked.raster;
    options.render.occlusion = asked.occlusion;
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
    settings.extend(case.staged.then(|| ("staged".into(), true.into())));
    Ok(Box::new(WholeFrame { host, settings }))
}

impl Workload for WholeFrame {
    fn frame(&mut self) -> Result<Frame> {
        self.host.frame()?;
        zone!("wait for GPU");
        self.host.wait()?;
        let Some(renderer) = self.host.renderer() else { return Ok(Frame::default()) };
        // These are the passes of the frame before, since this one's are not resolved yet.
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
