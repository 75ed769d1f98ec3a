//! Strikes, falls and their particles.

use throng::animation::{Animator, Condition, Fade, Motion, Region, State, StateMachine, Transition};
use throng::asset::{RawTrack, RawValues};
use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::steering::{Query, Steer};
use throng::{Agent, CharacterId, ClipEvent, Path, ResidentSpec, Transform};

use super::{Field, RADIUS, SPEED};
use crate::rigs::{bake, clip, tripod};

const SPRAY: &str =
    "format = 1\n[[emitter]]\ncapacity = 100\nper_strike = 5\nlifetime = 100\nposition = [0, 2, 0]";

/// Its second clip lasts a second, and strikes at its middle.
fn fighter(field: &mut Field) -> CharacterId {
    let swing =
        || clip([RawTrack::new(0, vec![0.0, 1.0], RawValues::Translation(vec![Vec3::ZERO, Vec3::Z]))]);
    let mut strike = swing();
    strike.events.push(ClipEvent::new(ClipEvent::STRIKE, 0.5));
    field.simulation.add_character(bake(&tripod([swing(), strike])))
}

fn animator() -> Animator {
    let states = [
        State::new("close", Motion::clip(0)),
        State::new("strike", Motion::clip(1)).halting(),
        State::new("fallen", Motion::clip(0)).withdrawing(),
    ];
    let transitions = [
        Transition::from_any("fallen", Fade::CUT).when(Condition::Struck(3)),
        Transition::new("close", "strike", Fade::CUT).when(Condition::Arrived(true)),
        Transition::new("strike", "close", Fade::CUT).when(Condition::Arrived(false)),
    ];
    Animator::new(StateMachine::new(&[], [Region::new(states, transitions)]).unwrap())
}

/// Only team 1 chases.
fn enlist(field: &mut Field, character: CharacterId, team: u8, z: f32) -> Entity {
    let mut steer = Steer::new(RADIUS, SPEED);
    steer.team = team;
    if team == 1 {
        steer.chase();
    }
    let spec = ResidentSpec::new(Transform::at(Vec3::Z * z)).steered(steer).animated(animator());
    let mut resident = field.simulation.add_resident(character, spec).unwrap();
    resident.watch(true);
    field.world.spawn((resident,))
}

fn state(field: &Field, entity: Entity) -> String {
    field.report(entity).states().collect()
}

#[test]
fn a_chaser_fells_one_enemy_after_another_and_each_strike_sprays() {
    for mut field in Field::all() {
        let path = field.path();
        let character = fighter(&mut field);
        let [chaser, near, far] =
            [(1, -3.0), (2, 0.0), (2, 4.0)].map(|(team, z)| enlist(&mut field, character, team, z));
        let spray = field.play(SPRAY);
        let mut striking = 0;
        for step in 0..60 {
            field.step(0.125);
            striking += usize::from(state(&field, chaser) == "strike" && state(&field, near) != "fallen");
            // A wound is kept through a change of path.
            if striking == 8 && step < 59 {
                field.simulation.set_crowd_path(Path::Scalar);
                field.simulation.set_particle_path(Path::Scalar).unwrap();
                field.step(0.0);
                field.simulation.set_crowd_path(path);
                field.simulation.set_particle_path(path).unwrap();
            }
        }
        assert!(
            (20..=23).contains(&striking),
            "{path}: the third strike comes after 2.5 s, not {striking} eighths"
        );
        assert_eq!([state(&field, near), state(&field, far)], ["fallen", "close"], "{path}");
        let fell_at = field.report(near).transform.position;

        field.run(8.0);
        assert_eq!([chaser, far].map(|entity| state(&field, entity)), ["close", "fallen"], "{path}");
        assert_eq!(field.report(near).transform.position, fell_at, "{path}: the chaser walked over it");
        let places = [near, far].map(|entity| field.report(entity).transform.position + Vec3::Y * 2.0);
        let particles = field.particles(spray);
        let at =
            |place: Vec3| particles.iter().filter(|particle| particle.position.distance(place) < 0.5).count();
        assert_eq!((particles.len(), places.map(at)), (30, [15; 2]), "{path}");

        field.simulation.ask(Query::circle(Vec3::ZERO, 50.0)).unwrap();
        field.simulation.step(&mut field.world, 0.0).unwrap();
        if path != Path::Gpu {
            assert_eq!(field.simulation.answers()[0].count, 1);
        }
        // One that gets up is an enemy again.
        field.get::<throng::Resident>(far).enter("close", Fade::CUT).unwrap();
        field.step(0.125);
        field.step(0.125);
        field.step(0.125);
        assert_eq!(state(&field, chaser), "strike", "{path}");
    }
}

