//! `pose`, `inspect` and `doctor`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Place, has_gpu, number};

fn paths() -> &'static [&'static str] {
    if has_gpu() { &["scalar", "simd", "gpu"] } else { &["scalar", "simd"] }
}

#[test]
fn pose_clamps_blends_and_rests_on_every_path() {
    let place = Place::new();
    place.write_model("m.gltf", "Rise");
    for path in paths() {
        let positions = |options: &str| -> Vec<Value> {
            let poses = place.json(&format!("pose m.gltf --path {path} {options}"));
            let samples = poses["samples"].as_array().unwrap().iter();
            samples
                .map(|sample| {
                    json!([sample["nodes"][0]["position"], sample["primitives"][0]["positions"][1]])
                })
                .collect()
        };
        let at = |x: f64, y: f64| json!([[x, y, 0.0], [x + 1.0, y, 0.0]]);
        assert_eq!(positions(""), [at(1.0, 0.0)]);
        assert_eq!(positions("--clip rise --time -1,0.5,9"), [at(0.0, 0.0), at(0.0, 0.5), at(0.0, 2.0)]);
        assert_eq!(positions("--clip 0 --time 1 --blend Still=0.25"), [at(0.0, 0.75)]);
    }
}

#[test]
fn pose_matches_the_corpus() {
    let Some(corpus) = std::env::var_os("THRONG_CORPUS").map(PathBuf::from) else {
        // Not `eprintln!`, whose output the test harness hides.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            b"SKIPPED pose_matches_the_corpus: THRONG_CORPUS is unset\n",
        )
        .unwrap();
        return;
    };
    let place = Place::new();
    for name in ["khronos/Fox", "khronos/InterpolationTest", "characters/Quaternius_Hoodie"] {
        let file = |suffix: &str| std::fs::read(corpus.join(format!("gltf/{name}.{suffix}"))).unwrap();
        place.write("m.glb", file("glb"));
        let expected: Value = serde_json::from_slice(&file("expected.json")).unwrap();
        let bound = number(&expected["extent"]) * expected["tolerance"].as_f64().unwrap_or(2e-4);
        let sample = expected["samples"].as_array().unwrap().last().unwrap();
        for path in paths() {
            let poses = place.json(&format!(
                "pose m.glb --path {path} --clip {} --time {}",
                sample["clip"], sample["time"]
            ));
            let found = &poses["samples"][0];
            let compare = |wanted: &Value, found: &dyn Fn(usize) -> Value| {
                for (index, wanted) in wanted.as_object().unwrap() {
                    let found = found(index.parse().unwrap());
                    let squares =
                        [0, 1, 2].map(|axis| (number(&wanted[axis]) - number(&found[axis])).powi(2));
                    assert!(
                        squares.iter().sum::<f64>().sqrt() <= bound,
                        "{name} on {path}: {found} is not {wanted}"
                    );
                }
            };
            compare(&sample["nodes"], &|node| found["nodes"][node]["position"].clone());
            for wanted in sample["primitives"].as_array().unwrap() {
                let same = |other: &&Value| ["node", "primitive"].iter().all(|key| other[key] == wanted[key]);
                let primitive = found["primitives"].as_array().unwrap().iter().find(same).unwrap();
                compare(&wanted["vertices"], &|vertex| primitive["positions"][vertex].clone());
            }
        }
    }
}

#[test]
fn inspect_describes_a_file_and_keeps_escapes_from_the_terminal() {
    let place = Place::new();
    place.write_model("m.gltf", "Rise\u{1b}[2J");
    let (text, _) = place.run("inspect m.gltf --joints", 0);
    assert!(text.contains("Rise [2J") && text.contains("body"), "{text}");
    let report = place.json("inspect m.gltf");
    assert_eq!(
        (number(&report["clips"][0]["duration"]), number(&report["meshes"][0]["triangles"])),
        (2.0, 1.0)
    );
}

#[test]
fn doctor_checks_every_kernel_on_every_path() {
    let report = Place::new().json("doctor --check");
    let checks = report["checks"].as_array().unwrap();
    for spec in throng_bench::workloads::ALL.iter().filter(|spec| spec.scene.is_none()) {
        let offered = |path: &&&str| {
            spec.variants.is_empty() || spec.variants.iter().any(|(has, _)| has.name() == **path)
        };
        for path in paths()[1..].iter().filter(offered) {
            let passed = |check: &Value| {
                check["workload"] == spec.name && check["path"] == *path && check["passed"] == true
            };
            assert!(checks.iter().any(passed), "{} on {path}", spec.name);
        }
    }
}
