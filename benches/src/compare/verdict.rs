//! What is compared, and the rule that turns an interval into a verdict.

use serde::Serialize;

use crate::results::{Key, Row};
use crate::statistics;

/// A figure of one repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The median frame
    P50,
    /// The 99th percentile of the frames
    P99,
    /// The median of a frame's time on the GPU
    Gpu,
}

impl Metric {
    /// As `--metric` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::P50 => "p50",
            Self::P99 => "p99",
            Self::Gpu => "gpu",
        }
    }

    /// As a sentence calls it.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::P50 => "median frame",
            Self::P99 => "99th percentile",
            Self::Gpu => "GPU time",
        }
    }

    /// The logarithm of its value in each of a row's repeats.
    pub(super) fn levels(self, row: &Row) -> Vec<f64> {
        match self {
            Self::P50 => statistics::log_medians(&row.samples_ms),
            Self::P99 => {
                let tail =
                    |frames: &Vec<f64>| statistics::percentile(&statistics::sorted(frames.clone()), 0.99);
                row.samples_ms.iter().filter_map(tail).map(statistics::log_time).collect()
            }
            Self::Gpu if !row.gpu_samples_ms.is_empty() => statistics::log_medians(&row.gpu_samples_ms),
            // A file that gives one GPU time for all repeats is taken to scatter as its frames do.
            Self::Gpu => {
                let frames = Self::P50.levels(row);
                let Some((gpu_ms, mean)) = row.gpu_ms.zip(statistics::mean(&frames)) else {
                    return Vec::new();
                };
                frames.iter().map(|level| level - mean + statistics::log_time(gpu_ms)).collect()
            }
        }
    }
}

/// What a comparison asks.
#[derive(Clone, Debug)]
pub struct Criteria {
    /// The largest slowdown that passes, as a share.
    pub threshold: f64,
    /// Each is judged for every case that has it.
    pub metrics: Vec<Metric>,
}

impl Default for Criteria {
    fn default() -> Self {
        Self { threshold: 0.05, metrics: vec![Metric::P50, Metric::Gpu] }
    }
}

/// What became of one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The whole interval is above no change, and the estimate is past the threshold.
    Slower,
    /// The whole interval is below the threshold.
    NotSlower,
    /// The whole interval is below no change, and the estimate is past the threshold the other way.
    Faster,
    /// None of those.
    Undecided,
    /// The new row's error is past its bound.
    Wrong,
    /// Only the old side has it.
    Missing,
    /// Only the new side has it.
    New,
}

impl Verdict {
    /// As the table shows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Slower => "slower",
            Self::NotSlower => "not slower",
            Self::Faster => "faster",
            Self::Undecided => "undecided",
            Self::Wrong => "wrong",
            Self::Missing => "missing",
            Self::New => "new",
        }
    }
}

/// One metric of one case.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The case.
    #[serde(flatten)]
    pub key: Key,
    /// What was compared.
    pub metric: Metric,
    /// Its typical value over the old side's repeats.
    pub old_ms: Option<f64>,
    /// The same of the new.
    pub new_ms: Option<f64>,
    /// New over old, less one.
    pub change: Option<f64>,
    /// Its 95% confidence interval, whose lower end is widened for the number of changes.
    pub ci95: Option<[f64; 2]>,
    /// How many repeats the side with fewer has.
    pub repeats: usize,
    /// The judgement.
    pub verdict: Verdict,
    /// What would decide it, if it is undecided.
    pub advice: Option<String>,
}

impl Change {
    /// One that is not judged yet, from the logarithms of the sides' times.
    pub(super) fn new(key: &Key, metric: Metric, old: Option<f64>, new: Option<f64>) -> Self {
        Self {
            key: key.clone(),
            metric,
            old_ms: old.map(f64::exp),
            new_ms: new.map(f64::exp),
            change: old.zip(new).map(|(old, new)| (new - old).exp_m1()),
            ci95: None,
            repeats: 0,
            verdict: Verdict::Undecided,
            advice: None,
        }
    }

    pub(super) fn is_in_common(&self) -> bool {
        !matches!(self.verdict, Verdict::Missing | Verdict::New)
    }

    /// Gives it the verdict of an interval of logarithms.
    pub(super) fn judge(&mut self, interval: Option<[f64; 2]>, threshold: f64) {
        self.ci95 = interval.map(|ends| ends.map(f64::exp_m1));
        self.verdict = match self.change.zip(self.ci95) {
            Some((change, [low, _])) if low > 0.0 && change > threshold => Verdict::Slower,
            Some((change, [_, high])) if high < 0.0 && change < -threshold => Verdict::Faster,
            Some((_, [_, high])) if high < threshold => Verdict::NotSlower,
            _ => Verdict::Undecided,
        };
    }

    /// Says what would decide it. `effort` words the need for so many times the repeats.
    pub(super) fn advise(&mut self, threshold: f64, effort: impl FnOnce(f64) -> String) {
        /// Past this many times the repeats, the estimate is too near the threshold for more to help.
        const HOPELESS: f64 = 100.0;
        let Some((change, [low, high])) = self.change.zip(self.ci95) else { return };
        let [estimate, limit] = [change, threshold].map(f64::ln_1p);
        // An interval narrows with the root of the repeats, and its nearer end must pass a line.
        let excess = if change > threshold {
            (estimate - low.ln_1p()) / estimate
        } else {
            (high.ln_1p() - estimate) / (limit - estimate)
        };
        let looser = format!("a --threshold of {:.0}%", (high * 100.0).floor() + 1.0);
        self.advice = Some(if excess * excess < HOPELESS {
            format!("{} should decide it, and so would {looser}", effort(excess * excess))
        } else {
            format!("more repeats will hardly decide it, but a quieter machine might, and {looser} would")
        });
    }

    /// Says so if only one side has the metric, which is then the GPU's time.
    pub(super) fn note_lone_side(&mut self) {
        if self.old_ms.is_some() != self.new_ms.is_some() {
            let side = if self.old_ms.is_some() { "new" } else { "old" };
            self.advice = Some(format!(
                "the {side} side has no GPU time; use an adapter with timestamps, or judge --metric p50 alone"
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_needs_the_whole_interval() {
        for (change, interval, verdict) in [
            (0.06, [0.001, 0.5], Verdict::Slower),
            (0.77, [-0.001, 2.0], Verdict::Undecided),
            (0.04, [0.03, 0.051], Verdict::Undecided),
            (0.02, [-0.39, 0.74], Verdict::Undecided),
            (0.04, [0.03, 0.049], Verdict::NotSlower),
            (-0.2, [-0.4, 0.01], Verdict::NotSlower),
            (-0.2, [-0.4, -0.01], Verdict::Faster),
        ] {
            let mut judged = Change::new(&Key::default(), Metric::P50, Some(0.0), Some(f64::ln_1p(change)));
            judged.judge(Some(interval.map(f64::ln_1p)), 0.05);
            assert_eq!(judged.verdict, verdict, "{change} in {interval:?}");
        }
    }
}
