//! The count from which the GPU is faster than the CPU.

use throng::Path;

use super::work;
use crate::grouping::grouped;
use crate::results::{Flag, Key, Results, Row};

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
    /// One for each piece of work that a hardware GPU and the CPU both did at two counts or more.
    pub fn crossovers(&self) -> Vec<Crossover> {
        if self.machine.has_software_adapter() { Vec::new() } else { self.crossovers_on_any_adapter() }
    }

    pub(crate) fn crossovers_on_any_adapter(&self) -> Vec<Crossover> {
        let sweeps = grouped(&self.results, |row| (row.key.workload.clone(), work(&row.key)));
        sweeps.iter().filter_map(|(_, rows)| crossover(rows)).collect()
    }
}

fn crossover(rows: &[&Row]) -> Option<Crossover> {
    let mut counts = grouped(rows.iter().copied(), |row| row.key.count);
    counts.sort_by_key(|(count, _)| *count);
    let best = |rows: &[&Row], on_gpu: bool, time: fn(&Row) -> Option<f64>| {
        let rows = rows.iter().filter(|row| row.key.is_on(Path::Gpu) == on_gpu);
        rows.filter(|row| !row.is(Flag::Wrong))
            .filter_map(|row| time(row))
            .filter(|ms| *ms > 0.0)
            .reduce(f64::min)
    };
    let leads = |gpu_time: fn(&Row) -> Option<f64>| -> Vec<(u64, f64)> {
        let lead = |(count, rows): &(u64, Vec<&Row>)| {
            Some((*count, (best(rows, false, Row::p50)? / best(rows, true, gpu_time)?).ln()))
        };
        counts.iter().filter_map(lead).collect()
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
mod tests {
    use super::*;
    use crate::results::example_sweep;

    #[test]
    fn the_crossover_is_found_with_and_without_transfers() {
        let mut results = example_sweep();
        let [crossover] = &results.crossovers()[..] else { panic!() };
        assert!(matches!(crossover.resident, Overtakes::At(990..=1010)), "{crossover:?}");
        assert_eq!(crossover.with_transfers, Some(Overtakes::Never));
        results.results.retain(|row| row.key.count > 1000);
        assert_eq!(results.crossovers()[0].resident, Overtakes::Always);
        results.machine.adapter.as_mut().unwrap().software = true;
        assert_eq!(results.crossovers(), []);
    }
}
