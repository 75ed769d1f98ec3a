//! A run of frames: when it stops, how it is timed, and what it measured.

use std::time::Duration;

use throng::embed::{Counts, Traffic};
use throng::profile::{PassTime, StageTimes};
use web_time::Instant;

use super::picture::Picture;

/// When a run stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// After so many frames.
    Frames(u64),
    /// After the frame that passes this time.
    Elapsed(Duration),
    /// When the user closes the window.
    Closed,
}

impl Until {
    pub(crate) fn reached(self, clock: &FrameClock) -> bool {
        match self {
            Self::Frames(frames) => clock.frames >= frames,
            Self::Elapsed(time) => clock.last - clock.start >= time,
            Self::Closed => false,
        }
    }
}

/// Where a frame's time went.
#[derive(Clone, Debug, Default)]
pub struct Times {
    /// Its zones.
    pub stages: StageTimes,
    /// The passes of each earlier frame that the GPU has now finished.
    pub passes: Vec<Vec<PassTime>>,
    /// The CPU's milliseconds for the panel and the debug views, which are in no zone.
    pub panel_ms: Option<f64>,
    /// The GPU's milliseconds for the panel of each such earlier frame.
    pub panel_gpu_ms: Vec<f64>,
}

/// Receives the times and messages of a run, and can end it.
pub trait RunObserver {
    /// Is given all the times of a run, a frame's or less at once.
    fn measured(&mut self, _times: &Times) {}

    /// The user has changed the work, so that the times so far are not of what the outcome will describe.
    fn restart(&mut self) {}

    /// Is given each message that a window shows.
    fn message(&mut self, _message: &str) {}

    /// Whether the run should end now.
    fn interrupts(&self) -> bool {
        false
    }
}

/// Ignores everything.
impl RunObserver for () {}

/// What a run measured.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The time from each frame to the next, in milliseconds.
    pub frame_ms: Vec<f64>,
    /// Of the last frame.
    pub counts: Counts,
    /// Of the last frame; `None` if nothing was drawn.
    pub traffic: Option<Traffic>,
    /// Of the final simulated state, or the failure of the device that cut the run short.
    pub state_hash: throng::Result<u64>,
    /// The last frame's size.
    pub size: [u32; 2],
    /// The samples of each pixel.
    pub samples: u32,
    /// The last frame, if it was asked for and could be drawn.
    pub picture: Option<Picture>,
}

/// Times frames from the end of one to the end of the next.
pub(crate) struct FrameClock {
    start: Instant,
    pub last: Instant,
    pub frames: u64,
    pub frame_ms: Vec<f64>,
}

impl FrameClock {
    /// A window can stay open for days, so only the latest frames are kept: between this many and twice as many.
    const KEPT: usize = 500_000;

    pub fn new() -> Self {
        let now = Instant::now();
        Self { start: now, last: now, frames: 0, frame_ms: Vec::new() }
    }

    /// Returns the frame's milliseconds.
    pub fn tick(&mut self) -> f64 {
        let now = Instant::now();
        if self.frame_ms.len() == 2 * Self::KEPT {
            self.frame_ms.drain(..Self::KEPT);
        }
        let ms = (now - self.last).as_secs_f64() * 1e3;
        self.frame_ms.push(ms);
        self.last = now;
        self.frames += 1;
        ms
    }
}
