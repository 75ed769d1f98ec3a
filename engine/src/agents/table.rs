//! The agents of one character as flat arrays, with a record of what changed when.

use std::hash::Hasher;
use std::ops::Range;

use rayon::prelude::*;

use super::{Instance, Link};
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

/// What an upload needs to know of an agent's layers without reading them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LayerSummary {
    /// The low bits of the revision at which they last changed.
    revision: u32,
    /// Zero until they have been written.
    pub count: u8,
    /// Whether one has a mask or a mode.
    pub mixed: bool,
}

impl LayerSummary {
    #[inline]
    pub fn changed_since(&self, revision: u64) -> bool {
        self.revision.wrapping_sub(revision as u32).cast_signed() > 0
    }
}

/// The rows of one page, for writing.
pub(crate) struct Page<'a> {
    revision: u64,
    changes: &'a mut Changes,
    instances: &'a mut [Instance],
    layers: &'a mut [Layers],
    summaries: &'a mut [LayerSummary],
    /// Empty unless the table is linked.
    links: &'a mut [Link],
}

impl Page<'_> {
    /// How many agents have had the row.
    #[inline]
    pub fn generation(&self, row: usize) -> u32 {
        self.instances[row].base
    }

    #[inline]
    pub fn write(&mut self, row: usize, instance: Instance, layers: &Layers, link: Link) {
        let relinked = self.set_link(row, link);
        if link.carrier != 0 {
            // The device works out its place, so that is no change to upload.
            self.instances[row].position = instance.position;
            self.instances[row].rotation = instance.rotation;
        }
        self.changes.write(self.revision, &mut self.instances[row], instance);
        if relinked || self.summaries[row].count == 0 || self.layers[row].as_slice() != layers.as_slice() {
            self.layers[row].set(layers);
            self.summaries[row] = LayerSummary {
                revision: self.revision as u32,
                count: layers.as_slice().len() as u8,
                mixed: !layers.is_plain(),
            };
        }
    }

    /// For an agent that is gone or not valid.
    pub fn hide(&mut self, row: usize, generation: u32) {
        self.set_link(row, Link::default());
        self.summaries[row] = LayerSummary::default();
        let hidden = Instance { scale: 0.0, base: generation, ..self.instances[row] };
        self.changes.write(self.revision, &mut self.instances[row], hidden);
    }

    /// Returns whether it changed.
    #[inline]
    fn set_link(&mut self, row: usize, link: Link) -> bool {
        let Some(old) = self.links.get_mut(row).filter(|old| **old != link) else { return false };
        *old = link;
        self.changes.linked = self.revision;
        if link.carrier == 0 {
            // One that is let go needs the CPU's place again.
            self.changes.moved = self.revision;
        }
        true
    }
}

/// Indexed by each agent's slot. A gap has a scale of zero.
#[derive(Debug, Default)]
pub(crate) struct AgentTable {
    pub instances: Vec<Instance>,
    pub layers: Vec<Layers>,
    /// Only the writes through a [`Page`] keep these.
    pub summaries: Vec<LayerSummary>,
    pub pages: Vec<Changes>,
    pub edits: Vec<EditPage>,
    /// Empty unless the GPU steers. The place and the gaits that the table has for a linked agent may be old.
    pub links: Vec<Link>,
    linked: bool,
    pub revision: u64,
    /// The highest generation among the slots that were cut off, which new ones count on from.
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
        fit_column(&mut self.summaries, len);
        self.edits.truncate(self.pages.len());
        self.fit_links();
    }

    /// Starts or stops keeping a link for each agent.
    pub fn set_linked(&mut self, linked: bool) {
        if self.linked && !linked {
            for page in &mut self.pages {
                page.moved = self.revision;
            }
            self.summaries.fill(LayerSummary::default());
        }
        self.linked = linked;
        self.fit_links();
    }

    fn fit_links(&mut self) {
        let len = if self.linked { self.instances.len() } else { 0 };
        if len > self.links.len() {
            // A device may still hold links for these slots.
            self.pages[self.links.len() / PAGE..].iter_mut().for_each(|page| page.linked = self.revision);
        }
        fit_column(&mut self.links, len);
    }

    /// Every page, for writing on all threads.
    pub fn par_pages(&mut self) -> impl IndexedParallelIterator<Item = Page<'_>> {
        let revision = self.revision;
        let unlinked = if self.linked { 0 } else { self.pages.len() };
        let columns = (
            &mut self.pages,
            self.instances.par_chunks_mut(PAGE),
            self.layers.par_chunks_mut(PAGE),
            self.summaries.par_chunks_mut(PAGE),
            self.links.par_chunks_mut(PAGE).chain((0..unlinked).into_par_iter().map(|_| Default::default())),
        );
        columns.into_par_iter().map(move |(changes, instances, layers, summaries, links)| Page {
            revision,
            changes,
            instances,
            layers,
            summaries,
            links,
        })
    }

    /// A page whose first row is this slot's.
    pub fn page_from(&mut self, slot: usize) -> Page<'_> {
        Page {
            revision: self.revision,
            changes: &mut self.pages[slot / PAGE],
            instances: &mut self.instances[slot..=slot],
            layers: &mut self.layers[slot..=slot],
            summaries: &mut self.summaries[slot..=slot],
            links: self.links.get_mut(slot..=slot).unwrap_or_default(),
        }
    }

    pub fn write(&mut self, slot: usize, instance: Instance) {
        self.pages[slot / PAGE].write(self.revision, &mut self.instances[slot], instance);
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
