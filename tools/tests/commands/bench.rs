//! `bench`: what it measures, and how it accounts for it.

use std::time::Instant;

use serde_json::Value;

use crate::{Folder, has_gpu, has_timestamps, number, paths};

const ONCE: &str = "--frames 2 --repeats 1 --warm-up 1";

fn frames(row: &Value) -> Vec<f64> {
    row["samples_ms"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|repeat| repeat.as_array().unwrap())
        .map(number)
        .collect()
}

#[test]
fn a_row_has_the_shape_that_scripts_rely_on() {
    let results = Folder::new()
        .json("bench pose --path simd --agents 1.1k --threads 1 --frames 3 --repeats 2 --clips run,0");
    assert_eq!(results["format"], 1);
    assert!(number(&results["machine"]["cores"]) >= 1.0);
    assert!(results["build"]["rustc"].as_str().unwrap().starts_with("rustc"));
    let row = &results["results"][0];
    assert_eq!([&row["workload"], &row["path"]], ["pose", "simd"]);
    assert_eq!([&row["threads"], &row["count"], &row["counts"]["posed"]], [1, 1100, 1100]);
    assert_eq!(row["settings"]["clips"], serde_json::json!(["Run", "Idle"]));
    assert_eq!((row["samples_ms"].as_array().unwrap().len(), frames(row).len()), (2, 6));
    assert_eq!(number(&row["ms"]["max"]), frames(row).into_iter().fold(0.0, f64::max));
    assert!((1e-9..1e-5).contains(&number(&row["max_error"])));
    assert!(number(&row["bytes"]) > 1100.0 * 48.0);
    assert!(row["gpu_ms"].is_null());
}

#[test]
fn every_kernel_s_state_depends_on_the_seed_and_not_on_the_threads() {
    let folder = Folder::new();
    for spec in throng_bench::workloads::ALL.iter().filter(|spec| spec.scene.is_none()) {
        let line = format!(
            "bench {} --{} {} --path simd {ONCE}",
            spec.name,
            spec.items.name(),
            spec.check_count * 3
        );
        let rows = folder.rows(&format!("{line} --threads 1,2,5"));
        let hash = &rows[0]["state_hash"];
        assert!(hash.is_string(), "{line}");
        let variant = &rows[0]["settings"]["variant"];
        let alike = rows.iter().filter(|row| row["settings"]["variant"] == *variant);
        assert_eq!(Vec::from_iter(alike.map(|row| &row["state_hash"])), [hash; 3], "{line}");
        assert_ne!(folder.rows(&format!("{line} --seed 2"))[0]["state_hash"], *hash, "{line}");
    }
}

#[test]
fn a_generated_rig_is_swept_and_right_on_every_path() {
    // 300 joints are more than a workgroup holds, which takes another route through the shader.
    let line = format!("bench fk --joints 1,300 --vertices 600 --layers 1,4 --agents 9 {ONCE}");
    let rows = Folder::new().rows(&line);
    assert_eq!(rows.len(), if has_gpu() { 12 } else { 8 });
    let bytes = |joints: u64| {
        rows.iter().find(|row| row["settings"]["joints"] == joints).map(|row| number(&row["bytes"]))
    };
    assert_eq!(
        [bytes(1), bytes(300)],
        [1.0, 300.0].map(|joints| Some(9.0 * (joints * (16.0 + 48.0) + 12.0)))
    );
}

#[test]
fn stages_add_up_to_the_frame_and_frames_fit_in_the_wall_time() {
    for path in paths() {
        // Another program can take the core between two zones, which only ever lowers the share. So one
        // undisturbed run shows that the zones cover the frame.
        let covered = (0..10).any(|_| share_in_stages(path) >= 0.9);
        assert!(covered, "on {path}, over a tenth of the frame is in no stage");
    }
}

