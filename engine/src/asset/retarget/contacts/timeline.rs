//! Filters over the keys of a clip. Each takes time in proportion to the keys, however they are spaced.

use std::ops::Range;

use glam::Vec3;

/// The seconds that are put between the two sides of a cut, so that no filter reaches across.
const CUT_SECONDS: f32 = 1.0;

/// The keys of a clip. Those of a loop are laid out three times, so that a filter works across its seam.
pub(super) struct Timeline {
    pub times: Vec<f32>,
    /// For each time, the key of the clip. A seam has the last key, so that each has one before it.
    pub keys: Vec<usize>,
    /// The times that are the clip itself.
    pub clip: Range<usize>,
    /// For each key, how many cuts it comes after. A cut is a jump from one pose to another.
    pub shots: Vec<usize>,
}

impl Timeline {
    pub fn new(times: &[f32], shots: Vec<usize>, loops: bool) -> Self {
        let times =
            Vec::from_iter(times.iter().zip(&shots).map(|(time, shot)| time + *shot as f32 * CUT_SECONDS));
        let last = times.len() - 1;
        let rounds = if loops { 3 } else { 1 };
        let keys = Vec::from_iter([0].into_iter().chain((0..rounds).flat_map(|_| 1..=last)));
        let round = |index: usize| (index.saturating_sub(1) / last.max(1)) as f32;
        let times =
            keys.iter().enumerate().map(|(index, key)| times[*key] + round(index) * times[last]).collect();
        let start = if loops { last } else { 0 };
        Self { times, keys, clip: start..start + last + 1, shots }
    }

    /// Whether there is a cut just before this time.
    pub fn follows_cut(&self, index: usize) -> bool {
        let key = self.keys[index];
        self.shots[key] != self.shots[key.saturating_sub(1)]
    }

    /// The seconds since the time before.
    pub fn step(&self, index: usize) -> f32 {
        self.times[index] - self.times[index.saturating_sub(1)]
    }

    /// Runs forwards and then backwards. `blend` gets a value, its new neighbour and the seconds between them.
    fn sweep(&self, values: &mut [f32], blend: impl Fn(f32, f32, f32) -> f32) {
        for index in 1..values.len() {
            values[index] = blend(values[index], values[index - 1], self.step(index));
        }
        for index in (1..values.len()).rev() {
            values[index - 1] = blend(values[index - 1], values[index], self.step(index));
        }
    }

    /// Blurs over about this many seconds either way.
    pub fn smooth(&self, values: &mut [f32], seconds: f32) {
        self.sweep(values, |value, neighbour, step| value + (neighbour - value) * (-step / seconds).exp());
    }

    /// Lowers values until none is above a neighbour by more than `slope` a second.
    pub fn limit_slope(&self, values: &mut [f32], slope: f32) {
        self.sweep(values, |value, neighbour, step| value.min(neighbour + slope * step));
    }

    /// One where a flag is set, easing to zero over this many seconds either way.
    pub fn fade(&self, flags: &[bool], seconds: f32) -> Vec<f32> {
        let mut away = Vec::from_iter(flags.iter().map(|flag| f32::from(!flag)));
        self.limit_slope(&mut away, seconds.recip());
        away.into_iter().map(|away| 1.0 - ease(away)).collect()
    }

    /// Fills the gaps between the known values. Each eases to zero over this many seconds, or across a shorter
    /// gap into the next.
    pub fn bridge(&self, values: &[Option<Vec3>], seconds: f32) -> Vec<Vec3> {
        let mut bridged = Vec::from_iter(values.iter().map(|value| value.unwrap_or_default()));
        for gap in runs(values, Option::is_none) {
            let ends = [gap.start.checked_sub(1), Some(gap.end)];
            let ends = ends.map(|end| end.and_then(|end| Some((*self.times.get(end)?, values[end]?))));
            let span =
                ends[0].zip(ends[1]).map_or(seconds, |((from, _), (to, _))| (to - from).clamp(1e-6, seconds));
            for index in gap {
                let share = |(time, value): &(f32, Vec3)| {
                    value * (1.0 - ease((self.times[index] - time).abs() / span))
                };
                bridged[index] = ends.iter().flatten().map(share).sum();
            }
        }
        bridged
    }
}

/// The stretches of values that pass a test.
pub(super) fn runs<T>(values: &[T], test: impl Fn(&T) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let chunks = values.chunk_by(|a, b| test(a) == test(b)).filter_map(|chunk| {
        end += chunk.len();
        test(&chunk[0]).then_some(end - chunk.len()..end)
    });
    chunks.collect()
}

/// From zero to one, with no slope at either end.
pub(super) fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
