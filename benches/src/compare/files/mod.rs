//! Compares two result files, whose repeats have nothing to do with one another.

use super::Comparison;
use super::verdict::{Change, Criteria, Metric, Verdict};
use crate::grouping::grouped;
use crate::results::{Flag, Key, Results, Row};
use crate::statistics::{self, Estimate, Risks};

/// A case's rows in each file. One file may have it in several.
struct Rows<'a> {
    old: Vec<&'a Row>,
    new: Vec<&'a Row>,
}

/// Pairs the rows, and judges each pair by Welch's interval for the logarithms of its repeats' values.
pub fn files(old: &Results, new: &Results, criteria: &Criteria) -> Comparison {
    let all = old.results.iter().map(|row| (true, row)).chain(new.results.iter().map(|row| (false, row)));
    let mut measured = Vec::new();
    for (key, rows) in grouped(all, |(_, row)| &row.key) {
        let side =
            |old: bool| rows.iter().filter(|(is_old, _)| *is_old == old).map(|(_, row)| *row).collect();
        measured.extend(measure(key, &Rows { old: side(true), new: side(false) }, criteria));
    }

    let risks = Risks::among(measured.iter().filter(|(_, difference)| difference.is_some()).count());
    let mut changes = Vec::new();
    for (mut change, difference) in measured {
        if change.verdict == Verdict::Undecided {
            change.judge(difference.map(|difference| difference.interval(risks)), criteria.threshold);
        }
        if change.verdict == Verdict::Undecided {
            let repeats = change.repeats as f64;
            change.advice = Some("one repeat shows no scatter; time both sides again with `bench --repeats 5`, or with `versus`".into());
            change.advise(criteria.threshold, |factor| {
                format!("`versus`, or about {} repeats a side,", (repeats * factor).ceil())
            });
            change.note_lone_side();
        }
        changes.push(change);
    }
    Comparison::new(old, new, criteria, changes)
}

/// A change for each metric that the case has, with the difference of its logarithms. A case that is wrong, or on
/// one side only, gets one that is judged already.
fn measure(key: &Key, rows: &Rows<'_>, criteria: &Criteria) -> Vec<(Change, Option<Estimate>)> {
    let of = |metric: Metric| {
        let levels = |rows: &[&Row]| rows.iter().flat_map(|row| metric.levels(row)).collect::<Vec<f64>>();
        let before = levels(&rows.old);
        let after = levels(&rows.new);
        let mut change = Change::new(key, metric, statistics::mean(&before), statistics::mean(&after));
        change.repeats = before.len().min(after.len());
        let estimates = Estimate::of(&after).zip(Estimate::of(&before));
        (change, estimates.map(|(after, before)| after.minus(before)))
    };
    let (mut frame, _) = of(Metric::P50);
    frame.verdict = if rows.new.iter().any(|row| row.is(Flag::Wrong)) {
        Verdict::Wrong
    } else if frame.new_ms.is_none() {
        Verdict::Missing
    } else if frame.old_ms.is_none() {
        Verdict::New
    } else {
        let changes = criteria.metrics.iter().copied().map(of);
        return changes.filter(|(change, _)| change.old_ms.or(change.new_ms).is_some()).collect();
    };
    vec![(frame, None)]
}

#[cfg(test)]
mod tests;
