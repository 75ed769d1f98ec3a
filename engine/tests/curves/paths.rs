//! Splines, speed profiles and followers.

use std::f32::consts::TAU;

use throng::curves::{Ends, Facing, Follower, Repeat, SpeedProfile, Spline};
use throng::glam::{Quat, Vec3, vec3};
use throng::hecs::World;
use throng::{Simulation, Transform};

use crate::message;

/// A follower's transform and speed at the start and after each step.
fn travel(follower: Follower, steps: usize, seconds: f32) -> Vec<(Transform, f32)> {
    let mut world = World::new();
    let mut simulation = Simulation::default();
    let entity = world.spawn((follower,));
    Vec::from_iter((0..=steps).map(|step| {
        simulation.step(&mut world, if step == 0 { 0.0 } else { seconds }).unwrap();
        (*world.get::<&Transform>(entity).unwrap(), world.get::<&Follower>(entity).unwrap().speed())
    }))
}

fn line(length: f32) -> Spline {
    Spline::catmull_rom(&[Vec3::ZERO, Vec3::X * length], Ends::Open).unwrap()
}

fn sampled(count: u16, ends: Ends, point: impl Fn(f32) -> Vec3) -> Spline {
    let points = Vec::from_iter((0..count).map(|index| point(f32::from(index) / f32::from(count))));
    Spline::catmull_rom(&points, ends).unwrap()
}

/// The rotations at steps of a centimetre, past the seam of a closed spline.
fn rotations(spline: &Spline) -> Vec<Quat> {
    (0..(spline.length() * 100.0) as u32 + 20).map(|step| spline.rotation(step as f32 / 100.0)).collect()
}

fn sharpest_degrees(spline: &Spline) -> f32 {
    rotations(spline).windows(2).map(|pair| pair[0].angle_between(pair[1]).to_degrees()).fold(0.0, f32::max)
}

#[test]
fn a_parabola_has_its_known_length_and_points() {
    // y = x² from 0 to 1, whose length up to x is (2x √(1 + 4x²) + asinh 2x) / 4.
    let points =
        [Vec3::ZERO, vec3(1.0 / 3.0, 0.0, 0.0), vec3(2.0 / 3.0, 1.0 / 3.0, 0.0), vec3(1.0, 1.0, 0.0)];
    let spline = Spline::bezier(&points, Ends::Open).unwrap();
    let length = |x: f32| (2.0 * x * (1.0 + 4.0 * x * x).sqrt() + (2.0 * x).asinh()) / 4.0;
    assert!((spline.length() - length(1.0)).abs() < 1e-6);
    for x in [0.0, 0.13, 0.5, 0.77, 1.0] {
        assert!(spline.position(length(x)).distance(vec3(x, x * x, 0.0)) < 1e-6);
        assert!((spline.rotation(length(x)) * Vec3::Z).distance(vec3(1.0, 2.0 * x, 0.0).normalize()) < 1e-5);
    }
    assert_eq!(
        [-1.0, f32::NAN, 9.0].map(|distance| spline.position(distance)),
        [points[0], points[0], points[3]]
    );
}

#[test]
fn catmull_rom_passes_its_points_and_the_textbook_midpoint() {
    let square = [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z];
    let spline = Spline::catmull_rom(&square, Ends::Closed).unwrap();
    for (quarter, point) in (-4..8).zip(square.iter().cycle()) {
        assert!(spline.position(spline.length() * quarter as f32 / 4.0).distance(*point) < 1e-5);
    }
    // Between even points the middle is (9 (b + c) - a - d) / 16.
    assert!(spline.position(spline.length() / 8.0).distance(vec3(0.625, 0.0, 0.625)) < 1e-5);
    let repeated =
        Spline::catmull_rom(&[&square[..1], &square, &square[..1]].concat(), Ends::Closed).unwrap();
    assert_eq!(repeated.length(), spline.length());
}

#[test]
fn constant_speed_is_constant_on_very_uneven_segments() {
    let uneven = [(0.0, 0.0), (0.02, 0.0), (0.3, 0.05), (20.0, 4.0), (20.5, 4.2), (24.0, 9.0), (-15.0, 30.0)];
    let uneven = uneven.map(|(x, z)| vec3(x, x * 0.1, z));
    let stalling =
        [Vec3::ZERO, Vec3::ZERO, Vec3::X * 0.01, Vec3::X, Vec3::X * 30.0, Vec3::Z * 9.0, Vec3::Z * 9.0];
    for spline in [
        Spline::catmull_rom(&uneven, Ends::Open),
        Spline::catmull_rom(&uneven[2..], Ends::Closed),
        Spline::bezier(&stalling, Ends::Open),
    ] {
        let follower = Follower::with_top_speed(spline.unwrap(), SpeedProfile::constant(), 0.6).unwrap();
        let steps = (follower.duration() * 60.0) as usize;
        let worst = travel(follower, steps, 1.0 / 60.0)
            .windows(2)
            .map(|pair| (pair[0].0.position.distance(pair[1].0.position) * 60.0 / 0.6 - 1.0).abs())
            .fold(0.0, f32::max);
        println!("the speed is off by {:.3}% at most", worst * 100.0);
        assert!(worst < 0.01, "{worst}");
        assert!(steps > 1000, "{worst}");
    }
}

