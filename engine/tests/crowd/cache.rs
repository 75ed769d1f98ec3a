//! The cache of bakes.

use std::fs;
use std::path::{Path, PathBuf};

use throng::Character;
use throng::asset::{BakeCache, BakeOptions, RawImage};
use throng::glam::Vec3;

use crate::rigs::{bake, tangle};

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// All of a character but the numbers that tell it from its equals.
fn described(character: &Character) -> String {
    let text = format!("{character:?}");
    text.split("serial: ").map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

#[test]
fn a_cached_bake_equals_a_fresh_one_whatever_became_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let cache = BakeCache::new(folder.path().join("bakes"));
    let mut raw = tangle(3, 12);
    raw.add_builds("build", &[0.8, 1.2]);
    let fresh = described(&bake(&raw));
    let cached = |raw: &_| described(&cache.bake(raw, &BakeOptions::default()).unwrap());
    assert_eq!(cached(&raw), fresh);
    let [entry] = <[_; 1]>::try_from(entries(&folder.path().join("bakes"))).unwrap();
    let whole = fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    for content in [&whole[..], &whole[..whole.len() / 2], &[], &flipped] {
        fs::write(&entry, content).unwrap();
        assert_eq!(cached(&raw), fresh);
        assert!(fs::read(&entry).unwrap() == whole);
    }
    fs::remove_dir_all(folder.path().join("bakes")).unwrap();
    assert_eq!(cached(&raw), fresh);

    raw.meshes[0].positions[0] += Vec3::X;
    assert_eq!(cached(&raw), described(&bake(&raw)));
    let mut options = BakeOptions::default();
    options.joint_matrices = true;
    assert_eq!(described(&cache.bake(&raw, &options).unwrap()), described(&raw.bake(&options).unwrap()));
    assert_eq!(entries(&folder.path().join("bakes")).len(), 3);
    // A folder that cannot be made is no error.
    assert!(BakeCache::new(entry.join("below")).bake(&raw, &options).is_ok());
}

#[test]
fn a_loaded_model_is_read_from_the_cache_until_one_of_its_files_changes() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("card.gltf");
    let text = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "card.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [9, 9, 9]}]}"#;
    fs::write(&model, text).unwrap();
    let bakes = folder.path().join("bakes");
    let load = || BakeCache::new(&bakes).load(&model, &BakeOptions::default());
    for size in [1.0, 2.0] {
        fs::write(folder.path().join("card.bin"), bytemuck::bytes_of(&Vec3::AXES.map(|axis| axis * size)))
            .unwrap();
        assert_eq!(load().unwrap().bounds().size(), Vec3::splat(size));
        // A miss would replace the entry with a new file, which the link would not see.
        let link = folder.path().join(format!("link {size}"));
        fs::hard_link(&entries(&bakes)[0], &link).unwrap();
        fs::File::options().write(true).open(&link).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        assert_eq!(load().unwrap().bounds().size(), Vec3::splat(size));
        assert!(link.metadata().unwrap().modified().unwrap() > std::time::UNIX_EPOCH);
    }
    fs::remove_file(folder.path().join("card.bin")).unwrap();
    assert!(load().unwrap_err().to_string().contains("card.bin"));
}

#[test]
fn an_image_that_was_missing_is_found_once_it_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("card.gltf");
    let text = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}], "textures": [{"source": 0}],
        "images": [{"uri": "card.png"}], "buffers": [{"uri": "card.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1]},
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}]}"#;
    fs::write(&model, text).unwrap();
    fs::write(folder.path().join("card.bin"), bytemuck::bytes_of(&Vec3::AXES)).unwrap();
    let load = || BakeCache::new(folder.path().join("bakes")).load(&model, &BakeOptions::default()).unwrap();
    assert!(load().warnings()[0].contains("card.png"));
    let mut image = RawImage::default();
    (image.width, image.height, image.pixels) = (1, 1, vec![[9; 4]]);
    fs::write(folder.path().join("card.png"), image.to_png().unwrap()).unwrap();
    assert!(load().warnings().is_empty());
}
