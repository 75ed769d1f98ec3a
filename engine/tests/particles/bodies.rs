//! Rigid boxes.

use throng::glam::Vec3;

use crate::*;

const EDGES: Vec3 = Vec3::new(0.2, 0.3, 0.5);

fn boxes(keys: &str) -> Effect {
    effect(&format!(
        "capacity = 64\nbursts = [{{ count = 64 }}]\nlifetime = 20\nbody = [0.2, 0.3, 0.5]\nsize = 1\nmass = 2\n{keys}"
    ))
}

fn inertia() -> Vec3 {
    (Vec3::splat(EDGES.length_squared()) - EDGES * EDGES) * 2.0 / 12.0
}

#[test]
fn a_free_body_keeps_its_angular_momentum_and_energy() {
    for path in paths() {
        let (mut runner, entity) = play(path, &boxes("spin = [200, 700]"), 1, 1.0 / 60.0);
        let start = runner.particles(entity, 0).unwrap();
        run(&mut runner, 600, 1.0 / 60.0);
        let before = runner.particles(entity, 0).unwrap();
        run(&mut runner, 1, 1.0 / 240.0);
        let mut worst_momentum = 0.0_f32;
        let mut worst_energy = 0.0_f32;
        let mut wander = 0.0_f32;
        for ((start, before), end) in start.iter().zip(before).zip(runner.particles(entity, 0).unwrap()) {
            let own = |body: &Particle| body.orientation.unwrap().inverse() * body.angular_momentum.unwrap();
            let energy = |body: &Particle| own(body).dot(own(body) / inertia());
            // From how it really turns, since the stored momentum is constant by construction.
            let from = before.orientation.unwrap();
            let to = end.orientation.unwrap();
            let step = from.inverse() * to;
            let spin = step.xyz().normalize() * 2.0 * step.xyz().length().asin() * 240.0;
            let momentum = from.slerp(to, 0.5) * (inertia() * spin);
            let first = start.angular_momentum.unwrap();
            worst_momentum = worst_momentum.max(momentum.distance(first) / first.length());
            worst_energy = worst_energy.max((energy(&end) / energy(start) - 1.0).abs());
            wander = wander.max(own(start).angle_between(own(&end)));
        }
        println!("{path}: momentum off by {worst_momentum:.1e}, energy by {worst_energy:.1e}");
        assert!(worst_momentum < 0.01, "{path}: {worst_momentum}, {worst_energy}");
        assert!(worst_energy < 0.01, "{path}: {worst_momentum}, {worst_energy}");
        assert!(wander > 1.0, "{path}: the bodies spin, but do not tumble");
    }
}

#[test]
fn a_dropped_box_comes_to_rest_on_a_face() {
    let effect = boxes(
        "position = [0, 2, 0]\nspeed = 2\nspin = [0, 600]\nforces = [{ kind = 'gravity' }]
        colliders = [{ kind = 'plane', bounce = 0.3, friction = 0.6 }]",
    );
    for path in paths() {
        let (mut runner, entity) = play(path, &effect, 360, 1.0 / 60.0);
        let settled = runner.particles(entity, 0).unwrap();
        run(&mut runner, 60, 1.0 / 60.0);
        assert_eq!(settled.len(), 64);
        for (earlier, body) in settled.iter().zip(runner.particles(entity, 0).unwrap()) {
            let up = (body.orientation.unwrap().inverse() * Vec3::Y).abs();
            assert!(up.max_element() > 0.9998, "{path}: {body:?}");
            assert!((body.position.y - EDGES[up.max_position()] / 2.0).abs() < 3e-3, "{path}: {body:?}");
            assert!(body.position.distance(earlier.position) < 1e-3, "{path}: {body:?} was {earlier:?}");
            assert!(body.velocity.length() < 0.05, "{path}: {body:?}");
        }
    }
}

#[test]
fn a_box_slides_down_ice() {
    let effect = boxes(
        "position = [0, 0.4, 0]\nforces = [{ kind = 'gravity' }]\ncolliders = [{ kind = 'plane', normal = [0.1, 1, 0], bounce = 0 }]",
    );
    for path in paths() {
        for body in particles(path, &effect, 180, 1.0 / 60.0) {
            assert!((body.velocity.x - 2.9).abs() < 0.1, "{path}: {body:?}");
        }
    }
}
