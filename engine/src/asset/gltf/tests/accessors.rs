use super::super::import;
use super::*;
use crate::asset::import::limits::Budget;

#[test]
fn integers_are_normalised_only_when_marked() {
    fn first<T: Pod>(kind: u32, element: [T; 3], normalized: bool) -> [f32; 3] {
        let mut model = Model::triangle();
        model.attribute("POSITION", "VEC3", kind, &[element])["normalized"] = normalized.into();
        model.load().meshes[0].positions[0].into()
    }
    assert_eq!(first(I8, [-128i8, -127, 127], true), [-1., -1., 1.]);
    assert_eq!(first(U8, [0u8, 51, 255], true), [0., 0.2, 1.]);
    assert_eq!(first(I16, [i16::MIN, 0, i16::MAX], true), [-1., 0., 1.]);
    assert_eq!(first(U16, [0u16, 13107, 65535], true), [0., 0.2, 1.]);
    assert_eq!(first(I16, [-300i16, 0, 7], false), [-300., 0., 7.]);
    assert_eq!(first(U32, [70_000u32, 0, 7], false), [70_000., 0., 7.]);
}

#[test]
fn a_strided_view_may_end_with_its_last_element() {
    let mut model = Model::triangle();
    let accessor = model.attribute("POSITION", "VEC3", U8, &[9u8, 1, 2, 3, 9, 4, 5, 6]);
    accessor["count"] = 2.into();
    accessor["byteOffset"] = 1.into();
    model.json["bufferViews"][1]["byteStride"] = 4.into();
    assert_eq!(model.load().meshes[0].positions, [Vec3::new(1., 2., 3.), Vec3::new(4., 5., 6.)]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut model = Model::triangle();
    let indices = model.view(&[1u8, 3]);
    let values = model.view(&[Vec3::ONE; 2]);
    model.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": indices, "componentType": U8 },
        "values": { "bufferView": values },
    });
    assert_eq!(model.load().meshes[0].positions, [Vec3::X, Vec3::ONE, Vec3::Z]);
    model.json["accessors"][0]["bufferView"] = Value::Null;
    assert_eq!(model.load().meshes[0].positions, [Vec3::ZERO, Vec3::ONE, Vec3::ZERO]);
    model.json["accessors"][0]["sparse"]["count"] = 2.into();
    model.assert_refused("sparse index 3 is beyond its 3 elements");
    model.json["accessors"][0]["count"] = 4_000_000_000u64.into();
    model.assert_refused("claims 4000000000 elements");
}

#[test]
fn bad_layouts_are_named() {
    for (list, key, value, cause) in [
        ("accessors", "count", json!(4), "accessor 0: buffer view 0: 48 bytes are needed"),
        ("accessors", "count", json!(u64::MAX), "the data ends at 36"),
        ("accessors", "byteOffset", json!(u64::MAX), "the data ends at 36"),
        ("accessors", "bufferView", json!(5), "buffer view 5 does not exist"),
        ("accessors", "type", json!("VEC2"), "it is Vec2, but needs 3 components"),
        ("accessors", "componentType", json!(1), "component type is unknown"),
        ("bufferViews", "byteStride", json!(4), "stride of 4 bytes"),
        ("bufferViews", "byteLength", json!(40), "buffer 0: 40 bytes are needed"),
        ("bufferViews", "buffer", json!(1), "buffer 1 does not exist"),
    ] {
        let mut model = Model::triangle();
        model.json[list][0][key] = value;
        model.assert_refused(cause);
    }
}

#[test]
fn meshopt_views_are_decoded_and_filtered() {
    let mut model = Model::triangle();
    model.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    // The exponential filter's top byte is the exponent: this is 3 * 2^-1.
    let encoded = meshopt::encode_vertex_buffer(&[[0xff00_0003u32, 0, 5]; 3]).unwrap();
    let fields = json!({ "mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "byteStride": 12, "count": 3 });
    let positions = model.compressed_view(&encoded, fields);
    model.json["accessors"][0]["bufferView"] = positions.into();
    for (mode, encoded) in [
        ("TRIANGLES", meshopt::encode_index_buffer(&[0, 1, 2], 3)),
        ("INDICES", meshopt::encode_index_sequence(&[0, 1, 2], 3)),
    ] {
        let view =
            model.compressed_view(&encoded.unwrap(), json!({ "mode": mode, "byteStride": 2, "count": 3 }));
        let accessor = json!({ "bufferView": view, "type": "SCALAR", "componentType": U16, "count": 3 });
        model.primitive()["indices"] = model.push("accessors", accessor).into();
        let mesh = &model.load().meshes[0];
        assert_eq!(mesh.positions, [Vec3::new(1.5, 0., 5.); 3]);
        assert_eq!(mesh.indices, [0, 1, 2]);
    }
    for (key, value, cause) in [
        ("byteStride", json!(6), "does not suit its stride"),
        ("filter", json!("QUATERNION"), "does not suit its mode and stride"),
        ("count", json!(10_000_000), "cannot hold 10000000 elements"),
        ("byteLength", json!(5), "meshopt data is damaged"),
    ] {
        let mut model = model.clone();
        model.json["bufferViews"][positions]["extensions"]["EXT_meshopt_compression"][key] = value;
        model.assert_refused(cause);
    }
}

#[test]
fn shared_data_is_charged_at_each_use() {
    let mut model = Model::triangle();
    model.attribute("POSITION", "VEC3", F32, &[Vec3::ZERO; 3000]);
    let times = model.accessor("SCALAR", F32, &[0f32; 3000]);
    let load = |uses_of_mesh: usize, uses_of_sampler: usize| {
        let mut model = model.clone();
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "scale" } });
        model.json["nodes"] = vec![json!({ "mesh": 0 }); uses_of_mesh].into();
        model.json["animations"] = json!([{
            "samplers": [{ "input": times, "output": 1 }],
            "channels": vec![channel; uses_of_sampler],
        }]);
        import(&model.glb(), None, &Budget::new("the data", 1 << 20))
    };
    assert_eq!(load(10, 10).unwrap().meshes.len(), 10);
    for result in [load(30, 1), load(1, 30)] {
        assert!(result.unwrap_err().to_string().ends_with("the data exceed the limit of 1 MiB"));
    }
}
