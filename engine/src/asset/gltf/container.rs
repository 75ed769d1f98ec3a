//! Tells what a file is from its content, and splits a GLB into its chunks.

use super::report::invalid;
use crate::Result;
use crate::base::error::ensure;

pub const VERSION_1: &str = "this is glTF 1.0; export it again as glTF 2.0, or upgrade it with gltf-pipeline";
const FBX: &str = "this is an FBX file; convert it to glTF 2.0 with Blender or FBX2glTF";

/// How the files that are most often mistaken for glTF begin.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"Kaydara FBX", FBX),
    (b"; FBX", FBX),
    (b"version https://git-lfs", "this is a Git LFS pointer, not the file itself; run `git lfs pull`"),
    (b"BLENDER", "this is a Blender file; export it as glTF 2.0"),
    (b"PK\x03\x04", "this is a ZIP archive; unpack it and open the .gltf or .glb inside"),
    (b"HIERARCHY", "this is a BVH motion file, not a glTF model"),
];

/// Returns the JSON and, if there is one, the GLB's binary chunk.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if bytes.starts_with(b"glTF") {
        return split_glb(bytes);
    }
    refuse_other_formats(bytes)?;
    Ok((bytes, None))
}

pub fn refuse_other_formats(bytes: &[u8]) -> Result<()> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match OTHER_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        Some((_, message)) => Err(invalid(message)),
        None => Ok(()),
    }
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err(invalid("the GLB header is cut off"));
    };
    ensure!(version != 1, "{VERSION_1}");
    ensure!(version == 2, "GLB version {version} is not supported, only version 2");
    ensure!(length <= bytes.len(), "the file is cut off: it has {} of its {length} bytes", bytes.len());

    let mut json = None;
    let mut binary = None;
    let mut rest = bytes.get(12..length).unwrap_or_default();
    while let (Some(size), Some((header, body))) = (word(rest, 0), rest.split_at_checked(8)) {
        let (chunk, after) = body.split_at_checked(size).ok_or_else(|| {
            invalid(format_args!("a GLB chunk is cut off: it has {} of its {size} bytes", body.len()))
        })?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| invalid("the GLB has no JSON chunk"))?, binary))
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
