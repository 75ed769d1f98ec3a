//! What got faster or slower between two result files.

#[cfg(test)]
mod tests;
mod warnings;

use serde::Serialize;

use self::warnings::warnings;
use crate::report::{KEY_HEADINGS, key_cells};
use crate::results::{Flag, Key, Results, Row};
use crate::statistics::{self, Estimate};
use crate::table::{Table, markdown_list};
use crate::units::time;

/// A lone repeat is cut into so many stretches, which stand in for repeats.
const STRETCHES: usize = 5;

/// What became of one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Within the threshold.
    Same,
    /// Past the threshold, but no more than noise could explain.
    Unclear,
    /// Significantly, and by more than the threshold.
    Faster,
    /// Likewise.
    Slower,
    /// The new row's error is past its bound.
    Wrong,
    /// Only the old file has it.
    Missing,
    /// Only the new file has it.
    New,
}

/// One case in both files, or in one.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The case.
    #[serde(flatten)]
    pub key: Key,
    /// The geometric mean of the old repeats' medians.
    pub old_ms: Option<f64>,
    /// The same of the new.
    pub new_ms: Option<f64>,
    /// New over old, less one.
    pub change: Option<f64>,
    /// Its 95% confidence interval.
    pub ci95: Option<[f64; 2]>,
    /// By Welch's test.
    pub p_value: Option<f64>,
    /// The judgement.
    pub verdict: Verdict,
}

/// Two result files, side by side.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Of this report.
    pub format: u32,
    /// The least change that counts, as a share.
    pub threshold: f64,
    /// Whether some cases are in common, and none is slower, wrong or missing.
    pub passed: bool,
    /// The old file's cases, then those that are new.
    pub changes: Vec<Change>,
    /// Why the files may not be comparable.
    pub warnings: Vec<String>,
}

/// The logarithms of the medians of all repeats of a case, also where a file has it in several rows.
fn levels(results: &Results, key: &Key) -> Vec<f64> {
    let rows = results.results.iter().filter(|row| row.key == *key);
    let repeats: Vec<_> = rows.flat_map(|row| &row.samples_ms).filter(|frames| !frames.is_empty()).collect();
    match repeats[..] {
        [frames] => statistics::log_medians(frames.chunks(frames.len().div_ceil(STRETCHES))),
        _ => statistics::log_medians(repeats),
    }
}

impl Comparison {
    /// Pairs the rows, and judges each pair from its samples.
    pub fn new(old: &Results, new: &Results, threshold: f64) -> Self {
        let mut changes: Vec<Change> = Vec::new();
        for Row { key, .. } in old.results.iter().chain(&new.results) {
            if changes.iter().any(|change| change.key == *key) {
                continue;
            }
            let before = levels(old, key);
            let after = levels(new, key);
            let ms = |levels: &[f64]| {
                (!levels.is_empty()).then(|| (levels.iter().sum::<f64>() / levels.len() as f64).exp())
            };
            let old_ms = ms(&before);
            let new_ms = ms(&after);
            let difference =
                Estimate::of(&after).zip(Estimate::of(&before)).map(|(after, before)| after.minus(before));
            let change = new_ms.zip(old_ms).map(|(new, old)| new / old - 1.0);
            let verdict = match change {
                _ if new.results.iter().any(|row| row.key == *key && row.is(Flag::Wrong)) => Verdict::Wrong,
                None if new_ms.is_none() => Verdict::Missing,
                None => Verdict::New,
                Some(change) if change.abs() <= threshold => Verdict::Same,
                Some(_) => Verdict::Unclear,
            };
            let ci95 = difference.map(|difference| difference.interval().map(f64::exp_m1));
            changes.push(Change {
                key: key.clone(),
                old_ms,
                new_ms,
                change,
                ci95,
                p_value: difference.map(Estimate::p_value),
                verdict,
            });
        }
        let significant = statistics::significant_up_to(changes.iter().filter_map(|change| change.p_value));
        for change in changes.iter_mut().filter(|change| change.verdict == Verdict::Unclear) {
            if change.p_value.zip(significant).is_some_and(|(p, most)| p <= most) {
                change.verdict = if change.change > Some(0.0) { Verdict::Slower } else { Verdict::Faster };
            }
        }
        let failed =
            |change: &Change| matches!(change.verdict, Verdict::Slower | Verdict::Wrong | Verdict::Missing);
        let passed = changes.iter().any(|change| change.change.is_some()) && !changes.iter().any(failed);
        let warnings = warnings(old, new, &changes);
        Self { format: 1, threshold, passed, changes, warnings }
    }

    /// A line for each case.
    pub fn table(&self) -> Table {
        let mut table =
            Table::new(&[&KEY_HEADINGS[..], &["old", "new", "change", "95% CI", "verdict"]].concat());
        let percent = |share: f64| format!("{:+.1}%", share * 100.0);
        for change in &self.changes {
            let cells = [
                change.old_ms.map(time),
                change.new_ms.map(time),
                change.change.map(percent),
                change.ci95.map(|ends| ends.map(percent).join(" to ")),
                Some(change.verdict.name().into()),
            ];
            let key = key_cells(&change.key, self.changes.iter().map(|change| &change.key));
            table.push(key.into_iter().chain(cells.map(Option::unwrap_or_default)));
        }
        table
    }

    /// The table, the conclusion and the warnings, in GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let warnings = self.warnings.iter().map(|warning| format!("Warning: {warning}"));
        format!(
            "{}\n{}",
            self.table().markdown(),
            markdown_list([self.conclusion()].into_iter().chain(warnings))
        )
    }

    /// One sentence.
    pub fn conclusion(&self) -> String {
        if self.changes.iter().all(|change| change.change.is_none()) {
            return "Failed: the files have no rows in common.".into();
        }
        let counts = crate::analysis::grouped(&self.changes, |change| change.verdict);
        let counts: Vec<_> =
            counts.iter().map(|(verdict, all)| format!("{} {}", all.len(), verdict.name())).collect();
        let outcome = if self.passed { "Passed" } else { "Failed" };
        format!("{outcome}: {}, at a threshold of {}%.", counts.join(", "), (self.threshold * 100.0) as f32)
    }
}

impl Verdict {
    fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Unclear => "unclear",
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Wrong => "wrong",
            Self::Missing => "missing",
            Self::New => "new",
        }
    }
}
