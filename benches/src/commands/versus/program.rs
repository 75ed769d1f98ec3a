//! One side of `versus`: a program that is run again and again.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use throng::{Error, Result};

use crate::cli::{console, signals};
use crate::results::{MOST_BYTES, Results};
use crate::run::STOP_POLL;

pub(super) struct Program {
    /// As the user typed it.
    name: PathBuf,
    command: Command,
    has_run: bool,
}

impl Program {
    /// A bare name is a file of the current folder if there is one, and is otherwise looked up as a shell would.
    pub fn new(name: &Path, arguments: &[OsString]) -> Result<Self> {
        if name.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("json")) {
            return Err(Error::Invalid("is no program; `compare` takes result files".into()).in_file(name));
        }
        let mut command = Command::new(if name.is_file() { Path::new(".").join(name) } else { name.into() });
        command.arg("bench").args(arguments).args(["--repeats", "1", "--json", "-"]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Self { name: name.into(), command, has_run: false })
    }

    /// Runs it once. `None` if a signal came meanwhile.
    pub fn run(&mut self) -> Result<Option<Results>> {
        let fault = |cause: String| Error::Invalid(cause).in_file(&self.name);
        let stop = signals::catch();
        let mut child = self.command.spawn().map_err(|cause| fault(format!("cannot be started: {cause}")))?;
        let output = read_aside(child.stdout.take());
        let messages = read_aside(child.stderr.take());
        let wait_for = |stream: Receiver<Vec<u8>>| loop {
            match stream.recv_timeout(STOP_POLL) {
                _ if stop.load(Relaxed) => break None,
                Err(RecvTimeoutError::Timeout) => {}
                read => break Some(read.unwrap_or_default()),
            }
        };
        let Some((output, messages)) = wait_for(output).zip(wait_for(messages)) else {
            let _ = child.kill();
            let _ = child.wait();
            return Ok(None);
        };
        let status = child.wait().map_err(|cause| fault(format!("cannot be waited for: {cause}")))?;
        let messages = String::from_utf8_lossy(&messages);

        // Status 1 with results means a wrong row, which is for the comparison to judge.
        let results = Results::parse(results_in(&output));
        if !(status.success() || status.code() == Some(1) && results.is_ok()) {
            let last = messages.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no message");
            return Err(fault(format!("ended with {status}: {}", last.trim_start_matches("error: "))));
        }
        let results = results.map_err(|error| fault(format!("its standard output {error}")))?;
        if results.interrupted {
            return Err(fault("was interrupted".into()));
        }
        if !std::mem::replace(&mut self.has_run, true) {
            let warnings = messages.lines().filter_map(|line| line.strip_prefix("warning: "));
            console::warn(warnings.map(|warning| format!("{}: {warning}", self.name.display())));
        }
        Ok(Some(results))
    }
}

/// A user's workload may print too, so the results are the line's end from their first field on.
fn results_in(output: &[u8]) -> &[u8] {
    const START: &[u8] = br#"{"format":"#;
    let start = output.windows(START.len()).rposition(|bytes| bytes == START);
    start.and_then(|start| output[start..].split(|byte| *byte == b'\n').next()).unwrap_or(output)
}

/// Reads a stream to its end on another thread, so that neither of a child's pipes fills while the other is read.
fn read_aside(stream: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = stream?.take(MOST_BYTES + 1).read_to_end(&mut bytes);
        sender.send(bytes).ok()
    });
    receiver
}
