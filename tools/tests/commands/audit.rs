//! Every workload does the work that its row names: its count, its settings and its bytes.

use std::cmp::Ordering;

use throng::embed::SkinIn;
use throng::{Path, Skinning};
use throng_bench::resources::Resources;
use throng_bench::results::{Flag, Row};
use throng_bench::run::{self, Method, Observer, Sweep};
use throng_bench::workload::{Axis, Items, Spec};
use throng_bench::workloads;
use throng_demos::scene::{Scene, SceneOptions, View};

use crate::{Folder, has_gpu};

fn resources(clips: &[&str]) -> Resources {
    Resources::new(Vec::new(), clips.iter().map(ToString::to_string).collect(), Default::default()).unwrap()
}

fn kernels() -> impl Iterator<Item = &'static Spec> {
    workloads::ALL.iter().copied().filter(|spec| spec.scene.is_none())
}

/// One workload on `simd`, at `count` of whatever it counts.
fn sweep(spec: &'static Spec, count: u64) -> Sweep {
    let mut sweep = Sweep { workloads: vec![spec], paths: vec![Path::Simd], seed: 1, ..Sweep::default() };
    match spec.items {
        Items::Agents => sweep.agents.push(count),
        Items::Particles => sweep.particles.push(count),
        Items::Words => sweep.words.push(count),
        Items::Cells => sweep.cells.push(count),
    }
    sweep
}

fn rows(sweep: &Sweep, resources: &Resources) -> Vec<Row> {
    let method = Method { frames: Some(1), repeats: 1, warm_up: 0 };
    let run = run::measure(sweep.plan(resources).unwrap(), resources, method, None, &Observer::none());
    assert_eq!(run.failure, None);
    assert!(!run.results.results.iter().any(|row| row.is(Flag::Wrong)), "{:?}", run.results.results);
    run.results.results
}

/// The least bytes for one item of a kernel, on a rig of 5 joints and 16 vertices with two layers.
fn bytes_each(name: &str, row: &Row) -> Option<f64> {
    let layer = 2.0 + 4.0 + 4.0;
    let matrices = 5.0 * 48.0;
    // Each joint turns, and the root also moves.
    let local_pose = 5.0 * 16.0 + 12.0;
    Some(match name {
        "pose" | "animate" => 2.0 * layer + matrices,
        "pose-mixed" => row.details["mean_layers"] * layer + matrices,
        "sample" => 2.0 * (layer + local_pose),
        "blend" => 3.0 * local_pose,
        "fk" => local_pose + matrices,
        "ik" => local_pose + matrices + row.details["goals"] * 7.0 * 4.0,
        "skin-packed" => matrices + 16.0 * 12.0,
        "skin" | "skin-dqs" => matrices + 16.0 * 24.0,
        // One matrix, and two more that hold the weights of the targets.
        "morph" => 3.0 * 48.0 + 3456.0 * 24.0,
        "particles" | "particles-curl" | "particles-formula" | "particles-attractor" | "emitters" => 48.0,
        "steer" => (2 * size_of::<throng::internal::Body>() + size_of::<throng::internal::Intent>()) as f64,
        "layout" => 2.0 * 24.0 + 16.0,
        "flow" => 12.0,
        "sort" => 16.0,
        "bandwidth" => 8.0,
        "arithmetic" | "one-shots" | "rain" => return None,
        _ => panic!("the audit does not know the bytes of {name}"),
    })
}

#[test]
fn every_kernel_runs_its_exact_count_and_moves_its_bytes() {
    let resources = resources(&[]);
    for spec in kernels() {
        // No multiple of the emitters, a lane group or a batch.
        let first = if spec.items == Items::Agents { 21 } else { 5001 };
        let [fewer, more] = [first, first + 1].map(|count| {
            let sweep = Sweep { joints: vec![5], vertices: vec![16], ..sweep(spec, count) };
            let row = rows(&sweep, &resources).remove(0);
            assert_eq!(row.key.count, count, "{}", spec.name);
            match spec.items {
                Items::Agents => assert_eq!(row.counts.simulated, Some(count), "{}", spec.name),
                Items::Particles => assert_eq!(row.counts.particles, Some(count), "{}", spec.name),
                Items::Words | Items::Cells => {}
            }
            let bytes = bytes_each(spec.name, &row).map(|each| (each * count as f64).round() as u64);
            assert_eq!(row.bytes, bytes, "{}", spec.name);
            row
        });
        assert_ne!(fewer.state_hash, more.state_hash, "{}: one more item left no trace", spec.name);
    }
}

