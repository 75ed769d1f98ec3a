//! A value that changes with time.

use std::sync::Arc;

use super::{Easing, Interpolate};
use crate::Result;
use crate::base::error::ensure;

/// Values at given times, and how to get from each to the next. Clones share the keys.
///
/// ```
/// use throng::curves::{Easing, Keyframes};
///
/// let height = Keyframes::new([(0.0, 0.0, Easing::Out), (1.0, 8.0, Easing::In), (2.0, 0.0, Easing::Linear)])?;
/// assert_eq!([0.5, 1.0, 1.5, 9.0].map(|time| height.at(time)), [6.0, 8.0, 6.0, 0.0]);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Keyframes<T>(Arc<[(f32, T, Easing)]>);

impl<T: Interpolate> Keyframes<T> {
    /// Each key is a time in seconds, a value, and the easing from there to the next key. A time that
    /// repeats is a jump.
    ///
    /// # Errors
    /// If there is no key, a time is negative or earlier than the one before, or a value is not valid.
    pub fn new(keys: impl IntoIterator<Item = (f32, T, Easing)>) -> Result<Self> {
        let keys: Arc<[_]> = keys.into_iter().collect();
        ensure!(!keys.is_empty(), "keyframes need at least one key");
        let mut earliest = 0.0;
        for (index, &(time, value, _)) in keys.iter().enumerate() {
            ensure!(
                time.is_finite() && time >= earliest,
                "key {index} has the time {time}, which must be finite and at least {earliest}"
            );
            ensure!(value.is_valid(), "the value of key {index} is not finite, or not a unit rotation");
            earliest = time;
        }
        Ok(Self(keys))
    }

    /// As [`new`](Self::new), with one easing throughout.
    pub fn eased(easing: Easing, keys: impl IntoIterator<Item = (f32, T)>) -> Result<Self> {
        Self::new(keys.into_iter().map(|(time, value)| (time, value, easing)))
    }

    /// The time of the last key.
    pub fn duration(&self) -> f32 {
        self.0[self.0.len() - 1].0
    }

    /// The value at `time`. Before the first key and after the last, it holds still.
    pub fn at(&self, time: f32) -> T {
        let next = self.0.partition_point(|key| key.0 <= time);
        let (start, from, easing) = self.0[next.saturating_sub(1)];
        match self.0.get(next) {
            Some(&(end, to, _)) if next > 0 => {
                from.interpolate(to, easing.apply((time - start) / (end - start)))
            }
            _ => from,
        }
    }
}
