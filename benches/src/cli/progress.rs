//! How far a long command has come, on standard error.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use throng::asset::BakeOptions;
use throng::{Character, Result};
use throng_demos::content::model::Model;
use throng_demos::system::status::LoadStatus;

use super::console;
use crate::table::one_line;

/// Between two lines in a log.
const PAUSE: Duration = Duration::from_secs(10);
/// A load that ends sooner shows nothing.
const SPINNER_DELAY: Duration = Duration::from_millis(500);
const SPINNER_TICK: Duration = Duration::from_millis(100);

/// A bar on a terminal. It draws only when it is told something, so it takes no time from a frame.
pub struct Progress {
    bar: ProgressBar,
    last_line: Option<Instant>,
}

impl Progress {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed:>4}  {wide_msg}");
        let bar = ProgressBar::new(1000).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, last_line: None }
    }

    /// Shows the share done and what runs, on a terminal only.
    pub fn show(&self, share: f64, label: &str) {
        self.bar.set_position((share * 1000.0) as u64);
        self.bar.set_message(label.to_owned());
    }

    /// The same, and where standard error is a log, a line now and then.
    pub fn report(&mut self, share: f64, label: &str) {
        self.show(share, label);
        if self.bar.is_hidden() && self.last_line.is_none_or(|last| last.elapsed() >= PAUSE) {
            console::note(format_args!("{:>4} s  {label}", self.bar.elapsed().as_secs()));
            self.last_line = Some(Instant::now());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Runs `load`, which must print nothing. If it takes a while, a terminal shows its status meanwhile.
pub fn while_loading<T>(load: impl FnOnce(&LoadStatus) -> T) -> T {
    let status = LoadStatus::default();
    let (running, ended) = mpsc::channel::<()>();
    let spinner = spawn_spinner(status.clone(), ended);
    let loaded = load(&status);
    drop(running);
    // The line must be cleared before anything else is printed.
    if let Some(spinner) = spinner {
        spinner.join().ok();
    }
    loaded
}

/// Bakes a model, and says so on a terminal if that takes a while.
pub fn bake(model: &Model, options: &BakeOptions) -> Result<Character> {
    while_loading(|status| {
        status.set(format_args!("Baking {}", model.name));
        model.bake(options)
    })
}

/// The thread ends when the sender of `ended` is dropped. There is none unless standard error is a terminal.
fn spawn_spinner(status: LoadStatus, ended: mpsc::Receiver<()>) -> Option<JoinHandle<()>> {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>4}  {wide_msg}").ok()?;
    let bar = Some(ProgressBar::new_spinner().with_style(style)).filter(|bar| !bar.is_hidden())?;
    let spin = move || {
        let mut wait = SPINNER_DELAY;
        while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            bar.set_message(one_line(&status.get()));
            bar.tick();
            wait = SPINNER_TICK;
        }
        bar.finish_and_clear();
    };
    std::thread::Builder::new().name("spinner".into()).spawn(spin).ok()
}
