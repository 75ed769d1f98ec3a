//! Finds the bytes of images, and has each decoded once and only when a mesh needs it.

use std::borrow::Cow;
use std::collections::HashMap;

use gltf::json::{Image, Index};

use super::buffers::Buffers;
use super::json::lookup;
use crate::Result;
use crate::asset::RawImage;
use crate::asset::import::files::IMAGE_SUFFIXES;
use crate::asset::import::images::DecodedImages;
use crate::asset::import::report::{Warnings, invalid};

pub struct Images<'a> {
    buffers: &'a Buffers<'a>,
    /// For each of the file's images that was tried, where it is in `decoded`.
    tried: HashMap<usize, Option<usize>>,
    decoded: DecodedImages,
}

impl<'a> Images<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, tried: HashMap::new(), decoded: DecodedImages::new() }
    }

    /// The image's place among the decoded ones, or `None` and a warning if it is left out.
    pub fn get(&mut self, index: Index<Image>, warnings: &mut Warnings) -> Result<Option<usize>> {
        if let Some(&place) = self.tried.get(&index.value()) {
            return Ok(place);
        }
        let uri = self.buffers.root.images.get(index.value()).and_then(|image| image.uri.as_deref());
        let bytes = self.bytes(index);
        let place = self.decoded.add(index, uri.unwrap_or_default(), bytes, warnings)?;
        self.tried.insert(index.value(), place);
        Ok(place)
    }

    pub fn into_decoded(self) -> Vec<RawImage> {
        self.decoded.images
    }

    fn bytes(&self, index: Index<Image>) -> Result<Cow<'a, [u8]>> {
        let image = lookup(&self.buffers.root.images, index, "image")?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(Cow::Borrowed(self.buffers.view(view)?.0)),
            (None, Some(uri)) => Ok(Cow::Owned(self.buffers.files.read(uri, IMAGE_SUFFIXES)?)),
            (None, None) => Err(invalid("it has neither a URI nor a buffer view")),
        }
    }
}
