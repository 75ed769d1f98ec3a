//! Tells a file's format from how it begins.

use super::report::invalid;
use crate::Result;
use crate::base::text::decode_text;

pub const BINARY_FBX: &[u8] = b"Kaydara FBX Binary";

/// How the files that are most often mistaken for a model begin.
const OTHER_FORMATS: [(&[u8], &str); 4] = [
    (b"version https://git-lfs", "this is a Git LFS pointer, not the file itself; run `git lfs pull`"),
    (b"BLENDER", "this is a Blender file; export it as glTF 2.0"),
    (b"PK\x03\x04", "this is a ZIP archive; unpack it and open the model inside"),
    (b"HIERARCHY", "this is a BVH motion file, not a glTF model"),
];

pub fn refuse_other_formats(bytes: &[u8]) -> Result<()> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match OTHER_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        Some((_, message)) => Err(invalid(message)),
        None => Ok(()),
    }
}

/// Whether it is FBX, binary or text. The text form starts with comments or with its header.
pub fn is_fbx(bytes: &[u8]) -> bool {
    let (start, _) = decode_text(&bytes[..bytes.len().min(4096)]);
    let start = start.trim_start();
    let has_header = start.lines().any(|line| line.trim_start().starts_with("FBXHeaderExtension:"));
    bytes.starts_with(BINARY_FBX) || start.starts_with("; FBX") || has_header
}
