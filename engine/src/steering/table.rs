//! The routes and gaits in use, each stored once in one array.

use std::collections::HashMap;

use super::records::Entry;

#[derive(Debug, Default)]
pub(crate) struct Table {
    /// Nothing starts at zero, which means none.
    pub entries: Vec<Entry>,
    starts: HashMap<Box<[u32]>, u32>,
    /// Changes whenever `entries` do.
    pub revision: u64,
    /// How many entries there were when all were in use.
    needed: usize,
}

impl Table {
    /// Where these entries start, once they are in it.
    pub fn intern(&mut self, entries: &[Entry]) -> u32 {
        let key: &[u32] = bytemuck::cast_slice(entries);
        self.starts.get(key).copied().unwrap_or_else(|| {
            self.entries.resize(self.entries.len().max(1), Entry::default());
            let start = self.entries.len() as u32;
            self.entries.extend_from_slice(entries);
            self.starts.insert(key.into(), start);
            self.revision += 1;
            start
        })
    }

    /// Nothing is ever taken out singly. Once it has doubled it is emptied, and must be filled anew and then
    /// [`settle`](Self::settle)d. Returns whether that is now.
    pub fn sweep(&mut self) -> bool {
        let overgrown = self.entries.len() > 2 * self.needed + 4096;
        if overgrown {
            *self = Self { revision: self.revision + 1, ..Self::default() };
        }
        overgrown
    }

    pub fn settle(&mut self) {
        self.needed = self.entries.len();
    }
}
