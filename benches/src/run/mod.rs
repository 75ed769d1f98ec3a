//! From options to cases, and from cases to results.

mod budget;
mod frame_log;
mod fresh_process;
mod gpu_warm_up;
mod plan;
mod repeat;
mod runner;
mod sweep;
mod unused_options;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use throng::Error;

pub use budget::search;
pub use frame_log::FrameLog;
pub use fresh_process::{Relaunch, serve_round};
pub use plan::Plan;
pub use runner::measure;
pub use sweep::{Suite, Sweep};

use crate::results::Results;

/// How often a wait for another process looks whether it should stop.
pub(crate) const STOP_POLL: Duration = Duration::from_millis(100);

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

/// The one who waits for a run.
pub struct Observer<'a> {
    /// Set it, from any thread, to end the run after the frame in hand.
    pub stop: &'a AtomicBool,
    /// Told the share done and what runs next.
    pub progress: &'a (dyn Fn(f64, &str) + Sync),
}

impl Observer<'_> {
    /// One who neither looks nor interrupts.
    pub fn none() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { stop: &NEVER, progress: &|_, _| {} }
    }

    fn stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }
}

/// How a run ended.
#[derive(Debug)]
pub struct Run {
    /// All that was measured.
    pub results: Results,
    /// Why the first case that failed did so. The other cases still ran.
    pub failure: Option<Error>,
}

/// Whether a case failed only for its size.
fn is_too_large(error: &Error) -> bool {
    let text = error.to_string().to_lowercase();
    matches!(error, Error::TooMany { .. }) || text.contains("do not fit") || text.contains("out of memory")
}
