//! Where a command's results go, and the checks that keep them from replacing a user's files.

use std::path::{Path, PathBuf};

use serde::Serialize;
use throng::internal::InFile;
use throng::{Error, Result};
use throng_demos::files;

use crate::console;

/// Where a command's JSON goes.
#[derive(clap::Args, Debug)]
pub struct Json {
    /// Write JSON; "-" is standard output, which then holds nothing else
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
}

impl Json {
    /// Fails before the work is done if its result could not be saved.
    pub fn check(&self) -> Result<()> {
        check([&self.json])
    }

    /// Writes `value` if JSON was asked for, and prints `text` unless that went to standard output.
    pub fn emit(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let saved = self.save(value);
        if !self.json.as_deref().is_some_and(is_stdout) {
            console::print(&text())?;
        }
        saved
    }

    /// Writes `value` if JSON was asked for.
    pub fn save(&self, value: &impl Serialize) -> Result<()> {
        let Some(file) = &self.json else { return Ok(()) };
        write(
            file,
            &(serde_json::to_string(value).map_err(|cause| Error::Invalid(cause.to_string()))? + "\n"),
        )
    }
}

/// Whether an output's name means standard output.
pub fn is_stdout(file: &Path) -> bool {
    file == Path::new("-")
}

/// Fails if one of these outputs cannot be written, or two are the same.
pub fn check<'a>(outputs: impl IntoIterator<Item = &'a Option<PathBuf>>) -> Result<()> {
    let outputs: Vec<&PathBuf> = outputs.into_iter().flatten().collect();
    for (index, file) in outputs.iter().enumerate() {
        if outputs[..index].iter().any(|earlier| same_file(earlier, file)) {
            return Err(Error::Invalid(format!("two outputs would both go to {}", file.display())));
        }
        if !is_stdout(file) {
            files::check_writable(file)?;
        }
    }
    Ok(())
}

/// Fails if an output would replace a file that the command reads.
pub fn spare_inputs<'a>(
    outputs: impl IntoIterator<Item = &'a Option<PathBuf>>,
    inputs: &[PathBuf],
) -> Result<()> {
    match outputs.into_iter().flatten().find(|output| inputs.iter().any(|input| same_file(input, output))) {
        Some(file) => Err(Error::Invalid("is an input, and would be overwritten".into()).in_file(file)),
        None => Ok(()),
    }
}

fn same_file(a: &Path, b: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    real(a) == real(b)
}

/// Writes a file whole or not at all, or for "-" prints.
pub fn write(file: &Path, text: &str) -> Result<()> {
    if is_stdout(file) { console::print(text) } else { files::write_whole(file, text.as_bytes()) }
}
