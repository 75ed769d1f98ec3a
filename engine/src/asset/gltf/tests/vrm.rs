use super::*;

fn avatar(extension: &str, bones: Value) -> Model {
    let mut model = Model::triangle();
    for _ in 0..3 {
        model.push("nodes", json!({}));
    }
    model.json["extensionsRequired"] = json!([extension]);
    model.json["extensions"] = json!({ extension: { "humanoid": { "humanBones": bones } } });
    model
}

fn humanoid(character: &RawCharacter) -> Vec<(&str, usize)> {
    character.humanoid.iter().map(|(bone, joint)| (&**bone, *joint)).collect()
}

#[test]
fn every_version_gives_the_bones_their_names_in_version_1() {
    let by_name = json!({ "hips": { "node": 1 }, "leftThumbMetacarpal": { "node": 2 }, "leftThumbProximal": { "node": 3 } });
    let listed = json!([
        { "bone": "leftThumbIntermediate", "node": 3 },
        { "bone": "leftThumbProximal", "node": 2 },
        { "bone": "jaw", "node": -1 },
        { "bone": "hips", "node": 1 },
    ]);
    for (extension, bones) in
        [("VRM", listed), ("VRMC_vrm", by_name.clone()), ("VRMC_vrm_animation", by_name)]
    {
        let character = avatar(extension, bones).load();
        assert_eq!(humanoid(&character), [("hips", 1), ("leftThumbMetacarpal", 2), ("leftThumbProximal", 3)]);
        assert!(character.warnings.is_empty(), "{:?}", character.warnings);
    }
    assert!(Model::triangle().load().humanoid.is_empty());
}

#[test]
fn a_bone_without_its_node_and_a_motions_expressions_are_warnings() {
    let character = avatar("VRMC_vrm", json!({ "hips": { "node": 1 }, "head": { "node": 4 } })).load();
    assert_eq!(humanoid(&character), [("hips", 1)]);
    assert_one_warning(&character, "the humanoid bone head is left out: node 4 does not exist");
    let mut motion = avatar("VRMC_vrm_animation", json!({}));
    motion.json["extensions"]["VRMC_vrm_animation"]["expressions"] = json!({ "preset": {} });
    assert_one_warning(&motion.load(), "expressions and gaze are not played");
}

#[test]
fn version_0_may_write_minus_one_for_no_index() {
    let mut model = avatar("VRM", json!([]));
    model.json["nodes"][0]["skin"] = json!(-1);
    model.primitive()["material"] = json!(-1);
    model.primitive()["targets"] = json!([{ "POSITION": 0, "TANGENT": -1 }]);
    assert_eq!(model.load().meshes[0].morphs[0].positions, TRIANGLE);
}
