//! No output replaces a file of the user's.

use std::fs::{self, File};

use crate::{Folder, has_gpu};

const BENCH: &str = "bench pose --path simd --agents 1 --frames 1 --repeats 1";
const DEMO: &str = "demo grid --headless --agents 1 --frames 1 --size 8x8";
const EFFECT: &str = "[[emitter]]\ncapacity = 9\nrate = 9\nlifetime = 1\n";
const RESULTS: &str = include_str!("stored/results-1.json");

/// Each command with each of its output options. It reads `old.json` if it needs a result file.
fn every_output() -> Vec<String> {
    let commands = [
        ("list", "json"),
        ("doctor", "json"),
        ("inspect builtin --clips Idle", "json write-joint-map"),
        ("pose builtin", "json"),
        ("simulate rain --time 0", "json"),
        ("compare old.json old.json --threshold 5000%", "json markdown"),
        ("report old.json", "html csv markdown"),
        (BENCH, "json html csv markdown trace"),
        (DEMO, "json trace screenshot"),
    ];
    let lines = commands
        .iter()
        .flat_map(|(command, options)| options.split(' ').map(move |option| format!("{command} --{option}")));
    lines.collect()
}

#[test]
fn no_output_replaces_a_file_of_another_kind() {
    let folder = Folder::new();
    folder.write("old.json", RESULTS);
    folder.write_model("model.gltf", "Walk");
    folder.write("motion.bvh", "HIERARCHY\nROOT hips { OFFSET 0 1 0 }\nMOTION\nFrames: 0\nFrame Time: 1\n");
    folder.write("effect.toml", EFFECT);
    folder.write("results.json", RESULTS);
    folder.write("notes.md", "- Machine: my laptop\n");
    folder.write("index.html", "<!doctype html>\n<title>Mine</title>\n");
    for file in
        ["model.gltf", "data.bin", "motion.bvh", "effect.toml", "results.json", "notes.md", "index.html"]
    {
        let path = folder.path().join(file);
        let before = fs::read(&path).unwrap();
        let mut names = vec![file.to_owned()];
        #[cfg(unix)]
        {
            // A screenshot must have this suffix.
            names.push(format!("{file}.png"));
            std::os::unix::fs::symlink(file, folder.path().join(&names[1])).unwrap();
        }
        let writes_results = |line: &String| [BENCH, DEMO].iter().any(|run| *line == format!("{run} --json"));
        for line in every_output().iter().filter(|line| !(file == "results.json" && writes_results(line))) {
            for name in &names {
                folder.refuses(&format!("{line} {name}"), &format!("{name}: is not "));
                assert_eq!(fs::read(&path).unwrap(), before, "{line} {name}");
            }
            if file == "model.gltf" && !line.ends_with("screenshot") {
                for ending in ["/", "/."] {
                    folder.run(&format!("{line} {file}{ending}"), 2);
                    assert_eq!(fs::read(&path).unwrap(), before, "{line} {file}{ending}");
                }
            }
        }
    }
}

#[test]
fn every_output_replaces_an_empty_file_and_then_its_own() {
    let folder = Folder::new();
    folder.write("old.json", RESULTS);
    for line in every_output().iter().filter(|line| !line.ends_with("screenshot") || has_gpu()) {
        folder.write("out.png", "");
        for _ in 0..2 {
            folder.run(&format!("{line} out.png"), 0);
            assert!(folder.path().join("out.png").metadata().unwrap().len() > 0, "{line}");
        }
    }
}

#[test]
fn a_screenshot_replaces_no_texture_that_the_run_reads() {
    let folder = Folder::new();
    let texture = folder.path().join("spark.png");
    image::RgbaImage::new(1, 1).save(&texture).unwrap();
    let before = fs::read(&texture).unwrap();
    folder.write("sparks.toml", format!("{EFFECT}look = {{ texture = 'spark.png' }}"));
    folder.run("simulate sparks.toml", 0);
    if has_gpu() {
        let line = "demo particles --headless --frames 1 --effect sparks.toml --screenshot ./spark.png";
        folder.refuses(line, "is an input");
    }
    assert_eq!(fs::read(&texture).unwrap(), before);
}

#[test]
fn a_read_only_file_is_kept_and_one_file_under_two_names_is_refused() {
    let folder = Folder::new();
    folder.write("kept.json", RESULTS);
    let kept = folder.path().join("kept.json");
    let mut permissions = kept.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&kept, permissions).unwrap();
    folder.refuses(&format!("{BENCH} --json kept.json"), "cannot be written");
    fs::create_dir(folder.path().join("sub")).unwrap();
    folder.refuses(&format!("{BENCH} --json new --csv sub/../new"), "two outputs");
}

#[cfg(unix)]
#[test]
fn a_standard_stream_by_its_name_is_appended_to() {
    let folder = Folder::new();
    let (json, _) = folder.run("list --json -", 0);
    assert_eq!(folder.run("list --json /dev/stdout", 0).0, json);
    folder.refuses(&format!("{BENCH} --json /dev/stdout --csv -"), "two outputs");

    folder.write("log", "earlier\n");
    let log = || File::options().append(true).open(folder.path().join("log")).unwrap();
    assert!(folder.command("list --json /dev/stdout").stdout(log()).output().unwrap().status.success());
    assert!(folder.command("list --json /dev/stderr").stderr(log()).output().unwrap().status.success());
    assert_eq!(folder.read("log"), format!("earlier\n{json}{json}"));
}
