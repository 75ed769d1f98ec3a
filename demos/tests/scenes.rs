//! The scenes off screen, checked by what is in their pictures.

use throng::embed::{Counts, Gpu, SkinIn};
use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::kinematics::{Parent, world_transform};
use throng::resident::Report;
use throng::steering::Steer;
use throng::{Agent, Path, Resident, Transform};
use throng_demos::host::{Offscreen, Picture, Times, Until, Watcher};
use throng_demos::model::Model;
use throng_demos::scenes::{SCENES, STEP, Scene, SceneInfo, SceneOptions};

fn gpu() -> Option<Gpu> {
    throng::internal::test_gpu(&Default::default())
}

fn small(agents: usize, particles: usize) -> SceneOptions {
    let mut options = SceneOptions {
        agents: Some(agents),
        particles: Some(particles),
        size: [320, 180],
        ..Default::default()
    };
    options.render.shadow_map_size = 512;
    options
}

fn host(gpu: &Gpu, scene: &str, options: &SceneOptions) -> Offscreen {
    let scene = Scene::new(SceneInfo::find(scene).unwrap(), options).unwrap();
    Offscreen::new(scene, Some(gpu), options.size, Some(1)).unwrap()
}

fn after(host: &mut Offscreen, frames: u64) -> (Picture, Counts) {
    let outcome = host.run(Until::Frames(frames), &mut ()).unwrap();
    assert_eq!((outcome.frame_ms.len() as u64, outcome.state_hash.err()), (frames, None));
    (host.picture().unwrap().unwrap(), outcome.counts)
}

/// Every resident's report, after a step of no time on a CPU path.
fn reports(scene: &mut Scene) -> Vec<(Entity, Report)> {
    scene.world.query_mut::<&mut Resident>().into_iter().for_each(|resident| resident.watch(true));
    scene.step(0.0).unwrap();
    let residents = scene.world.query_mut::<(Entity, &Resident)>().into_iter();
    residents.map(|(entity, resident)| (entity, scene.simulation.report(resident).unwrap())).collect()
}

/// Pixels of the built-in character's skin, which is warmer than anything else in a scene.
fn skin(picture: &Picture) -> usize {
    picture
        .pixels
        .iter()
        .filter(|[r, g, b]| *r > g.saturating_add(25) && *g > b.saturating_add(10) && *b > r / 2)
        .count()
}

#[test]
fn every_scene_shows_its_content_alike_on_every_path() {
    let Some(gpu) = gpu() else { return };
    for scene in SCENES {
        let [reference, others @ ..] = Path::ALL.map(|path| {
            let mut options = small(40, 4000);
            (options.settings.crowd_path, options.settings.particle_path) = (path, path);
            after(&mut host(&gpu, scene.name, &options), 2)
        });
        let (picture, counts) = reference;
        if scene.props {
            let (without, _) = after(&mut host(&gpu, scene.name, &small(0, 0)), 2);
            assert!(picture.share_differing(&without, 16) > 0.05, "{}", scene.name);
        } else if scene.agents.is_some() {
            assert!(
                skin(&picture) > 20 && counts.simulated >= 40,
                "{}: {}, {counts:?}",
                scene.name,
                skin(&picture)
            );
            assert_eq!(skin(&after(&mut host(&gpu, scene.name, &small(0, 0)), 2).0), 0, "{}", scene.name);
        }
        if scene.particles.is_some() {
            let (without, _) = after(&mut host(&gpu, scene.name, &small(40, 0)), 2);
            assert!(
                picture.share_differing(&without, 8) > 0.01 && counts.particles.abs_diff(4000) < 200,
                "{}: {counts:?}",
                scene.name
            );
        }
        for (other, other_counts) in others {
            assert!(
                other.share_differing(&picture, 8) < 0.002,
                "{}: {}",
                scene.name,
                other.share_differing(&picture, 8)
            );
            assert_eq!(other_counts, counts, "{}", scene.name);
        }
    }
}

#[test]
fn a_grid_keeps_every_agent_inside_the_picture_and_moving() {
    let Some(gpu) = gpu() else { return };
    for size in [[320, 180], [120, 240]] {
        let mut options = SceneOptions { size, ..small(23, 0) };
        options.render.shadows = false;
        let mut host = host(&gpu, "grid", &options);
        let ((first, counts), (later, _)) = (after(&mut host, 1), after(&mut host, 12));
        host.scene.world.clear();
        let (empty, _) = after(&mut host, 1);
        assert!(counts.drawn == 23 && later.share_differing(&first, 16) > 0.005);
        let [width, height] = size.map(|side| side as usize);
        let mut border = (0..width * height)
            .filter(|at| [0, width - 1].contains(&(at % width)) || [0, height - 1].contains(&(at / width)));
        assert!(border.all(|at| first.pixels[at] == empty.pixels[at]), "{size:?}");
    }
}

