//! Times a plan.
//!
//! Each round runs every case once, in alternating order, so a machine that warms up or gets busy
//! slows all of them alike, and the scatter between rounds shows in every interval.

use throng::Error;
use web_time::Instant;

use super::fresh_process::{Job, Relaunch};
use super::plan::Plan;
use super::repeat::{Repeat, Task, repeat};
use super::sweep::Suite;
use super::{Method, Observer, Run, is_too_large};
use crate::resources::Resources;
use crate::results::{Results, Row};
use crate::workload::Case;

/// What a repeat of one case takes, unless a suite has less to spare, in milliseconds.
const SLICE: f64 = 400.0;
/// A suite leaves out a case whose frame would take longer, in milliseconds.
const SLOWEST_FRAME: f64 = 400.0;
/// Or whose setting up would.
const SLOWEST_SET_UP: f64 = 4000.0;
/// A suite that is running late drops its last repeats, but keeps this many.
const FEWEST_ROUNDS: usize = 3;

/// What is known of a case between its repeats.
#[derive(Default)]
struct Progress {
    /// A row for each repeat so far.
    repeats: Vec<Row>,
    set_up_ms: f64,
    dropped: bool,
}

/// A run in progress.
struct Rounds<'a> {
    cases: &'a [Case],
    suite: Option<Suite>,
    resources: &'a Resources,
    method: Method,
    observer: &'a Observer<'a>,
    /// For each case.
    progress: Vec<Progress>,
    results: Results,
    failure: Option<Error>,
}

/// Runs every case of `plan`. The first round runs here, and with `relaunch` each other in a new process.
pub fn measure(
    plan: Plan,
    resources: &Resources,
    method: Method,
    relaunch: Option<&Relaunch>,
    observer: &Observer<'_>,
) -> Run {
    let Plan { cases, suite, results } = plan;
    let timed_suite = suite.filter(|_| method.frames.is_none());
    // Seconds to share among the repeats, and the most that they may come to with setting up and checks.
    let (shared, deadline) = match timed_suite {
        Some(Suite::Default) => (80.0, 135.0),
        Some(Suite::Full) => (200.0, 450.0),
        _ => (f64::INFINITY, f64::INFINITY),
    };
    let slice_ms = SLICE.min(shared * 1e3 / (cases.len() * method.repeats) as f64);
    let start = Instant::now();
    let progress = cases.iter().map(|_| Progress::default()).collect();
    let mut rounds =
        Rounds { cases: &cases, suite, resources, method, observer, progress, results, failure: None };
    rounds.run_first(slice_ms, timed_suite.is_some());
    for round in (1..method.repeats).take_while(|_| !observer.stopped()) {
        let late = start.elapsed().as_secs_f64() * (round + 1) as f64 > deadline * round as f64;
        if round >= FEWEST_ROUNDS && late && method.repeats == Method::default().repeats {
            break;
        }
        if let Err(error) = rounds.run_later(round, relaunch) {
            rounds.failure.get_or_insert(error);
            break;
        }
    }
    let Rounds { progress, mut results, failure, .. } = rounds;
    results.results.extend(progress.into_iter().filter_map(|progress| Row::of_repeats(progress.repeats)));
    results.interrupted = observer.stopped();
    results.fresh_processes = relaunch.is_some() || method.repeats == 1;
    Run { results, failure }
}

