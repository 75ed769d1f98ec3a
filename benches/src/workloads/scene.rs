//! A scene's whole frame, drawing included, until the GPU has finished it.

use throng::Result;
use throng::embed::{Raster, SkinIn};
use throng::internal::Metered;
use throng::internal::profile::zone;
use throng_demos::canvas::Offscreen;
use throng_demos::scene::{Scene, SceneOptions, View};
use throng_demos::scenes;

use crate::lab::Lab;
use crate::results::Settings;
use crate::scene_row;
use crate::workload::{Case, Frame, Items, Outcome, Spec, Workload};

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

/// What only a scene heeds of a [`Case`].
#[derive(Clone, Debug)]
pub struct Staging {
    /// In a scene that also has agents; `None` for the scene's own count.
    pub particles: Option<u64>,
    /// Likewise; `None` for the case's path.
    pub particle_path: Option<throng::Path>,
    /// In place of the scene's own.
    pub effect: Option<String>,
    /// Whether the crowd is spawned as residents.
    pub resident: bool,
    /// Where the camera is.
    pub view: View,
    /// Who draws the smallest agents.
    pub raster: Raster,
    /// Where meshes are skinned.
    pub skin_in: SkinIn,
    /// Whether distant agents get less detail.
    pub lod: bool,
    /// Whether unseen agents are skipped.
    pub cull: bool,
    /// Whether agents cast shadows.
    pub shadows: bool,
    /// The picture's width and height.
    pub size: [u32; 2],
}

impl Default for Staging {
    fn default() -> Self {
        let SceneOptions { render, size, resident, view, .. } = SceneOptions::default();
        let (skin_in, lod, cull, shadows) = (render.skin_in, render.lod, render.cull, render.shadows);
        Self {
            particles: None,
            particle_path: None,
            effect: None,
            resident,
            view,
            raster: render.raster,
            skin_in,
            lod,
            cull,
            shadows,
            size,
        }
    }
}

struct WholeFrame {
    host: Offscreen,
    settings: Settings,
}

fn prepare(case: &Case, lab: &Lab) -> Result<Box<dyn Workload>> {
    let (info, staging, gpu) =
        (scenes::find(case.spec.scene.unwrap_or_default())?, &case.staging, lab.drawing_gpu()?);
    let count = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
    let mut options = SceneOptions {
        agents: Some(count(case.count)),
        particles: if info.agents.is_some() { staging.particles } else { Some(case.count) }.map(count),
        models: if info.props { &[] } else { lab.models() }.to_vec(),
        clips: if info.props { &[] } else { lab.clips() }.to_vec(),
        effect: staging.effect.clone(),
        skinning: case.skinning,
        resident: staging.resident,
        view: staging.view,
        size: staging.size,
        modest: gpu.is_software(),
        ..SceneOptions::default()
    };
    let (paths, render) = (&mut options.settings, &mut options.render);
    (paths.crowd_path, paths.particle_path) = (case.path, staging.particle_path.unwrap_or(case.path));
    (paths.instruction_set, paths.seed) = (case.instruction_set.unwrap_or_default(), case.seed);
    (render.skin_in, render.lod) = (staging.skin_in, staging.lod);
    render.raster = staging.raster;
    (render.cull, render.shadows) = (staging.cull, staging.shadows);

    let mut scene = Scene::new(info, &options)?;
    // Cases run different numbers of frames, and must all see the same view.
    scene.camera_path = None;
    throng::internal::set_staged(&mut scene.simulation, case.staged);
    let mut host = Offscreen::new(scene, Some(gpu), staging.size, None)?;
    let samples = host.outcome(Vec::new())?.samples;
    let mut settings = scene_row::settings(&host.scene, &options, staging.size, Some(samples))?;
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
