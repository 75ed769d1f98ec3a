//! Opens a model file of any format that the engine reads.

use std::path::Path;

use super::{BvhPositions, RawCharacter, bvh, gltf};
use crate::Result;

/// What a file does not say about itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// What a BVH file's position channels hold.
    pub bvh_positions: BvhPositions,
}

impl RawCharacter {
    /// Reads a `.gltf`, `.glb` or BVH file, told apart by content, and the files that it refers to.
    /// See [`from_gltf`](Self::from_gltf) and [`from_bvh`](Self::from_bvh).
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) if the file cannot be read, is of another format, is
    /// damaged, requires an unsupported extension or exceeds a limit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with options.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        // By its name too, so that a damaged BVH file is not reported as damaged JSON.
        let named_bvh = path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("bvh"));
        let parse = |bytes: Vec<u8>| {
            if bvh::starts(&bytes) || (named_bvh && !gltf::is_known_format(&bytes)) {
                Self::from_bvh(&bytes, options.bvh_positions)
            } else {
                Self::from_gltf(&bytes, path.parent())
            }
        };
        gltf::read_file(path).and_then(parse).map_err(|error| error.in_file(path))
    }
}
