//! Reads the images of maps.

use std::path::Path;

use crate::{Error, Result};

/// An image of at most `most_side` pixels a side.
pub(super) fn read_image(path: &Path, most_side: u32) -> Result<image::DynamicImage> {
    let decode = || {
        let mut reader = image::ImageReader::open(path)?.with_guessed_format()?;
        let mut limits = image::Limits::default();
        limits.max_image_width = Some(most_side);
        limits.max_image_height = Some(most_side);
        reader.limits(limits);
        reader.decode()
    };
    decode().map_err(|error| match error {
        image::ImageError::Limits(_) => Error::Invalid(format!("it has more than {most_side} pixels a side")),
        other => Error::Invalid(other.to_string()),
    })
}
