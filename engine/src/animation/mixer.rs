//! Channels of motions that fade into one another.

use glam::Vec2;

use super::Motion;
use super::motion::Kind;
use super::step::{Controller, Step};
use crate::base::error::ensure;
use crate::curves::{Easing, Repeat};
use crate::{Layer, LayerMode, Layers, Mask, Result};

/// How one motion gives way to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fade {
    /// Zero is a cut.
    pub seconds: f32,
    /// How the new motion's weight rises.
    pub easing: Easing,
    /// Whether the new motion starts at the old one's phase, so that two gaits begin in step.
    pub keep_phase: bool,
}

impl Fade {
    /// No fade at all.
    pub const CUT: Self = Self::new(0.0);

    /// A [smooth](Easing::Smooth) fade.
    pub const fn new(seconds: f32) -> Self {
        Self { seconds, easing: Easing::Smooth, keep_phase: false }
    }

    /// The same with another easing.
    #[must_use]
    pub const fn with_easing(self, easing: Easing) -> Self {
        Self { easing, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!((0.0..f32::INFINITY).contains(&self.seconds), "a fade cannot take {} seconds", self.seconds);
        Ok(())
    }
}

/// A motion that is playing.
#[derive(Clone, Debug)]
pub(super) struct Voice {
    pub motion: Motion,
    /// The state that it plays for, if any.
    pub state: usize,
    pub phases: [f32; 2],
    /// Its weight when the last fade began.
    pub start: f32,
}

/// One motion at a time, and those that it is fading in over.
#[derive(Clone, Debug)]
pub struct Channel {
    /// How its layers join the others.
    pub mode: LayerMode,
    /// Which joints they reach.
    pub mask: Mask,
    /// Multiplies their weights. One at first.
    pub weight: f32,
    /// The point in a blend space, or in x the speed for gaits.
    pub parameters: Vec2,
    /// Never empty. The last is the current one.
    pub(super) voices: Vec<Voice>,
    pub(super) fade: Fade,
    pub(super) elapsed: f32,
    pub(super) passes: f32,
}

impl Channel {
    /// A voice lighter than this is dropped.
    pub(super) const SILENT: f32 = 1e-5;
    /// Past this the lightest voice is dropped, so that restarting a motion in every frame costs no more and more.
    pub(super) const MOST_VOICES: usize = 2 * Layers::MAX;

    /// A channel that plays `motion` from its start.
    pub fn new(mode: LayerMode, mask: Mask, motion: Motion) -> Self {
        let voice = Voice { phases: [motion.first_phase(); 2], motion, state: 0, start: 1.0 };
        Self {
            mode,
            mask,
            weight: 1.0,
            parameters: Vec2::ZERO,
            voices: vec![voice],
            fade: Fade::CUT,
            elapsed: 0.0,
            passes: 0.0,
        }
    }

    /// Fades to `motion` from whatever shows now, even in the middle of another fade.
    ///
    /// A repeating motion that still shows goes on from where it is, so asking for one in every frame is
    /// harmless. One that plays [once](Repeat::Once) starts again.
    pub fn play(&mut self, motion: Motion, fade: Fade) {
        self.play_for(0, motion, fade);
    }

    /// How many passes through its clips the current motion has made since it was asked for. One that
    /// plays once has finished at 1.
    pub fn passes(&self) -> f32 {
        self.passes
    }

    pub(super) fn play_for(&mut self, state: usize, motion: Motion, fade: Fade) {
        let goes_on =
            |voice: &Voice| motion.repeat != Repeat::Once && voice.state == state && voice.motion == motion;
        let found = self.voices.iter().position(goes_on);
        let last = self.voices.len() - 1;
        if found == Some(last) {
            return;
        }
        let progress = self.progress();
        for (index, voice) in self.voices.iter_mut().enumerate() {
            voice.start = voice.start * (1.0 - progress) + if index == last { progress } else { 0.0 };
        }
        let phases = if fade.keep_phase { self.voices[last].phases } else { [motion.first_phase(); 2] };
        let voice =
            found.map_or(Voice { motion, state, phases, start: 0.0 }, |index| self.voices.remove(index));
        self.voices.retain(|voice| voice.start > Self::SILENT);
        if self.voices.len() >= Self::MOST_VOICES {
            let lightest =
                (0..self.voices.len()).min_by(|a, b| self.voices[*a].start.total_cmp(&self.voices[*b].start));
            self.voices.remove(lightest.unwrap_or(0));
        }
        self.voices.push(voice);
        self.fade = fade;
        self.elapsed = 0.0;
        self.passes = 0.0;
    }

