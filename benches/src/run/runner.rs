//! Times a plan.
//!
//! Each round runs every case once, in alternating order, so a machine that warms up or gets busy
//! slows all of them alike, and the scatter between rounds shows in every interval.

use std::time::{Duration, Instant};

use throng::Result;

use super::frame_log::{FrameLog, key, milliseconds};
use super::gpu_warm_up::warm_up_gpu;
use super::{Observer, Plan, Run, Suite, is_too_large};
use crate::resources::Resources;
use crate::results::Key;
use crate::workload::{Case, Outcome, Workload};

/// When frames are chosen by time, the state is checked after this many, so that it is the same in every run.
const PILOT_FRAMES: usize = 3;
const MOST_FRAMES: usize = 500;
/// What a repeat of one case takes, unless a suite has less to spare.
const SLICE: Duration = Duration::from_millis(400);
/// A suite leaves out a case whose frame would take longer, in milliseconds.
const SLOWEST_FRAME: f64 = 400.0;
/// Or whose setting up would.
const SLOWEST_SET_UP: f64 = 4000.0;
/// A suite that is running late drops its last repeats, but keeps this many.
const FEWEST_ROUNDS: usize = 3;

/// How often to run each case.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// Timed frames in a repeat; `None` for as many as fit a share of the time.
    pub frames: Option<usize>,
    /// Runs of each case, every one from a fresh start.
    pub repeats: usize,
    /// Frames before the timed ones of every repeat.
    pub warm_up: usize,
}

impl Default for Method {
    fn default() -> Self {
        Self { frames: None, repeats: 5, warm_up: 2 }
    }
}

/// What is known of a case between its repeats.
#[derive(Default)]
struct Progress {
    log: FrameLog,
    key: Option<Key>,
    outcome: Outcome,
    frames: Option<usize>,
    set_up_ms: Option<f64>,
    /// From the last repeat, where a suite has no time to set it up again.
    kept: Option<Box<dyn Workload>>,
    dropped: bool,
}

/// Runs every case of `plan`.
pub fn measure(plan: Plan, resources: &Resources, method: Method, observer: &Observer<'_>) -> Run {
    let Plan { cases, suite, mut results } = plan;
    let steps = cases.len() * method.repeats;
    let timed_suite = suite.filter(|_| method.frames.is_none());
    // Seconds to share among the repeats, and the most that they may come to with setting up and checks.
    let (shared, deadline) = match timed_suite {
        Some(Suite::Default) => (80.0, 135.0),
        Some(Suite::Full) => (200.0, 450.0),
        _ => (f64::INFINITY, f64::INFINITY),
    };
    let slice = milliseconds(SLICE).min(shared * 1e3 / steps as f64);
    let start = Instant::now();
    let mut all: Vec<Progress> = cases.iter().map(|_| Progress::default()).collect();
    let mut failure = None;
    for step in (0..steps).take_while(|_| !observer.stopped()) {
        let round = step / cases.len();
        let place = step % cases.len();
        let late = start.elapsed().as_secs_f64() * (round + 1) as f64 > deadline * round as f64;
        if place == 0 && round >= FEWEST_ROUNDS && late && method.repeats == Method::default().repeats {
            break;
        }
        let index = if round % 2 == 0 { place } else { cases.len() - 1 - place };
        let case = &cases[index];
        if round == 0 && timed_suite.is_some() && would_crawl(&cases[..=index], &all) {
            let count = crate::units::count(case.count);
            results.skip(
                case.spec.name,
                case.path,
                format!("a count of {count} is too slow here for a suite"),
            );
            all[index].dropped = true;
        }
        let progress = &mut all[index];
        if progress.dropped {
            continue;
        }
        let label =
            format!("{} on {}, repeat {} of {}", case.spec.name, case.path, round + 1, method.repeats);
        // The usual counts are small enough to stay in memory together, though perhaps not in a GPU's.
        let in_memory = !case.needs_gpu() || results.machine.has_software_adapter();
        let may_keep = timed_suite.is_some() && in_memory && case.count <= case.spec.count;
        (observer.progress)(step as f64 / steps as f64, &label);
        if let Err(error) = resources.on_threads(case.threads, || {
            let workload = progress.repeat(case, resources, method, slice, observer)?;
            progress.kept = (may_keep && progress.set_up_ms > Some(slice / 2.0)).then_some(workload);
            Ok(())
        }) {
            progress.dropped = true;
            results.skip(case.spec.name, case.path, error.to_string());
            if suite.is_none() || !is_too_large(&error) {
                failure.get_or_insert(error);
            }
        }
    }
    for (case, Progress { log, key, outcome, .. }) in cases.iter().zip(all) {
        if let Some(key) = key.filter(|_| log.samples_ms.iter().any(|repeat| !repeat.is_empty())) {
            results.results.push(log.judged_row(case, resources, key, outcome));
        }
    }
    results.interrupted = observer.stopped();
    Run { results, failure }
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
        let frame_ms = crate::statistics::median(progress.log.samples_ms.first()?)?;
        Some((threads * other.count as f64 / case.count as f64, frame_ms, progress.set_up_ms?))
    });
    let Some((share, frame_ms, set_up_ms)) = known.next() else { return false };
    // Baking and compiling take the same time at any count, so only the growth between two is scaled.
    let growth =
        known.find(|(less, ..)| *less < share / 2.0).map(|(less, _, ms)| (set_up_ms - ms) / (share - less));
    frame_ms / share > SLOWEST_FRAME || growth.is_some_and(|ms| ms > SLOWEST_SET_UP)
}

