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
    /// Reads a `.gltf`, `.glb` or BVH file, told apart by content, and the files that it refers to. The
    /// network is never used. What had to be left out is listed in [`warnings`](Self::warnings).
    ///
    /// Of glTF, every node becomes the joint of the same index, and every animation the clip of the same
    /// index. Meshes come from the default scene.
    ///
    /// BVH gives a skeleton without a mesh, and one clip called `motion`. Joints are in the file's order.
    /// An end site is a joint named after its parent, with ` end` added.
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
            if named_bvh && !gltf::is_known_format(&bytes) {
                Self::from_bvh(&bytes, options.bvh_positions)
            } else {
                Self::from_bytes(&bytes, path.parent(), options)
            }
        };
        gltf::read_file(path).and_then(parse).map_err(|error| error.in_file(path))
    }

    /// As [`load_with`](Self::load_with), from a file's contents. Relative URIs start from `folder`;
    /// without one, no file is opened.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), for the same causes.
    pub fn from_bytes(bytes: &[u8], folder: Option<&Path>, options: &LoadOptions) -> Result<Self> {
        if bvh::starts(bytes) {
            Self::from_bvh(bytes, options.bvh_positions)
        } else {
            Self::from_gltf(bytes, folder)
        }
    }
}
