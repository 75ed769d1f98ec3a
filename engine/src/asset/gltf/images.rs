//! Decodes PNG, JPEG and WebP images, each once and only when a mesh needs it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;

use gltf::json::{Image, Index};
use image::{ImageError, ImageFormat, ImageReader};

use super::buffers::Buffers;
use super::files::IMAGE_SUFFIXES;
use super::limits::{Budget, MAX_IMAGE_SIDE, MAX_PIXELS_PER_BYTE};
use super::report::{Warnings, excerpt, invalid, lookup};
use crate::asset::RawImage;
use crate::base::error::ensure;
use crate::{Error, Result};

pub struct Images<'a> {
    buffers: &'a Buffers<'a>,
    budget: Budget,
    /// For each of the file's images that was tried, where it is in `decoded`.
    tried: HashMap<usize, Option<usize>>,
    decoded: Vec<RawImage>,
}

impl<'a> Images<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, budget: Budget::for_images(), tried: HashMap::new(), decoded: Vec::new() }
    }

    /// The image's place among the decoded ones, or `None` and a warning if it is left out. Only an
    /// image beyond [`MAX_IMAGE_SIDE`] is an error.
    pub fn get(&mut self, index: Index<Image>, warnings: &mut Warnings) -> Result<Option<usize>> {
        if let Some(&place) = self.tried.get(&index.value()) {
            return Ok(place);
        }
        let encoded = self.open(index);
        if let Ok(Encoded { width, height, .. }) = encoded {
            ensure!(
                width.max(height) <= MAX_IMAGE_SIDE,
                "image {index} is {width} by {height} pixels; the limit is {MAX_IMAGE_SIDE} a side"
            );
        }
        let place = match encoded.and_then(|encoded| encoded.decode(&self.budget)) {
            Ok(image) => {
                self.decoded.push(image);
                Some(self.decoded.len() - 1)
            }
            Err(cause) => {
                warnings.add(format_args!("image {index} is left out: {cause}"));
                None
            }
        };
        self.tried.insert(index.value(), place);
        Ok(place)
    }

    pub fn into_decoded(self) -> Vec<RawImage> {
        self.decoded
    }

    fn open(&self, index: Index<Image>) -> Result<Encoded<'a>> {
        let image = lookup(&self.buffers.root.images, index, "image")?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Cow::Borrowed(self.buffers.view(view)?.0),
            (None, Some(uri)) => Cow::Owned(self.buffers.files.read(uri, IMAGE_SUFFIXES)?),
            (None, None) => return Err(invalid("it has neither a URI nor a buffer view")),
        };
        // Many images may name one view, and each would scan it again.
        self.budget.spend(bytes.len() as u64, 1)?;
        // By content, because declared types and file names are often wrong.
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) =
            image::guess_format(&bytes)
        else {
            return Err(invalid("it is not PNG, JPEG or WebP"));
        };
        let reader = ImageReader::with_format(Cursor::new(&*bytes), format);
        let (width, height) = reader.into_dimensions().map_err(undecodable)?;
        Ok(Encoded { bytes, format, width, height })
    }
}

/// An image of which only the header has been read.
struct Encoded<'a> {
    bytes: Cow<'a, [u8]>,
    format: ImageFormat,
    width: u32,
    height: u32,
}

impl Encoded<'_> {
    fn decode(self, budget: &Budget) -> Result<RawImage> {
        let Self { bytes, format, width, height } = self;
        let pixels = u64::from(width) * u64::from(height);
        ensure!(
            pixels <= bytes.len() as u64 * MAX_PIXELS_PER_BYTE,
            "its {} bytes cannot hold {width} by {height} pixels",
            bytes.len()
        );
        budget.spend(pixels, size_of::<[u8; 4]>())?;
        let reader = ImageReader::with_format(Cursor::new(&*bytes), format);
        let image = reader.decode().map_err(undecodable)?.into_rgba8();
        // The cast saves a copy, but only works if the decoder's capacity is whole pixels.
        let pixels = bytemuck::try_cast_vec(image.into_raw())
            .unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Ok(RawImage { width, height, pixels })
    }
}

fn undecodable(error: ImageError) -> Error {
    invalid(format_args!("it cannot be decoded: {}", excerpt(&error.to_string()).trim_end()))
}
