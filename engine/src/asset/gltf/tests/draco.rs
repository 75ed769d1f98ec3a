use super::*;

/// [`TRIANGLE`] with each corner's position as its colour in bytes, from draco-core's encoder at level 7.
const ENCODED: &str = "RFJBQ08CAgEBAAAAAwEBAQAAAQf/AREBAQAC/wAAAAAAAQAJAwAAAgECAgMBAQEBAQEAAwNV\
    Fa0qAwRwgcJCAAAAAP8AAAAAAAAAAAAAAAAAAAAAAIA/CAEBAQADA1UVrSoDBHCBwkIAAAAA/wAAAA==";

fn compressed(change: impl FnOnce(&mut Vec<u8>)) -> Model {
    let mut model = Model::triangle();
    let mut bytes = STANDARD.decode(ENCODED).unwrap();
    change(&mut bytes);
    model.attribute("COLOR_0", "VEC3", U8, &[[0u8; 3]; 3])["normalized"] = true.into();
    for accessor in 0..2 {
        model.json["accessors"][accessor]["bufferView"] = Value::Null;
    }
    let fields = json!({ "bufferView": model.view(&bytes), "attributes": { "POSITION": 0, "COLOR_0": 1 } });
    model.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": fields });
    model.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    model
}

#[test]
fn draco_holds_triangles_and_some_attributes() {
    let mut model = compressed(|_| {});
    model.attribute("NORMAL", "VEC3", F32, &[Vec3::NEG_Y; 3]);
    let mesh = &model.load().meshes[0];
    let mut corners: Vec<Vec3> =
        mesh.indices.iter().map(|index| mesh.positions[*index as usize].round()).collect();
    let first = corners.iter().position(|corner| *corner == Vec3::X).unwrap();
    corners.rotate_left(first);
    assert_eq!(corners, TRIANGLE);
    assert!(mesh.colors.len() == 3);
    assert!(mesh.colors.iter().zip(&mesh.positions).all(|(a, b)| a.abs_diff_eq(*b, 1e-5)));
    assert_eq!(mesh.normals, [Vec3::NEG_Y; 3]);

    model.primitive()["extensions"]["KHR_draco_mesh_compression"]["attributes"]["COLOR_0"] = 9.into();
    model.assert_refused("its Draco data lacks values of COLOR_0");
}

#[test]
fn damaged_draco_never_panics() {
    let length = STANDARD.decode(ENCODED).unwrap().len();
    compressed(|bytes| bytes.truncate(length / 2)).assert_refused("its Draco data cannot be decoded");
    let changes = (0..length).flat_map(|at| [0, 1, 0x7f, 0xff].map(|byte| (at, byte)));
    let loaded = changes.filter(|&(at, byte)| {
        let raw = RawCharacter::from_gltf(&compressed(|bytes| bytes[at] = byte).glb(), None);
        raw.and_then(|raw| raw.bake(&Default::default())).is_ok()
    });
    assert!((1..4 * length).contains(&loaded.count()));
}
