//! The built-in effects on every path and in pictures, and reloading an effect's file.

use std::collections::HashMap;

use throng::embed::Gpu;
use throng::glam::{Affine3A, Vec3};
use throng::internal::{Cpu, Palettes, Skinned};
use throng::particles::Effect;
use throng::steering::Query;
use throng::{Agent, Emitter, Layer, Layers, Path, Settings, Transform};
use throng_demos::canvas::Offscreen;
use throng_demos::canvas::ParticleRunner;
use throng_demos::content::effects::EFFECTS;
use throng_demos::content::model::Model;
use throng_demos::scene::{STEP, Scene, SceneOptions};

use crate::build;

fn runner(path: Path, gpu: Option<&Gpu>) -> ParticleRunner {
    let mut settings = Settings::default();
    settings.particle_path = path;
    ParticleRunner::new(settings, gpu).unwrap()
}

/// The metres that 99% of an effect's particles agree within after two seconds, and all of them.
/// They are the table in `docs/particles.md`.
fn bounds(effect: &str) -> [f32; 2] {
    match effect {
        "waterfall" => [1e-4, 0.5],
        "debris" => [0.02, 0.5],
        _ => [1e-4, 1e-3],
    }
}

#[test]
fn the_paths_agree_after_two_seconds_of_each_effect() {
    let gpu = throng::test_support::test_gpu(&Default::default());
    let mut failures = Vec::new();
    for info in EFFECTS {
        let mut effect = Effect::parse(info.text).unwrap();
        if effect.steady_count() > 40_000 {
            effect = effect.scaled_to(40_000).unwrap();
        }
        let outcome = |path| {
            let mut runner = runner(path, gpu.as_ref());
            let entity = runner.play(effect.clone()).unwrap();
            for _ in 0..120 {
                runner.step(STEP).unwrap();
            }
            assert_eq!(runner.fetch().unwrap().particle_tally().dropped, 0, "{} on {path}", info.name);
            let particles = |emitter| {
                runner
                    .simulation
                    .particles(entity, emitter)
                    .unwrap()
                    .map(move |p| ((emitter, p.id), p.position))
            };
            (0..effect.emitters().len()).flat_map(particles).collect::<HashMap<_, _>>()
        };
        let expected = outcome(Path::Scalar);
        assert!(expected.len() > 200, "{}", info.name);
        for path in [Path::Simd].into_iter().chain(gpu.as_ref().map(|_| Path::Gpu)) {
            let found = outcome(path);
            let mut gaps: Vec<_> =
                expected.iter().filter_map(|(id, at)| Some(at.distance(*found.get(id)?))).collect();
            gaps.sort_by(f32::total_cmp);
            let unmatched = expected.len() + found.len() - 2 * gaps.len();
            let spread = [gaps[gaps.len() * 99 / 100], gaps[gaps.len() - 1]];
            let report = format!(
                "{} on {path}: {unmatched} of {} ids differ, gaps {spread:?}",
                info.name,
                expected.len()
            );
            println!("{report}");
            let by_contact = info.name == "rain";
            let near = spread.into_iter().zip(bounds(info.name)).all(|(gap, bound)| gap <= bound);
            if !near || unmatched > if by_contact { expected.len() / 1000 } else { 0 } {
                failures.push(report);
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn births_on_a_surface_follow_the_pose_and_the_area() {
    let character = Model::open(None).unwrap().bake(&Default::default()).unwrap();
    let layers = Layers::new(&[Layer::new(character.clip("run").unwrap(), 0.2, 1.0)]).unwrap();
    let mut palettes = Palettes::new(&character, 1).unwrap();
    let mut skinned = Skinned::new(&character, 1).unwrap();
    throng::internal::pose(Cpu::Scalar, &character, &[layers], &mut palettes).unwrap();
    throng::internal::skin(Cpu::Scalar, &palettes, &mut skinned).unwrap();
    let place =
        Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), Default::default(), Vec3::X * 5.0);
    let mut triangles = Vec::new();
    for (index, mesh) in Model::open(None).unwrap().raw.meshes.iter().enumerate() {
        let vertices: Vec<_> = skinned.vertices(0, index).map(|(at, _)| place.transform_point3(at)).collect();
        triangles.extend(
            mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| vertices[at as usize])),
        );
    }
    let area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).length();
    let centroid = triangles.iter().map(|t| t.iter().sum::<Vec3>() / 3.0 * area(t)).sum::<Vec3>()
        / triangles.iter().map(area).sum::<f32>();

    let mut runner = runner(Path::Simd, None);
    let mut agent = Agent::new(runner.simulation.add_character(character));
    agent.layers = layers;
    let text = "[[emitter]]\ncapacity = 20000\nbursts = [{ count = 20000 }]\nlifetime = 1\nshape = { kind = 'surface' }";
    let at = Transform { scale: 2.0, ..Transform::at(Vec3::X * 5.0) };
    let entity = runner.world.spawn((agent, at, Emitter::new(Effect::parse(text).unwrap())));
    runner.step(STEP).unwrap();
    let births: Vec<_> =
        runner.simulation.particles(entity, 0).unwrap().map(|particle| particle.position).collect();
    let mean = births.iter().sum::<Vec3>() / 20_000.0;
    assert!(mean.distance(centroid) < 0.04, "{mean} against {centroid}");
    for &birth in &births[..100] {
        // A point in a triangle cuts it into three whose areas add up to its own.
        let excess =
            |t: &[Vec3; 3]| (0..3).map(|i| area(&[birth, t[i], t[(i + 1) % 3]])).sum::<f32>() - area(t);
        assert!(triangles.iter().any(|t| excess(t) < 1e-3 * area(t)), "{birth}");
    }
}

