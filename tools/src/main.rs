//! The `throng` command: it parses arguments and calls the other crates.

mod bench;
mod console;
mod doctor;
mod inspect;
mod list;
mod options;
mod pose;
mod profiling;
mod values;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use throng::Result;

/// Crowds of skinned characters and millions of particles, on the CPU and the GPU: see them, time them, profile them.
#[derive(Parser)]
#[command(name = "throng", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the scenes, effects and workloads
    List(list::Args),
    /// Time workloads on each path
    Bench(Box<bench::Args>),
    /// Describe a model: joints, meshes, clips, baked size and error
    Inspect(inspect::Args),
    /// Compute a model's joint and vertex positions
    Pose(pose::Args),
    /// Describe this machine, and say what it lacks
    Doctor(doctor::Args),
}

/// How a command that ran to its end went. An error is exit status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Success = 0,
    /// A comparison or a check failed.
    Failed = 1,
    /// As shells report an end by Ctrl-C.
    Interrupted = 130,
}

fn run(command: Command) -> Result<Status> {
    match command {
        Command::List(args) => list::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Pose(args) => pose::run(&args),
        Command::Doctor(args) => doctor::run(&args),
    }
}

fn main() -> ExitCode {
    profiling::start();
    let outcome = match Cli::try_parse() {
        Ok(cli) => run(cli.command),
        Err(error) => console::explain_usage(&error),
    };
    match outcome {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            console::note(format_args!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_options_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
