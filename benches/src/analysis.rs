//! What rows say about each other: speed-ups, shares of the ceilings, and where the GPU overtakes.

use throng::Path;

use crate::results::{Flag, Key, Results, Row, Settings};

/// Settings that tell implementations of the same work apart.
const IMPLEMENTATION: [&str; 4] = ["simd", "variant", "limits", "particle_path"];

/// The settings that shape the work itself.
pub fn work(key: &Key) -> Settings {
    let mut settings = key.settings.clone();
    settings.retain(|name, _| !IMPLEMENTATION.contains(&name.as_str()));
    settings
}

/// Splits items into those that share a label, keeping their order.
pub fn grouped<T, L: PartialEq>(
    items: impl IntoIterator<Item = T>,
    label: impl Fn(&T) -> L,
) -> Vec<(L, Vec<T>)> {
    let mut groups: Vec<(L, Vec<T>)> = Vec::new();
    for item in items {
        let label = label(&item);
        match groups.iter_mut().find(|(known, _)| *known == label) {
            Some((_, group)) => group.push(item),
            None => groups.push((label, vec![item])),
        }
    }
    groups
}

/// Where the GPU becomes the faster, within the counts that were measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overtakes {
    /// At every one.
    Always,
    /// From about this count on, interpolated on logarithmic axes.
    At(u64),
    /// Not at the largest.
    Never,
}

/// The GPU against the fastest CPU row at each count of a sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct Crossover {
    /// The GPU's first row.
    pub key: Key,
    /// The least and the greatest count.
    pub counts: [u64; 2],
    /// With the results left on the GPU: by its own time where transfers were timed apart, else by the whole frame.
    pub resident: Overtakes,
    /// By the whole frame with its upload, plus a read-back. `None` if that was not measured.
    pub with_transfers: Option<Overtakes>,
}

impl Results {
    /// How many times faster `row` is than the scalar path at the same work and threads.
    pub fn speed_up(&self, row: &Row) -> Option<f64> {
        let Key { workload, threads, count, .. } = &row.key;
        let reference = self.results.iter().find(|other| {
            other.key.is_on(Path::Scalar)
                && (&other.key.workload, &other.key.threads, &other.key.count) == (workload, threads, count)
                && work(&other.key) == work(&row.key)
        })?;
        Some(reference.p50()? / row.p50()?).filter(|ratio| ratio.is_finite())
    }

    /// `row`'s rate over the best of `bandwidth` on the same processor and, for the CPU, threads.
    pub fn bandwidth_share(&self, row: &Row) -> Option<f64> {
        let on_gpu = row.key.is_on(Path::Gpu);
        let ceilings = self.results.iter().filter(|other| {
            other.key.workload == "bandwidth"
                && other.key.is_on(Path::Gpu) == on_gpu
                && (on_gpu || other.key.threads == row.key.threads)
        });
        // A smaller buffer may have stayed in a cache.
        let largest = ceilings.clone().map(|other| other.key.count).max()?;
        let ceiling =
            ceilings.filter(|other| other.key.count == largest).filter_map(Row::rate).reduce(f64::max)?;
        Some(row.rate()? / ceiling)
    }

    /// How many times faster `row` is than the same case on one thread.
    pub(crate) fn scaling(&self, row: &Row) -> Option<f64> {
        let alone = Key { threads: 1, ..row.key.clone() };
        let alone = self.results.iter().find(|other| row.key.threads > 1 && other.key == alone)?;
        Some(alone.p50()? / row.p50()?).filter(|ratio| ratio.is_finite())
    }

    /// `row`'s [`scaling`](Self::scaling) over that of `arithmetic` on the same path and threads.
    pub(crate) fn scaling_share(&self, row: &Row) -> Option<f64> {
        let ceilings = self.results.iter().filter(|other| {
            other.key.workload == "arithmetic"
                && row.key.workload != "arithmetic"
                && (&other.key.path, other.key.threads) == (&row.key.path, row.key.threads)
        });
        Some(self.scaling(row)? / ceilings.filter_map(|ceiling| self.scaling(ceiling)).reduce(f64::max)?)
    }

    /// One for each piece of work that a hardware GPU and the CPU both did at two counts or more.
    pub fn crossovers(&self) -> Vec<Crossover> {
        if self.machine.has_software_adapter() { Vec::new() } else { self.crossovers_on_any_adapter() }
    }

    pub(crate) fn crossovers_on_any_adapter(&self) -> Vec<Crossover> {
        let sweeps = grouped(&self.results, |row| (row.key.workload.clone(), work(&row.key)));
        sweeps.iter().filter_map(|(_, rows)| crossover(rows)).collect()
    }
}

