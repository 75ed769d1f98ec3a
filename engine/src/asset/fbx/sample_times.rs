//! The times at which a take's curves are sampled.
//!
//! FBX interpolates Euler angles, around pivots and through layers, which no track can express. So a take
//! is sampled at its keys, and at every frame between two keys that differ. It is exact at those times.

use std::ops::RangeInclusive;

use ufbx::{AnimCurve, ExtrapolationMode, Interpolation};

/// Between two keys, frames past this many are thinned out evenly. A damaged time then costs little.
const MOST_FRAMES: f64 = 4096.0;
/// The frame rates that are believed.
const FRAME_RATES: RangeInclusive<f64> = 12.0..=240.0;
const USUAL_FRAME_RATE: f64 = 30.0;
/// The seconds after its key at which a step that leaves the key at once is taken.
const STEP_DELAY: f64 = 1e-4;

/// The stretch of the file's time that a take plays, in seconds.
#[derive(Clone, Copy)]
pub struct Timeline {
    pub begin: f64,
    end: f64,
    frame_rate: f64,
}

impl Timeline {
    pub fn new(begin: f64, end: f64, frame_rate: f64) -> Self {
        let frame_rate = if FRAME_RATES.contains(&frame_rate) { frame_rate } else { USUAL_FRAME_RATE };
        Self { begin, end, frame_rate }
    }

    /// The times that follow all of `curves`, in order, or `None` if they are more than `most`.
    pub fn times(self, curves: &[&AnimCurve], most: usize) -> Option<Vec<f64>> {
        let mut times = vec![self.begin, self.end];
        times.dedup();
        for curve in curves {
            let of_curve = self.times_of(curve).filter(|time| (self.begin..=self.end).contains(time));
            times.extend(of_curve.take(most + 1));
            // This sort merges two sorted runs in one pass.
            times.sort_by(f64::total_cmp);
            times.dedup();
            if times.len() > most {
                return None;
            }
        }
        (times.len() <= most).then_some(times)
    }

    fn times_of(self, curve: &AnimCurve) -> impl Iterator<Item = f64> {
        let keys = &*curve.keyframes;
        let between = keys.array_windows().flat_map(move |[from, to]| {
            let differs = from.value != to.value;
            let (step, moves) = match from.interpolation {
                // In single precision this is the key's own time, and a time that repeats is a jump.
                Interpolation::ConstantPrev => (differs.then_some(to.time.next_down()), false),
                Interpolation::ConstantNext => (differs.then_some(from.time + STEP_DELAY), false),
                Interpolation::Linear => (None, differs),
                Interpolation::Cubic => (None, differs || from.right.dy != 0.0 || to.left.dy != 0.0),
            };
            let frames = moves.then(|| self.frames(from.time, to.time));
            frames.into_iter().flatten().chain(step).chain([to.time])
        });
        let first = keys.first().map(|key| key.time);
        let last = keys.last().map(|key| key.time);
        let before = first.filter(|_| curve.pre_extrapolation.mode != ExtrapolationMode::Constant);
        let after = last.filter(|_| curve.post_extrapolation.mode != ExtrapolationMode::Constant);
        let before = before.into_iter().flat_map(move |first| self.frames(self.begin, first));
        let after = after.into_iter().flat_map(move |last| self.frames(last, self.end));
        before.chain(first).chain(between).chain(after)
    }

    /// The frames of the take that lie between two times, and not within a hundredth of a frame of them.
    fn frames(self, from: f64, to: f64) -> impl Iterator<Item = f64> {
        let first = (from.max(self.begin) * self.frame_rate + 0.01).ceil();
        let last = (to.min(self.end) * self.frame_rate - 0.01).floor();
        let count = (last - first + 1.0).max(0.0);
        let stride = (count / MOST_FRAMES).ceil().max(1.0);
        (0..(count / stride) as u32).map(move |frame| (first + f64::from(frame) * stride) / self.frame_rate)
    }
}
