//! Points and bodies at thin solids, creases, seams and ledges, and against solids that move.

use throng::Transform;
use throng::glam::Vec3;

use crate::*;

const STEP: f32 = 1.0 / 60.0;
const CUBES: &str = "body = [1, 1, 1]\nsize = 0.1";

/// 64 particles at once, under gravity.
fn falling(keys: &str, colliders: &str) -> Effect {
    effect(&format!(
        "capacity = 64\nbursts = [{{ count = 64 }}]\nlifetime = 20\nforces = [{{ kind = 'gravity' }}]
        {keys}\ncolliders = [{colliders}]"
    ))
}

/// Runs the effect on every path, and checks each of its 64 particles.
#[track_caller]
fn assert_all(effect: &Effect, steps: u32, holds: impl Fn(&Particle) -> bool) {
    for path in paths() {
        let particles = particles(path, effect, steps, STEP);
        let wrong: Vec<_> = particles.iter().filter(|particle| !holds(particle)).collect();
        assert_eq!(particles.len(), 64);
        assert!(
            wrong.is_empty(),
            "{path}, {:?}: {} such as {:?}",
            effect.emitters()[0].colliders,
            wrong.len(),
            wrong[0]
        );
    }
}

#[test]
fn fast_bodies_do_not_pass_through_a_thin_floor() {
    for speed in [15, 300] {
        let keys = format!(
            "{CUBES}\nposition = [0, 3, 0]\nshape = {{ kind = 'box', size = [1, 2, 1] }}\nvelocity = [0, -{speed}, 0]\nspin = [0, 900]"
        );
        // The ground under it kills, and is listed first.
        let floor = "{ kind = 'plane', position = [0, -0.2, 0], kill = true },
            { kind = 'box', size = [900, 0.001, 900], bounce = 0.1, friction = 0.4 }";
        assert_all(&falling(&keys, floor), 40, |body| body.position.y > 0.048);
    }
}

#[test]
fn nothing_leaves_a_closed_room_of_thin_walls() {
    let wall = |index: usize| {
        let axis = Vec3::AXES[index / 2];
        let size = 2.004 - axis * 2.002;
        let position = axis * [1.001, -1.001][index % 2];
        format!("{{ kind = 'box', size = {size}, position = {position}, bounce = 1 }}")
    };
    let room = (0..6).map(wall).collect::<Vec<_>>().join(", ");
    for kind in ["", "body = [1, 0.1, 0.5]\nsize = [0.05, 0.3]"] {
        let effect = falling(&format!("{kind}\nspeed = [20, 80]"), &room);
        assert_all(&effect, 90, |particle| particle.position.abs().max_element() < 1.0001);
    }
}

#[test]
fn a_body_hits_a_solid_that_is_smaller_than_its_face() {
    let solids = [
        "kind = 'sphere', radius = 0.01",
        "kind = 'capsule', from = [-9, 0, 0], to = [9, 0, 0], radius = 0.002",
        "kind = 'capsule', from = [0, 0, 0], to = [0, -9, 0], radius = 0.002",
        "kind = 'box', size = [9, 0.3, 0.002], position = [0, -0.15, 0]",
        "kind = 'box', size = [0.01, 0.01, 0.01], rotation = [20, 30, 40]",
    ];
    for (solid, speed) in solids.into_iter().flat_map(|solid| [(solid, 2.0), (solid, 90.0)]) {
        let effect = effect(&format!(
            "capacity = 64\nbursts = [{{ count = 64 }}]\nlifetime = 9\n{CUBES}\nposition = [0, 0.5, 0]\nvelocity = [0, -{speed}, 0]
            shape = {{ kind = 'box', size = [0.02, 0.4, 0.02] }}\ncolliders = [{{ {solid}, bounce = 0.5 }}]"
        ));
        // It bounces or glances off, and gains no energy.
        assert_all(&effect, 30, |body| {
            let turning = body.angular_momentum.unwrap().length_squared() * 600.0;
            body.velocity.y > -0.9 * speed && body.velocity.length_squared() + turning < 1.01 * speed * speed
        });
    }
}

#[test]
fn a_body_rests_on_a_table_until_its_centre_is_past_the_edge() {
    let keys = format!("{CUBES}\nposition = [0, 0.1, 0]\nshape = {{ kind = 'box', size = [0.2, 0, 1] }}");
    let table = falling(
        &keys,
        "{ kind = 'box', size = [4, 1, 4], position = [-2, -0.5, 0], bounce = 0, friction = 0.8 }",
    );
    let is_resting = |body: &Particle| (body.position.y - 0.05).abs() < 2e-3 && body.velocity.length() < 0.02;
    assert_all(
        &table,
        180,
        |body| if body.position.x < 0.0 { is_resting(body) } else { body.position.y < -1.0 },
    );
    let bodies = particles(Path::Scalar, &table, 180, STEP);
    assert!(bodies.iter().filter(|body| is_resting(body) && body.position.x > -0.04).count() >= 3);
}

#[test]
fn particles_stay_in_a_narrow_trough_and_slide_along_it() {
    let planes = "{ kind = 'plane', normal = [1, 0.1, 0] }, { kind = 'plane', normal = [-1, 0.1, 0] }";
    let sheets = "{ kind = 'box', size = [20, 0.001, 40], rotation = [0, 0, 84.29] },
        { kind = 'box', size = [20, 0.001, 40], rotation = [0, 0, -84.29] }";
    let start = "position = [0, 3, 0]\nshape = { kind = 'box', size = [0.3, 0.3, 0] }\nvelocity = [0, -8, 1]";
    for walls in [planes, sheets] {
        assert_all(&falling(start, walls), 180, |point| {
            point.position.distance(Vec3::Z * 3.0) < 0.02 && point.velocity.distance(Vec3::Z) < 0.01
        });
        // A cube is wedged where the trough is as wide as it.
        assert_all(&falling(&format!("{CUBES}\n{start}"), walls), 180, |body| {
            body.position.y > 0.45 && body.position.x.abs() < 0.01 && (body.velocity.z - 1.0).abs() < 0.01
        });
    }
}

