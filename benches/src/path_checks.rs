//! Holds the kernels that no workload times against the scalar path: culling, levels of detail,
//! colliders, sub-emitters and rigid bodies.

use std::collections::HashMap;

use throng::embed::Gpu;
use throng::glam::Vec3;
use throng::particles::Effect;
use throng::{Path, Result, Settings};
use throng_demos::canvas::{Offscreen, ParticleRunner, Picture};
use throng_demos::content::effects::EFFECTS;
use throng_demos::scene::{STEP, Scene, SceneOptions};
use throng_demos::scenes;

const PARTICLES: u64 = 4000;
/// A tumbling body magnifies rounding, so a particle is astray only past this many metres, and a few may be.
const ASTRAY: f32 = 0.02;
const MOST_ASTRAY: f64 = 0.02;
/// The same for a pixel's channels, which rounding moves at a silhouette.
const CHANGED: u8 = 16;
const MOST_CHANGED: f64 = 0.002;

/// One comparison with the scalar path.
#[derive(Clone, Debug)]
pub struct PathCheck {
    /// Such as `effect rain` or `scene crowd`.
    pub name: String,
    /// What was compared.
    pub path: Path,
    /// The share of particles or pixels that differ, or why there is none.
    pub error: Result<f64>,
    /// The most that `error` may be.
    pub bound: f64,
}

/// Plays every built-in effect on each path, and with a `gpu` draws a crowd on each.
pub fn run(gpu: Option<&Gpu>) -> Vec<PathCheck> {
    let paths = if gpu.is_some() { &Path::ALL[1..] } else { &[Path::Simd] };
    let mut path_checks = Vec::new();
    for info in EFFECTS {
        let expected = particles(info.text, Path::Scalar, gpu);
        path_checks.extend(paths.iter().map(|&path| {
            let error = expected
                .clone()
                .and_then(|expected| Ok(astray(&expected, &particles(info.text, path, gpu)?)));
            PathCheck { name: format!("effect {}", info.name), path, error, bound: MOST_ASTRAY }
        }));
    }
    if let Some(gpu) = gpu {
        let expected = crowd(Path::Scalar, gpu);
        path_checks.extend(paths.iter().map(|&path| {
            let error = expected.clone().and_then(|expected| {
                Ok(expected.zip(crowd(path, gpu)?).map_or(1.0, |(a, b)| a.share_differing(&b, CHANGED)))
            });
            PathCheck { name: "scene crowd".into(), path, error, bound: MOST_CHANGED }
        }));
    }
    path_checks
}

/// By emitter and id.
type Positions = HashMap<(usize, u32), Vec3>;

/// After two seconds.
fn particles(text: &str, path: Path, gpu: Option<&Gpu>) -> Result<Positions> {
    let effect = Effect::parse(text)?;
    let effect = if effect.steady_count() > PARTICLES { effect.scaled_to(PARTICLES)? } else { effect };
    let mut settings = Settings::default();
    settings.particle_path = path;
    let emitters = effect.emitters().len();
    let mut runner = ParticleRunner::new(settings, gpu)?;
    let entity = runner.play(effect)?;
    (0..60).try_for_each(|_| runner.step(2.0 * STEP))?;
    let simulation = runner.fetch()?;
    let mut positions = Positions::new();
    for emitter in 0..emitters {
        positions.extend(simulation.particles(entity, emitter)?.map(|one| ((emitter, one.id), one.position)));
    }
    Ok(positions)
}

fn astray(expected: &Positions, found: &Positions) -> f64 {
    let near =
        expected.iter().filter(|(id, at)| found.get(id).is_some_and(|other| at.distance(*other) <= ASTRAY));
    1.0 - near.count() as f64 / expected.len().max(found.len()).max(1) as f64
}

fn crowd(path: Path, gpu: &Gpu) -> Result<Option<Picture>> {
    let mut options = SceneOptions { agents: Some(3000), size: [320, 180], ..SceneOptions::default() };
    options.settings.crowd_path = path;
    options.render.shadow_map_size = 512;
    let scene = Scene::new(scenes::find("crowd")?, &options)?;
    let mut host = Offscreen::new(scene, Some(gpu), options.size, Some(1))?;
    (0..2).try_for_each(|_| host.frame())?;
    host.picture()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_particle_that_is_moved_lost_or_not_a_number_is_astray() {
        let at = |places: &[f32]| {
            Positions::from_iter(places.iter().zip(0..).map(|(x, id)| ((0, id), Vec3::X * *x)))
        };
        assert_eq!(astray(&at(&[0.0; 4]), &at(&[0.01, 0.03, f32::NAN])), 0.75);
        assert_eq!(astray(&at(&[]), &at(&[])), 1.0);
    }
}