impl Row {
    /// Bytes a second; on the GPU by its timestamps, where there are any.
    pub fn rate(&self) -> Option<f64> {
        Some(self.bytes? as f64 / self.gpu_ms.or(self.p50())? * 1e3)
            .filter(|rate| rate.is_finite() && *rate > 0.0)
    }
}

fn crossover(rows: &[&Row]) -> Option<Crossover> {
    let mut counts: Vec<u64> = rows.iter().map(|row| row.key.count).collect();
    counts.sort_unstable();
    counts.dedup();
    let best = |count: u64, on_gpu: bool, time: fn(&Row) -> Option<f64>| {
        let rows = rows.iter().filter(|row| row.key.count == count && row.key.is_on(Path::Gpu) == on_gpu);
        rows.filter(|row| !row.is(Flag::Wrong))
            .filter_map(|row| time(row))
            .filter(|ms| *ms > 0.0)
            .reduce(f64::min)
    };
    let leads = |gpu_time: fn(&Row) -> Option<f64>| -> Vec<(u64, f64)> {
        let lead = |count| Some((count, (best(count, false, Row::p50)? / best(count, true, gpu_time)?).ln()));
        counts.iter().copied().filter_map(lead).collect()
    };
    // Only a row that timed its transfers apart can be judged without them.
    let resident = leads(|row| match row.readback_ms {
        Some(_) => row.gpu_ms.or(Some(row.p50()? - row.upload_ms.unwrap_or(0.0))),
        None => row.p50(),
    });
    Some(Crossover {
        key: rows.iter().find(|row| row.key.is_on(Path::Gpu))?.key.clone(),
        counts: [resident.first()?.0, resident.last()?.0],
        resident: overtakes(&resident)?,
        with_transfers: overtakes(&leads(|row| Some(row.p50()? + row.readback_ms?))),
    })
}

/// From the logarithm of the GPU's lead at rising counts.
fn overtakes(leads: &[(u64, f64)]) -> Option<Overtakes> {
    leads.get(1)?;
    let Some(behind) = leads.iter().rposition(|(_, lead)| *lead <= 0.0) else {
        return Some(Overtakes::Always);
    };
    let [(from, before), (to, after), ..] = leads[behind..] else { return Some(Overtakes::Never) };
    Some(Overtakes::At(
        (from as f64 * (to as f64 / from as f64).powf(before / (before - after))).round() as u64
    ))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::results::Adapter;

    /// A CPU that takes 1 ms for 1,000, and a GPU ten times as fast with a start of 0.9 ms.
    pub fn sweep() -> Results {
        let mut results = Results::new(None);
        results.machine.adapter = Some(Adapter::default());
        for count in [100, 900, 1100, 10_000] {
            let cpu = count as f64 / 1000.0;
            for (path, ms) in [(Path::Scalar, cpu * 4.0), (Path::Simd, cpu), (Path::Gpu, 1.0 + cpu / 10.0)] {
                let mut row =
                    Row::new(Key::new("pose", path, 2, count, Settings::new()), vec![vec![ms; 2]; 2]);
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

    #[test]
    fn the_crossover_is_found_with_and_without_transfers() {
        let mut results = sweep();
        let [crossover] = &results.crossovers()[..] else { panic!() };
        assert!(matches!(crossover.resident, Overtakes::At(990..=1010)), "{crossover:?}");
        assert_eq!(crossover.with_transfers, Some(Overtakes::Never));
        results.results.retain(|row| row.key.count > 1000);
        assert_eq!(results.crossovers()[0].resident, Overtakes::Always);
        results.machine.adapter.as_mut().unwrap().software = true;
        assert_eq!(results.crossovers(), []);
    }

    #[test]
    fn speed_ups_and_shares_use_the_matching_rows() {
        let mut results = sweep();
        assert_eq!(results.speed_up(&results.results[10]), Some(4.0));
        assert_eq!(results.bandwidth_share(&results.results[10]), None);
        for (threads, ms) in [(1, 8.0), (2, 1.0)] {
            let mut row =
                Row::new(Key::new("bandwidth", Path::Simd, threads, 1, Settings::new()), vec![vec![ms]]);
            row.bytes = Some(4_000_000);
            results.results.push(row);
        }
        assert_eq!(results.bandwidth_share(&results.results[10]), Some(0.25));
        assert_eq!(results.bandwidth_share(&results.results[11]), None);
    }

    #[test]
    fn scaling_is_held_against_arithmetic_on_the_same_threads() {
        let mut results = sweep();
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
        let shares: Vec<_> = results.results.iter().map(|row| results.scaling_share(row)).collect();
        assert_eq!(shares, [None, Some(0.75), None, None, None]);
    }
}
