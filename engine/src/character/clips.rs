//! All the clips of a character, in one track layout.
//!
//! A *track* is a joint's translation, rotation or scale that is not the same throughout all clips.
//! Eight tracks make a *block*, whose key is a row for each component: x, y, z, and w for
//! rotations. One agent is therefore sampled and blended eight tracks at a time, whichever and
//! however many clips its neighbours play. A block that is still in a clip stores one key.
//! Rotations that move are [packed](crate::math::packed) into two rows where the error bound allows,
//! and every row that moves is stored by a [`RowCode`].

use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3, Vec4};

use super::row_code::{RowCode, Window};
use super::timeline::Timelines;
use super::{Layer, Layers, Mask};
use crate::math::packed::{unpack, unpack_wide};
use crate::math::wide::{Row, column, load};

/// The bytes from a block's first in some key, of which its own are at most 128. There are so many that
/// no start of a window needs a check.
pub(crate) type KeyBytes = [u8; u8::MAX as usize + size_of::<Window>()];

/// How a block's keys are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Storage {
    /// One key of floats, whose rotations are unit.
    Still,
    /// Keys of floats.
    Floats,
    /// Keys of packed rotations.
    Packed,
}

/// Where one clip keeps one block.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Block {
    pub timeline: u32,
    pub storage: Storage,
    /// In [`Clips::still_rows`] if it is still, and else in [`Clips::row_codes`].
    pub first_row: u32,
    /// Where its [`KeyBytes`] start in each key of the timeline.
    pub first_byte: u32,
    /// Where the [`Window`] of each row starts in those.
    pub windows: [u8; 4],
}

impl Block {
    #[inline(always)]
    pub fn is_still(&self) -> bool {
        self.storage == Storage::Still
    }

    #[inline(always)]
    fn bytes_in<'a>(&self, key: &'a [u8]) -> &'a KeyBytes {
        let first = self.first_byte as usize;
        &key[first..first + size_of::<KeyBytes>()].as_chunks().0[0]
    }

    #[inline(always)]
    fn window<'a>(&self, key: &'a KeyBytes, row: usize) -> &'a Window {
        &key[usize::from(self.windows[row])..].as_chunks().0[0]
    }
}

/// Where a timeline's keys are in [`Clips::key_bytes`]. One key of all its blocks lies together.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct KeyLayout {
    pub first_byte: u32,
    pub stride: u32,
}

/// A time as the bytes from two neighbouring keys on, and the share of the second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor<'a> {
    before: &'a [u8],
    after: &'a [u8],
    fraction: f32,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Clips {
    /// A clip's blocks are this many of rotations, then `vector_blocks` of translations and scales.
    pub rotation_blocks: usize,
    pub vector_blocks: usize,
    /// Clip by clip.
    pub blocks: Vec<Block>,
    pub timelines: Timelines,
    /// For each timeline.
    pub key_layouts: Vec<KeyLayout>,
    pub still_rows: Vec<Row>,
    pub row_codes: Vec<RowCode>,
    /// If there are any, padding surrounds them, so that all lie in whole [`KeyBytes`].
    #[serde(with = "crate::base::pod_list")]
    pub key_bytes: Vec<u8>,
    /// The rows that `key_bytes` stand for.
    pub coded_rows: usize,
    /// Mask by mask, a weight for each track of each block. The first is [`Mask::ALL`].
    pub masks: Vec<Row>,
}

impl Clips {
    #[inline(always)]
    pub fn blocks_of(&self, clip: u16) -> &[Block] {
        let count = self.rotation_blocks + self.vector_blocks;
        &self.blocks[usize::from(clip) * count..][..count]
    }

    /// `block` counts the rotation blocks, then the vector blocks.
    #[inline(always)]
    pub fn mask_of(&self, mask: Mask, block: usize) -> &Row {
        &self.masks[usize::from(mask.0) * (self.rotation_blocks + self.vector_blocks) + block]
    }

    /// The bytes from one key of a timeline on.
    #[inline(always)]
    pub fn key(&self, timeline: u32, key: usize) -> &[u8] {
        let KeyLayout { first_byte, stride } = self.key_layouts[timeline as usize];
        &self.key_bytes[first_byte as usize + key * stride as usize..]
    }

