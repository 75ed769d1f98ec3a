//! What is peculiar to residents on the GPU path: traffic, waiting steps, and keeping their state.

use throng::animation::{Animator, Gaits, Locomotion, Motion, Region, State, StateMachine};
use throng::embed::Counts;
use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::steering::Steer;
use throng::{Agent, LayerMode, Mask, Path, Playback, Resident, ResidentSpec, Tint, Transform};

use super::{Rig, character};
use crate::host::{Game, Host};
use crate::steering::device::Device;

const STEP: f32 = 1.0 / 30.0;

fn walker(x: f32) -> ResidentSpec {
    let mut steer = Steer::new(0.3, 1.4);
    steer.go_to(Vec3::new(x, 0.0, 500.0));
    let legs = Locomotion::new(Gaits::new(0, &[(1, 1.0)]).unwrap());
    ResidentSpec::new(Transform::at(Vec3::X * x)).steered(steer).walking(legs)
}

/// One whose state takes over half of what a resident's may. The device's blocks then hold an eighth as many.
fn large_resident() -> ResidentSpec {
    let region = |region: u8| {
        let states = (0..16).map(|state| State::new(format!("{region} {state}"), Motion::clip(0)));
        Region::new(Vec::from_iter(states), [])
    };
    let machine =
        StateMachine::new(&[], [region(0), region(1).layered(LayerMode::Cover, Mask::ALL)]).unwrap();
    let mut spec = ResidentSpec::new(Transform::IDENTITY);
    spec.animator = Some(Animator::new(machine));
    spec
}

fn on_both() -> Option<[Rig; 2]> {
    Some([Rig::new(Path::Simd, false, &character())?, Rig::new(Path::Gpu, true, &character())?])
}

impl Rig {
    fn frame(&mut self) {
        self.step(STEP);
        self.device.iter_mut().for_each(|device| device.frame(&mut self.simulation));
    }

    fn place(&mut self, resident: &Resident) -> Vec3 {
        self.catch_up();
        self.simulation.report(resident).unwrap().transform.position
    }
}

#[test]
fn a_steady_crowd_costs_the_same_at_ten_times_the_size() {
    let cost = |agents: u16| {
        let mut rig = Rig::new(Path::Gpu, true, &character())?;
        for nth in 0..agents {
            let resident = rig.simulation.add_resident(rig.character, walker(f32::from(nth))).unwrap();
            rig.world.spawn((resident,));
        }
        // One ordinary agent has every system run, and one resident changes in each frame.
        rig.world.spawn((Agent::new(rig.character), Transform::at(Vec3::NEG_X), Steer::new(0.3, 1.0)));
        for _ in 0..3 {
            rig.world.query_mut::<&mut Resident>().into_iter().next().unwrap().go_to(Vec3::Z).unwrap();
            rig.frame();
        }
        Some((rig.device?.renderer.traffic(), throng::internal::agents_visited(&rig.simulation)))
    };
    let Some((few, many)) = cost(500).zip(cost(5000)) else { return };
    assert_eq!(few, many);
    assert!(few.0.uploaded_bytes < 2000, "{few:?}");
    // The ordinary agent, its slot in steering, and the resident that changed.
    assert_eq!(few.1, 3);
}

#[test]
fn six_hundred_steps_without_a_frame_move_a_walker_as_far_as_on_the_cpu() {
    let Some(rigs) = on_both() else { return };
    let [expected, found] = rigs.map(|mut rig| {
        let resident = rig.add(walker(0.0));
        let spec = walker(9.0);
        let entity = rig.world.spawn((spec.transform, spec.steer.unwrap()));
        (0..600).for_each(|_| rig.step(STEP));
        let place = rig.place(&resident);
        rig.step(0.0);
        let of_entity = rig.world.get::<&Transform>(entity).unwrap().position;
        [place, of_entity]
    });
    for (expected, found) in expected.into_iter().zip(found) {
        assert!(expected.z > 27.0, "{expected}");
        assert!(found.distance(expected) < 1e-3, "{found}, not {expected}");
    }
}

