//! Key times that blocks share, and the search for a time among them.

use bytemuck::{Pod, Zeroable};

/// A table of even cells narrows the search to a key or two.
#[derive(Clone, Copy, Debug, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(C)]
pub(crate) struct Timeline {
    pub first_key: u32,
    pub last_key: u32,
    pub first_cell: u32,
    pub cells_per_second: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(C)]
pub(crate) struct Key {
    pub time: f32,
    /// One over the time to the next key; zero for the last key and for the first of a step's two.
    pub rate: f32,
}

/// All the timelines of a character.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Timelines {
    pub all: Vec<Timeline>,
    pub keys: Vec<Key>,
    /// For each cell, the first and last key that a time in it can follow.
    pub cells: Vec<[u32; 2]>,
}

impl Timelines {
    /// Adds a timeline. `times` is not empty and never decreases.
    pub fn add(&mut self, times: &[f32]) -> u32 {
        let last = times.len() - 1;
        let cells = Self::cell_count(last as u32);
        let cells_per_second = (cells as f32 / times[last]).min(f32::MAX);
        self.all.push(Timeline {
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
        self.all.len() as u32 - 1
    }

    #[inline(always)]
    fn cell_count(last_key: u32) -> u32 {
        last_key + 1
    }

    /// Finds the last key at or before `time`, or else the first. Returns it and the next, and the share of the next.
    #[inline(always)]
    pub fn seek(&self, timeline: u32, time: f32) -> ([usize; 2], f32) {
        let timeline = &self.all[timeline as usize];
        let keys = &self.keys[timeline.first_key as usize..];
        let cell = ((time * timeline.cells_per_second) as u32).min(Self::cell_count(timeline.last_key) - 1);
        let [mut low, mut high] = self.cells[(timeline.first_cell + cell) as usize].map(|key| key as usize);
        while high - low > 1 {
            let middle = (low + high) / 2;
            (low, high) = if keys[middle].time <= time { (middle, high) } else { (low, middle) };
        }
        let before = std::hint::select_unpredictable(keys[high].time <= time, high, low);
        let key = keys[before];
        let after = (before + 1).min(timeline.last_key as usize);
        ([before, after], ((time - key.time) * key.rate).clamp(0.0, 1.0))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.all) + size_of_val(&*self.keys) + size_of_val(&*self.cells)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeking_agrees_with_a_plain_search() {
        let bunched = [0.5, 0.5, 0.501, 0.502, 0.503, 0.504, 0.504, 0.7, 9.0, 9.0];
        for times in [&[0.0][..], &[2.0], &[0.0, 0.0], &[0.0, 0.1, 0.2, 0.3], &bunched] {
            let mut timelines = Timelines::default();
            let timeline = timelines.add(times);
            let edges = times.iter().flat_map(|time: &f32| [time.next_down(), *time, time.next_up()]);
            for time in edges.chain((-10..1000).map(|step| step as f32 * 0.01)) {
                let expected = times.iter().rposition(|key| *key <= time).unwrap_or(0);
                assert_eq!(timelines.seek(timeline, time).0[0], expected, "{time} in {times:?}");
            }
        }
    }
}