impl Progress {
    fn repeat(
        &mut self,
        case: &Case,
        resources: &Resources,
        method: Method,
        slice_ms: f64,
        observer: &Observer<'_>,
    ) -> Result<Box<dyn Workload>> {
        let start = Instant::now();
        let mut owned = self.kept.take().map_or_else(|| (case.spec.prepare)(case, resources), Ok)?;
        self.set_up_ms.get_or_insert(milliseconds(start.elapsed()));
        let workload = &mut *owned;
        let run = |log: &mut FrameLog, workload: &mut dyn Workload, frames: usize| {
            (0..frames).take_while(|_| !observer.stopped()).try_for_each(|_| log.time(workload).map(drop))
        };
        warm_up_gpu(case, resources)?;
        run(&mut FrameLog::default(), workload, method.warm_up)?;
        let first = self.key.is_none();
        self.key = Some(key(case, resources, workload));

        let frames = match method.frames.or(self.frames) {
            Some(frames) => frames,
            None => {
                let spare = (slice_ms - milliseconds(start.elapsed())).max(slice_ms / 2.0);
                let pilot = Instant::now();
                run(&mut FrameLog::default(), workload, PILOT_FRAMES)?;
                let frames = spare / milliseconds(pilot.elapsed()) * PILOT_FRAMES as f64;
                if observer.stopped() {
                    return Ok(owned);
                }
                self.outcome = workload.check()?;
                // The check has emptied the caches, and left the GPU idle.
                warm_up_gpu(case, resources)?;
                run(&mut FrameLog::default(), workload, method.warm_up.min(1))?;
                *self.frames.insert((frames as usize).clamp(PILOT_FRAMES, MOST_FRAMES))
            }
        };
        self.log.samples_ms.push(Vec::new());
        run(&mut self.log, workload, frames)?;
        if first && method.frames.is_some() && !observer.stopped() {
            self.outcome = workload.check()?;
        }
        Ok(owned)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use throng::{Error, Path};

    use super::*;
    use crate::device::Frame;
    use crate::results::{Flag, Results};
    use crate::workload::Spec;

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
            let known = times.map(|(frame_ms, set_up_ms)| {
                let mut progress = Progress { set_up_ms: Some(set_up_ms), ..Progress::default() };
                progress.log.samples_ms = vec![vec![frame_ms]];
                progress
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
