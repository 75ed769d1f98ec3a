//! The result file that `bench` and `demo` write, described in `docs/results.md`.

mod machine;
mod row;

use std::path::Path;

use serde::{Deserialize, Serialize};
use throng::embed::Gpu;
use throng::{Error, Result};

pub use machine::{Adapter, Build, Machine};
pub use row::{Counts, Flag, Key, Percentiles, Row, Settings, describe};

/// The newest format that this version reads, and the one that it writes. Added fields do not raise it.
pub const FORMAT: u64 = 1;

/// Larger than any real result file, and small enough to read.
pub(crate) const MOST_BYTES: u64 = 128 << 20;

/// Everything that one command measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// See [`FORMAT`].
    pub format: u64,
    /// When the run began, in seconds since 1970.
    #[serde(default)]
    pub unix_time: Option<u64>,
    /// Where it ran.
    #[serde(default)]
    pub machine: Machine,
    /// What ran.
    #[serde(default)]
    pub build: Build,
    /// The measurements.
    pub results: Vec<Row>,
    /// What was asked for and not measured.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    /// What `--budget` found.
    #[serde(default)]
    pub budgets: Vec<Budget>,
    /// Whether a signal cut the run short.
    #[serde(default)]
    pub interrupted: bool,
    /// Whether each repeat of a case ran in a process of its own.
    #[serde(default)]
    pub fresh_processes: bool,
}

/// A case that did not run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// Its workload.
    pub workload: String,
    /// Its path.
    pub path: String,
    /// Why not.
    pub reason: String,
}

/// The largest count that fits a frame's budget.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    /// The case; its `count` is the answer, and zero if not even one item fits.
    #[serde(flatten)]
    pub key: Key,
    /// What 99 frames of 100 had to stay within.
    pub budget_ms: f64,
    /// What stopped the search: `time` or `memory`.
    pub limited_by: String,
}

impl Results {
    /// No rows yet, on this machine and with `gpu` if one is in use.
    pub fn new(gpu: Option<&Gpu>) -> Self {
        Self {
            format: FORMAT,
            unix_time: web_time::UNIX_EPOCH.elapsed().ok().map(|time| time.as_secs()),
            machine: Machine::detect(gpu),
            build: Build::current(),
            results: Vec::new(),
            skipped: Vec::new(),
            budgets: Vec::new(),
            interrupted: false,
            fresh_processes: false,
        }
    }

    /// Notes a case that did not run, unless the same has been noted.
    pub fn skip(&mut self, workload: &str, path: throng::Path, reason: impl Into<String>) {
        let skipped = Skipped { workload: workload.into(), path: path.name().into(), reason: reason.into() };
        if !self.skipped.contains(&skipped) {
            self.skipped.push(skipped);
        }
    }

    /// Reads a result file. An error names it.
    pub fn load(path: &Path) -> Result<Self> {
        use std::io::Read;
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::Invalid(format!("cannot be read: {cause}")))
            .and_then(|_| Self::parse(&bytes))
            .map_err(|error| error.in_file(path))
    }

    /// Reads the contents of a result file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Header {
            format: u64,
        }
        if bytes.len() as u64 > MOST_BYTES {
            return Err(Error::Invalid(format!("is larger than the limit of {} MiB", MOST_BYTES >> 20)));
        }
        let (text, encoding) = throng::internal::decode_text(bytes);
        let explain = |cause: serde_json::Error| {
            Error::Invalid(match cause.classify() {
                _ if bytes.trim_ascii().is_empty() => "is empty".into(),
                serde_json::error::Category::Eof => format!("is cut off after {} bytes", bytes.len()),
                _ => format!("is not a result file of throng: {cause}"),
            })
        };
        let Header { format } = serde_json::from_str(&text).map_err(explain)?;
        if format != FORMAT {
            let advice = if format > FORMAT { "; use a newer throng" } else { "" };
            return Err(Error::Invalid(format!(
                "has format {format}, but this version reads {FORMAT}{advice}"
            )));
        }
        encoding?;
        let mut results: Self = serde_json::from_str(&text).map_err(explain)?;
        // A drawn scene that names no shading is from before there was a choice.
        for settings in results.results.iter_mut().map(|row| &mut row.key.settings) {
            if settings.contains_key("size") && settings.contains_key("samples") {
                settings.entry("shading".into()).or_insert("matt".into());
            }
        }
        for row in &results.results {
            let mut times = row
                .samples_ms
                .iter()
                .chain(&row.gpu_samples_ms)
                .flatten()
                .chain(&row.ms.p50)
                .chain(&row.gpu_ms);
            if let Some(time) = times.find(|time| **time < 0.0) {
                return Err(Error::Invalid(format!("{} has the time {time} ms", row.key)));
            }
        }
        Ok(results)
    }
}

/// A CPU that takes 1 ms for 1,000, and a GPU ten times as fast with a start of 0.9 ms.
#[cfg(test)]
pub(crate) fn example_sweep() -> Results {
    use throng::Path;
    let mut results = Results::new(None);
    results.machine.adapter = Some(Adapter::default());
    for count in [100, 900, 1100, 10_000] {
        let cpu = count as f64 / 1000.0;
        for (path, ms) in [(Path::Scalar, cpu * 4.0), (Path::Simd, cpu), (Path::Gpu, 1.0 + cpu / 10.0)] {
            let mut row = Row::new(Key::new("pose", path, 2, count, Settings::new()), vec![vec![ms; 2]; 2]);
            row.bytes = Some(count * 1000);
            if path == Path::Gpu {
                row.gpu_ms = Some(ms - 0.1);
                row.readback_ms = Some(cpu * 2.0);
            }
            results.results.push(row);
        }
    }
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_survive_a_round_trip() {
        let mut results = Results::new(None);
        let key = Key::new("pose", throng::Path::Simd, 2, 100, [("seed".into(), 1.into())].into());
        results.results.push(Row::new(key, vec![vec![1.5, 2.0]]));
        results.skip("pose", throng::Path::Gpu, "no adapter");
        assert_eq!(Results::parse(&serde_json::to_vec(&results).unwrap()).unwrap(), results);
    }

    #[test]
    fn each_kind_of_bad_file_is_named() {
        let message = |text: &str| Results::parse(text.as_bytes()).unwrap_err().to_string();
        assert_eq!(message(" \n"), "is empty");
        assert_eq!(message(r#"{"format": 1, "resu"#), "is cut off after 19 bytes");
        assert!(message(r#"{"format": 2, "results": 7}"#).ends_with("use a newer throng"));
        assert!(message(r#"{"format": 1}"#).contains("missing field `results`"));
        assert!(message("PNG").starts_with("is not a result file"));
        let row = r#"{"workload": "a", "path": "simd", "threads": 1, "count": 1, "samples_ms": [[-1]]}"#;
        assert!(message(&format!(r#"{{"format": 1, "results": [{row}]}}"#)).ends_with("has the time -1 ms"));
    }
}
