//! Text files as editors and shells save them.

use std::borrow::Cow;
use std::io::Read as _;
use std::path::Path;

use crate::error::ensure;
use crate::{Error, Result};

const MOST_BYTES: u64 = 16 << 20;

/// A file's text without its byte-order mark. Windows' editors and PowerShell's `>` save UTF-16 with
/// such a mark; anything else is read as UTF-8, with U+FFFD for what is not.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match bytes {
        [0xff, 0xfe, rest @ ..] => (u16::from_le_bytes, rest),
        [0xfe, 0xff, rest @ ..] => (u16::from_be_bytes, rest),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => return String::from_utf8_lossy(rest),
    };
    let units = rest.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Reads a file that a person writes. `kind` says what it should be, with its article.
pub(crate) fn read_text(path: &Path, kind: &str) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::Invalid(error.to_string()))?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is too large for {kind}");
    let text = decode_text(&bytes);
    ensure!(!text.contains('\0'), "it is not text, as {kind} is");
    Ok(text.into_owned())
}

/// The line that holds a byte, counted from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}
