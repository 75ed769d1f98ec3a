//! The agents of one character as flat arrays, with a record of what changed when.

use std::hash::Hasher;
use std::ops::Range;

use super::Instance;
use crate::Layers;
use crate::base::slots::fit_column;
use crate::pose::inputs::{EditPage, PoseInputs};

/// Agents whose changes are noted, and whose records are uploaded, together.
pub(crate) const PAGE: usize = EditPage::AGENTS;

/// The revisions at which some agent of a page last changed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    /// Its position or rotation.
    pub moved: u64,
    /// Anything else of its instance.
    pub restyled: u64,
    /// Its link.
    pub linked: u64,
    /// How many of the page [are faded](Instance::is_faded) now.
    pub faded: u32,
}

impl Changes {
    /// Overwrites an instance of this page.
    #[inline]
    pub fn write(&mut self, revision: u64, old: &mut Instance, new: Instance) {
        if (old.position, old.rotation) != (new.position, new.rotation) {
            self.moved = revision;
        }
        if (old.scale, old.tint, old.base) != (new.scale, new.tint, new.base) {
            self.restyled = revision;
            self.faded = self.faded + u32::from(new.is_faded()) - u32::from(old.is_faded());
        }
        *old = new;
    }
}

/// Which steered body on the GPU carries an agent, and where the agent is against that.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    /// One more than the body's slot, or zero for none; plus [`WALKS`](Self::WALKS).
    pub carrier: u32,
    pub position: [f32; 3],
    pub rotation: [i16; 4],
}

impl Link {
    /// The body's gaits are the agent's.
    pub const WALKS: u32 = 1 << 31;
}

/// Indexed by each agent's stable number. A gap has a scale of zero.
#[derive(Debug, Default)]
pub(crate) struct AgentTable {
    pub instances: Vec<Instance>,
    pub layers: Vec<Layers>,
    pub pages: Vec<Changes>,
    pub edits: Vec<EditPage>,
    /// Empty unless the GPU steers.
    pub links: Vec<Link>,
    pub revision: u64,
    /// The highest generation among the places that were cut off, which new ones count on from.
    generation: u32,
}

impl AgentTable {
    /// Adds gaps, or cuts them off.
    pub fn resize(&mut self, len: usize) {
        if len == self.instances.len() {
            return;
        }
        self.generation = self.instances.iter().skip(len).map(|gap| gap.base).fold(self.generation, u32::max);
        let gap = Instance { base: self.generation, ..Instance::default() };
        self.instances.resize(len, gap);
        fit_column(&mut self.instances, len);
        fit_column(&mut self.layers, len);
        fit_column(&mut self.pages, len.div_ceil(PAGE));
        self.edits.truncate(self.pages.len());
    }

    pub fn write(&mut self, place: usize, instance: Instance) {
        self.pages[place / PAGE].write(self.revision, &mut self.instances[place], instance);
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        hasher.write(bytemuck::cast_slice(&self.instances));
        for layer in self.layers.iter().flat_map(|layers| layers.as_slice()) {
            hasher.write(bytemuck::bytes_of(&[
                u32::from(layer.clip) | u32::from(layer.mask.0) << 16 | (layer.mode as u32) << 24,
                layer.time.to_bits(),
                layer.weight.to_bits(),
            ]));
        }
        self.edits.iter().for_each(|page| hasher.write(bytemuck::cast_slice(&page.edits)));
    }

    pub fn pose_inputs(&self) -> PoseInputs<'_> {
        PoseInputs::new(&self.layers, &self.edits)
    }

    /// For each page of a chunk. A chunk need not start on a page, so each of its own can lie in two of these.
    pub fn page_changes(&self, agents: Range<usize>) -> impl Iterator<Item = Changes> {
        agents.clone().step_by(PAGE).map(move |start| self.changes(start..(start + PAGE).min(agents.end)))
    }

    /// The latest changes among some agents.
    fn changes(&self, agents: Range<usize>) -> Changes {
        let latest = |a: Changes, b: &Changes| Changes {
            moved: a.moved.max(b.moved),
            restyled: a.restyled.max(b.restyled),
            linked: a.linked.max(b.linked),
            faded: a.faded + b.faded,
        };
        self.pages[agents.start / PAGE..agents.end.div_ceil(PAGE)].iter().fold(Changes::default(), latest)
    }
}

/// The stretches of `agents` agents that lie in consecutive chosen pages.
pub(crate) fn runs(chosen: impl Iterator<Item = bool>, agents: usize) -> impl Iterator<Item = Range<usize>> {
    let mut pages = chosen.enumerate();
    std::iter::from_fn(move || {
        let (first, _) = pages.find(|(_, chosen)| *chosen)?;
        Some(first * PAGE..pages.find(|(_, chosen)| !chosen).map_or(agents, |(end, _)| end * PAGE))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_pages_make_one_run() {
        let found: Vec<_> = runs([true, true, false, false, true].into_iter(), 4 * PAGE + 5).collect();
        assert_eq!(found, [0..2 * PAGE, 4 * PAGE..4 * PAGE + 5]);
    }
}
