//! Compares two programs that ran in turn, by the ratios within their pairs of runs.
//!
//! The two runs of a pair meet nearly the same load, so much of a machine's noise cancels in their ratio.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::Duration;

use super::Comparison;
use super::verdict::{Change, Criteria, Metric, Verdict};
use crate::grouping::grouped;
use crate::results::{Flag, Key, Results};
use crate::statistics::{Risks, sequential};
use crate::units;

/// No interval exists before about so many pairs.
const FEWEST_PAIRS: f64 = 10.0;

/// One metric of one case, in the pairs so far.
#[derive(Default)]
struct Series {
    /// The logarithms of the old side's times.
    old: Vec<f64>,
    /// Those of the new side's, less the old.
    differences: Vec<f64>,
}

/// The pairs of runs so far.
pub struct PairedRuns {
    criteria: Criteria,
    pairs: u32,
    /// The first run of each side, with one row of every case that any run had.
    old: Results,
    new: Results,
    series: HashMap<(Key, Metric), Series>,
}

impl PairedRuns {
    /// Starts with a first pair.
    pub fn new(old: &Results, new: &Results, criteria: Criteria) -> Self {
        let empty = |results: &Results| Results { results: Vec::new(), ..results.clone() };
        let mut runs = Self { criteria, pairs: 0, old: empty(old), new: empty(new), series: HashMap::new() };
        runs.add(old, new);
        runs
    }

    /// How many pairs there have been.
    pub fn pairs(&self) -> u32 {
        self.pairs
    }

    /// The order is old, new, new, old, so that neither a trend nor going first favours a side.
    pub fn old_goes_first(&self) -> bool {
        self.pairs.is_multiple_of(2)
    }

    /// Whether to stop, after the pairs so far took `elapsed` of the time `allowed`. Each side must have gone first equally often.
    pub fn are_enough(&self, elapsed: Duration, allowed: Duration) -> bool {
        // More pairs do nothing for a change that only one side measures.
        let needs_pairs = |change: &Change| change.verdict == Verdict::Undecided && change.change.is_some();
        self.old_goes_first()
            && (elapsed + elapsed / self.pairs * 2 > allowed
                || !self.judge(elapsed).changes.iter().any(needs_pairs))
    }

    /// Adds a run of each side.
    pub fn add(&mut self, old: &Results, new: &Results) {
        self.pairs += 1;
        for change in super::files::files(old, new, &self.criteria).changes {
            let Some((old_ms, new_ms)) = change.old_ms.zip(change.new_ms) else { continue };
            let series = self.series.entry((change.key, change.metric)).or_default();
            series.old.push(old_ms.ln());
            series.differences.push((new_ms / old_ms).ln());
        }
        keep_telling_rows(&mut self.old, old);
        keep_telling_rows(&mut self.new, new);
    }

    /// Judges the pairs so far, which took `elapsed`. This may be done after any pair, and as often as one likes.
    pub fn judge(&self, elapsed: Duration) -> Comparison {
        let threshold = self.criteria.threshold;
        let risks = Risks::among(self.series.len());
        // This tells which cases there are, and which are wrong or on one side only.
        let mut changes = super::files::files(&self.old, &self.new, &self.criteria).changes;
        for change in &mut changes {
            let judged = matches!(change.verdict, Verdict::Wrong | Verdict::Missing | Verdict::New);
            let series = self.series.get(&(change.key.clone(), change.metric));
            if let Some(series) = series.filter(|_| !judged) {
                *change = series.judge(&change.key, change.metric, threshold, risks, elapsed);
            }
        }
        Comparison::new(&self.old, &self.new, &self.criteria, changes)
    }
}

/// Keeps one row of each case: a wrong one if there has been any, else one with a GPU time, else the first.
fn keep_telling_rows(kept: &mut Results, run: &Results) {
    let rows = std::mem::take(&mut kept.results);
    for (_, rows) in grouped(rows.iter().chain(&run.results), |row| &row.key) {
        let telling = rows.into_iter().rev().max_by_key(|row| (row.is(Flag::Wrong), row.gpu_ms.is_some()));
        kept.results.extend(telling.cloned());
    }
}

impl Series {
    fn judge(&self, key: &Key, metric: Metric, threshold: f64, risks: Risks, elapsed: Duration) -> Change {
        let old = sequential::centre(&self.old);
        let new = old.zip(sequential::centre(&self.differences)).map(|(old, difference)| old + difference);
        let mut change = Change::new(key, metric, old, new);
        change.repeats = self.differences.len();
        change.judge(sequential::interval(&self.differences, risks), threshold);
        if change.verdict != Verdict::Undecided {
            return change;
        }
        let time = |factor: f64| format!("a --time of about {}", units::span(elapsed.as_secs_f64() * factor));
        let factor = (FEWEST_PAIRS / change.repeats as f64).max(1.5);
        change.advice = Some(format!(
            "there are too few pairs for an interval; it needs {} or more, or shorter runs",
            time(factor)
        ));
        change.advise(threshold, |factor| time(factor.max(1.5)));
        change
    }
}
