//! Curves, weights and hierarchies that engines are known to get wrong, and data that must be refused.

use throng::asset::{BakeOptions, Interpolation, RawCharacter, RawJoint, RawSkin, RawTrack, RawValues};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::internal::Cpu;
use throng::{Layer, Layers};

use crate::rigs::{bake, ball, clip, cpus, play, skinned_on, tangle, tripod};

/// The first vertex, which is at x = 1 in a tripod, on every CPU path.
#[track_caller]
fn assert_tip(raw: &RawCharacter, layers: Layers, expected: Vec3) {
    let character = bake(raw);
    for cpu in cpus() {
        let (found, _) = skinned_on(cpu, &character, &[layers]).vertices(0, 0).next().unwrap();
        assert!(found.distance(expected) < 2e-4, "{cpu:?} at {layers:?}: {found}, not {expected}");
    }
}

fn turns(times: &[f32], degrees: &[f32]) -> RawTrack {
    RawTrack::new(
        0,
        times.into(),
        RawValues::Rotation(degrees.iter().map(|angle| Quat::from_rotation_z(angle.to_radians())).collect()),
    )
}

fn lifts(times: &[f32], heights: &[f32], interpolation: Interpolation) -> RawCharacter {
    let mut track = RawTrack::new(
        0,
        times.into(),
        RawValues::Translation(heights.iter().map(|y| Vec3::Y * *y).collect()),
    );
    track.interpolation = interpolation;
    tripod([clip([track])])
}

fn on_circle(degrees: f32) -> Vec3 {
    Vec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0)
}

fn evenly(first: u16, second: u16) -> Layers {
    Layers::new(&[Layer::new(first, 0.0, 1.0), Layer::new(second, 0.0, 1.0)]).unwrap()
}

#[test]
fn a_wide_turn_keeps_a_constant_rate() {
    let raw = tripod([clip([turns(&[0.0, 1.0], &[0.0, 170.0])])]);
    for time in [0.0, 0.1, 0.21, 0.37, 0.5, 0.8, 1.0] {
        assert_tip(&raw, play(0, time), on_circle(170.0 * time));
    }
    let info = bake(&raw).clips()[0].clone();
    assert!(info.keys > 2, "{info:?}");
    assert!(info.error.distance > 0.0, "{info:?}");
    assert!(info.error.distance < 2e-4, "{info:?}");
}

#[test]
fn a_tolerance_too_tight_for_packed_rotations_is_kept_in_more_bytes() {
    // So dense that no tolerance needs more keys.
    let times: Vec<f32> = (0..200).map(|key| key as f32).collect();
    let raw = tripod([clip([turns(&times, &times)])]);
    let [loose, tight] = [1e-4, 2e-6].map(|tolerance| {
        let mut options = BakeOptions::default();
        options.tolerance = tolerance;
        let character = raw.bake(&options).unwrap();
        assert!(character.warnings().is_empty(), "{:?}", character.warnings());
        for (cpu, time) in cpus().into_iter().flat_map(|cpu| [7.0, 55.5, 191.0].map(|time| (cpu, time))) {
            let (found, _) = skinned_on(cpu, &character, &[play(0, time)]).vertices(0, 0).next().unwrap();
            assert!(found.distance(on_circle(time)) < 2.0 * tolerance, "{cpu:?} at {time}: {found}");
        }
        character.clips()[0].bytes
    });
    assert!(tight > 4 * loose, "{loose} and {tight}");
}

#[test]
fn keys_that_the_skin_can_do_without_are_dropped() {
    // Up for a second, down for a second, a step, and still for a second.
    let times: Vec<f32> = (0..=200).chain(200..=300).map(|key| key as f32 / 100.0).collect();
    let height = |(key, time): (usize, &f32)| if key <= 200 { 1.0 - (time - 1.0).abs() } else { 0.5 };
    let raw = lifts(&times, &Vec::from_iter(times.iter().enumerate().map(height)), Interpolation::Linear);
    assert_eq!(bake(&raw).clips()[0].keys, 5);
    for (time, y) in [(0.25, 0.25), (1.0, 1.0), (1.99, 0.01), (2.0, 0.5), (2.7, 0.5)] {
        assert_tip(&raw, play(0, time), Vec3::new(1.0, y, 0.0));
    }
}

