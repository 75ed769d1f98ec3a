//! The paths against each other, particle by particle.

use throng::glam::{Quat, Vec3};
use throng::{InstructionSet, Transform};

use crate::*;

const FOUNTAIN: &str = "capacity = 1000\nrate = 1000\nlifetime = 1\nposition = [0, 0.2, 0]\nspeed = [1, 4]
    shape = { kind = 'cone', angle = 20 }\nforces = [{ kind = 'gravity' }, { kind = 'drag', coefficient = 0.3 }]
    colliders = [{ kind = 'plane', bounce = 0.4, friction = 0.2 }]";

#[test]
fn a_fountain_agrees_at_every_awkward_count() {
    const CHUNK: u64 = 1024;
    let lanes_and_groups = [0, 1, 3, 5, 7, 8, 9, 15, 17, 63, 64, 65];
    for count in lanes_and_groups.into_iter().chain([CHUNK - 1, CHUNK, CHUNK + 1, 16_383, 16_385]) {
        let effect = effect(FOUNTAIN).scaled_to(count).unwrap();
        let outcome = |path| {
            let mut runner = runner(path);
            runner.limit_chunks(CHUNK * 48);
            let entity = runner.spawn(Emitter::new(effect.clone()));
            run(&mut runner, 15, 0.1);
            let tally = runner.tally(entity, 0);
            assert_eq!((tally.alive, tally.dropped), (count, 0), "{path}");
            runner.particles(entity, 0).unwrap()
        };
        let expected = outcome(Path::Scalar);
        assert_eq!(expected.len() as u64, count);
        for path in paths().skip(1) {
            assert_alike(&expected, &outcome(path), 1e-3, &format!("{count} on {path}"));
        }
    }
}

#[test]
fn every_feature_agrees_on_a_moving_entity_and_on_every_instruction_set() {
    let cases = [
        "shape = { kind = 'sphere', radius = 1, inner_radius = 0.5 }\nmass = [0.5, 2]\ninherit = 0.7
        forces = [{ kind = 'curl', strength = 2, octaves = 3, drift = [1, 0.2, 0] }, { kind = 'drag', coefficient = 40 }]",
        "shape = { kind = 'box', size = [1, 2, 3] }\nswirl = 1\naxis = [1, 1, 0]\nforces = [
            { kind = 'attractor', position = [0, 1, 0], strength = 3 }, { kind = 'spring', position = [1, 0, 0], stiffness = 2 },
            { kind = 'vortex', axis = [0, 1, 1], strength = 1, pull = 1 }, { kind = 'wind', velocity = [1, 0, 0], coefficient = 1 }]",
        "shape = { kind = 'disc', radius = 1 }\nposition = [0, 1, 0]\nforces = [{ kind = 'gravity' }]\ncolliders = [
            { kind = 'sphere', radius = 0.5, attached = true }, { kind = 'plane', position = [0, -1, 0], friction = 0.3, attached = true },
            { kind = 'box', position = [1, 0, 0], size = [0.5, 0.5, 3], rotation = [0, 20, 30], attached = true },
            { kind = 'capsule', from = [-1, 0, -1], to = [-1, 0, 1], radius = 0.2, attached = true }]",
        "body = [1, 2, 3]\nsize = [0.05, 0.1]\nspin = [90, 400]\nmass = [1, 2]\nforces = [{ kind = 'drag', coefficient = 1 }]",
    ];
    for case in cases {
        let effect =
            effect(&format!("capacity = 500\nrate = 500\nlifetime = [0.5, 1]\nspeed = [0.2, 1]\n{case}"));
        let outcome = |settings| {
            let mut runner = Runner::new(settings, GPU.as_ref());
            let entity = runner.spawn(Emitter::new(effect.clone()));
            for step in 0..45 {
                let t = step as f32 / 60.0;
                let at = Transform {
                    position: Vec3::X * t,
                    rotation: Quat::from_rotation_z(t.min(0.4) * 0.3),
                    scale: 1.2,
                };
                runner.world.insert_one(entity, at).unwrap();
                runner.step(1.0 / 60.0).unwrap();
            }
            runner.fetch().unwrap();
            runner.particles(entity, 0).unwrap()
        };
        let expected = outcome(settings(Path::Scalar));
        assert!(expected.len() > 300);
        let wide = InstructionSet::available().into_iter().map(|set| {
            let mut settings = settings(Path::Simd);
            settings.instruction_set = set;
            settings
        });
        for settings in wide.chain(paths().skip(2).map(settings)) {
            let found = outcome(settings);
            assert_alike(&expected, &found, 1e-3, &format!("{settings:?}\n{case}"));
            let turns = expected.iter().zip(&found).filter_map(|(a, b)| a.orientation.zip(b.orientation));
            assert!(turns.into_iter().all(|(a, b)| a.abs_diff_eq(b, 1e-3)), "{settings:?}");
        }
    }
}

#[test]
fn the_state_depends_on_the_seed_and_not_on_the_threads() {
    let text = format!(
        "name = 'a'\n{FOUNTAIN}\n[[emitter]]\ncapacity = 300\nlifetime = 0.2\nparent = {{ name = 'a', on = 'collision' }}"
    );
    let effect = effect(&text).scaled_to(60_000).unwrap();
    for path in [Path::Scalar, Path::Simd] {
        let hash = |threads, seed| {
            let mut settings = settings(path);
            settings.seed = seed;
            let mut runner = Runner::new(settings, None);
            runner.spawn(Emitter::new(effect.clone()));
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| run(&mut runner, 12, 0.1));
            runner.simulation.state_hash()
        };
        let first = hash(1, 1);
        assert_eq!([hash(2, 1), hash(5, 1)], [first; 2], "{path}");
        assert_ne!(hash(2, 2), first, "{path}");
    }
}

#[test]
fn dispatches_do_not_multiply_with_emitters() {
    let Some(path) = paths().nth(2) else { return };
    let dispatches = [1, 2000].map(|emitters| {
        let mut runner = runner(path);
        for _ in 0..emitters {
            runner.spawn(Emitter::new(effect(FOUNTAIN).scaled_to(50).unwrap()));
        }
        run(&mut runner, 2, 0.5);
        assert_eq!(runner.simulation.particle_tally().alive, 50 * emitters);
        runner.dispatches()
    });
    assert_eq!(dispatches, [2, 2]);
}

#[test]
fn a_warm_start_is_at_steady_state_and_leaves_the_others_alone() {
    let effect = effect(FOUNTAIN);
    for path in paths() {
        let (mut runner, cold) = play(path, &effect, 6, 0.05);
        let warm = runner.spawn(Emitter::new(effect.clone()).warmed_up());
        run(&mut runner, 1, 0.05);
        assert_eq!(runner.particles(warm, 0).unwrap().len(), 1000, "{path}");
        assert_alike(
            &particles(path, &effect, 7, 0.05),
            &runner.particles(cold, 0).unwrap(),
            0.0,
            path.name(),
        );
        assert_eq!(runner.simulation.particle_bytes(), 2 * 1024 * 32, "{path}");
    }
}