#[test]
fn points_come_to_rest_at_the_tip_of_a_funnel() {
    let walls = "{ kind = 'plane', normal = [1, 0.2, 0] }, { kind = 'plane', normal = [-0.5, 0.2, 0.87] },
        { kind = 'plane', normal = [-0.5, 0.2, -0.87] }";
    let funnel = falling("position = [0, 2, 0]\nspeed = [0, 3]", walls);
    assert_all(&funnel, 240, |point| point.position.length() < 0.01 && point.velocity.length() < 0.3);
}

#[test]
fn particles_slide_over_a_seam_as_over_one_box() {
    let floor = |size: f32, x: f32, friction: f32| {
        format!(
            "{{ kind = 'box', size = [{size}, 1, 50], position = [{x}, -0.5, 0], bounce = 0, friction = {friction} }}"
        )
    };
    for (kind, friction) in [("", 0.0), ("", 0.1), (CUBES, 0.0), (CUBES, 0.1)] {
        let keys = format!(
            "{kind}\nposition = [-2, 0.1, 0]\nshape = {{ kind = 'box', size = [3, 0, 1] }}\nvelocity = [3, 0, 0]"
        );
        let expected = particles(Path::Scalar, &falling(&keys, &floor(60.0, 0.0, friction)), 120, STEP);
        // Friction makes a tumbling cube's way chaotic.
        let bound = if kind == CUBES && friction > 0.0 { 0.1 } else { 2e-3 };
        for [first, second] in [[-15.0, 15.0], [15.0, -15.0]] {
            let halves = falling(
                &keys,
                &format!("{}, {}", floor(30.0, first, friction), floor(30.0, second, friction)),
            );
            assert_all(&halves, 120, |found| {
                found.position.x > 0.3
                    && (found.position.x - expected[found.id as usize].position.x).abs() < bound
            });
        }
    }
}

#[test]
fn a_seam_holds_what_lands_on_it_or_creeps_over_it_and_a_wall_stops_what_slides_to_it() {
    let floor = "{ kind = 'box', size = [6, 1, 6], position = [-3, -0.5, 0], bounce = 0 },
        { kind = 'box', size = [6, 1, 6], position = [3, -0.5, 0], bounce = 0 },
        { kind = 'box', size = [0.01, 1, 6], position = [1.005, 0.5, 0], bounce = 0 }";
    let dropped = falling("position = [0, 1, 0]\nshape = { kind = 'box', size = [0, 1, 1] }", floor);
    assert_all(&dropped, 60, |point| point.position.y.abs() < 1e-4);
    for (speed, least, most) in [(0.02, 0.004, 0.016), (5.0, 0.999, 1.001)] {
        let keys = format!(
            "position = [-0.01, 0, 0]\nshape = {{ kind = 'box', size = [0.01, 0, 1] }}\nvelocity = [{speed}, 0, 0]"
        );
        assert_all(&falling(&keys, floor), 60, |point| {
            point.position.y.abs() < 1e-4 && (least..most).contains(&point.position.x)
        });
    }
}

#[test]
fn a_stream_falls_from_the_instant_that_it_leaves_a_ledge() {
    let effect = effect(
        "capacity = 200\nrate = 977\nduration = 0.2\nlifetime = 9\nposition = [-1, 0, 0]\nvelocity = [2, 0, 0]
        forces = [{ kind = 'gravity', acceleration = [0, -10, 0] }]
        colliders = [{ kind = 'box', size = [4, 1, 4], position = [-2, -0.5, 0] }]",
    );
    for (path, steps) in paths().flat_map(|path| [(path, 60), (path, 10)]) {
        let stream = particles(path, &effect, steps, 1.0 / steps as f32);
        assert_eq!(stream.len(), 196);
        for point in stream {
            let airborne = point.age as f32 - 0.5;
            let expected = Vec3::new(2.0 * airborne, -5.0 * airborne * airborne, 0.0);
            assert!(point.position.distance(expected) < 1e-3, "{path}: {point:?}");
        }
    }
}

#[test]
fn a_thin_solid_that_follows_the_entity_strikes_what_is_in_its_way() {
    for (path, kind) in paths().flat_map(|path| [(path, ""), (path, CUBES)]) {
        let effect = effect(&format!(
            "capacity = 64\nbursts = [{{ count = 64 }}]\nlifetime = 9\n{kind}\nposition = [2, 0, 0]
            shape = {{ kind = 'box', size = [2, 1, 1] }}
            colliders = [{{ kind = 'box', size = [0.001, 9, 9], bounce = 1, attached = true }}]"
        ));
        let (mut runner, entity) = play(path, &effect, 1, STEP);
        // The paddle moves at 30 m/s.
        for step in 1..=12 {
            runner.world.insert_one(entity, Transform::at(Vec3::X * 0.5 * step as f32)).unwrap();
            run(&mut runner, 1, STEP);
        }
        let struck = runner.particles(entity, 0).unwrap();
        assert_eq!(struck.len(), 64);
        for particle in struck {
            let speeds = if kind == CUBES { 25.0..60.1 } else { 59.9..60.1 };
            assert!(particle.position.x > 6.0, "{path}: {particle:?}");
            assert!(speeds.contains(&particle.velocity.x), "{path}: {particle:?}");
        }
    }
}
