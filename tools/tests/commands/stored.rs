//! Files as users have stored them, which every later version must open whole. Those in `stored/` are
//! never edited: a new format gets a new file beside the old.

use serde_json::Value;
use throng::glam::DVec3;
use throng_bench::results::Results;

use crate::{Folder, number};

#[test]
fn an_effect_of_format_1_plays_as_it_did() {
    let folder = Folder::new();
    folder.write("effect.toml", include_str!("stored/effect-1.toml"));
    let state = folder.json("simulate effect.toml --time 1.5");
    let played = [
        ("rockets", 10, [0.506, 1.905, 0.045]),
        ("stars", 76, [0.989, 1.288, -0.482]),
        ("hail", 41, [0.221, 0.738, 0.023]),
        ("splashes", 56, [0.469, 0.283, 0.036]),
        ("bricks", 6, [0.0, 0.875, 0.875]),
        ("trail", 10, [0.53, 0.829, 0.091]),
    ];
    for (index, (name, alive, middle)) in played.into_iter().enumerate() {
        let emitter = &state["emitters"][index];
        let particles = emitter["particles"].as_array().unwrap();
        assert_eq!(emitter["name"], name, "{name}: {}", particles.len());
        assert_eq!(particles.len(), alive, "{name}: {}", particles.len());
        let position =
            |particle: &Value| DVec3::from([0, 1, 2].map(|axis| number(&particle["position"][axis])));
        let mean = particles.iter().map(position).sum::<DVec3>() / alive as f64;
        assert!(mean.distance(middle.into()) < 2e-3, "{name}: {mean}");
    }
}

#[test]
fn a_scenario_of_format_1_has_its_groups_walk_round_its_map() {
    let folder = Folder::new();
    folder.write("scenario.toml", include_str!("stored/scenario-1.toml"));
    folder.write("rooms.map", crate::scenarios::ROOMS);
    let state = folder.json("simulate scenario.toml --time 25");
    let [visitors, latecomers, guard] =
        [0, 1, 2].map(|group| state["groups"][group]["agents"].as_array().unwrap());
    assert_eq!([visitors.len(), latecomers.len(), guard.len()], [6, 3, 1]);
    assert!(
        visitors.iter().all(|agent| agent["arrived_at"].is_number() && number(&agent["walked"]) > 9.0),
        "{visitors:?}"
    );
    assert!(latecomers.iter().all(|agent| agent["walked"] == 0.0) && number(&guard[0]["walked"]) > 1.0);
}

#[test]
fn a_joint_map_of_format_1_pairs_the_same_joints() {
    let folder = Folder::new();
    folder.write("map.toml", include_str!("stored/joints-1.toml"));
    let head = "JOINT b { OFFSET 0 1 0 CHANNELS 1 Yrotation End Site { OFFSET 0 1 0 } }";
    let skeleton = format!("HIERARCHY ROOT a {{ OFFSET 0 0 0 CHANNELS 1 Yrotation {head} }}");
    folder.write("spin.bvh", format!("{skeleton}\nMOTION\nFrames: 2\nFrame Time: 1\n0 0\n90 10\n"));
    let report = folder.json("inspect builtin --motion spin.bvh --joint-map map.toml");
    let joints = report["joints"].as_array().unwrap().iter();
    let pairs =
        Vec::from_iter(joints.filter_map(|joint| joint["name"].as_str().zip(joint["follows"].as_str())));
    assert_eq!(pairs, [("Hips", "a"), ("Head", "b")]);
}

/// Panics unless all of `stored` is in `read`, which may have more fields.
fn assert_kept(stored: &Value, read: &Value, path: &str) {
    match stored {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| assert_kept(field, &read[key], &format!("{path}.{key}")));
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| assert_kept(item, &read[index], path));
        }
        _ => assert_eq!(stored, read, "{path}"),
    }
}

#[test]
fn a_drawn_scene_that_names_no_shading_was_matt() {
    let mut stored: Value = serde_json::from_str(include_str!("stored/results-1.json")).unwrap();
    stored["results"][0]["settings"] = serde_json::json!({ "size": "1280x720", "samples": 1 });
    let rows = Results::parse(stored.to_string().as_bytes()).unwrap().results;
    assert_eq!(rows[0].key.settings["shading"], "matt");
    assert!(!rows[1].key.settings.contains_key("shading"));
}

#[test]
fn results_of_format_1_lose_nothing_and_can_be_compared() {
    let folder = Folder::new();
    let text = include_str!("stored/results-1.json");
    let read = serde_json::to_value(Results::parse(text.as_bytes()).unwrap()).unwrap();
    assert_kept(&serde_json::from_str(text).unwrap(), &read, "results");
    folder.write("old.json", text);
    // Two scattered repeats of each row decide nothing, but every row must find its partner.
    assert!(folder.run("compare old.json old.json", 3).0.contains("Undecided: 3 undecided,"));
    folder.run("bench pose --path scalar --agents 10 --threads 2 --frames 2 --repeats 2 --json new.json", 0);
    let compared = folder.command("compare old.json new.json --json -").output().unwrap();
    let first = &serde_json::from_slice::<Value>(&compared.stdout).unwrap()["changes"][0];
    assert!(first["change"].is_number(), "{first}");
    folder.run("report old.json --html page.html", 0);
    assert!(folder.read("page.html").contains("llvmpipe"));
}