#[test]
fn a_turn_keeps_enough_keys_for_a_constant_rate() {
    let times: Vec<f32> = (0..=720).map(|key| key as f32).collect();
    let degrees: Vec<f32> = times.iter().map(|time| time / 2.0).collect();
    let raw = tripod([clip([turns(&times, &degrees)])]);
    let character = bake(&raw);
    assert!(character.clips()[0].keys < 100, "{:?}", character.clips());
    for time in (0..2000).map(|step| step as f32 * 0.36) {
        let (found, _) = skinned_on(Cpu::Scalar, &character, &[play(0, time)]).vertices(0, 0).next().unwrap();
        assert!(found.distance(on_circle(time / 2.0)) < 2e-4, "{found} at {time}");
    }
}

#[test]
fn a_small_motion_takes_fewer_bytes_than_a_wide_one() {
    // A zigzag, of which no key can be dropped.
    let times: Vec<f32> = (0..500).map(|key| key as f32).collect();
    let bytes = |amplitude: f32| {
        let degrees = (0..500).map(|key| (key % 2 * 1000 + key) as f32 / 1500.0 * amplitude);
        let info = bake(&tripod([clip([turns(&times, &Vec::from_iter(degrees))])])).clips()[0].clone();
        assert_eq!(info.keys, times.len());
        info.bytes
    };
    // Of half a degree, z takes one byte and w none. Of five degrees, z takes two and w one.
    assert_eq!(bytes(5.0) - bytes(0.5), 2 * times.len());
}

#[test]
fn blends_go_the_short_way_round() {
    let negated = RawTrack::new(
        0,
        vec![0.0],
        RawValues::Rotation(vec![-Quat::from_rotation_z(178_f32.to_radians()) * 1.01]),
    );
    let raw = tripod([clip([turns(&[0.0], &[178.0])]), clip([turns(&[0.0], &[-178.0])]), clip([negated])]);
    assert_tip(&raw, evenly(0, 1), on_circle(180.0));
    assert_tip(&raw, evenly(0, 2), on_circle(178.0));
}

#[test]
fn steps_stay_steps() {
    let raw = lifts(&[0.0, 0.5, 1.0], &[1.0, 2.0, 3.0], Interpolation::Step);
    for (time, y) in [(0.0, 1.0), (0.5_f32.next_down(), 1.0), (0.5, 2.0), (0.99, 2.0), (1.0, 3.0), (7.0, 3.0)]
    {
        assert_tip(&raw, play(0, time), Vec3::new(1.0, y, 0.0));
    }
}

#[test]
fn a_repeated_time_is_a_jump_and_a_late_track_holds_its_first_key() {
    let raw = lifts(&[1.0, 2.0, 2.0, 3.0], &[1.0, 2.0, 10.0, 20.0], Interpolation::Linear);
    for (time, y) in [(-1.0, 1.0), (0.5, 1.0), (1.5, 1.5), (2.0, 10.0), (2.5, 15.0)] {
        assert_tip(&raw, play(0, time), Vec3::new(1.0, y, 0.0));
    }
}

#[test]
fn a_spline_follows_its_tangents() {
    // Values and slopes of t^3 at 0 and 2.
    let raw = lifts(&[0.0, 2.0], &[9.0, 0.0, 0.0, 12.0, 8.0, 9.0], Interpolation::CubicSpline);
    for time in [0.3_f32, 1.0, 1.7] {
        assert_tip(&raw, play(0, time), Vec3::new(1.0, time.powi(3), 0.0));
    }
}

#[test]
fn only_joints_move_a_skinned_mesh_and_no_weight_means_the_first_joint() {
    let mut raw = tripod([]);
    raw.joints[0].translation = Vec3::splat(100.0);
    raw.joints.push(RawJoint::new("bone", None, Vec3::Z));
    let mut skin = RawSkin::default();
    skin.joints = vec![1];
    skin.inverse_binds = vec![Affine3A::IDENTITY];
    raw.skins.push(skin);
    raw.meshes[0].skin = Some(0);
    raw.meshes[0].influences = vec![(7, 0.0), (0, 0.98), (0, 1.75)];
    assert_tip(&raw, Layers::default(), Vec3::new(1.0, 0.0, 1.0));
    assert_eq!(
        bake(&raw).warnings(),
        ["1 vertices have no weight, and were bound to their skin's first joint"]
    );
}

#[test]
fn missing_normals_are_computed_and_follow_uneven_scale() {
    let mut raw = tripod([]);
    raw.meshes[0].normals.clear();
    raw.joints[0].scale = Vec3::new(-2.0, 1.0, 4.0);
    for cpu in cpus() {
        let (_, normal) = skinned_on(cpu, &bake(&raw), &[Layers::default()]).vertices(0, 0).next().unwrap();
        assert!(normal.distance(Vec3::new(-0.5, 1.0, 0.25).normalize()) < 1e-5, "{normal}");
    }
}

