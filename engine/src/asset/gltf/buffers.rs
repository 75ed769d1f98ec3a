//! The bytes of buffers and buffer views.

use std::cell::OnceCell;

use gltf::json::buffer::{Buffer, View};
use gltf::json::{Index, Root};

use super::compression::Compressed;
use super::json::lookup;
use crate::Result;
use crate::asset::import::files::{BUFFER_SUFFIXES, Files};
use crate::asset::import::limits::Budget;
use crate::asset::import::report::{invalid, within};

/// A document with its binary data. Each buffer is fetched, and each view decompressed, once and on
/// first use: the fallback buffers of a compressed file need not exist.
pub struct Buffers<'a> {
    pub root: &'a Root,
    pub files: &'a Files<'a>,
    /// Pays for everything that is unpacked from the buffers.
    pub budget: &'a Budget,
    binary: Option<&'a [u8]>,
    fetched: Vec<OnceCell<Result<Vec<u8>>>>,
    decompressed: Vec<OnceCell<Result<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, binary: Option<&'a [u8]>, files: &'a Files<'a>, budget: &'a Budget) -> Self {
        let fetched = vec![OnceCell::new(); root.buffers.len()];
        let decompressed = vec![OnceCell::new(); root.buffer_views.len()];
        Self { root, files, budget, binary, fetched, decompressed }
    }

    /// A view's bytes, and its stride unless the elements are tightly packed.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = lookup(&self.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0);
        let bytes = self.view_bytes(index.value(), view).map_err(within("buffer view", index.value()))?;
        Ok((bytes, stride))
    }

    fn view_bytes(&self, index: usize, view: &View) -> Result<&[u8]> {
        let Some(compressed) = Compressed::of(view)? else {
            return self.range(view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        };
        cached(&self.decompressed[index], || {
            let source = self.range(compressed.buffer, compressed.offset, compressed.length)?;
            compressed.decode(source, self.budget)
        })
    }

    fn range(&self, buffer: Index<Buffer>, offset: u64, length: u64) -> Result<&[u8]> {
        let index = buffer.value();
        let bytes = match &lookup(&self.root.buffers, buffer, "buffer")?.uri {
            Some(uri) => cached(&self.fetched[index], || self.files.read(uri, BUFFER_SUFFIXES)),
            None => self.binary.filter(|_| index == 0).ok_or_else(|| invalid("it has no URI or GLB chunk")),
        };
        slice(bytes.map_err(within("buffer", index))?, offset, length).map_err(within("buffer", index))
    }
}

fn cached(cell: &OnceCell<Result<Vec<u8>>>, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    cell.get_or_init(make).as_deref().map_err(Clone::clone)
}

/// The part of `bytes` at an offset and length that came from the file.
pub fn slice(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8]> {
    match offset.checked_add(length) {
        Some(end) if end <= bytes.len() as u64 => Ok(&bytes[offset as usize..end as usize]),
        _ => Err(invalid(format_args!(
            "{length} bytes are needed at offset {offset}, but the data ends at {}",
            bytes.len()
        ))),
    }
}
