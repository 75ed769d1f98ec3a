//! `throng versus`.

mod program;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use throng::{Error, Result};

use self::program::Program;
use super::compare::Judging;
use crate::cli::progress::Progress;
use crate::cli::{Status, outputs, signals, values};
use crate::compare::PairedRuns;
use crate::results::Results;

/// Options of `bench` that make no sense for one of many runs, and why.
const REFUSED: [(&str, &str); 6] = [
    ("--repeats", "versus repeats until it has decided, or until --time is spent"),
    ("--budget", "a search ends at another count in each run"),
    ("--html", "each run would overwrite it"),
    ("--csv", "each run would overwrite it"),
    ("--trace", "each run would overwrite it"),
    ("--wait-for-tracy", "each run would wait"),
];

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The program to compare against: a build of throng, or a benchmark of your own
    old: PathBuf,
    /// The program to judge
    new: PathBuf,
    /// What both get after `bench`: workloads and their options
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
    /// The time after which to give up on undecided rows, such as 90s or 5m
    #[arg(long, default_value = "60s", value_parser = values::span)]
    time: Duration,
    #[command(flatten)]
    judging: Judging,
}

/// Whether `word` is the option `name`, alone or with `=` and its value.
fn is_option(word: &OsString, name: &str) -> bool {
    word.to_string_lossy().split('=').next() == Some(name)
}

/// Moves the options of `versus` itself to the front. They may be typed anywhere, but the parser hands all that
/// follows the two programs to `bench`.
pub fn own_options_first(words: Vec<OsString>) -> Vec<OsString> {
    let interface = <Args as clap::Args>::augment_args(clap::Command::new("versus"));
    let names: Vec<String> =
        interface.get_arguments().filter_map(|option| Some(format!("--{}", option.get_long()?))).collect();
    let mut own = Vec::new();
    let mut others = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if word == "--help" || word == "-h" {
            return vec![word];
        } else if names.iter().any(|name| word == **name) {
            own.push(word);
            // Without its value, the parser must not take a program for that.
            let Some(value) = words.next() else { return own };
            own.push(value);
        } else if names.iter().any(|name| is_option(&word, name)) {
            own.push(word);
        } else {
            others.push(word);
        }
    }
    [own, others].concat()
}

pub fn run(args: &Args) -> Result<Status> {
    if let Some((name, why)) =
        REFUSED.iter().find(|(name, _)| args.arguments.iter().any(|word| is_option(word, name)))
    {
        return Err(Error::Invalid(format!("versus takes no {name}: {why}")));
    }
    outputs::check(&args.judging.outputs(), &[args.old.clone(), args.new.clone()])?;
    let mut old = Program::new(&args.old, &args.arguments)?;
    let mut new = Program::new(&args.new, &args.arguments)?;
    let mut progress = Progress::start();
    let start = Instant::now();

    progress.report(0.0, "timing the first pair");
    let Some([first_old, first_new]) = run_pair(&mut old, &mut new)? else { return Ok(signals::status()) };
    let mut runs = PairedRuns::new(&first_old, &first_new, args.judging.criteria(&first_old, &first_new)?);
    let mut signalled = Ok(false);
    while signalled == Ok(false) && !runs.are_enough(start.elapsed(), args.time) {
        if runs.old_goes_first() {
            let label =
                format!("{} pairs, {} undecided", runs.pairs(), runs.judge(start.elapsed()).undecided());
            progress.report(start.elapsed().div_duration_f64(args.time), &label);
        }
        signalled = add_pair(&mut runs, &mut old, &mut new).map(|added| !added);
    }
    drop(progress);
    let status = args.judging.write(&runs.judge(start.elapsed()));
    if signalled? { Ok(signals::status()) } else { status }
}

/// Runs the next pair. Returns false if a signal came meanwhile.
fn add_pair(runs: &mut PairedRuns, old: &mut Program, new: &mut Program) -> Result<bool> {
    let pair = if runs.old_goes_first() {
        run_pair(old, new)?
    } else {
        run_pair(new, old)?.map(|[new, old]| [old, new])
    };
    Ok(pair.map(|[old, new]| runs.add(&old, &new)).is_some())
}

/// One run of each. `None` if a signal came meanwhile.
fn run_pair(first: &mut Program, second: &mut Program) -> Result<Option<[Results; 2]>> {
    let Some(first) = first.run()? else { return Ok(None) };
    Ok(second.run()?.map(|second| [first, second]))
}
