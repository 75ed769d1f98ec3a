//! Decodes images within the limits on their size.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;

use image::{ImageError, ImageFormat, ImageReader};

use super::ktx2;
use super::limits::{Budget, MAX_IMAGE_SIDE, MAX_PIXELS_PER_BYTE};
use super::report::{Warnings, excerpt, invalid};
use crate::asset::RawImage;
use crate::base::error::ensure;
use crate::{Error, Result};

/// The images of one model.
pub struct DecodedImages {
    pub budget: Budget,
    pub images: Vec<RawImage>,
}

impl DecodedImages {
    pub fn new() -> Self {
        Self { budget: Budget::for_images(), images: Vec::new() }
    }

    /// Decodes an image and returns its index, or `None` with a warning if it is left out. Only an image
    /// beyond [`MAX_IMAGE_SIDE`] is an error. Messages call it `label`, and `file_name` may be empty.
    pub fn add(
        &mut self,
        label: impl Display,
        file_name: &str,
        bytes: Result<Cow<'_, [u8]>>,
        warnings: &mut Warnings,
    ) -> Result<Option<usize>> {
        let encoded = bytes.and_then(|bytes| Encoded::open(bytes, file_name, &self.budget));
        if let Ok(Encoded { width, height, .. }) = encoded {
            ensure!(
                width.max(height) <= MAX_IMAGE_SIDE,
                "image {label} is {width} by {height} pixels; the limit is {MAX_IMAGE_SIDE} a side"
            );
        }
        match encoded.and_then(|encoded| encoded.decode(&self.budget)) {
            Ok(image) => {
                self.images.push(image);
                Ok(Some(self.images.len() - 1))
            }
            Err(cause) => {
                warnings.add(format_args!("image {label} is left out: {cause}"));
                Ok(None)
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Format {
    Ktx2,
    Plain(ImageFormat),
}

impl Format {
    /// By content, because declared types and file names are often wrong. Only TGA has no signature.
    fn of(bytes: &[u8], file_name: &str) -> Result<Self> {
        use ImageFormat::{Bmp, Jpeg, Png, Tga, WebP};
        if bytes.starts_with(&::ktx2::MAGIC) {
            return Ok(Self::Ktx2);
        }
        match (image::guess_format(bytes), ImageFormat::from_path(file_name)) {
            (Ok(format @ (Png | Jpeg | WebP | Bmp)), _) | (_, Ok(format @ Tga)) => Ok(Self::Plain(format)),
            _ => Err(invalid("it is not PNG, JPEG, WebP, KTX2, BMP or TGA")),
        }
    }
}

/// An image of which only the header has been read.
struct Encoded<'a> {
    bytes: Cow<'a, [u8]>,
    format: Format,
    width: u32,
    height: u32,
}

impl<'a> Encoded<'a> {
    fn open(bytes: Cow<'a, [u8]>, file_name: &str, budget: &Budget) -> Result<Self> {
        // Many images may name the same bytes, and each would scan them again.
        budget.spend(bytes.len() as u64, 1)?;
        let format = Format::of(&bytes, file_name)?;
        let (width, height) = match format {
            Format::Ktx2 => ktx2::dimensions(&bytes)?,
            Format::Plain(format) => ImageReader::with_format(Cursor::new(&*bytes), format)
                .into_dimensions()
                .map_err(undecodable)?,
        };
        ensure!(width > 0 && height > 0, "it has no pixels");
        Ok(Self { bytes, format, width, height })
    }

    fn decode(self, budget: &Budget) -> Result<RawImage> {
        let Self { bytes, format, width, height } = self;
        let pixels = u64::from(width) * u64::from(height);
        // These two store an image of one colour in a few bytes, whatever its size.
        let packs_any_size = matches!(format, Format::Ktx2 | Format::Plain(ImageFormat::WebP));
        ensure!(
            packs_any_size || pixels <= bytes.len() as u64 * MAX_PIXELS_PER_BYTE,
            "its {} bytes cannot hold {width} by {height} pixels",
            bytes.len()
        );
        budget.spend(pixels, size_of::<[u8; 4]>())?;
        let rgba = match format {
            Format::Ktx2 => ktx2::decode(&bytes)?,
            Format::Plain(format) => {
                let reader = ImageReader::with_format(Cursor::new(&*bytes), format);
                reader.decode().map_err(undecodable)?.into_rgba8().into_raw()
            }
        };
        // The cast saves a copy, but only works if the decoder's capacity is whole pixels.
        let pixels = bytemuck::try_cast_vec(rgba).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Ok(RawImage { width, height, pixels })
    }
}

fn undecodable(error: ImageError) -> Error {
    invalid(format_args!("it cannot be decoded: {}", excerpt(&error.to_string()).trim_end()))
}
