//! All the clips of a character, in one track layout.
//!
//! A *track* is a joint's translation, rotation or scale that is not the same throughout all clips.
//! Eight tracks make a *block*, whose key is a row for each component: x, y, z, and w for
//! rotations. One agent is therefore sampled and blended eight tracks at a time, whichever and
//! however many clips its neighbours play. A block that is still in a clip stores one key.
//! Rotations that move are [packed](crate::math::packed) into two rows where the error bound allows.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3, Vec4};

use super::{Layers, Mask};
use crate::math::packed::{unpack, unpack_wide};
use crate::math::wide::{Row, column, load};

/// Where one clip keeps one block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    pub timeline: u32,
    /// Of the first key, in [`Clips::rows`].
    pub first_row: u32,
    /// Rows from one key to the next; zero for a still block.
    pub key_stride: u32,
    /// Whether its keys are packed rotations. Never so in a still block, whose rotations are unit.
    pub packed: bool,
}

/// Key times that blocks share, with a table of even cells that narrows the search to a key or two.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Timeline {
    pub first_key: u32,
    pub last_key: u32,
    pub first_cell: u32,
    pub cells_per_second: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Key {
    pub time: f32,
    /// One over the time to the next key; zero for the last key and for the first of a step's two.
    pub rate: f32,
}

/// A time as two neighbouring keys and the share of the second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cursor {
    pub before: usize,
    pub after: usize,
    pub fraction: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clips {
    /// A clip's blocks are this many of rotations, then `vector_blocks` of translations and scales.
    pub rotation_blocks: usize,
    pub vector_blocks: usize,
    /// Clip by clip.
    pub blocks: Vec<Block>,
    pub timelines: Vec<Timeline>,
    pub keys: Vec<Key>,
    /// For each cell, the first and last key that a time in it can follow.
    pub cells: Vec<[u32; 2]>,
    pub rows: Vec<Row>,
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

    /// Adds a timeline. `times` is not empty and never decreases.
    pub fn add_timeline(&mut self, times: &[f32]) -> u32 {
        let last = times.len() - 1;
        let cells = Self::cell_count(last as u32);
        let cells_per_second = (cells as f32 / times[last]).min(f32::MAX);
        self.timelines.push(Timeline {
            first_key: self.keys.len() as u32,
            last_key: last as u32,
            first_cell: self.cells.len() as u32,
            cells_per_second,
        });
        self.keys.extend(times.iter().enumerate().map(|(index, &time)| {
            let span = times[last.min(index + 1)] - time;
            Key { time, rate: if span > 0.0 { span.recip().min(f32::MAX) } else { 0.0 } }
        }));
        // Keys go to cells by the very product that `seek` forms, so rounding cannot part them.
        let keys_before = |cell: u32| {
            times.partition_point(|time| ((time * cells_per_second) as u32).min(cells - 1) < cell)
        };
        self.cells.extend(
            (0..cells).map(|cell| [cell, cell + 1].map(|edge| keys_before(edge).saturating_sub(1) as u32)),
        );
        self.timelines.len() as u32 - 1
    }

    #[inline(always)]
    fn cell_count(last_key: u32) -> u32 {
        last_key + 1
    }

    /// Finds the last key at or before `time`, or else the first.
    #[inline(always)]
    pub fn seek(&self, timeline: u32, time: f32) -> Cursor {
        let timeline = &self.timelines[timeline as usize];
        let keys = &self.keys[timeline.first_key as usize..];
        let cell = ((time * timeline.cells_per_second) as u32).min(Self::cell_count(timeline.last_key) - 1);
        let [mut low, mut high] = self.cells[(timeline.first_cell + cell) as usize].map(|key| key as usize);
        while high - low > 1 {
            let middle = (low + high) / 2;
            (low, high) = if keys[middle].time <= time { (middle, high) } else { (low, middle) };
        }
        let before = std::hint::select_unpredictable(keys[high].time <= time, high, low);
        let key = keys[before];
        Cursor {
            before,
            after: (before + 1).min(timeline.last_key as usize),
            fraction: ((time - key.time) * key.rate).clamp(0.0, 1.0),
        }
    }

    /// The `N` rows of a block at the cursor's two keys.
    #[inline(always)]
    fn keys_of<const N: usize>(&self, block: &Block, cursor: Cursor) -> (&[Row], &[Row]) {
        let first = block.first_row as usize;
        let stride = block.key_stride as usize;
        (&self.rows[first + cursor.before * stride..][..N], &self.rows[first + cursor.after * stride..][..N])
    }

    /// One track of a block of rotations, normalised.
    #[inline(always)]
    pub fn rotation_at(&self, block: &Block, cursor: Cursor, lane: usize) -> Vec4 {
        let (before, after) = if block.packed {
            let (before, after) = self.keys_of::<2>(block, cursor);
            (unpack(before, lane), unpack(after, lane))
        } else {
            let (before, after) = self.keys_of::<4>(block, cursor);
            (column(before, lane).into(), column(after, lane).into())
        };
        before.lerp(after, cursor.fraction).normalize()
    }

    /// One track of a block of translations and scales.
    #[inline(always)]
    pub fn vector_at(&self, block: &Block, cursor: Cursor, lane: usize) -> Vec3 {
        let (before, after) = self.keys_of::<3>(block, cursor);
        Vec3::from(column(before, lane)).lerp(column(after, lane).into(), cursor.fraction)
    }

    /// The wide twin of those two, for `N` of four and three. Rotations that move may have any length.
    #[inline(always)]
    pub fn block_at<S: Simd, const N: usize>(&self, simd: S, block: &Block, cursor: Cursor) -> [f32x8<S>; N] {
        let mut out = [f32x8::splat(simd, 0.0); N];
        if N == 4 && block.packed {
            let (before, after) = self.keys_of::<2>(block, cursor);
            for (component, out) in out.iter_mut().enumerate() {
                let from = unpack_wide(simd, before, component);
                *out = (unpack_wide(simd, after, component) - from).mul_add(cursor.fraction, from);
            }
        } else {
            let (before, after) = self.keys_of::<N>(block, cursor);
            for (component, out) in out.iter_mut().enumerate() {
                let from = before[component].load(simd);
                *out = (after[component].load(simd) - from).mul_add(cursor.fraction, from);
            }
        }
        out
    }

    /// The one key of a block of rotations that does not move.
    #[inline(always)]
    pub fn still_block<S: Simd>(&self, simd: S, block: &Block) -> [f32x8<S>; 4] {
        load(simd, &self.rows[block.first_row as usize..])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blocks)
            + size_of_val(&*self.timelines)
            + size_of_val(&*self.keys)
            + size_of_val(&*self.cells)
            + size_of_val(&*self.rows)
            + size_of_val(&*self.masks)
    }
}

