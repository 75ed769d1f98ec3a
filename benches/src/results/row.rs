//! One measured case.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throng::Path;

use crate::statistics::{self, Estimate, Risks};

/// Repeats whose medians scatter by more than this cannot show a change of the default threshold.
const NOISY: f64 = 0.05;
/// From the first repeat to the last.
const DRIFT: f64 = 0.05;

/// Whatever else shapes a case's work, by name.
pub type Settings = BTreeMap<String, Value>;

/// What makes two rows the same case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    /// A workload's or scene's name.
    pub workload: String,
    /// A path's name.
    pub path: String,
    /// Worker threads.
    pub threads: usize,
    /// Agents, particles, or whatever the workload counts.
    pub count: u64,
    /// The rest.
    #[serde(default)]
    pub settings: Settings,
}

/// Of the frames of all repeats together, in milliseconds. `None` where there were no frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Percentiles {
    pub p50: Option<f64>,
    pub p95: Option<f64>,
    pub p99: Option<f64>,
    pub max: Option<f64>,
}

/// What the last frame did. `None` where that was not measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// Agents whose clocks and movement advanced.
    pub simulated: Option<u64>,
    /// Agents posed.
    pub posed: Option<u64>,
    /// Agents drawn.
    pub drawn: Option<u64>,
    /// Triangles submitted.
    pub triangles: Option<u64>,
    /// Particles alive.
    pub particles: Option<u64>,
    /// Bytes sent to the GPU.
    pub uploaded_bytes: Option<u64>,
    /// Compute dispatches.
    pub dispatches: Option<u64>,
    /// Draw calls.
    pub draws: Option<u64>,
}

/// A reason to doubt a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    /// It ran on a software adapter.
    Software,
    /// The repeats disagree.
    Noisy,
    /// The repeats get steadily slower or faster.
    Drift,
    /// `max_error` is past `error_bound`.
    Wrong,
    /// Something that a later version knows of.
    #[serde(other)]
    Other,
}

/// One measured case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Which case.
    #[serde(flatten)]
    pub key: Key,
    /// What the count is of, as a plural.
    pub items: Option<String>,
    /// A frame's time.
    #[serde(default)]
    pub ms: Percentiles,
    /// The 95% confidence interval of a repeat's median frame.
    pub ci95_ms: Option<[f64; 2]>,
    /// Every timed frame, a list for each repeat.
    pub samples_ms: Vec<Vec<f64>>,
    /// The least that a frame must read and write.
    pub bytes: Option<u64>,
    /// The largest distance from the scalar path's result, over the extent.
    pub max_error: Option<f64>,
    /// The most that `max_error` may be.
    pub error_bound: Option<f64>,
    /// What the last frame did.
    #[serde(default)]
    pub counts: Counts,
    /// Of the final state, in hexadecimal.
    pub state_hash: Option<String>,
    /// The median over frames of the GPU's time in its passes, by timestamps.
    pub gpu_ms: Option<f64>,
    /// That time in every frame that has one, a list for each repeat.
    #[serde(default)]
    pub gpu_samples_ms: Vec<Vec<f64>>,
    /// Sending one frame's input to the GPU, timed alone. `ms` includes this work.
    pub upload_ms: Option<f64>,
    /// Fetching one frame's output from the GPU, timed alone. `ms` does not include this.
    pub readback_ms: Option<f64>,
    /// The mean wall time of each stage of a frame.
    #[serde(default)]
    pub stages_ms: BTreeMap<String, f64>,
    /// The mean time of each of the GPU's passes.
    #[serde(default)]
    pub gpu_passes_ms: BTreeMap<String, f64>,
    /// Figures that only this workload has.
    #[serde(default)]
    pub details: BTreeMap<String, f64>,
    /// Reasons to doubt it.
    #[serde(default)]
    pub flags: Vec<Flag>,
}

impl Key {
    /// A key from its parts.
    pub fn new(workload: &str, path: Path, threads: usize, count: u64, settings: Settings) -> Self {
        Self { workload: workload.into(), path: path.name().into(), threads, count, settings }
    }

    /// Whether it is on `path`.
    pub fn is_on(&self, path: Path) -> bool {
        self.path == path.name()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = crate::units::count(self.count);
        let threads = crate::units::threads(self.threads);
        write!(f, "{} of {count} on {} with {threads}", self.workload, self.path)
    }
}

/// A setting's value as a person would type it.
pub fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(on) => if *on { "on" } else { "off" }.into(),
        Value::Array(items) => items.iter().map(describe).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

impl Flag {
    /// As in the file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Software => "software",
            Self::Noisy => "noisy",
            Self::Drift => "drift",
            Self::Wrong => "wrong",
            Self::Other => "other",
        }
    }
}

