//! Runs of entries that many agents share, such as routes and state machines, each stored once in one array.

use std::collections::HashMap;

/// Whole numbers are stored as floats too.
pub(crate) type Entry = [f32; 4];

#[derive(Debug, Default)]
pub(crate) struct SharedTable {
    /// No run starts at zero, which means none. Between compactions it only grows.
    pub entries: Vec<Entry>,
    starts: HashMap<Box<[u32]>, u32>,
    /// How many times its runs have moved.
    pub compactions: u64,
    /// How many entries there were when they were last looked over.
    surveyed: usize,
}

impl SharedTable {
    /// Where these entries start, once they are in it.
    pub fn intern(&mut self, entries: &[Entry]) -> u32 {
        let key: &[u32] = bytemuck::cast_slice(entries);
        self.starts.get(key).copied().unwrap_or_else(|| {
            self.entries.resize(self.entries.len().max(1), Entry::default());
            let start = self.entries.len() as u32;
            self.entries.extend_from_slice(entries);
            self.starts.insert(key.into(), start);
            start
        })
    }

    /// Once it has doubled, and grown by an entry for each of its `users`, reads the starts that they have `in_use`.
    /// If most runs are not, it drops those, keeps the order of the others, and returns the new start for each old one.
    pub fn compact(&mut self, users: usize, in_use: impl Iterator<Item = u32>) -> Option<Vec<u32>> {
        if self.entries.len() <= 2 * self.surveyed + users + 4096 {
            return None;
        }
        let mut used = vec![false; self.entries.len()];
        in_use.for_each(|start| used[start as usize] = true);
        let mut kept: Vec<_> = self.starts.iter().filter(|(_, start)| used[**start as usize]).collect();
        let kept_entries: usize = kept.iter().map(|(words, _)| words.len() / 4).sum();
        if 2 * kept_entries > self.entries.len() {
            self.surveyed = self.entries.len();
            return None;
        }
        kept.sort_by_key(|(_, start)| **start);
        let mut compacted =
            Self { compactions: self.compactions + 1, surveyed: kept_entries, ..Self::default() };
        let mut moved = vec![0; self.entries.len()];
        for (words, start) in kept {
            moved[*start as usize] = compacted.intern(bytemuck::cast_slice(words));
        }
        *self = compacted;
        Some(moved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compacting_keeps_the_runs_in_use_and_says_where_they_went() {
        let mut table = SharedTable::default();
        let run = |index: u16| [[f32::from(index); 4]; 2];
        let starts: Vec<u32> = (0..3000).map(|index| table.intern(&run(index))).collect();
        let moved = table.compact(3, [starts[2000], 0, starts[7]].into_iter()).unwrap();
        assert_eq!([moved[0], moved[starts[7] as usize], moved[starts[2000] as usize]], [0, 1, 3]);
        assert_eq!(table.entries[1..], [run(7), run(2000)].concat());
    }
}
