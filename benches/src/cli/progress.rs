//! How far a long command has come, on standard error.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::console;

/// Between two lines in a log.
const PAUSE: Duration = Duration::from_secs(10);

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
