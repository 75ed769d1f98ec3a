//! How many items fit in a frame's budget, going by the counts that were timed.

use crate::grouping::grouped;
use crate::results::Row;

/// Time is taken to grow in proportion to the count up to so many times the largest that was timed.
const FARTHEST_UP: f64 = 10.0;
/// Downwards a frame's fixed cost soon matters.
const FARTHEST_DOWN: f64 = 0.5;

/// The count whose median frame takes the whole budget.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    /// Interpolated between two timed counts, on logarithmic axes.
    Between(u64),
    /// In proportion from the nearest timed count.
    Beyond(u64),
    /// Far more than this, the largest count that was timed.
    Over(u64),
    /// Far fewer than this, the least count that was timed.
    Under(u64),
}

/// From the rows of one piece of work on one path. At each count the fastest row is taken.
pub fn capacity(rows: &[&Row], budget_ms: f64) -> Option<Capacity> {
    let fastest =
        |rows: Vec<&&Row>| rows.iter().filter_map(|row| row.p50()).filter(|ms| *ms > 0.0).reduce(f64::min);
    let counts = grouped(rows, |row| row.key.count).into_iter().filter(|(count, _)| *count > 0);
    let mut points: Vec<(u64, f64)> =
        counts.filter_map(|(count, rows)| Some((count, fastest(rows)?))).collect();
    points.sort_by_key(|(count, _)| *count);

    let first_late = points.iter().position(|(_, ms)| *ms > budget_ms).unwrap_or(points.len());
    let fitting = points[..first_late].last().copied();
    let late = points.get(first_late).copied();
    if let Some(((from, from_ms), (to, to_ms))) = fitting.zip(late) {
        let share = (budget_ms / from_ms).ln() / (to_ms / from_ms).ln();
        return Some(Capacity::Between((from as f64 * (to as f64 / from as f64).powf(share)).round() as u64));
    }
    let (count, ms) = fitting.or(late)?;
    Some(match budget_ms / ms {
        ..FARTHEST_DOWN => Capacity::Under(count),
        FARTHEST_UP.. => Capacity::Over(count),
        factor => Capacity::Beyond((count as f64 * factor) as u64),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capacity_is_interpolated_and_never_guessed_from_afar() {
        let results = crate::results::example_sweep();
        let rows: Vec<&Row> = results.results.iter().filter(|row| row.key.path == "simd").collect();
        assert!(matches!(capacity(&rows, 5.0), Some(Capacity::Between(5000))));
        assert_eq!(capacity(&rows, 20.0), Some(Capacity::Beyond(20_000)));
        assert_eq!(capacity(&rows, 200.0), Some(Capacity::Over(10_000)));
        assert_eq!(capacity(&rows, 0.01), Some(Capacity::Under(100)));
        assert_eq!(capacity(&[], 1.0), None);
    }
}
