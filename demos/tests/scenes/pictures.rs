//! The scenes off screen, checked by what is in their pictures.

use throng::embed::{Counts, Gpu, Occlusion, Raster, Shading, SkinIn};
use throng::steering::Steer;
use throng::{Path, Resident};
use throng_demos::canvas::{Offscreen, Picture, RunObserver, Times, Until};
use throng_demos::content::model::Model;
use throng_demos::scene::{PictureOptions, STEP, SceneInfo, SceneOptions, View};
use throng_demos::scenes::SCENES;

use crate::{build, for_each_case, gpu, host, small};

struct LastFrame {
    picture: Picture,
    counts: Counts,
}

fn after(host: &mut Offscreen, frames: u64) -> LastFrame {
    let outcome = host.run(Until::Frames(frames), &mut ()).unwrap();
    assert_eq!(outcome.frame_ms.len() as u64, frames);
    assert_eq!(outcome.state_hash.err(), None);
    LastFrame { picture: host.picture().unwrap().unwrap(), counts: outcome.counts }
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
    for_each_case(SCENES, |gpu, scene| {
        if let Some(gpu) = gpu {
            assert_shows_its_content_alike(gpu, scene);
        }
    });
}

fn assert_shows_its_content_alike(gpu: &Gpu, scene: &SceneInfo) {
    let name = scene.name;
    let mut hosts = Path::ALL.map(|path| {
        let mut options = small(40, 4000);
        options.settings.crowd_path = path;
        options.settings.particle_path = path;
        host(gpu, name, &options)
    });
    let [LastFrame { picture, counts }, others @ ..] = hosts.each_mut().map(|host| after(host, 2));
    // On the same canvas, so that tone mapping alone cannot make two pictures differ.
    let mut draw = |options: &SceneOptions| {
        hosts[0].scene = build(name, options);
        after(&mut hosts[0], 2)
    };
    if scene.props {
        assert!(picture.share_differing(&draw(&small(0, 0)).picture, 16) > 0.05, "{name}");
    } else if scene.agents.is_some() {
        // The camera of evacuation shows a whole building.
        assert!(skin(&picture) > if name == "evacuation" { 5 } else { 20 }, "{name}: {}", skin(&picture));
        assert!(counts.simulated >= 40, "{name}: {counts:?}");
        assert_eq!(skin(&draw(&small(0, 0)).picture), 0, "{name}");
    }
    // Nobody bleeds in the first two frames of a battle.
    if scene.particles.is_some() && name != "battle" {
        assert!(picture.share_differing(&draw(&small(40, 0)).picture, 8) > 0.01, "{name}");
        assert!(counts.particles.abs_diff(4000) < 200, "{name}: {counts:?}");
    }
    for other in others {
        let share = other.picture.share_differing(&picture, 8);
        assert!(share < 0.002, "{name}: {share}");
        assert_eq!(other.counts, counts, "{name}");
    }
}

#[test]
fn the_full_picture_is_alike_on_every_path_and_each_switch_changes_it() {
    let Some(gpu) = gpu() else { return };
    let full = SceneOptions { picture: PictureOptions::default(), ..small(60, 8000) };
    let mut hosts = Path::ALL.map(|path| {
        let mut options = full.clone();
        options.settings.crowd_path = path;
        options.settings.particle_path = path;
        host(&gpu, "festival", &options)
    });
    let [first, others @ ..] = hosts.each_mut().map(|host| after(host, 1).picture);
    for other in others {
        assert!(other.share_differing(&first, 8) < 0.002, "{}", other.share_differing(&first, 8));
    }
    let switches: [fn(&mut PictureOptions); 6] = [
        |picture| picture.shading = Some(Shading::Matt),
        |picture| picture.blending = false,
        |picture| picture.lights = false,
        |picture| picture.cascades = Some(1),
        |picture| picture.bloom = Some(false),
        |picture| picture.tone_map = false,
    ];
    for (index, switch) in switches.into_iter().enumerate() {
        let mut options = full.clone();
        options.settings = *hosts[0].scene.simulation.settings();
        switch(&mut options.picture);
        hosts[0].scene = build("festival", &options);
        assert!(after(&mut hosts[0], 1).picture.share_differing(&first, 2) > 0.0005, "switch {index}");
    }
}

