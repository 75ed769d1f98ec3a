//! Replacing an effect while its particles are alive.

use throng::glam::Vec3;

use crate::*;

const STEP: f32 = 1.0 / 30.0;

fn reload(runner: &mut Runner, old: &Effect, new: &Effect) {
    runner.simulation.reload_effect(&mut runner.world, old, new).unwrap();
}

#[test]
fn the_living_go_on_under_the_new_forces_and_the_new_rate() {
    let old = effect("capacity = 300\nrate = 30\nlifetime = 4\nvelocity = [1, 0, 0]");
    let new = effect(
        "capacity = 300\nrate = 90\nlifetime = 4\nforces = [{ kind = 'formula', acceleration = 'vec3(0, 2, 0)' }]",
    );
    for path in paths() {
        let (mut runner, entity) = play(path, &old, 29, STEP);
        // This step still waits for the device when the effect changes.
        runner.simulation.step(&mut runner.world, STEP).unwrap();
        reload(&mut runner, &old, &new);
        assert_eq!(runner.world.get::<&Emitter>(entity).unwrap().effect, new);
        run(&mut runner, 30, STEP);
        let found = runner.particles(entity, 0).unwrap();
        assert!(found.iter().map(|particle| particle.id).eq(0..120), "{path}");
        assert_eq!(found[0].age, 2.0, "{path}");
        assert!(found[0].position.distance(Vec3::new(2.0, 1.0, 0.0)) < 1e-4, "{path}: {:?}", found[0]);

        // The rate now outruns the capacity, and no birth may take a living particle's slot.
        run(&mut runner, 150, STEP);
        let tally = runner.tally(entity, 0);
        assert_eq!(runner.particles(entity, 0).unwrap().len() as u64, tally.alive, "{path}");
        assert!(tally.alive > 240 && tally.dropped > 0, "{path}: {tally:?}");
    }
}

#[test]
fn an_effect_that_stores_particles_in_another_way_starts_beside_the_old_ones() {
    let old = effect("capacity = 100\nrate = 30\nlifetime = 2");
    let new = effect("capacity = 200\nrate = 60\nlifetime = 3");
    for path in paths() {
        let mut runner = runner(path);
        let mut emitter = Emitter::new(old.clone()).warmed_up();
        emitter.linger = false;
        let entity = runner.spawn(emitter);
        run(&mut runner, 1, STEP);
        reload(&mut runner, &old, &new);
        run(&mut runner, 30, STEP);
        assert_eq!(runner.particles(entity, 0).unwrap().len(), 60, "{path}");
        assert_eq!(runner.simulation.particle_tally().alive, 30 + 60, "{path}");
    }
}

#[test]
fn parameters_keep_their_values_by_name_for_one_shots_too() {
    let with = |parameters: &str, kill: &str| {
        let emitter = "capacity = 5\nbursts = [{ count = 5 }]\nlifetime = 9";
        Effect::parse(&format!("[parameters]\n{parameters}\n[[emitter]]\n{emitter}\nkill = '{kill}'"))
            .unwrap()
    };
    let kept = "kept = { default = 0, range = [0, 9] }";
    let old = with(kept, "false");
    let new = with(&format!("added = {{ default = 1, range = [0, 9] }}\n{kept}"), "id >= kept + added");
    for path in paths() {
        let mut runner = runner(path);
        runner.simulation.play_with(&old, Default::default(), &[("kept", 2.0)]).unwrap();
        run(&mut runner, 1, STEP);
        reload(&mut runner, &old, &new);
        run(&mut runner, 1, STEP);
        assert_eq!(runner.simulation.particle_tally().alive, 3, "{path}");
    }
}

#[test]
fn a_one_shot_ends_though_its_new_effect_does_not() {
    let old = effect("capacity = 50\nbursts = [{ count = 5 }]\nlifetime = 0.5");
    let new = effect("capacity = 50\nbursts = [{ count = 5, every = 0.1 }]\nlifetime = 0.5");
    for path in paths() {
        let mut runner = runner(path);
        runner.simulation.play(&old, Default::default()).unwrap();
        run(&mut runner, 1, STEP);
        reload(&mut runner, &old, &new);
        run(&mut runner, 30, STEP);
        assert_eq!(runner.simulation.particle_tally().alive, 0, "{path}");
    }
}
