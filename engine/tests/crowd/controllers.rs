//! The layers that controllers make.

use throng::animation::{
    Animator, Condition, Fade, Gaits, Locomotion, Mixer, Motion, Region, State, StateMachine, Transition,
};
use throng::asset::{RawTrack, RawValues};
use throng::curves::{Easing, Repeat};
use throng::glam::{Vec2, Vec3};
use throng::hecs::{Component, Entity};
use throng::{Agent, LayerMode, Mask, Playback, Transform};

use crate::rigs::{Random, Stage, bake, clip, tripod};

/// Clips of 4, 1, 0.8 and 2 seconds, and eight more of one.
fn play<C: Component>(controller: C) -> (Stage, Entity) {
    let track =
        |seconds| RawTrack::new(0, vec![0.0, seconds], RawValues::Translation(vec![Vec3::ZERO, Vec3::X]));
    let durations = [4.0, 1.0, 0.8, 2.0].into_iter().chain([1.0; 8]);
    let mut stage = Stage::new(&bake(&tripod(durations.map(|seconds| clip([track(seconds)])))));
    let entity = stage.world.spawn((stage.agent, Transform::IDENTITY, controller));
    (stage, entity)
}

/// Clips, times and weights, in any order.
#[track_caller]
fn assert_after(stage: &mut Stage, entity: Entity, seconds: f32, expected: &[(u16, f32, f32)]) {
    stage.step(seconds);
    let layers = stage.get::<Agent>(entity).layers;
    let has = |&(clip, time, weight): &(u16, f32, f32)| {
        layers.as_slice().iter().any(|layer| {
            layer.clip == clip && (layer.time - time).abs() + (layer.weight - weight).abs() < 1e-5
        })
    };
    assert!(layers.as_slice().len() == expected.len(), "{:?}", layers.as_slice());
    assert!(expected.iter().all(has), "{:?}", layers.as_slice());
}

fn weights(stage: &mut Stage, entity: Entity) -> [f32; 12] {
    let mut weights = [0.0; 12];
    stage
        .get::<Agent>(entity)
        .layers
        .as_slice()
        .iter()
        .for_each(|layer| weights[usize::from(layer.clip)] += layer.weight);
    weights
}

#[test]
fn playback_loops_clamps_and_ping_pongs_at_any_rate() {
    for (repeat, rate, times) in [
        (Repeat::Loop, 1.5, [1.5, 1.0, 0.5, 0.0]),
        (Repeat::Loop, -4.5, [1.5, 1.0, 0.5, 0.0]),
        (Repeat::Once, 0.75, [0.75, 1.5, 2.0, 2.0]),
        (Repeat::Once, -1.0, [0.0; 4]),
        (Repeat::PingPong, 1.5, [1.5, 1.0, 0.5, 2.0]),
        (Repeat::PingPong, -8.5, [0.5, 1.0, 1.5, 2.0]),
    ] {
        let (mut stage, entity) = play(Playback::new(3).with_rate(rate).with_repeat(repeat));
        times.into_iter().for_each(|time| assert_after(&mut stage, entity, 1.0, &[(3, time, 1.0)]));
    }
}

#[test]
fn a_line_shares_one_phase_at_the_weighted_mean_period() {
    let (mut stage, entity) = play(Mixer::new(Motion::line(&[(2, 3.0), (0, -1.0), (1, 1.0)]).unwrap()));
    stage.get::<Mixer>(entity).channels[0].parameters.x = 1.5;
    assert_after(&mut stage, entity, 0.95 / 2.0, &[(1, 0.5, 0.75), (2, 0.4, 0.25)]);
    stage.get::<Mixer>(entity).channels[0].parameters.x = -7.0;
    assert_after(&mut stage, entity, 1.0, &[(0, 3.0, 1.0)]);
}

#[test]
fn a_plane_reproduces_its_point_and_is_continuous_inside_and_out() {
    // A grid has four points on each circle, the hard case for a triangulation.
    let points =
        Vec::from_iter((0..9).map(|clip| (clip, Vec2::new(f32::from(clip % 3), f32::from(clip / 3)))));
    let (mut stage, entity) = play(Mixer::new(Motion::plane(&points).unwrap()));
    let mut weights_at = |at: Vec2| {
        stage.get::<Mixer>(entity).channels[0].parameters = at;
        stage.step(0.0);
        weights(&mut stage, entity)
    };
    let mut random = Random::new(7);
    for at in
        (0..500).map(|_| random.vector().truncate() * 2.0 + 1.0).chain(points.iter().map(|(_, point)| *point))
    {
        let here = weights_at(at);
        let near = weights_at(at + 1e-3);
        let mean: Vec2 = points.iter().map(|(clip, point)| *point * here[usize::from(*clip)]).sum();
        assert!(mean.abs_diff_eq(at.clamp(Vec2::ZERO, Vec2::splat(2.0)), 1e-5), "{at}: {here:?}");
        assert!(here.iter().zip(near).all(|(a, b)| (a - b).abs() < 3e-3), "{at}: {here:?} and {near:?}");
    }
}

