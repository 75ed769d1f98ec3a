//! Splits a GLB into its chunks.

use crate::Result;
use crate::asset::import::formats::refuse_other_formats;
use crate::asset::import::report::invalid;
use crate::base::error::ensure;

pub const VERSION_1: &str = "this is glTF 1.0; export it again as glTF 2.0, or upgrade it with gltf-pipeline";

/// Returns the JSON and, if there is one, the GLB's binary chunk.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if bytes.starts_with(b"glTF") {
        return split_glb(bytes);
    }
    refuse_other_formats(bytes)?;
    Ok((bytes, None))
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
