use std::fs;

use super::*;
use crate::Error;
use crate::asset::import::limits::{MAX_FILE_BYTES, MAX_JSON_OBJECTS};

#[test]
fn text_loads_however_it_was_saved() {
    let model = Model::triangle();
    let text = model.embedded();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let percent: String = model.binary.iter().map(|byte| format!("%{byte:02x}")).collect();
    for bytes in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
        text.replace("VEC3", "Vec3").replace("  ", "\t").replace('\n', "\n\n").into_bytes(),
        text.replace("\"count\": 3", "\"count\": 3.0").into_bytes(),
        model.gltf(&format!("DATA:,{percent}")).into_bytes(),
    ] {
        assert_eq!(RawCharacter::from_gltf(&bytes, None).unwrap().meshes[0].positions, TRIANGLE);
    }
}

#[test]
fn other_files_are_told_apart() {
    assert_refused(b"", "empty");
    assert_refused(b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
    assert_refused(b"glTF\x01\0\0\0\x0c\0\0\0", "glTF 1.0");
    assert_refused(br#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, "glTF 1.0");
    assert_refused(br#"{"asset": {"version": "3.0"}}"#, "version 3.0 is not supported");
    assert_refused(br#"{"name": "package"}"#, "no asset.version");
    assert_refused(br#"{"asset": {"version": "2.0"}, "nodes": 5}"#, "line 1 column");
    assert_refused(b"v 0 0 0", "not glTF");
}

#[test]
fn a_file_cut_anywhere_says_so() {
    let model = Model::triangle();
    for bytes in [model.glb(), model.embedded().into_bytes()] {
        (4..bytes.len()).for_each(|length| assert_refused(&bytes[..length], "cut off"));
    }
}

#[test]
fn unsupported_extensions_are_named() {
    let mut model = Model::triangle();
    model.json["extensionsRequired"] = json!(["KHR_mesh_quantization", "KHR_materials_sheen"]);
    assert_eq!(model.load().meshes[0].positions, TRIANGLE);
    model.json["extensionsRequired"] = json!(["KHR_mesh_quantization", "ACME_hair"]);
    model.assert_refused("ACME_hair");
}

#[test]
fn json_is_measured_before_it_is_parsed() {
    let text = format!(r#"{{"materials": [{}{{}}]}}"#, "{},".repeat(MAX_JSON_OBJECTS));
    assert_refused(text.as_bytes(), "objects and arrays; the limit is");
}

#[test]
fn an_image_that_nothing_draws_is_among_the_models_files() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::triangle();
    model.json["images"] = serde_json::json!([{ "uri": "normal%20map.png" }, { "uri": "missing.png" }]);
    let paths = ["data.bin", "normal map.png"].map(|name| folder.path().canonicalize().unwrap().join(name));
    paths.iter().for_each(|path| fs::write(path, &model.binary).unwrap());
    fs::write(folder.path().join("model.gltf"), model.gltf("data.bin")).unwrap();
    assert_eq!(RawCharacter::load(folder.path().join("model.gltf")).unwrap().files, paths);
}

#[test]
fn uris_reach_only_relative_regular_files() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("model");
    fs::create_dir_all(folder.join("sub")).unwrap();
    let model = Model::triangle();
    for name in ["é 1.dat", "sub/a.bin", "50%25.bin", "../shared.BIN", "../notes.txt"] {
        fs::write(folder.join(name), &model.binary).unwrap();
    }
    fs::write(folder.join("pointer.bin"), "version https://git-lfs.github.com/spec/v1").unwrap();
    fs::File::create(folder.join("huge.bin")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    // The name is wrong on purpose: content decides.
    let path = folder.join("model.glb");
    let load = |uri: &str| {
        fs::write(&path, model.gltf(uri)).unwrap();
        RawCharacter::load(&path)
    };
    for uri in
        ["%C3%A9%201.dat", "é 1.dat", "./sub/a.bin", "sub\\a.bin", "SUB/A.bin", "50%25.bin", "../shared.BIN"]
    {
        assert_eq!(load(uri).unwrap().meshes[0].positions, TRIANGLE, "{uri}");
    }
    let absolute = folder.join("sub/a.bin").display().to_string();
    for (uri, expected) in [
        ("gone.bin", "gone.bin: there is no such file"),
        ("sub", "a folder"),
        ("../notes.txt", "outside the model's folder"),
        ("pointer.bin", "Git LFS"),
        ("huge.bin", "exceed the limit of 512 MiB"),
        (&absolute, "only relative paths"),
        (&absolute.replace('/', "%2F"), "only relative paths"),
        (&format!("file://{absolute}"), "only relative paths"),
        ("data:;base64,@@@@", "base64 is damaged"),
    ] {
        let Err(Error::File { path: named, cause }) = load(uri) else { panic!("{uri} was read") };
        assert!(named == path, "{cause}");
        assert!(cause.contains(expected), "{cause}");
    }
    assert_refused(model.gltf("a.bin").as_bytes(), "no folder was given");
    assert!(matches!(RawCharacter::load(folder.join("gone.glb")), Err(Error::File { .. })));
}
