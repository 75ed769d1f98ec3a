//! Where a command's results go, and the checks that keep them from replacing a user's files.

mod kind;

use std::path::{Path, PathBuf};

use serde::Serialize;
use throng::{Error, Result};
use throng_demos::system::files;

pub use self::kind::Kind;
use crate::cli::console;

/// An output option's value, and what it writes.
pub type Output<'a> = (&'a Option<PathBuf>, Kind);

/// Where a command's JSON goes.
#[derive(clap::Args, Debug)]
pub struct Json {
    /// Write JSON; "-" is standard output, which then holds nothing else
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
}

impl Json {
    /// As an output of this kind.
    pub fn of(&self, kind: Kind) -> Output<'_> {
        (&self.json, kind)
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

/// Whether an output's name means standard output: `-`, `/dev/stdout`, or the file that it is redirected to.
pub fn is_stdout(file: &Path) -> bool {
    file == Path::new("-") || is_behind(file, std::io::stdout())
}

/// Whether one of the outputs is standard output, which must then hold nothing else.
pub fn take_stdout(outputs: &[Output<'_>]) -> bool {
    given(outputs).any(|(file, _)| is_stdout(file))
}

fn is_stderr(file: &Path) -> bool {
    is_behind(file, std::io::stderr())
}

/// Whether `stream` writes to `file`. Opening that by its name would lose what the stream has appended.
#[cfg(unix)]
fn is_behind(file: &Path, stream: impl std::os::fd::AsFd) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |metadata: std::fs::Metadata| (metadata.dev(), metadata.ino());
    let open = stream.as_fd().try_clone_to_owned().and_then(|stream| std::fs::File::from(stream).metadata());
    open.is_ok_and(|open| file.metadata().is_ok_and(|named| identity(named) == identity(open)))
}

#[cfg(not(unix))]
fn is_behind<Stream>(_: &Path, _: Stream) -> bool {
    false
}

fn given<'a>(outputs: &[Output<'a>]) -> impl Iterator<Item = (&'a Path, Kind)> {
    outputs.iter().filter_map(|(file, kind)| Some((file.as_deref()?, *kind)))
}

/// Fails before the work is done if an output cannot be written, shares its file with another, or would
/// replace one of `inputs` or a file of another kind.
pub fn check(outputs: &[Output<'_>], inputs: &[PathBuf]) -> Result<()> {
    spare_inputs(outputs, inputs)?;
    for (index, (file, kind)) in given(outputs).enumerate() {
        let shares = |other: &Path| same_file(other, file) || is_stdout(other) && is_stdout(file);
        if given(outputs).take(index).any(|(other, _)| shares(other)) {
            return Err(Error::Invalid(format!("two outputs would both go to {}", file.display())));
        }
        if !is_stdout(file) && !is_stderr(file) {
            spare_other_kind(file, kind)?;
            files::check_writable(file)?;
        }
    }
    Ok(())
}

/// Fails if an output would replace a file that the command reads. It is for the files that an input
/// refers to, which are known only once that is loaded.
pub fn spare_inputs(outputs: &[Output<'_>], inputs: &[PathBuf]) -> Result<()> {
    match given(outputs).find(|(output, _)| inputs.iter().any(|input| same_file(input, output))) {
        Some((file, _)) => Err(Error::Invalid("is an input, and would be overwritten".into()).in_file(file)),
        None => Ok(()),
    }
}

/// An empty file, a pipe and a device hold nothing to lose.
fn spare_other_kind(file: &Path, kind: Kind) -> Result<()> {
    if !file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
        return Ok(());
    }
    let fault = match kind.matches(file) {
        Ok(true) => return Ok(()),
        Ok(false) => format!("is not {}", kind.name()),
        Err(cause) => format!("cannot be read ({cause})"),
    };
    Err(Error::Invalid(format!("{fault}, and would be overwritten; choose another name, or delete it"))
        .in_file(file))
}

fn same_file(a: &Path, b: &Path) -> bool {
    a == b || files::real_path(a).is_ok_and(|a| files::real_path(b).is_ok_and(|b| a == b))
}

/// Writes a file whole or not at all, or prints to the standard stream that it names.
pub fn write(file: &Path, text: &str) -> Result<()> {
    if is_stdout(file) {
        console::print(text)
    } else if is_stderr(file) {
        console::write(std::io::stderr().lock(), "standard error", text)
    } else {
        files::write_whole(file, text.as_bytes())
    }
}
