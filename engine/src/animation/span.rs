//! How a phase moves through one step.

use crate::Result;
use crate::base::error::ensure;
use crate::curves::Repeat;

/// The phases that one step passes, counted on through loops. One is the length of a clip.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub from: f64,
    pub to: f64,
    pub repeat: Repeat,
    /// Where `to` is in the clip, from 0 to 1.
    pub end: f32,
}

impl Span {
    /// Moves `phase` on by `passes`. It ends within 0 to 1, or for the way there and back within 0 to 2.
    #[inline(always)]
    pub fn advance(phase: &mut f32, passes: f32, repeat: Repeat) -> Result<Self> {
        let from = *phase;
        let reached = *phase + passes;
        ensure!(reached.is_finite(), "a controller at the phase {from} cannot move on by {passes}");
        let period = if repeat == Repeat::PingPong { 2.0 } else { 1.0 };
        // The first case spares nearly every agent a call to `floor`, which baseline x86-64 has no instruction for.
        let laps;
        (laps, *phase) = match repeat {
            _ if (0.0..period).contains(&reached) => (0.0, reached),
            Repeat::Once => (0.0, reached.clamp(0.0, 1.0)),
            Repeat::Loop | Repeat::PingPong => {
                let laps = (reached / period).floor() * period;
                (laps, reached - laps)
            }
        };
        // The next span starts at the rounded phase, so this one ends there: no event falls between them.
        let to = f64::from(laps) + f64::from(*phase);
        let from = if repeat == Repeat::Once { from.clamp(0.0, 1.0) } else { from };
        Ok(Self { from: from.into(), to, repeat, end: phase.min(2.0 - *phase) })
    }
}

/// The passes that `seconds` make of something that takes `period`. A single pose makes none.
#[inline]
pub(super) fn passes(seconds: f32, period: f32) -> f32 {
    // The product keeps a rate that is not finite from going unnoticed.
    if period > 0.0 { seconds / period } else { seconds * 0.0 }
}
