//! Spring joints.

use std::f32::consts::TAU;

use throng::Transform;
use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::kinematics::{Ik, Parent, Spring, world_transform};

use crate::rigs::{Random, Stage, pole};

fn aerial(bones: usize, tune: impl FnOnce(&mut Spring)) -> (Stage, Entity) {
    let (raw, options) = pole(bones + 1, []);
    let character = raw.bake(&options).unwrap();
    let [root, tip] = [0, bones].map(|joint| character.joint(&joint.to_string()).unwrap());
    let mut stage = Stage::new(&character);
    let mut ik = Ik::default();
    ik.springs.push(Spring::new(&character, root, tip).unwrap());
    tune(&mut ik.springs[0]);
    let entity = stage.world.spawn((stage.agent, Transform::IDENTITY, ik));
    stage.step(0.0);
    (stage, entity)
}

#[test]
fn a_small_swing_follows_the_damped_oscillator_at_any_step() {
    // A sideways pull that starts at time zero: x = g/ω² (1 - e^(-ζωt) (cos ω't + ζω/ω' sin ω't)).
    let omega = TAU * 2.0;
    let damping = 0.2_f32;
    let pull = 2.0;
    let ringing = omega * (1.0 - damping * damping).sqrt();
    for steps in [1, 7, 60, 600] {
        let (mut stage, entity) = aerial(1, |spring| {
            spring.frequency = 2.0;
            spring.damping = damping;
            spring.gravity = Vec3::X * pull;
        });
        (0..steps).for_each(|_| stage.step(0.3 / steps as f32));
        let (sine, cosine) = (ringing * 0.3).sin_cos();
        let expected = pull / omega.powi(2)
            * (1.0 - (-damping * omega * 0.3).exp() * (cosine + damping * omega / ringing * sine));
        let found = stage.joints(entity)[1].translation.x;
        assert!((found / expected - 1.0).abs() < 5e-3, "{steps} steps: {found}, not {expected}");
    }
}

#[test]
fn a_long_chain_survives_any_shaking_at_any_step_and_comes_to_rest() {
    for (step, frequency) in [1e-4, 1.0 / 60.0, 0.3, 1000.0]
        .into_iter()
        .flat_map(|step| [1.0, 8.0, 1e4].map(|hertz| (step, hertz)))
    {
        let (mut stage, entity) = aerial(20, |spring| {
            spring.frequency = frequency;
            spring.damping = 0.3;
        });
        let mut random = Random::new(6);
        for _ in 0..200 {
            stage.get::<Transform>(entity).position = random.vector() * 30.0;
            stage.step(step);
            let joints = stage.joints(entity);
            assert!(
                joints
                    .windows(2)
                    .all(|bone| (bone[0].translation.distance(bone[1].translation) - 1.0).abs() < 1e-3),
                "{step} {frequency}"
            );
            assert!(
                joints.windows(2).all(|bone| bone[0].y_axis.angle_between(bone[1].y_axis) < 1.001),
                "{step} {frequency}"
            );
        }
        stage.get::<Transform>(entity).position = Vec3::ZERO;
        (0..3000).for_each(|_| stage.step(step.max(1.0 / 60.0)));
        let tip = Vec3::from(stage.joints(entity)[20].translation);
        assert!(tip.abs_diff_eq(Vec3::Y * 20.0, 0.02), "{step} s at {frequency} Hz: {tip}");
    }
}

#[test]
fn a_spring_trails_at_a_steady_speed_and_carries_what_hangs_from_it() {
    let (mut stage, entity) = aerial(1, |spring| {
        spring.frequency = 4.0;
        spring.damping = 1.0;
        spring.drag = 0.5;
    });
    let tip = {
        let (raw, options) = pole(2, []);
        raw.bake(&options).unwrap().joint("1").unwrap()
    };
    let flag = stage.world.spawn((Parent::at_joint(entity, tip),));
    for _ in 0..120 {
        stage.get::<Transform>(entity).position.x += 1.0 / 60.0;
        stage.step(1.0 / 60.0);
    }
    // At a speed of one, the lag is drag 2ζ/ω.
    let lag = 2.0 - world_transform(&stage.world, flag).unwrap().position.x;
    assert!((lag * TAU * 4.0 - 1.0).abs() < 0.01, "{lag}");

    stage.get::<Ik>(entity).springs[0].damping = f32::NAN;
    assert!(stage.error().contains("the damping NaN"));
}
