//! The messages that a viewer has for its user.

use std::fmt::{self, Display};
use std::time::Duration;

use web_time::Instant;

/// More would bury the scene. A [`RunObserver`](crate::canvas::RunObserver) is told them all.
const MOST_SHOWN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Note,
    Warning,
    /// Stays until it is dismissed.
    Error,
}

#[derive(Clone, Debug)]
pub(crate) struct Notice {
    pub severity: Severity,
    pub text: String,
    since: Instant,
}

impl Notice {
    fn is_current(&self) -> bool {
        match self.severity {
            Severity::Note => self.since.elapsed() < Duration::from_secs(4),
            Severity::Warning => self.since.elapsed() < Duration::from_secs(10),
            Severity::Error => true,
        }
    }
}

impl Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.severity {
            Severity::Note => "",
            Severity::Warning => "warning: ",
            Severity::Error => "error: ",
        };
        write!(f, "{prefix}{}", self.text)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Notices {
    shown: Vec<Notice>,
    unread: Vec<Notice>,
}

impl Notices {
    pub fn add(&mut self, severity: Severity, text: impl Display) {
        let notice = Notice { severity, text: text.to_string(), since: Instant::now() };
        self.shown.retain(|old| old.is_current() && old.text != notice.text);
        self.shown.drain(..self.shown.len().saturating_sub(MOST_SHOWN - 1));
        self.shown.push(notice.clone());
        self.unread.push(notice);
    }

    /// The oldest first.
    pub fn current(&self) -> impl Iterator<Item = &Notice> {
        self.shown.iter().filter(|notice| notice.is_current())
    }

    /// Returns whether there were any.
    pub fn dismiss_errors(&mut self) -> bool {
        self.shown.extract_if(.., |notice| notice.severity == Severity::Error).count() > 0
    }

    /// Each notice once.
    pub fn unread(&mut self) -> impl Iterator<Item = Notice> {
        self.unread.drain(..)
    }
}
