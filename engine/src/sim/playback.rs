//! The controller that loops one clip, or two in step.

use hecs::World;
use rayon::prelude::*;

use super::Agent;
use super::herd::Herd;
use crate::error::ensure;
use crate::profile::zone;
use crate::{ClipInfo, Layer, Layers, Result};

/// Agents in one rayon task.
const BATCH: usize = 4096;

/// Loops a blend of two clips on the [`Agent`] beside it.
///
/// The clips share one phase and take the weighted mean of their durations over a loop, so that a
/// long walk and a short run keep their feet in step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// Indices into [`Character::clips`](crate::Character::clips).
    pub clips: [u16; 2],
    /// The second clip's share, from 0 to 1.
    pub blend: f32,
    /// How far through the loop it is, from 0 to 1.
    pub phase: f32,
    /// One is the clips' own pace; less than zero plays backwards.
    pub rate: f32,
}

impl Playback {
    /// Loops one clip from its start.
    pub const fn new(clip: u16) -> Self {
        Self::blend(clip, clip, 0.0)
    }

    /// Loops two clips from their start; `blend` is the share of `second`.
    pub const fn blend(first: u16, second: u16, blend: f32) -> Self {
        Self { clips: [first, second], blend, phase: 0.0, rate: 1.0 }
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

    #[inline]
    fn advance(&mut self, clips: &[ClipInfo], seconds: f32) -> Result<Layers> {
        let Self { clips: [first, second], blend, phase, rate } = *self;
        ensure!(
            usize::from(first.max(second)) < clips.len(),
            "a playback names clip {}, but the character has {} clips",
            first.max(second),
            clips.len()
        );
        ensure!((0.0..=1.0).contains(&blend), "a playback's blend is {blend}, not between 0 and 1");
        let durations = [first, second].map(|clip| clips[usize::from(clip)].duration);
        let period = durations[0] * (1.0 - blend) + durations[1] * blend;
        let loops = phase + if period > 0.0 { rate * seconds / period } else { 0.0 };
        ensure!(loops.is_finite(), "a playback has the phase {phase} and the rate {rate}");
        // The test spares nearly every agent a call to `floor`, which baseline x86-64 has no instruction for.
        self.phase = if (0.0..1.0).contains(&loops) { loops } else { loops - loops.floor() };
        Ok(Layers::pair(
            Layer::new(first, self.phase * durations[0], 1.0 - blend),
            Layer::new(second, self.phase * durations[1], blend),
        ))
    }
}

/// Advances every playback that is valid, and reports one that is not.
pub(super) fn advance_all(world: &World, herds: &[Herd], seconds: f32) -> Result<()> {
    zone!("control");
    let mut outcome = Ok(());
    for archetype in world.archetypes() {
        let (Some(mut agents), Some(mut playbacks)) =
            (archetype.get::<&mut Agent>(), archetype.get::<&mut Playback>())
        else {
            continue;
        };
        let batches = agents
            .par_chunks_mut(BATCH)
            .zip(playbacks.par_chunks_mut(BATCH))
            .zip(archetype.ids().par_chunks(BATCH));
        let batch = |((agents, playbacks), ids): ((&mut [Agent], &mut [Playback]), &[u32])| {
            zone!("control batch");
            let mut outcome = Ok(());
            for ((agent, playback), id) in agents.iter_mut().zip(playbacks).zip(ids) {
                let Some(herd) = herds.get(agent.character.0 as usize) else { continue };
                match playback.advance(herd.character.clips(), seconds) {
                    Ok(layers) => agent.layers = layers,
                    Err(error) => outcome = outcome.and(Err(super::herd::blame(*id, &error))),
                }
            }
            outcome
        };
        outcome = outcome.and(batches.map(batch).reduce(|| Ok(()), Result::and));
    }
    outcome
}
