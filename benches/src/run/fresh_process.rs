//! Runs a round of repeats in a new process of this program.
//!
//! Repeats in one process share its addresses, its pages and where its threads run, so they agree better than two
//! runs of the program do. The child plans the same cases from the same arguments. It reads its jobs as one line of
//! standard input, answers each with a line of standard output, and stops early when its input is closed.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};

use serde::{Deserialize, Serialize};
use throng::{Error, Result};

use super::repeat::{Repeat, Task, repeat};
use super::{Method, Observer, STOP_POLL};
use crate::resources::Resources;
use crate::results::Row;
use crate::workload::Case;

/// Comes before each answer, since a user's workload may print too.
const MARK: &str = "throng-repeat:";

/// A repeat that is to be run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Job {
    /// An index into the plan's cases.
    pub case: usize,
    pub frames: usize,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    row: Option<Row>,
    error: Option<String>,
}

/// The arguments with which this program plans the same cases again, and then calls [`serve_round`].
#[derive(Clone, Debug)]
pub struct Relaunch {
    /// Without the program's name.
    pub arguments: Vec<OsString>,
}

impl Relaunch {
    /// Runs `jobs` in one new process. `starting` is told of each as it begins. A job that the process dies in gets
    /// an error, and those after it get no repeat.
    pub(super) fn run(
        &self,
        jobs: &[Job],
        observer: &Observer<'_>,
        starting: impl Fn(usize),
    ) -> Result<Vec<Repeat>> {
        let failed = |cause: std::io::Error| {
            Error::Invalid(format!(
                "a process for the next repeat cannot be started ({cause}); --in-process needs none"
            ))
        };
        // Linux keeps this link good even if a build has replaced the program's file meanwhile.
        let own_file = std::path::Path::new("/proc/self/exe");
        let program = if cfg!(target_os = "linux") && own_file.exists() {
            own_file.into()
        } else {
            std::env::current_exe().map_err(failed)?
        };
        let mut command = Command::new(program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(failed)?;
        let mut input = child.stdin.take();
        let (sender, answers) = mpsc::channel();
        if let Some(output) = child.stdout.take() {
            std::thread::spawn(move || {
                read_answers(BufReader::new(output)).all(|answer| sender.send(answer).is_ok())
            });
        }
        if let Some(input) = &mut input {
            // A child that does not take its jobs has died, which its status tells below.
            let _ = writeln!(input, "{}", serde_json::json!(jobs));
        }

        let mut repeats = Vec::new();
        starting(0);
        loop {
            if observer.stopped() {
                input = None;
            }
            match answers.recv_timeout(STOP_POLL) {
                Ok(Answer { row, error }) => {
                    repeats.push(Repeat { row, error: error.map(Error::Invalid), ..Repeat::default() });
                    if repeats.len() < jobs.len() {
                        starting(repeats.len());
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        drop(input);
        let status = child.wait().map_err(failed)?;
        if repeats.len() < jobs.len() && !observer.stopped() {
            let error = Error::Invalid(format!("the process of a repeat ended early, with {status}"));
            repeats.push(Repeat { error: Some(error), ..Repeat::default() });
        }
        Ok(repeats)
    }
}

fn read_answers(output: impl BufRead) -> impl Iterator<Item = Answer> {
    let lines = output.split(b'\n').map_while(Result::ok);
    lines.filter_map(|line| serde_json::from_str(String::from_utf8_lossy(&line).split_once(MARK)?.1).ok())
}

/// The child's side: runs the jobs that standard input names.
pub fn serve_round(
    cases: &[Case],
    resources: &Resources,
    method: Method,
    stop: &'static AtomicBool,
) -> Result<()> {
    let broken = |cause: &dyn ToString| {
        Error::Invalid(format!("the jobs of a repeat are not valid: {}", cause.to_string()))
    };
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).map_err(|cause| broken(&cause))?;
    let jobs: Vec<Job> = serde_json::from_str(&line).map_err(|cause| broken(&cause))?;
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        stop.store(true, Relaxed);
    });

    let observer = Observer { stop, progress: &|_, _| {} };
    for Job { case, frames } in jobs.into_iter().take_while(|_| !observer.stopped()) {
        let case = cases.get(case).ok_or_else(|| broken(&"there is no such case"))?;
        let Repeat { row, error, .. } = repeat(case, Task::Later { frames }, resources, method, &observer);
        let answer = serde_json::json!(Answer { row, error: error.map(|error| error.to_string()) });
        if writeln!(std::io::stdout(), "{MARK}{answer}").is_err() {
            break;
        }
    }
    Ok(())
}
