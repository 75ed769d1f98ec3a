//! Whether anything got slower, between two result files or two programs.
//!
//! `files` and [`PairedRuns`] differ in how they come by a change and its interval. The verdicts are the same.

mod files;
mod paired;
mod text;
mod verdict;
mod warnings;

use serde::Serialize;

pub use self::files::files;
pub use self::paired::PairedRuns;
pub use self::verdict::{Change, Criteria, Metric, Verdict};
use crate::results::{Build, Machine, Results};

/// The format of a [`Comparison`] as JSON.
const FORMAT: u32 = 2;

/// What a gate should do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// Some cases are in common, and each is known not to be slower.
    Passed,
    /// A case is slower, wrong or missing, or none is in common.
    Failed,
    /// None has failed, but one is undecided.
    Undecided,
}

/// Where one side's times come from.
#[derive(Clone, Debug, Serialize)]
pub struct Side {
    /// Where it ran.
    pub machine: Machine,
    /// What ran.
    pub build: Build,
}

/// Two sets of results, side by side.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Of this report.
    pub format: u32,
    /// The largest slowdown that passes, as a share.
    pub threshold: f64,
    /// Whether the conclusion is [`Conclusion::Passed`].
    pub passed: bool,
    /// Of all the changes together.
    pub conclusion: Conclusion,
    /// The side that is compared against.
    pub old: Side,
    /// The side that is judged.
    pub new: Side,
    /// One for each case and metric: the old side's cases, then those that are new.
    pub changes: Vec<Change>,
    /// Why the sides may not be comparable.
    pub warnings: Vec<String>,
}

impl Comparison {
    fn new(old: &Results, new: &Results, criteria: &Criteria, changes: Vec<Change>) -> Self {
        let any = |verdict| changes.iter().any(|change| change.verdict == verdict);
        let failed = [Verdict::Slower, Verdict::Wrong, Verdict::Missing].into_iter().any(any);
        let conclusion = if failed || !changes.iter().any(Change::is_in_common) {
            Conclusion::Failed
        } else if any(Verdict::Undecided) {
            Conclusion::Undecided
        } else {
            Conclusion::Passed
        };
        let side =
            |results: &Results| Side { machine: results.machine.clone(), build: results.build.clone() };
        Self {
            format: FORMAT,
            threshold: criteria.threshold,
            passed: conclusion == Conclusion::Passed,
            conclusion,
            old: side(old),
            new: side(new),
            warnings: warnings::warnings(old, new, &changes),
            changes,
        }
    }

    /// How many changes are undecided.
    pub fn undecided(&self) -> usize {
        self.changes.iter().filter(|change| change.verdict == Verdict::Undecided).count()
    }
}