/// Times `pose` with its stages apart, checks what holds under any load, and returns the stages' share of the frame.
fn share_in_stages(path: &str) -> f64 {
    let start = Instant::now();
    let row = &Folder::new()
        .rows(&format!("bench pose --staged --path {path} --agents 300 --frames 4 --repeats 2"))[0];
    let wall_ms = start.elapsed().as_secs_f64() * 1e3;
    let total_ms: f64 = frames(row).iter().sum();
    assert!(total_ms < wall_ms, "{row}");
    if path != "gpu" || has_timestamps() {
        let parts = if path == "gpu" { &row["gpu_passes_ms"] } else { &row["stages_ms"] };
        for stage in ["sample", "blend", "fk"] {
            assert!(number(&parts[stage]) > 0.0, "{stage} in {row}");
        }
    }
    let stages_ms: f64 = row["stages_ms"].as_object().unwrap().values().map(number).sum();
    let share = stages_ms / (total_ms / 8.0);
    assert!(share <= 1.0, "{row}");
    share
}

#[test]
fn every_kernel_accounts_for_its_wait_on_the_gpu() {
    if !has_gpu() {
        return;
    }
    let kernels =
        throng_bench::workloads::ALL.iter().filter(|spec| spec.scene.is_none() && spec.variants.is_empty());
    let names: Vec<_> = kernels.map(|spec| spec.name).collect();
    let rows = Folder::new().rows(&format!(
        "bench {} --path gpu --agents 3 --particles 30 --words 9 --cells 99 {ONCE}",
        names.join(" ")
    ));
    assert_eq!(rows.len(), names.len());
    for row in rows {
        assert!(row["stages_ms"]["wait for GPU"].is_number(), "{row}");
    }
}

#[test]
fn a_scene_is_swept_and_what_makes_no_sense_is_skipped() {
    if !has_gpu() {
        return;
    }
    let folder = Folder::new();
    let line = format!("bench grid --agents 6 --size 64x36 --shadows off {ONCE}");
    let results = folder.json(&format!("{line} --path simd,gpu --lod on,off --skin-in vertex,cpu"));
    let rows = results["results"].as_array().unwrap();
    assert_eq!(rows.len(), 6);
    assert!(rows.iter().all(|row| row["counts"]["drawn"] == 6));
    let triangles = |lod: bool| {
        number(&rows.iter().find(|row| row["settings"]["lod"] == lod).unwrap()["counts"]["triangles"])
    };
    assert!(triangles(true) < triangles(false));
    assert!(results["skipped"][0]["reason"].as_str().unwrap().contains("read its matrices back"));
    folder.refuses(&format!("{line} --path gpu --skin-in cpu"), "read its matrices back");
}

#[test]
fn a_kernel_s_gpu_time_survives_a_scene_in_the_same_run() {
    if !has_timestamps() {
        return;
    }
    let rows = Folder::new()
        .rows(&format!("bench grid bandwidth --path gpu --agents 1 --size 8x8 --words 8M {ONCE}"));
    // No memory moves 64 MB at 100 TB/s, and no software adapter at 100 GB/s.
    let software = rows[1]["flags"].as_array().unwrap().contains(&"software".into());
    let least_ms = if software { 0.64 } else { 0.00064 };
    assert!(number(&rows[1]["gpu_ms"]) > least_ms, "{}", rows[1]);
}

#[test]
fn a_setting_with_many_digits_is_the_same_in_every_repeat() {
    let folder = Folder::new();
    folder.write_model("model.gltf", "Walk");
    let line = "bench grid --model model.gltf --height 1.82 --agents 2 --size 8x8 --frames 1 --repeats 2";
    if has_gpu() {
        assert_eq!(frames(&folder.rows(&format!("{line} --path simd"))[0]).len(), 2);
    }
}

