//! Which births get a slot.

use crate::*;

/// The living and the dropped of one emitter, after checking the count against the particles.
#[track_caller]
fn counts(runner: &Runner, entity: Entity, emitter: usize) -> (u64, u64) {
    let tally = runner.tally(entity, emitter);
    let mut listed = runner.particles(entity, emitter).unwrap();
    listed.dedup_by_key(|particle| particle.id);
    assert_eq!(listed.len() as u64, tally.alive);
    (tally.alive, tally.dropped)
}

#[test]
fn a_full_emitter_drops_births_and_counts_them() {
    for path in paths() {
        let (runner, entity) = play(path, &effect("capacity = 70\nrate = 1000\nlifetime = 10"), 4, 0.25);
        let ids: Vec<_> = runner.particles(entity, 0).unwrap().iter().map(|particle| particle.id).collect();
        assert_eq!(ids, Vec::from_iter(0..70), "{path}");
        assert_eq!(counts(&runner, entity, 0), (70, 930), "{path}");

        let (runner, entity) = play(path, &effect("capacity = 1\nrate = 1e9\nlifetime = 10"), 1, 1.0);
        let (alive, dropped) = counts(&runner, entity, 0);
        assert!(alive == 1, "{path}: {dropped}");
        assert!(dropped.abs_diff(1_000_000_000) < 1000, "{path}: {dropped}");
    }
}

#[test]
fn the_most_that_are_ever_alive_is_capacity_enough() {
    let cases = [
        "rate = 700\nlifetime = [0.2, 1.8]",
        "rate = 300\nbursts = [{ count = 150, every = 0.35 }, { count = 90, time = 1 }]\nlifetime = [0.1, 1.2]",
        "rate = 900\nlifetime = 5\nposition = [0, 1, 0]\nspeed = [0, 3]\nforces = [{ kind = 'gravity' }]
        colliders = [{ kind = 'plane', kill = true }]",
        "name = 'a'\nrate = 200\nlifetime = [0.1, 0.5]
        [[emitter]]\ncapacity = ROOM\nlifetime = [0.1, 0.9]\nspeed = 1\nparent = { name = 'a', count = 5 }",
    ];
    for keys in cases {
        let with = |room: u64| effect(&format!("capacity = ROOM\n{keys}").replace("ROOM", &room.to_string()));
        let last = with(1).emitters().len() - 1;
        let (mut ample, entity) = play(Path::Scalar, &with(10_000), 0, 0.0);
        let alive = (0..150).map(|_| {
            run(&mut ample, 1, 0.02);
            ample.tally(entity, last).alive
        });
        let peak = alive.max().unwrap();
        let expected = ample.particles(entity, last).unwrap();
        for path in paths() {
            let (runner, entity) = play(path, &with(peak), 150, 0.02);
            assert_eq!(counts(&runner, entity, last).1, 0, "{path}: {keys}");
            assert_alike(&expected, &runner.particles(entity, last).unwrap(), 1e-4, path.name());
        }
        let (runner, entity) = play(Path::Simd, &with(peak - 1), 150, 0.02);
        assert!(counts(&runner, entity, last).1 > 0, "{keys}");
    }
}

#[test]
fn long_steps_and_short_lives_drop_nothing_that_fits() {
    // About 500 are alive.
    for keys in ["rate = 5000\nlifetime = [0.001, 0.2]", "rate = 10000\nlifetime = 0.05"] {
        let [ample, tight] = [9000, 600].map(|room| effect(&format!("capacity = {room}\n{keys}\nspeed = 1")));
        let expected = particles(Path::Scalar, &ample, 90, 0.01);
        for path in paths() {
            let (runner, entity) = play(path, &tight, 3, 0.3);
            assert_eq!(counts(&runner, entity, 0).1, 0, "{path}: {keys}");
            assert_alike(&expected, &runner.particles(entity, 0).unwrap(), 1e-4, path.name());
        }
    }
}

#[test]
fn an_overfull_emitter_stays_full_and_its_stream_is_even() {
    let effect = effect("capacity = 900\nrate = 6000\nlifetime = [0.1, 0.9]");
    for path in paths() {
        let (mut runner, entity) = play(path, &effect, 10, 0.05);
        for _ in 0..40 {
            run(&mut runner, 1, 0.05);
            assert_eq!(counts(&runner, entity, 0).0, 900, "{path}");
        }
        // In the last step, 90 of 300 births got a slot: one in three or four.
        let latest = runner.particles(entity, 0).unwrap().split_off(830);
        assert!(latest.windows(2).all(|pair| (2..=5).contains(&(pair[1].id - pair[0].id))), "{path}");
    }
}

