//! Hands out the indices of a table, the lowest first, so that the table can shrink from its end.

const WORD_BITS: usize = u64::BITS as usize;

#[derive(Debug, Default)]
pub(crate) struct Slots {
    /// A bit for each slot that is in use. The last word is never zero.
    words: Vec<u64>,
    /// So many words at the start are known to be full.
    full_words: usize,
    in_use: usize,
}

impl Slots {
    pub fn take(&mut self) -> u32 {
        self.full_words += self.words[self.full_words..].iter().take_while(|word| **word == u64::MAX).count();
        if self.full_words == self.words.len() {
            self.words.push(0);
        }
        let word = &mut self.words[self.full_words];
        let bit = word.trailing_ones();
        *word |= 1 << bit;
        self.in_use += 1;
        (self.full_words * WORD_BITS) as u32 + bit
    }

    /// `slot` is in use.
    pub fn give_back(&mut self, slot: u32) {
        let word = slot as usize / WORD_BITS;
        self.words[word] &= !(1 << (slot % u64::BITS));
        self.in_use -= 1;
        while self.words.pop_if(|word| *word == 0).is_some() {}
        self.full_words = self.full_words.min(word).min(self.words.len());
    }

    /// One more than the highest slot in use.
    pub fn end(&self) -> usize {
        self.words.last().map_or(0, |last| self.words.len() * WORD_BITS - last.leading_zeros() as usize)
    }

    /// Whether three quarters of the slots below the end are free, so that moving the others down is worth its cost.
    pub fn is_sparse(&self) -> bool {
        self.end() > WORD_BITS.max(4 * self.in_use)
    }

    pub fn in_use(&self) -> usize {
        self.in_use
    }
}

/// An owner's change of slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub from: u32,
    pub to: u32,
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

    #[test]
    fn gaps_and_the_end_are_found_across_words() {
        let mut slots = Slots::default();
        assert!((0..200).all(|slot| slots.take() == slot));
        (63..199).for_each(|slot| slots.give_back(slot));
        assert_eq!(slots.end(), 200);
        slots.give_back(199);
        assert_eq!(slots.end(), 63);
        slots.give_back(7);
        assert_eq!([(); 3].map(|()| slots.take()), [7, 63, 64]);
    }
}
