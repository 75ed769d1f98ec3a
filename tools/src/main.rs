//! The `throng` command: it parses arguments and calls the other crates.

mod demo;
mod doctor;
mod inspect;
mod list;
mod pose;
mod simulate;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use throng::{Error, Result};
use throng_bench::cli::{Status, console, options, outputs, profiling, progress, signals, values};
use throng_bench::commands;

#[cfg(feature = "tracy-memory")]
#[global_allocator]
static ALLOCATOR: tracy_client::ProfiledAllocator<std::alloc::System> =
    tracy_client::ProfiledAllocator::new(std::alloc::System, 0);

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
    #[command(flatten)]
    Measuring(commands::Command),
    /// Describe a model: joints, meshes, clips, baked size and error
    Inspect(inspect::Args),
    /// Compute a model's joint and vertex positions
    Pose(pose::Args),
    /// Compute an effect's particles, or a scenario's agents, after some time
    Simulate(simulate::Args),
    /// Describe this machine, and say what it lacks
    Doctor(doctor::Args),
}

fn run(command: Command) -> Result<Status> {
    match command {
        Command::List(args) => list::run(&args),
        Command::Demo(args) => demo::run(&args),
        Command::Measuring(command) => command.run(),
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

    let mut words: Vec<_> = std::env::args_os().collect();
    // Options with no command before them are the default command's.
    if words
        .get(1)
        .and_then(|word| word.to_str())
        .is_some_and(|word| word.starts_with("--") && !["--", "--help", "--version"].contains(&word))
    {
        words.insert(1, "demo".into());
    }
    commands::main(Cli::command(), words, |matches| {
        let cli = Cli::from_arg_matches(matches).map_err(|cause| Error::Invalid(cause.to_string()))?;
        run(cli.command.unwrap_or_else(|| Command::Demo(Box::default())))
    })
}
