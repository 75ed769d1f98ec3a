//! Keeps a chunk's layers on the device equal to its table's, by sending only those that changed.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::layers::BY_AGENT_LAYERS;
use super::{LayerBuffers, LayerUpload};
use crate::Result;
use crate::agents::table::{AgentTable, LayerSummary, PAGE};
use crate::character::layers::LayerRecord;
use crate::gpu::Binding::{Read, Write};
use crate::gpu::{Context, Groups, Kernel, Submission};
use crate::profile::{Stage, zone};

const CHANGE_THREADS: u32 = 64;

/// A record, and its index in the buffer of layers. The first of a list has their number in its place.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct LayerChange {
    index: u32,
    record: LayerRecord,
}

/// What the summaries of some agents say.
#[derive(Clone, Copy, Default)]
struct Survey {
    /// The layers of those that changed.
    changed: usize,
    /// The layers of all.
    layers: usize,
    /// The most layers that one has.
    depth: usize,
    mixed: bool,
}

impl Survey {
    fn of(summary: &LayerSummary, revision: u64) -> Self {
        let layers = usize::from(summary.count);
        let changed = if summary.changed_since(revision) { layers } else { 0 };
        Self { changed, layers, depth: layers, mixed: summary.mixed }
    }

    fn and(self, other: Self) -> Self {
        Self {
            changed: self.changed + other.changed,
            layers: self.layers + other.layers,
            depth: self.depth.max(other.depth),
            mixed: self.mixed | other.mixed,
        }
    }
}

pub(crate) struct LayerChanges {
    whole: LayerUpload,
    /// The table's revision that the device is known to have.
    confirmed: Option<u64>,
    /// The revision that `changes` lead to, until they are recorded.
    listed: Option<u64>,
    /// The same after that, until it is known that the encoder was submitted.
    recorded: Option<(u64, Submission)>,
    changes: Vec<LayerChange>,
    list: wgpu::Buffer,
    /// Compiled when it is first needed.
    kernel: Option<Kernel>,
}

impl LayerChanges {
    pub fn new(context: &Context, agents: usize) -> Self {
        Self {
            whole: LayerUpload::new(context, agents),
            confirmed: None,
            listed: None,
            recorded: None,
            changes: Vec::new(),
            list: context.storage("changed layers", 0),
            kernel: None,
        }
    }

    pub fn buffers(&self) -> &LayerBuffers {
        &self.whole.buffers
    }

    /// Sends what has changed among `agents`, or all if that is about as much. [`record`](Self::record) must follow.
    pub fn upload(
        &mut self,
        context: &Context,
        table: &AgentTable,
        agents: std::ops::Range<usize>,
    ) -> Result<()> {
        zone!(Upload, "upload layers");
        if let Some((revision, mut submission)) = self.recorded.take()
            && !submission.dropped()
        {
            self.confirmed = Some(revision);
        }
        self.listed = None;
        let inputs = table.pose_inputs().slice(agents.clone());
        let summaries = &table.summaries[agents];
        // Edits are sent whole, and every record says whether its agent has any.
        let confirmed = self.confirmed.filter(|_| !inputs.may_have_edits() && !self.whole.has_edits());
        let surveyed = confirmed.map(|revision| {
            let of_page = |page: &[LayerSummary]| {
                page.iter().map(|summary| Survey::of(summary, revision)).fold(Survey::default(), Survey::and)
            };
            (revision, summaries.par_chunks(PAGE).map(of_page).reduce(Survey::default, Survey::and))
        });
        let few = |(_, survey): &(u64, Survey)| {
            2 * survey.changed <= survey.layers && self.whole.holds(survey.depth)
        };
        let Some((revision, survey)) = surveyed.filter(few) else {
            self.whole.upload(context, inputs)?;
            self.confirmed = Some(table.revision);
            return Ok(());
        };
        self.whole.buffers.general = survey.mixed || survey.depth > BY_AGENT_LAYERS;
        if survey.changed == 0 {
            self.confirmed = Some(table.revision);
            return Ok(());
        }

        let plane = self.whole.buffers.plane;
        let pages = summaries.par_chunks(PAGE).enumerate().flat_map_iter(|(page, summaries)| {
            let changed =
                (page * PAGE..).zip(summaries).filter(|(_, summary)| summary.changed_since(revision));
            changed.flat_map(move |(agent, summary)| {
                (0..usize::from(summary.count)).map(move |layer| LayerChange {
                    index: ((1 + layer) * plane + agent) as u32,
                    record: LayerRecord::new(&inputs.layers[agent], layer, false),
                })
            })
        });
        self.changes.clear();
        self.changes.push(LayerChange { index: survey.changed as u32, ..Default::default() });
        self.changes.par_extend(pages);
        context.grow(&mut self.list, "changed layers", size_of_val(&*self.changes));
        context.upload(&self.list, 0, &self.changes);
        self.kernel.get_or_insert_with(|| {
            Kernel::new(context, throng_shaders::LAYER_CHANGES, "scatter", &[Read, Write], &[])
        });
        self.listed = Some(table.revision);
        Ok(())
    }

    /// Puts the changes in their places. It precedes every pass that reads the layers.
    pub fn record(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        let Some((revision, kernel)) = self.listed.take().zip(self.kernel.as_ref()) else { return };
        let bound = kernel.bind(context, &[&self.list, &self.whole.buffers.layers]);
        let groups = Groups::Count((self.changes.len() as u32).div_ceil(CHANGE_THREADS));
        context.compute_pass(encoder, Stage::Upload, "changed layers", |pass| {
            kernel.dispatch(context, pass, &bound, groups)
        });
        self.recorded = Some((revision, Submission::new(encoder)));
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::LAYER_CHANGES;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(LAYER_CHANGES, LayerChange { index, record });
        assert_eq!(wgsl_constant(LAYER_CHANGES, "CHANGE_THREADS"), CHANGE_THREADS);
    }
}