#[test]
fn an_order_to_chase_cancels_no_strike_but_a_wall_stops_it() {
    for (walled, expected) in [(false, "fallen"), (true, "close")] {
        for mut field in Field::all() {
            let character = fighter(&mut field);
            let [chaser, enemy] = [(1, -1.4 * RADIUS), (2, 1.4 * RADIUS)]
                .map(|(team, z)| enlist(&mut field, character, team, z));
            if walled {
                field.wall([-20.0, -0.1 * RADIUS, 20.0, 0.1 * RADIUS]);
            }
            for _ in 0..32 {
                field.get::<throng::Resident>(chaser).chase().unwrap();
                field.step(0.125);
            }
            assert_eq!(state(&field, enemy), expected, "{}", field.path());
        }
    }
}

#[test]
fn each_resident_that_passes_a_clip_event_has_births_at_its_feet() {
    let dust = |name: &str| {
        format!(
            "[[emitter]]\ncapacity = 999\non_event = {{ name = '{name}', count = 3 }}\nlifetime = 99\ninherit = 0.01"
        )
    };
    let mut ids_of_paths = Vec::new();
    for mut field in Field::all() {
        let path = field.path();
        let character = fighter(&mut field);
        // Only the second clip has the event.
        for index in 0..100_u16 {
            let rotation = throng::glam::Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
            let place = Transform { rotation, ..Transform::at(Vec3::new(0.0, 1.0, index.into())) };
            let spec = ResidentSpec::new(place).playing(throng::Playback::new(index % 2));
            let resident = field.simulation.add_resident(character, spec).unwrap();
            field.world.spawn((resident,));
        }
        let [unheard, heard] = ["step", ClipEvent::STRIKE].map(|name| field.play(&dust(name)));
        (0..10).for_each(|_| field.step(0.2));
        assert_eq!(field.particles(unheard), [], "{path}");
        let particles = field.particles(heard);
        assert_eq!(particles.len(), 50 * 2 * 3, "{path}");
        for particle in &particles {
            assert!(particle.velocity.distance(Vec3::X * 0.01) < 1e-6, "{path}: {particle:?}");
            assert_eq!((particle.position.y, particle.position.z.round() % 2.0), (1.0, 1.0), "{path}");
        }
        ids_of_paths.extend(
            (path != Path::Gpu).then(|| Vec::from_iter(particles.iter().map(|particle| particle.id))),
        );
    }
    assert_eq!(ids_of_paths[0], ids_of_paths[1]);
}

#[test]
fn what_only_a_resident_or_only_the_device_can_do_is_refused_elsewhere() {
    let mut field = Field::on(Path::Simd).unwrap();
    let agent = Agent::new(fighter(&mut field));
    field.world.spawn((agent, animator()));
    let error = field.simulation.step(&mut field.world, 0.1).unwrap_err().to_string();
    assert!(error.contains("only a resident can be struck"), "{error}");

    field.world.clear();
    field.play(SPRAY);
    field.simulation.set_crowd_path(Path::Gpu);
    let error = field.simulation.step(&mut field.world, 0.1).unwrap_err().to_string();
    assert!(error.contains("per_strike needs that path too"), "{error}");
}

#[test]
fn an_ordinary_agents_machine_knows_whether_it_has_arrived() {
    for mut field in Field::all() {
        let path = field.path();
        let states = [State::new("go", Motion::clip(0)), State::new("there", Motion::clip(1))];
        let arrives = Transition::new("go", "there", Fade::CUT).when(Condition::Arrived(true));
        let machine = StateMachine::new(&[], [Region::new(states, [arrives])]).unwrap();
        let agent = Agent::new(fighter(&mut field));
        let walker = field.send(Vec3::ZERO, Vec3::Z * 3.0);
        field.world.insert(walker, (agent, Animator::new(machine))).unwrap();
        for (seconds, expected) in [(1.0, "go"), (4.0, "there")] {
            field.run(seconds);
            assert_eq!(field.get::<Animator>(walker).states().next(), Some(expected), "{path}");
        }
    }
}
