//! Hills, scenery and picking, in pictures from the off-screen helper.

use throng::asset::RawImage;
use throng::embed::{Camera, ImageRenderer};
use throng::glam::{Vec2, Vec3, vec3};
use throng::hecs::World;
use throng::navigation::{Area, HeightMap};
use throng::steering::{Query, Steer};
use throng::{Agent, Path, ResidentSpec, Settings, Simulation, Transform};

use crate::rigs::{bake, ball, leg};

/// The mean pixel of a red ball, if one shows.
fn red(image: &RawImage) -> Option<Vec2> {
    let pixels = image.pixels.iter().zip(0..).filter(|([r, g, b, _], _)| r / 2 > *g && r / 2 > *b);
    let places = Vec::from_iter(
        pixels.map(|(_, at): (_, u32)| Vec2::new((at % image.width) as f32, (at / image.width) as f32)),
    );
    (!places.is_empty()).then(|| places.iter().sum::<Vec2>() / places.len() as f32 + 0.5)
}

#[test]
fn a_steered_agent_stands_on_the_drawn_hill_hides_behind_it_and_can_be_picked() {
    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    let mut images = ImageRenderer::new(&gpu).unwrap();
    let area = Area::new(Vec2::splat(-20.0), Vec2::splat(20.0)).unwrap();
    let hill = HeightMap::new(area, [81; 2], |point| (4.0 - point.length() / 2.0).max(0.0)).unwrap();
    let camera = Camera::looking_at(vec3(0.0, 2.0, 14.0), vec3(0.0, 2.0, 0.0), [160, 120]);
    for (path, is_resident) in [(Path::Simd, false), (Path::Gpu, false), (Path::Gpu, true)] {
        let mut settings = Settings::default();
        settings.crowd_path = path;
        let mut simulation = Simulation::new(settings);
        simulation.ground_mut().set_heights(Some(hill.clone()));
        let character = simulation.add_character(bake(&ball()));
        let mut world = World::new();
        for (place, shows) in [(Vec3::Z * -9.0, false), (Vec3::ZERO, true)] {
            world.clear();
            let steer = Steer::new(0.5, 0.0);
            let agent = if is_resident {
                world.spawn((simulation
                    .add_resident(character, ResidentSpec::new(Transform::at(place)).steered(steer))
                    .unwrap(),))
            } else {
                world.spawn((Agent::new(character), Transform::at(place), steer))
            };
            simulation.step(&mut world, 0.1).unwrap();
            let found = red(&images.render(&mut simulation, &camera).unwrap());
            assert_eq!(found.is_some(), shows, "{path}");
            let Some(pixel) = found else { continue };
            let (origin, direction) = camera.ray(pixel);
            let middle = origin + direction * (origin.z / -direction.z);
            assert!(middle.distance(Vec3::Y * 4.5) < 0.2, "{path}: {middle}");

            simulation.ask(Query::ray(origin, direction)).unwrap();
            simulation.step(&mut world, 0.0).unwrap();
            if path == Path::Gpu {
                images.render(&mut simulation, &camera).unwrap();
                simulation.step(&mut world, 0.0).unwrap();
            }
            assert_eq!(simulation.answers()[0].found[0].entity, Some(agent), "{path}");
        }
    }
}

#[test]
fn scenery_shows_and_casts_a_shadow_but_is_in_no_count() {
    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    let mut images = ImageRenderer::new(&gpu).unwrap();
    let camera = Camera::looking_at(vec3(0.0, 3.0, 3.0), Vec3::ZERO, [64; 2]);
    for path in [Path::Simd, Path::Gpu] {
        let mut settings = Settings::default();
        settings.crowd_path = path;
        let mut simulation = Simulation::new(settings);
        let mut world = World::new();
        world.spawn((Agent::new(simulation.add_scenery(bake(&ball()))), Transform::IDENTITY));
        simulation.step(&mut world, 0.0).unwrap();
        let [lit, shaded] = [false, true].map(|shadows| {
            images.renderer.options.shadows = shadows;
            images.render(&mut simulation, &camera).unwrap()
        });
        assert!(
            red(&shaded).is_some()
                && crate::host::pixels::count_differing(&lit.pixels, &shaded.pixels, 16) > 20,
            "{path}"
        );
        assert_eq!((simulation.agent_count(), images.renderer.counts()), (0, Default::default()), "{path}");
        #[cfg(feature = "import")]
        assert_eq!(
            image::load_from_memory(&lit.to_png().unwrap()).unwrap().as_bytes(),
            lit.pixels.as_flattened()
        );
    }
}

#[test]
fn a_residents_foot_is_drawn_on_the_slope_on_every_path() {
    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    let mut images = ImageRenderer::new(&gpu).unwrap();
    images.renderer.options.ground = false;
    let area = Area::new(Vec2::splat(-9.0), Vec2::splat(9.0)).unwrap();
    let slope = Vec2::new(0.6, 0.3);
    let camera = Camera::looking_at(vec3(0.0, 1.0, 5.0), Vec3::Y, [200, 200]);
    let (character, ik) = leg();
    let foot = character.joint("foot").unwrap();
    for path in Path::ALL {
        let mut settings = Settings::default();
        settings.crowd_path = path;
        let mut simulation = Simulation::new(settings);
        simulation
            .ground_mut()
            .set_heights(Some(HeightMap::new(area, [2; 2], |point| 0.2 + point.dot(slope)).unwrap()));
        let id = simulation.add_character(character.clone());
        let place = Transform { rotation: throng::glam::Quat::from_rotation_y(0.7), ..Transform::IDENTITY };
        let mut resident = simulation.add_resident(id, ResidentSpec::new(place)).unwrap();
        resident.set_ik(ik.clone()).unwrap();
        resident.watch(true);
        simulation.step(&mut World::new(), 0.0).unwrap();
        let (origin, direction) = camera.ray(red(&images.render(&mut simulation, &camera).unwrap()).unwrap());
        images.renderer.read_steering(&mut simulation).unwrap();
        let ball = simulation.report(&resident).unwrap().joint(foot).unwrap().transform_point3(Vec3::Y * 0.5);
        let missed = (ball - origin).reject_from(direction).length();
        assert!(missed < 0.03 && ball.y > 0.8, "{path}: {missed} from {ball}");
    }
}
