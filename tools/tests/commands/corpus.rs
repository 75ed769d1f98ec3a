//! `pose` against the expected positions that lie beside each file in `THRONG_CORPUS`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use crate::{Folder, number, paths, texts};

/// The corpus, or `None` after saying that `test` is skipped.
pub fn folder(test: &str) -> Option<PathBuf> {
    let corpus = std::env::var_os("THRONG_CORPUS");
    if corpus.is_none() {
        // Not `eprintln!`, whose output the test harness hides.
        let note = format!("SKIPPED {test}: THRONG_CORPUS is unset\n");
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    }
    corpus.map(|corpus| std::path::absolute(corpus).unwrap())
}

#[test]
fn every_file_poses_as_expected_on_every_path() {
    let Some(corpus) = folder("every_file_poses_as_expected_on_every_path") else { return };
    let files = expectations(&corpus);
    let paths = paths();
    assert!(!files.is_empty(), "THRONG_CORPUS holds no .expected.json file");
    files.par_iter().for_each(|file| {
        let expected: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let model = file.with_file_name(expected["file"].as_str().unwrap());
        let bound = number(&expected["extent"]) * expected["tolerance"].as_f64().unwrap_or(2e-4);
        for samples in list(&expected["samples"]).chunk_by(|a, b| a["clip"] == b["clip"]) {
            for path in paths {
                let poses = pose(&model, path, samples);
                assert_eq!(list(&poses["samples"]).len(), samples.len());
                for (wanted, found) in samples.iter().zip(list(&poses["samples"])) {
                    let distances = distances(wanted, found);
                    let right = !distances.is_empty() && distances.iter().all(|distance| *distance <= bound);
                    assert!(
                        right,
                        "{} on {path}, clip {} at {}",
                        model.display(),
                        wanted["clip"],
                        wanted["time"]
                    );
                }
            }
        }
    });
}

#[test]
fn two_baked_clips_take_at_most_twice_the_bytes_of_ozz_s() {
    /// Of the same clips as ozz 0.16's archives.
    const OZZ_BYTES: f64 = 16_798.0;
    let Some(corpus) = folder("two_baked_clips_take_at_most_twice_the_bytes_of_ozz_s") else { return };
    let folder = Folder::new();
    let line = "inspect --clips Walk,Run --json -";
    let output = folder.command(line).arg(corpus.join("gltf/characters/Quaternius_Hoodie.glb")).output();
    let report: Value = serde_json::from_str(&texts(line, &output.unwrap(), 0).0).unwrap();
    let bytes: Vec<f64> = list(&report["clips"]).iter().map(|clip| number(&clip["bytes"])).collect();
    assert_eq!(bytes.len(), 2, "{bytes:?}");
    assert!(bytes.iter().sum::<f64>() <= 2.0 * OZZ_BYTES, "{bytes:?}");
    assert!(list(&report["warnings"]).is_empty(), "{}", report["warnings"]);
}

#[test]
fn limbs_that_magnify_rounding_are_not_flagged_wrong() {
    let Some(corpus) = folder("limbs_that_magnify_rounding_are_not_flagged_wrong") else { return };
    let folder = Folder::new();
    let line = "bench ik --agents 2000 --frames 1 --repeats 1 --warm-up 0";
    let mut command = folder.command(line);
    for model in ["gltf/khronos/Fox.glb", "gltf/characters/RobotExpressive.glb"] {
        command.arg("--model").arg(corpus.join(model));
    }
    texts(line, &command.output().unwrap(), 0);
}

fn expectations(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| expectations(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.to_string_lossy().ends_with(".expected.json").then(|| path.to_owned())),
    }
}

/// One run for all the samples of one clip.
fn pose(model: &Path, path: &str, samples: &[Value]) -> Value {
    let times: Vec<_> =
        samples.iter().map(|sample| sample["time"].as_f64().unwrap_or(0.0).to_string()).collect();
    let mut line = format!("pose --path {path} --json - --time {}", times.join(","));
    line.extend(samples[0]["clip"].as_u64().map(|clip| format!(" --clip {clip}")));
    let folder = Folder::new();
    serde_json::from_str(&texts(&line, &folder.command(&line).arg(model).output().unwrap(), 0).0).unwrap()
}

/// From each expected node, joint and vertex to the one found.
fn distances(wanted: &Value, found: &Value) -> Vec<f64> {
    let node = |key: &str, value: Value| {
        &list(&found["nodes"]).iter().find(|node| node[key] == value).unwrap()["position"]
    };
    let index = |text: &str| text.parse::<usize>().unwrap();
    let mut pairs = Vec::new();
    pairs.extend(fields(&wanted["nodes"]).map(|(at, position)| (position, node("index", index(at).into()))));
    pairs.extend(
        fields(&wanted["joints"]).map(|(name, position)| (position, node("name", name.clone().into()))),
    );
    for primitive in list(&wanted["primitives"]) {
        let same = |other: &&Value| ["node", "primitive"].iter().all(|key| other[key] == primitive[key]);
        let positions = &list(&found["primitives"]).iter().find(same).unwrap()["positions"];
        pairs.extend(fields(&primitive["vertices"]).map(|(at, position)| (position, &positions[index(at)])));
    }
    let distance = |(a, b): (&Value, &Value)| {
        (0..3).map(|axis| number(&a[axis]) - number(&b[axis])).fold(0.0, f64::hypot)
    };
    pairs.into_iter().map(distance).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
