//! KTX2 images in the two encodings of Basis Universal that glTF allows, ETC1S and UASTC.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use ktx2::{ColorModel, Reader};

use super::report::invalid;
use crate::Result;
use crate::base::error::ensure;

/// A UASTC block of four by four pixels.
const BLOCK_BYTES: u64 = 16;

/// The width and height. It also checks the offsets and lengths, which the transcoder trusts.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32)> {
    let reader = Reader::new(bytes).map_err(|cause| invalid(format_args!("its KTX2 is damaged: {cause}")))?;
    let header = reader.header();
    ensure!(
        matches!(reader.color_model(), Some(ColorModel::ETC1S | ColorModel::UASTC)),
        "its KTX2 encoding is neither ETC1S nor UASTC"
    );
    ensure!(
        header.layer_count <= 1 && header.face_count == 1 && header.pixel_depth == 0,
        "it is a KTX2 array, cube map or volume"
    );
    let blocks = u64::from(header.pixel_width.div_ceil(4)) * u64::from(header.pixel_height.div_ceil(4));
    ensure!(
        reader.levels().all(|level| level.uncompressed_byte_length.div_ceil(BLOCK_BYTES) <= blocks),
        "its KTX2 is damaged: a level is larger than the image"
    );
    Ok((header.pixel_width, header.pixel_height))
}

/// The full image as RGBA bytes, once [`dimensions`] has accepted it. The renderer makes its own mip levels.
pub fn decode(bytes: &[u8]) -> Result<Vec<u8>> {
    Transcoder::new(bytes)
        .and_then(|transcoder| transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(|_| invalid("its KTX2 is damaged: its blocks cannot be decoded"))
}
