//! Where residents' IK goals are in the device's buffer of edits.

use std::collections::HashMap;

const FEW_EDITS: u32 = 128;

/// Room for `count` edits in the model's space, followed by as many in the world's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GoalRange {
    pub first: u32,
    pub count: u32,
}

#[derive(Debug, Default)]
pub(super) struct GoalRanges {
    /// The firsts of the free ranges, by their count.
    free: HashMap<u32, Vec<u32>>,
    /// Given back in this step. Residents' commands run side by side, so no other may write these yet.
    retired: Vec<GoalRange>,
    ranges_in_use: usize,
    edits_in_use: u32,
    end: u32,
}

impl GoalRanges {
    pub fn take(&mut self, count: u32) -> GoalRange {
        self.ranges_in_use += 1;
        self.edits_in_use += 2 * count;
        let first = self.free.get_mut(&count).and_then(Vec::pop).unwrap_or_else(|| {
            self.end += 2 * count;
            self.end - 2 * count
        });
        GoalRange { first, count }
    }

    pub fn give_back(&mut self, range: GoalRange) {
        self.ranges_in_use -= 1;
        self.edits_in_use -= 2 * range.count;
        self.retired.push(range);
    }

    pub fn end_step(&mut self) {
        for range in self.retired.drain(..) {
            self.free.entry(range.count).or_default().push(range.first);
        }
        if self.ranges_in_use == 0 && self.end > 0 {
            *self = Self::default();
        }
    }

    /// Whether three quarters of the buffer are unused, and it is large enough for that to matter.
    pub fn is_sparse(&self) -> bool {
        self.end > FEW_EDITS.max(4 * self.edits_in_use)
    }

    /// The edits that the buffer must hold.
    pub fn edits(&self) -> usize {
        self.end as usize
    }
}
