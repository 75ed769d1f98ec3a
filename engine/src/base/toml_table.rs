//! Typed reading of TOML values, with faults that name their key.

use glam::Vec3;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fault::{Checked, Fault, require};
use super::names::choose;
use super::text::line_at;
use crate::{Error, Result};

/// A type that a value can be read as.
pub trait Read: Sized {
    /// The fault has no key yet.
    fn read(value: &DeValue<'_>) -> Checked<Self>;
}

fn expected(what: &str, value: &DeValue<'_>) -> Fault {
    Fault::new("", format_args!("expected {what}, but found this {}", value.type_str()))
}

impl Read for f64 {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        let number = match value {
            DeValue::Integer(whole) => {
                i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n as f64)
            }
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => return Err(expected("a number", value)),
        };
        match number {
            Some(number) if f64::is_finite(number) => Ok(number),
            Some(number) => Err(Fault::new("", format_args!("must be a finite number, not {number}"))),
            None => Err(Fault::new("", "the number is too large")),
        }
    }
}

impl Read for f32 {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        f64::read(value).map(|number| number as f32)
    }
}

impl Read for u32 {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        match f64::read(value)? {
            number if number > f64::from(u32::MAX) => {
                Err(Fault::new("", format_args!("{number} is too large")))
            }
            number if f64::from(number as u32) == number => Ok(number as u32),
            number => Err(Fault::new("", format_args!("must be a whole number from 0 up, not {number}"))),
        }
    }
}

impl Read for bool {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        value.as_bool().ok_or_else(|| expected("true or false", value))
    }
}

impl Read for String {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        value.as_str().map(str::to_owned).ok_or_else(|| expected("a string", value))
    }
}

/// Reads each item of an array.
pub fn list<T>(value: &DeValue<'_>, read: impl Fn(&DeValue<'_>) -> Checked<T>) -> Checked<Vec<T>> {
    let items = value.as_array().ok_or_else(|| expected("an array", value))?.iter().enumerate();
    items
        .map(|(index, item)| read(item.get_ref()).map_err(|fault| fault.under(&format!("[{index}]"))))
        .collect()
}

/// Reads each entry of a table whose keys are a user's own names.
pub(crate) fn entries<T>(
    value: &DeValue<'_>,
    read: impl Fn(&str, &DeValue<'_>) -> Checked<T>,
) -> Checked<Vec<T>> {
    let entries = value.as_table().ok_or_else(|| expected("a table", value))?.iter();
    entries
        .map(|(key, value)| read(key.get_ref(), value.get_ref()).map_err(|fault| fault.under(key.get_ref())))
        .collect()
}

impl<T: Read> Read for Vec<T> {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        list(value, T::read)
    }
}

impl<T: Read> Read for Option<T> {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        T::read(value).map(Some)
    }
}

impl<T: Read, const N: usize> Read for [T; N] {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        let wrong =
            |items: Vec<T>| Fault::new("", format_args!("expected {N} numbers, but found {}", items.len()));
        Vec::read(value)?.try_into().map_err(wrong)
    }
}

impl Read for Vec3 {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        Read::read(value).map(Self::from_array)
    }
}