impl Rounds<'_> {
    /// Checks each case, and chooses its frames.
    fn run_first(&mut self, slice_ms: f64, skips_slow_cases: bool) {
        for (index, case) in self.cases.iter().enumerate().take_while(|_| !self.observer.stopped()) {
            if skips_slow_cases && would_crawl(&self.cases[..=index], &self.progress) {
                let count = crate::units::count(case.count);
                self.results.skip(
                    case.spec.name,
                    case.path,
                    format!("a count of {count} is too slow here for a suite"),
                );
                continue;
            }
            self.announce(0, index);
            let repeat = repeat(case, Task::First { slice_ms }, self.resources, self.method, self.observer);
            self.progress[index].set_up_ms = repeat.set_up_ms;
            self.record(index, repeat);
        }
    }

    /// Times as many frames of each case as its first repeat did.
    fn run_later(&mut self, round: usize, relaunch: Option<&Relaunch>) -> Result<(), Error> {
        let running = self.progress.iter().enumerate().filter(|(_, progress)| !progress.dropped);
        let job = |(case, progress): (usize, &Progress)| {
            Some(Job { case, frames: progress.repeats.first()?.samples_ms.first()?.len() })
        };
        let mut jobs: Vec<Job> = running.filter_map(job).collect();
        if round % 2 == 1 {
            jobs.reverse();
        }
        let repeats = match relaunch.filter(|_| !jobs.is_empty()) {
            Some(relaunch) => {
                relaunch.run(&jobs, self.observer, |job| self.announce(round, jobs[job].case))?
            }
            None => {
                let run = |job: &Job| {
                    self.announce(round, job.case);
                    repeat(
                        &self.cases[job.case],
                        Task::Later { frames: job.frames },
                        self.resources,
                        self.method,
                        self.observer,
                    )
                };
                jobs.iter().take_while(|_| !self.observer.stopped()).map(run).collect()
            }
        };
        for (job, repeat) in jobs.iter().zip(repeats) {
            self.record(job.case, repeat);
        }
        Ok(())
    }

    fn announce(&self, round: usize, index: usize) {
        let case = &self.cases[index];
        let before = if round % 2 == 1 { self.cases.len() - 1 - index } else { index };
        let share = (round as f64 + before as f64 / self.cases.len() as f64) / self.method.repeats as f64;
        let label =
            format!("{} on {}, repeat {} of {}", case.spec.name, case.path, round + 1, self.method.repeats);
        (self.observer.progress)(share, &label);
    }

    fn record(&mut self, index: usize, Repeat { row, mut error, .. }: Repeat) {
        let progress = &mut self.progress[index];
        match (progress.repeats.first(), row) {
            (Some(first), Some(row)) if first.key != row.key => {
                error =
                    Some(Error::Invalid(format!("the input of {} changed between its repeats", first.key)));
            }
            (_, row) => progress.repeats.extend(row),
        }
        if let Some(error) = error {
            let case = &self.cases[index];
            progress.dropped = true;
            self.results.skip(case.spec.name, case.path, error.to_string());
            if self.suite.is_none() || !is_too_large(&error) {
                self.failure.get_or_insert(error);
            }
        }
    }
}

