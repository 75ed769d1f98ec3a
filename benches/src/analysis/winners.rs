//! Which path is the fastest at each count.

use crate::grouping::grouped;
use crate::results::Row;

/// Neighbouring counts at which the same paths are the fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Winner<'a> {
    /// The fastest path, and any whose confidence interval overlaps its own, in the order of their rows.
    pub paths: Vec<&'a str>,
    /// The least and the greatest of those counts.
    pub counts: [u64; 2],
}

/// Each path's fastest row among `rows`, whatever its threads or instruction set.
fn best_of_each_path<'a>(rows: &[&'a Row]) -> Vec<(&'a Row, f64)> {
    let timed = rows.iter().filter_map(|row| Some((*row, row.p50()?)));
    let paths = grouped(timed, |(row, _)| &row.key.path);
    paths.into_iter().filter_map(|(_, rows)| rows.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))).collect()
}

/// The winners among the rows of one piece of work, at the counts that two paths or more have run.
pub fn winners<'a>(rows: &[&'a Row]) -> Vec<Winner<'a>> {
    let mut counts = grouped(rows.iter().copied(), |row| row.key.count);
    counts.sort_by_key(|(count, _)| *count);
    let mut winners: Vec<Winner<'a>> = Vec::new();
    for (count, rows) in counts {
        let rivals = best_of_each_path(&rows);
        let fastest = rivals.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((fastest, least_ms)) = fastest.filter(|_| rivals.len() > 1) else { continue };
        let reach = fastest.ci95_ms.map_or(*least_ms, |[_, high]| high.max(*least_ms));
        let level =
            rivals.iter().filter(|(row, ms)| row.ci95_ms.map_or(*ms, |[low, _]| low.min(*ms)) <= reach);
        let paths: Vec<&str> = level.map(|(row, _)| row.key.path.as_str()).collect();
        match winners.last_mut() {
            Some(last) if last.paths == paths => last.counts[1] = count,
            _ => winners.push(Winner { paths, counts: [count; 2] }),
        }
    }
    winners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lead_changes_hands_and_overlapping_intervals_are_a_tie() {
        let mut results = crate::results::example_sweep();
        let winner = |paths: &[&'static str], counts| Winner { paths: paths.into(), counts };
        let expected = [winner(&["simd"], [100, 1100]), winner(&["gpu"], [10_000; 2])];
        assert_eq!(winners(&Vec::from_iter(&results.results)), expected);
        results.results[8].ci95_ms = Some([1.0, 1.2]);
        assert_eq!(winners(&Vec::from_iter(&results.results))[1], winner(&["simd", "gpu"], [1100; 2]));
    }
}
