//! Children of deaths and collisions.

use throng::glam::Vec3;

use crate::*;

#[test]
fn children_start_where_and_when_their_parent_dies() {
    // The shells' ring is exactly full, so each slot is taken again in the tick in which it falls free.
    let effect = effect(
        "name = 'shell'\ncapacity = 50\nrate = 100\nlifetime = 0.5\nvelocity = [0, 10, 0]
        [[emitter]]\nname = 'star'\ncapacity = 300\nlifetime = 0.5\ninherit = 0.2\nvelocity = [1, 0, 0]
        parent = { name = 'shell', on = 'death', count = 3 }
        [[emitter]]\ncapacity = 600\nlifetime = 2\nparent = { name = 'star', count = 2 }",
    );
    for (path, steps) in paths().flat_map(|path| [1, 7, 105].map(|steps| (path, steps))) {
        let (runner, entity) = play(path, &effect, steps, 1.75 / steps as f32);
        let stars = runner.particles(entity, 1).unwrap();
        let ashes = runner.particles(entity, 2).unwrap();
        assert_eq!(
            (stars.len(), ashes.len(), runner.simulation.particle_tally().dropped),
            (150, 450, 0),
            "{path}"
        );
        for (index, star) in stars.iter().enumerate() {
            assert!((star.age - (0.5 - (index / 3) as f64 / 100.0)).abs() < 1e-9, "{path}: {star:?}");
            let expected = Vec3::Y * 5.0 + Vec3::new(1.0, 2.0, 0.0) * star.age as f32;
            assert!(star.position.distance(expected) < 1e-4, "{path}: {star:?}");
        }
        assert!(ashes.iter().all(|ash| ash.position.distance(Vec3::new(0.5, 6.0, 0.0)) < 1e-4), "{path}");
        assert!(ashes.is_sorted_by(|a, b| a.id < b.id), "{path}");
    }
}

#[test]
fn each_hard_bounce_has_children_and_resting_has_none() {
    let effect = effect(
        "name = 'ball'\ncapacity = 1\nbursts = [{ count = 1 }]\nlifetime = 9\nposition = [0, 5, 0]\nvelocity = [1, 0, 0]
        forces = [{ kind = 'gravity', acceleration = [0, -10, 0] }]\ncolliders = [{ kind = 'plane', bounce = 0.5 }]
        [[emitter]]\ncapacity = 100\nlifetime = 9\nparent = { name = 'ball', on = 'collision', count = 2 }",
    );
    for path in paths() {
        let (runner, entity) = play(path, &effect, 300, 1.0 / 60.0);
        let mut marks = runner.particles(entity, 1).unwrap();
        marks.dedup_by_key(|mark| mark.id);
        marks.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
        // It lands at 10, 5, 2.5, 1.25, 0.63 and 0.31 m/s.
        assert_eq!(marks.len(), 12, "{path}");
        for (mark, x) in marks.iter().step_by(2).zip([1.0, 2.0, 2.5, 2.75, 2.875, 2.9375]) {
            assert!(mark.position.distance(Vec3::X * x) < 5e-3, "{path}: {mark:?}");
        }
    }
}

#[test]
fn children_stay_with_their_entity_across_chunks() {
    let effect = effect(
        "name = 'a'\ncapacity = 3000\nrate = 6000\nlifetime = [0.1, 0.5]\nspeed = 1
        [[emitter]]\ncapacity = 2500\nlifetime = [0.1, 0.3]\nspeed = 1\nparent = { name = 'a', count = 2 }",
    );
    let outcomes: Vec<Vec<_>> = paths()
        .map(|path| {
            let mut runner = runner(path);
            runner.limit_chunks(100_000);
            let entities: Vec<_> = (0..7)
                .map(|index| {
                    let at = throng::Transform::at(Vec3::X * 10.0 * index as f32);
                    let entity = runner.world.spawn((Emitter::new(effect.clone()), at));
                    run(&mut runner, 4, 1.0 / 30.0);
                    entity
                })
                .collect();
            run(&mut runner, 10, 1.0 / 30.0);
            entities
                .iter()
                .map(|entity| (runner.particles(*entity, 1).unwrap(), runner.tally(*entity, 1)))
                .collect()
        })
        .collect();
    for (path, outcome) in paths().zip(&outcomes) {
        for (index, ((found, tally), expected)) in outcome.iter().zip(&outcomes[0]).enumerate() {
            assert!(found.len() > 1000);
            assert!(tally.dropped > 0);
            assert!(found.iter().all(|child| (child.position.x - 10.0 * index as f32).abs() < 0.9), "{path}");
            assert_alike(&expected.0, found, 1e-3, path.name());
            assert_eq!(*tally, expected.1, "{path}");
        }
    }
}