    /// Whether it plays nothing, and no fade is left to change that.
    pub(super) fn is_silent(&self) -> bool {
        matches!(&self.voices[..], [voice] if voice.motion.kind == Kind::Nothing) && self.progress() >= 1.0
    }

    fn progress(&self) -> f32 {
        if self.elapsed < self.fade.seconds {
            self.fade.easing.apply(self.elapsed / self.fade.seconds)
        } else {
            1.0
        }
    }

    /// `at` gives the point for a state's voice.
    pub(super) fn advance(
        &mut self,
        step: &mut Step<'_>,
        at: impl Fn(usize) -> Vec2,
        list: &mut LayerList,
    ) -> Result<()> {
        self.fade.check()?;
        let most = if self.mode == LayerMode::Blend { f32::MAX } else { 1.0 };
        ensure!((0.0..=most).contains(&self.weight), "a channel has the weight {}", self.weight);
        self.elapsed += step.seconds;
        let progress = self.progress();
        if progress >= 1.0 {
            self.voices.drain(..self.voices.len() - 1);
        }
        let last = self.voices.len() - 1;
        for (index, voice) in self.voices.iter_mut().enumerate() {
            let share = voice.start * (1.0 - progress) + if index == last { progress } else { 0.0 };
            let like =
                Layer::new(0, 0.0, self.weight * share.min(1.0)).with_mask(self.mask).with_mode(self.mode);
            let passes =
                voice
                    .motion
                    .advance(at(voice.state), &mut voice.phases, like, step, &mut |layer| list.push(layer))?;
            self.passes += if index == last { passes } else { 0.0 };
        }
        Ok(())
    }
}

/// The heaviest layers of those pushed, in the order pushed.
pub(super) struct LayerList {
    layers: [Layer; Layers::MAX + 1],
    len: usize,
    /// The weight of the heaviest layer that was left out.
    floor: f32,
    /// How many of the first layers are gaits, which always stay.
    gaits: usize,
}

impl LayerList {
    /// Starts with the gaits among `layers`, if there are any.
    pub fn new(step: &Step<'_>, layers: &Layers) -> Self {
        let mut list =
            Self { layers: [Layer::new(0, 0.0, 0.0); Layers::MAX + 1], len: 0, floor: 0.0, gaits: 0 };
        layers.as_slice().iter().take(if step.walks { 2 } else { 0 }).for_each(|layer| list.push(*layer));
        Self { gaits: list.len, ..list }
    }

    fn push(&mut self, layer: Layer) {
        self.layers[self.len] = layer;
        self.len += usize::from(layer.weight > 0.0);
        if self.len > Layers::MAX {
            let blended = self.layers.iter().filter(|layer| layer.mode == LayerMode::Blend).count();
            let spare = (self.gaits..self.len)
                .filter(|index| blended > 1 || self.layers[*index].mode != LayerMode::Blend);
            let lightest = spare.min_by(|a, b| self.layers[*a].weight.total_cmp(&self.layers[*b].weight));
            self.layers[lightest.unwrap_or(0)..].rotate_left(1);
            self.floor = self.floor.max(self.layers[Layers::MAX].weight);
            self.len -= 1;
        }
    }

    pub fn finish(mut self, layers: &mut Layers) -> Result<()> {
        if self.len == self.gaits && self.gaits > 0 {
            // Nothing plays over the gaits, which are the layers already.
            return Ok(());
        }
        // Lowering all by what was left out brings a layer to nothing just as it loses its place, so nothing pops.
        for layer in &mut self.layers[self.gaits..self.len] {
            layer.weight = (layer.weight - self.floor).max(Layers::LEAST_WEIGHT);
        }
        layers.set(&Layers::new(&self.layers[..self.len])?);
        Ok(())
    }
}

/// Plays channels of motions on the [`Agent`](crate::Agent) beside it. If they come to more than eight
/// layers, the lightest fade out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mixer {
    /// At any time a blended one must play something, unless a [`Locomotion`](super::Locomotion) lies under them.
    pub channels: Vec<Channel>,
}

impl Mixer {
    /// One channel, which plays `motion` on the whole body.
    pub fn new(motion: Motion) -> Self {
        Self { channels: vec![Channel::new(LayerMode::Blend, Mask::ALL, motion)] }
    }
}

impl Controller for Mixer {
    fn advance(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        let mut list = LayerList::new(step, layers);
        for channel in &mut self.channels {
            let at = channel.parameters;
            channel.advance(step, |_| at, &mut list)?;
        }
        list.finish(layers)
    }
}