/// Reads a string that must be one of `choices`.
pub fn word<T>(
    value: &DeValue<'_>,
    what: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> Checked<T> {
    choose(what, &String::read(value)?, choices).map_err(|error| Fault::new("", error))
}

/// Reads the keys of one kind of shape, force or collider.
pub type KindReader<T> = fn(&mut TomlTable<'_, '_>) -> Checked<T>;

/// A table that remembers which keys were asked for, so that it can refuse the others.
pub struct TomlTable<'a, 'i> {
    entries: &'a DeTable<'i>,
    known: Vec<&'static str>,
    missing: Option<&'static str>,
}

impl<'a, 'i> TomlTable<'a, 'i> {
    /// Runs `read` on the table in `value`, then refuses keys that are unknown or missing.
    pub fn read<T>(value: &'a DeValue<'i>, read: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let entries = value.as_table().ok_or_else(|| expected("a table", value))?;
        let mut table = Self { entries, known: Vec::new(), missing: None };
        let result = read(&mut table)?;
        // A key that seems missing is often there, misspelt, so the unknown one is told first.
        for key in entries.keys().map(|key| &**key.get_ref()) {
            let known = choose("key", key, table.known.iter().map(|known| (*known, *known)));
            let known = known.map_err(|error| Fault::new(key, error))?;
            if find(entries, known).is_none_or(|(read, _)| read != key) {
                return Err(Fault::new(key, format_args!("give it once, as {known:?}")));
            }
        }
        table.missing.map_or(Ok(result), |key| Err(Fault::new(key, "is missing")))
    }

    /// Runs `read` on a key's value, if the key is there.
    pub fn with<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a DeValue<'i>) -> Checked<T>,
    ) -> Checked<Option<T>> {
        self.known.push(key);
        find(self.entries, key)
            .map(|(_, value)| read(value.get_ref()).map_err(|fault| fault.under(key)))
            .transpose()
    }

    /// A key's value, or `default`.
    pub fn or<T: Read>(&mut self, key: &'static str, default: T) -> Checked<T> {
        Ok(self.with(key, T::read)?.unwrap_or(default))
    }

    /// Overwrites `field` if the key is there.
    pub fn set<T: Read>(&mut self, key: &'static str, field: &mut T) -> Checked {
        self.with(key, |value| T::read(value).map(|value| *field = value)).map(drop)
    }

    /// Makes the whole table fail unless the key is there.
    pub fn insist(&mut self, key: &'static str) {
        if find(self.entries, key).is_none() {
            self.missing.get_or_insert(key);
        }
    }

    /// The value of a key that must be there.
    pub fn need<T: Read + Default>(&mut self, key: &'static str) -> Checked<T> {
        self.insist(key);
        self.or(key, T::default())
    }

    /// Reads the key `format`, which if it is there must be `known`.
    pub fn format(&mut self, known: u32) -> Checked {
        let found = self.or("format", known)?;
        require("format", found == known, format_args!("this version reads format {known}, not {found}"))
    }

    /// Reads `kind`, and then the other keys with the reader of that kind.
    pub fn by_kind<T>(&mut self, what: &str, kinds: &[(&'static str, KindReader<T>)]) -> Checked<T> {
        let read = self.with("kind", |value| word(value, what, kinds.iter().copied()))?;
        let read = read.ok_or_else(|| {
            let names: Vec<_> = kinds.iter().map(|(name, _)| *name).collect();
            Fault::new("kind", format_args!("is missing; choose from {}", names.join(", ")))
        })?;
        read(self)
    }
}

/// The first entry for `key` in any letter case, and how the file spells it.
fn find<'a, 'i>(entries: &'a DeTable<'i>, key: &str) -> Option<(&'a str, &'a Spanned<DeValue<'i>>)> {
    let mut entries = entries.iter().map(|(spelt, value)| (&**spelt.get_ref(), value));
    entries.find(|(spelt, _)| spelt.eq_ignore_ascii_case(key))
}

/// The byte offset of `key`, such as `emitter[0].forces[1].size`, or of as much of it as there is.
fn locate(root: &DeValue<'_>, key: &str) -> usize {
    let mut value = root;
    let mut offset = 0;
    for part in key.split(['.', '[']) {
        let next = match part.strip_suffix(']').and_then(|index| index.parse::<usize>().ok()) {
            Some(index) => value.get(index),
            None => value.as_table().and_then(|table| Some(find(table, part)?.1)),
        };
        let Some(next) = next else { break };
        value = next.get_ref();
        offset = next.span().start;
    }
    offset
}

/// Runs `read` on the root of a TOML text. An error names the line of the mistake.
pub fn read_toml<T>(text: &str, read: impl FnOnce(&DeValue<'_>) -> Checked<T>) -> Result<T> {
    let fail = |offset: usize, cause: &str| {
        let line = line_at(text, offset);
        Error::Invalid(format!("line {line}: {}", cause.replace(char::is_control, " ")))
    };
    let root = DeTable::parse(text)
        .map_err(|error| fail(error.span().map_or(0, |span| span.start), error.message()))?;
    let root = DeValue::Table(root.into_inner());
    read(&root).map_err(|fault| fail(locate(&root, &fault.key), &fault.to_string()))
}
