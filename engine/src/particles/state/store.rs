//! The particles of one emitter, for all entities that play it: an array for each attribute.

use std::ops::Range;

use glam::{Quat, Vec3};

use crate::particles::effect::rules::column;
use crate::{Error, Result};

const LINE_WORDS: usize = 16;
const PAGE_WORDS: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Store {
    words: Vec<u32>,
    /// The first word that starts a cache line.
    origin: usize,
    /// Words from one column to the next.
    pitch: usize,
    columns: usize,
    slots: usize,
}

impl Store {
    /// Empty slots. The system commits their memory only when they are first used.
    pub fn new(columns: usize, slots: usize) -> Result<Self> {
        // Columns start at different places in a page, or they would compete for one set of the cache.
        let pitch = slots.next_multiple_of(PAGE_WORDS) + 5 * LINE_WORDS;
        let words: Vec<u32> = bytemuck::try_zeroed_vec(pitch * columns + LINE_WORDS)
            .map_err(|()| Error::Invalid(format!("there is not enough memory for {slots} particles")))?;
        let origin = words.as_ptr().align_offset(LINE_WORDS * 4).min(LINE_WORDS);
        Ok(Self { words, origin, pitch, columns, slots })
    }

    pub fn bytes(&self) -> u64 {
        (self.slots * self.columns * 4) as u64
    }

    /// Makes room for `slots`, keeping what it holds.
    pub fn reserve(&mut self, columns: usize, slots: usize) -> Result<()> {
        if slots > self.slots {
            let mut grown = Self::new(columns, slots.max(self.slots + self.slots / 2))?;
            for column in 0..self.columns {
                grown.column_mut(column)[..self.slots].copy_from_slice(self.column(column));
            }
            *self = grown;
        }
        Ok(())
    }

    /// Empties the slots from `first` on.
    pub fn clear_from(&mut self, first: usize) {
        self.column_mut(column::DEATH)[first..].fill(0);
    }

    pub fn column(&self, column: usize) -> &[u32] {
        &self.words[self.origin + column * self.pitch..][..self.slots]
    }

    pub fn column_mut(&mut self, column: usize) -> &mut [u32] {
        &mut self.words[self.origin + column * self.pitch..][..self.slots]
    }

    /// Cuts the first `slots` into batches of `length`.
    pub fn batches(&mut self, slots: usize, length: usize) -> impl Iterator<Item = Batch<'_>> {
        let mut used = self.words[self.origin..].chunks_mut(self.pitch.max(1)).take(self.columns);
        let mut columns = std::array::from_fn(|_| used.next().map(|words| words[..slots].chunks_mut(length)));
        (0..slots).step_by(length).map(move |start| Batch {
            slots: start..slots.min(start + length),
            columns: columns
                .each_mut()
                .map(|column| column.as_mut().and_then(Iterator::next).unwrap_or_default()),
        })
    }
}

/// A stretch of a [`Store`] for one task. It is indexed from its own start.
pub(crate) struct Batch<'a> {
    pub slots: Range<usize>,
    /// Those that the emitter does not use are empty.
    pub columns: [&'a mut [u32]; column::MOST],
}

impl Batch<'_> {
    #[inline(always)]
    fn floats<const N: usize>(&self, column: usize, slot: usize) -> [f32; N] {
        std::array::from_fn(|part| f32::from_bits(self.columns[column + part][slot]))
    }

    #[inline(always)]
    pub fn vector(&self, column: usize, slot: usize) -> Vec3 {
        Vec3::from_array(self.floats(column, slot))
    }

    #[inline(always)]
    pub fn orientation(&self, slot: usize) -> Quat {
        Quat::from_array(self.floats(column::ORIENTATION, slot))
    }

    #[inline(always)]
    pub fn set<const N: usize>(&mut self, column: usize, slot: usize, values: [f32; N]) {
        for (words, value) in self.columns[column..column + N].iter_mut().zip(values) {
            words[slot] = value.to_bits();
        }
    }
}
