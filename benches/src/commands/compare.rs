//! `throng compare`.

use std::path::PathBuf;

use throng::{Error, Result};

use crate::cli::outputs::{self, Json, Kind, Output};
use crate::cli::{Status, console, values};
use crate::compare::{self, Comparison, Conclusion, Criteria, Metric};
use crate::results::Results;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The results to compare against
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The results to judge
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    #[command(flatten)]
    judging: Judging,
}

/// The options that `compare` and `versus` share.
#[derive(clap::Args, Debug)]
pub(super) struct Judging {
    /// The largest slowdown that passes, in per cent
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = values::percent)]
    threshold: f64,
    /// What to judge; a comma-separated list [default: p50,gpu]
    #[arg(long, value_enum, value_delimiter = ',')]
    metric: Vec<Metric>,
    #[command(flatten)]
    json: Json,
    /// Write the table in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Judging {
    pub fn outputs(&self) -> [Output<'_>; 2] {
        [self.json.of(Kind::Comparison), (&self.markdown, Kind::Markdown)]
    }

    /// The criteria for these results, which must have something to judge by them.
    pub fn criteria(&self, old: &Results, new: &Results) -> Result<Criteria> {
        let mut criteria = Criteria { threshold: self.threshold, ..Criteria::default() };
        if !self.metric.is_empty() {
            criteria.metrics = [Metric::P50, Metric::P99, Metric::Gpu].into();
            criteria.metrics.retain(|metric| self.metric.contains(metric));
        }
        if criteria.metrics == [Metric::Gpu]
            && old.results.iter().chain(&new.results).all(|row| row.gpu_ms.is_none())
        {
            return Err(Error::Invalid("--metric gpu has nothing to judge: no row has a GPU time".into()));
        }
        Ok(criteria)
    }

    /// Writes every output, even if one fails.
    pub fn write(&self, comparison: &Comparison) -> Result<Status> {
        console::warn(&comparison.warnings);
        let taken = outputs::take_stdout(&self.outputs());
        let outcomes = [
            self.json.save(comparison),
            self.markdown.as_deref().map_or(Ok(()), |file| outputs::write(file, &comparison.markdown())),
            if taken { Ok(()) } else { console::print(&comparison.text()) },
        ];
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(match comparison.conclusion {
            Conclusion::Passed => Status::Success,
            Conclusion::Failed => Status::Failed,
            Conclusion::Undecided => Status::Undecided,
        })
    }
}

pub fn run(args: &Args) -> Result<Status> {
    outputs::check(&args.judging.outputs(), &[args.old.clone(), args.new.clone()])?;
    let old = Results::load(&args.old)?;
    let new = Results::load(&args.new)?;
    args.judging.write(&compare::files(&old, &new, &args.judging.criteria(&old, &new)?))
}
