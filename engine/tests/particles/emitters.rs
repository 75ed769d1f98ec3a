//! Emitters as entities, and their shapes.

use throng::Transform;
use throng::glam::{Quat, Vec3};
use throng::kinematics::Parent;

use crate::*;

fn drip() -> Effect {
    effect("capacity = 100\nrate = 100\nlifetime = 1")
}

fn edit(runner: &mut Runner, entity: Entity, change: impl FnOnce(&mut Emitter)) {
    change(&mut runner.world.get::<&mut Emitter>(entity).unwrap());
}

#[test]
fn births_are_spread_along_the_way_and_a_teleport_leaves_no_trail() {
    let effect = effect("capacity = 100\nrate = 100\nlifetime = 1\ninherit = 0.5");
    for path in paths() {
        let (mut runner, entity) = play(path, &effect, 1, 0.1);
        runner.world.insert_one(entity, Transform::at(Vec3::X * 10.0)).unwrap();
        run(&mut runner, 1, 0.1);
        for (index, particle) in runner.particles(entity, 0).unwrap()[10..].iter().enumerate() {
            assert!(particle.velocity.distance(Vec3::X * 50.0) < 1e-3, "{path}: {particle:?}");
            let born_at = particle.position - particle.velocity * particle.age as f32;
            assert!(born_at.distance(Vec3::X * index as f32) < 1e-4, "{path}: {particle:?}");
        }
        runner.world.insert_one(entity, Transform::at(Vec3::Y * 99.0)).unwrap();
        edit(&mut runner, entity, Emitter::teleport);
        run(&mut runner, 1, 0.1);
        let last = runner.particles(entity, 0).unwrap().split_off(20);
        assert!(last.len() == 10, "{path}");
        assert!(last.iter().all(|particle| particle.position == Vec3::Y * 99.0), "{path}");
    }
}

#[test]
fn an_attached_emitter_follows_its_parent_and_stops_without_it() {
    for path in paths() {
        let mut runner = runner(path);
        let turned =
            Transform { position: Vec3::Y, rotation: Quat::from_rotation_y(90_f32.to_radians()), scale: 2.0 };
        let parent = runner.world.spawn((turned,));
        let middle = runner.world.spawn((Emitter::new(drip()), Parent::new(parent), Transform::at(Vec3::Z)));
        let tip = runner.world.spawn((Emitter::new(drip()), Parent::new(middle), Transform::at(Vec3::Y)));
        run(&mut runner, 1, 0.1);
        runner.world.despawn(parent).unwrap();
        run(&mut runner, 1, 0.1);
        let particles = runner.particles(tip, 0).unwrap();
        assert_eq!(particles.len(), 10, "{path}");
        assert!(particles[9].position.distance(Vec3::new(2.0, 3.0, 0.0)) < 1e-5, "{path}");

        runner.world.insert_one(middle, Parent::new(tip)).unwrap();
        assert!(runner.step(0.1).unwrap_err().to_string().contains("form a cycle"));
    }
}

#[test]
fn emitters_stop_start_restart_and_change_effect() {
    let effect = effect("capacity = 200\nrate = 100\nlifetime = 1\nbursts = [{ count = 5 }]");
    for path in paths() {
        let (mut runner, entity) = play(path, &effect, 1, 0.1);
        let mut alive_after = |change: fn(&mut Emitter)| {
            edit(&mut runner, entity, change);
            run(&mut runner, 1, 0.1);
            runner.simulation.particle_tally().alive
        };
        assert_eq!(alive_after(|emitter| emitter.playing = false), 15, "{path}");
        assert_eq!(alive_after(|emitter| emitter.playing = true), 25, "{path}");
        assert_eq!(alive_after(Emitter::restart), 40, "{path}");
        assert_eq!(alive_after(|emitter| emitter.effect = drip()), 40 + 10, "{path}");
        let replace = |emitter: &mut Emitter| {
            emitter.effect = drip().scaled_to(200).unwrap();
            emitter.linger = false;
        };
        assert_eq!(alive_after(replace), 40 + 20, "{path}");
    }
}

#[test]
fn churn_leaves_memory_flat_and_nothing_behind() {
    for path in paths() {
        let mut runner = runner(path);
        let survivor = runner.spawn(Emitter::new(drip()));
        let mut bytes = Vec::new();
        for frame in 0..120 {
            let mut emitter = Emitter::new(drip());
            emitter.linger = frame % 2 == 0;
            let entity = runner.spawn(emitter);
            run(&mut runner, 1, 0.1);
            assert_eq!(runner.particles(entity, 0).unwrap().len(), 10, "{path}");
            runner.world.despawn(entity).unwrap();
            bytes.push(runner.simulation.particle_bytes());
        }
        assert_eq!(bytes[30], bytes[119], "{path}");
        assert_eq!(runner.simulation.particle_tally().alive, 100 + 10 + 50, "{path}");
        assert_alike(
            &particles(path, &drip(), 120, 0.1),
            &runner.particles(survivor, 0).unwrap(),
            0.0,
            path.name(),
        );
        runner.world.clear();
        run(&mut runner, 13, 0.1);
        assert_eq!(
            (runner.simulation.particle_tally().alive, runner.simulation.particle_bytes()),
            (0, 0),
            "{path}"
        );
    }
}

#[test]
fn shapes_are_filled_evenly() {
    // Each measure is uniform from 0 to 1 if the shape is.
    type Measure = fn(Vec3, Vec3) -> f32;
    let cases: [(&str, Measure); 7] = [
        ("kind = 'point'", |_, heading| heading.x * 0.5 + 0.5),
        ("kind = 'sphere', radius = 2, inner_radius = 1", |at, _| (at.length().powi(3) - 1.0) / 7.0),
        ("kind = 'sphere', radius = 2", |at, heading| at.normalize().dot(heading) * heading.y * 0.5 + 0.5),
        ("kind = 'cone', angle = 60", |_, heading| (1.0 - heading.z) * 2.0),
        ("kind = 'cone', angle = 10, radius = 2", |at, _| at.length_squared() / 4.0),
        ("kind = 'box', size = [1, 4, 2]", |at, _| at.y / 4.0 + 0.5),
        ("kind = 'disc', radius = 2, inner_radius = 1", |at, _| (at.truncate().length_squared() - 1.0) / 3.0),
    ];
    for (path, (shape, measure)) in paths().flat_map(|path| cases.map(|case| (path, case))) {
        let keys = "capacity = 4000\nbursts = [{ count = 4000 }]\nlifetime = 1\nspeed = 1\naxis = [0, 0, 3]";
        let particles = particles(path, &effect(&format!("{keys}\nshape = {{ {shape} }}")), 1, 0.5);
        let mut measures: Vec<_> =
            particles.iter().map(|p| measure(p.position - p.velocity * 0.5, p.velocity)).collect();
        measures.sort_by(f32::total_cmp);
        let worst = (0..4000).map(|rank| (measures[rank] - rank as f32 / 4000.0).abs()).fold(0.0, f32::max);
        // Kolmogorov's bound at one in a thousand.
        assert!(worst < 1.95 / 4000_f32.sqrt(), "{path}, {shape}: {worst}");
    }
}

#[test]
fn a_count_beyond_the_buffers_is_refused_with_the_most_that_fit() {
    let error = drip().scaled_to(10_000_000_000).unwrap_err().to_string();
    assert!(error.ends_with("the most that fit is 1000000000"), "{error}");
}
