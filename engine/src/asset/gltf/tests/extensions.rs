//! Hidden nodes, instances and animation pointers.

use std::f32::consts::FRAC_1_SQRT_2;

use super::*;
use crate::asset::RawValues;

#[test]
fn a_hidden_node_hides_all_below_it() {
    let visible = |visible| json!({ "KHR_node_visibility": { "visible": visible } });
    let mut model = Model::triangle();
    model.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
    model.json["nodes"] = json!([
        { "mesh": 0, "extensions": visible(true) },
        { "mesh": 0, "extensions": visible(false), "children": [0] },
        { "mesh": 0, "extensions": visible(true), "children": [1] },
    ]);
    let character = model.load();
    assert!(character.meshes.iter().map(|mesh| mesh.joint).eq([2]));
    assert!(character.joints.len() == 3);
}

#[test]
fn a_mesh_is_at_each_of_its_instances() {
    let mut model = Model::triangle();
    model.attribute("NORMAL", "VEC3", F32, &[Vec3::X; 3]);
    model.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    let attributes = json!({
        "TRANSLATION": model.accessor("VEC3", F32, &[Vec3::X * 10.0, Vec3::ZERO]),
        "ROTATION": model.accessor("VEC4", F32, &[[0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], [0.0, 0.0, 0.0, 1.0]]),
        "SCALE": model.accessor("VEC3", F32, &[Vec3::splat(2.0), Vec3::new(-1.0, 1.0, 1.0)]),
    });
    model.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    model.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    let mesh = &model.load().meshes[0];
    let found =
        [&mesh.positions, &mesh.normals, &mesh.morphs[0].positions].map(|vectors| [vectors[0], vectors[3]]);
    let expected = [Vec3::new(10.0, 2.0, 0.0), Vec3::Y, Vec3::Y * 2.0].map(|turned| [turned, Vec3::NEG_X]);
    let near = |(a, b): (&Vec3, &Vec3)| a.abs_diff_eq(*b, 1e-5);
    assert!(found.as_flattened().iter().zip(expected.as_flattened()).all(near), "{found:?}");
    assert_eq!(mesh.indices, [0, 1, 2, 3, 5, 4], "the mirrored one still faces outwards");

    model.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] = 0.into();
    model.assert_refused("node 0: its instances' attributes differ in length");
}

/// A triangle with three morph targets, and a channel for each pointer with its times and its output.
fn pointing(channels: &[(&str, [f32; 2], &str, &[f32])]) -> Model {
    let mut model = Model::triangle();
    model.primitive()["targets"] = json!([{ "POSITION": 0 }, { "POSITION": 0 }, { "POSITION": 0 }]);
    model.json["meshes"][0]["weights"] = json!([0, 0.25, 0]);
    let mut samplers = Vec::new();
    let mut targets = Vec::new();
    for (sampler, (pointer, times, shape, values)) in channels.iter().enumerate() {
        let output = model.accessor(shape, F32, values);
        model.json["accessors"][output]["count"] = if *shape == "SCALAR" { values.len() } else { 2 }.into();
        samplers.push(json!({ "input": model.accessor("SCALAR", F32, times), "output": output }));
        let extensions = json!({ "KHR_animation_pointer": { "pointer": pointer } });
        targets
            .push(json!({ "sampler": sampler, "target": { "path": "pointer", "extensions": extensions } }));
    }
    model.json["animations"] = json!([{ "samplers": samplers, "channels": targets }]);
    model
}

#[test]
fn pointers_move_a_node_and_its_weights() {
    let second = [0.0, 1.0];
    let character = pointing(&[
        ("/nodes/0/translation", second, "VEC3", &[0.5; 6]),
        ("/nodes/0/rotation", second, "VEC4", &[0.5; 8]),
        ("/nodes/0/scale", second, "VEC3", &[0.5; 6]),
        ("/nodes/0/weights", second, "SCALAR", &[0.5; 6]),
        ("/materials/0/alphaCutoff", second, "SCALAR", &[0.5; 2]),
    ])
    .load();
    assert_one_warning(&character, "only its channels of nodes' transforms and weights");
    use RawValues::{Rotation, Scale, Translation, Weights};
    let values = Vec::from_iter(character.clips[0].tracks.iter().map(|track| &track.values));
    assert!(matches!(values[..], [Translation(_), Rotation(_), Scale(_), Weights(_)]), "{values:?}");
}

#[test]
fn pointers_at_single_weights_make_one_track() {
    let rise = |pointer, end| (pointer, [0.0, end], "SCALAR", &[0.0, 1.0][..]);
    let character = pointing(&[rise("/nodes/0/weights/0", 1.0), rise("/nodes/0/weights/2", 2.0)]).load();
    let [track] = &character.clips[0].tracks[..] else { panic!("{:?}", character.clips) };
    let expected = [[0.0, 0.25, 0.0], [1.0, 0.25, 0.5], [1.0, 0.25, 1.0]];
    assert_eq!(track.times, [0.0, 1.0, 2.0]);
    assert!(matches!(&track.values, RawValues::Weights(weights) if weights == expected.as_flattened()));
    pointing(&[rise("/nodes/0/weights/3", 1.0)]).assert_refused("weight 3 of node 0, which has 3");
    pointing(&[rise("/nodes/7/weights/0", 1.0)]).assert_refused("joint 7 does not exist");
}

#[test]
fn clips_that_start_before_zero_keep_their_timing_when_combined() {
    let clip = |pointer, times| pointing(&[(pointer, times, "VEC3", &[0.5; 6][..])]).load();
    let mut raw = clip("/nodes/0/translation", [-1.0, 1.0]);
    raw.clips.extend(clip("/nodes/0/scale", [0.0, 1.0]).clips);
    let both = raw.add_combination("both", &[0, 1]).unwrap();
    let tracks = &raw.clips[both].tracks;
    assert_eq!([&tracks[0].times[..], &tracks[1].times], [[0.0, 2.0], [1.0, 2.0]]);
}

#[test]
fn a_clip_starts_at_its_first_key_if_that_is_before_zero() {
    let slide = |pointer, times| (pointer, times, "VEC3", &[0.5; 6][..]);
    let model = pointing(&[slide("/nodes/0/translation", [-1.0, 1.0]), slide("/nodes/0/scale", [0.0, 0.5])]);
    let clip = &model.load().clips[0];
    assert_eq!([&clip.tracks[0].times[..], &clip.tracks[1].times], [[0.0, 2.0], [1.0, 1.5]]);
}