#[test]
fn a_step_past_the_queues_limit_is_refused_and_none_before_it_is_lost() {
    let Some(mut rig) = Rig::new(Path::Gpu, true, &character()) else { return };
    let resident = rig.add(ResidentSpec::new(Transform::IDENTITY).playing(Playback::new(0)));
    let refusal = std::iter::repeat_with(|| rig.simulation.step(&mut rig.world, 1e-4)).find_map(Result::err);
    assert!(refusal.unwrap().to_string().contains("Renderer::advance"));
    assert_eq!(rig.simulation.steps(), 4096);

    rig.simulation.set_crowd_path(Path::Simd);
    let refusal = rig.simulation.step(&mut rig.world, 0.0).unwrap_err();
    assert!(refusal.to_string().contains("cannot leave the gpu path"), "{refusal}");
    rig.catch_up();
    rig.step(0.0);
    let time = rig.simulation.report(&resident).unwrap().layers.as_slice()[0].time;
    assert!((time - 0.4096).abs() < 1e-4, "{time}");
}

#[test]
fn agents_outlive_a_failed_frame_their_renderer_and_their_device() {
    let Some([mut exact, mut rig]) = on_both() else { return };
    let [twin, resident] = [&mut exact, &mut rig].map(|rig| rig.add(walker(0.0)));
    let mut walk_on = |rig: &mut Rig| {
        for _ in 0..10 {
            exact.frame();
            rig.frame();
        }
        exact.step(STEP);
        rig.step(STEP);
        exact.place(&twin)
    };
    walk_on(&mut rig);

    // This frame fails after its steps are planned, since the lines do not fit a buffer.
    let device = rig.device.as_mut().unwrap();
    device.fail_frame(&mut rig.simulation);
    let expected = walk_on(&mut rig);
    assert!(rig.place(&resident).distance(expected) < 1e-4);

    // The host drops the encoder of this one, in which the device's table was to grow.
    let _others = [5.0, 10.0, 15.0].map(|x| rig.add(walker(x)));
    rig.step(0.0);
    rig.device.as_mut().unwrap().drop_frame(&mut rig.simulation).unwrap();
    let expected = walk_on(&mut rig);
    assert!(rig.place(&resident).distance(expected) < 1e-4);

    rig.device.as_mut().unwrap().renew_renderer();
    let expected = walk_on(&mut rig);
    assert!(rig.place(&resident).distance(expected) < 1e-4);

    walk_on(&mut rig);
    rig.device = Device::new();
    let expected = walk_on(&mut rig);
    assert!(expected.z > 1.5, "{expected}");
    assert!(rig.place(&resident).distance(expected) < 1e-4);
}

#[test]
fn more_agents_than_the_device_takes_are_refused_and_the_others_go_on() {
    let Some(mut rig) = Rig::new(Path::Gpu, false, &character()) else { return };
    let Some(device) = Device::with_binding(1 << 17) else { return };
    rig.device = Some(device);
    let resident = rig.add(walker(0.0));
    (0..30).for_each(|_| rig.frame());
    let before = rig.place(&resident);
    let too_many = Vec::from_iter(
        (1..=2048_u16).map(|nth| rig.simulation.add_resident(rig.character, walker(nth.into()))),
    );
    rig.step(STEP);
    let refusal = rig.device.as_mut().unwrap().drop_frame(&mut rig.simulation).unwrap_err().to_string();
    assert!(refusal.contains("the most that fit is 2048"), "{refusal}");
    assert!(rig.simulation.report(&resident).is_none());
    drop(too_many);
    rig.step(0.0);
    // That step still had their slots.
    assert!(rig.device.as_mut().unwrap().drop_frame(&mut rig.simulation).is_err());
    rig.frame();
    let way = rig.place(&resident).z - before.z;
    assert!((0.02..0.06).contains(&way), "{way}");
}

