//! `throng report`.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::grouping::grouped;
use crate::report::{self, Source, Summary};
use crate::results::Results;
use throng::{Error, Result};

use crate::cli::outputs::{self, Kind, Output};
use crate::cli::{Status, console, values};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Result files; the page draws their history, and overlays up to four
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,
    /// The frame for which the page says how many fit [default: that of the newest search, or 16.7ms]
    #[arg(long, value_name = "TIME", value_parser = values::milliseconds)]
    budget: Option<f64>,
    #[command(flatten)]
    formats: Formats,
}

/// The forms that results take besides JSON. For each, "-" is standard output.
#[derive(clap::Args, Debug)]
pub struct Formats {
    /// Write a page with charts, which needs no network
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the tables in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Formats {
    pub fn outputs(&self) -> [Output<'_>; 3] {
        [(&self.html, Kind::Html), (&self.csv, Kind::Csv), (&self.markdown, Kind::Markdown)]
    }

    /// Writes every one that was asked for, even if another fails.
    pub fn write(&self, sources: &[Source<'_>], budget_ms: Option<f64>) -> Result<()> {
        let write = |file: &Option<PathBuf>, text: &dyn Fn() -> String| {
            file.as_deref().map_or(Ok(()), |file| outputs::write(file, &text()))
        };
        let outcomes = [
            write(&self.html, &|| report::page(sources, budget_ms)),
            write(&self.csv, &|| each(sources, report::csv)),
            write(&self.markdown, &|| each(sources, report::markdown)),
        ];
        outcomes.into_iter().collect()
    }
}

fn each(sources: &[Source<'_>], format: fn(&Results) -> String) -> String {
    sources.iter().map(|source| format(source.results)).collect::<Vec<_>>().join("\n")
}

pub fn run(args: &Args) -> Result<Status> {
    if args.formats.csv.is_some() && args.files.len() > 1 {
        return Err(Error::Invalid("--csv takes one result file at a time".into()));
    }
    outputs::check(&args.formats.outputs(), &args.files)?;
    let all: Vec<Results> = args.files.iter().map(|file| Results::load(file)).collect::<Result<_>>()?;
    let stems: HashMap<_, _> = grouped(&args.files, |file| file.file_stem()).into_iter().collect();
    let name = |file: &PathBuf| {
        let shared = stems[&file.file_stem()].len() > 1;
        file.file_stem().filter(|_| !shared).unwrap_or(file.as_os_str()).to_string_lossy().into_owned()
    };
    let names: Vec<String> = args.files.iter().map(name).collect();
    let sources: Vec<_> = names.iter().zip(&all).map(|(name, results)| Source { name, results }).collect();
    args.formats.write(&sources, args.budget)?;
    if args.formats.outputs().iter().all(|(file, _)| file.is_none()) {
        console::print(&each(&sources, report::text))?;
        console::warn(all.iter().flat_map(|results| Summary::of(results).warnings));
    }
    Ok(Status::Success)
}
