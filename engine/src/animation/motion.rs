//! What a channel or a state plays.

use std::sync::Arc;

use glam::Vec2;

use super::Gaits;
use super::blend_space::Space;
use super::span::{Span, passes};
use super::step::Step;
use crate::base::error::ensure;
use crate::curves::Repeat;
use crate::{Layer, Result};

/// A clip, a blend space or gaits, with a rate. It loops unless told otherwise. Clones share the data.
///
/// A blend space's clips share one phase, and take the weighted mean of their durations over a pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    pub(super) kind: Kind,
    pub(super) repeat: Repeat,
    pub(super) rate: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Nothing,
    Clip(u16),
    Space(Arc<Space>),
    Gaits(Gaits),
}

impl Motion {
    /// Plays nothing, so that what lies under a covering or added channel shows.
    pub const NOTHING: Self = Self::of(Kind::Nothing);

    const fn of(kind: Kind) -> Self {
        Self { kind, repeat: Repeat::Loop, rate: 1.0 }
    }

    /// One clip.
    pub const fn clip(clip: u16) -> Self {
        Self::of(Kind::Clip(clip))
    }

    /// Clips at values of one parameter. Between two they blend, and past the ends the outer one plays.
    ///
    /// # Errors
    /// As [`plane`](Self::plane).
    pub fn line(clips: &[(u16, f32)]) -> Result<Self> {
        Self::plane(&Vec::from_iter(clips.iter().map(|(clip, at)| (*clip, Vec2::new(*at, 0.0)))))
    }

    /// Clips at values of two parameters. The corners of the Delaunay triangle around a point blend, and
    /// outside them all the nearest point counts.
    ///
    /// # Errors
    /// If there are no clips or over 256, a point is not finite, or two are the same.
    pub fn plane(clips: &[(u16, Vec2)]) -> Result<Self> {
        Ok(Self::of(Kind::Space(Arc::new(Space::new(clips.to_vec())?))))
    }

    /// As [`Locomotion`](super::Locomotion), with the first parameter for the speed. It always loops, at that speed's pace.
    pub const fn gaits(gaits: Gaits) -> Self {
        Self::of(Kind::Gaits(gaits))
    }

    /// The same with another ending.
    #[must_use]
    pub fn with_repeat(self, repeat: Repeat) -> Self {
        Self { repeat, ..self }
    }

    /// The same at `rate` times its pace; less than zero plays backwards.
    #[must_use]
    pub fn with_rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    pub(super) fn first_phase(&self) -> f32 {
        f32::from(self.repeat == Repeat::Once && self.rate < 0.0)
    }

    /// Hands its layers, made like `like`, to `emit`, and returns the passes that it made.
    pub(super) fn advance(
        &self,
        at: Vec2,
        phases: &mut [f32; 2],
        like: Layer,
        step: &mut Step<'_>,
        emit: &mut impl FnMut(Layer),
    ) -> Result<f32> {
        ensure!(at.is_finite(), "a motion's parameters are {at}");
        let weights = match &self.kind {
            Kind::Nothing => return Ok(f32::INFINITY),
            Kind::Clip(clip) => [(*clip, 1.0), (*clip, 0.0), (*clip, 0.0)],
            Kind::Space(space) => space.weights(at),
            Kind::Gaits(gaits) => {
                let (layers, strides) = gaits.stride(at.x, step)?.advance(phases, 0.0, like, step)?;
                layers.into_iter().for_each(emit);
                return Ok(strides.abs());
            }
        };
        let mut period = 0.0;
        for (clip, weight) in weights {
            period += step.duration(clip)? * weight;
        }
        let passes = passes(self.rate * step.seconds, period);
        let span = Span::advance(&mut phases[0], passes, self.repeat)?;
        for (clip, weight) in weights {
            emit(step.play(Layer { clip, weight: like.weight * weight, ..like }, &span));
        }
        // A single pose is over as soon as it shows.
        Ok(if period > 0.0 { passes.abs() } else { f32::INFINITY })
    }
}
