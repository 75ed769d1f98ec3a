//! What the pose kernels read of each agent: its layers, and a side table of edits.

use std::ops::Range;

use super::edit::Edit;
use crate::character::Layers;

/// The edits of [`AGENTS`](Self::AGENTS) consecutive agents.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditPage {
    /// Where each agent's edits end, up to the last agent that has any.
    ends: Vec<u32>,
    pub edits: Vec<Edit>,
}

impl EditPage {
    pub const AGENTS: usize = 1024;

    pub fn clear(&mut self) {
        self.ends.clear();
        self.edits.clear();
    }

    /// Gives an agent the edits that `fill` appends, or none if it fails. Agents come in rising order.
    pub fn append<E>(
        &mut self,
        agent: usize,
        fill: impl FnOnce(&mut Vec<Edit>) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = self.edits.len();
        fill(&mut self.edits).inspect_err(|_| self.edits.truncate(start))?;
        self.ends.resize(agent % Self::AGENTS, start as u32);
        self.ends.push(self.edits.len() as u32);
        Ok(())
    }

    #[inline]
    fn of(&self, agent: usize) -> &[Edit] {
        let Some(end) = self.ends.get(agent) else { return &[] };
        &self.edits[agent.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..*end as usize]
    }
}

/// All that shapes one agent's pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoseInput<'a> {
    pub layers: &'a Layers,
    pub edits: &'a [Edit],
}

/// The same for many agents. Plain layers convert to it.
#[derive(Clone, Copy, Debug)]
pub struct PoseInputs<'a> {
    pub(crate) layers: &'a [Layers],
    /// May end early.
    pages: &'a [EditPage],
    /// The number in `pages` of the first agent.
    first: usize,
}

impl<'a> PoseInputs<'a> {
    pub(crate) fn new(layers: &'a [Layers], pages: &'a [EditPage]) -> Self {
        Self { layers, pages, first: 0 }
    }

    /// Some of the agents.
    #[must_use]
    pub fn slice(self, agents: Range<usize>) -> Self {
        Self { first: self.first + agents.start, layers: &self.layers[agents], ..self }
    }

    /// The same edits over other layers, of as many agents.
    pub(crate) fn with_layers(self, layers: &'a [Layers]) -> Self {
        Self { layers, ..self }
    }

    #[inline]
    pub(crate) fn get(self, agent: usize) -> PoseInput<'a> {
        let number = self.first + agent;
        let page = self.pages.get(number / EditPage::AGENTS);
        PoseInput {
            layers: &self.layers[agent],
            edits: page.map_or(&[], |page| page.of(number % EditPage::AGENTS)),
        }
    }

    /// From agent `first` on.
    #[inline]
    pub(crate) fn iter_from(self, first: usize) -> impl Iterator<Item = PoseInput<'a>> {
        (first..self.layers.len()).map(move |agent| self.get(agent))
    }

    /// False only if no agent has an edit.
    pub(crate) fn may_have_edits(self) -> bool {
        self.pages.iter().any(|page| !page.edits.is_empty())
    }
}

impl<'a, T: AsRef<[Layers]> + ?Sized> From<&'a T> for PoseInputs<'a> {
    fn from(layers: &'a T) -> Self {
        Self::new(layers.as_ref(), &[])
    }
}