#[test]
fn the_paths_admit_the_same_births_across_entities_batches_and_chunks() {
    for (capacity, entities) in [(1, 3), (63, 2), (65, 5), (16_400, 2)] {
        let effect = effect(&format!(
            "capacity = {capacity}\nrate = {}\nlifetime = [0.1, 0.5]\nspeed = 1",
            capacity * 20
        ));
        let outcome = |path| {
            let mut runner = runner(path);
            runner.limit_chunks(capacity * 40);
            let entities: Vec<_> =
                (0..entities).map(|_| runner.spawn(Emitter::new(effect.clone()))).collect();
            run(&mut runner, 10, 0.07);
            let all = entities.iter().flat_map(|entity| runner.particles(*entity, 0).unwrap());
            (all.collect::<Vec<_>>(), runner.simulation.particle_tally())
        };
        let (expected, tally) = outcome(Path::Scalar);
        assert!(tally.alive == capacity * entities);
        assert!(tally.dropped > 0);
        for path in paths().skip(1) {
            let (found, counted) = outcome(path);
            assert_alike(&expected, &found, 1e-4, &format!("{capacity} on {path}"));
            assert_eq!(counted, tally, "{path}");
        }
    }
}

#[test]
fn a_ring_that_pauses_and_bursts_loses_and_keeps_the_same_particles_on_every_path() {
    let effect = effect(
        "capacity = 200\nrate = 170\ndelay = 0.1\nduration = 1.3\nbursts = [{ count = 9, every = 0.3 }]
        lifetime = [0.5, 0.8]\nvelocity = [1, 0, 0]\nforces = [{ kind = 'gravity' }]",
    );
    let mut runners: Vec<_> = paths().map(|path| play(path, &effect, 0, 0.0)).collect();
    for step in 0..70 {
        for (runner, entity) in &mut runners {
            runner.world.get::<&mut Emitter>(*entity).unwrap().playing = !(20..27).contains(&step);
            run(runner, 1, 0.04);
        }
        let expected = runners[0].0.particles(runners[0].1, 0).unwrap();
        for (runner, entity) in &runners[1..] {
            assert_eq!(counts(runner, *entity, 0), (expected.len() as u64, 0), "step {step}");
            assert_alike(&expected, &runner.particles(*entity, 0).unwrap(), 1e-4, "a ring");
        }
    }
}

#[test]
fn particles_that_are_killed_within_a_step_leave_their_slots_to_others() {
    for births in ["rate = 100000", "bursts = [{ count = 100, every = 0.001 }]"] {
        // Each lives for 5 ms, so 500 are alive.
        let effect = effect(&format!(
            "capacity = 1000\n{births}\nlifetime = 5\nposition = [0, 0.05, 0]\nvelocity = [0, -10, 0]
            colliders = [{{ kind = 'plane', kill = true }}]"
        ));
        for path in paths() {
            let (mut runner, entity) = play(path, &effect, 3, 0.0168);
            let (alive, dropped) = counts(&runner, entity, 0);
            assert!(alive.abs_diff(500) <= 2, "{path}, {births}: {alive}, {dropped}");
            assert!(dropped == 0, "{path}, {births}: {alive}, {dropped}");
            assert!(runner.step(3000.0).unwrap_err().to_string().contains("shorter steps"));
        }
    }
}

#[test]
fn two_particles_of_one_slot_both_have_children_in_one_step() {
    // Each is killed after 0.375 ms, so about every other one in the step of its birth.
    let effect = effect(
        "name = 'a'\ncapacity = 45\nrate = 80000\nduration = 0.0125\nlifetime = 9\nposition = [0, 0.15, 0]
        velocity = [0, -400, 0]\ncolliders = [{ kind = 'plane', kill = true }]
        [[emitter]]\ncapacity = 1000\nlifetime = 9\nparent = { name = 'a', on = 'collision' }
        [[emitter]]\ncapacity = 1000\nlifetime = 9\nparent = { name = 'a', on = 'death' }",
    );
    for path in paths() {
        let (runner, entity) = play(path, &effect, 30, 0.0005);
        assert_eq!(
            [0, 1, 2].map(|emitter| counts(&runner, entity, emitter)),
            [(0, 0), (1000, 0), (1000, 0)],
            "{path}"
        );
    }
}
