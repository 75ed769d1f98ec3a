//! Damaged files load or are refused in one line; they never panic.

use glam::Mat4;

use super::*;

const ROUNDS: usize = 3000;

/// Marsaglia's xorshift.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }
}

/// A model that reaches every part of the importer.
fn full_model() -> Model {
    let mut model = Model::triangle();
    model.texture(&picture(4, ImageFormat::Png));
    model.attribute("JOINTS_0", "VEC4", U8, &[[0u8; 4]; 3]);
    model.attribute("WEIGHTS_0", "VEC4", F32, &[[0.25f32; 4]; 3]);
    let encoded = meshopt::encode_vertex_buffer(&[[0i8, 0, 127, 0]; 3]).unwrap();
    let fields = json!({ "mode": "ATTRIBUTES", "filter": "OCTAHEDRAL", "byteStride": 4, "count": 3 });
    let normals = model.compressed_view(&encoded, fields);
    model.json["bufferViews"][normals]["byteStride"] = 4.into();
    model.attribute("NORMAL", "VEC3", I8, &[[0i8; 3]; 3])["bufferView"] = normals.into();
    model.primitive()["indices"] = model.accessor("SCALAR", U16, &[0u16, 1, 2]).into();
    model.primitive()["mode"] = 5.into();
    model.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": model.view(&[2u8]), "componentType": U8 },
        "values": { "bufferView": 0, "byteOffset": 12 },
    });
    let matrix = Mat4::from_rotation_x(1.0);
    let binds = model.accessor("MAT4", F32, &[matrix]);
    let times = model.accessor("SCALAR", F32, &[0f32, 1., 2.]);
    model.json["scene"] = 0.into();
    model.json["scenes"] = json!([{ "nodes": [1] }]);
    model.json["nodes"] =
        json!([{ "mesh": 0, "skin": 0 }, { "children": [0], "matrix": matrix.to_cols_array() }]);
    model.json["skins"] = json!([{ "joints": [1], "inverseBindMatrices": binds }]);
    model.json["animations"] = json!([{
        "samplers": [{ "input": times, "output": 0, "interpolation": "STEP" }],
        "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
    }]);
    model.json["extensions"] =
        json!({ "VRM": { "humanoid": { "humanBones": [{ "bone": "hips", "node": 1 }] } } });
    model
}

fn collect_pointers(value: &Value, pointer: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(i, item)| (i.to_string(), item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), field)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        let pointer = format!("{pointer}/{key}");
        collect_pointers(child, &pointer, found);
        found.push(pointer);
    }
}

/// Returns whether the bytes loaded and baked.
fn attempt(bytes: &[u8]) -> bool {
    let result = RawCharacter::from_gltf(bytes, None).and_then(|raw| raw.bake(&Default::default()));
    let loaded = result.is_ok();
    for line in result.map_or_else(|error| vec![error.to_string()], |character| character.warnings().to_vec())
    {
        assert!(!line.is_empty(), "{line:?}");
        assert!(!line.contains('\n'), "{line:?}");
    }
    loaded
}

#[test]
fn changed_values_never_panic() {
    let original = full_model();
    assert!(original.load().bake(&Default::default()).unwrap().warnings().is_empty());
    let mut pointers = Vec::new();
    collect_pointers(&original.json, "", &mut pointers);
    let values = json!([
        0,
        1,
        2,
        3,
        4,
        8,
        256,
        -1,
        0.5,
        1e39,
        I8,
        U32,
        F32,
        u32::MAX,
        u64::MAX,
        null,
        "a\nb",
        "MAT4",
        [],
        {}
    ]);
    let values = values.as_array().unwrap();
    let mut random = Random(0x5eed_0001);
    let mut loaded = 0;
    for _ in 0..ROUNDS {
        let mut model = original.clone();
        for _ in 0..=random.below(3) {
            if let Some(target) = model.json.pointer_mut(&pointers[random.below(pointers.len())]) {
                *target = values[random.below(values.len())].clone();
            }
        }
        loaded += usize::from(attempt(&model.glb()));
    }
    assert!((ROUNDS / 50..ROUNDS).contains(&loaded), "{loaded} loaded");
}

#[test]
fn changed_bytes_never_panic() {
    let model = full_model();
    let original = model.glb();
    let mut random = Random(0x5eed_0002);
    for round in 0..ROUNDS {
        let mut bytes = original.clone();
        // Damage to the JSON mostly ends at the parser, so half the rounds spare it.
        let reach = if round % 2 == 0 { bytes.len() } else { model.binary.len() };
        for _ in 0..=random.below(4) {
            bytes[original.len() - 1 - random.below(reach)] = random.below(256) as u8;
        }
        attempt(&bytes);
    }
}
