//! A frame brought back from the GPU, to save or to compare with another.

use std::path::{Path, PathBuf};

use image::ImageEncoder;
use throng::embed::{Gpu, read_texture, wgpu};
use throng::{Error, Result};

/// sRGB pixels, row by row from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green and blue.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// Waits for the GPU and copies a texture of four bytes a pixel.
    pub fn read(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Self> {
        let image = read_texture(gpu, texture)?;
        let pixels = image.pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        Ok(Self { size: [image.width, image.height], pixels })
    }

    /// Reads an image file.
    pub fn open(path: &Path) -> Result<Self> {
        let image =
            image::open(path).map_err(|cause| Error::Invalid(cause.to_string()).in_file(path))?.into_rgb8();
        Ok(Self { size: image.dimensions().into(), pixels: image.pixels().map(|pixel| pixel.0).collect() })
    }

    /// `throng.png` or the like in the working folder, for a picture that nobody named and so must not replace a file.
    pub fn unused_name() -> Option<PathBuf> {
        let numbered = (2..10_000).map(|number| format!("throng-{number}.png"));
        let names = std::iter::once("throng.png".into()).chain(numbered);
        names.map(PathBuf::from).find(|name| name.symlink_metadata().is_err())
    }

    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        image::codecs::png::PngEncoder::new(&mut bytes)
            .write_image(
                self.pixels.as_flattened(),
                self.size[0],
                self.size[1],
                image::ExtendedColorType::Rgb8,
            )
            .map_err(|cause| Error::Invalid(cause.to_string()).in_file(path))?;
        crate::system::files::write_whole(path, &bytes)
    }

    /// The share of pixels in which some channel is more than `by` from `other`'s. Pictures of two sizes differ in all.
    pub fn share_differing(&self, other: &Self, by: u8) -> f64 {
        if self.size == other.size {
            super::pixels::count_differing(&self.pixels, &other.pixels, by) as f64 / self.pixels.len() as f64
        } else {
            1.0
        }
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a {}x{} picture", self.size[0], self.size[1])
    }
}
