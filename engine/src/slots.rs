//! Hands out the indices of a table, the lowest first, so that the table can shrink from its end.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub(crate) struct Slots {
    /// All are below `end`.
    free: BTreeSet<u32>,
    end: u32,
}

impl Slots {
    pub fn take(&mut self) -> u32 {
        self.free.pop_first().unwrap_or_else(|| {
            self.end += 1;
            self.end - 1
        })
    }

    /// `slot` is in use.
    pub fn give_back(&mut self, slot: u32) {
        self.free.insert(slot);
        while self.free.last().is_some_and(|last| last + 1 == self.end) {
            self.free.pop_last();
            self.end -= 1;
        }
    }

    /// One more than the highest slot in use.
    pub fn end(&self) -> usize {
        self.end as usize
    }

    pub fn in_use(&self) -> usize {
        self.end() - self.free.len()
    }
}

/// Resizes a column of such a table, and gives back its memory once three quarters of that are spare.
pub(crate) fn fit_column<T: Default>(column: &mut Vec<T>, len: usize) {
    column.resize_with(len, T::default);
    if column.capacity() / 4 > len {
        column.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_slot_comes_first_and_the_end_follows_the_highest() {
        let mut slots = Slots::default();
        assert_eq!([(); 5].map(|()| slots.take()), [0, 1, 2, 3, 4]);
        [3, 1].into_iter().for_each(|slot| slots.give_back(slot));
        assert_eq!((slots.end(), slots.in_use()), (5, 3));
        slots.give_back(4);
        assert_eq!((slots.end(), slots.in_use()), (3, 2));
        assert_eq!([(); 2].map(|()| slots.take()), [1, 3]);
    }
}
