//! Text files as editors and shells save them.

use std::borrow::Cow;
use std::io::Read as _;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::error::ensure;
use crate::{Error, Result};

const MOST_BYTES: u64 = 16 << 20;

/// A file's text: UTF-8, or UTF-16 with a byte-order mark, as PowerShell's `>` saves it.
///
/// Bytes that are neither become U+FFFD, and the second value is then an error that names their line.
/// A reader returns it if it uses the garbled text.
pub fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, Result<()>) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if !malformed {
        return (text, Ok(()));
    }
    let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
    (text, Err(Error::Invalid(format!("line {line}: the text is not UTF-8; save the file as UTF-8"))))
}

/// Whether decoded text has lost a letter.
pub(crate) fn is_garbled(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}

/// Reads a TOML file that a person writes. `kind` says what it should be, with its article.
pub fn read_text(path: &Path, kind: &str) -> Result<String> {
    let mut bytes = Vec::new();
    super::fs::File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::Invalid(error.to_string()))?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is too large for {kind}");
    let (text, encoding) = decode_text(&bytes);
    ensure!(!text.contains('\0'), "it is not text in UTF-8, as {kind} is");
    // A comment may be in any encoding.
    if encoding.is_err()
        && !DeTable::parse(&text).is_ok_and(|root| is_whole(&DeValue::Table(root.into_inner())))
    {
        encoding?;
    }
    Ok(text.into_owned())
}

/// Whether no key or string is garbled.
fn is_whole(value: &DeValue<'_>) -> bool {
    match value {
        DeValue::String(text) => !is_garbled(text),
        DeValue::Array(items) => items.iter().all(|item| is_whole(item.get_ref())),
        DeValue::Table(table) => {
            table.iter().all(|(key, item)| !is_garbled(key.get_ref()) && is_whole(item.get_ref()))
        }
        _ => true,
    }
}

/// The line that holds a byte, counted from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}
