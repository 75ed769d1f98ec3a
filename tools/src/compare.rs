//! `throng compare`.

use std::path::PathBuf;

use throng::{Error, Result};
use throng_bench::compare::{Change, Comparison, Verdict};
use throng_bench::results::Results;

use crate::outputs::{self, Json, Kind};
use crate::{Status, console, values};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The results to compare against
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The results to judge
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    /// The least change that counts, in per cent
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = values::percent)]
    threshold: f64,
    #[command(flatten)]
    json: Json,
    /// Write the table in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status> {
    let outputs = [args.json.of(Kind::Comparison), (&args.markdown, Kind::Markdown)];
    outputs::check(&outputs, &[args.old.clone(), args.new.clone()])?;
    let comparison = Comparison::new(&Results::load(&args.old)?, &Results::load(&args.new)?, args.threshold);
    let untested = |change: &&Change| change.verdict == Verdict::Unclear && change.p_value.is_none();
    if let Some(change) = comparison.changes.iter().find(untested) {
        return Err(Error::Invalid(format!(
            "{} is past the threshold, but has too few samples to be judged; raise --frames or --repeats",
            change.key
        )));
    }
    console::warn(&comparison.warnings);
    args.json.save(&comparison)?;
    if let Some(file) = &args.markdown {
        outputs::write(file, &comparison.markdown())?;
    }
    if !outputs::take_stdout(&outputs) {
        console::print(&format!("{}\n{}\n", comparison.table().text(), comparison.conclusion()))?;
    }
    Ok(if comparison.passed { Status::Success } else { Status::Failed })
}
