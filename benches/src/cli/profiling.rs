//! Tracy's client, and `--trace`.

use std::path::PathBuf;

use throng::Result;
use throng::profile::Trace;

use crate::cli::console;
use crate::cli::outputs::{self, Kind, Output};

/// Starts Tracy's client, in a build that has it.
pub fn start() {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start();
}

/// How to watch a command that runs frames.
#[derive(clap::Args, Debug)]
pub struct Profiling {
    /// Write the CPU and GPU zones in Chrome's trace format, for Perfetto
    #[arg(long, value_name = "FILE.json")]
    pub trace: Option<PathBuf>,
    /// Start only when Tracy has connected (needs a build with --features tracy)
    #[arg(long)]
    pub wait_for_tracy: bool,
}

impl Profiling {
    /// Whether a profiler may be watching this process, and would miss what another does.
    pub fn is_watching(&self) -> bool {
        self.trace.is_some() || cfg!(feature = "tracy")
    }

    pub fn output(&self) -> Output<'_> {
        (&self.trace, Kind::Trace)
    }

    /// Runs `work` under the profilers that were asked for. The trace is written even if it fails.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.wait_for_tracy {
            wait_for_tracy()?;
        }
        let Some(file) = &self.trace else { return work() };
        Trace::start();
        let result = work();
        let trace = Trace::finish();
        if result.is_err() && trace.events.is_empty() {
            return result;
        }
        console::warn(
            (trace.dropped > 0).then(|| format!("the trace was full; {} events are missing", trace.dropped)),
        );
        let written = outputs::write(file, &crate::report::chrome_trace(&trace));
        result.and_then(|value| written.map(|()| value))
    }
}

fn wait_for_tracy() -> Result<()> {
    if !cfg!(feature = "tracy") {
        return Err(throng::Error::Invalid(
            "--wait-for-tracy needs a build with Tracy: cargo build --release --features tracy".into(),
        ));
    }
    console::note("waiting for Tracy 0.14 to connect on localhost");
    #[cfg(feature = "tracy")]
    while !tracy_client::Client::is_connected() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Ok(())
}
