//! A row against other rows of its file: the scalar path, one thread, and the two ceilings.

use std::collections::HashMap;

use throng::Path;

use super::work;
use crate::grouping::grouped;
use crate::results::{Key, Results, Row};

/// The rows that others are measured against, each found in constant time.
pub struct Ratios<'a> {
    /// The first scalar row of each piece of work, by its key without the implementation's settings.
    scalar: HashMap<Key, &'a Row>,
    /// The first row of each case on one thread.
    one_thread: HashMap<&'a Key, &'a Row>,
    /// The best rate of `bandwidth`, by [`processor`].
    bandwidth: HashMap<Option<usize>, f64>,
    /// The best scaling of `arithmetic`, by path and threads.
    arithmetic: HashMap<(&'a str, usize), f64>,
}

/// The threads of a row on the CPU; `None` for the GPU.
fn processor(row: &Row) -> Option<usize> {
    (!row.key.is_on(Path::Gpu)).then_some(row.key.threads)
}

fn on_scalar(key: &Key) -> Key {
    Key::new(&key.workload, Path::Scalar, key.threads, key.count, work(key))
}

/// How many times faster `row` is than `other`.
fn lead(row: &Row, other: &Row) -> Option<f64> {
    Some(other.p50()? / row.p50()?).filter(|ratio| ratio.is_finite())
}

impl<'a> Ratios<'a> {
    /// Indexes the rows of one file.
    pub fn of(results: &'a Results) -> Self {
        // Of several rows with one key, a map keeps the last that it is given.
        let rows = || results.results.iter().rev();
        let named = |name: &'static str| rows().filter(move |row| row.key.workload == name);
        let mut ratios = Self {
            scalar: rows()
                .filter(|row| row.key.is_on(Path::Scalar))
                .map(|row| (on_scalar(&row.key), row))
                .collect(),
            one_thread: rows().filter(|row| row.key.threads == 1).map(|row| (&row.key, row)).collect(),
            bandwidth: HashMap::new(),
            arithmetic: HashMap::new(),
        };
        for (processor, rows) in grouped(named("bandwidth"), |row| processor(row)) {
            // A smaller buffer may have stayed in a cache.
            let largest = rows.iter().map(|row| row.key.count).max();
            let rates = rows.iter().filter(|row| Some(row.key.count) == largest).filter_map(|row| row.rate());
            ratios.bandwidth.extend(rates.reduce(f64::max).map(|rate| (processor, rate)));
        }
        for (way, rows) in grouped(named("arithmetic"), |row| (row.key.path.as_str(), row.key.threads)) {
            let best = rows.iter().filter_map(|row| ratios.scaling(row)).reduce(f64::max);
            ratios.arithmetic.extend(best.map(|scaling| (way, scaling)));
        }
        ratios
    }

    /// How many times faster `row` is than the scalar path at the same work and threads.
    pub fn speed_up(&self, row: &Row) -> Option<f64> {
        lead(row, self.scalar.get(&on_scalar(&row.key))?)
    }

    /// `row`'s rate over the best of `bandwidth` on the same processor and, for the CPU, threads.
    pub fn bandwidth_share(&self, row: &Row) -> Option<f64> {
        Some(row.rate()? / self.bandwidth.get(&processor(row))?)
    }

    /// How many times faster `row` is than the same case on one thread.
    pub fn scaling(&self, row: &Row) -> Option<f64> {
        let alone = self.one_thread.get(&Key { threads: 1, ..row.key.clone() })?;
        lead(row, alone).filter(|_| row.key.threads > 1)
    }

    /// `row`'s [`scaling`](Self::scaling) over that of `arithmetic` on the same path and threads.
    pub fn scaling_share(&self, row: &Row) -> Option<f64> {
        let ceiling = self.arithmetic.get(&(row.key.path.as_str(), row.key.threads))?;
        Some(self.scaling(row)? / ceiling).filter(|_| row.key.workload != "arithmetic")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::{Settings, example_sweep};

    #[test]
    fn speed_ups_and_shares_use_the_matching_rows() {
        let mut results = example_sweep();
        assert_eq!(Ratios::of(&results).speed_up(&results.results[10]), Some(4.0));
        assert_eq!(Ratios::of(&results).bandwidth_share(&results.results[10]), None);
        for (threads, ms) in [(1, 8.0), (2, 1.0)] {
            let mut row =
                Row::new(Key::new("bandwidth", Path::Simd, threads, 1, Settings::new()), vec![vec![ms]]);
            row.bytes = Some(4_000_000);
            results.results.push(row);
        }
        assert_eq!(Ratios::of(&results).bandwidth_share(&results.results[10]), Some(0.25));
        assert_eq!(Ratios::of(&results).bandwidth_share(&results.results[11]), None);
    }

    #[test]
    fn scaling_is_held_against_arithmetic_on_the_same_threads() {
        let mut results = example_sweep();
        let times = [
            ("pose", 1, 6.0),
            ("pose", 2, 4.0),
            ("pose", 4, 2.0),
            ("arithmetic", 1, 8.0),
            ("arithmetic", 2, 4.0),
        ];
        let row = |(name, threads, ms)| {
            Row::new(Key::new(name, Path::Simd, threads, 1, Settings::new()), vec![vec![ms]])
        };
        results.results = times.map(row).into();
        let shares: Vec<_> =
            results.results.iter().map(|row| Ratios::of(&results).scaling_share(row)).collect();
        assert_eq!(shares, [None, Some(0.75), None, None, None]);
    }
}
