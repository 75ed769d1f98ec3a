//! The hosts that run a scene: a window, an off-screen picture, and the bare CPU.
//!
//! They use the engine as a game would, through its public interface.

mod canvas;
mod keyboard;
mod offscreen;
mod picture;
mod pointer;
mod screen;
mod window;

use std::time::{Duration, Instant};

pub use offscreen::Offscreen;
pub use picture::Picture;
use throng::Result;
use throng::embed::{Counts, Renderer, Traffic};
pub use window::{Display, WindowOptions};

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
    fn reached(self, clock: &FrameClock) -> bool {
        match self {
            Self::Frames(frames) => clock.frames >= frames,
            Self::Elapsed(time) => clock.last - clock.start >= time,
            Self::Closed => false,
        }
    }
}

/// Looks on while a host runs.
pub trait Watcher {
    /// Must call `frame`, which does timed work of a frame, and pass on its result.
    fn around_frame(&mut self, frame: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        frame()
    }

    /// Follows each frame, with the renderer if there is one. Returns whether to go on.
    fn after_frame(&mut self, _renderer: Option<&mut Renderer>) -> bool {
        true
    }
}

/// Nobody.
impl Watcher for () {}

/// What a run measured.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The time from each frame to the next, in milliseconds.
    pub frame_ms: Vec<f64>,
    /// Of the last frame.
    pub counts: Counts,
    /// Of the last frame; `None` if nothing was drawn.
    pub traffic: Option<Traffic>,
    /// Of the final simulated state.
    pub state_hash: u64,
    /// The last frame's size.
    pub size: [u32; 2],
    /// The samples of each pixel.
    pub samples: u32,
    /// The last frame, if it was asked for and could be drawn.
    pub picture: Option<Picture>,
}

/// Times frames from the end of one to the end of the next.
struct FrameClock {
    start: Instant,
    last: Instant,
    frames: u64,
    frame_ms: Vec<f64>,
}

impl FrameClock {
    /// A window can stay open for days, so only the latest frames are kept: between this many and twice as many.
    const KEPT: usize = 500_000;

    fn new() -> Self {
        let now = Instant::now();
        Self { start: now, last: now, frames: 0, frame_ms: Vec::new() }
    }

    fn tick(&mut self) {
        let now = Instant::now();
        if self.frame_ms.len() == 2 * Self::KEPT {
            self.frame_ms.drain(..Self::KEPT);
        }
        self.frame_ms.push((now - self.last).as_secs_f64() * 1e3);
        (self.last, self.frames) = (now, self.frames + 1);
    }
}