#[test]
fn a_staged_scene_draws_the_same_picture() {
    if !has_gpu() {
        return;
    }
    let folder = Folder::new();
    for path in ["simd", "gpu"] {
        let [fused, staged] = ["", "--staged"].map(|staged| {
            let line =
                format!("demo crowd --headless --agents 300 --size 160x90 --frames 2 --path {path} {staged}");
            let row = &folder.rows(&format!("{line} --screenshot p.png"))[0];
            assert!(path == "gpu" || staged.is_empty() == row["stages_ms"]["blend"].is_null(), "{row}");
            image::open(folder.path().join("p.png")).unwrap().into_rgb8().into_raw()
        });
        assert!(fused.iter().zip(&staged).filter(|(a, b)| a.abs_diff(**b) > 8).count() < 10, "{path}");
    }
}

#[test]
fn a_trace_holds_batches_on_named_threads_and_passes_inside_their_frames() {
    let folder = Folder::new();
    let rows = folder.rows("bench pose --agents 500 --threads 2 --frames 3 --repeats 1 --trace t.json");
    let trace: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let named = |name: &'static str| events.iter().filter(move |event| event["name"] == name);
    let batch = named("pose batch").next().unwrap();
    let thread = named("thread_name").find(|event| event["tid"] == batch["tid"]).unwrap();
    assert!(thread["args"]["name"].as_str().unwrap().starts_with("worker"));
    assert_eq!(named("frame").count(), 5 * rows.len());
    if has_timestamps() {
        let passes: Vec<_> = named("pose").filter(|event| event["cat"] == "gpu").collect();
        assert_eq!(passes.len(), 5);
        assert!(named("uploaded bytes").any(|event| number(&event["args"]["value"]) > 0.0));
        for (pass, (encode, next)) in passes.iter().zip(named("encode").zip(named("encode").skip(1))) {
            assert!(number(&encode["ts"]) < number(&pass["ts"]));
            assert!(number(&pass["ts"]) + number(&pass["dur"]) < number(&next["ts"]));
        }
    }
}

#[test]
fn a_budget_s_answer_has_a_row_that_meets_it() {
    let results = Folder::new().json("bench pose --path simd --threads 1 --budget 20ms --frames 3");
    let budget = &results["budgets"][0];
    let row = &results["results"][0];
    // A hundred agents take well under a millisecond.
    assert!(number(&budget["count"]) >= 100.0, "{results}");
    assert_eq!(budget["count"], row["count"], "{results}");
    assert!(number(&row["ms"]["p99"]) <= 20.0, "{results}");
}

/// Starts an endless bench under `wrapper`, and sends it each of `signals` once it is timing frames.
#[cfg(target_os = "linux")]
fn assert_rows_survive(wrapper: Option<&str>, signals: &[&str], status: i32) {
    use std::process::{Command, Stdio};
    let folder = Folder::new();
    let line = "bench pose --path simd --joints 4 --vertices 3 --agents 100 --frames 1G --json out.json";
    // The tests themselves may run under `nohup`, whose ignoring of SIGHUP a child would inherit.
    let mut command = Command::new("env");
    command.arg("--default-signal=HUP").args(wrapper);
    command.arg(env!("CARGO_BIN_EXE_throng")).args(line.split(' ')).current_dir(folder.path());
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let ticks = || -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        assert_ne!(stat.split(' ').nth(2), Some("Z"), "it has ended by itself");
        stat.split(' ').nth(13).unwrap().parse().unwrap()
    };
    for (signal, nth) in signals.iter().zip(1..) {
        // Half a second of its own processor time is well into the frames, however busy the machine is.
        while ticks() < 50 * nth {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    }
    assert!(crate::texts(line, &child.wait_with_output().unwrap(), status).1.contains("interrupted"));
    let results: Value = serde_json::from_str(&folder.read("out.json")).unwrap();
    assert_eq!(results["interrupted"], true);
    assert!(!frames(&results["results"][0]).is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_keeps_what_was_measured() {
    assert_rows_survive(None, &["INT"], 130);
    assert_rows_survive(None, &["TERM"], 143);
    assert_rows_survive(None, &["HUP"], 129);
    assert_rows_survive(Some("nohup"), &["HUP", "TERM"], 143);
}
