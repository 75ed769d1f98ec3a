//! How much a file may ask of an importer.

use std::cell::Cell;

use crate::Result;
use crate::base::error::ensure;

const MIB: u64 = 1 << 20;

/// The model and all the files that it refers to, together.
pub const MAX_FILE_BYTES: u64 = 512 * MIB;
/// Objects and arrays in the JSON. One may take a kilobyte while parsed, and two bytes in the file.
pub const MAX_JSON_OBJECTS: usize = 750_000;
/// Values of any kind in the JSON.
pub const MAX_JSON_VALUES: usize = 4_000_000;
/// Vertices, keys and matrices once unpacked. What is shared counts each time that it is used.
pub const MAX_DATA_BYTES: u64 = 512 * MIB;
/// Elements of an accessor without a buffer view, whose count no bytes in the file vouch for.
pub const MAX_UNBACKED_ELEMENTS: u64 = 1 << 20;
/// An image's width or height, which is also the largest texture that WebGPU guarantees.
pub const MAX_IMAGE_SIDE: u32 = 8192;
/// All images, counting both their encoded bytes and four bytes a pixel.
pub const MAX_IMAGE_BYTES: u64 = 512 * MIB;
/// Deflate shrinks at most 1,032 times and a PNG pixel takes at least a bit; JPEG, BMP and TGA pack fewer.
pub const MAX_PIXELS_PER_BYTE: u64 = 1032 * 8;
/// Meshopt spends at least one control byte on four channels of a block of 256 vertices.
pub const MAX_MESHOPT_RATIO: u64 = 1024;
/// What a Draco triangle is charged: about what its decoder holds for one at the most.
pub const DRACO_TRIANGLE_BYTES: usize = 96;
/// Different warnings that are kept.
pub const MAX_WARNINGS: usize = 100;
/// The least that a piece of work is charged, so that many empty pieces also exhaust a budget.
pub const MIN_CHARGE: u64 = 64;

/// A number of bytes that is spent before they are allocated.
pub struct Budget {
    what: &'static str,
    limit: u64,
    spent: Cell<u64>,
}

impl Budget {
    pub fn new(what: &'static str, limit: u64) -> Self {
        Self { what, limit, spent: Cell::new(0) }
    }

    pub fn for_files() -> Self {
        Self::new("the model's files", MAX_FILE_BYTES)
    }

    pub fn for_data() -> Self {
        Self::new("the unpacked meshes, skins and animations", MAX_DATA_BYTES)
    }

    pub fn for_images() -> Self {
        Self::new("the images", MAX_IMAGE_BYTES)
    }

    /// The bytes that are not yet spent.
    pub fn left(&self) -> u64 {
        self.limit - self.spent.get()
    }

    /// Pays for `count` items of `size` bytes, or refuses and pays nothing.
    pub fn spend(&self, count: u64, size: usize) -> Result<()> {
        let spent = self.spent.get().saturating_add(count.saturating_mul(size as u64).max(MIN_CHARGE));
        ensure!(spent <= self.limit, "{} exceed the limit of {} MiB", self.what, self.limit / MIB);
        self.spent.set(spent);
        Ok(())
    }
}
