//! Runs without a window.

use crate::{has_adapter, picture, row, succeeded, throng};

/// A back end that is not built in, so that no adapter is found.
const NO_BACKEND: (&str, &str) = ("WGPU_BACKEND", "gl");

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_it_saves_a_picture_and_replaces_no_file() {
    if !has_adapter() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("throng.png"), "mine").unwrap();
    let (out, err) = succeeded(throng(folder.path(), "").output().unwrap());
    assert!(out.contains("festival"), "{out}{err}");
    assert!(err.contains("runs off screen"), "{out}{err}");
    assert!(err.contains("throng-2.png"), "{out}{err}");
    assert_eq!(picture(&folder.path().join("throng-2.png")).size, [1280, 720]);
    assert_eq!(std::fs::read(folder.path().join("throng.png")).unwrap(), b"mine");
}

#[test]
fn without_an_adapter_it_simulates_and_says_how_to_get_one() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments| throng(folder.path(), arguments).envs([NO_BACKEND]).output().unwrap();
    let output = run("demo festival --frames 3 --agents 40 --particles 2k --json -");
    assert!(String::from_utf8_lossy(&output.stderr).contains("driver"));
    let row = row(output);
    assert_eq!(
        ["simulated", "posed", "drawn"].map(|count| row["counts"][count].as_u64().unwrap()),
        [40, 40, 0]
    );
    assert!(row["counts"]["particles"].as_u64().unwrap().abs_diff(2000) < 100, "{row}");
    assert_eq!(row["samples_ms"][0].as_array().unwrap().len(), 3);
    for needs_one in ["demo grid --path gpu", "demo grid --screenshot a.png"] {
        assert_eq!(run(needs_one).status.code(), Some(2));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_state_depends_on_the_seed_and_not_on_the_threads() {
    let folder = tempfile::tempdir().unwrap();
    let hash = |threads: u32, seed: u32| {
        let arguments = format!(
            "demo festival --frames 4 --agents 5k --particles 100k --json - --threads {threads} --seed {seed}"
        );
        row(throng(folder.path(), &arguments).envs([NO_BACKEND]).output().unwrap())["state_hash"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let one = hash(1, 1);
    assert_eq!(hash(2, 1), one);
    assert_eq!(hash(5, 1), one);
    assert_ne!(hash(1, 2), one);
}

#[test]
fn a_bad_option_or_file_gets_one_line_and_status_two() {
    if !has_adapter() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cut.glb"), b"glTF\x02\0\0").unwrap();
    let cases = [
        ("gird", "the nearest are grid"),
        ("grid --agents lots", "expected a count"),
        ("grid --agents 10G", "the most that fit is"),
        ("particles --particles 10G", "the most that fit is"),
        ("grid --particles 5", "has no particles"),
        ("grid --size 0x5", "above zero"),
        ("grid --size 99999x5", "a picture cannot be 99999x5"),
        ("grid --lod maybe", "expected on or off"),
        ("grid --clips Wlak", "choose from Idle, Walk"),
        ("grid --model missing.glb", "missing.glb: "),
        ("grid --model cut.glb", "cut.glb: "),
        ("grid --model cut.glb --json cut.glb", "would be overwritten"),
        ("grid --path gpu --skin-in cpu", "read its matrices back"),
        ("grid --adapter no-such-card", "no adapter's name contains"),
        ("grid --screenshot a.jpg", "must end in .png"),
        ("grid --screenshot missing/a.png", "cannot be written"),
    ];
    for (arguments, cause) in cases {
        let output =
            throng(folder.path(), &format!("demo {arguments} --headless --frames 1")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}: {message}");
        assert_eq!(message.lines().count(), 1, "{arguments}: {message}");
        assert!(message.contains(cause), "{arguments}: {message}");
        assert!(output.stdout.is_empty(), "{arguments}: {message}");
    }
}

#[test]
fn a_models_buffer_is_in_its_hash_and_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let model = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]}"#;
    std::fs::write(folder.path().join("a.gltf"), model).unwrap();
    let run = |arguments: &str| throng(folder.path(), arguments).envs([NO_BACKEND]).output().unwrap();
    let [first, second] = [0x3e, 0x3f].map(|byte| {
        std::fs::write(folder.path().join("a.bin"), [byte; 36]).unwrap();
        row(run("--model a.gltf --frames 1 --json -"))["settings"]["model_hash"].take()
    });
    assert!(first.is_string());
    assert!(first != second);
    for command in ["demo grid --model", "bench pose --model", "pose", "inspect"] {
        assert_eq!(run(&format!("{command} a.gltf --json a.bin")).status.code(), Some(2), "{command}");
    }
    assert_eq!(std::fs::read(folder.path().join("a.bin")).unwrap(), [0x3f; 36]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_frames() {
    if !has_adapter() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let [few, many] = [10, 70].map(|frames| {
        let arguments =
            format!("demo festival --headless --size 32x18 --agents 20 --particles 500 --frames {frames}");
        let mut child =
            throng(folder.path(), &arguments).stdout(std::process::Stdio::null()).spawn().unwrap();
        let mut peak_kb = 0;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let peak = status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
            peak_kb = peak.unwrap_or(peak_kb);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success());
        peak_kb
    });
    // Lavapipe 22 leaks over ten megabytes in each of these frames if it is given uniforms.
    assert!(few > 10_000 && many < few + 100_000, "{few} kB and then {many} kB");
}
