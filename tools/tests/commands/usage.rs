//! Bad input, closed pipes and machines that lack something.

use crate::{Folder, texts};

#[test]
fn bad_arguments_get_one_line() {
    let folder = Folder::new();
    folder.write("junk.glb", "not a model");
    for (line, cause) in [
        ("bnech", "'bench'"),
        ("bench --agnts 3", "'--agents'"),
        ("bench psoe", "pose"),
        ("bench pose --agents 1.5", "must be whole"),
        ("bench pose --agents 0", "at least 1"),
        ("bench pose --path simd --agents 10G", "the most that fit is"),
        ("bench pose --threads 0", "from 1 to"),
        ("bench pose --path vector", "scalar, simd, gpu"),
        ("bench skin --skinning dq", "choose from lbs, dqs"),
        ("bench pose --joints 2 --influences 3", "3 influences among 2 joints"),
        ("bench pose --clips Moonwalk", "Moonwalk"),
        ("bench pose --model junk.glb", "junk.glb"),
        ("bench pose --json nowhere/out.json", "cannot be written"),
        ("bench pose --json - --csv -", "two outputs"),
        ("bench pose --adapter no-such-card", "adapter"),
        ("pose", "<FILE>"),
        ("pose missing.glb", "missing.glb"),
        ("pose builtin --time nan", "finite"),
        ("pose builtin --blend Run=2", "from 0 to 1"),
        ("inspect junk.glb --json junk.glb", "would be overwritten"),
    ] {
        folder.refuses(line, cause);
    }
    assert_eq!(folder.read("junk.glb"), "not a model");
}

/// A debug build checks that a command's options are consistent when it parses them.
#[test]
fn every_command_has_consistent_options_and_a_help() {
    let folder = Folder::new();
    let (help, _) = folder.run("--help", 0);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|command| *command != "help").collect();
    assert_eq!(commands.len(), 10, "{help}");
    for command in commands {
        assert!(folder.run(&format!("{command} --help"), 0).0.contains(&format!(" {command} ")), "{command}");
    }
}

#[test]
fn a_failed_run_leaves_earlier_results_alone() {
    let folder = Folder::new();
    let earlier = r#"{"format": 1, "results": []}"#;
    folder.write("out.json", earlier);
    folder.refuses("bench pose --path simd --agents 10G --json out.json", "do not fit");
    assert_eq!(folder.read("out.json"), earlier);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let closed = || std::io::pipe().unwrap().1;
    let bench = "bench pose --path simd --agents 8 --frames 1 --repeats 1";
    for line in
        ["list", "--help", "inspect builtin", "pose builtin --json -", "simulate rain --time 0.1", bench]
    {
        let output = Folder::new().command(line).stdout(closed()).output().unwrap();
        let (_, error) = texts(line, &output, 0);
        assert!(!error.contains("pipe"), "{line}: {error}");
        assert!(!error.contains("error"), "{line}: {error}");
    }
    let refused = Folder::new().command("pose missing.glb").stderr(closed()).status().unwrap();
    assert_eq!(refused.code(), Some(2));
}

#[test]
fn no_agents_and_no_particles_make_a_frame_on_every_path() {
    let folder = Folder::new();
    for path in crate::paths() {
        let line = format!(
            "demo festival --headless --frames 2 --size 64x36 --agents 0 --particles 0 --path {path}"
        );
        let counts = &folder.rows(&line)[0]["counts"];
        assert_eq!(counts["simulated"], 0, "{path}: {counts}");
        assert_eq!(counts["particles"], 0, "{path}: {counts}");
    }
}

#[test]
fn every_scene_is_listed_and_can_be_timed() {
    let (out, _) = Folder::new().run("list", 0);
    for scene in throng_demos::scenes::SCENES {
        assert!(out.lines().any(|line| line.split_whitespace().take(2).eq(["scene", scene.name])), "{out}");
        assert!(throng_bench::workloads::ALL.iter().any(|spec| spec.scene == Some(scene.name)));
    }
}

#[test]
fn without_an_adapter_the_gpu_is_skipped_unless_asked_for() {
    let folder = Folder::new();
    // This back end is not compiled in.
    let run = |line: &str, status| {
        texts(line, &folder.command(line).env("WGPU_BACKEND", "gl").output().unwrap(), status)
    };
    let (out, _) = run("bench pose grid --agents 9 --frames 1 --repeats 1 --json -", 0);
    let results: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!(results["results"].as_array().unwrap().len(), 2);
    assert_eq!(
        results["skipped"][0],
        serde_json::json!({"workload": "pose", "path": "gpu", "reason": "no adapter"})
    );
    assert!(results["machine"]["adapter"].is_null());
    assert!(run("bench pose --path simd,gpu", 2).1.contains("no graphics adapter"));
    assert!(run("doctor", 0).0.contains("driver"));
}

#[test]
#[cfg_attr(feature = "tracy", ignore = "this build has Tracy")]
fn a_plain_build_holds_no_tracy() {
    Folder::new().refuses("bench pose --path simd --wait-for-tracy", "--features tracy");
    let binary = std::fs::read(env!("CARGO_BIN_EXE_throng")).unwrap();
    assert!(!binary.windows(8).any(|bytes| bytes == b"TracyPrf"), "the client's handshake is in the binary");
}