/// Follows one layer through the blocks of its clip, seeking only where the timeline changes.
#[derive(Clone, Copy)]
pub(crate) struct Seeker<'a> {
    clips: &'a Clips,
    time: f32,
    timeline: u32,
    cursor: Cursor,
}

impl<'a> Seeker<'a> {
    #[inline(always)]
    pub fn new(clips: &'a Clips, time: f32) -> Self {
        Self { clips, time, timeline: u32::MAX, cursor: Cursor::default() }
    }

    /// One for each layer; the rest are idle.
    #[inline(always)]
    pub fn for_layers(clips: &'a Clips, layers: &Layers) -> [Self; Layers::MAX] {
        let mut seekers = [Self::new(clips, 0.0); Layers::MAX];
        for (seeker, layer) in seekers.iter_mut().zip(layers.as_slice()) {
            seeker.time = layer.time;
        }
        seekers
    }

    #[inline(always)]
    pub fn cursor(&mut self, block: &Block) -> Cursor {
        if block.timeline != self.timeline {
            self.timeline = block.timeline;
            self.cursor = self.clips.seek(block.timeline, self.time);
        }
        self.cursor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeking_agrees_with_a_plain_search() {
        let bunched = [0.5, 0.5, 0.501, 0.502, 0.503, 0.504, 0.504, 0.7, 9.0, 9.0];
        for times in [&[0.0][..], &[2.0], &[0.0, 0.0], &[0.0, 0.1, 0.2, 0.3], &bunched] {
            let mut clips = Clips::default();
            let timeline = clips.add_timeline(times);
            let edges = times.iter().flat_map(|time: &f32| [time.next_down(), *time, time.next_up()]);
            for time in edges.chain((-10..1000).map(|step| step as f32 * 0.01)) {
                let expected = times.iter().rposition(|key| *key <= time).unwrap_or(0);
                assert_eq!(clips.seek(timeline, time).before, expected, "{time} in {times:?}");
            }
        }
    }
}
