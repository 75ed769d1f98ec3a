//! Cuts a formula into numbers, names and symbols.

use std::fmt;

use super::mistake::{Mistake, Parsed};

/// Each comes before those that it starts with.
const SYMBOLS: [&str; 23] = [
    "<=", ">=", "==", "!=", "&&", "||", "<", ">", "=", "!", "+", "-", "*", "/", "%", "^", "(", ")", ",", ".",
    "?", ":", ";",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f32),
    Name(&'a str),
    Symbol(&'static str),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "the number {number}"),
            Self::Name(name) => write!(f, "the name {name:?}"),
            Self::Symbol(symbol) => write!(f, "{symbol:?}"),
            Self::End => write!(f, "the end of the formula"),
        }
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && name_length(text) == text.len()
}

fn starts_name(letter: char) -> bool {
    letter.is_ascii_alphabetic() || letter == '_'
}

fn name_length(text: &str) -> usize {
    text.find(|letter: char| !starts_name(letter) && !letter.is_ascii_digit()).unwrap_or(text.len())
}

/// It takes in all that clings to the number, so that `2x` and `1.2.3` are each told as one mistake.
fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    let ends = |letter: char| {
        let follows_exponent = matches!(std::mem::replace(&mut previous, letter), 'e' | 'E');
        !(letter.is_ascii_alphanumeric()
            || letter == '.'
            || (follows_exponent && matches!(letter, '+' | '-')))
    };
    text.find(ends).unwrap_or(text.len())
}

/// Each token with its offset in bytes. The last is [`Token::End`].
pub(super) fn cut(text: &str) -> Parsed<Vec<(usize, Token<'_>)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let (token, length) = if rest.trim_start_matches('.').starts_with(|next: char| next.is_ascii_digit())
        {
            let digits = &rest[..number_length(rest)];
            (Token::Number(number(digits).map_err(|cause| Mistake::new(offset, cause))?), digits.len())
        } else if starts_name(first) {
            let name = &rest[..name_length(rest)];
            (Token::Name(name), name.len())
        } else {
            let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol));
            let symbol = symbol.ok_or_else(|| Mistake::new(offset, unknown(first)))?;
            (Token::Symbol(symbol), symbol.len())
        };
        tokens.push((offset, token));
        rest = rest[length..].trim_start();
    }
    tokens.push((text.trim_end().len(), Token::End));
    Ok(tokens)
}

fn number(digits: &str) -> Result<f32, String> {
    match digits.parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(format!("{digits} is too large for a float")),
        Err(_) => Err(format!("{digits:?} is not a number")),
    }
}

fn unknown(letter: char) -> String {
    let hint = match letter {
        '[' => "; write a vector as vec3(x, y, z)",
        '&' => "; write && for and",
        '|' => "; write || for or",
        _ => "",
    };
    format!("{letter:?} has no meaning in a formula{hint}")
}
