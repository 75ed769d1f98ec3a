//! Opens a model file of any format that the engine reads.

use std::path::Path;

use super::import::limits::Budget;
use super::import::{files, formats};
use super::{BvhPositions, RawCharacter, bvh};
use crate::Result;

/// What a file does not say about itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// What a BVH file's position channels hold.
    pub bvh_positions: BvhPositions,
}

impl RawCharacter {
    /// Reads a glTF, VRM, VRMA, FBX or BVH file, told apart by content, and the files that it refers to.
    /// The network is never used. What had to be left out is listed in [`warnings`](Self::warnings).
    ///
    /// Of glTF, every node becomes the joint of the same index, and every animation the clip of the same
    /// index. Meshes come from the default scene.
    ///
    /// FBX needs the feature `fbx`. It keeps its own units and axes, and every take becomes a clip.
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
        // By its name too, so that a damaged BVH or FBX file is not reported as damaged JSON.
        let is_named =
            |format: &str| path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case(format));
        let parse = |bytes: Vec<u8>| {
            if is_named("bvh") && !has_signature(&bytes) {
                Self::from_bvh(&bytes, options.bvh_positions)
            } else if is_named("fbx") && !has_signature(&bytes) {
                Self::from_fbx(&bytes, path.parent())
            } else {
                Self::from_bytes(&bytes, path.parent(), options)
            }
        };
        files::read_regular(path, &Budget::for_files()).and_then(parse).map_err(|error| error.in_file(path))
    }

    /// As [`load_with`](Self::load_with), from a file's contents. Relative URIs start from `folder`;
    /// without one, no file is opened.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), for the same causes.
    pub fn from_bytes(bytes: &[u8], folder: Option<&Path>, options: &LoadOptions) -> Result<Self> {
        if bvh::starts(bytes) {
            Self::from_bvh(bytes, options.bvh_positions)
        } else if formats::is_fbx(bytes) {
            Self::from_fbx(bytes, folder)
        } else {
            Self::from_gltf(bytes, folder)
        }
    }

    #[cfg(not(feature = "fbx"))]
    fn from_fbx(_: &[u8], _: Option<&Path>) -> Result<Self> {
        Err(crate::Error::Invalid(if cfg!(target_family = "wasm") {
            "this is an FBX file, which cannot be read in a browser; export it as glTF".into()
        } else {
            "this is an FBX file, and the engine was built without the feature `fbx`".into()
        }))
    }
}

/// Whether a file is a GLB, FBX, or of a format that gets advice of its own.
fn has_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF") || formats::is_fbx(bytes) || formats::refuse_other_formats(bytes).is_err()
}
