//! `throng bench`.

mod args;

use std::ffi::OsString;

use throng::Result;

pub use self::args::Args;
use crate::cli::progress::Progress;
use crate::cli::{Status, console, outputs, signals};
use crate::report::{self, Source, Summary};
use crate::resources::Resources;
use crate::results::{Flag, Results};
use crate::run::{self, Observer, Relaunch, Run, Sweep};
use crate::workload::Spec;
use crate::workloads;

/// The workloads that a program can time.
#[derive(Clone, Copy)]
pub(crate) enum Catalogue<'a> {
    BuiltIn,
    /// Those of a user's program.
    Own(&'a [&'static Spec]),
}

impl Catalogue<'_> {
    fn find(self, name: &str) -> Result<&'static Spec> {
        match self {
            Self::BuiltIn => workloads::find(name),
            Self::Own(all) => {
                throng::names::choose("workload", name, all.iter().map(|spec| (spec.name, *spec)))
            }
        }
    }
}

pub(super) fn run(args: &Args, catalogue: Catalogue<'_>) -> Result<Status> {
    let sweep = args.sweep(catalogue)?;
    let resources_with = |models| Resources::new(models, args.models.clips.clone(), args.device.options());
    if args.serve_round {
        // The parent has checked the outputs, and printed the warnings.
        let stop = signals::catch();
        let resources = resources_with(args.models.load(&Default::default(), false, &Default::default())?)?;
        run::serve_round(&sweep.plan(&resources)?.cases, &resources, args.method(), stop)?;
        return Ok(Status::Success);
    }
    outputs::check(&args.outputs(), &args.inputs())?;
    let resources = resources_with(args.models.open()?)?;
    resources.models().iter().try_for_each(|model| outputs::spare_inputs(&args.outputs(), &model.files()))?;
    measure(args, &sweep, &resources)
}

/// This command line again, as that of a process which serves one round.
fn relaunch() -> Relaunch {
    let start = ["bench", "--serve-round"].map(OsString::from);
    Relaunch { arguments: start.into_iter().chain(std::env::args_os().skip(2)).collect() }
}

/// Writes the rows that were finished, however the run ends.
fn measure(args: &Args, sweep: &Sweep, resources: &Resources) -> Result<Status> {
    let plan = sweep.plan(resources)?;
    console::warn(sweep.unused_options(&plan, resources));
    let relaunch = (!args.in_process && !args.profiling.is_watching()).then(relaunch);

    args.profiling.run(|| {
        let progress = Progress::start();
        let observer =
            Observer { stop: signals::catch(), progress: &|share, label| progress.show(share, label) };
        let Run { results, failure } = match args.budget {
            Some(budget) => run::search(plan, resources, args.method(), budget, &observer),
            None => run::measure(plan, resources, args.method(), relaunch.as_ref(), &observer),
        };
        drop(progress);

        // An earlier run's files are worth more than empty ones.
        let empty = results.results.is_empty() && results.budgets.is_empty();
        if !(empty && (failure.is_some() || results.interrupted)) {
            write(args, &results)?;
        }
        match failure {
            Some(error) => Err(error),
            None if results.interrupted => Ok(signals::status()),
            None if results.results.iter().any(|row| row.is(Flag::Wrong)) => Ok(Status::Failed),
            None => Ok(Status::Success),
        }
    })
}

/// Writes every output, even if one fails.
fn write(args: &Args, results: &Results) -> Result<()> {
    let taken = outputs::take_stdout(&args.outputs());
    let outcomes = [
        args.outputs.json.save(results),
        args.outputs.formats.write(&[Source { name: "bench", results }], args.budget),
        if taken { Ok(()) } else { console::print(&report::text(results)) },
    ];
    console::warn(Summary::of(results).warnings);
    outcomes.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use clap::{Args as _, FromArgMatches};
    use throng::Error;

    use super::*;

    #[test]
    fn a_destroyed_device_leaves_the_finished_rows_in_the_file() {
        let resources = Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap();
        let Some(_) = throng::test_support::test_gpu(&Default::default()) else { return };
        let file = tempfile::NamedTempFile::new().unwrap();
        let line = "bench pose particles grid --path simd,gpu --agents 9 --particles 9 --frames 2 --in-process --json";
        let words = line.split(' ').chain(file.path().to_str());
        let matches = Args::augment_args(clap::Command::new("bench")).get_matches_from(words);
        let args = Args::from_arg_matches(&matches).unwrap();
        resources.gpu().unwrap().device.destroy();
        resources.drawing_gpu().unwrap().device.destroy();

        assert!(matches!(
            measure(&args, &args.sweep(Catalogue::BuiltIn).unwrap(), &resources),
            Err(Error::Device(_))
        ));
        let results = Results::load(file.path()).unwrap();
        let rows =
            results.results.iter().map(|row| (&*row.key.workload, &*row.key.path, row.samples_ms.len()));
        assert_eq!(Vec::from_iter(rows), [("pose", "simd", 5), ("particles", "simd", 5)]);
        assert!(results.skipped.iter().all(|case| case.reason.contains("lost")), "{:?}", results.skipped);
    }
}
