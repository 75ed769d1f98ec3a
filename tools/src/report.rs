//! `throng report`.

use std::path::PathBuf;

use throng::{Error, Result};
use throng_bench::report::{self, Source, Summary};
use throng_bench::results::Results;

use crate::outputs::{self, Kind, Output};
use crate::{Status, console};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Result files; several overlay on the page
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,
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
    pub fn write(&self, sources: &[Source<'_>]) -> Result<()> {
        let write = |file: &Option<PathBuf>, text: &dyn Fn() -> String| {
            file.as_deref().map_or(Ok(()), |file| outputs::write(file, &text()))
        };
        let outcomes = [
            write(&self.html, &|| report::page(sources)),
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
    let name = |file: &PathBuf| {
        let shared = args.files.iter().filter(|other| other.file_stem() == file.file_stem()).count() > 1;
        file.file_stem().filter(|_| !shared).unwrap_or(file.as_os_str()).to_string_lossy().into_owned()
    };
    let names: Vec<String> = args.files.iter().map(name).collect();
    let sources: Vec<_> = names.iter().zip(&all).map(|(name, results)| Source { name, results }).collect();
    args.formats.write(&sources)?;
    if args.formats.outputs().iter().all(|(file, _)| file.is_none()) {
        console::print(&each(&sources, report::text))?;
        console::warn(all.iter().flat_map(|results| Summary::of(results).warnings));
    }
    Ok(Status::Success)
}
