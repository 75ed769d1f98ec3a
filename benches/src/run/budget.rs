//! Finds the largest count whose frames stay within a budget at the 99th percentile.

use throng::Result;

use super::frame_log::{FrameLog, key};
use super::plan::Plan;
use super::{Method, Observer, Run, is_too_large};
use crate::resources::Resources;
use crate::results::{Budget, Key, Row};
use crate::workload::Case;

/// The fewest frames whose 99th percentile is not simply the slowest.
const FRAMES: usize = 100;
/// The search ends when the counts that do and do not fit are within this ratio.
const PRECISION: f64 = 1.05;

/// How one count fared.
#[derive(Clone, Copy, Debug)]
struct Probe {
    fits: bool,
    /// The median frame over the budget; `None` if memory did not hold the count.
    load: Option<f64>,
}

/// Searches from each case's count. The row of each answer joins the results.
pub fn search(
    plan: Plan,
    resources: &Resources,
    method: Method,
    budget_ms: f64,
    observer: &Observer<'_>,
) -> Run {
    let Plan { cases, mut results, .. } = plan;
    let mut failure = None;
    for (index, case) in cases.iter().enumerate() {
        let mut best: Option<Row> = None;
        let mut tried: Option<Key> = None;
        let found = largest(case.count, |count| {
            let label = format!("{} on {}, trying {}", case.spec.name, case.path, crate::units::count(count));
            (observer.progress)(index as f64 / cases.len() as f64, &label);
            let case = Case { count, ..case.clone() };
            let attempt = || {
                resources.on_threads(case.threads, || probe(&case, resources, method, budget_ms, observer))
            };
            // Most frames fitted, so the slow ones may have been another program's doing.
            let outcome = attempt().and_then(|(row, fits)| {
                if !fits && row.ms.p50.is_some_and(|ms| ms < 0.8 * budget_ms) {
                    attempt()
                } else {
                    Ok((row, fits))
                }
            });
            match outcome {
                _ if observer.stopped() => Ok(None),
                Ok((row, fits)) => {
                    let load = row.ms.p50.map(|ms| ms / budget_ms);
                    tried = Some(row.key.clone());
                    best = fits.then_some(row).or(best.take());
                    Ok(Some(Probe { fits, load }))
                }
                Err(error) if is_too_large(&error) => Ok(Some(Probe { fits: false, load: None })),
                Err(error) => Err(error),
            }
        });
        match found {
            Ok(None) => {}
            Ok(Some((count, limit))) => results.budgets.extend(tried.map(|key| Budget {
                key: Key { count, ..key },
                budget_ms,
                limited_by: limit.into(),
            })),
            Err(error) => {
                results.skip(case.spec.name, case.path, error.to_string());
                failure.get_or_insert(error);
            }
        }
        results.results.extend(best);
        if observer.stopped() {
            break;
        }
    }
    results.interrupted = observer.stopped();
    Run { results, failure }
}

/// Runs frames until enough have fitted, or too many have not.
fn probe(
    case: &Case,
    resources: &Resources,
    method: Method,
    budget_ms: f64,
    observer: &Observer<'_>,
) -> Result<(Row, bool)> {
    let workload = &mut *(case.spec.prepare)(case, resources)?;
    super::gpu_warm_up::warm_up_gpu(case, resources)?;
    for _ in 0..method.warm_up {
        FrameLog::default().time(workload)?;
    }
    let frames = method.frames.unwrap_or(FRAMES);
    let mut log = FrameLog::default();
    let mut late = 0;
    for _ in 0..frames {
        late += usize::from(log.time(workload)? > budget_ms);
        if late > frames / 100 || observer.stopped() {
            return Ok((Row::new(key(case, resources, workload), log.samples_ms), false));
        }
    }
    Ok((log.judged_row(case, resources, key(case, resources, workload), workload.check()?), true))
}

/// The largest count that fits, and what limits it. `None`, here and from `probe`, means interrupted.
fn largest(
    mut count: u64,
    mut probe: impl FnMut(u64) -> Result<Option<Probe>>,
) -> Result<Option<(u64, &'static str)>> {
    let mut low = 0;
    let mut high = None;
    let mut limit = "time";
    loop {
        let Some(Probe { fits, load }) = probe(count)? else { return Ok(None) };
        if fits {
            low = count;
        } else {
            high = Some(count);
            limit = if load.is_some() { "time" } else { "memory" };
        }
        // Time is near linear in the count, so until the answer is bracketed, aim just past it.
        let scaled = |factor: f64| (count as f64 * factor) as u64;
        count = match high {
            Some(high) if high <= low + 1 || high as f64 <= low as f64 * PRECISION => {
                return Ok(Some((low, limit)));
            }
            Some(high) if low > 0 => ((low as f64 * high as f64).sqrt() as u64).clamp(low + 1, high - 1),
            Some(_) => scaled(load.map_or(0.25, |load| (0.8 / load).min(0.7))).max(1),
            None => scaled(load.map_or(2.0, |load| load.recip().clamp(1.2, 32.0))).max(count + 1),
        };
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::device::Frame;
    use crate::results::Results;
    use crate::workload::{Outcome, Spec, Workload};

    fn answer(start: u64, fixed: f64, each: f64, memory: u64) -> (u64, &'static str, usize) {
        let mut probes = 0;
        let found = largest(start, |count| {
            probes += 1;
            let load = (count <= memory).then_some(fixed + each * count as f64);
            Ok(Some(Probe { fits: load.is_some_and(|load| load <= 1.0), load }))
        });
        let (count, limit) = found.unwrap().unwrap();
        (count, limit, probes)
    }

    #[test]
    fn the_search_comes_close_from_either_side_in_few_probes() {
        for start in [1, 10_000, 50_000_000] {
            let (count, limit, probes) = answer(start, 0.2, 1e-5, u64::MAX);
            assert!((76_000..=80_000).contains(&count), "{count} in {probes}");
            assert_eq!(limit, "time", "{count} in {probes}");
            assert!(probes <= 14, "{count} in {probes}");
        }
    }

    /// Its frames take no time up to a count of 777, and miss the budget beyond.
    struct Cliff {
        count: u64,
    }

    const BUDGET: Duration = Duration::from_millis(100);

    impl Workload for Cliff {
        fn frame(&mut self) -> Result<Frame> {
            if self.count > 777 {
                std::thread::sleep(BUDGET);
            }
            Ok(Frame::default())
        }

        fn check(&mut self) -> Result<Outcome> {
            Ok(Outcome::default())
        }
    }

    #[test]
    fn the_search_times_real_frames_and_keeps_the_row_of_its_answer() {
        static CLIFF: Spec =
            Spec { count: 700, prepare: |case, _| Ok(Box::new(Cliff { count: case.count })), ..Spec::USUAL };
        let resources = Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap();
        let plan = Plan {
            cases: vec![Case::new(&CLIFF, throng::Path::Scalar)],
            suite: None,
            results: Results::new(None),
        };
        let method = Method { frames: Some(1), repeats: 1, warm_up: 0 };
        let results = search(plan, &resources, method, BUDGET.as_secs_f64() * 1e3, &Observer::none()).results;
        let answer = results.budgets[0].key.count;
        assert!((740..=777).contains(&answer), "{answer}");
        assert_eq!(results.results[0].key.count, answer);
    }

    #[test]
    fn memory_and_a_hopeless_budget_end_the_search() {
        assert!(matches!(answer(100, 0.0, 1e-9, 5000), (4760..=5000, "memory", _)));
        assert!(matches!(answer(100, 2.0, 1e-9, 5000), (0, "time", _)));
    }
}