#[test]
fn the_hash_covers_what_is_on_the_device() {
    let hash_after = |frames: usize| {
        let mut rig = Rig::new(Path::Gpu, true, &character())?;
        let _resident = rig.add(ResidentSpec::new(Transform::IDENTITY).playing(Playback::new(0)));
        (0..frames).for_each(|_| rig.frame());
        Some(rig.simulation.state_hash())
    };
    let Some(hash) = hash_after(2) else { return };
    assert_eq!(hash_after(2), Some(hash));
    assert_ne!(hash_after(3), Some(hash));
}

#[test]
fn events_come_one_frame_late_and_an_overflow_says_how_many_were_lost() {
    let Some(mut rig) = Rig::new(Path::Gpu, true, &character()) else { return };
    let mut resident = rig.add(ResidentSpec::new(Transform::IDENTITY).playing(Playback::new(0)));
    resident.listen(Some(Entity::DANGLING));
    rig.frame();
    assert!(rig.simulation.events().is_empty());
    rig.frame();
    let heard = Vec::from_iter(rig.simulation.events().iter().map(|heard| (heard.step, &*heard.event.name)));
    assert_eq!(heard, [(1, "start")]);

    // Both events of the clip are passed in each of 2,500 steps, which take a quarter of a second together.
    resident.set_rate(1e5).unwrap();
    (0..2500).for_each(|_| rig.step(1e-4));
    rig.catch_up();
    let error = rig.simulation.step(&mut rig.world, 0.0).unwrap_err().to_string();
    assert!(error.starts_with(&format!("{} events", 5000 - 4096)), "{error}");
    assert_eq!(rig.simulation.events().len(), 4096);
}

/// Balls in rows that go far back, each at its own phase.
fn balls(game: &mut Game<'_>, count: u16, resident: bool) -> Vec<Entity> {
    let ball = |nth: u16| {
        let position =
            Vec3::new(f32::from(nth % 7) * 1.5 - 5.0, f32::from(nth % 3), f32::from(nth / 7) * -0.4);
        let tint = Tint(Vec3::splat(1.0 - f32::from(nth % 4) * 0.2));
        let playback = Playback::new(0).with_phase(f32::from(nth % 10) / 10.0);
        if resident {
            let spec = ResidentSpec::new(Transform::at(position)).tinted(tint).playing(playback);
            game.world.spawn((game.simulation.add_resident(game.ball, spec).unwrap(),))
        } else {
            game.world.spawn((Agent::new(game.ball), Transform::at(position), tint, playback))
        }
    };
    (0..count).map(ball).collect()
}

#[test]
fn residents_are_drawn_as_components_are_while_blocks_come_and_go() {
    // A block of this device has 1,024 residents, once a large one has come.
    let Some(host) = Host::with_binding(1 << 20) else { return };
    for lod in [true, false] {
        let mut games =
            [(Path::Scalar, false), (Path::Simd, true), (Path::Gpu, true)].map(|(path, resident)| {
                let mut game = Game::new(&host, path);
                game.renderer.options.lod = lod;
                game.renderer.options.cull = lod;
                game.gaze = if lod { game.gaze } else { Vec3::new(-1.0, 0.0, -0.4) };
                (game, resident, Vec::new())
            });
        let counts: &[u16] = if lod { &[1, 1023, 1025, 2500, 30, 0, 65] } else { &[63, 1025, 9] };
        for count in counts {
            let [expected, others @ ..] = games.each_mut().map(|(game, resident, entities)| {
                let kept = entities.len().min(5);
                entities
                    .drain(kept.min(usize::from(*count))..)
                    .for_each(|entity| game.world.despawn(entity).unwrap());
                if *resident && *count >= 1025 {
                    drop(game.simulation.add_resident(game.ball, large_resident()).unwrap());
                }
                game.frame(0.0);
                let more = count - entities.len() as u16;
                entities.extend(balls(game, more, *resident));
                game.frame(0.0);
                game.frame(0.0)
            });
            for found in others {
                let drawn = |counts: Counts| (counts.simulated, counts.drawn, counts.triangles);
                assert_eq!(drawn(found.counts), drawn(expected.counts), "{count}");
                assert!(found.differing(&expected, 8) <= 4, "{count}: {}", found.differing(&expected, 8));
            }
            assert_eq!(expected.red().0 > 0, *count > 0, "{count}");
        }
    }
}

