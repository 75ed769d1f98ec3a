//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use crate::table::one_line;
use throng::{Error, Result};

use crate::cli::Status;

/// Writes to standard output.
pub fn print(text: &str) -> Result<()> {
    write(std::io::stdout().lock(), "standard output", text)
}

/// Writes to a standard stream. A reader that has gone away, as `head` does, is no error.
pub fn write(mut stream: impl Write, name: &str, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Invalid(format!("{name} cannot be written: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes one line to standard error.
pub fn note(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", one_line(&line.to_string()));
}

/// Writes each as a warning to standard error.
pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        note(format_args!("warning: {warning}"));
    }
}

/// Prints the help or version that was asked for, or makes clap's paragraphs one line.
pub fn explain_usage(error: &clap::Error) -> Result<Status> {
    let text = error.render().to_string();
    if !error.use_stderr() || !text.starts_with("error: ") {
        return print(&text).map(|()| Status::Success);
    }
    let paragraphs = text["error: ".len()..].split("\n\n").map(str::trim);
    let kept = paragraphs
        .filter(|part| !["Usage:", "For more", "tip: to pass"].iter().any(|start| part.starts_with(start)));
    let kept: Vec<String> = kept.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    Err(Error::Invalid(kept.join("; ").replace("tip: ", "")))
}
