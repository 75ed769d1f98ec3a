//! From a glTF file's bytes to a posed agent. No folder is given, so no other file is read.
#![no_main]

use throng::asset::RawCharacter;

/// A GLB with its lengths made right again, without which any insertion would end at the header.
fn mended(bytes: &[u8]) -> Option<Vec<u8>> {
    let body = bytes.strip_prefix(b"glTF")?.get(16..)?;
    let mark = body.windows(4).position(|word| word == b"BIN\0")?;
    let word = |value: usize| (value as u32).to_le_bytes();
    let chunk = |kind: &[u8], body: &[u8]| [&word(body.len()), kind, body].concat();
    let chunks = [chunk(b"JSON", &body[..mark.checked_sub(4)?]), chunk(b"BIN\0", &body[mark + 4..])].concat();
    Some([b"glTF", &word(2)[..], &word(12 + chunks.len()), &chunks].concat())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mended = mended(bytes);
    let bytes = mended.as_deref().unwrap_or(bytes);
    throng_fuzz::exercise(RawCharacter::from_bytes(bytes, None, &Default::default()));
});
