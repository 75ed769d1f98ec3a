//! The habits of real exporters together in one file, from its bytes to posed vertices.

use std::f32::consts::FRAC_1_SQRT_2;

use super::*;
use crate::internal::{Cpu, Palettes, Skinned, pose, skin};
use crate::{Layer, Layers};

#[test]
fn two_skins_under_a_scaled_armature_pose_in_the_files_units() {
    let mut model = Model::triangle();
    model.attribute("JOINTS_0", "VEC4", U8, &[[0u8, 1, 0, 0]; 3]);
    // Shorts that sum to 0.98.
    model.attribute("WEIGHTS_0", "VEC4", U16, &[[48168u16, 16056, 0, 0]; 3])["normalized"] = true.into();
    model.json["nodes"] = json!([
        { "name": "hand", "translation": [100, 0, 0] },
        { "name": "no joint of a skin", "translation": [0, 0, 200], "children": [0] },
        { "name": "arm", "children": [1] },
        { "name": "armature", "scale": [0.01, 0.01, 0.01], "children": [2, 4] },
        { "mesh": 0, "skin": 0, "translation": [7, 7, 7] },
        { "mesh": 0, "skin": 1 },
    ]);
    model.json["skins"] = json!([{ "joints": [0, 2] }, { "joints": [2, 5] }]);

    // Times and a quarter turn about Z are interleaved, and the last quaternion is 2% too long.
    let half = FRAC_1_SQRT_2 * 1.02;
    let view = model.view(&[[0f32, 0., 0., 0., 1.], [1., 0., 0., half, half]]);
    model.json["bufferViews"][view]["byteStride"] = 20.into();
    let [input, output] = [("SCALAR", 0), ("VEC4", 4)].map(|(shape, offset)| {
        let accessor = json!({ "bufferView": view, "byteOffset": offset, "type": shape, "componentType": F32, "count": 2 });
        model.push("accessors", accessor)
    });
    model.json["animations"] = json!([{
        "samplers": [{ "input": input, "output": output }],
        "channels": [{ "sampler": 0, "target": { "node": 2, "path": "rotation" } }],
    }]);

    let character = model.load().bake(&Default::default()).unwrap();
    let mut palettes = Palettes::new(&character, 1).unwrap();
    let mut skinned = Skinned::new(&character, 1).unwrap();
    pose(Cpu::Scalar, &character, &[Layers::new(&[Layer::new(0, 1.0, 1.0)]).unwrap()], &mut palettes)
        .unwrap();
    skin(Cpu::Scalar, &palettes, &mut skinned).unwrap();
    // The arm takes the vertex at x = 1 to y = 0.01, and the hand is at (0, 1, 2).
    for (mesh, expected) in [Vec3::new(0.0, 0.76, 1.5), Vec3::new(0.25, 0.0075, 0.0)].into_iter().enumerate()
    {
        let (found, _) = skinned.vertices(0, mesh).next().unwrap();
        assert!(found.distance(expected) < 1e-4, "mesh {mesh}: {found}");
    }
}

#[test]
fn a_texture_may_be_webp_alone() {
    let mut model = Model::triangle();
    model.texture(&picture(2, ImageFormat::WebP));
    model.json["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
    model.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    assert_eq!(model.load().images[0].pixels, [[200, 100, 0, 255]; 2]);
}
