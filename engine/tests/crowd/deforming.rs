//! Dual quaternions and morph targets, against values worked out by hand, on every path.

use throng::asset::{Interpolation, RawCharacter, RawJoint, RawMorph, RawSkin, RawTrack, RawValues};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::{Character, Layer, Layers, Skinning};

use crate::rigs::{bake, clip, cpus, play, skinned_on, tripod};

/// Each path's position and normal of the first vertex.
fn tips(character: &Character, layers: Layers) -> Vec<(Vec3, Vec3)> {
    let results = cpus().into_iter().map(|cpu| skinned_on(cpu, character, &[layers]));
    #[cfg(feature = "gpu")]
    let results = results
        .chain(crate::host::Host::with_binding(1 << 20).map(|host| host.skinned(character, &[layers])));
    results.map(|skinned| skinned.vertices(0, 0).next().unwrap()).collect()
}

#[track_caller]
fn assert_tip(character: &Character, layers: Layers, position: Vec3, normal: Vec3) {
    for found in tips(character, layers) {
        assert!(found.0.distance(position) < 1e-4, "{found:?}, not {position} {normal}");
        assert!(found.1.distance(normal.normalize()) < 1e-4, "{found:?}, not {position} {normal}");
    }
}

/// A vertex at x = 1, level with a joint at y = 3, and shared evenly between that joint and its parent.
pub fn sleeve(turn: Quat, scale: Vec3) -> RawCharacter {
    let mut raw = tripod([]);
    let mut joint = RawJoint::new("upper", Some(0), Vec3::Y * 3.0);
    joint.rotation = turn;
    joint.scale = scale;
    raw.joints.push(joint);
    let mut skin = RawSkin::default();
    skin.joints = vec![0, 1];
    skin.inverse_binds = vec![Affine3A::IDENTITY, Affine3A::from_translation(Vec3::Y * -3.0)];
    raw.skins.push(skin);
    let mesh = &mut raw.meshes[0];
    mesh.positions[0].y = 3.0;
    mesh.skin = Some(0);
    mesh.influences = [(0, 0.5), (1, 0.5)].repeat(3);
    raw
}

fn dual(raw: &RawCharacter) -> Character {
    bake(raw).with_skinning(Skinning::DualQuaternion)
}

#[test]
fn a_bar_twisted_by_170_degrees_keeps_its_radius_only_under_dual_quaternions() {
    // About each axis, and both ways, so that every branch from a matrix to a quaternion is taken.
    for (axis, degrees) in
        [(Vec3::Y, 170.0_f32), (Vec3::Y, -170.0), (Vec3::Z, 170.0), (Vec3::X, 170.0), (Vec3::Z, 60.0)]
    {
        let raw = sleeve(Quat::from_axis_angle(axis, degrees.to_radians()), Vec3::ONE);
        let halfway = Quat::from_axis_angle(axis, degrees.to_radians() / 2.0) * Vec3::X;
        assert_tip(&dual(&raw), Layers::default(), Vec3::Y * 3.0 + halfway, halfway);
    }
    for (position, _) in
        tips(&bake(&sleeve(Quat::from_rotation_y(170_f32.to_radians()), Vec3::ONE)), Layers::default())
    {
        assert!((position.distance(Vec3::Y * 3.0) - 85_f32.to_radians().cos()).abs() < 1e-4, "{position}");
    }
}

#[test]
fn scale_acts_before_dual_quaternions_and_about_its_own_joint() {
    assert_tip(
        &dual(&sleeve(Quat::IDENTITY, Vec3::new(2.0, 5.0, 1.0))),
        Layers::default(),
        Vec3::new(1.5, 3.0, 0.0),
        Vec3::X,
    );
    // A whole character in other units, or mirrored, is only that.
    for scale in [0.01, -2.0] {
        let mut raw = sleeve(Quat::from_rotation_y(2.0), Vec3::ONE);
        raw.joints[0].scale = Vec3::splat(scale);
        let halfway = Quat::from_rotation_y(1.0) * Vec3::X;
        assert_tip(&dual(&raw), Layers::default(), (Vec3::Y * 3.0 + halfway) * scale, halfway * scale);
    }
}

/// Five targets that each lift the first vertex twice as far as the one before; the first also tilts its normal.
fn lifted() -> RawCharacter {
    let mut raw = tripod([]);
    raw.meshes[0].morphs = Vec::from_iter((0..5).map(|target| {
        let mut morph = RawMorph::default();
        morph.positions = vec![Vec3::Y * (1 << target) as f32, Vec3::ZERO, Vec3::ZERO];
        morph.normals = if target == 0 { vec![Vec3::Z; 3] } else { Vec::new() };
        morph
    }));
    raw
}

#[test]
fn morph_weights_rest_play_and_blend_before_skinning() {
    let mut raw = lifted();
    raw.joints[0].weights = vec![0.0, 0.5];
    raw.joints[0].scale = Vec3::splat(0.1);
    let rising =
        RawTrack::new(0, vec![0.0, 1.0], RawValues::Weights([[0.0; 5], [1.0, 0.0, 1.0, -1.0, 1.0]].concat()));
    let mut stepping = rising.clone();
    stepping.interpolation = Interpolation::Step;
    raw.clips = vec![clip([]), clip([rising]), clip([stepping])];
    let character = bake(&raw);
    let both = Layers::new(&[Layer::new(0, 0.0, 3.0), Layer::new(1, 1.0, 1.0)]).unwrap();
    for (layers, lift, tilt) in
        [(play(0, 0.0), 1.0, 0.0), (play(1, 0.5), 6.5, 0.5), (play(2, 0.9), 0.0, 0.0), (both, 4.0, 0.25)]
    {
        assert_tip(&character, layers, Vec3::new(1.0, lift, 0.0) * 0.1, Vec3::new(1.0, 0.0, tilt));
    }
}

#[test]
fn a_target_that_never_has_weight_costs_nothing() {
    let plain = bake(&tripod([]));
    let unused = bake(&lifted());
    assert_eq!((unused.matrix_count(), unused.bytes()), (plain.matrix_count(), plain.bytes()));
}

#[test]
fn one_agents_morph_does_not_reach_the_next() {
    let mut raw = lifted();
    raw.clips = vec![clip([RawTrack::new(0, vec![0.0, 1.0], RawValues::Weights(vec![0.0, 1.0]))])];
    for cpu in cpus() {
        let skinned = skinned_on(cpu, &bake(&raw), &[1.0, 0.0, 0.5].map(|time| play(0, time)));
        assert_eq!([0, 1, 2].map(|agent| skinned.vertices(agent, 0).next().unwrap().0.y), [1.0, 0.0, 0.5]);
    }
}