#[test]
fn a_grid_keeps_every_agent_inside_the_picture_and_moving() {
    let Some(gpu) = gpu() else { return };
    for size in [[320, 180], [120, 240]] {
        let mut options = SceneOptions { size, ..small(23, 0) };
        options.render.shadows = false;
        let mut host = host(&gpu, "grid", &options);
        let LastFrame { picture: first, counts } = after(&mut host, 1);
        let later = after(&mut host, 12).picture;
        host.scene.world.clear();
        let empty = after(&mut host, 1).picture;
        assert_eq!(counts.drawn, 23);
        assert!(later.share_differing(&first, 16) > 0.005);
        let [width, height] = size.map(|side| side as usize);
        let mut border = (0..width * height)
            .filter(|at| [0, width - 1].contains(&(at % width)) || [0, height - 1].contains(&(at / width)));
        assert!(border.all(|at| first.pixels[at] == empty.pixels[at]), "{size:?}");
    }
}

#[test]
fn levels_of_detail_save_most_triangles_and_change_few_pixels() {
    let Some(gpu) = gpu() else { return };
    let [LastFrame { picture: reduced, counts: few }, LastFrame { picture: full, counts: all }] =
        [true, false].map(|on| {
            let mut options = small(400, 0);
            options.render.lod = on;
            options.render.cull = on;
            options.render.shadows = false;
            after(&mut host(&gpu, "crowd", &options), 1)
        });
    assert_eq!(all.posed, 400);
    assert_eq!(all.drawn, 400);
    assert!(few.posed < few.drawn, "{few:?}");
    assert!(few.drawn < 400, "{few:?}");
    assert!(few.triangles * 20 < all.triangles, "{few:?}");
    assert!(reduced.share_differing(&full, 16) < 0.05, "{}", reduced.share_differing(&full, 16));
}

#[test]
fn far_agents_move_their_limbs_as_full_meshes_do() {
    let Some(gpu) = gpu() else { return };
    // The agents of this scene stay in their places, so only limbs change pixels.
    let [full, far] = [false, true].map(|lod| {
        let mut options = SceneOptions { size: [160, 90], ..small(40, 0) };
        options.render.lod = lod;
        options.render.raster = Raster::Compute;
        options.render.shadows = false;
        // Far agents always have four samples a pixel, so the meshes get as many.
        let mut host = Offscreen::new(build("grid", &options), Some(&gpu), options.size, Some(4)).unwrap();
        let first = after(&mut host, 1);
        assert_eq!(first.counts.rasterised, if lod { 40 } else { 0 });
        host.scene.step(0.25 - STEP).unwrap();
        let later = after(&mut host, 1).picture;
        [first.picture, later]
    });
    let moved = |[first, later]: &[Picture; 2]| later.share_differing(first, 32);
    assert!(moved(&full) > 0.01, "{}", moved(&full));
    assert!((0.5..1.5).contains(&(moved(&far) / moved(&full))), "{} and {}", moved(&far), moved(&full));
    assert!(far[1].share_differing(&full[1], 32) < far[0].share_differing(&full[1], 32));
}

#[test]
fn from_the_air_the_compute_rasteriser_draws_the_field_without_impostors() {
    let Some(gpu) = gpu() else { return };
    let mut options = SceneOptions { view: View::Air, ..small(2000, 0) };
    options.settings.crowd_path = Path::Gpu;
    options.render.raster = Raster::Compute;
    let counts = after(&mut host(&gpu, "crowd", &options), 1).counts;
    assert!(counts.rasterised >= 1800 && counts.impostors == 0, "{counts:?}");
}

#[test]
fn the_wall_hides_the_crowd_and_culling_changes_no_pixel() {
    let Some(gpu) = gpu() else { return };
    let [culled, whole] = [true, false].map(|cull| {
        let mut options = SceneOptions { view: View::Wall, ..small(2500, 0) };
        options.settings.crowd_path = Path::Gpu;
        options.render.cull = cull;
        options.render.occlusion = Occlusion::On;
        after(&mut host(&gpu, "crowd", &options), 2)
    });
    assert!(culled.counts.drawn < 50 && whole.counts.drawn == 2500, "{:?}", culled.counts);
    assert_eq!(culled.picture.share_differing(&whole.picture, 0), 0.0);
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
        options.settings.crowd_path = path;
        options.render.skin_in = skin_in;
        options.render.lod = false;
        after(&mut host(&gpu, "grid", &options), 1).picture
    });
    // The fox's orange is in its texture only.
    let orange =
        reference.pixels.iter().filter(|[r, g, b]| *r > 150 && (r / 3..r / 4 * 3).contains(g) && *b < r / 3);
    assert!(orange.count() > 100);
    assert!(others.iter().all(|other| other.share_differing(&reference, 4) < 0.001));
}

