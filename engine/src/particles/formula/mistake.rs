//! What is wrong with a formula, and where.

use std::fmt::Display;

use crate::base::fault::Fault;

pub(super) struct Mistake {
    /// In bytes.
    offset: usize,
    cause: String,
}

pub(super) type Parsed<T> = Result<T, Mistake>;

impl Mistake {
    pub fn new(offset: usize, cause: impl Display) -> Self {
        Self { offset, cause: cause.to_string() }
    }

    /// Names the column of the formula `text`, and its row if it is not the first.
    pub fn locate(self, text: &str) -> Fault {
        let before = &text[..self.offset];
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
        match before.matches('\n').count() + 1 {
            1 => Fault::new("", format_args!("column {column}: {}", self.cause)),
            row => Fault::new("", format_args!("row {row}, column {column}: {}", self.cause)),
        }
    }
}
