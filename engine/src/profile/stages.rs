//! Where one thread's time went, zone by zone.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::LISTENERS;

thread_local! {
    static CURRENT: RefCell<Option<Stages>> = const { RefCell::new(None) };
}

/// The time in each zone, less that in the zones within it, so that nothing counts twice.
///
/// Only the thread that runs the frame is heard. It waits for its rayon tasks inside the zone that
/// spawned them, so these are wall times, and they add up to the frame's.
#[derive(Clone, Debug, Default)]
pub struct Stages {
    totals: Vec<(&'static str, Duration)>,
    /// Indices into `totals`, the innermost last.
    open: Vec<usize>,
    /// When a zone last opened or closed.
    since: u64,
}

impl Stages {
    /// Runs `work`, and adds the zones that it opens on this thread.
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Some(std::mem::take(self)));
        LISTENERS.fetch_add(1, Relaxed);
        let result = work();
        LISTENERS.fetch_sub(1, Relaxed);
        *self = CURRENT.replace(outer).unwrap_or_default();
        result
    }

    /// Adds the times of `other`.
    pub fn add(&mut self, other: &Self) {
        for (name, time) in &other.totals {
            let index = self.index_of(name);
            self.totals[index].1 += *time;
        }
    }

    fn index_of(&mut self, name: &'static str) -> usize {
        self.totals.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            self.totals.push((name, Duration::ZERO));
            self.totals.len() - 1
        })
    }

    /// Each zone's own time, in the order first seen.
    pub fn totals(&self) -> &[(&'static str, Duration)] {
        &self.totals
    }

    /// Returns whether the zone counts, and so needs a [`leave`](Self::leave).
    pub(super) fn enter(name: &'static str, now: u64) -> bool {
        CURRENT.with_borrow_mut(|stages| {
            let Some(stages) = stages.as_mut().filter(|_| !name.ends_with("batch")) else { return false };
            stages.charge(now);
            let index = stages.index_of(name);
            stages.open.push(index);
            true
        })
    }

    pub(super) fn leave(now: u64) {
        CURRENT.with_borrow_mut(|stages| {
            if let Some(stages) = stages {
                stages.charge(now);
                stages.open.pop();
            }
        });
    }

    fn charge(&mut self, now: u64) {
        if let Some(&index) = self.open.last() {
            self.totals[index].1 += Duration::from_nanos(now - self.since);
        }
        self.since = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_to_the_innermost_stage_and_never_to_a_batch() {
        let mut stages = Stages::default();
        stages.measure(|| {
            assert!(Stages::enter("step", 100) && Stages::enter("pose", 110));
            assert!(!Stages::enter("pose batch", 120));
            Stages::leave(150);
            Stages::leave(155);
            assert!(Stages::enter("pose", 200));
            Stages::leave(202);
        });
        assert_eq!(stages.totals(), [("step", Duration::from_nanos(15)), ("pose", Duration::from_nanos(42))]);
        assert!(!Stages::enter("late", 300));
    }
}
