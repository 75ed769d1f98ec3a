//! Effects that are played with one call, and emitters whose effects are over.

use throng::Transform;
use throng::glam::Vec3;

use crate::*;

const PUFF: &str = "capacity = 20\nbursts = [{ count = 30 }]\nlifetime = 0.5";

#[test]
fn a_one_shot_plays_at_its_place_with_its_parameters_and_leaves_nothing() {
    let effect = Effect::parse(
        "parameters.side = { default = 0, range = [0, 9] }\n[[emitter]]\ncapacity = 9\nrate = 10\nduration = 0.3\n\
         lifetime = 1\nvelocity = 'vec3(side, -1, 0)'\ncolliders = [{ kind = 'plane', kill = true }]\nreport_hits = true",
    )
    .unwrap();
    for path in paths() {
        let mut runner = runner(path);
        runner.simulation.play(&effect, Transform::at(Vec3::new(5.0, 0.25, 0.0))).unwrap();
        runner.simulation.play_with(&effect, Transform::at(Vec3::Y * 0.75), &[("side", 2.0)]).unwrap();
        let mut places = Vec::new();
        for _ in 0..20 {
            runner.step(0.1).unwrap();
            assert!(runner.simulation.hits().iter().all(|hit| hit.entity.is_none() && hit.effect == effect));
            places.extend(runner.simulation.hits().iter().map(|hit| (hit.position.x * 100.0).round()));
        }
        assert_eq!(places, [500.0, 500.0, 500.0, 150.0, 150.0, 150.0], "{path}");
        assert_eq!((runner.simulation.particle_bytes(), runner.dispatches()), (0, 0), "{path}");
    }
}

#[test]
fn one_shots_use_the_slots_of_those_that_have_ended() {
    let effect = effect(PUFF);
    for path in paths() {
        let mut runner = runner(path);
        let mut bytes = Vec::new();
        for _ in 0..40 {
            (0..50).for_each(|_| runner.simulation.play(&effect, Transform::IDENTITY).unwrap());
            runner.step(0.25).unwrap();
            bytes.push(runner.simulation.particle_bytes());
        }
        assert_eq!(bytes[39], bytes[6], "{path}");
        assert!(bytes[39] <= 300 * effect.bytes(), "{path}: {bytes:?}");
        let tally = runner.fetch().unwrap().particle_tally();
        assert_eq!((tally.alive, tally.dropped), (2 * 50 * 20, 2000 * 10), "{path}");
    }
}

#[test]
fn a_finished_emitter_holds_no_slots_keeps_its_counts_and_can_start_again() {
    for path in paths() {
        let (mut runner, entity) = play(path, &effect(PUFF), 6, 0.2);
        assert_eq!((runner.simulation.particle_bytes(), runner.dispatches()), (0, 0), "{path}");
        let tally = runner.simulation.emitter_tally(entity, 0).unwrap();
        assert_eq!((tally.alive, tally.dropped), (0, 10), "{path}");
        assert_eq!(runner.simulation.particle_tally(), tally, "{path}");

        runner.world.get::<&mut Emitter>(entity).unwrap().restart();
        run(&mut runner, 1, 0.2);
        assert_eq!(runner.particles(entity, 0).unwrap().len(), 20, "{path}");
        run(&mut runner, 6, 0.2);
        runner.world.get::<&mut Emitter>(entity).unwrap().effect = effect(&PUFF.replace("30", "7"));
        run(&mut runner, 1, 0.2);
        assert_eq!(runner.particles(entity, 0).unwrap().len(), 7, "{path}");

        // An entity that gets the id of a finished one plays from the start.
        run(&mut runner, 6, 0.2);
        let emitter = runner.world.remove_one::<Emitter>(entity).unwrap();
        runner.world.despawn(entity).unwrap();
        let next = runner.spawn(emitter);
        run(&mut runner, 1, 0.2);
        assert_eq!((next.id(), runner.particles(next, 0).unwrap().len()), (entity.id(), 7), "{path}");
    }
}

#[test]
fn an_effect_without_an_end_or_a_wrong_value_is_refused() {
    let mut simulation = throng::Simulation::default();
    for births in ["rate = 1", "rate = 'time'", "bursts = [{ count = 1, every = 2 }]", "per_strike = 1"] {
        let endless = effect(&format!("capacity = 1\nlifetime = 1\n{births}"));
        let error = simulation.play(&endless, Transform::IDENTITY).unwrap_err().to_string();
        assert!(error.starts_with("the births of a one-shot must end"), "{error}");
    }
    assert!(simulation.play(&effect(PUFF), Transform::at(Vec3::NAN)).is_err());
    assert!(simulation.play_with(&effect(PUFF), Transform::IDENTITY, &[("side", 1.0)]).is_err());
}
