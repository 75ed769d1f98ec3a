//! The controller that plays one clip, or two in step.

use super::span::{Span, passes};
use super::step::{Controller, Step};
use crate::base::error::ensure;
use crate::curves::Repeat;
use crate::{Layer, Layers, Result};

/// Plays a blend of two clips on the [`Agent`](crate::Agent) beside it.
///
/// The clips share one phase and take the weighted mean of their durations over a pass, so that a
/// long walk and a short run keep their feet in step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// Indices into [`Character::clips`](crate::Character::clips).
    pub clips: [u16; 2],
    /// The second clip's share, from 0 to 1.
    pub blend: f32,
    /// How far through the clips it is, from 0 to 1. Under [`Repeat::PingPong`], 1 to 2 is the way back.
    pub phase: f32,
    /// One is the clips' own pace; less than zero plays backwards.
    pub rate: f32,
    /// What happens at the clips' end.
    pub repeat: Repeat,
}

impl Playback {
    /// Loops one clip from its start.
    pub const fn new(clip: u16) -> Self {
        Self::blend(clip, clip, 0.0)
    }

    /// Loops two clips from their start; `blend` is the share of `second`.
    pub const fn blend(first: u16, second: u16, blend: f32) -> Self {
        Self { clips: [first, second], blend, phase: 0.0, rate: 1.0, repeat: Repeat::Loop }
    }

    /// The same at another [`phase`](Self::phase).
    #[must_use]
    pub const fn with_phase(self, phase: f32) -> Self {
        Self { phase, ..self }
    }

    /// The same at another [`rate`](Self::rate).
    #[must_use]
    pub const fn with_rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// The same with another [`repeat`](Self::repeat).
    #[must_use]
    pub const fn with_repeat(self, repeat: Repeat) -> Self {
        Self { repeat, ..self }
    }
}

impl Controller for Playback {
    #[inline]
    fn advance(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        let Self { clips: [first, second], blend, phase, rate, repeat } = *self;
        ensure!((phase + rate).is_finite(), "a playback has the phase {phase} and the rate {rate}");
        ensure!((0.0..=1.0).contains(&blend), "a playback's blend is {blend}, not between 0 and 1");
        let period = step.duration(first)? * (1.0 - blend) + step.duration(second)? * blend;
        let span = Span::advance(&mut self.phase, passes(rate * step.seconds, period), repeat)?;
        layers.set_pair(
            step.play(Layer::new(first, 0.0, 1.0 - blend), &span),
            step.play(Layer::new(second, 0.0, blend), &span),
        );
        Ok(())
    }
}
