//! Zones, plots and frame marks. This is the only module that names Tracy.
//!
//! One zone serves three listeners: Tracy, with the `tracy` feature; a [`Trace`]; and the [`StageTimes`]
//! of the thread that runs a frame. With none of them, it costs one relaxed load.

#[cfg(feature = "gpu")]
mod gpu;
mod stage;
mod stage_times;
mod trace;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use web_time::Instant;

#[cfg(feature = "gpu")]
pub(crate) use gpu::GpuTimeline;
#[cfg(feature = "gpu")]
pub use gpu::PassTime;
pub use stage::Stage;
pub use stage_times::StageTimes;
pub use trace::{Event, Mark, Trace};
#[cfg(feature = "tracy")]
#[doc(hidden)]
pub use tracy_client;

/// How many [`StageTimes`] and [`Trace`]s are listening, on any thread.
static LISTENERS: AtomicUsize = AtomicUsize::new(0);

/// Nanoseconds on the clock that all listeners share.
fn now() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as u64
}

/// Marks the rest of the enclosing block as a named zone: `zone!("ai")`, or with its [`Stage`](crate::profile::Stage),
/// `zone!(Script, "ai")`.
///
/// A name that ends in "batch" is one rayon task: its time counts towards the stage around it.
#[doc(hidden)]
#[macro_export]
macro_rules! __zone {
    ($name:literal) => {
        $crate::profile::zone!(Other, $name);
    };
    ($stage:ident, $name:literal) => {
        $crate::__tracy! {
            let _span = $crate::profile::tracy_client::Client::running().map(|client| {
                client.span($crate::profile::tracy_client::span_location!($name), 0)
            });
        }
        let _zone = $crate::profile::Zone::open($crate::profile::Stage::$stage, $name);
    };
}

/// Adds a number to a named curve.
#[doc(hidden)]
#[macro_export]
macro_rules! __plot {
    ($name:literal, $value:expr) => {{
        let value = $value as f64;
        $crate::__tracy! {
            if let Some(client) = $crate::profile::tracy_client::Client::running() {
                client.plot($crate::profile::tracy_client::plot_name!($name), value);
            }
        }
        $crate::profile::Trace::plot($name, value);
    }};
}

// A `cfg` inside an exported macro would test the features of the crate that calls it.
#[cfg(feature = "tracy")]
#[doc(hidden)]
#[macro_export]
macro_rules! __tracy {
    ($($code:tt)*) => { $($code)* };
}

#[cfg(not(feature = "tracy"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __tracy {
    ($($code:tt)*) => {};
}

#[doc(inline)]
pub use {__plot as plot, __zone as zone};

/// An open zone, which ends when it is dropped. Made by [`zone`].
#[must_use]
pub struct Zone {
    name: &'static str,
    /// `None` if nothing was listening.
    start: Option<u64>,
    is_stage: bool,
}

impl Zone {
    /// Starts a zone on this thread.
    #[inline]
    pub fn open(stage: Stage, name: &'static str) -> Self {
        let start = (LISTENERS.load(Relaxed) > 0).then(now);
        Self { name, start, is_stage: start.is_some_and(|start| StageTimes::enter(stage, name, start)) }
    }
}

impl Drop for Zone {
    #[inline]
    fn drop(&mut self) {
        if let Some(start) = self.start {
            let end = now();
            if self.is_stage {
                StageTimes::leave(end);
            }
            Trace::record(self.name, start, Mark::Zone { nanoseconds: end - start });
        }
    }
}

/// Ends a frame. The host calls this; the engine never does, since a game has frames of its own.
pub fn frame_mark() {
    #[cfg(feature = "tracy")]
    tracy_client::frame_mark();
    Trace::record("frame", now(), Mark::Frame);
}

/// Shows this thread in Tracy under the name that it was spawned with.
pub fn name_thread() {
    #[cfg(feature = "tracy")]
    if let (Some(client), Some(name)) = (tracy_client::Client::running(), std::thread::current().name()) {
        client.set_thread_name(name);
    }
}
