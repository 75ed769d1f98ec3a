//! Root motion and clip events.

use std::f32::consts::{FRAC_PI_2, PI};

use throng::animation::{Events, RootMotion};
use throng::asset::{RawCharacter, RawJoint, RawTrack, RawValues, RootAxes};
use throng::curves::Repeat;
use throng::glam::{Quat, Vec3};
use throng::{ClipEvent, Playback, Transform};

use crate::rigs::{Stage, bake, clip, tripod};

/// Under a parent that is turned and scaled, clip 0 takes the joint a quarter of the way round a unit circle
/// in a second, with a hop. Clip 1 takes it 3 along z.
fn dancer() -> RawCharacter {
    let mut armature = RawJoint::new("armature", None, Vec3::X);
    armature.rotation = Quat::from_rotation_x(FRAC_PI_2);
    armature.scale = Vec3::splat(0.5);
    let back = armature.rotation.conjugate();
    let local = |point: Vec3| back * (point - Vec3::X) * 2.0;
    let times = Vec::from_iter((0..=64).map(|key| key as f32 / 64.0));
    let yaws = || times.iter().map(|time| (Quat::from_rotation_y(time * FRAC_PI_2), (time * PI).sin()));
    let round = clip([
        RawTrack::new(
            0,
            times.clone(),
            RawValues::Translation(
                yaws().map(|(yaw, hop)| local(yaw * Vec3::new(-1.0, 1.0 + hop, 0.0))).collect(),
            ),
        ),
        RawTrack::new(0, times.clone(), RawValues::Rotation(yaws().map(|(yaw, _)| back * yaw).collect())),
    ]);
    let straight = clip([RawTrack::new(
        0,
        vec![0.0, 1.0],
        RawValues::Translation(vec![local(Vec3::Y), local(Vec3::new(0.0, 1.0, 3.0))]),
    )]);
    let mut raw = tripod([round, straight]);
    raw.joints[0].parent = Some(1);
    raw.joints.push(armature);
    raw
}

fn travelling() -> Stage {
    let mut raw = dancer();
    raw.extract_root_motion(0, 0, RootAxes::GroundAndTurn).unwrap();
    raw.extract_root_motion(1, 0, RootAxes::Ground).unwrap();
    Stage::new(&bake(&raw))
}

#[test]
fn extraction_leaves_the_body_where_it_was_in_the_world() {
    for clip in [0, 1] {
        let mut before = Stage::new(&bake(&dancer()));
        let mut after = travelling();
        let original = before.world.spawn((before.agent, Playback::new(clip)));
        let moved =
            after.world.spawn((after.agent, Playback::new(clip), Transform::IDENTITY, RootMotion::default()));
        for _ in 0..9 {
            [&mut before, &mut after].into_iter().for_each(|stage| stage.step(0.11));
            assert!(after.joints(moved)[0].abs_diff_eq(before.joints(original)[0], 1e-3));
        }
        let place = *after.get::<Transform>(moved);
        let body = place.inverse().unwrap().transform_point(after.joints(moved)[0].translation.into());
        assert!(body.with_y(0.0).abs_diff_eq([-Vec3::X, Vec3::ZERO][usize::from(clip)], 1e-3), "{body}");
    }
}

