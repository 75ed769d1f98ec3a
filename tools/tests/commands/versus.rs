//! `versus`, with scripts for programs, so that no verdict depends on this machine's speed.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::{Folder, number};

/// Writes a program that logs its arguments and then runs `script`.
fn write_program(folder: &Folder, name: &str, script: &str) {
    // A shell writes it: a file that this process had open while another test forked would be too busy to run.
    folder.write("source", format!("#!/bin/sh\necho {name} \"$@\" >> calls\n{script}\n"));
    let copied = std::process::Command::new("cp").args(["source", name]).current_dir(folder.path()).status();
    assert!(copied.unwrap().success());
    std::fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// A script that prints one row, with these fields besides.
fn printing(ms: f64, fields: Value) -> String {
    let mut row = json!({"workload": "pose", "path": "gpu", "threads": 1, "count": 9, "samples_ms": [[ms]]});
    row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    format!("echo '{}'", json!({"format": 1, "results": [row]}))
}

#[test]
fn the_programs_run_in_balanced_order_until_the_row_is_decided() {
    let folder = Folder::new();
    write_program(&folder, "old", &printing(10.0, json!({})));
    write_program(&folder, "new", &printing(12.0, json!({})));
    let (out, progress) = folder.run("versus old new pose --threshold 10% --own-option=1 --json - -x", 1);
    assert!(progress.contains("first pair"), "{progress}");
    let change = &serde_json::from_str::<Value>(&out).unwrap()["changes"][0];
    assert_eq!(change["verdict"], "slower");
    assert!((number(&change["change"]) - 0.2).abs() < 1e-9, "{change}");

    let calls = folder.read("calls");
    assert!(calls.starts_with("old bench pose --own-option=1 -x --repeats 1 --json -\n"), "{calls}");
    let order: Vec<&str> = calls.lines().map(|line| &line[..3]).collect();
    assert_eq!(order.len() as f64, 2.0 * number(&change["repeats"]));
    assert!(order.len() <= 24, "{calls}");
    assert!(order.chunks(4).all(|block| block == ["old", "new", "new", "old"]), "{calls}");
}

#[test]
fn each_verdict_has_its_exit_status() {
    let folder = Folder::new();
    write_program(&folder, "old", &printing(10.0, json!({"gpu_ms": 2.0})));
    for (script, options, status, words) in [
        (printing(10.1, json!({"gpu_ms": 2.0})), "", 0, "Passed: 2 not slower"),
        (printing(10.0, json!({"gpu_ms": 6.0})), "", 1, "Failed: 1 not slower, 1 slower"),
        (printing(10.0, json!({"gpu_ms": 6.0})), "--metric p50", 0, "Passed: 1 not slower"),
        (printing(10.0, json!({})), "", 3, "the new side has no GPU time"),
        (printing(10.0, json!({"gpu_ms": 2.0})), "--time 0.001s", 3, "it needs a --time of about"),
        (printing(10.0, json!({"flags": ["wrong"]})) + "; exit 1", "", 1, "Failed: 1 wrong"),
        (printing(10.0, json!({"count": 8})), "", 1, "no rows in common"),
    ] {
        write_program(&folder, "new", &script);
        let (out, _) = folder.run(&format!("versus {options} old new"), status);
        assert!(out.contains(words), "{script}: {out}");
        assert_eq!(out.contains("Passed"), status == 0, "{out}");
    }
}

#[test]
fn a_program_that_fails_is_named_and_the_pairs_before_are_kept() {
    let folder = Folder::new();
    let good = printing(10.0, json!({}));
    write_program(&folder, "good", &good);
    write_program(&folder, "tiring", &format!("[ $(wc -l < calls) -lt 6 ] || exit 7\n{good}"));
    write_program(&folder, "chatty", "echo hello");
    for (line, cause) in [
        ("good tiring --json kept.json", "tiring: ended with exit status: 7"),
        ("good chatty", "chatty: its standard output is not a result file"),
        ("good ./absent", "absent: cannot be started"),
        (&format!("good {} psoe", env!("CARGO_BIN_EXE_throng")), "the nearest are pose"),
    ] {
        let (_, error) = folder.run(&format!("versus {line}"), 2);
        assert!(error.lines().last().unwrap().contains(cause), "{error}");
    }
    assert!(folder.read("kept.json").contains(r#""conclusion":"undecided""#));
    folder.refuses("versus a.json b.json", "`compare` takes result files");
    folder.refuses("versus good good --repeats=3", "versus takes no --repeats");
    folder.refuses("versus good good --time", "--time");
    folder.refuses("versus good good --markdown good", "would be overwritten");
}

#[test]
fn a_signal_ends_a_program_that_hangs_and_keeps_the_pairs_before() {
    let folder = Folder::new();
    let hanging = "[ $(wc -l < calls) -lt 5 ] || { kill -TERM $PPID; exec sleep 600; }";
    write_program(&folder, "side", &format!("{hanging}\n{}", printing(10.0, json!({}))));
    assert!(folder.run("versus side side", 143).0.contains("Undecided: 1 undecided"));
}

#[test]
fn the_real_program_pairs_with_itself() {
    let line = "pose --path simd --joints 2 --vertices 3 --agents 8 --frames 2 --time 0.001s --json -";
    let (out, _) = Folder::new().run(&format!("versus {0} {0} {line}", env!("CARGO_BIN_EXE_throng")), 3);
    let change = &serde_json::from_str::<Value>(&out).unwrap()["changes"][0];
    assert_eq!(change["workload"], "pose");
    assert_eq!(change["repeats"], 2);
}
