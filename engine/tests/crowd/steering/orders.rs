//! What game code can do to a steered agent.

use throng::curves::Ends;
use throng::glam::{Quat, Vec3, vec3};
use throng::steering::{Route, Steer};
use throng::{Path, Transform};

use super::{Field, RADIUS, SPEED, STEP};

#[test]
fn it_turns_smoothly_keeps_its_speed_and_arrives_once() {
    for mut field in Field::all() {
        let agent = field.send(vec3(0.0, 2.0, 0.0), Vec3::Z);
        field.get::<Steer>(agent).go_to(Vec3::NEG_Z * 10.0);
        let mut facing = Quat::IDENTITY;
        let mut fastest = 0.0_f32;
        let mut arrivals = 0;
        for _ in 0..720 {
            field.step(STEP);
            let rotation = field.get::<Transform>(agent).rotation;
            assert!(rotation.angle_between(std::mem::replace(&mut facing, rotation)) < 4.1 * STEP);
            fastest = fastest.max(field.get::<Steer>(agent).velocity().length());
            arrivals += usize::from(field.get::<Steer>(agent).just_arrived());
        }
        assert!((fastest - SPEED).abs() < 0.01, "{fastest}, {arrivals}");
        assert!(arrivals == 1, "{fastest}, {arrivals}");
        assert!(field.place(agent).distance(vec3(0.0, 2.0, -10.0)) < RADIUS);
        assert!((facing * Vec3::Z).z < -0.99);
    }
}

#[test]
fn it_follows_an_open_route_to_its_end_and_a_closed_one_round() {
    let corners = [Vec3::ZERO, Vec3::Z * 8.0, vec3(8.0, 0.0, 8.0), Vec3::X * 8.0];
    let off_route = |place: Vec3| ((place - vec3(4.0, 0.0, 4.0)).abs().max_element() - 4.0).abs();
    for mut field in Field::all() {
        let agent = field.send(Vec3::Z, Vec3::Z * 2.0);
        field.get::<Steer>(agent).follow(Route::new(&corners, 0.0, Ends::Open).unwrap());
        field.finish(22.0, |places| assert!(off_route(places[0]) < 0.7, "{places:?}"));
        assert!(field.place(agent).distance(corners[3]) < RADIUS);

        field.get::<Steer>(agent).follow(Route::new(&corners, 0.0, Ends::Closed).unwrap());
        let mut turned = 0.0;
        let mut last = corners[3] - vec3(4.0, 0.0, 4.0);
        for _ in 0..100 {
            field.step(0.5);
            let now = field.place(agent) - vec3(4.0, 0.0, 4.0);
            turned += std::mem::replace(&mut last, now).angle_between(now);
            assert!(off_route(field.place(agent)) < 0.7);
            assert!(!field.get::<Steer>(agent).arrived());
        }
        assert!((1.8..2.5).contains(&(turned / std::f32::consts::TAU)), "{turned}");
    }
}

#[test]
fn it_can_be_moved_paused_and_taken_out_while_the_others_walk_on() {
    for mut field in Field::all() {
        let [moved, paused, freed, gone, last] =
            [0.0, 10.0, 20.0, 30.0, 40.0].map(|x| field.send(Vec3::X * x, vec3(x, 0.0, 100.0)));
        field.step(3.0);
        field.get::<Transform>(moved).position.z = 50.0;
        field.get::<Steer>(paused).speed = 0.0;
        field.world.remove_one::<Steer>(freed).unwrap();
        field.world.despawn(gone).unwrap();
        let before = field.place(last).z;
        let newcomer = field.send(Vec3::X * 60.0, Vec3::X * 60.0);
        field.step(4.0);
        let z = [moved, paused, freed, last, newcomer].map(|agent| field.place(agent).z);
        // One that stops takes half a second's way to do so.
        let expected = [50.0 + 4.0 * SPEED, before + 0.5 * SPEED, before, before + 4.0 * SPEED, 0.0];
        assert!(
            z.iter().zip(expected).all(|(z, expected)| (z - expected).abs() < 0.06),
            "{z:?}, {expected:?}"
        );
    }
}

#[test]
fn a_bad_agent_is_named_and_the_others_walk_on() {
    type Spoil = fn(&mut Steer);
    let cases: [(Spoil, &str); 3] = [
        (|steer| steer.radius = 0.0, "radius 0"),
        (|steer| steer.speed = f32::NAN, "speed NaN"),
        (|steer| steer.go_to(Vec3::INFINITY), "goal"),
    ];
    for (spoil, cause) in cases {
        let mut field = Field::on(Path::Simd).unwrap();
        let [good, bad] = [0.0, 1.0].map(|x| field.send(Vec3::X * x, Vec3::Z * 9.0));
        spoil(field.get(bad));
        let error = field.simulation.step(&mut field.world, 1.0).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert!(error.contains("entity 1"), "{error}");
        assert!(field.place(good).z > 0.5);
        assert!(field.place(bad) == Vec3::X);
    }
    for points in [&[Vec3::ZERO][..], &[Vec3::ZERO, Vec3::Y], &[Vec3::ZERO, Vec3::NAN]] {
        assert!(Route::new(points, 1.0, Ends::Open).is_err());
    }
}
