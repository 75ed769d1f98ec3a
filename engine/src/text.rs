//! Text files as editors and shells save them.

use std::borrow::Cow;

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
