//! From options to cases, and from cases to results.

mod budget;
mod frame_log;
mod gpu_warm_up;
mod plan;
mod runner;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use throng::Error;

pub use budget::search;
pub use frame_log::FrameLog;
pub use plan::{Plan, Suite, Sweep};
pub use runner::{Method, measure};

use crate::results::Results;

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
