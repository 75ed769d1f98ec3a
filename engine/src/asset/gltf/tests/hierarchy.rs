use glam::{Affine3A, Mat4, Quat};

use super::*;
use crate::asset::{Interpolation, RawValues};

#[test]
fn nodes_keep_their_indices_and_the_scene_picks_meshes() {
    let mut model = Model::triangle();
    model.json["nodes"] = json!([
        { "mesh": 0, "name": "hand", "translation": [1, 2, 3], "rotation": [0, 1, 0, 0], "scale": [2, 2, 2] },
        { "children": [0] },
        { "mesh": 0 },
    ]);
    let holders = |model: &Model| model.load().meshes.iter().map(|mesh| mesh.joint).collect::<Vec<_>>();
    assert_eq!(holders(&model), [0, 2]);
    model.json["scenes"] = json!([{ "nodes": [1] }, { "nodes": [2] }, { "name": "empty" }]);
    assert_eq!(holders(&model), [0]);
    model.json["scene"] = 1.into();
    assert_eq!(holders(&model), [2]);

    let hand = &model.load().joints[0];
    assert_eq!((hand.name.as_str(), hand.parent), ("hand", Some(1)));
    assert_eq!((hand.translation, hand.scale), (Vec3::new(1., 2., 3.), Vec3::splat(2.)));
    assert_eq!(hand.rotation.to_array(), [0., 1., 0., 0.]);
}

#[test]
fn a_cycle_is_passed_on_but_two_parents_are_refused() {
    let mut model = Model::triangle();
    model.json["scenes"] = json!([{ "nodes": [0] }]);
    model.json["nodes"] = json!([{ "children": [1] }, { "children": [0] }]);
    assert_eq!(model.load().joints[0].parent, Some(1));
    model.push("nodes", json!({ "children": [1] }));
    model.assert_refused("node 1 has two parents, nodes 0 and 2");
    model.json["nodes"][2]["children"] = json!([9]);
    model.assert_refused("node 2: child node 9 does not exist");
}

#[test]
fn matrices_decompose_with_any_scale() {
    let mut model = Model::triangle();
    let rotation = Quat::from_scaled_axis(Vec3::new(0.4, -1.1, 2.0));
    let factors = [2.0, -0.01, 0.0];
    for case in 0..27 {
        let scale = Vec3::new(factors[case % 3], factors[case / 3 % 3], factors[case / 9]);
        let matrix = Mat4::from_scale_rotation_translation(scale, rotation, Vec3::Y);
        model.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
        let character = model.load();
        let joint = &character.joints[0];
        let rebuilt = Mat4::from_scale_rotation_translation(joint.scale, joint.rotation, joint.translation);
        assert!(joint.rotation.is_normalized(), "{scale}");
        assert!(rebuilt.abs_diff_eq(matrix, 1e-5), "{scale}");
        assert!(character.warnings.is_empty());
    }
    model.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    assert_one_warning(&model.load(), "shear");
}

#[test]
fn inverse_binds_default_to_identity() {
    let mut model = Model::triangle();
    let binds = model.accessor("MAT4", F32, &[Mat4::from_translation(Vec3::X); 2]);
    model.json["skins"] = json!([{ "joints": [0] }, { "joints": [0], "inverseBindMatrices": binds }]);
    let skins = model.load().skins;
    assert_eq!(skins[0].inverse_binds, [Affine3A::IDENTITY]);
    assert_eq!(skins[1].inverse_binds, [Affine3A::from_translation(Vec3::X)]);
    model.json["skins"][1]["joints"] = json!([0, 0, 0]);
    model.assert_refused("skin 1: it has 3 joints but 2 inverse bind matrices");
}

#[test]
fn every_animation_becomes_a_clip() {
    let mut model = Model::triangle();
    let time = model.accessor("SCALAR", F32, &[0.5f32]);
    let turn = model.accessor("VEC4", I16, &[[0i16, -32767, 0, 0]]);
    model.json["accessors"][turn]["normalized"] = true.into();
    let size = model.accessor("VEC3", F32, &[Vec3::ONE]);
    let channel =
        |sampler: u32, path: &str| json!({ "sampler": sampler, "target": { "node": 0, "path": path } });
    model.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    model.json["animations"] = json!([
        {
            "name": "smile",
            "samplers": [{ "input": time, "output": time }],
            "channels": [channel(0, "weights")],
        },
        {
            "samplers": [
                { "input": time, "output": turn },
                { "input": time, "output": 0, "interpolation": "CUBICSPLINE" },
                { "input": time, "output": size, "interpolation": "STEP" },
            ],
            "channels": [channel(0, "rotation"), channel(1, "translation"), channel(2, "scale")],
        },
    ]);
    let character = model.load();
    assert_eq!(character.meshes[0].morphs[0].positions, character.meshes[0].positions);
    assert_eq!(character.clips[0].name, "smile");
    assert!(matches!(&character.clips[0].tracks[0].values, RawValues::Weights(weights) if weights == &[0.5]));
    let tracks = &character.clips[1].tracks;
    let modes: Vec<_> = tracks.iter().map(|track| track.interpolation).collect();
    assert_eq!(modes, [Interpolation::Linear, Interpolation::CubicSpline, Interpolation::Step]);
    assert_eq!(tracks[0].times, [0.5]);
    assert!(
        matches!(&tracks[0].values, RawValues::Rotation(keys) if keys[0].to_array() == [0., -1., 0., 0.])
    );
    assert!(matches!(&tracks[1].values, RawValues::Translation(keys) if *keys == TRIANGLE));
    assert!(matches!(&tracks[2].values, RawValues::Scale(keys) if *keys == [Vec3::ONE]));

    model.json["animations"][1]["channels"][0]["target"] = json!({ "path": "pointer" });
    let character = model.load();
    assert_eq!((character.clips[1].tracks.len(), character.warnings.len()), (2, 1));
    model.json["animations"][1]["channels"][1]["sampler"] = 7.into();
    model.assert_refused("animation 1: channel 1: sampler 7 does not exist");
}
