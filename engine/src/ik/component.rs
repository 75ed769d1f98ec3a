//! The component that holds an agent's goals.

use super::{Chain, Limb, LookAt, Spring, Turn};
use crate::base::error::ensure;
use crate::navigation::HeightMap;
use crate::pose::edit::Edit;
use crate::pose::probe::{Locals, Probe};
use crate::{Character, Layers, Result, Transform};

/// Changes the pose of the [`Agent`](crate::Agent) beside it, after its layers are blended.
///
/// The goals apply in the order of these fields, each on the result of those before. One of weight zero
/// costs nothing. Together they may make 255 changes: one a goal, or for chains and springs one a joint.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ik {
    /// Fixed turns.
    pub turns: Vec<Turn>,
    /// Look-at goals.
    pub looks: Vec<LookAt>,
    /// Two-bone goals.
    pub limbs: Vec<Limb>,
    /// Long chains, solved on the CPU in each step.
    pub chains: Vec<Chain>,
    /// Follow-through, simulated on the CPU in each step.
    pub springs: Vec<Spring>,
    /// What the last two came to.
    solved: Vec<Edit>,
}

impl Ik {
    /// Appends the edits for an agent that is at `place`, on a ground with these `heights`.
    #[inline]
    pub(crate) fn append_edits(
        &self,
        character: &Character,
        place: &Transform,
        heights: Option<&HeightMap>,
        edits: &mut Vec<Edit>,
    ) -> Result<()> {
        let Some(to_model) = place.inverse() else { return Ok(()) };
        let start = edits.len();
        let mut push = |edit: Edit| edits.extend((edit.weight > 0.0).then_some(edit));
        for turn in &self.turns {
            push(turn.edit(character)?);
        }
        for look in &self.looks {
            push(look.edit(character, &to_model)?);
        }
        for limb in &self.limbs {
            push(limb.over(heights, place.position).edit(character, &to_model)?);
        }
        edits.extend_from_slice(&self.solved);
        let count = edits.len() - start;
        ensure!(count <= Edit::MOST, "its IK makes {count} changes, more than the limit of {}", Edit::MOST);
        Ok(())
    }

    /// Whether [`solve`](Self::solve) has anything to do.
    pub(crate) fn needs_solving(&self) -> bool {
        !(self.chains.is_empty() && self.springs.is_empty() && self.solved.is_empty())
    }

    /// Runs the chains and springs for a step.
    pub(crate) fn solve(
        &mut self,
        character: &Character,
        layers: &Layers,
        place: &Transform,
        heights: Option<&HeightMap>,
        seconds: f32,
    ) -> Result<()> {
        self.solved.clear();
        let Some(to_model) = place.inverse() else { return Ok(()) };
        Locals::with(|locals, edits| {
            self.append_edits(character, place, heights, edits)?;
            let probe = &mut Probe::new(character, layers, edits, locals)?;
            let solved = &mut self.solved;
            self.chains
                .iter_mut()
                .try_for_each(|chain| chain.solve(character, &to_model, seconds, probe, solved))?;
            self.springs
                .iter_mut()
                .try_for_each(|spring| spring.solve(character, place, seconds, probe, solved))
        })
    }
}