#[test]
fn a_fade_eases_and_an_interrupted_one_goes_on_from_its_weights() {
    let (mut stage, entity) = play(Mixer::new(Motion::clip(0)));
    let ask =
        |stage: &mut Stage, clip, fade| stage.get::<Mixer>(entity).channels[0].play(Motion::clip(clip), fade);
    ask(&mut stage, 3, Fade::new(2.0));
    assert_after(&mut stage, entity, 0.5, &[(0, 0.5, 0.84375), (3, 0.5, 0.15625)]);
    ask(&mut stage, 3, Fade::CUT);
    assert_after(&mut stage, entity, 0.5, &[(0, 1.0, 0.5), (3, 1.0, 0.5)]);
    let mut in_step = Fade::new(1.0).with_easing(Easing::Linear);
    in_step.keep_phase = true;
    ask(&mut stage, 1, in_step);
    assert_after(&mut stage, entity, 0.0, &[(0, 1.0, 0.5), (3, 1.0, 0.5)]);
    assert_after(&mut stage, entity, 0.2, &[(0, 1.2, 0.4), (3, 1.2, 0.4), (1, 0.7, 0.2)]);
    // Going back takes up the clip that still shows.
    ask(&mut stage, 0, Fade::new(0.2));
    assert_after(&mut stage, entity, 0.1, &[(0, 1.3, 0.7), (3, 1.3, 0.2), (1, 0.8, 0.1)]);
    assert_after(&mut stage, entity, 0.2, &[(0, 1.5, 1.0)]);
}

#[test]
fn no_storm_of_interruptions_makes_a_weight_jump() {
    let (mut stage, entity) = play(Mixer::new(Motion::clip(0)));
    let mut random = Random::new(8);
    stage.step(0.0);
    for _ in 0..30_000 {
        let before = weights(&mut stage, entity);
        if random.unit() < 0.01 {
            let repeat = [Repeat::Once, Repeat::Loop][random.below(2)];
            stage.get::<Mixer>(entity).channels[0]
                .play(Motion::clip(random.below(12) as u16).with_repeat(repeat), Fade::new(0.5));
        }
        stage.step(1.0 / 600.0);
        // A smooth fade of 300 steps moves a weight by 0.005 a step; by a few times that while layers are left out.
        assert!(
            before.iter().zip(weights(&mut stage, entity)).all(|(a, b)| (a - b).abs() < 0.02),
            "{before:?}"
        );
    }
}

#[test]
fn gaits_take_a_stride_for_each_strides_distance() {
    let (mut stage, entity) = play(Locomotion::new(Gaits::new(0, &[(1, 1.0), (2, 5.0)]).unwrap()));
    let mut after = |speed, scale, seconds, expected: &[_]| {
        stage.get::<Locomotion>(entity).speed = speed;
        stage.get::<Transform>(entity).scale = scale;
        assert_after(&mut stage, entity, seconds, expected);
    };
    after(0.0, 1.0, 1.0, &[(0, 1.0, 1.0)]);
    // Strides are 1 and 4 long. At a quarter of the walk's speed a stride is 0.5; halfway to the run, of 2.5.
    after(0.25, 1.0, 0.2, &[(0, 1.2, 0.5), (1, 0.1, 0.5)]);
    after(6.0, 2.0, 0.25, &[(1, 0.4, 0.5), (2, 0.32, 0.5)]);
    after(10.0, 1.0, 0.2, &[(2, 0.72, 1.0)]);
    after(-1.0, 1.0, 0.4, &[(1, 0.5, 1.0)]);
}

fn machine() -> StateMachine {
    let fade = Fade::new(1.0).with_easing(Easing::Linear);
    let name = String::from;
    let body = Region::new(
        [
            State::new("stand", Motion::clip(0)),
            State::new("move", Motion::line(&[(4, 1.0), (5, 3.0)]).unwrap()).driven_by("speed"),
        ],
        [
            Transition::new("stand", "move", fade).when(Condition::Above(name("speed"), 0.5)),
            Transition::from_any("stand", Fade::CUT).when(Condition::Below(name("speed"), 0.1)),
        ],
    );
    let arm = Region::new(
        [State::new("down", Motion::NOTHING), State::new("wave", Motion::clip(3).with_repeat(Repeat::Once))],
        [
            Transition::new("down", "wave", fade).when(Condition::Triggered(name("greet"))),
            Transition::new("wave", "down", fade).when(Condition::Played(1.0)),
        ],
    );
    StateMachine::new(&["speed", "greet"], [body, arm.layered(LayerMode::Cover, Mask::ALL)]).unwrap()
}

