//! A scene's run as a row of results, the same from `demo` and from `bench`.

use throng::embed::{Occlusion, Raster, RenderOptions, Shading};
use throng::{Path, Result};
use throng_demos::canvas;
use throng_demos::content::model::{BUILT_IN, Model};
use throng_demos::scene::{Scene, SceneOptions, View};

use crate::results::{Counts, Key, Settings};
use crate::workload::{Outcome, parameter_settings};

/// All that shapes a scene's work. `samples` is per pixel, and `None` if nothing is drawn.
pub fn settings(
    scene: &Scene,
    options: &SceneOptions,
    size: [u32; 2],
    samples: Option<u32>,
) -> Result<Settings> {
    let paths = &options.settings;
    let render = &options.render;
    let mut settings = Settings::new();
    let mut set = |name: &str, value: serde_json::Value| _ = settings.insert(name.into(), value);
    set("seed", paths.seed.into());
    if scene.info.file.is_some() {
        set("scenario_hash", throng_demos::system::files::hash(&scene.files)?.into());
    }
    if scene.info.agents.is_some() {
        let names: Vec<&str> = options.models.iter().map(|model| &*model.name).collect();
        let hashes: Vec<String> =
            options.models.iter().map(Model::hash).filter_map(Result::transpose).collect::<Result<_>>()?;
        if !scene.info.props {
            set("model", if names.is_empty() { BUILT_IN.into() } else { names.join(",").into() });
            set("model_hash", (!hashes.is_empty()).then(|| hashes.join(",")).into());
            set("clips", scene.clips.clone().into());
            if let Some(height) = options.models.first().and_then(|model| model.height) {
                set("height", height.into());
            }
            if let Some(facing) = options.models.first().and_then(|model| model.facing) {
                set("facing", facing.degrees().into());
            }
        }
        // These four are settings only where they are not the default, so that rows pair with those of any release.
        if options.view != View::default() {
            set("view", options.view.name().into());
        }
        if render.raster != Raster::default() && samples.is_some() {
            set("raster", render.raster.name().into());
        }
        if render.occlusion != Occlusion::default() && samples.is_some() {
            set("occlusion", render.occlusion.name().into());
        }
        if let Some(torches) = options.torches {
            set("torches", torches.into());
        }
        if !options.resident {
            set("resident", false.into());
        }
        if samples.is_some() {
            set("skinning", options.skinning.name().into());
            set("skin_in", render.skin_in.name().into());
            for (name, on) in [("lod", render.lod), ("cull", render.cull), ("shadows", render.shadows)] {
                set(name, on.into());
            }
        }
    }
    if scene.info.particles.is_some() {
        set("effect", options.effect.clone().into());
        parameter_settings(&options.parameters).for_each(|(name, value)| set(&name, value));
    }
    if scene.info.agents.is_some() && scene.info.particles.is_some() {
        set("particles", scene.particles.into());
        set("particle_path", paths.particle_path.name().into());
    }
    let used =
        [scene.info.agents.map(|_| paths.crowd_path), scene.info.particles.map(|_| paths.particle_path)];
    if used.contains(&Some(Path::Simd)) {
        set("simd", paths.instruction_set.name().into());
    }
    if let Some(samples) = samples {
        set("size", format!("{}x{}", size[0], size[1]).into());
        set("samples", samples.into());
        let RenderOptions { shading, shading_lod, blending, lights, cascades, bloom, tone_map, .. } =
            scene.render;
        set("shading", shading.map(Shading::name).into());
        // The others are settings only where they add work to a plain picture, or take some away.
        let has_lights = lights && scene.simulation.light_count() > 0;
        for (name, on, plain) in [
            ("shading_lod", shading_lod, true),
            ("blending", blending, true),
            ("lights", has_lights, false),
            ("bloom", bloom, false),
            ("tone_map", tone_map, true),
        ] {
            if on != plain {
                set(name, on.into());
            }
        }
        if cascades > 1 && render.shadows {
            set("cascades", cascades.into());
        }
    }
    Ok(settings)
}

/// The row's key. Its path and count are the crowd's, or in a scene without one the particles'.
pub fn key(scene: &Scene, threads: usize, settings: Settings) -> Key {
    let paths = scene.simulation.settings();
    let (path, count) = match scene.info.agents {
        Some(_) => (paths.crowd_path, scene.agents),
        None => (paths.particle_path, scene.particles),
    };
    Key::new(scene.info.name, path, threads, count as u64, settings)
}

/// The row's counts and hash.
pub fn figures(run: &canvas::Outcome) -> Outcome {
    let counts = Counts {
        simulated: Some(run.counts.simulated),
        posed: Some(run.counts.posed),
        drawn: Some(run.counts.drawn),
        triangles: Some(run.counts.triangles),
        particles: Some(run.counts.particles),
        ..Default::default()
    };
    let impostors = [
        ("rasterised", run.counts.rasterised as f64),
        ("impostors", run.counts.impostors as f64),
        ("overflowed", run.counts.overflowed as f64),
    ];
    let details =
        impostors.into_iter().filter(|_| run.traffic.is_some() && run.counts.simulated > 0).collect();
    Outcome { counts, state_hash: run.state_hash.clone().ok(), details, ..Default::default() }
}