#[test]
fn levels_of_detail_save_most_triangles_and_change_few_pixels() {
    let Some(gpu) = gpu() else { return };
    let [(thrifty, few), (full, all)] = [true, false].map(|on| {
        let mut options = small(400, 0);
        (options.render.lod, options.render.cull, options.render.shadows) = (on, on, false);
        after(&mut host(&gpu, "crowd", &options), 1)
    });
    assert_eq!((all.posed, all.drawn), (400, 400));
    assert!(few.posed < few.drawn && few.drawn < 400 && few.triangles * 20 < all.triangles, "{few:?}");
    assert!(thrifty.share_differing(&full, 16) < 0.05, "{}", thrifty.share_differing(&full, 16));
}

#[test]
fn imported_characters_share_a_crowd_and_look_alike_wherever_they_are_skinned() {
    let Some(corpus) = std::env::var_os("THRONG_CORPUS").map(std::path::PathBuf::from) else {
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            b"SKIPPED imported characters: THRONG_CORPUS is unset\n",
        );
        return;
    };
    let Some(gpu) = gpu() else { return };
    let files =
        ["khronos/Fox.glb", "characters/Sketchfab_Lumberjack.glb", "derived/Hoodie_8weights_morph.glb"];
    let models = files.map(|file| Model::open(Some(&corpus.join("gltf").join(file))).unwrap());
    for model in &models {
        let levels = model.bake(&Default::default()).unwrap().levels();
        assert!(levels.last().unwrap().triangles < 100, "{}: {levels:?}", model.name);
    }
    let pairings = [(Path::Scalar, SkinIn::Cpu), (Path::Simd, SkinIn::Vertex), (Path::Gpu, SkinIn::Compute)];
    let [reference, others @ ..] = pairings.map(|(path, skin_in)| {
        let mut options = SceneOptions { models: models.to_vec(), ..small(3, 0) };
        (options.settings.crowd_path, options.render.skin_in, options.render.lod) = (path, skin_in, false);
        after(&mut host(&gpu, "grid", &options), 1).0
    });
    // The fox's orange is in its texture only.
    let orange =
        reference.pixels.iter().filter(|[r, g, b]| *r > 150 && (r / 3..r / 4 * 3).contains(g) && *b < r / 3);
    assert!(orange.count() > 100);
    assert!(others.iter().all(|other| other.share_differing(&reference, 4) < 0.001));
}

#[test]
fn counts_change_while_a_scene_runs_and_nobody_jumps() {
    let places = |scene: &mut Scene| -> std::collections::HashMap<Entity, Vec3> {
        let residents = reports(scene).into_iter().map(|(entity, report)| (entity, report.transform));
        let agents = scene.world.query_mut::<(Entity, &Transform)>().with::<&Agent>().into_iter();
        agents
            .map(|(entity, transform)| (entity, *transform))
            .chain(residents)
            .map(|(entity, transform)| (entity, transform.position))
            .collect()
    };
    for name in ["festival", "crowd", "crossing", "grid"] {
        let mut scene = Scene::new(SceneInfo::find(name).unwrap(), &small(50, 4000)).unwrap();
        for count in [2000, 30, 0, 400] {
            (0..10).for_each(|_| scene.step(0.1).unwrap());
            let before = places(&mut scene);
            scene.set_agents(count).unwrap();
            scene.step(STEP).unwrap();
            let moves = places(&mut scene)
                .into_iter()
                .filter_map(|(entity, now)| Some(before.get(&entity)?.distance(now)));
            assert_eq!(moves.filter(|way| *way < 0.12).count(), count.min(before.len()), "{name}");
            assert_eq!([scene.agents, scene.simulation.agent_count()], [count; 2], "{name}");
        }
        let refusal = scene.set_agents(10_000_000_000).unwrap_err().to_string();
        assert!(refusal.contains("the most that fit") && scene.agents == 400, "{refusal}");
    }

    for name in ["festival", "particles"] {
        let mut scene = Scene::new(SceneInfo::find(name).unwrap(), &small(50, 2000)).unwrap();
        for count in [4500, 0, 1000] {
            let before = scene.simulation.particle_tally().alive;
            scene.set_particles(count).unwrap();
            scene.step(STEP).unwrap();
            assert!(scene.simulation.particle_tally().alive.abs_diff(before) < 100, "{name}");
            (0..90).for_each(|_| scene.step(0.1).unwrap());
            assert!(
                scene.simulation.particle_tally().alive.abs_diff(count as u64) <= count as u64 / 20,
                "{name}"
            );
        }
        assert!(scene.set_particles(usize::MAX).is_err() && scene.particles == 1000);
    }
    assert!(Scene::new(SceneInfo::find("twist").unwrap(), &small(6, 0)).unwrap().set_agents(7).is_err());
}

