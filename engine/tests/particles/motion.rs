//! Forces, against their closed forms.

use throng::glam::{DVec3, Vec3};

use crate::*;

const GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);

#[test]
fn gravity_and_drag_match_the_closed_form_at_any_step() {
    for (drag, mass) in [(0.0, "1"), (0.5, "1"), (2.0, "[0.01, 3]")] {
        let effect = effect(&format!(
            "capacity = 4000\nrate = 2000\nlifetime = 2\nposition = [0, 1, 0]\nvelocity = [3, 8, 0]\nmass = {mass}
            forces = [{{ kind = 'gravity' }}, {{ kind = 'drag', coefficient = {drag} }}]"
        ));
        for (path, rate) in paths().flat_map(|path| [10, 60, 240].map(|rate| (path, rate))) {
            let particles = particles(path, &effect, 2 * rate, 1.0 / rate as f32);
            assert_eq!(particles.len(), 4000);
            let mut worst = 0.0_f64;
            for (id, particle) in (0..).zip(particles) {
                let t = 2.0 - f64::from(id) / 2000.0;
                let k = drag / f64::from(particle.mass);
                let start = DVec3::new(3.0, 8.0, 0.0);
                assert!(particle.id == id, "{path}: {particle:?}");
                assert!((particle.age - t).abs() < 1e-12, "{path}: {particle:?}");
                let way = match drag {
                    0.0 => start * t + GRAVITY * t * t / 2.0,
                    _ => GRAVITY / k * t + (start - GRAVITY / k) * -(-k * t).exp_m1() / k,
                };
                worst = worst.max(particle.position.as_dvec3().distance(DVec3::Y + way));
            }
            println!("{path}, drag {drag}, 1/{rate} s: {worst:.1e} m");
            assert!(worst < 1e-3, "{path}, drag {drag}, 1/{rate} s: {worst} m");
        }
    }
}

#[test]
fn the_same_particles_are_alive_whatever_the_step() {
    let effect = effect(
        "capacity = 900\nrate = 1234.5\nlifetime = [0.02, 1.1]\nspeed = [1, 3]\ndelay = 0.13\nduration = 1.7
        bursts = [{ time = 0.25, count = 40, every = 0.3 }, { time = 1.5, count = 7 }]",
    );
    let (reference, entity) = play(Path::Scalar, &effect, 120, 1.0 / 60.0);
    assert!(reference.tally(entity, 0).alive > 300);
    assert!(reference.tally(entity, 0).dropped == 0);
    for (path, steps) in paths().flat_map(|path| [1, 20, 480].map(|steps| (path, steps))) {
        let (runner, _) = play(path, &effect, steps, 2.0 / steps as f32);
        assert_alike(
            &reference.particles(entity, 0).unwrap(),
            &runner.particles(entity, 0).unwrap(),
            1e-4,
            path.name(),
        );
        assert_eq!(runner.tally(entity, 0), reference.tally(entity, 0), "{path}");
    }
}

fn single(keys: &str) -> Effect {
    effect(&format!("capacity = 1\nbursts = [{{ count = 1 }}]\nlifetime = 100\n{keys}"))
}

#[test]
fn strong_drag_and_stiff_springs_are_stable_under_long_steps() {
    let windy = single(
        "velocity = [50, 0, 0]\nmass = 0.001\nforces = [{ kind = 'wind', velocity = [0, 0, 2], coefficient = 900 }]",
    );
    let springy = |drag: f32| {
        single(&format!(
            "position = [1, 0, 0]\nforces = [{{ kind = 'spring', stiffness = 1e5 }}, {{ kind = 'drag', coefficient = {drag} }}]"
        ))
    };
    for path in paths() {
        let carried = particles(path, &windy, 10, 1.0)[0];
        assert!(carried.velocity.distance(Vec3::Z * 2.0) < 1e-4, "{path}: {carried:?}");
        assert!(carried.position.distance(Vec3::Z * 20.0) < 1e-3, "{path}: {carried:?}");
        for drag in [0.0, 3.0, 1000.0] {
            let swung = particles(path, &springy(drag), 100, 0.5)[0];
            let energy = swung.position.length_squared() + swung.velocity.length_squared() / 1e5;
            assert!(energy < 1.01, "{path}, drag {drag}: {swung:?}");
        }
    }
}

#[test]
fn a_spring_swings_at_its_natural_frequency() {
    let effect = single(
        "position = [3, 2, 0]\nmass = 2\nforces = [{ kind = 'spring', position = [1, 2, 0], stiffness = 8 }]",
    );
    for path in paths() {
        let position = particles(path, &effect, 120, 1.0 / 60.0)[0].position;
        assert!(
            position.distance(Vec3::new(1.0 + 2.0 * 4.0_f32.cos(), 2.0, 0.0)) < 2e-3,
            "{path}: {position}"
        );
    }
}

#[test]
fn attractors_and_vortices_hold_circular_orbits() {
    // At 2 m and 3 m/s, half a kilogram needs 2.25 N.
    for force in ["kind = 'attractor', strength = 9", "kind = 'vortex', pull = 4.5"] {
        let effect = single(&format!(
            "shape = {{ kind = 'disc', radius = 2, inner_radius = 2 }}\nswirl = 3\nmass = 0.5\nforces = [{{ {force}, radius = 0.001 }}]"
        ));
        for path in paths() {
            let particle = particles(path, &effect, 300, 1.0 / 60.0)[0];
            assert!((particle.position.length() - 2.0).abs() < 2e-3, "{path}, {force}: {particle:?}");
            assert!((particle.position.cross(particle.velocity).y - 6.0).abs() < 1e-3, "{path}, {force}");
        }
    }
}

#[test]
fn a_vortex_pushes_anticlockwise() {
    let effect = single("position = [2, 5, 0]\nforces = [{ kind = 'vortex', strength = 4, radius = 0.001 }]");
    for path in paths() {
        let velocity = particles(path, &effect, 1, 0.01)[0].velocity;
        assert!(velocity.distance(Vec3::NEG_Z * 0.02) < 1e-5, "{path}: {velocity}");
    }
}
