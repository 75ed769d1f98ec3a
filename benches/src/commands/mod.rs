//! The commands that time and judge, which `throng` shares with a user's own program.

mod bench;
mod compare;
mod report;
mod versus;

use std::ffi::OsString;
use std::process::ExitCode;

use throng::Result;

pub(crate) use self::bench::Catalogue;
use crate::cli::{Status, console, profiling};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Time workloads on each path
    Bench(Box<bench::Args>),
    /// Time two programs in turn; exit 1 if the new one is slower, and 3 if that is undecided
    Versus(versus::Args),
    /// Compare two result files; exit 1 if the new one is slower, and 3 if that is undecided
    Compare(compare::Args),
    /// Draw result files as one page, or print their tables
    Report(report::Args),
}

impl Command {
    /// Runs it with the built-in workloads.
    pub fn run(&self) -> Result<Status> {
        self.run_with(Catalogue::BuiltIn)
    }

    pub(crate) fn run_with(&self, catalogue: Catalogue<'_>) -> Result<Status> {
        match self {
            Self::Bench(args) => bench::run(args, catalogue),
            Self::Versus(args) => versus::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Report(args) => report::run(args),
        }
    }
}

/// A program's whole `main`: parses `words` as `interface` describes, and turns how `run` went into an exit status.
pub fn main(
    interface: clap::Command,
    mut words: Vec<OsString>,
    run: impl FnOnce(&clap::ArgMatches) -> Result<Status>,
) -> ExitCode {
    throng::internal::hide_poll_panics();
    profiling::start();
    if words.get(1).is_some_and(|command| command == "versus") {
        let arguments = words.split_off(2);
        words.extend(versus::own_options_first(arguments));
    }
    let outcome = match interface.try_get_matches_from(words) {
        Ok(matches) => run(&matches),
        Err(error) => console::explain_usage(&error),
    };
    ExitCode::from(match outcome {
        Ok(Status::Success) => 0,
        Ok(Status::Failed) => 1,
        Ok(Status::Undecided) => 3,
        // As shells report an end by a signal.
        Ok(Status::Interrupted { signal }) => 128 + signal,
        Err(error) => {
            console::note(format_args!("error: {error}"));
            2
        }
    })
}