/// An option, and a change that gives it two values.
type Variation = (&'static str, fn(&mut Sweep));

const VARIATIONS: [Variation; 23] = [
    ("--joints", |sweep| sweep.joints = vec![5, 9]),
    ("--vertices", |sweep| sweep.vertices = vec![64, 128]),
    ("--influences", |sweep| sweep.influences = vec![1, 3]),
    ("--layers", |sweep| sweep.layers = vec![1, 3]),
    ("--skinning", |sweep| sweep.skinning = vec![Skinning::default(), Skinning::DualQuaternion]),
    ("--lod", |sweep| sweep.lod = vec![true, false]),
    ("--cull", |sweep| sweep.cull = vec![true, false]),
    ("--shadows", |sweep| sweep.shadows = vec![true, false]),
    ("--resident", |sweep| sweep.resident = vec![true, false]),
    ("--view", |sweep| sweep.views = vec![View::Ground, View::Air]),
    ("--raster", |sweep| sweep.rasters = vec![Default::default(), throng::embed::Raster::Hardware]),
    ("--occlusion", |sweep| sweep.occlusion = vec![Default::default(), throng::embed::Occlusion::Off]),
    ("--skin-in", |sweep| sweep.skin_in = vec![SkinIn::Vertex, SkinIn::Compute]),
    ("--size", |sweep| sweep.sizes = vec![[8, 8], [16, 16]]),
    ("--torches", |sweep| sweep.torches = vec![0, 2]),
    ("--shading", |sweep| sweep.shading = vec![throng::embed::Shading::Matt, throng::embed::Shading::Pbr]),
    ("--shading-lod", |sweep| sweep.shading_lod = vec![true, false]),
    ("--blending", |sweep| sweep.blending = vec![true, false]),
    ("--lights", |sweep| sweep.lights = vec![true, false]),
    ("--cascades", |sweep| sweep.cascades = vec![1, 2]),
    ("--bloom", |sweep| sweep.bloom = vec![true, false]),
    ("--tone-map", |sweep| sweep.tone_map = vec![true, false]),
    ("--effect", |sweep| sweep.effects = vec!["rain".into(), "embers".into()]),
];

#[test]
fn an_option_changes_the_row_or_is_said_to_have_no_effect() {
    let resources = resources(&[]);
    let draws = has_gpu();
    for spec in workloads::ALL.iter().copied().filter(|spec| draws || spec.scene.is_none()) {
        let usual = sweep(spec, 9).plan(&resources).unwrap().cases.len();
        for (option, vary) in VARIATIONS {
            let mut sweep = sweep(spec, 9);
            vary(&mut sweep);
            let plan = sweep.plan(&resources).unwrap();
            let warnings = sweep.unused_options(&plan, &resources);
            if plan.cases.len() == usual {
                assert_eq!(warnings, [format!("{option} has no effect on {}", spec.name)]);
                continue;
            }
            assert_eq!(warnings, [""; 0], "{} {option}", spec.name);
            if spec.scene.is_none() {
                let [first, second] = &rows(&sweep, &resources)[..] else { panic!("{} {option}", spec.name) };
                assert_ne!(first.key.settings, second.key.settings, "{} {option}", spec.name);
                // A pose does not depend on the mesh, though its error is measured there.
                let is_of_the_mesh =
                    ["--vertices", "--influences"].contains(&option) && !spec.name.starts_with("skin");
                let traces = [first, second].map(|row| (&row.state_hash, row.bytes));
                assert!(is_of_the_mesh || traces[0] != traces[1], "{} {option}", spec.name);
            }
        }
    }
}

#[test]
fn a_kernel_plays_the_clips_that_it_lists() {
    let [walking, idling] = [["Walk", "Run"], ["Idle", "Wave"]].map(|clips| resources(&clips));
    for spec in kernels() {
        let sweep = sweep(spec, 9);
        let [first, second] = [&walking, &idling].map(|resources| rows(&sweep, resources).remove(0));
        let warnings = sweep.unused_options(&sweep.plan(&idling).unwrap(), &idling);
        let is_used = warnings.is_empty();
        assert_eq!(first.state_hash != second.state_hash, is_used, "{}: {warnings:?}", spec.name);
        assert_eq!(first.key.settings != second.key.settings, is_used, "{}", spec.name);
    }
}

#[test]
fn a_model_with_too_few_clips_gets_a_warning() {
    let folder = Folder::new();
    folder.write_model("two.gltf", "Walk");
    let line = "bench pose --path simd --agents 9 --frames 1 --repeats 1";
    let warnings = |options: &str| folder.run(&format!("{line} --model two.gltf {options}"), 0).1;
    assert!(!warnings("").contains("layers"), "the clip without a role fills in for a run");
    assert!(warnings("--layers 3").contains("plays 3 layers from only 2 of two.gltf's clips"));
    assert!(warnings("--layers 1 --clips 0,1").contains("the last of --clips has no effect on pose"));

    let mut model: serde_json::Value = serde_json::from_str(&folder.read("two.gltf")).unwrap();
    model["animations"] = serde_json::json!([]);
    folder.write("none.gltf", model.to_string());
    let (out, warnings) = folder.run(&format!("{line} --model none.gltf --json -"), 0);
    assert!(warnings.contains("none.gltf has no clips, so pose times its rest pose"), "{warnings}");
    assert!(out.contains(r#""clips":[]"#), "{out}");
}

#[test]
fn every_scene_holds_its_count_and_uses_the_options_that_its_workload_claims() {
    for spec in workloads::ALL.iter() {
        let Some(name) = spec.scene else { continue };
        let info = throng_demos::scenes::find(name).unwrap();
        let mut options = SceneOptions {
            agents: Some(23),
            particles: Some(5001),
            skinning: Skinning::DualQuaternion,
            ..SceneOptions::default()
        };
        options.settings.particle_path = Path::Simd;
        let scene = Scene::new(info, &options).unwrap();
        if spec.items == Items::Agents {
            // These have scenery that is made of agents, of which `bench` warns.
            let has_scenery = ["path", "orrery", "reach"].contains(&name);
            let expected = if has_scenery { Ordering::Greater } else { Ordering::Equal };
            assert_eq!(scene.simulation.agent_count().cmp(&23), expected, "{name}");
        } else {
            let alive = scene.simulation.particle_tally().alive;
            assert!((4950..=5050).contains(&alive), "{name}: {alive}");
        }
        let residents = scene.world.query::<&throng::Resident>().iter().count();
        assert_eq!(residents > 0 && spec.items == Items::Agents, spec.uses(Axis::Resident), "{name}");
        let mut characters = scene.simulation.characters();
        let is_dual = characters.any(|(_, character)| character.skinning() == Skinning::DualQuaternion);
        // The scene `twist` shows every way of skinning, whatever is asked.
        assert_eq!(is_dual && name != "twist", spec.uses(Axis::Skinning), "{name}");
    }
}
