//! Errors and warnings that say where in the file they arose.

use std::fmt::Display;

use super::limits::MAX_WARNINGS;
use crate::Error;

pub fn invalid(cause: impl Display) -> Error {
    Error::Invalid(cause.to_string())
}

/// For `map_err`: puts an item's kind and index before the cause.
pub fn within(kind: &'static str, index: usize) -> impl Fn(Error) -> Error {
    move |cause| invalid(format_args!("{kind} {index}: {cause}"))
}

/// Text from the file, made fit for a one-line message.
pub fn excerpt(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut line: String = characters.by_ref().take(160).collect();
    if characters.next().is_some() {
        line.push_str("...");
    }
    line
}

/// Warnings in order of first appearance, without repeats.
#[derive(Default)]
pub struct Warnings(Vec<String>);

impl Warnings {
    pub fn add(&mut self, warning: impl Display) {
        if self.0.len() > MAX_WARNINGS {
            return;
        }
        let line = warning.to_string();
        if !self.0.contains(&line) {
            let full = self.0.len() == MAX_WARNINGS;
            self.0.push(if full { "further warnings are left out".into() } else { line });
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        self.0
    }
}
