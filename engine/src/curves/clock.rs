//! The time of a follower or of tracks.

use crate::Result;
use crate::base::error::ensure;

/// What happens at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Repeat {
    /// It stays there.
    #[default]
    Once,
    /// It starts again.
    Loop,
    /// It runs back to the start, and then forwards again.
    PingPong,
}

/// How far a [`Follower`](super::Follower) or [`Tracks`](super::Tracks) have got. Set any field in any frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clock {
    /// In seconds. Under [`Repeat::Once`], a time before zero is a wait at the start.
    pub time: f64,
    /// One is the normal pace, zero a pause; less than zero runs backwards.
    pub rate: f32,
    /// What happens at the end.
    pub repeat: Repeat,
}

impl Clock {
    /// At the start, at the normal pace.
    pub const fn new(repeat: Repeat) -> Self {
        Self { time: 0.0, rate: 1.0, repeat }
    }

    pub(super) fn advance(&mut self, seconds: f32, duration: f64) -> Result<()> {
        let time = self.time + f64::from(self.rate) * f64::from(seconds);
        ensure!(time.is_finite(), "a clock has the time {} and the rate {}", self.time, self.rate);
        // Time stops at the end that it runs into, so that a change of direction shows at once.
        self.time = match self.repeat {
            Repeat::Once if self.rate > 0.0 => time.min(duration),
            Repeat::Once if self.rate < 0.0 => time.max(0.0),
            _ => time,
        };
        Ok(())
    }

    /// The time within `0..=duration`, and how fast that changes.
    pub(super) fn read(&self, duration: f64) -> (f64, f32) {
        match self.repeat {
            _ if duration <= 0.0 => (0.0, 0.0),
            Repeat::Once => {
                let waiting = self.time < 0.0 || self.time > duration;
                let rate = if waiting || self.finished(duration) { 0.0 } else { self.rate };
                (self.time.clamp(0.0, duration), rate)
            }
            Repeat::Loop => (self.time.rem_euclid(duration), self.rate),
            Repeat::PingPong => match self.time.rem_euclid(2.0 * duration) {
                time if time < duration => (time, self.rate),
                time => (2.0 * duration - time, -self.rate),
            },
        }
    }

    pub(super) fn finished(&self, duration: f64) -> bool {
        self.repeat == Repeat::Once && if self.rate < 0.0 { self.time <= 0.0 } else { self.time >= duration }
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(Repeat::Once)
    }
}