#[test]
fn a_state_machine_follows_parameters_triggers_and_clip_ends() {
    let (mut stage, entity) = play(Animator::new(machine()));
    assert_after(&mut stage, entity, 0.5, &[(0, 0.5, 1.0)]);
    stage.get::<Animator>(entity).set("Speed", 2.0).unwrap();
    assert_after(&mut stage, entity, 0.5, &[(0, 1.0, 0.5), (4, 0.5, 0.25), (5, 0.5, 0.25)]);
    stage.get::<Animator>(entity).trigger("greet").unwrap();
    assert_after(&mut stage, entity, 0.75, &[(4, 0.25, 0.5), (5, 0.25, 0.5), (3, 0.75, 0.75)]);
    assert!(stage.get::<Animator>(entity).states().eq(["move", "wave"]));
    stage.get::<Animator>(entity).set("speed", 0.0).unwrap();
    assert_after(&mut stage, entity, 1.5, &[(0, 1.5, 1.0), (3, 2.0, 1.0)]);
    assert_after(&mut stage, entity, 0.25, &[(0, 1.75, 1.0), (3, 2.0, 0.75)]);
    assert_after(&mut stage, entity, 1.0, &[(0, 2.75, 1.0)]);
    stage.get::<Animator>(entity).go_to("wave", Fade::CUT).unwrap();
    assert_after(&mut stage, entity, 0.25, &[(0, 3.0, 1.0), (3, 0.25, 1.0)]);
}

#[test]
fn each_misuse_is_named() {
    let build = |transition| {
        let region = Region::new([State::new("stand", Motion::clip(0))], [transition]);
        StateMachine::new(&["speed"], [region]).unwrap_err().to_string()
    };
    assert_eq!(
        build(Transition::from_any("stnad", Fade::CUT)),
        "no state is named \"stnad\"; choose from stand"
    );
    assert!(
        build(Transition::from_any("stand", Fade::CUT).when(Condition::Triggered("go".into())))
            .starts_with("no parameter")
    );
    assert_eq!(build(Transition::from_any("stand", Fade::new(-1.0))), "a fade cannot take -1 seconds");
    assert!(Animator::new(machine()).set("speed", f32::NAN).is_err());
    assert!(Motion::line(&[(0, 1.0), (1, 1.0)]).unwrap_err().to_string().contains("two clips at"));
    assert!(Gaits::new(0, &[(1, 2.0), (2, 1.0)]).unwrap_err().to_string().contains("the speed 1, after 2"));
    assert!(play(Mixer::new(Motion::clip(40))).0.error().contains("names clip 40"));
    assert!(play(Mixer::new(Motion::NOTHING)).0.error().contains("layers with weight, not 0"));
    assert!(
        play(Mixer::new(Motion::clip(0).with_rate(f32::NAN))).0.error().contains("cannot move on by NaN")
    );
}

#[test]
fn an_animator_that_plays_nothing_draws_the_same_chances_as_one_that_is_woken_in_every_step() {
    let body = Region::new(
        [
            State::new("go", Motion::NOTHING),
            State::new("wave", Motion::clip(0)),
            State::new("pause", Motion::NOTHING),
        ],
        [
            Transition::new("go", "pause", Fade::CUT).when(Condition::Above("tired".into(), 0.5)),
            Transition::new("go", "wave", Fade::new(0.1)).when(Condition::Chance(1.0)),
            Transition::new("go", "pause", Fade::CUT)
                .when(Condition::Played(1.0))
                .when(Condition::Chance(1.0)),
            Transition::from_any("go", Fade::new(0.1)).when(Condition::Chance(3.0)),
        ],
    );
    let machine =
        StateMachine::new(&["tired"], [body.layered(throng::LayerMode::Cover, throng::Mask::ALL)]).unwrap();
    let mut world = throng::hecs::World::new();
    let mut simulation = throng::Simulation::default();
    let ball = simulation.add_character(crate::rigs::bake(&crate::rigs::ball()));
    let [resting, woken] = [(); 2].map(|()| {
        let legs = Locomotion::new(Gaits::new(0, &[(0, 1.0)]).unwrap());
        world.spawn((throng::Agent::new(ball), legs, Animator::new(machine.clone()).with_seed(7)))
    });
    let mut seen = std::collections::BTreeSet::new();
    for step in 0..2000 {
        let tired = f32::from(step >= 1900);
        for entity in [woken].into_iter().chain((step == 1900).then_some(resting)) {
            world.get::<&mut Animator>(entity).unwrap().set("tired", tired).unwrap();
        }
        simulation.step(&mut world, 0.02).unwrap();
        let [found, expected] = [resting, woken].map(|entity| {
            let state: String = world.get::<&Animator>(entity).unwrap().states().collect();
            (state, world.get::<&throng::Agent>(entity).unwrap().layers.as_slice().to_vec())
        });
        assert_eq!(found, expected, "step {step}");
        seen.insert(found.0);
    }
    assert_eq!(seen.len(), 3, "{seen:?}");
}
