//! What a controller is given in a step.

use super::span::Span;
use super::{Events, RootMotion};
use crate::base::error::ensure;
use crate::{ClipInfo, Layer, Layers, Result};

pub(crate) trait Controller: hecs::Component {
    /// Moves on by a step. If that fails, `layers` stay as they were.
    fn advance(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()>;
}

pub(crate) struct Step<'a> {
    pub clips: &'a [ClipInfo],
    pub seconds: f32,
    /// Of the agent's own transform.
    pub scale: f32,
    /// Whether a [`Locomotion`](super::Locomotion) has just set the agent's layers.
    pub walks: bool,
    /// Seeds an animator that has no seed of its own.
    pub identity: u32,
    /// Whether the agent is steered, and at its goal.
    pub arrived: bool,
    /// Whether a strike has reached it in this step. `None` for an agent that is no resident.
    pub struck: Option<bool>,
    pub events: Option<&'a mut Events>,
    pub root: Option<&'a mut RootMotion>,
}

impl Step<'_> {
    #[inline(always)]
    pub(super) fn duration(&self, clip: u16) -> Result<f32> {
        let count = self.clips.len();
        ensure!(
            usize::from(clip) < count,
            "a controller names clip {clip}, but the character has {count} clips"
        );
        Ok(self.clips[usize::from(clip)].duration)
    }

    /// `layer` at the end of `span`. Tells whoever listens that it played. Its clip exists.
    #[inline(always)]
    pub(super) fn play(&mut self, layer: Layer, span: &Span) -> Layer {
        let clip = &self.clips[usize::from(layer.clip)];
        if layer.weight > 0.0 {
            if let Some(events) = &mut self.events {
                events.hear(clip, &layer, span);
            }
            if let Some(root) = &mut self.root {
                root.hear(clip, &layer, span);
            }
        }
        Layer { time: span.end * clip.duration, ..layer }
    }
}
