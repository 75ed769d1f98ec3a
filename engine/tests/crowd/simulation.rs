//! Agents as entities: their clocks, their comings and goings, and their mistakes.

use throng::asset::{RawTrack, RawValues};
use throng::glam::Vec3;
use throng::hecs::{Entity, World};
use throng::{Agent, Path, Playback, Settings, Simulation, Transform};

use crate::rigs::{Random, bake, ball, clip, play, tangle, tripod};

/// How far along x a [`ball`] has been taken.
fn travel(simulation: &Simulation, world: &World, entity: Entity) -> Option<f32> {
    simulation.matrices(world, entity).map(|matrices| matrices[0].rows[0][3])
}

#[test]
fn blended_clips_share_a_phase_at_their_mean_period() {
    let slide = |seconds| {
        clip([RawTrack::new(0, vec![0.0, seconds], RawValues::Translation(vec![Vec3::ZERO, Vec3::X]))])
    };
    let mut world = World::new();
    let mut simulation = Simulation::default();
    let character = simulation.add_character(bake(&tripod([slide(1.0), slide(0.8)])));
    let blend = Playback::blend(0, 1, 0.25);
    let [forwards, backwards] =
        [1.0, -1.0].map(|rate| world.spawn((Agent::new(character), blend.with_rate(rate))));
    // The period is 0.95 s, so this one step is 3.2 loops.
    simulation.step(&mut world, 3.04).unwrap();
    simulation.pose().unwrap();
    assert!((travel(&simulation, &world, forwards).unwrap() - 0.2).abs() < 1e-5);
    assert!((travel(&simulation, &world, backwards).unwrap() - 0.8).abs() < 1e-5);
}

#[test]
fn survivors_keep_their_own_pose_as_others_come_and_go() {
    let mut world = World::new();
    let mut simulation = Simulation::default();
    let mut random = Random::new(1);
    let characters = [0, 1].map(|_| simulation.add_character(bake(&ball())));
    let mut alive: Vec<(Entity, f32)> = Vec::new();
    for _ in 0..30 {
        while alive.len() < 2500 {
            let mut agent = Agent::new(characters[random.below(2)]);
            let time = random.unit();
            agent.layers = play(0, time);
            alive.push((world.spawn((agent,)), time));
        }
        // A copy of a component must not share its original's place, and a new archetype moves a row.
        let copy = *world.get::<&Agent>(alive[0].0).unwrap();
        alive.push((world.spawn((copy,)), alive[0].1));
        world.insert_one(alive[random.below(2500)].0, Transform::IDENTITY).unwrap();

        simulation.step(&mut world, 0.01).unwrap();
        assert_eq!(travel(&simulation, &world, alive[0].0), None, "matrices from before the step");
        simulation.pose().unwrap();
        assert_eq!(simulation.agent_count(), alive.len());
        for (entity, time) in &alive {
            assert!((travel(&simulation, &world, *entity).unwrap() - 2.0 * time).abs() < 1e-5);
        }
        for _ in 0..250 {
            world.despawn(alive.swap_remove(random.below(alive.len())).0).unwrap();
        }
    }
}

#[test]
fn the_state_does_not_depend_on_the_threads() {
    let character = bake(&tangle(1, 20));
    let hash = |path, threads, seed| {
        let mut settings = Settings::default();
        settings.crowd_path = path;
        let mut world = World::new();
        let mut simulation = Simulation::new(settings);
        let mut random = Random::new(seed);
        let id = simulation.add_character(character.clone());
        world.spawn_batch(
            (0..5000)
                .map(|_| (Agent::new(id), Playback::blend(0, 2, random.unit()).with_phase(random.unit()))),
        );
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            (0..3).for_each(|_| simulation.step(&mut world, 0.1).unwrap());
            simulation.pose().unwrap();
        });
        simulation.state_hash()
    };
    for path in [Path::Scalar, Path::Simd] {
        assert_eq!([hash(path, 2, 1), hash(path, 5, 1)], [hash(path, 1, 1); 2]);
        assert_ne!(hash(path, 1, 1), hash(path, 1, 2));
    }
}

#[test]
fn a_bad_agent_is_named_and_the_others_go_on() {
    let mut elsewhere = Simulation::default();
    let foreign = [0, 1].map(|_| elsewhere.add_character(bake(&ball())))[1];
    for (case, cause) in
        ["names clip 3", "blend is 2", "rate NaN", "must be finite", "plays clip 9", "another simulation"]
            .into_iter()
            .enumerate()
    {
        let mut world = World::new();
        let mut simulation = Simulation::default();
        let mut agent = Agent::new(simulation.add_character(bake(&ball())));
        let good = world.spawn((agent, Playback::new(0)));
        agent.layers = play(if case == 4 { 9 } else { 0 }, 0.0);
        match case {
            0 => world.spawn((agent, Playback::new(3))),
            1 => world.spawn((agent, Playback::blend(0, 0, 2.0))),
            2 => world.spawn((agent, Playback::new(0).with_rate(f32::NAN))),
            3 => world.spawn((agent, Transform::at(Vec3::NAN))),
            4 => world.spawn((agent,)),
            _ => world.spawn((Agent::new(foreign),)),
        };
        for step in [1.0, 2.0] {
            let error = simulation.step(&mut world, 0.25).unwrap_err().to_string();
            assert!(error.starts_with("entity 1: "), "{error}");
            assert!(error.contains(cause), "{error}");
            simulation.pose().unwrap();
            assert_eq!(travel(&simulation, &world, good), Some(step * 0.5));
        }
    }
}