#[test]
fn people_keep_apart_keep_going_and_have_their_habits() {
    for name in ["festival", "crowd", "crossing"] {
        let mut scene = Scene::new(SceneInfo::find(name).unwrap(), &small(288, 0)).unwrap();
        let (mut overlaps, mut walking, mut all, mut habits) = (0, 0, 0, [0; 3]);
        for _ in 0..120 {
            scene.step(0.5).unwrap();
            let people = reports(&mut scene);
            for (_, own) in &people {
                let apart =
                    |(_, other): &(Entity, Report)| other.transform.position.distance(own.transform.position);
                // The radius of a person is 0.28 m.
                overlaps += usize::from(people.iter().filter(|other| apart(other) < 1.8 * 0.28).count() > 1);
                all += 1;
                walking += usize::from(own.velocity.length() > 0.6);
                let is_in = |states: &[&str]| own.states().any(|state| states.contains(&state));
                let pauses = is_in(&["pause", "greet"]) && own.velocity.length() < 0.3;
                for (seen, now) in
                    habits.iter_mut().zip([pauses, is_in(&["wave", "greet"]), is_in(&["look"])])
                {
                    *seen += usize::from(now);
                }
            }
        }
        println!("{name}: of {all}, {overlaps} overlap and {walking} walk; habits {habits:?}");
        assert!(
            overlaps * 100 < all && walking * 10 > all * 6 && habits.iter().all(|seen| *seen > all / 200),
            "{name}"
        );
    }
}

#[test]
fn steered_agents_keep_in_step_with_their_twins_on_the_gpu() {
    let Some(gpu) = gpu() else { return };
    let [expected, others @ ..] =
        [(Path::Simd, false), (Path::Gpu, false), (Path::Gpu, true)].map(|(path, resident)| {
            let mut options = SceneOptions { resident, ..small(40, 0) };
            (options.settings.crowd_path, options.render.shadows) = (path, false);
            let mut host = host(&gpu, "crowd", &options);
            // Some slow down to a stand, and some break into a run.
            for (nth, steer) in host.scene.world.query_mut::<&mut Steer>().into_iter().enumerate() {
                steer.speed = [0.0, 0.5, 2.5][nth % 3];
            }
            for (nth, resident) in host.scene.world.query_mut::<&mut Resident>().into_iter().enumerate() {
                resident.set_speed([0.0, 0.5, 2.5][nth % 3]).unwrap();
            }
            after(&mut host, 70).0
        });
    assert!(skin(&expected) > 20);
    for found in others {
        assert!(found.share_differing(&expected, 16) < 0.002, "{}", found.share_differing(&expected, 16));
    }
}

#[test]
fn torches_are_upright_in_hands_and_fit_their_bearers() {
    for height in [0.5, 1.75] {
        let mut model = Model::open(None).unwrap();
        model.height = Some(height);
        let options = SceneOptions { models: vec![model], ..small(50, 0) };
        let mut scene = Scene::new(SceneInfo::find("festival").unwrap(), &options).unwrap();
        scene.step(0.4).unwrap();
        let mut torches = scene.world.query::<(Entity, &Parent)>().with::<&Agent>();
        assert_eq!(torches.iter().len(), 4);
        for (torch, parent) in torches.iter() {
            let place = world_transform(&scene.world, torch).unwrap();
            let hand =
                scene.simulation.joint(&scene.world, parent.entity(), parent.joint().unwrap()).unwrap();
            assert!(place.position.distance(hand.translation.into()) < 0.06 * height);
            assert!(
                (place.rotation * Vec3::Y).y > 0.9 && (place.scale * 1.75 / height - 1.0).abs() < 0.15,
                "{place:?}"
            );
        }
    }
}

#[test]
fn a_device_that_is_destroyed_midway_leaves_the_frames_before() {
    /// Destroys the device after so many more frames.
    struct Saboteur<'a>(&'a Gpu, u32);
    impl Watcher for Saboteur<'_> {
        fn measured(&mut self, _: &Times) {
            self.1 -= 1;
            if self.1 == 0 {
                self.0.device.destroy();
            }
        }
    }
    let Some(gpu) = gpu() else { return };
    let outcome = host(&gpu, "grid", &small(1, 0)).run(Until::Frames(99), &mut Saboteur(&gpu, 5)).unwrap();
    // The fifth was still in flight.
    assert_eq!(outcome.frame_ms.len(), 4);
    assert!(matches!(outcome.state_hash, Err(throng::Error::Device(_))));
}