#[test]
fn steered_agents_keep_in_step_with_their_twins_on_the_gpu() {
    let Some(gpu) = gpu() else { return };
    let [expected, others @ ..] =
        [(Path::Simd, false), (Path::Gpu, false), (Path::Gpu, true)].map(|(path, resident)| {
            let mut options = SceneOptions { resident, ..small(40, 0) };
            options.settings.crowd_path = path;
            options.render.shadows = false;
            let mut host = host(&gpu, "crowd", &options);
            // Some slow down to a stand, and some break into a run.
            for (nth, steer) in host.scene.world.query_mut::<&mut Steer>().into_iter().enumerate() {
                steer.speed = [0.0, 0.5, 2.5][nth % 3];
            }
            for (nth, resident) in host.scene.world.query_mut::<&mut Resident>().into_iter().enumerate() {
                resident.set_speed([0.0, 0.5, 2.5][nth % 3]).unwrap();
            }
            after(&mut host, 70).picture
        });
    assert!(skin(&expected) > 20);
    for found in others {
        assert!(found.share_differing(&expected, 16) < 0.002, "{}", found.share_differing(&expected, 16));
    }
}

#[test]
fn a_device_that_is_destroyed_midway_leaves_the_frames_before() {
    /// Destroys the device after so many more frames.
    struct Destroyer<'a> {
        gpu: &'a Gpu,
        frames_left: u32,
    }
    impl RunObserver for Destroyer<'_> {
        fn measured(&mut self, _: &Times) {
            self.frames_left -= 1;
            if self.frames_left == 0 {
                self.gpu.device.destroy();
            }
        }
    }
    let Some(gpu) = gpu() else { return };
    let outcome = host(&gpu, "grid", &small(1, 0))
        .run(Until::Frames(99), &mut Destroyer { gpu: &gpu, frames_left: 5 })
        .unwrap();
    // The fifth was still in flight.
    assert_eq!(outcome.frame_ms.len(), 4);
    assert!(matches!(outcome.state_hash, Err(throng::Error::Device(_))));
}

#[test]
fn the_eyes_stay_at_the_first_two_simpler_levels() {
    use throng::embed::{Camera, ImageRenderer};
    use throng::glam::Vec3;

    let Some(gpu) = gpu() else { return };
    let mut images = ImageRenderer::new(&gpu).unwrap();
    images.renderer.options.shadows = false;
    let character = throng_demos::character::humanoid().bake(&Default::default()).unwrap();
    let levels = character.levels();
    let mut simulation = throng::Simulation::default();
    let mut world = throng::hecs::World::new();
    world.spawn((throng::Agent::new(simulation.add_character(character)),));
    simulation.step(&mut world, 0.0).unwrap();
    // The picture holds the eyes and the nose, and no hair.
    let camera = Camera::looking_at(Vec3::new(0.0, 1.635, 0.6), Vec3::new(0.0, 1.635, 0.0), [400, 400]);
    let mut dark_by_level = [None; 3];
    for step in 0..24 {
        images.renderer.options.pixel_error = 0.2 * 1.3_f32.powi(step);
        let pixels = images.render(&mut simulation, &camera).unwrap().pixels;
        let face = (185..215).flat_map(|y| (160..240).map(move |x| y * 400 + x));
        let level =
            levels.iter().position(|level| level.triangles as u64 == images.renderer.counts().triangles);
        if let Some(dark) = level.and_then(|level| dark_by_level.get_mut(level)) {
            *dark = Some(face.filter(|index| pixels[*index][0] < 70).count());
        }
    }
    let [full, first, second] = dark_by_level.map(Option::unwrap);
    assert!(full > 50 && first.min(second) > full / 2, "{dark_by_level:?}");
}
