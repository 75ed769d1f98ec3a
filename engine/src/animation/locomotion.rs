//! Standing, walking and running by speed, at the pace that keeps a planted foot still.

use std::sync::Arc;

use super::step::{Controller, Span, Step, passes};
use crate::curves::Repeat;
use crate::error::ensure;
use crate::{Layer, Layers, Result};

/// A character's ways of moving, each with the speed that its feet cover the ground at. Clones share the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Gaits {
    idle: u16,
    /// Not empty; slowest first.
    moving: Arc<[(u16, f32)]>,
}

impl Gaits {
    /// `moving` has clips that loop in place and start on the same foot, with their speeds in the
    /// model's units a second.
    ///
    /// # Errors
    /// If there are none, or the speeds are not positive, finite and rising.
    pub fn new(idle: u16, moving: &[(u16, f32)]) -> Result<Self> {
        ensure!(!moving.is_empty(), "gaits need at least one clip that moves");
        let mut slower = 0.0;
        for &(clip, speed) in moving {
            ensure!(
                speed.is_finite() && speed > slower,
                "the gait of clip {clip} has the speed {speed}, after {slower}"
            );
            slower = speed;
        }
        Ok(Self { idle, moving: moving.into() })
    }

    /// The two clips around `speed`, as layers like `like`. The idle clip has the second of `phases` to
    /// itself: it is much longer than a stride, and goes on when the feet stop.
    #[inline]
    pub(super) fn advance(
        &self,
        speed: f32,
        phases: &mut [f32; 2],
        like: Layer,
        step: &mut Step<'_>,
    ) -> Result<([Layer; 2], Span)> {
        ensure!(speed.is_finite(), "a speed is {speed}");
        let pace = if step.scale > 0.0 { speed / step.scale } else { 0.0 };
        let next =
            self.moving.iter().position(|(_, speed)| *speed >= pace.abs()).unwrap_or(self.moving.len() - 1);
        let (slow, fast) =
            (next.checked_sub(1).map_or((self.idle, 0.0), |before| self.moving[before]), self.moving[next]);
        let share = ((pace.abs() - slow.1) / (fast.1 - slow.1)).min(1.0);
        // Below a walk, stride and cadence shrink alike, as people's do. Short quick steps would drag the feet.
        let share = if next == 0 { share.sqrt() } else { share };
        let slow_duration = step.duration(slow.0)?;
        let stride = slow.1 * slow_duration * (1.0 - share) + fast.1 * step.duration(fast.0)? * share;
        let striding = Span::advance(&mut phases[0], passes(pace * step.seconds, stride), Repeat::Loop)?;
        let slow_span = match next {
            0 => Span::advance(&mut phases[1], passes(step.seconds, slow_duration), Repeat::Loop)?,
            _ => striding,
        };
        let layers = [
            step.play(Layer { clip: slow.0, weight: like.weight * (1.0 - share), ..like }, &slow_span),
            step.play(Layer { clip: fast.0, weight: like.weight * share, ..like }, &striding),
        ];
        Ok((layers, striding))
    }
}

/// Blends the gaits of the [`Agent`](crate::Agent) beside it by its speed. It does not move the agent.
///
/// Past the fastest gait's speed that clip plays faster, and at a negative speed the clips play backwards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Locomotion {
    /// What it plays.
    pub gaits: Gaits,
    /// In the units of the agent's position, a second. A [`Follower`](crate::curves::Follower) beside it sets this.
    pub speed: f32,
    phases: [f32; 2],
}

impl Locomotion {
    /// Standing still.
    pub const fn new(gaits: Gaits) -> Self {
        Self { gaits, speed: 0.0, phases: [0.0; 2] }
    }

    /// The same, `phase` of the way through its stride and its idle clip.
    #[must_use]
    pub fn with_phase(self, phase: f32) -> Self {
        Self { phases: [phase; 2], ..self }
    }
}

impl Controller for Locomotion {
    #[inline]
    fn advance(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        let ([slow, fast], _) =
            self.gaits.advance(self.speed, &mut self.phases, Layer::new(0, 0.0, 1.0), step)?;
        layers.set_pair(slow, fast);
        Ok(())
    }
}
