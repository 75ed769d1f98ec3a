//! What every command shares: exit statuses, the console, option values, output files, signals and profilers.

pub mod console;
pub mod options;
pub mod outputs;
pub mod profiling;
pub mod progress;
pub mod signals;
pub mod values;

/// How a command that ran to its end went. An error is exit status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    /// A comparison or a check failed.
    Failed,
    /// A comparison found nothing slower, but left something undecided.
    Undecided,
    /// A signal cut the run short.
    Interrupted {
        signal: u8,
    },
}
