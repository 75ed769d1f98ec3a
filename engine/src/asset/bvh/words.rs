//! A BVH file's text as words, each with its line for messages.

use std::fmt::Display;

use crate::{Error, Result};

/// How much of an unexpected word a message quotes.
const QUOTED: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::Invalid(format!("line {}: {cause}", self.line))
    }

    pub fn unexpected(&self, word: Option<&str>, wanted: &str) -> Error {
        match word {
            Some(word) => self.error(format_args!(
                "expected {wanted}, found {:?}",
                word.chars().take(QUOTED).collect::<String>()
            )),
            None => self.error(format_args!("expected {wanted}, but the file ends")),
        }
    }

    fn skip_space(&mut self) {
        let rest = self.rest.trim_start();
        let space = &self.rest[..self.rest.len() - rest.len()];
        // Old Macs end a line with a carriage return alone.
        self.line += space.matches(['\n', '\r']).count() - space.matches("\r\n").count();
        self.rest = rest;
    }

    fn take(&mut self, end: Option<usize>) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        taken
    }

    /// A brace or a colon is a word even with no space around it.
    pub fn next(&mut self) -> Option<&'a str> {
        self.skip_space();
        let end = self.rest.find(|letter: char| letter.is_whitespace() || "{}:".contains(letter));
        Some(self.take(end.map(|end| end.max(1)))).filter(|word| !word.is_empty())
    }

    /// The rest of this line, up to a brace: names may hold spaces and colons.
    pub fn name(&mut self) -> &'a str {
        self.take(self.rest.find(['\n', '\r', '{'])).trim()
    }

    /// The next line that is not blank.
    pub fn row(&mut self) -> Option<&'a str> {
        self.skip_space();
        Some(self.take(self.rest.find(['\n', '\r']))).filter(|row| !row.is_empty())
    }

    /// Takes the next word if it is `keyword`, in any letter case.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.next().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        if self.accept(keyword) { Ok(()) } else { Err(self.missing(keyword)) }
    }

    /// An error about the next word.
    pub fn missing(&mut self, wanted: &str) -> Error {
        let word = self.next();
        self.unexpected(word, wanted)
    }

    pub fn count(&mut self) -> Result<usize> {
        let word = self.next();
        word.and_then(|word| word.parse().ok()).ok_or_else(|| self.unexpected(word, "a count"))
    }

    pub fn number(&mut self) -> Result<f64> {
        let word = self.next();
        self.parse(word)
    }

    pub fn parse(&self, word: Option<&str>) -> Result<f64> {
        word.and_then(|word| word.parse().ok())
            .filter(|number: &f64| (*number as f32).is_finite())
            .ok_or_else(|| self.unexpected(word, "a finite number"))
    }
}
