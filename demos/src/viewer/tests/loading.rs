use super::*;
use crate::content::model::Model;
use crate::scenes::SCENES;

const TRIANGLE: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAvwAAAAAAAAAAAAAAPwAAAAAAAAAAAAAAAAAAwD8AAAAA"}]}"#;

const SPARKS: &str = "[[emitter]]\ncapacity = 500\nrate = 300\nlifetime = 1\nvelocity = [0, 3, 0]";

/// A person who leans over.
fn capture() -> String {
    let chain = |joints: &[(String, [i32; 3])], end: &str| {
        let open = |(name, [x, y, z]): &(String, [i32; 3])| {
            format!("JOINT {name} {{ OFFSET {x} {y} {z} CHANNELS 0\n")
        };
        String::from_iter(joints.iter().map(open)) + end + &" }".repeat(joints.len()) + "\n"
    };
    let limbs = |parts: [(&str, [i32; 3]); 3]| {
        let side = |(side, sign): (&str, i32)| {
            chain(
                &parts.map(|(part, [x, y, z])| (format!("{side}{part}"), [x * sign, y, z])),
                "End Site { OFFSET 0 0 8 }",
            )
        };
        [("Left", 1), ("Right", -1)].map(side).concat()
    };
    let legs = limbs([("UpLeg", [10, 0, 0]), ("Leg", [0, -45, 0]), ("Foot", [0, -45, 0])]);
    let arms = limbs([("Arm", [20, 30, 0]), ("ForeArm", [30, 0, 0]), ("Hand", [25, 0, 0])]);
    let head = chain(&[("Head".into(), [0, 45, 0])], "End Site { OFFSET 0 20 0 }");
    let spine = chain(&[("Spine".into(), [0, 15, 0])], &(arms + &head));
    format!(
        "HIERARCHY\nROOT Hips {{ OFFSET 0 95 0 CHANNELS 1 Xrotation\n{legs}{spine}}}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n30\n"
    )
}

/// Returns whether the scene was replaced.
fn drop_file(viewer: &mut Viewer, folder: &tempfile::TempDir, name: &str, text: &str) -> bool {
    let file = folder.path().join(name);
    std::fs::write(&file, text).unwrap();
    viewer.loader.request(LoadRequest::File(file));
    finish_loading(viewer)
}

fn pick(viewer: &mut Viewer, scene: &str) {
    viewer.loader.request(LoadRequest::Scene(scenes::find(scene).unwrap()));
    assert!(finish_loading(viewer), "{}", messages(viewer));
}

fn shown(viewer: &Viewer) -> (&str, Vec<&str>) {
    (viewer.scene.info.name, viewer.options.models.iter().map(|model| &*model.name).collect())
}

#[test]
fn a_dropped_model_takes_the_crowds_place_and_follows_into_the_scenes_that_take_one() {
    let Some(mut viewer) = viewer("grid", |options| options.render.lod = false) else { return };
    let folder = tempfile::tempdir().unwrap();
    viewer.controls.agents = 7;
    assert!(drop_file(&mut viewer, &folder, "sail.gltf", TRIANGLE), "{}", messages(&viewer));
    assert_eq!(shown(&viewer), ("grid", vec!["sail.gltf"]));
    assert_eq!(viewer.figures.counts.simulated, 7);
    assert!((1..=7).contains(&viewer.figures.counts.triangles));
    pick(&mut viewer, "morph");
    assert_eq!(shown(&viewer), ("morph", vec![]));
    assert!(drop_file(&mut viewer, &folder, "other.gltf", TRIANGLE));
    assert_eq!(shown(&viewer), ("viewer", vec!["other.gltf"]));
    pick(&mut viewer, "grid");
    assert_eq!(shown(&viewer), ("grid", vec!["other.gltf"]));
    viewer.loader.request(LoadRequest::BuiltInModel);
    assert!(finish_loading(&mut viewer));
    assert_eq!(shown(&viewer), ("grid", vec![]));
}

#[test]
fn a_dropped_motion_is_played_by_the_users_model_or_else_by_its_own_skeleton() {
    let person = |options: &mut SceneOptions| options.models = vec![Model::open(None).unwrap()];
    let Some(mut viewer) = viewer("grid", person) else { return };
    let folder = tempfile::tempdir().unwrap();
    assert!(drop_file(&mut viewer, &folder, "bow.bvh", &capture()), "{}", messages(&viewer));
    assert_eq!(shown(&viewer), ("viewer", vec!["builtin with bow.bvh"]), "{}", messages(&viewer));

    assert!(drop_file(&mut viewer, &folder, "sail.gltf", TRIANGLE));
    assert!(drop_file(&mut viewer, &folder, "bow.bvh", &capture()));
    assert_eq!(shown(&viewer), ("viewer", vec!["bow.bvh"]));
    assert!(unread_messages(&mut viewer).contains("shown on its own skeleton"));
    pick(&mut viewer, "grid");
    assert_eq!(shown(&viewer), ("grid", vec!["sail.gltf"]));
}

