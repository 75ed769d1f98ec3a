//! Mistakes in data that a person writes, each with its key.

use std::fmt::{self, Display};

/// What is wrong, and with which key.
#[derive(Debug)]
pub struct Fault {
    /// Such as `emitter[0].forces[1].coefficient`.
    pub key: String,
    /// One line.
    pub cause: String,
}

impl Fault {
    /// An empty key stands for the value in hand.
    pub fn new(key: &str, cause: impl Display) -> Self {
        Self { key: key.to_owned(), cause: cause.to_string() }
    }

    /// Puts the key inside the table `outer`.
    #[must_use]
    pub fn under(mut self, outer: &str) -> Self {
        let dot = if self.key.is_empty() || self.key.starts_with('[') { "" } else { "." };
        self.key = format!("{outer}{dot}{}", self.key);
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.key, self.cause)
    }
}

/// A result whose error names a key.
pub type Checked<T = ()> = Result<T, Fault>;

/// Refuses a key unless a condition holds.
pub fn require(key: &str, holds: bool, cause: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(Fault::new(key, cause)) }
}

/// Refuses a key whose value is out of a range.
pub fn within<T: PartialOrd + Display>(key: &str, value: T, least: T, most: T) -> Checked {
    require(key, value >= least && value <= most, format_args!("must be from {least} to {most}, not {value}"))
}
