//! Keeps the zones of every thread in memory, for a host to write out.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{LISTENERS, now};

/// About 100 MB, and as much as trace viewers open with ease.
const MOST_EVENTS: usize = 2_000_000;

static RECORDING: AtomicBool = AtomicBool::new(false);
static TRACE: Mutex<Trace> = Mutex::new(Trace { events: Vec::new(), threads: Vec::new(), dropped: 0 });
/// Counts the traces begun, so that a thread knows when its place in one is out of date.
static GENERATION: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// A generation, and this thread's index in that trace.
    static THREAD: Cell<(u32, u32)> = const { Cell::new((0, 0)) };
}

/// What happened in the whole process between [`start`](Self::start) and [`finish`](Self::finish).
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order that they ended.
    pub events: Vec<Event>,
    /// The names of the threads.
    pub threads: Vec<String>,
    /// Events that came after the trace was full.
    pub dropped: u64,
}

/// One entry of a [`Trace`].
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The zone, pass or curve.
    pub name: Cow<'static, str>,
    /// An index into [`Trace::threads`].
    pub thread: u32,
    /// In nanoseconds.
    pub start: u64,
    /// What it is.
    pub mark: Mark,
}

/// The kind of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// Work on the CPU.
    Zone {
        /// How long it took.
        nanoseconds: u64,
    },
    /// Work on the GPU.
    Pass {
        /// How long it took.
        nanoseconds: u64,
    },
    /// A point of a curve.
    Plot(f64),
    /// The end of a frame.
    Frame,
}

impl Trace {
    /// Begins recording, unless it has begun.
    pub fn start() {
        let _trace = Self::lock();
        if !RECORDING.swap(true, Relaxed) {
            GENERATION.fetch_add(1, Relaxed);
            LISTENERS.fetch_add(1, Relaxed);
        }
    }

    /// Ends recording.
    pub fn finish() -> Self {
        let mut trace = Self::lock();
        if RECORDING.swap(false, Relaxed) {
            LISTENERS.fetch_sub(1, Relaxed);
        }
        std::mem::take(&mut trace)
    }

    /// Whether a trace is being recorded.
    pub(crate) fn is_recording() -> bool {
        RECORDING.load(Relaxed)
    }

    /// The half of [`plot`](super::plot) that is not Tracy's.
    pub fn plot(name: &'static str, value: f64) {
        if Self::is_recording() {
            Self::record(name, now(), Mark::Plot(value));
        }
    }

    pub(super) fn record(name: impl Into<Cow<'static, str>>, start: u64, mark: Mark) {
        if !Self::is_recording() {
            return;
        }
        // A zone covers a batch at the least, so the lock is seldom contended.
        let mut trace = Self::lock();
        if !Self::is_recording() {
            return;
        }
        if trace.events.len() == MOST_EVENTS {
            trace.dropped += 1;
            return;
        }
        let generation = GENERATION.load(Relaxed);
        if THREAD.get().0 != generation {
            THREAD.set((generation, trace.threads.len() as u32));
            trace.threads.push(std::thread::current().name().unwrap_or("thread").to_owned());
        }
        trace.events.push(Event { name: name.into(), thread: THREAD.get().1, start, mark });
    }

    fn lock() -> MutexGuard<'static, Self> {
        TRACE.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