/// Whether the last of `cases` would be too slow, going by the same work at the counts before it.
fn would_crawl(cases: &[Case], all: &[Progress]) -> bool {
    let [earlier @ .., case] = cases else { return false };
    let alike = earlier.iter().zip(all).rev().filter(|(other, _)| {
        (other.spec.name, other.path, other.variant) == (case.spec.name, case.path, case.variant)
            && other.count < case.count
    });
    // Each one's share of this case's work, and the times of its frame and its setting up.
    let mut known = alike.filter_map(|(other, progress)| {
        let threads = if case.needs_gpu() { 1.0 } else { case.threads as f64 / other.threads as f64 };
        let frame_ms = progress.repeats.first()?.p50()?;
        Some((threads * other.count as f64 / case.count as f64, frame_ms, progress.set_up_ms))
    });
    let Some((share, frame_ms, set_up_ms)) = known.next() else { return false };
    // Baking and compiling take the same time at any count, so only the growth between two is scaled.
    let growth =
        known.find(|(less, ..)| *less < share / 2.0).map(|(less, _, ms)| (set_up_ms - ms) / (share - less));
    frame_ms / share > SLOWEST_FRAME || growth.is_some_and(|ms| ms > SLOWEST_SET_UP)
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use throng::{Path, Result};

    use super::*;
    use crate::device::Frame;
    use crate::results::{Flag, Key};
    use crate::workload::{Outcome, Spec, Workload};

    /// Its error is its count, and its hash the frames that it has run.
    struct Counter {
        count: u64,
        frames: u64,
    }

    impl Workload for Counter {
        fn frame(&mut self) -> Result<Frame> {
            self.frames += 1;
            Ok(Frame::default())
        }

        fn check(&mut self) -> Result<Outcome> {
            Ok(Outcome {
                max_error: Some(self.count as f64),
                state_hash: Some(self.frames),
                ..Outcome::default()
            })
        }
    }

    static COUNTER: Spec = Spec {
        name: "counter",
        error_bound: 1.5,
        prepare: |case, _| Ok(Box::new(Counter { count: case.fit(1)? as u64, frames: 0 })),
        ..Spec::USUAL
    };

    fn run(
        cases: &[(Path, u64)],
        suite: Option<Suite>,
        frames: Option<usize>,
        observer: &Observer<'_>,
    ) -> Run {
        let cases = cases.iter().map(|&(path, count)| Case { count, ..Case::new(&COUNTER, path) }).collect();
        let resources = Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap();
        measure(
            Plan { cases, suite, results: Results::new(None) },
            &resources,
            Method { frames, repeats: 3, warm_up: 2 },
            None,
            observer,
        )
    }

    #[test]
    fn repeats_interleave_and_an_interruption_keeps_them() {
        let stop = AtomicBool::new(false);
        let seen = Mutex::new(Vec::new());
        let progress = |_, label: &str| {
            seen.lock().unwrap().push(label.split([' ', ',']).nth(2).unwrap().to_owned());
            stop.store(label == "counter on simd, repeat 3 of 3", Relaxed);
        };
        let cases = [(Path::Scalar, 1), (Path::Simd, 1)];
        let results = run(&cases, None, Some(4), &Observer { stop: &stop, progress: &progress }).results;
        assert_eq!(*seen.lock().unwrap(), ["scalar", "simd", "simd", "scalar", "scalar", "simd"]);
        let shapes: Vec<Vec<_>> =
            results.results.iter().map(|row| row.samples_ms.iter().map(Vec::len).collect()).collect();
        assert_eq!(shapes, [vec![4, 4, 4], vec![4, 4]]);
        assert!(results.interrupted);
    }

    #[test]
    fn a_device_that_is_destroyed_midway_keeps_the_repeats_before() {
        let Some(_) = throng::test_support::test_gpu(&Default::default()) else { return };
        let resources = Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap();
        let spec = crate::workloads::find("pose").unwrap();
        let cases = [Path::Simd, Path::Gpu].map(|path| Case { count: 9, ..Case::new(spec, path) }).into();
        let progress = |_, label: &str| {
            if label == "pose on gpu, repeat 3 of 3" {
                resources.gpu().unwrap().device.destroy();
            }
        };
        let Run { results, failure } = measure(
            Plan { cases, suite: None, results: Results::new(None) },
            &resources,
            Method { frames: Some(2), repeats: 3, warm_up: 1 },
            None,
            &Observer { stop: &AtomicBool::new(false), progress: &progress },
        );
        assert!(matches!(failure, Some(Error::Device(_))), "{failure:?}");
        assert_eq!(Vec::from_iter(results.results.iter().map(|row| row.samples_ms.len())), [3, 2]);
    }

    #[test]
    fn the_state_is_checked_after_a_fixed_number_of_frames() {
        for (frames, hash) in [(Some(7), "0000000000000009"), (None, "0000000000000005")] {
            let rows =
                run(&[(Path::Simd, 1), (Path::Simd, 2)], None, frames, &Observer::none()).results.results;
            assert_eq!(rows[0].state_hash.as_deref(), Some(hash));
            assert_eq!([rows[0].is(Flag::Wrong), rows[1].is(Flag::Wrong)], [false, true]);
        }
    }

    #[test]
    fn a_suite_foresees_slow_frames_and_slow_setting_up() {
        let cases = [10, 100, 1000].map(|count| Case { count, ..Case::new(&COUNTER, Path::Simd) });
        let crawls = |times: [(f64, f64); 2]| {
            let known = times.map(|(frame_ms, set_up_ms)| Progress {
                repeats: vec![Row::new(Key::default(), vec![vec![frame_ms]])],
                set_up_ms,
                dropped: false,
            });
            would_crawl(&cases, &known)
        };
        assert!(!crawls([(3.0, 900.0), (30.0, 950.0)]));
        assert!(crawls([(5.0, 1.0), (50.0, 10.0)]));
        assert!(crawls([(1.0, 60.0), (10.0, 600.0)]));
    }

    #[test]
    fn a_count_too_large_is_a_failure_unless_a_suite_chose_it() {
        for suite in [None, Some(Suite::Full)] {
            let Run { results, failure } =
                run(&[(Path::Simd, 1), (Path::Simd, 1 << 60)], suite, Some(1), &Observer::none());
            assert_eq!((results.results.len(), results.skipped.len()), (1, 1));
            assert_eq!(matches!(failure, Some(Error::Invalid(_))), suite.is_none());
        }
    }
}
