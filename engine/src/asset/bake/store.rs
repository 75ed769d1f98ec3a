//! Appends blocks to a character's [`Clips`], and takes them back.

use glam::Vec4;

use crate::character::clips::{Block, Clips, KeyBytes, KeyLayout, Storage};
use crate::character::row_code::RowCode;
use crate::math::wide::{LANES, Row, set_column};

/// A row's words in every key.
pub(super) type RowKeys = Vec<[u32; LANES]>;

/// Adds a timeline and the keys of the blocks on it.
pub(super) fn add_moving_blocks(
    clips: &mut Clips,
    times: &[f32],
    rows: Vec<(Storage, Vec<RowKeys>)>,
) -> Vec<Block> {
    let timeline = clips.timelines.add(times);
    // The new keys take the place of the padding. A window has its row in the middle, so every byte lies
    // half a window later than these offsets say.
    let start = clips.key_bytes.len().saturating_sub(size_of::<KeyBytes>());
    let mut stride = 0;
    let mut blocks = Vec::new();
    for (storage, rows) in &rows {
        let first_row = clips.row_codes.len() as u32;
        let first_byte = stride as u32;
        let mut windows = [0; 4];
        let mut bytes = 0;
        for (keys, window) in rows.iter().zip(&mut windows) {
            let (code, [first_side, second_side]) = RowCode::fit(keys);
            clips.row_codes.push(code);
            *window = (bytes + first_side) as u8;
            bytes += first_side + second_side;
        }
        blocks.push(Block { timeline, storage: *storage, first_row, first_byte, windows });
        clips.coded_rows += rows.len() * times.len();
        stride += bytes;
    }
    clips.key_layouts.push(KeyLayout { first_byte: start as u32, stride: stride as u32 });
    clips.key_bytes.resize(start + stride * times.len() + size_of::<KeyBytes>(), 0);
    for (block, (_, rows)) in blocks.iter().zip(&rows) {
        let codes = &clips.row_codes[block.first_row as usize..];
        for ((code, keys), window) in codes.iter().zip(rows).zip(block.windows) {
            for (key, words) in keys.iter().enumerate() {
                let first = start + key * stride + block.first_byte as usize + usize::from(window);
                code.write(words, &mut clips.key_bytes[first..].as_chunks_mut().0[0]);
            }
        }
    }
    blocks
}

/// Adds a timeline without keys of any block, for a clip in which nothing moves.
pub(super) fn add_still_timeline(clips: &mut Clips) -> u32 {
    clips.key_layouts.push(KeyLayout::default());
    clips.timelines.add(&[0.0])
}

/// Adds a block of `rows` rows that always holds `values`.
pub(super) fn add_still_block(clips: &mut Clips, values: &[Vec4], rows: usize, timeline: u32) -> Block {
    let first_row = clips.still_rows.len();
    clips.still_rows.resize(first_row + rows, Row::default());
    for lane in 0..LANES {
        // Spare lanes repeat the first track, so that they hold unit rotations.
        let value = values.get(lane).unwrap_or(&values[0]);
        set_column(&mut clips.still_rows[first_row..], lane, &value.to_array());
    }
    Block { timeline, storage: Storage::Still, first_row: first_row as u32, first_byte: 0, windows: [0; 4] }
}

/// The lengths of the arrays of a [`Clips`].
pub(super) struct Mark {
    blocks: usize,
    timelines: usize,
    keys: usize,
    cells: usize,
    still_rows: usize,
    row_codes: usize,
    key_bytes: usize,
    coded_rows: usize,
}

impl Mark {
    pub fn new(clips: &Clips) -> Self {
        Self {
            blocks: clips.blocks.len(),
            timelines: clips.timelines.all.len(),
            keys: clips.timelines.keys.len(),
            cells: clips.timelines.cells.len(),
            still_rows: clips.still_rows.len(),
            row_codes: clips.row_codes.len(),
            key_bytes: clips.key_bytes.len(),
            coded_rows: clips.coded_rows,
        }
    }

    /// Takes back all that was added since.
    pub fn rewind(&self, clips: &mut Clips) {
        clips.blocks.truncate(self.blocks);
        clips.timelines.all.truncate(self.timelines);
        clips.key_layouts.truncate(self.timelines);
        clips.timelines.keys.truncate(self.keys);
        clips.timelines.cells.truncate(self.cells);
        clips.still_rows.truncate(self.still_rows);
        clips.row_codes.truncate(self.row_codes);
        clips.key_bytes.truncate(self.key_bytes);
        clips.coded_rows = self.coded_rows;
    }
}
