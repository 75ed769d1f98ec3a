//! Standing, walking and running by speed, at the pace that keeps a planted foot still.

use std::sync::Arc;

use super::span::{Span, passes};
use super::step::{Controller, Step};
use crate::base::error::ensure;
use crate::curves::Repeat;
use crate::{ClipInfo, Layer, Layers, Result};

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

    /// Whether it is a clone of `other`, or equal to it.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.idle == other.idle && (Arc::ptr_eq(&self.moving, &other.moving) || self.moving == other.moving)
    }

    /// The idle clip, then the moving ones.
    pub(crate) fn clips(&self) -> impl Iterator<Item = u16> {
        std::iter::once(self.idle).chain(self.moving.iter().map(|(clip, _)| *clip))
    }

    /// As [entries](crate::steering::records::Entry) for the GPU, unless a clip is additive or not among `clips`.
    pub(crate) fn entries(&self, clips: &[ClipInfo]) -> Option<Vec<[f32; 4]>> {
        let all = [(self.idle, self.moving.len() as f32)].into_iter().chain(self.moving.iter().copied());
        all.map(|(clip, first)| {
            let info = clips.get(usize::from(clip)).filter(|info| !info.additive)?;
            Some([first, info.duration, clip.into(), 0.0])
        })
        .collect()
    }

    /// The two clips around `speed`. `steering/gaits.wgsl` is its twin.
    #[inline(always)]
    pub(super) fn stride(&self, speed: f32, step: &Step<'_>) -> Result<Stride> {
        ensure!(speed.is_finite(), "a speed is {speed}");
        let pace = if step.scale > 0.0 { speed / step.scale } else { 0.0 };
        let next =
            self.moving.iter().position(|(_, speed)| *speed >= pace.abs()).unwrap_or(self.moving.len() - 1);
        let slow = next.checked_sub(1).map_or((self.idle, 0.0), |before| self.moving[before]);
        let fast = self.moving[next];
        let share = ((pace.abs() - slow.1) / (fast.1 - slow.1)).min(1.0);
        // Below a walk, stride and cadence shrink alike, as people's do. Short quick steps would drag the feet.
        let share = if next == 0 { share.sqrt() } else { share };
        let length =
            slow.1 * step.duration(slow.0)? * (1.0 - share) + fast.1 * step.duration(fast.0)? * share;
        let rates = [passes(pace, length), passes(1.0, step.duration(self.idle)?)];
        Ok(Stride { clips: [slow.0, fast.0], idles: next == 0, share, rates })
    }
}

/// Gaits at one speed.
pub(super) struct Stride {
    clips: [u16; 2],
    /// Whether the first is the idle clip.
    idles: bool,
    /// Of the second.
    share: f32,
    /// Passes a second: of the stride, and of the idle clip. That has a phase of its own, because it is
    /// much longer than a stride and goes on when the feet stop.
    rates: [f32; 2],
}

impl Stride {
    /// Its layers, made like `like`, after a step and `extra` strides more; and the strides taken.
    #[inline(always)]
    pub fn advance(
        &self,
        phases: &mut [f32; 2],
        extra: f32,
        like: Layer,
        step: &mut Step<'_>,
    ) -> Result<([Layer; 2], f32)> {
        let strides = self.rates[0] * step.seconds + extra;
        let striding = Span::advance(&mut phases[0], strides, Repeat::Loop)?;
        let idling = Span::advance(&mut phases[1], self.rates[1] * step.seconds, Repeat::Loop)?;
        let slow = Layer { clip: self.clips[0], weight: like.weight * (1.0 - self.share), ..like };
        let fast = Layer { clip: self.clips[1], weight: like.weight * self.share, ..like };
        Ok((
            [step.play(slow, if self.idles { &idling } else { &striding }), step.play(fast, &striding)],
            strides,
        ))
    }
}

/// Blends the gaits of the [`Agent`](crate::Agent) beside it by its speed. It does not move the agent.
/// A [`Mixer`](super::Mixer) or an [`Animator`](super::Animator) beside it plays on top of it.
///
/// Past the fastest gait's speed that clip plays faster, and at a negative speed the clips play backwards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Locomotion {
    /// What it plays.
    pub gaits: Gaits,
    /// In the units of the agent's position, a second. A [`Follower`](crate::curves::Follower) or a
    /// [`Steer`](crate::steering::Steer) beside it sets this.
    pub speed: f32,
    pub(crate) phases: [f32; 2],
    /// Whether the GPU has the true phases. It then writes over two layers, which must both be there.
    pub(crate) on_device: bool,
    /// The GPU's phases, and how many seconds old they are.
    pub(crate) report: Option<([f32; 2], f32)>,
    /// The strides that it is behind the GPU.
    lag: f32,
}

impl Locomotion {
    /// Standing still.
    pub const fn new(gaits: Gaits) -> Self {
        Self { gaits, speed: 0.0, phases: [0.0; 2], on_device: false, report: None, lag: 0.0 }
    }

    /// The same, `phase` of the way through its stride and its idle clip.
    #[must_use]
    pub fn with_phase(self, phase: f32) -> Self {
        Self { phases: [phase; 2], ..self }
    }

    /// The same without what it knows of a steered body on a device.
    pub(crate) fn detached(self) -> Self {
        Self { speed: self.speed, phases: self.phases, ..Self::new(self.gaits) }
    }
}

/// The fraction of a phase. Nearly every one is within its lap, and so is spared a call to the maths library.
#[inline(always)]
fn wrap(phase: f32) -> f32 {
    if (0.0..1.0).contains(&phase) { phase } else { phase.rem_euclid(1.0) }
}

impl Controller for Locomotion {
    #[inline(always)]
    fn advance(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        let mut stride = self.gaits.stride(self.speed, step)?;
        if let Some((phases, age)) = self.report.take() {
            let striding = wrap(phases[0] + stride.rates[0] * age);
            let lag = wrap(striding - self.phases[0] + 0.5) - 0.5;
            let jumps = !self.on_device || lag.abs() > 0.15;
            self.phases[0] = if jumps { striding } else { self.phases[0] };
            self.phases[1] = wrap(phases[1] + stride.rates[1] * age);
            self.lag = if jumps { 0.0 } else { lag };
        }
        // Making up a small lag by pace, not by a jump, lets every footstep fire once.
        let most = (stride.rates[0] * step.seconds).abs() / 2.0;
        let extra = self.lag.min(most).max(-most);
        self.lag -= extra;
        if self.on_device {
            stride.share = stride.share.clamp(1e-6, 1.0 - 1e-6);
        }
        let ([slow, fast], _) = stride.advance(&mut self.phases, extra, Layer::new(0, 0.0, 1.0), step)?;
        layers.set_pair(slow, fast);
        Ok(())
    }
}