#[test]
fn still_joints_cost_nothing_and_unrelated_timelines_do_not_multiply() {
    let character = bake(&tangle(1, 400));
    assert!(character.levels()[0].joints <= 300);
    // One shared timeline would have about 1,100 keys.
    assert!(character.clips().iter().all(|clip| clip.keys < 150), "{:?}", character.clips());
}

#[test]
fn a_flat_shaded_mesh_simplifies_to_under_a_hundred_triangles() {
    let mut raw = ball();
    let mesh = &mut raw.meshes[0];
    mesh.positions = mesh.indices.iter().map(|index| mesh.positions[*index as usize]).collect();
    mesh.normals = Vec::new();
    mesh.indices = (0..mesh.positions.len() as u32).collect();
    let levels = bake(&raw).levels();
    assert!(levels.is_sorted_by(|a, b| a.triangles > b.triangles && a.error < b.error), "{levels:?}");
    let last = levels.last().unwrap();
    assert!((20..100).contains(&last.triangles), "{levels:?}");
    assert!(last.error < 0.15, "{levels:?}");
}

#[test]
fn a_flat_sheet_that_bends_simplifies_worse_than_one_that_does_not() {
    let last_error = |degrees: f32| {
        let mut raw = tripod([clip([turns(&[0.0, 1.0], &[-degrees, degrees])])]);
        raw.joints.push(RawJoint::new("still", None, Vec3::ZERO));
        let mut skin = RawSkin::default();
        skin.joints = vec![0, 1];
        skin.inverse_binds = vec![Affine3A::IDENTITY; 2];
        raw.skins.push(skin);
        let mesh = &mut raw.meshes[0];
        mesh.positions =
            (0..900).map(|index| Vec3::new((index % 30) as f32, 0.0, (index / 30) as f32)).collect();
        mesh.indices = (0..870)
            .filter(|index| index % 30 < 29)
            .flat_map(|index| [0, 30, 1, 1, 30, 31].map(|step| index + step))
            .collect();
        let share = |at: &Vec3| (at.x / 2.0).sin() * (at.z / 2.0).sin() * 0.5 + 0.5;
        mesh.influences =
            mesh.positions.iter().flat_map(|at| [(0, share(at)), (1, 1.0 - share(at))]).collect();
        mesh.skin = Some(0);
        mesh.normals = Vec::new();
        bake(&raw).levels().last().unwrap().error
    };
    assert!(last_error(30.0) > 5.0 * last_error(0.0), "{} {}", last_error(30.0), last_error(0.0));
}

#[test]
fn an_empty_character_bakes_and_poses() {
    let character = bake(&RawCharacter::default());
    assert_eq!((character.clips().len(), character.matrix_count()), (1, 0));
    for cpu in cpus() {
        assert_eq!(skinned_on(cpu, &character, &[Layers::default(); 3]).stored_vertices(0).count(), 0);
    }
}

#[test]
fn bad_data_is_refused_with_its_cause() {
    type Spoil = fn(&mut RawCharacter);
    let cases: [(Spoil, &str); 10] = [
        (|raw| raw.joints[4].parent = Some(4), "joint 4 (\"joint 4\") is its own ancestor"),
        (|raw| raw.joints[0].parent = Some(99), "has a parent that does not exist"),
        (|raw| raw.joints[1].scale.x = f32::NAN, "joint 1 (\"joint 1\") has a transform that is not finite"),
        (
            |raw| raw.joints.iter_mut().for_each(|joint| joint.scale = Vec3::splat(1e30)),
            "more than a 32-bit float holds",
        ),
        (|raw| raw.meshes[0].indices[0] = 60, "index 60 is past its 60 vertices"),
        (|raw| raw.meshes[0].influences[0].0 = 5, "uses joint 5 of a skin that has 5"),
        (|raw| raw.meshes[0].normals.truncate(3), "3 normals for 60 positions"),
        (|raw| raw.skins[0].inverse_binds.clear(), "5 joints but 0 inverse bind matrices"),
        (|raw| raw.clips[0].tracks[0] = turns(&[1.0, 0.0], &[0.0, 0.0]), "its key times go backwards"),
        (|raw| raw.clips[0].tracks[0] = turns(&[0.0, 1.0], &[0.0]), "1 values where its times need 2"),
    ];
    for (spoil, cause) in cases {
        let mut raw = tangle(2, 5);
        spoil(&mut raw);
        let error = raw.bake(&BakeOptions::default()).map(drop).unwrap_err().to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}