    #[inline(always)]
    fn seek(&self, timeline: u32, time: f32) -> Cursor<'_> {
        let ([before, after], fraction) = self.timelines.seek(timeline, time);
        Cursor { before: self.key(timeline, before), after: self.key(timeline, after), fraction }
    }

    /// The codes of a moving block's `N` rows.
    #[inline(always)]
    fn codes_of<const N: usize>(&self, block: &Block) -> &[RowCode; N] {
        let first = block.first_row as usize;
        &self.row_codes[first..first + N].as_chunks().0[0]
    }

    /// One track's words in the `N` rows of a moving block, at one [key](Self::key).
    #[inline(always)]
    pub fn words_at<const N: usize>(&self, block: &Block, key: &[u8], lane: usize) -> [u32; N] {
        let bytes = block.bytes_in(key);
        let codes = self.codes_of::<N>(block);
        std::array::from_fn(|row| codes[row].word(block.window(bytes, row), lane))
    }

    /// Whether one track of a moving block of `N` rows is the same in every key.
    #[inline(always)]
    pub fn is_constant<const N: usize>(&self, block: &Block, lane: usize) -> bool {
        self.codes_of::<N>(block).iter().all(|code| code.is_constant(lane))
    }

    /// One track of a still block.
    #[inline(always)]
    pub fn still_track<const N: usize>(&self, block: &Block, lane: usize) -> [f32; N] {
        column(&self.still_rows[block.first_row as usize..], lane)
    }

    /// One track of a block of rotations, normalised.
    #[inline(always)]
    pub fn rotation_at(&self, block: &Block, cursor: Cursor<'_>, lane: usize) -> Vec4 {
        let floats = |key| Vec4::from(self.words_at(block, key, lane).map(f32::from_bits));
        let packed = |key| unpack(self.words_at(block, key, lane));
        let (before, after) = match block.storage {
            Storage::Still => return self.still_track(block, lane).into(),
            Storage::Floats => (floats(cursor.before), floats(cursor.after)),
            Storage::Packed if self.is_constant::<2>(block, lane) => {
                return packed(cursor.before).normalize();
            }
            Storage::Packed => (packed(cursor.before), packed(cursor.after)),
        };
        before.lerp(after, cursor.fraction).normalize()
    }

    /// One track of a block of translations and scales.
    #[inline(always)]
    pub fn vector_at(&self, block: &Block, cursor: Cursor<'_>, lane: usize) -> Vec3 {
        if block.is_still() {
            return self.still_track(block, lane).into();
        }
        let floats = |key| Vec3::from(self.words_at(block, key, lane).map(f32::from_bits));
        floats(cursor.before).lerp(floats(cursor.after), cursor.fraction)
    }

    /// The wide twin of those two, for `N` of four and three. Rotations that move may have any length.
    #[inline(always)]
    pub fn block_at<S: Simd, const N: usize>(
        &self,
        simd: S,
        block: &Block,
        cursor: Cursor<'_>,
    ) -> [f32x8<S>; N] {
        if block.is_still() {
            return self.still_block(simd, block);
        }
        let before = block.bytes_in(cursor.before);
        let after = block.bytes_in(cursor.after);
        let mut out = [f32x8::splat(simd, 0.0); N];
        if N == 4 && block.storage == Storage::Packed {
            for (row, code) in self.codes_of::<2>(block).iter().enumerate() {
                let from = unpack_wide(simd, code.words(simd, block.window(before, row)));
                let to = unpack_wide(simd, code.words(simd, block.window(after, row)));
                for part in 0..2 {
                    out[2 * row + part] = (to[part] - from[part]).mul_add(cursor.fraction, from[part]);
                }
            }
        } else {
            for (row, code) in self.codes_of::<N>(block).iter().enumerate() {
                let from = f32x8::from_bits(code.words(simd, block.window(before, row)));
                let to = f32x8::from_bits(code.words(simd, block.window(after, row)));
                out[row] = (to - from).mul_add(cursor.fraction, from);
            }
        }
        out
    }

    /// The one key of a still block.
    #[inline(always)]
    pub fn still_block<S: Simd, const N: usize>(&self, simd: S, block: &Block) -> [f32x8<S>; N] {
        let first = block.first_row as usize;
        load(simd, &self.still_rows[first..first + N])
    }

    /// The memory that they would take with every row whole. The GPU's copy is at most twice that.
    pub fn decoded_bytes(&self) -> usize {
        self.bytes() - size_of_val(&*self.row_codes) - self.key_bytes.len()
            + self.coded_rows * size_of::<Row>()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blocks)
            + self.timelines.bytes()
            + size_of_val(&*self.key_layouts)
            + size_of_val(&*self.still_rows)
            + size_of_val(&*self.row_codes)
            + self.key_bytes.len()
            + size_of_val(&*self.masks)
    }
}

/// Follows one layer through the blocks of its clip, seeking only where the timeline changes.
#[derive(Clone, Copy)]
pub(crate) struct Seeker<'a> {
    clips: &'a Clips,
    time: f32,
    timeline: u32,
    cursor: Cursor<'a>,
}

impl<'a> Seeker<'a> {
    /// It starts at the clip's first block.
    #[inline(always)]
    pub fn new(clips: &'a Clips, layer: &Layer) -> Self {
        let timeline = clips.blocks_of(layer.clip).first().map_or(0, |block| block.timeline);
        Self { clips, time: layer.time, timeline, cursor: clips.seek(timeline, layer.time) }
    }

    /// One for each layer; the rest are idle.
    #[inline(always)]
    pub fn for_layers(clips: &'a Clips, layers: &Layers) -> [Self; Layers::MAX] {
        let idle = Self { clips, time: 0.0, timeline: u32::MAX, cursor: Cursor::default() };
        let mut seekers = [idle; Layers::MAX];
        for (seeker, layer) in seekers.iter_mut().zip(layers.as_slice()) {
            *seeker = Self::new(clips, layer);
        }
        seekers
    }

    #[inline(always)]
    pub fn cursor(&mut self, block: &Block) -> Cursor<'a> {
        if block.timeline != self.timeline {
            self.change_timeline(block.timeline);
        }
        self.cursor
    }

    /// Most clips have one timeline, so this stays out of the kernels' loops.
    #[cold]
    #[inline(never)]
    fn change_timeline(&mut self, timeline: u32) {
        self.timeline = timeline;
        self.cursor = self.clips.seek(timeline, self.time);
    }
}
