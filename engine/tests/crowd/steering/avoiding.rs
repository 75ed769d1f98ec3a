//! Agents against one another and against obstacles.

use std::f32::consts::TAU;

use throng::glam::{Quat, Vec3, vec3};
use throng::steering::{Obstacle, Steer};
use throng::{Path, Transform};

use super::{Field, RADIUS, SPEED, STEP, clearances};
use crate::rigs::Random;

#[test]
fn a_circle_swaps_sides_in_good_time_and_with_few_overlaps() {
    for mut field in Field::all() {
        for agent in 0..250 {
            let from = Quat::from_rotation_y(TAU * agent as f32 / 250.0) * Vec3::Z * 40.0;
            field.send(from, -from);
        }
        let mut overlaps = 0;
        let mut all = 0;
        let seconds = field.finish(3.0 * 80.0 / SPEED, |places| {
            overlaps += clearances(places).filter(|gap| *gap < 2.0 * RADIUS - RADIUS / 5.0).count();
            all += places.len();
        });
        println!("{}: {seconds:.1} s, {:.3}% overlap", field.path(), 100.0 * overlaps as f32 / all as f32);
        // In 100,000 agents and steps, up to two overlap on the three paths.
        assert!(overlaps * 10_000 < all, "{}: {overlaps} of {all}", field.path());
        assert!(seconds > 79.0 / SPEED);
    }
}

#[test]
fn two_who_meet_head_on_give_way_early_and_pass() {
    for mut field in Field::all() {
        field.send(Vec3::Z * -6.0, Vec3::Z * 6.0);
        field.send(Vec3::Z * 6.0, Vec3::Z * -6.0);
        let mut nearest = f32::MAX;
        let mut swerved_at = None;
        field.finish(13.0, |places| {
            let gap = places[0].distance(places[1]);
            nearest = nearest.min(gap);
            swerved_at = swerved_at.or((places[0].x.abs() > 0.02).then_some(gap));
        });
        assert!(nearest > 2.0 * RADIUS, "{nearest}, {swerved_at:?}");
        assert!(swerved_at.unwrap() > 1.5, "{nearest}, {swerved_at:?}");
    }
}

#[test]
fn agents_on_one_spot_spread_out() {
    for mut field in Field::all() {
        for count in [2, 40] {
            field.world.clear();
            for _ in 0..count {
                let agent = field.send(Vec3::X, Vec3::X);
                field.get::<Steer>(agent).stop();
            }
            (0..40).for_each(|_| field.step(0.25));
            let least = clearances(&field.places()).fold(f32::MAX, f32::min);
            assert!(least > 1.8 * RADIUS, "{}: {count} are {least} apart", field.path());
        }

        // If each looked at all the others, this would be ten billion pairs a step.
        field.world.clear();
        (0..100_000).for_each(|_| _ = field.send(Vec3::ZERO, Vec3::Z));
        (0..2).for_each(|_| field.step(STEP));
        let places = field.places();
        assert!(places.iter().all(|place| place.length() < 1.0));
        assert!(places[0] != places[99_999]);
    }
}

#[test]
fn agents_go_round_a_pillar_and_a_short_wall() {
    for mut field in Field::all() {
        field.world.spawn((Obstacle::circle(1.0), Transform { scale: 2.0, ..Transform::IDENTITY }));
        field.world.spawn((
            Obstacle::wall(vec3(-1.0, 0.0, -2.0), vec3(1.0, 0.0, 2.0), 0.1),
            Transform::at(Vec3::X * 20.0),
        ));
        for x in [-1.0, 0.0, 1.0, 20.0] {
            field.send(vec3(x, 0.0, -8.0), vec3(x, 0.0, 8.0));
        }
        field.finish(30.0, |places| {
            for place in places {
                let off = *place - Vec3::X * 20.0;
                let line = vec3(1.0, 0.0, 2.0);
                let to_wall = off.distance(line * (off.dot(line) / 5.0).clamp(-1.0, 1.0));
                assert!(place.length() > 2.0 + 0.8 * RADIUS, "{place}");
                assert!(to_wall > 0.1 + 0.8 * RADIUS, "{place}");
            }
        });
    }
}

fn mingle(field: &mut Field, agents: usize) {
    let mut random = Random::new(7);
    let side = (agents as f32).sqrt() * 0.7;
    for _ in 0..agents {
        field.send(random.vector().with_y(0.0) * side, random.vector().with_y(0.0) * side);
    }
    (0..20).for_each(|_| field.step(STEP));
}

#[test]
fn the_paths_agree_at_awkward_counts() {
    for agents in [0, 1, 7, 9, 63, 65, 1023, 1025] {
        let mut all = Field::all().map(|mut field| {
            mingle(&mut field, agents);
            (field.path(), field.places())
        });
        let (_, reference) = all.next().unwrap();
        for (path, places) in all {
            let worst = places.iter().zip(&reference).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(places.len() == agents, "{agents} on {path}: {worst}");
            assert!(worst < 1e-3, "{agents} on {path}: {worst}");
        }
    }
}

#[test]
fn a_giant_far_away_changes_nothing_for_a_crowd() {
    for mut field in Field::all() {
        let [alone, beside_giant] = [false, true].map(|giant| {
            field.world.clear();
            field.step(0.0);
            if giant {
                field.world.spawn((Transform::at(Vec3::X * 1e4), Steer::new(64.0 * RADIUS, 0.0)));
            }
            mingle(&mut field, 2000);
            Vec::from_iter(field.places().into_iter().filter(|place| place.x < 1e3))
        });
        let worst = clearances(&alone).zip(clearances(&beside_giant)).map(|(a, b)| (a - b).abs());
        assert!(worst.fold(0.0, f32::max) < 1e-3, "{}", field.path());
        assert!(beside_giant.len() == 2000, "{}", field.path());
    }
}

#[test]
fn agents_of_any_two_sizes_pass_without_touching() {
    for mut field in Field::all() {
        for large in [1.5, 3.0, 7.0, 20.0].map(|times| times * RADIUS) {
            field.world.clear();
            let far = Vec3::Z * (3.0 * large + 4.0);
            let pair = [field.send(-far, far), field.send(far, -far)];
            field.get::<Steer>(pair[0]).radius = large;
            let mut nearest = f32::MAX;
            field.finish(60.0, |places| nearest = nearest.min(places[0].distance(places[1])));
            assert!(nearest > large + RADIUS, "{}: {nearest} from one of {large}", field.path());
        }
    }
}

#[test]
fn the_paths_agree_on_a_crowd_of_many_sizes() {
    let mut all = Field::all().map(|mut field| {
        let mut random = Random::new(3);
        for _ in 0..3000 {
            let agent = field.send(random.vector().with_y(0.0) * 90.0, Vec3::ZERO);
            field.get::<Steer>(agent).radius = 0.05 * 30_f32.powf(random.unit());
        }
        (0..10).for_each(|_| field.step(STEP));
        (field.path(), field.places())
    });
    let (_, reference) = all.next().unwrap();
    for (path, places) in all {
        let worst = places.iter().zip(&reference).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        assert!(worst < 1e-3, "{path}: {worst}");
    }
}

#[test]
fn the_threads_change_nothing() {
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut field = Field::on(Path::Simd).unwrap();
            mingle(&mut field, 5000);
            field.places()
        })
    });
    assert!(one == three);
}