#[test]
fn an_eased_journey_obeys_the_laws_of_constant_acceleration() {
    // Two seconds at 2 m/s², four at 4 m/s, and four at -1 m/s²: 4 + 16 + 8 metres.
    let follower = Follower::with_top_speed(line(28.0), SpeedProfile::ease(0.2, 0.4).unwrap(), 4.0).unwrap();
    assert!((follower.duration() - 10.0).abs() < 1e-5);
    let places = [0.0, 1.0, 4.0, 8.0, 12.0, 16.0, 20.0, 23.5, 26.0, 27.5, 28.0, 28.0];
    let speeds = [0.0, 2.0, 4.0, 4.0, 4.0, 4.0, 4.0, 3.0, 2.0, 1.0, 0.0, 0.0];
    for (second, (transform, speed)) in travel(follower, 11, 1.0).into_iter().enumerate() {
        assert!((transform.position.x - places[second]).abs() < 1e-4);
        assert!((speed - speeds[second]).abs() < 1e-4);
    }
}

#[test]
fn a_users_curve_can_pause_and_jump() {
    let profile =
        SpeedProfile::curve([(5.0, 3.0), (6.0, 3.0), (6.0, 0.0), (8.0, 0.0), (9.0, 2.0), (9.0, 7.0)])
            .unwrap();
    assert_eq!([0.125, 0.25, 0.5, 0.875, 1.0].map(|u| profile.distance(u)), [0.375, 0.75, 0.75, 0.8125, 1.0]);
    assert_eq!([0.0, 0.5, 1.0].map(|u| profile.speed(u)), [3.0, 0.0, 2.0]);
    let sudden = SpeedProfile::ease(0.0, 0.0).unwrap();
    assert_eq!(
        [0.0, 0.3, 1.0].map(|u| (sudden.distance(u), sudden.speed(u))),
        [(0.0, 1.0), (0.3, 1.0), (1.0, 1.0)]
    );
}

#[test]
fn a_clock_waits_stops_loops_and_turns_back() {
    let journey = |repeat, time, rate| {
        let mut follower = Follower::new(line(8.0), SpeedProfile::constant(), 4.0).unwrap();
        follower.clock.repeat = repeat;
        follower.clock.time = time;
        follower.clock.rate = rate;
        Vec::from_iter(
            travel(follower, 2, 3.0).iter().map(|(at, speed)| (at.position.x.round(), speed.round())),
        )
    };
    assert_eq!(journey(Repeat::Once, -1.0, 1.0), [(0.0, 0.0), (4.0, 2.0), (8.0, 0.0)]);
    assert_eq!(journey(Repeat::Once, 4.0, -1.0), [(8.0, -2.0), (2.0, -2.0), (0.0, 0.0)]);
    assert_eq!(journey(Repeat::Loop, 0.0, -1.0), [(0.0, -2.0), (2.0, -2.0), (4.0, -2.0)]);
    assert_eq!(journey(Repeat::PingPong, 0.0, 1.0), [(0.0, 2.0), (6.0, 2.0), (4.0, -2.0)]);
    assert_eq!(journey(Repeat::Loop, 0.0, 3.0), [(0.0, 6.0), (2.0, 6.0), (4.0, 6.0)]);
}

#[test]
fn the_frenet_frame_of_a_helix_is_the_textbook_one() {
    // With the helix's own tangents: Catmull-Rom's are a little short, which twists its true frame.
    let step = TAU / 48.0;
    let points = Vec::from_iter((0..=3 * 96_u16).map(|index| {
        let angle = f32::from((index + 1) / 3) * step;
        let handle = f32::from((index + 1) % 3) - 1.0;
        Quat::from_rotation_y(angle)
            * (vec3(3.0, 2.0 * angle, 0.0) + vec3(0.0, 2.0, -3.0) * handle * step / 3.0)
    }));
    let helix = Spline::bezier(&points, Ends::Open).unwrap().with_facing(Facing::Frenet).unwrap();
    for step in 10..90 {
        let distance = helix.length() * step as f32 / 100.0;
        let outward = helix.position(distance).with_y(0.0) / 3.0;
        let rotation = helix.rotation(distance);
        assert!((rotation * Vec3::X).distance(-outward) < 0.01);
        // The binormal leans from the axis as far as the tangent rises: 2 in 3.
        assert!(((rotation * Vec3::Y).y - 3.0 / 13_f32.sqrt()).abs() < 0.01);
    }
}

