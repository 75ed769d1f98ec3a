//! `--motion` and `--joint-map`.

use serde_json::Value;
use throng::glam::Vec3;

use crate::{Folder, number};

/// Each limb's two ends, as CMU and the built-in character name them, and as Rigify does.
const LIMBS: [[[&str; 2]; 2]; 4] = [
    [["#UpLeg", "#Leg"], ["DEF-thigh.#", "DEF-shin.#"]],
    [["#Leg", "#Foot"], ["DEF-shin.#", "DEF-foot.#"]],
    [["#Arm", "#ForeArm"], ["DEF-upper_arm.#", "DEF-forearm.#"]],
    [["#ForeArm", "#Hand"], ["DEF-forearm.#", "DEF-hand.#"]],
];

fn position(sample: &Value, name: &str) -> Vec3 {
    let node = sample["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap();
    Vec3::from([0, 1, 2].map(|axis| number(&node["position"][axis]) as f32))
}

#[test]
fn a_capture_keeps_each_limbs_direction_on_other_characters() {
    let Some(corpus) = crate::corpus::folder("a_capture_keeps_each_limbs_direction_on_other_characters")
    else {
        return;
    };
    let folder = Folder::new();
    let capture = corpus.join("bvh/cmu_01_01.bvh");
    let times = Vec::from_iter((0..62_u8).map(|step| (f32::from(step) * 0.371).to_string())).join(",");
    let pose = |files: &[&std::ffi::OsStr]| -> Vec<Value> {
        let output = folder.command(&format!("pose --time {times} --json -")).args(files).output().unwrap();
        let mut poses: Value = serde_json::from_str(&crate::texts("pose", &output, 0).0).unwrap();
        serde_json::from_value(poses["samples"].take()).unwrap()
    };
    let captured = pose(&[capture.as_ref()]);
    let mannequin = corpus.join("gltf/characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf");
    for (model, naming) in [("builtin".as_ref(), 0), (mannequin.as_os_str(), 1)] {
        let mut worst = 0.0_f32;
        for (wanted, found) in captured.iter().zip(pose(&[model, "--motion".as_ref(), capture.as_ref()])) {
            for (limb, sides) in LIMBS.iter().flat_map(|limb| [(limb, ["Left", "L"]), (limb, ["Right", "R"])])
            {
                let [wanted, found] = [(wanted, 0), (&found, naming)].map(|(sample, naming)| {
                    let [from, to] =
                        limb[naming].map(|name| position(sample, &name.replace('#', sides[naming])));
                    to - from
                });
                worst = worst.max(wanted.cross(found).length().atan2(wanted.dot(found)).to_degrees());
            }
        }
        println!("{}: a limb is off by {worst:.3} degrees at most", model.display());
        assert!(worst < 10.0);
    }
}

#[test]
fn each_file_of_a_folder_or_a_list_gives_a_clip_of_its_name() {
    let folder = Folder::new();
    let skeleton = "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Yrotation End Site { OFFSET 0 1 0 } }";
    let turn = |degrees: i32| format!("{skeleton}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n{degrees}\n");
    for name in ["moves", "none"] {
        std::fs::create_dir(folder.path().join(name)).unwrap();
    }
    folder.write("moves/Walk.bvh", turn(90));
    folder.write("moves/Idle.BVH", turn(-90));
    folder.write("moves/._Walk.bvh", "not a motion");
    folder.write("moves/notes.txt", "not a motion");
    folder.write("walk.bvh", turn(0));
    folder.write("map.toml", "format = 1\n[motion]\nhips = 'a'\n");
    let names = |motions: &str| {
        let inspected = folder.json(&format!("inspect builtin --joint-map map.toml {motions}"));
        Value::from_iter(inspected["clips"].as_array().unwrap().iter().map(|clip| clip["name"].clone()))
    };
    assert_eq!(names("--motion moves --motion walk.bvh"), serde_json::json!(["Idle", "Walk", "walk.bvh"]));
    assert_eq!(names("--motion walk.bvh"), serde_json::json!(["motion"]));
    let options = "builtin --joint-map map.toml --motion moves";
    for (clip, left) in [("walk", Vec3::NEG_Z), ("idle", Vec3::Z)] {
        let sample = &folder.json(&format!("pose {options} --clip {clip} --time 1"))["samples"][0];
        let across = position(sample, "LeftUpLeg") - position(sample, "RightUpLeg");
        assert!(across.normalize().distance(left) < 1e-4, "{clip}: {across}");
    }
    folder.refuses("inspect builtin --motion none", "none: the folder has no .fbx");
    folder.write("moves/cut.fbx", "Kaydara FBX Binary");
    folder.refuses(&format!("inspect {options}"), "cut.fbx: the FBX file is");
}

#[test]
fn a_map_brings_a_motion_of_unknown_names_and_is_not_overwritten() {
    let folder = Folder::new();
    let text = "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Yrotation End Site { OFFSET 0 1 0 } }";
    folder.write("spin.bvh", format!("{text}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n90\n"));
    folder.write("map.toml", "format = 1\n[motion]\nhips = 'a'\n");
    folder.refuses("pose builtin --motion spin.bvh", "name its bones in a joint map, under [motion]");
    folder.refuses("demo twist --headless --motion spin.bvh --joint-map map.toml", "props of its own");
    let options = "builtin --motion spin.bvh --joint-map map.toml";
    let sample = &folder.json(&format!("pose {options} --time 1"))["samples"][0];
    let across = position(sample, "LeftUpLeg") - position(sample, "RightUpLeg");
    assert!(across.normalize().distance(Vec3::NEG_Z) < 1e-4, "{across}");
    let joints = &folder.json(&format!("inspect {options}"))["joints"];
    assert_eq!(joints[0]["follows"], "a");
    assert!(joints[1]["follows"].is_null());
    for command in ["pose", "inspect", "demo viewer --headless --frames 1 --model"] {
        for input in ["map.toml", "spin.bvh"] {
            folder.refuses(&format!("{command} {options} --json {input}"), "input");
        }
    }
}

#[test]
fn a_motion_on_its_own_body_is_the_same_with_and_without_contacts() {
    let folder = Folder::new();
    let [own, on, off] = ["", "--motion builtin", "--motion builtin --contacts off"].map(|options| {
        position(
            &folder.json(&format!("pose builtin --clip Run --time 0.1 {options}"))["samples"][0],
            "LeftLeg",
        )
    });
    assert!(own.distance(on) < 2e-3 && own.distance(off) < 2e-3, "{own}, {on}, {off}");
}

#[test]
fn inspect_shows_the_bones_and_writes_a_map_that_can_be_edited() {
    let folder = Folder::new();
    let (text, _) = folder.run("inspect builtin --clips Wave --write-joint-map map.toml", 0);
    assert!(text.lines().any(|line| line.split_whitespace().eq(["left_shin", "LeftLeg"])), "{text}");
    let map = folder.read("map.toml");
    assert_eq!(folder.run("inspect builtin --clips Wave --write-joint-map -", 0).0, map);

    folder.write("map.toml", map.replace("left_toe = \"LeftToeBase\"", "left_toe = \"\""));
    let line = "inspect builtin --clips Wave --motion builtin --joint-map map.toml";
    let bones = &folder.json(line)["bones"];
    assert!(bones["character"]["left_toe"].is_null());
    assert_eq!(bones["character"]["right_toe"], "RightToeBase");
    assert_eq!(bones["motion"]["left_toe"], "LeftToeBase");
    folder.refuses(&format!("{line} --write-joint-map map.toml"), "is an input");
}
