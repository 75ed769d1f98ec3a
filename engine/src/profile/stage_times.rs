//! Where one thread's time went, zone by zone.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{LISTENERS, Stage};

thread_local! {
    static CURRENT: RefCell<Option<StageTimes>> = const { RefCell::new(None) };
}

/// The time in each zone, less that in the zones within it, so that nothing counts twice.
///
/// Only the thread that runs the frame is heard. It waits for its rayon tasks inside the zone that
/// spawned them, so these are wall times, and they add up to the frame's.
#[derive(Clone, Debug, Default)]
pub struct StageTimes {
    totals: Vec<(&'static str, Duration)>,
    /// That of each total.
    stages: Vec<Stage>,
    /// Indices into `totals`, the innermost last.
    open: Vec<usize>,
    /// When a zone last opened or closed.
    since: u64,
}

impl StageTimes {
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
        for ((name, time), stage) in other.totals.iter().zip(&other.stages) {
            let index = self.index_of(*stage, name);
            self.totals[index].1 += *time;
        }
    }

    fn index_of(&mut self, stage: Stage, name: &'static str) -> usize {
        self.totals.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            self.totals.push((name, Duration::ZERO));
            self.stages.push(stage);
            self.totals.len() - 1
        })
    }

    /// Each zone's own time, in the order first seen.
    pub fn totals(&self) -> &[(&'static str, Duration)] {
        &self.totals
    }

    /// The same, each after the stage that its zone belongs to.
    pub fn with_stages(&self) -> impl Iterator<Item = (Stage, &'static str, Duration)> {
        self.stages.iter().zip(&self.totals).map(|(stage, (name, time))| (*stage, *name, *time))
    }

    /// Returns whether the zone counts, and so needs a [`leave`](Self::leave).
    pub(super) fn enter(stage: Stage, name: &'static str, now: u64) -> bool {
        CURRENT.with_borrow_mut(|stages| {
            let Some(stages) = stages.as_mut().filter(|_| !name.ends_with("batch")) else { return false };
            stages.charge(now);
            let index = stages.index_of(stage, name);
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
        let mut stages = StageTimes::default();
        stages.measure(|| {
            assert!(StageTimes::enter(Stage::Animate, "step", 100));
            assert!(StageTimes::enter(Stage::Pose, "pose", 110));
            assert!(!StageTimes::enter(Stage::Pose, "pose batch", 120));
            StageTimes::leave(150);
            StageTimes::leave(155);
            assert!(StageTimes::enter(Stage::Pose, "pose", 200));
            StageTimes::leave(202);
        });
        assert_eq!(stages.totals(), [("step", Duration::from_nanos(15)), ("pose", Duration::from_nanos(42))]);
        assert!(stages.with_stages().map(|(stage, ..)| stage).eq([Stage::Animate, Stage::Pose]));
        assert!(!StageTimes::enter(Stage::Pose, "late", 300));
    }
}
