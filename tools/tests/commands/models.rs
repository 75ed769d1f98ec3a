//! `pose`, `inspect` and `doctor`.

use serde_json::{Value, json};

use crate::{Folder, number, paths};

#[test]
fn pose_clamps_blends_and_rests_on_every_path() {
    let folder = Folder::new();
    folder.write_model("m.gltf", "Rise");
    for path in paths() {
        let positions = |options: &str| -> Vec<Value> {
            let poses = folder.json(&format!("pose m.gltf --path {path} {options}"));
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
fn a_bad_model_is_named_with_its_cause() {
    let folder = Folder::new();
    folder.write_model("m.gltf", "Rise");
    let good = folder.read("m.gltf");
    folder.write("nan.bin", [f32::NAN.to_le_bytes(); 17].concat());
    for (contents, cause) in [
        (good[..good.len() / 2].to_owned(), "the JSON is cut off"),
        (good.replace(r#""mesh":0"#, r#""mesh":7"#), "node 0: mesh 7 does not exist"),
        (good.replace(r#""mesh":0"#, r#""mesh":0,"children":[0]"#), "joint 0 (\"body\") is its own ancestor"),
        (good.replace("data.bin", "nan.bin"), "primitive 0 of joint 0: a position is not finite"),
        ("Kaydara FBX Binary".into(), "the FBX file is"),
        ("version https://git-lfs".into(), "this is a Git LFS pointer"),
        (good.replace("2.0", "1.0"), "this is glTF 1.0"),
    ] {
        folder.write("bad.gltf", contents);
        for command in ["inspect", "pose --clip 0", "demo crowd --headless --model", "bench pose --model"] {
            folder.refuses(&format!("{command} bad.gltf"), &format!("bad.gltf: {cause}"));
        }
    }
}

#[test]
fn inspect_shows_the_guesses_and_options_override_them() {
    let folder = Folder::new();
    folder.write_model("m.gltf", "Armature|walk");
    for (options, expected) in
        [("", [1.75, 0.0, 0.0]), ("--height 3.5m --facing -X --clips still", [3.5, 270.0, 1.0])]
    {
        let found = &folder.json(&format!("inspect m.gltf {options}"))["in_scenes"];
        let found = [&found["scale"], &found["facing"], &found["roles"]["walk"]].map(number);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    }
    folder.refuses("inspect m.gltf --facing up", "expected +z");
    folder.refuses("inspect m.gltf --height 0", "from 0.01 to 100");
}

#[test]
fn inspect_describes_a_file_and_keeps_escapes_from_the_terminal() {
    let folder = Folder::new();
    folder.write_model("m.gltf", "Rise\u{1b}[2J");
    let (text, _) = folder.run("inspect m.gltf --joints", 0);
    assert!(text.contains("Rise [2J"), "{text}");
    assert!(text.contains("body"), "{text}");
    let report = folder.json("inspect m.gltf");
    assert_eq!(
        (number(&report["clips"][0]["duration"]), number(&report["meshes"][0]["triangles"])),
        (2.0, 1.0)
    );
}

#[test]
fn doctor_checks_every_kernel_on_every_path() {
    let report = Folder::new().json("doctor --check");
    let checks = report["checks"].as_array().unwrap();
    let count = |name: &str| checks.iter().filter(|check| check["workload"] == name).count();
    assert_eq!(
        [count("effect debris"), count("scene crowd")],
        if paths().len() == 3 { [2, 2] } else { [1, 0] }
    );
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

#[test]
fn clips_that_each_move_another_object_also_play_together() {
    let folder = Folder::new();
    folder.write_model("one.gltf", "BodyAction");
    assert_eq!(
        folder.json("inspect one.gltf")["clips"].as_array().unwrap().len(),
        2,
        "these are alternatives"
    );

    let mut model: serde_json::Value = serde_json::from_str(&folder.read("one.gltf")).unwrap();
    model["nodes"] = serde_json::json!([{ "mesh": 0 }, { "mesh": 0 }]);
    model["scenes"][0]["nodes"] = serde_json::json!([0, 1]);
    model["animations"][1] = model["animations"][0].clone();
    model["animations"][1]["name"] = "HatAction".into();
    model["animations"][1]["channels"][0]["target"]["node"] = 1.into();
    folder.write("two.gltf", model.to_string());
    assert_eq!(folder.json("inspect two.gltf")["in_scenes"]["roles"]["walk"], 2);
    for path in crate::paths() {
        let poses = folder.json(&format!("pose two.gltf --clip together --time 2 --path {path}"));
        for node in [0, 1] {
            assert!(
                (crate::number(&poses["samples"][0]["nodes"][node]["position"][1]) - 2.0).abs() < 1e-5,
                "{poses}"
            );
        }
    }
}