fn scene(effect: &str, particles: Option<usize>) -> Scene {
    let options = SceneOptions {
        effect: Some(effect.into()),
        particles,
        adapter: throng_demos::system::adapter::AdapterClass::Software,
        ..SceneOptions::default()
    };
    build("particles", &options)
}

#[test]
fn every_effect_shows() {
    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    for info in EFFECTS {
        let mut host =
            Offscreen::new(scene(info.name, info.fine.then_some(5000)), Some(&gpu), [160, 90], None).unwrap();
        for _ in 0..30 {
            host.scene.step(STEP).unwrap();
        }
        host.frame().unwrap();
        let with = host.picture().unwrap().unwrap();
        for emitter in host.scene.world.query_mut::<&mut Emitter>() {
            emitter.effect = emitter.effect.scaled_to(0).unwrap();
            emitter.linger = false;
        }
        host.frame().unwrap();
        let share = with.share_differing(&host.picture().unwrap().unwrap(), 8);
        assert!((0.01..0.95).contains(&share), "{}: {share}", info.name);
    }
}

#[test]
fn a_saved_file_is_reloaded_and_a_broken_one_keeps_the_last_good_effect() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("drip.toml");
    let save = |rate: &str| {
        std::fs::write(&path, format!("[[emitter]]\ncapacity = 900\nlifetime = 1\nrate = {rate}")).unwrap()
    };
    save("7");
    let mut scene = scene(path.to_str().unwrap(), None);
    let mut after_saving = |rate: Option<&str>| {
        rate.map(save);
        let message = scene.reload_effect().err().map(|error| error.to_string());
        scene.step(1.0).unwrap();
        (scene.simulation.particle_tally().alive, message, scene.watch.as_ref().unwrap().error.is_some())
    };
    assert_eq!(after_saving(None), (7, None, false));
    assert_eq!(after_saving(Some("50")), (50, None, false));
    let (alive, message, _) = after_saving(Some("-1.5"));
    assert_eq!(alive, 50);
    assert!(message.unwrap().contains("drip.toml: line 4: emitter[0].rate"));
    assert_eq!(after_saving(None), (50, None, true));
    assert_eq!(after_saving(Some("900")), (900, None, false));
}

#[test]
fn arrows_fell_the_fighters_of_the_team_that_they_are_aimed_at() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("volley.toml");
    // Both teams stand where the red arrows land.
    let group = |team| format!("[[group]]\ncount = 15\narea = [2, -4, 8, 4]\nteam = {team}\nhealth = 1\n");
    std::fs::write(&path, group(1) + &group(2) + "[[effect]]\neffect = 'arrows'").unwrap();
    let parameters = vec![("arrows".into(), 400.0), ("reach".into(), 8.0)];
    let mut options = SceneOptions { parameters, ..SceneOptions::default() };
    options.settings.particle_path = Path::Simd;
    let mut scene = build(path.to_str().unwrap(), &options);
    (0..110).for_each(|_| scene.step(2.0 * STEP).unwrap());
    let standing = [1, 2].map(|team| {
        scene.simulation.ask(Query::nearest(Vec3::ZERO, 32).of_teams(&[team])).unwrap();
        scene.step(STEP).unwrap();
        scene.simulation.answers()[0].found.len()
    });
    assert!(standing[0] == 15 && standing[1] < 10, "{standing:?}");
}

#[test]
fn battle_plays_its_effects_unscaled() {
    let info = throng_demos::scenes::find("battle").unwrap();
    let own = throng_demos::scenes::scenario::scenario_of(info).unwrap().unwrap().particles();
    assert_eq!(info.particles, Some([own; 2]));
}