#[test]
fn on_the_ground_neither_facing_tips_over_on_straights_bends_or_corners() {
    let slalom = [(0, 0), (0, 3), (0, 6), (0, 9), (3, 12), (-3, 15), (3, 18), (3, 21), (3, 24), (3, 27)];
    let slalom = slalom.map(|(x, z)| vec3(x as f32, 0.0, z as f32));
    for spline in [
        Spline::catmull_rom(&slalom, Ends::Open),
        Spline::catmull_rom(&slalom, Ends::Closed),
        Spline::bezier(&slalom, Ends::Open),
        Spline::catmull_rom(&slalom[..2], Ends::Closed),
    ] {
        for facing in [Facing::Up(Vec3::Y), Facing::Frenet] {
            for rotation in rotations(&spline.as_ref().unwrap().with_facing(facing).unwrap()) {
                assert!((rotation * Vec3::Y).distance(Vec3::Y) < 1e-4, "{facing:?}");
            }
        }
    }
}

#[test]
fn nothing_flips_on_verticals_loops_or_seams() {
    let shaft =
        [(0, 0, -8), (0, 0, -4), (0, 4, 0), (0, 8, 0), (0, 12, 0), (0, 16, 0), (4, 20, 0), (8, 20, 0)];
    let shaft = shaft.map(|(x, y, z)| vec3(x as f32, y as f32, z as f32));
    let trefoil =
        |t: f32| vec3(t.sin() + 2.0 * (2.0 * t).sin(), t.cos() - 2.0 * (2.0 * t).cos(), -(3.0 * t).sin());
    for spline in [
        Spline::catmull_rom(&shaft, Ends::Open).unwrap(),
        Spline::catmull_rom(&shaft[2..6], Ends::Open).unwrap(),
        sampled(8, Ends::Closed, |u| Quat::from_rotation_x(TAU * u) * Vec3::Z * 4.0),
        sampled(13, Ends::Closed, |u| trefoil(TAU * u) * 3.0),
    ] {
        for facing in [Facing::Up(Vec3::Y), Facing::Frenet] {
            let sharpest = sharpest_degrees(&spline.with_facing(facing).unwrap());
            assert!(sharpest < 2.0, "{facing:?} turns by {sharpest} degrees in a centimetre");
        }
        for rotation in rotations(&spline).into_iter().filter(|rotation| (rotation * Vec3::Z).y.abs() < 0.8) {
            assert!((rotation * Vec3::X).y.abs() < 0.01, "upright where not steep");
            assert!((rotation * Vec3::Y).y > 0.0, "upright where not steep");
        }
    }
}

#[test]
fn each_misuse_is_named() {
    assert_eq!(
        message(Spline::bezier(&[Vec3::X; 5], Ends::Open)),
        "an open Bézier spline takes 4, 7, 10, ... points, not 5"
    );
    assert!(message(Spline::bezier(&[], Ends::Closed)).ends_with("not 0"));
    assert!(message(Spline::bezier(&[Vec3::X; 4], Ends::Open)).contains("two different points"));
    assert!(message(Spline::catmull_rom(&[], Ends::Closed)).contains("two different points"));
    assert!(message(Spline::catmull_rom(&[Vec3::X, Vec3::NAN], Ends::Open)).starts_with("point 1 "));
    assert!(message(Spline::catmull_rom(&[Vec3::MIN, Vec3::MAX], Ends::Open)).ends_with("long"));
    assert!(message(line(1.0).with_facing(Facing::Up(Vec3::ZERO))).contains("no direction"));
    assert!(message(SpeedProfile::ease(0.7, 0.7)).contains("0.7 and 0.7"));
    assert!(message(SpeedProfile::curve([(0.0, 1.0), (1.0, -1.0)])).ends_with("speed -1"));
    assert!(message(SpeedProfile::curve([(1.0, 1.0), (0.0, 1.0)])).starts_with("point 1 "));
    assert!(message(SpeedProfile::curve([(0.0, 0.0), (1.0, 0.0)])).contains("some distance"));
    assert!(message(Follower::new(line(1.0), SpeedProfile::constant(), 0.0)).contains("0 seconds"));

    let sound = Follower::new(line(4.0), SpeedProfile::constant(), 4.0).unwrap();
    let mut broken = sound.clone();
    broken.clock.rate = f32::NAN;
    let mut world = World::new();
    let [_, sound] = [broken, sound].map(|follower| world.spawn((follower,)));
    assert_eq!(
        message(Simulation::default().step(&mut world, 1.0)),
        "entity 0: a clock has the time 0 and the rate NaN"
    );
    assert!(world.get::<&Transform>(sound).unwrap().position.distance(Vec3::X) < 1e-5);
}
