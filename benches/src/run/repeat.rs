//! One repeat of one case: setting it up, warming it up and timing its frames.

use throng::{Error, Result};
use web_time::Instant;

use super::frame_log::{FrameLog, key, milliseconds};
use super::gpu_warm_up::warm_up_gpu;
use super::{Method, Observer};
use crate::resources::Resources;
use crate::results::{Key, Row};
use crate::workload::{Case, Outcome, Workload};

/// When frames are chosen by time, the state is checked after this many, so that it is the same in every run.
const PILOT_FRAMES: usize = 3;
const MOST_FRAMES: usize = 500;

/// What a repeat is for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    /// Checks the result too. Unless the method fixes the frames, it takes about so many milliseconds.
    First { slice_ms: f64 },
    /// Times so many frames, and nothing else.
    Later { frames: usize },
}

/// What came of a repeat. One that failed midway has both a row and an error.
#[derive(Debug, Default)]
pub(super) struct Repeat {
    /// `None` if no frame was timed.
    pub row: Option<Row>,
    pub error: Option<Error>,
    pub set_up_ms: f64,
}

/// A repeat in progress.
struct Timing<'a> {
    case: &'a Case,
    resources: &'a Resources,
    method: Method,
    observer: &'a Observer<'a>,
    key: Key,
    log: FrameLog,
    outcome: Outcome,
    set_up_ms: f64,
}

/// Runs one repeat in this process.
pub(super) fn repeat(
    case: &Case,
    task: Task,
    resources: &Resources,
    method: Method,
    observer: &Observer<'_>,
) -> Repeat {
    let mut timing = Timing {
        case,
        resources,
        method,
        observer,
        key: Key::default(),
        log: FrameLog::default(),
        outcome: Outcome::default(),
        set_up_ms: 0.0,
    };
    let error = resources.on_threads(case.threads, || timing.run(task)).err();
    let Timing { key, log, outcome, set_up_ms, .. } = timing;
    let row = (!log.samples_ms.is_empty()).then(|| log.judged_row(case, resources, key, outcome));
    Repeat { row, error, set_up_ms }
}

impl Timing<'_> {
    fn run(&mut self, task: Task) -> Result<()> {
        let start = Instant::now();
        let workload = &mut *(self.case.spec.prepare)(self.case, self.resources)?;
        self.set_up_ms = milliseconds(start.elapsed());
        self.key = key(self.case, self.resources, workload);
        warm_up_gpu(self.case, self.resources)?;
        self.run_untimed(workload, self.method.warm_up)?;

        match (task, self.method.frames) {
            (Task::Later { frames }, _) => self.time(workload, frames),
            (Task::First { .. }, Some(frames)) => {
                self.time(workload, frames)?;
                self.check(workload)
            }
            (Task::First { slice_ms }, None) => {
                let spare_ms = (slice_ms - milliseconds(start.elapsed())).max(slice_ms / 2.0);
                let pilot = Instant::now();
                self.run_untimed(workload, PILOT_FRAMES)?;
                let frames = spare_ms / milliseconds(pilot.elapsed()) * PILOT_FRAMES as f64;
                self.check(workload)?;
                // The check has emptied the caches, and left the GPU idle.
                warm_up_gpu(self.case, self.resources)?;
                self.run_untimed(workload, self.method.warm_up.min(1))?;
                self.time(workload, (frames as usize).clamp(PILOT_FRAMES, MOST_FRAMES))
            }
        }
    }

    fn run_untimed(&self, workload: &mut dyn Workload, frames: usize) -> Result<()> {
        run_frames(&mut FrameLog::default(), workload, frames, self.observer)
    }

    fn time(&mut self, workload: &mut dyn Workload, frames: usize) -> Result<()> {
        run_frames(&mut self.log, workload, frames, self.observer)
    }

    fn check(&mut self, workload: &mut dyn Workload) -> Result<()> {
        if !self.observer.stopped() {
            self.outcome = workload.check()?;
        }
        Ok(())
    }
}

fn run_frames(
    log: &mut FrameLog,
    workload: &mut dyn Workload,
    frames: usize,
    observer: &Observer<'_>,
) -> Result<()> {
    (0..frames).take_while(|_| !observer.stopped()).try_for_each(|_| log.time(workload).map(drop))
}
