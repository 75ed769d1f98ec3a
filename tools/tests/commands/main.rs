//! The commands that draw no window, run as a user runs them.

mod audit;
mod bench;
mod corpus;
mod docs;
mod encodings;
mod models;
mod motion;
mod mutation;
mod outputs;
mod pedestrians;
mod recording;
mod reports;
mod scenarios;
mod simulate;
mod stored;
mod usage;
mod versus;

use std::process::{Command, Output};
use std::sync::OnceLock;

use serde_json::Value;
use tempfile::TempDir;
use throng::embed::wgpu::Features;

/// An empty folder to run `throng` in.
struct Folder {
    temporary: TempDir,
}

impl Folder {
    fn new() -> Self {
        Self { temporary: tempfile::tempdir().unwrap() }
    }

    fn path(&self) -> &std::path::Path {
        self.temporary.path()
    }

    /// `line` is split at spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        command.args(line.split_whitespace()).current_dir(self.path());
        command
    }

    /// Standard output and standard error, after checking the exit status.
    fn run(&self, line: &str, status: i32) -> (String, String) {
        texts(line, &self.command(line).output().unwrap(), status)
    }

    /// All of standard output, as JSON.
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json -"), 0).0).unwrap()
    }

    fn rows(&self, line: &str) -> Vec<Value> {
        self.json(line)["results"].as_array().unwrap().clone()
    }

    /// Checks that the command prints nothing but one line of error, which holds `cause`.
    fn refuses(&self, line: &str, cause: &str) {
        let (out, error) = self.run(line, 2);
        assert!(out.is_empty(), "{line}: {out}{error}");
        assert_eq!(error.lines().count(), 1, "{line}: {out}{error}");
        assert!(error.starts_with("error: "), "{line}: {error}");
        assert!(error.contains(cause), "{line}: {error}");
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(file), contents).unwrap();
    }

    /// Writes `file`: a triangle whose node rests at x = 1. The clip `name` takes it from y = 0 to 2 in
    /// two seconds, and the clip "Still" holds it at the origin.
    fn write_model(&self, file: &str, name: &str) {
        let floats: [f32; 17] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 2., 0., 0., 0., 0., 2., 0.];
        self.write("data.bin", floats.map(f32::to_le_bytes).concat());
        let accessor = |first: usize, count: usize, kind: &str| serde_json::json!({"bufferView": 0, "byteOffset": 4 * first, "componentType": 5126, "count": count, "type": kind});
        let clip = |name: &str, input: usize| {
            let channel = serde_json::json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
            serde_json::json!({"name": name, "channels": [channel], "samplers": [{"input": input, "output": input + 1}]})
        };
        let model = serde_json::json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "body", "mesh": 0, "translation": [1, 0, 0]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "animations": [clip(name, 1), clip("Still", 3)],
            "accessors": [
                accessor(0, 3, "VEC3"), accessor(9, 2, "SCALAR"), accessor(11, 2, "VEC3"),
                accessor(0, 1, "SCALAR"), accessor(0, 1, "VEC3"),
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 68}],
            "buffers": [{"uri": "data.bin", "byteLength": 68}],
        });
        self.write(file, model.to_string());
    }
}

fn texts(line: &str, output: &Output, status: i32) -> (String, String) {
    let [out, error] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert_eq!(output.status.code(), Some(status), "{line}\n{out}{error}");
    (out, error)
}

/// The adapter's features. Without an adapter, the test says that it is skipped.
fn gpu_features() -> Option<Features> {
    static FOUND: OnceLock<Features> = OnceLock::new();
    if FOUND.get().is_none() {
        let gpu = throng::test_support::test_gpu(&Default::default())?;
        FOUND.get_or_init(|| gpu.adapter.features());
    }
    FOUND.get().copied()
}

fn has_gpu() -> bool {
    gpu_features().is_some()
}

fn has_timestamps() -> bool {
    gpu_features().is_some_and(|features| features.contains(Features::TIMESTAMP_QUERY))
}

fn paths() -> &'static [&'static str] {
    if has_gpu() { &["scalar", "simd", "gpu"] } else { &["scalar", "simd"] }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}