#[test]
fn memory_follows_the_crowd_down_though_the_last_residents_stay() {
    let Some(device) = Device::with_binding(1 << 18) else { return };
    let Some([mut exact, mut rig]) = on_both() else { return };
    rig.device = Some(device);
    let [expected, found] = [&mut exact, &mut rig].map(|rig| {
        let add = |rig: &mut Rig, nth: u16| {
            rig.simulation.add_resident(rig.character, walker(3.0 * f32::from(nth))).unwrap()
        };
        let mut residents = Vec::from_iter((0..10).map(|nth| add(rig, nth)));
        rig.frame();
        let few = rig.device.as_ref().and_then(Device::allocated_bytes);
        residents.extend((10..3000).map(|nth| add(rig, nth)));
        (0..5).for_each(|_| rig.frame());
        let full = rig.device.as_ref().and_then(Device::allocated_bytes);
        // It splits the blocks into ones of 256 residents, so the survivors move from one to another.
        drop(rig.add(large_resident()));
        rig.frame();
        residents.drain(..2990);
        residents.iter_mut().for_each(|resident| resident.watch(true));
        (0..5).for_each(|_| rig.frame());
        if let Some(((few, full), left)) =
            few.zip(full).zip(rig.device.as_ref().and_then(Device::allocated_bytes))
        {
            assert!(left < few + (full - few) / 10, "{few}, {full} and {left} bytes");
        }
        // A handle still names its own resident, and so does a new one.
        residents[3].stop().unwrap();
        residents.push(rig.add(walker(-9.0)));
        (0..5).for_each(|_| rig.frame());
        Vec::from_iter(residents.iter().map(|resident| rig.place(resident)))
    });
    assert_eq!(throng::internal::agents_visited(&exact.simulation), 11);
    assert!(expected[3].z < expected[4].z, "{expected:?}");
    for (nth, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert!(found.distance(*expected) < 1e-3, "{nth} is at {found}, not {expected}");
    }
}

#[test]
fn residents_keep_their_places_when_the_steps_that_moved_their_slots_are_refused() {
    let Some(mut rig) = Rig::new(Path::Gpu, false, &character()) else { return };
    let Some(device) = Device::with_binding(1 << 17) else { return };
    rig.device = Some(device);
    let mut residents = Vec::from_iter((0..200_u8).map(|nth| rig.add(walker(3.0 * f32::from(nth)))));
    (0..30).for_each(|_| rig.frame());
    let before = Vec::from_iter(residents[197..].iter().map(|resident| rig.place(resident)));
    assert!(before[0].z > 0.5, "{before:?}");

    residents.drain(..197);
    (0..3).for_each(|_| rig.step(0.0));
    let too_many = Vec::from_iter(
        (1..=2048_u16).map(|nth| rig.simulation.add_resident(rig.character, walker(-f32::from(nth)))),
    );
    rig.step(0.0);
    assert!(rig.device.as_mut().unwrap().drop_frame(&mut rig.simulation).is_err());
    drop(too_many);
    rig.simulation.set_crowd_path(Path::Simd);
    rig.step(0.0);
    for (resident, before) in residents.iter().zip(before) {
        let after = rig.simulation.report(resident).unwrap().transform.position;
        assert!(after.distance(before) < 1e-4, "{after}, not {before}");
    }
}