#[test]
fn a_dropped_folder_gives_a_clip_for_each_motion() {
    let Some(mut viewer) = viewer("grid", |_| {}) else { return };
    let folder = tempfile::tempdir().unwrap();
    for name in ["nod.bvh", "bow.bvh"] {
        std::fs::write(folder.path().join(name), capture()).unwrap();
    }
    viewer.loader.request(LoadRequest::File(folder.path().into()));
    assert!(finish_loading(&mut viewer), "{}", messages(&viewer));
    assert_eq!(shown(&viewer), ("viewer", vec!["builtin with 2 clips"]), "{}", messages(&viewer));
    assert_eq!(viewer.scene.clips, ["bow", "nod"]);
}

#[test]
fn a_dropped_effect_plays_at_its_own_count_and_is_watched() {
    let Some(mut viewer) = viewer("morph", |_| {}) else { return };
    let folder = tempfile::tempdir().unwrap();
    viewer.controls.particle_path = Path::Simd;
    assert!(drop_file(&mut viewer, &folder, "sparks.TOML", SPARKS), "{}", messages(&viewer));
    assert_eq!(viewer.scene.info.name, "particles");
    assert_eq!(viewer.controls.particles, 300);
    assert_eq!(viewer.figures.counts.particles, 300);
    for (text, complains) in [("rate = ", true), (SPARKS, false)] {
        std::fs::write(folder.path().join("sparks.TOML"), text).unwrap();
        viewer.watch_effect();
        assert_eq!(messages(&viewer).contains("error: "), complains);
    }
}

#[test]
fn a_bad_file_shows_its_error_and_the_scene_goes_on() {
    let Some(mut viewer) = viewer("grid", |options| options.agents = Some(3)) else { return };
    let folder = tempfile::tempdir().unwrap();
    let mut alone = super::viewer("grid", |options| options.agents = Some(3)).unwrap();
    for (name, text) in [
        ("cut.gltf", &TRIANGLE[..200]),
        ("cut.bvh", &capture()[..300]),
        ("typo.toml", &SPARKS.replace("rate", "rait")),
        ("notes.txt", "milk, eggs"),
        ("empty.glb", ""),
    ] {
        assert!(!drop_file(&mut viewer, &folder, name, text), "{name}");
        let error = viewer.notices.current().last().unwrap();
        assert_eq!(error.severity, Severity::Error, "{error}");
        assert!(error.text.contains(name), "{error}");
        frame(&mut alone, STEP);
    }
    for missing in [folder.path().join("gone.glb"), folder.path().into()] {
        viewer.loader.request(LoadRequest::File(missing.clone()));
        assert!(!finish_loading(&mut viewer));
        assert!(messages(&viewer).contains(missing.to_str().unwrap()));
        frame(&mut alone, STEP);
    }
    assert_eq!(still(&mut viewer), still(&mut alone));
    // Nothing of them is remembered.
    pick(&mut viewer, "particles");
    assert_eq!(&viewer.options.effect, &None);
    assert_eq!(messages(&viewer), String::new());
}

#[test]
fn every_scene_can_be_picked_and_keeps_the_controls() {
    let Some(mut viewer) = viewer("morph", |_| {}) else { return };
    let controls = &mut viewer.controls;
    controls.crowd_path = Path::Gpu;
    controls.cull = false;
    controls.views = DebugViews { skeletons: true, levels: true, bounds: true, paths: true };
    for info in SCENES {
        pick(&mut viewer, info.name);
        let scene = &viewer.scene;
        assert_eq!(scene.info.name, info.name);
        assert_eq!(scene.simulation.settings().crowd_path, Path::Gpu);
        let mut colored = scene.render;
        colored.show_levels = true;
        assert!(!scene.render.cull);
        assert_eq!(scene.render, colored);
        assert_eq!(viewer.controls.agents, info.agents.map_or(0, |[_, software]| software), "{}", info.name);
    }
}

#[test]
fn a_dropped_scenario_reloads_when_it_is_saved_and_a_click_sends_its_group() {
    let Some(mut viewer) = viewer("morph", |_| {}) else { return };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pair.toml");
    let group = |x: i32| format!("[[group]]\ncount = 1\narea = [{x}, 0, {x}, 0]\n");
    let save = |viewer: &mut Viewer, text: String| {
        std::fs::write(&file, format!("[camera]\ndistance = 6\n{text}")).unwrap();
        viewer.watched -= super::super::WATCH_PERIOD;
        viewer.update().unwrap();
    };
    save(&mut viewer, group(0));
    viewer.loader.request(LoadRequest::File(file.clone()));
    let mut agents = Vec::new();
    for text in ["count = ".to_owned(), group(0) + &group(3), String::new()] {
        while viewer.loader.busy_with().is_some() {
            viewer.update().unwrap();
        }
        agents.push(viewer.scene.agents);
        if !text.is_empty() {
            save(&mut viewer, text);
        }
    }
    assert_eq!(agents, [1, 1, 2]);

    let middle = throng::glam::Vec2::from(viewer.canvas.size().map(|side| side as f32 / 2.0));
    viewer.click(middle, false);
    (0..2).for_each(|_| viewer.warm_up().unwrap());
    assert!(viewer.title().contains("at 0.0, 0.0: 0.00 m/s"), "{}", viewer.title());
    viewer.click(middle * throng::glam::Vec2::new(1.0, 1.8), true);
    viewer.scene.step(9.0).unwrap();
    assert!(
        viewer.title().contains("at 0.0, 1.") && viewer.title().contains("arrived"),
        "{}",
        viewer.title()
    );
}
