//! The `main` of a user's own benchmarks.

use std::process::ExitCode;

use clap::{FromArgMatches, Subcommand};
use throng::Error;

use super::Benchmark;
use crate::commands::{self, Catalogue, Command};
use crate::workload::Spec;

/// The options of `bench` that concern any workload. The others are for the built-in ones, and the help hides them.
const GENERAL_OPTIONS: [&str; 18] = [
    "workloads",
    "budget",
    "frames",
    "repeats",
    "warm_up",
    "in_process",
    "seed",
    "adapter",
    "limits",
    "trace",
    "wait_for_tracy",
    "path",
    "agents",
    "threads",
    "json",
    "html",
    "csv",
    "markdown",
];

/// A program with the commands `bench`, `versus`, `compare` and `report`, for workloads of your own.
#[derive(Debug, Default)]
#[must_use]
pub struct Program {
    workloads: Vec<&'static Spec>,
}

impl Program {
    /// One without workloads yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a workload. `bench` times them all unless it is given names.
    pub fn with<B: Benchmark>(mut self) -> Self {
        self.workloads.push(Box::leak(Box::new(super::spec::<B>())));
        self
    }

    /// Does what the command line says. Return its result from `main`.
    ///
    /// `bench` starts this program again for each further repeat, so whatever `main` does before this call is done again.
    pub fn main(self) -> ExitCode {
        let interface = Command::augment_subcommands(clap::Command::new("benchmarks"))
            .about("Times this program's workloads, and compares the results")
            .subcommand_required(true)
            .arg_required_else_help(true)
            .mut_subcommand("bench", |bench| {
                let names: Vec<&str> = self.workloads.iter().map(|spec| spec.name).collect();
                let bench = bench.mut_args(|option| {
                    let is_general = GENERAL_OPTIONS.contains(&option.get_id().as_str());
                    option.hide(!is_general)
                });
                bench.mut_arg("workloads", |option| {
                    option.help(format!("Any of {} [default: all]", names.join(", ")))
                })
            });
        commands::main(interface, std::env::args_os().collect(), |matches| {
            let command =
                Command::from_arg_matches(matches).map_err(|cause| Error::Invalid(cause.to_string()))?;
            for (index, spec) in self.workloads.iter().enumerate() {
                if self.workloads[..index].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(spec.name))
                {
                    return Err(Error::Invalid(format!("two workloads are called {}", spec.name)));
                }
            }
            command.run_with(Catalogue::Own(&self.workloads))
        })
    }
}