impl Row {
    /// A row with all that follows from its frames' times.
    pub fn new(key: Key, samples_ms: Vec<Vec<f64>>) -> Self {
        let all = statistics::sorted(samples_ms.iter().flatten().copied());
        let [p95, p99, max] = [0.95, 0.99, 1.0].map(|share| statistics::percentile(&all, share));
        let medians = statistics::log_medians(&samples_ms);
        let level = Estimate::of(&medians);
        let slope = Estimate::slope(&medians);
        let repeats = medians.len() as f64;
        let drifts = slope.is_some_and(|slope| {
            slope.mean.abs() * (repeats - 1.0) > DRIFT && slope.p_value() < statistics::SIGNIFICANCE
        });
        let scatters = level.is_some_and(|level| (level.variance * repeats).sqrt() > NOISY);
        Self {
            key,
            ms: Percentiles { p50: statistics::median(&all), p95, p99, max },
            ci95_ms: level.map(|level| level.interval(Risks::among(1)).map(f64::exp)),
            samples_ms,
            flags: drifts.then_some(Flag::Drift).or(scatters.then_some(Flag::Noisy)).into_iter().collect(),
            ..Self::default()
        }
    }

    /// The repeats of one case as one row. What was checked and counted is the first's.
    pub fn of_repeats(repeats: Vec<Self>) -> Option<Self> {
        let all = |samples: fn(&Self) -> &Vec<Vec<f64>>| {
            repeats.iter().flat_map(samples).cloned().collect::<Vec<_>>()
        };
        let timed = Self::new(Key::default(), all(|row| &row.samples_ms));
        let gpu_samples_ms = all(|row| &row.gpu_samples_ms);
        let stages_ms = mean_parts(repeats.iter().map(|row| (&row.stages_ms, &row.samples_ms)));
        let gpu_passes_ms = mean_parts(repeats.iter().map(|row| (&row.gpu_passes_ms, &row.gpu_samples_ms)));
        let first = repeats.into_iter().next()?;
        Some(Self {
            ms: timed.ms,
            ci95_ms: timed.ci95_ms,
            samples_ms: timed.samples_ms,
            gpu_ms: statistics::median(&gpu_samples_ms.concat()),
            gpu_samples_ms,
            stages_ms,
            gpu_passes_ms,
            flags: [timed.flags, first.flags].concat(),
            ..first
        })
    }

    /// Bytes a second; on the GPU by its timestamps, where there are any.
    pub fn rate(&self) -> Option<f64> {
        Some(self.bytes? as f64 / self.gpu_ms.or(self.p50())? * 1e3)
            .filter(|rate| rate.is_finite() && *rate > 0.0)
    }

    /// The median frame, also of a file that gives only samples.
    pub fn p50(&self) -> Option<f64> {
        self.ms.p50.or_else(|| statistics::median(&self.samples_ms.concat()))
    }

    /// Whether it carries `flag`.
    pub fn is(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }
}

/// The mean times of a frame's parts, from their means in several repeats and the frames of those.
fn mean_parts<'a>(
    repeats: impl Iterator<Item = (&'a BTreeMap<String, f64>, &'a Vec<Vec<f64>>)>,
) -> BTreeMap<String, f64> {
    let mut sums: BTreeMap<String, f64> = BTreeMap::new();
    let mut all_frames = 0.0;
    for (means, samples) in repeats {
        let frames = samples.iter().map(Vec::len).sum::<usize>() as f64;
        all_frames += frames;
        for (name, ms) in means {
            *sums.entry(name.clone()).or_default() += ms * frames;
        }
    }
    sums.into_iter().map(|(name, ms)| (name, ms / all_frames)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_merge_by_their_frames_and_keep_the_first_one_s_check() {
        let repeat = |frames: Vec<f64>| Row {
            stages_ms: [("pose".into(), frames[0])].into(),
            gpu_samples_ms: vec![vec![frames[0] / 2.0; frames.len()]],
            ..Row::new(Key::default(), vec![frames])
        };
        let first = Row { max_error: Some(1.0), flags: vec![Flag::Wrong], ..repeat(vec![2.0; 3]) };
        let row = Row::of_repeats(vec![first, repeat(vec![10.0])]).unwrap();
        assert_eq!(row.samples_ms, [vec![2.0; 3], vec![10.0]]);
        assert_eq!(row.stages_ms["pose"], 4.0);
        assert_eq!(row.gpu_ms, Some(1.0));
        assert_eq!(row.max_error, Some(1.0));
        assert_eq!(row.flags, [Flag::Noisy, Flag::Wrong]);
    }

    #[test]
    fn scatter_and_drift_are_flagged() {
        let flags = |medians: [f64; 5]| Row::new(Key::default(), medians.map(|ms| vec![ms; 3]).into()).flags;
        assert_eq!(flags([10.0, 10.1, 9.9, 10.05, 10.0]), []);
        assert_eq!(flags([10.0, 12.0, 9.0, 11.5, 10.0]), [Flag::Noisy]);
        assert_eq!(flags([10.0, 10.2, 10.5, 10.7, 11.0]), [Flag::Drift]);
    }

    #[test]
    fn the_interval_comes_from_repeats_and_not_from_frames() {
        let row = Row::new(Key::default(), vec![vec![9.0; 1000], vec![10.0; 1000], vec![11.0; 1000]]);
        let [low, high] = row.ci95_ms.unwrap();
        assert!((7.7..7.8).contains(&low), "{low} {high}");
        assert!((12.7..12.9).contains(&high), "{low} {high}");
        assert_eq!(Row::new(Key::default(), vec![vec![1.0, 2.0]]).ci95_ms, None);
    }
}
