use super::*;
use crate::asset::import::limits::MAX_WARNINGS;

#[test]
fn every_mode_becomes_a_triangle_list() {
    let mut model = Model::triangle();
    model.attribute("POSITION", "VEC3", F32, &[Vec3::ZERO; 5]);
    for (mode, expected) in
        [(4, &[0, 1, 2][..]), (5, &[0, 1, 2, 1, 3, 2, 2, 3, 4]), (6, &[1, 2, 0, 2, 3, 0, 3, 4, 0])]
    {
        model.primitive()["mode"] = mode.into();
        assert_eq!(model.load().meshes[0].indices, expected);
    }
    model.primitive()["indices"] = model.accessor("SCALAR", U8, &[4u8, 2, 1]).into();
    assert_eq!(model.load().meshes[0].indices, [2, 1, 4]);
    for mode in 0..4 {
        model.primitive()["mode"] = mode.into();
        let character = model.load();
        assert_eq!((character.meshes[0].positions.len(), character.meshes[0].indices.len()), (5, 0));
        assert_one_warning(&character, "points or lines");
    }
}

#[test]
fn every_set_of_influences_counts() {
    let mut model = Model::triangle();
    model.json["skins"] = json!([{ "joints": [0] }]);
    model.json["nodes"] = json!([{ "mesh": 0, "skin": 0 }, { "mesh": 0 }]);
    assert_eq!(model.load().meshes[0].skin, None);

    model.attribute("JOINTS_0", "VEC4", U8, &[[0u8; 4], [1, 2, 3, 4], [0; 4]]);
    model.attribute("WEIGHTS_0", "VEC4", F32, &[[0.5f32, 0.25, 0., 0.]; 3]);
    model.attribute("WEIGHTS_1", "VEC4", U8, &[[0u8, 0, 0, 51]; 3])["normalized"] = true.into();
    model.assert_refused("WEIGHTS_1 has no JOINTS_1");
    model.attribute("JOINTS_1", "VEC4", U16, &[[5u16, 6, 7, 1499]; 3]);
    let meshes = model.load().meshes;
    assert_eq!((meshes[0].skin, meshes[0].influences.len()), (Some(0), 24));
    let expected = [(1, 0.5), (2, 0.25), (3, 0.), (4, 0.), (5, 0.), (6, 0.), (7, 0.), (1499, 0.2)];
    assert_eq!(meshes[0].influences[8..16], expected);
    assert_eq!((meshes[1].skin, meshes[1].influences.len()), (None, 0));

    model.attribute("JOINTS_1", "VEC4", U16, &[[0u16; 4]; 2]);
    model.assert_refused("JOINTS_1 has 2 values for 3 vertices");
}

#[test]
fn normals_and_colours_are_read() {
    let mut model = Model::triangle();
    assert!(model.load().meshes[0].flat);
    model.attribute("NORMAL", "VEC3", F32, &[Vec3::NEG_Y; 3]);
    assert!(!model.load().meshes[0].flat);
    model.attribute("COLOR_0", "VEC3", F32, &TRIANGLE);
    assert_eq!(model.load().meshes[0].normals, [Vec3::NEG_Y; 3]);
    assert_eq!(model.load().meshes[0].colors, TRIANGLE);
    model.attribute("COLOR_0", "VEC4", U8, &[[255u8, 51, 0, 102]; 3])["normalized"] = true.into();
    assert_eq!(model.load().meshes[0].colors, [Vec3::new(1., 0.2, 0.); 3]);
    assert_eq!(model.load().meshes[0].opacities, [0.4; 3]);
}

#[test]
fn skipped_primitives_keep_their_numbers_and_warnings_are_capped() {
    let mut model = Model::triangle();
    let mut primitives = vec![json!({ "attributes": {} }); 500];
    primitives.push(model.primitive().clone());
    model.json["meshes"][0]["primitives"] = primitives.into();
    let character = model.load();
    assert_eq!((character.meshes.len(), character.meshes[0].primitive), (1, 500));
    assert_eq!(character.warnings.len(), MAX_WARNINGS + 1);
}
