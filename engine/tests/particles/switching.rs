//! Particles that change their path in flight.

use crate::*;

/// Rockets, their children, and rigid bodies; the emitters are small enough to reuse slots and to drop births.
const FAMILY: &str = "name = 'a'\ncapacity = 150\nrate = 400\nlifetime = [0.2, 0.5]\nspeed = [1, 4]
    shape = { kind = 'sphere', radius = 1 }\nforces = [{ kind = 'gravity' }]
    [[emitter]]\ncapacity = 100\nlifetime = 0.3\nspeed = [1, 2]\nparent = { name = 'a', on = 'death' }
    [[emitter]]\ncapacity = 70\nrate = 100\nlifetime = 0.6\nbody = [1, 2, 3]\nspin = [90, 400]";

/// A runner that has a device whichever path it is on.
fn roaming(path: Path) -> Option<Runner> {
    let mut runner = GPU.is_some().then(|| runner(Path::Gpu))?;
    runner.limit_chunks(128 * 48);
    runner.simulation.set_particle_path(path).unwrap();
    Some(runner)
}

#[test]
fn every_particle_flies_on_through_any_change_of_path() {
    use Path::*;
    let Some(mut roamer) = roaming(Simd) else { return };
    let mut reference = runner(Scalar);
    let mut entities = Vec::new();
    for (leg, path) in [Simd, Gpu, Scalar, Gpu, Gpu, Simd, Scalar, Gpu, Simd].into_iter().enumerate() {
        roamer.simulation.set_particle_path(path).unwrap();
        // Entities come and go on both sides of the changes.
        if leg % 4 == 3 {
            let gone = entities.pop().unwrap();
            [&mut reference, &mut roamer].into_iter().for_each(|runner| runner.world.despawn(gone).unwrap());
        } else {
            let mut emitter = Emitter::new(effect(FAMILY));
            emitter.linger = false;
            reference.spawn(emitter.clone());
            entities.push(roamer.spawn(emitter));
        }
        run(&mut reference, 8, 0.05);
        run(&mut roamer, 8, 0.05);
        assert_eq!(roamer.simulation.particle_tally(), reference.simulation.particle_tally(), "leg {leg}");
        for (entity, emitter) in entities.iter().flat_map(|entity| [0, 1, 2].map(|index| (*entity, index))) {
            let [expected, found] =
                [&reference, &roamer].map(|runner| runner.particles(entity, emitter).unwrap());
            assert!(!expected.is_empty());
            assert_alike(&expected, &found, 1e-3, &format!("leg {leg}, emitter {emitter}"));
            let mut turns = expected.iter().zip(&found).filter_map(|(a, b)| a.orientation.zip(b.orientation));
            assert!(turns.all(|(a, b)| a.abs_diff_eq(b, 1e-3)), "leg {leg}");
        }
    }
    assert!(reference.simulation.particle_tally().dropped > 0);
}

#[test]
fn steps_that_no_device_has_taken_are_made_up_for() {
    let mut roamer = runner(Path::Scalar);
    let entity = roamer.spawn(Emitter::new(effect(FAMILY)));
    for path in [Path::Gpu, Path::Scalar, Path::Gpu] {
        roamer.simulation.set_particle_path(path).unwrap();
        run(&mut roamer, 3, 0.05);
    }
    roamer.simulation.set_particle_path(Path::Scalar).unwrap();
    let (reference, _) = play(Path::Scalar, &effect(FAMILY), 9, 0.05);
    assert!(!roamer.particles(entity, 1).unwrap().is_empty());
    assert_eq!(roamer.simulation.state_hash(), reference.simulation.state_hash());
}

#[test]
fn particles_that_only_the_device_has_are_neither_left_behind_nor_listed() {
    let Some(mut roamer) = roaming(Path::Gpu) else { return };
    let entity = roamer.spawn(Emitter::new(effect("capacity = 200\nrate = 100\nlifetime = 1")));
    run(&mut roamer, 2, 0.1);
    roamer.step(0.1).unwrap();
    let refusal = roamer.particles(entity, 0).unwrap_err();
    assert!(refusal.to_string().contains("read_particles"), "{refusal}");
    roamer.simulation.set_particle_path(Path::Simd).unwrap();
    run(&mut roamer, 2, 0.1);
    assert_eq!(roamer.particles(entity, 0).unwrap().len(), 50);
}
