//! Point and spot lights, in pictures.

use throng::glam::{Quat, Vec3, vec3};
use throng::kinematics::Parent;
use throng::particles::Effect;
use throng::{Agent, Emitter, Layer, Layers, Light, Path, Transform};

use crate::host::{Game, Host, SIDE};
use crate::rigs::{Random, bake};
use crate::surfaces::card;

/// A white floor of side 200, one unit below the eye.
fn over_a_floor(host: &Host, path: Path) -> Game<'_> {
    let mut game = Game::in_the_dark(host, path);
    let floor = Agent::new(game.simulation.add_character(bake(&card(1))));
    let rotation = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    game.world.spawn((floor, Transform { position: Vec3::NEG_Y, rotation, scale: 100.0 }));
    game
}

/// The point of that floor in the middle of a pixel.
fn floor_at(x: u32, y: u32) -> Vec3 {
    let ray = vec3(x as f32 - 63.5, 63.5 - y as f32, -64.0);
    ray / -ray.y
}

fn light_on_floor(point: Vec3, light: &Light, place: &Transform) -> Vec3 {
    let (direction, distance) = (place.position - point).normalize_and_length();
    let window = (1.0 - (distance / light.range).powi(4)).max(0.0);
    let cone = light.cone.map_or(1.0, |[inner, outer]| {
        let cosine = -direction.dot(place.rotation * Vec3::Z);
        ((cosine - outer.cos()) / (inner.cos() - outer.cos())).clamp(0.0, 1.0).powi(2)
    });
    light.color * window * cone * direction.y.max(0.0) / distance.powi(2)
}

#[test]
fn every_pixel_gets_the_sum_of_all_lights_on_every_path() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    let mut random = Random::new(5);
    let lights = Vec::from_iter((0..200).map(|index| {
        let [x, y, z, range] = [(); 4].map(|()| random.unit());
        let light = match index % 3 {
            0 => Light::spot(vec3(0.1, 0.4, 0.2), 1.5 + 3.0 * range, [0.4, 0.9]),
            _ => Light::point(vec3(0.2, 0.1, 0.05), 1.5 + 3.0 * range),
        };
        let position = vec3(30.0 * x - 15.0, y - 0.3, 2.0 - 30.0 * z * z);
        (light, Transform { position, rotation: Quat::from_rotation_x(1.0 + range), scale: 1.0 })
    }));
    for path in Path::ALL {
        let mut game = over_a_floor(&host, path);
        game.world.extend(lights.iter().copied());
        let shot = game.frame(0.0);
        let mut lit = 0;
        // Nearer to the horizon, the rounding of vertices moves a pixel's point by centimetres.
        for (x, y) in (72..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))) {
            let sum: Vec3 =
                lights.iter().map(|(light, place)| light_on_floor(floor_at(x, y), light, place)).sum();
            assert!(
                shot.light(x, y).abs_diff_eq(sum.min(Vec3::ONE), 0.002 + 0.02 * sum.max_element()),
                "{path} at {x}, {y}: {}, not {sum}",
                shot.light(x, y)
            );
            lit += usize::from(sum.x > 0.02);
        }
        assert!(lit > 2500, "{lit}");
        game.renderer.options.lights = false;
        assert_eq!(game.frame(0.0).lights([33, 66], 62).sum::<Vec3>(), Vec3::ZERO);
    }
}

#[test]
fn a_light_hangs_from_a_joint_and_a_particle_can_be_one() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    let light = Light::point(vec3(0.5, 0.0, 0.0), 3.0);
    let effect = "[[emitter]]\ncapacity = 1\nrate = 1\nlifetime = 9\nposition = [-2, 0, -3]
        look = { kind = 'hidden', color = [0, 0.25, 0], light = { intensity = 2, range = 3 } }";
    for path in Path::ALL {
        let mut game = over_a_floor(&host, path);
        game.simulation.set_particle_path(path).unwrap();
        let joint = game.simulation.characters().next().unwrap().1.joint("only").unwrap();
        // Its clip ends 2 to the right.
        let mut agent = Agent::new(game.ball);
        agent.layers = Layers::new(&[Layer::new(0, 1.0, 1.0)]).unwrap();
        let bearer = game.world.spawn((agent, Transform::at(vec3(0.0, 9.0, -3.0))));
        game.world.spawn((light, Parent::at_joint(bearer, joint), Transform::at(Vec3::NEG_Y * 9.0)));
        game.world.spawn((Emitter::new(Effect::parse(effect).unwrap()),));
        let shot = game.frame(0.5);
        let below = light_on_floor(floor_at(106, 85), &light, &Transform::at(vec3(2.0, 0.0, -3.0))).x;
        assert!(shot.light(106, 85).abs_diff_eq(Vec3::X * below, 0.01), "{path}: {}", shot.light(106, 85));
        assert!(shot.light(21, 85).abs_diff_eq(Vec3::Y * below, 0.01), "{path}: {}", shot.light(21, 85));
    }
}

#[test]
fn an_invalid_light_is_named_and_the_others_shine() {
    let good = Light::point(Vec3::ONE, 1.0);
    for (bad, cause) in [
        (Light::point(Vec3::NAN, 1.0), "colour"),
        (Light::point(Vec3::ONE, 0.0), "range"),
        (Light::spot(Vec3::ONE, 1.0, [1.0, 0.5]), "cone"),
    ] {
        let mut world = throng::hecs::World::new();
        world.extend([(good,), (bad,), (good,)]);
        let mut simulation = throng::Simulation::default();
        let error = simulation.step(&mut world, 0.1).unwrap_err().to_string();
        assert!(error.contains("entity 1") && error.contains(cause), "{error}");
        assert_eq!(simulation.light_count(), 2);
    }
}

#[test]
fn all_of_an_emitters_lights_shine_in_a_roomy_pool_and_a_long_range_dims_none() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    let effect = "[[emitter]]\ncapacity = 2000\nrate = 20\nlifetime = 1\nposition = [0, 0, -3]
        look = { kind = 'hidden', color = [0.05, 0, 0], light = { intensity = 1, range = 100, count = 8 } }";
    for path in Path::ALL {
        let mut game = over_a_floor(&host, path);
        game.simulation.set_particle_path(path).unwrap();
        let emitter = throng::Emitter::new(throng::particles::Effect::parse(effect).unwrap());
        game.world.spawn((emitter, Transform::IDENTITY));
        game.frame(3.0);
        let light = Light::point(vec3(8.0 * 0.05, 0.0, 0.0), 100.0);
        let expected = light_on_floor(floor_at(64, 85), &light, &Transform::at(vec3(0.0, 0.0, -3.0)));
        let found = game.frame(0.5).light(64, 85);
        assert!(found.abs_diff_eq(expected, 0.02), "{path}: {found}, not {expected}");
    }
}
