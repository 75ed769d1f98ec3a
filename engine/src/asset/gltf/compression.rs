//! Buffer views compressed with meshoptimizer's codecs.

use gltf::json::Index;
use gltf::json::buffer::{Buffer, View};
use meshopt::ffi;

use super::json::whole_number;
use crate::Result;
use crate::asset::import::limits::{Budget, MAX_MESHOPT_RATIO};
use crate::asset::import::report::invalid;
use crate::base::error::ensure;

/// The two share their fields. The second adds a codec version and the colour filter.
pub const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Where a view's compressed bytes are, and how to expand them.
pub struct Compressed<'a> {
    pub buffer: Index<Buffer>,
    pub offset: u64,
    pub length: u64,
    count: usize,
    stride: usize,
    mode: &'a str,
    filter: &'a str,
}

impl<'a> Compressed<'a> {
    /// Returns `None` for a view that is not compressed.
    pub fn of(view: &'a View) -> Result<Option<Self>> {
        let find = |name: &&str| view.extensions.as_ref()?.others.get(*name);
        let Some(fields) = EXTENSIONS.iter().find_map(find) else { return Ok(None) };
        let number = |key: &str| {
            whole_number(&fields[key])
                .ok_or_else(|| invalid(format_args!("its meshopt {key} is missing or out of range")))
        };
        Ok(Some(Self {
            buffer: Index::new(number("buffer")?),
            offset: if fields["byteOffset"].is_null() { 0 } else { number("byteOffset")?.into() },
            length: number("byteLength")?.into(),
            count: number("count")? as usize,
            stride: number("byteStride")? as usize,
            mode: fields["mode"].as_str().unwrap_or_default(),
            filter: fields["filter"].as_str().unwrap_or("NONE"),
        }))
    }

    // The crate's safe wrappers fix the stride at compile time, and leave out the filters.
    #[allow(unsafe_code)]
    pub fn decode(&self, source: &[u8], budget: &Budget) -> Result<Vec<u8>> {
        let Self { count, stride, .. } = *self;
        // The guards are the library's preconditions, which it only asserts.
        let decode = match (self.mode, stride) {
            ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => ffi::meshopt_decodeVertexBuffer,
            ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
            ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
            _ => return Err(invalid("its meshopt mode is unknown, or does not suit its stride and count")),
        };
        let filter: Option<unsafe extern "C" fn(_, _, _)> = match (self.mode, self.filter, stride) {
            (_, "NONE", _) => None,
            ("ATTRIBUTES", "OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
            ("ATTRIBUTES", "QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
            ("ATTRIBUTES", "EXPONENTIAL", _) => Some(ffi::meshopt_decodeFilterExp),
            ("ATTRIBUTES", "COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
            _ => return Err(invalid("its meshopt filter is unknown, or does not suit its mode and stride")),
        };
        ensure!(
            count > 0 && count as u64 * stride as u64 <= source.len() as u64 * MAX_MESHOPT_RATIO,
            "its {} bytes of meshopt data cannot hold {count} elements",
            source.len()
        );
        budget.spend(count as u64, stride)?;

        // Words, because the library writes 16- and 32-bit values through aligned pointers.
        let mut words = vec![0u32; (count * stride).div_ceil(4)];
        let target = words.as_mut_ptr().cast();
        // SAFETY: `target` is aligned and holds the `count * stride` bytes that are written, and the
        // stride and count suit the decoder. It is documented as safe for untrusted input, of which
        // it reads no more than the given length.
        let status = unsafe { decode(target, count, stride, source.as_ptr(), source.len()) };
        ensure!(status == 0, "its meshopt data is damaged");
        if let Some(filter) = filter {
            // SAFETY: a filter rewrites those same bytes in place, and the stride suits it.
            unsafe { filter(target, count, stride) };
        }
        Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
    }
}