#[test]
fn travel_adds_up_over_any_steps_in_either_direction() {
    for (steps, rate) in [(1, 1.0), (7, 1.0), (300, 1.0), (1, -1.0), (300, -1.0)] {
        let mut stage = travelling();
        let start = Transform { scale: 2.0, ..Transform::IDENTITY };
        let mut spawn = |playback: Playback| {
            stage.world.spawn((stage.agent, playback.with_rate(rate), start, RootMotion::default()))
        };
        let round = spawn(Playback::new(0));
        let straight = spawn(Playback::new(1));
        let there_and_back = spawn(Playback::new(1).with_repeat(Repeat::PingPong));
        let once = spawn(Playback::new(1).with_repeat(Repeat::Once));
        (0..steps).for_each(|_| stage.step(5.5 / steps as f32));

        let yaw = Quat::from_rotation_y(5.5 * rate * FRAC_PI_2);
        assert!(stage.get::<Transform>(round).rotation.angle_between(yaw) < 2e-3, "{steps} {rate}");
        assert!(
            Vec3::from(stage.joints(round)[0].translation).abs_diff_eq(yaw * Vec3::new(-2.0, 4.0, 0.0), 2e-3)
        );
        for (entity, z) in [(straight, 33.0 * rate), (there_and_back, 3.0), (once, 6.0 * rate.max(0.0))] {
            assert!(
                stage.get::<Transform>(entity).position.abs_diff_eq(Vec3::Z * z, 1e-3),
                "{steps} {rate} {z}"
            );
        }
    }
}

#[test]
fn a_blend_travels_by_its_weights_and_can_leave_the_moving_to_the_game() {
    let mut stage = travelling();
    let mut root = RootMotion::default();
    root.apply = false;
    let entity = stage.world.spawn((stage.agent, Playback::blend(0, 1, 0.75), Transform::IDENTITY, root));
    stage.step(1.0);
    // The first clip turns about the origin, so it only yaws.
    let root = *stage.get::<RootMotion>(entity);
    assert!(root.translation().abs_diff_eq(Vec3::Z * 2.25, 1e-4));
    assert!((root.yaw() - FRAC_PI_2 / 4.0).abs() < 1e-5);
    assert_eq!(*stage.get::<Transform>(entity), Transform::IDENTITY);
}

#[test]
fn every_event_fires_once_a_pass_whatever_the_steps() {
    let mut raw = dancer();
    raw.clips[1].events = [("late", 0.75), ("start", 0.0), ("early", 0.25), ("end", 1.0)]
        .map(|(name, time)| ClipEvent::new(name, time))
        .into();
    let character = bake(&raw);
    // Over 3.5 seconds: the counts of start, early, late and end.
    for (repeat, rate, expected) in [
        (Repeat::Loop, 1.0, [4, 4, 3, 4]),
        (Repeat::Loop, -1.0, [4, 3, 4, 4]),
        (Repeat::Once, 1.0, [1, 1, 1, 1]),
        (Repeat::PingPong, 1.0, [2, 3, 4, 2]),
        (Repeat::PingPong, -1.0, [2, 3, 4, 2]),
    ] {
        for steps in [1, 3, 14, 211] {
            let mut stage = Stage::new(&character);
            let entity = stage.world.spawn((
                stage.agent,
                Playback::new(1).with_rate(rate).with_repeat(repeat),
                Events::default(),
            ));
            let mut counts = [0; 4];
            for _ in 0..steps {
                stage.step(3.5 / steps as f32);
                for event in stage.get::<Events>(entity).as_slice() {
                    counts[["start", "early", "late", "end"]
                        .iter()
                        .position(|name| **name == *event.name)
                        .unwrap()] += event.passes;
                }
            }
            assert_eq!(counts, expected, "{repeat:?} at {rate} in {steps} steps");
        }
    }

    let mut stage = Stage::new(&character);
    let entity = stage.world.spawn((
        stage.agent,
        Playback::blend(0, 1, 0.5).with_phase(0.875).with_rate(-1.0),
        Events::default(),
    ));
    stage.step(0.75);
    let events = Vec::from_iter(
        stage.get::<Events>(entity).as_slice().iter().map(|event| (&*event.name, event.weight, event.at)),
    );
    assert_eq!(events, [("late", 0.5, 1.0 / 6.0), ("early", 0.5, 5.0 / 6.0)]);

    raw.clips[1].events[0].time = 2.0;
    assert!(raw.bake(&Default::default()).unwrap_err().to_string().contains("is at 2 s"));
}
