//! The `throng` command: it parses arguments and calls the other crates.

mod bench;
mod compare;
mod console;
mod demo;
mod doctor;
mod inspect;
mod list;
mod options;
mod outputs;
mod pose;
mod profiling;
mod report;
mod signals;
mod simulate;
mod values;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use throng::Result;

/// Crowds of skinned characters and millions of particles, on the CPU and the GPU: see them, time them, profile them.
#[derive(Parser)]
#[command(name = "throng", version)]
struct Cli {
    /// Without one, `demo festival`.
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the scenes, effects and workloads
    List(list::Args),
    /// Run a scene in a window, or off screen (the default: festival)
    Demo(Box<demo::Args>),
    /// Time workloads on each path
    Bench(Box<bench::Args>),
    /// Say what got faster or slower between two result files; exit 1 on a regression
    Compare(compare::Args),
    /// Draw result files as one page, or print their tables
    Report(report::Args),
    /// Describe a model: joints, meshes, clips, baked size and error
    Inspect(inspect::Args),
    /// Compute a model's joint and vertex positions
    Pose(pose::Args),
    /// Compute an effect's particles after some time
    Simulate(simulate::Args),
    /// Describe this machine, and say what it lacks
    Doctor(doctor::Args),
}

/// How a command that ran to its end went. An error is exit status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Success,
    /// A comparison or a check failed.
    Failed,
    /// A signal cut the run short.
    Interrupted {
        signal: u8,
    },
}

fn run(command: Command) -> Result<Status> {
    match command {
        Command::List(args) => list::run(&args),
        Command::Demo(args) => demo::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Pose(args) => pose::run(&args),
        Command::Simulate(args) => simulate::run(&args),
        Command::Doctor(args) => doctor::run(&args),
    }
}

/// Mesa's layer that orders adapters looks for Wayland, whose library prints an "error" where there
/// is no runtime folder, as in containers and on CI. The engine orders adapters itself.
#[allow(unsafe_code)]
fn quieten_mesa() {
    let unset = |name: &&str| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].iter().all(unset)
    {
        // SAFETY: this is the first thing that `main` does, so no thread of ours is reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn main() -> ExitCode {
    quieten_mesa();
    throng::internal::hide_poll_panics();
    profiling::start();
    let mut words: Vec<_> = std::env::args_os().collect();
    // Options with no command before them are the default command's.
    if words
        .get(1)
        .and_then(|word| word.to_str())
        .is_some_and(|word| word.starts_with("--") && !["--", "--help", "--version"].contains(&word))
    {
        words.insert(1, "demo".into());
    }
    let outcome = match Cli::try_parse_from(words) {
        Ok(cli) => run(cli.command.unwrap_or_else(|| Command::Demo(Box::default()))),
        Err(error) => console::explain_usage(&error),
    };
    match outcome {
        Ok(Status::Success) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(1),
        // As shells report an end by a signal.
        Ok(Status::Interrupted { signal }) => ExitCode::from(128 + signal),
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
