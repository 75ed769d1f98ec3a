//! Agents' layers and edits on the device, and their upload from the CPU.

use rayon::prelude::*;
use wgpu::BufferUsages;

use crate::agents::table::{PAGE, runs};
use crate::character::Layers;
use crate::character::layers::LayerRecord;
use crate::gpu::Context;
use crate::pose::edit::Edit;
use crate::pose::inputs::{PoseInput, PoseInputs};
use crate::profile::zone;
use crate::{Error, Result};

/// The most layers that the kernel with a thread for each agent blends.
pub(super) const BY_AGENT_LAYERS: usize = 4;

/// Whether that kernel can pose an agent.
pub(super) fn suits_by_agent(input: PoseInput<'_>) -> bool {
    input.layers.is_plain() && input.layers.as_slice().len() <= BY_AGENT_LAYERS && input.edits.is_empty()
}

/// What the pose kernels read of some agents. `pose.wgsl` gives the layouts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LayerBuffers {
    pub layers: wgpu::Buffer,
    pub edits: wgpu::Buffer,
    /// The records in one plane of `layers`.
    pub plane: usize,
    /// False only if every agent [suits](suits_by_agent) the kernel with a thread for each agent.
    pub general: bool,
}

/// Fills [`LayerBuffers`] from the CPU, whole.
pub(crate) struct LayerUpload {
    pub buffers: LayerBuffers,
    records: Vec<LayerRecord>,
    edits: Vec<Edit>,
    /// For each page, the most layers that one of its agents has, and whether all of them are plain.
    pages: Vec<(usize, bool)>,
}

impl LayerUpload {
    pub fn new(context: &Context, agents: usize) -> Self {
        let storage = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::STORAGE);
        let buffers = LayerBuffers {
            layers: storage("layers", 3 * agents * size_of::<LayerRecord>()),
            edits: storage("edits", size_of::<Edit>()),
            plane: agents,
            general: false,
        };
        Self { buffers, records: Vec::new(), edits: Vec::new(), pages: Vec::new() }
    }

    /// Whether the last upload had any edit.
    pub(super) fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Whether the buffer has room for so many layers of each agent.
    pub(super) fn holds(&self, depth: usize) -> bool {
        ((1 + depth) * self.buffers.plane * size_of::<LayerRecord>()) as u64 <= self.buffers.layers.size()
    }

    /// Sends twelve bytes a layer, and the edits. A page sends only the planes that one of its agents uses.
    pub fn upload(&mut self, context: &Context, agents: PoseInputs<'_>) -> Result<()> {
        zone!(Upload, "upload layers");
        let survey = |page: &[Layers]| {
            page.iter().fold((0, true), |(depth, plain), layers| {
                (layers.as_slice().len().max(depth), plain && layers.is_plain())
            })
        };
        agents.layers.par_chunks(PAGE).map(survey).collect_into_vec(&mut self.pages);
        let depth = self.pages.iter().map(|(depth, _)| *depth).max().unwrap_or(0);
        let plane_bytes = self.buffers.plane * size_of::<LayerRecord>();
        context.grow(&mut self.buffers.layers, "layers", (1 + depth) * plane_bytes);
        self.upload_edits(context, agents)?;
        let mixed = self.pages.iter().any(|(_, plain)| !plain);
        self.buffers.general = mixed || depth > BY_AGENT_LAYERS || !self.edits.is_empty();

        for index in 0..depth {
            for run in runs(self.pages.iter().map(|(depth, _)| *depth > index), agents.layers.len()) {
                let start = (1 + index) * plane_bytes + run.start * size_of::<LayerRecord>();
                context.upload_each(&self.buffers.layers, start as u64, run.len(), |nth| {
                    let input = agents.get(run.start + nth);
                    LayerRecord::new(input.layers, index, !input.edits.is_empty())
                });
            }
        }
        Ok(())
    }

    /// The first plane of the layers says where each agent's edits are.
    fn upload_edits(&mut self, context: &Context, agents: PoseInputs<'_>) -> Result<()> {
        self.edits.clear();
        if !agents.may_have_edits() {
            return Ok(());
        }
        self.records.clear();
        self.records.extend(agents.iter_from(0).map(|input| {
            let clip = (self.edits.len() as u32) << 8 | input.edits.len() as u32;
            self.edits.extend_from_slice(input.edits);
            LayerRecord { clip, ..Default::default() }
        }));
        check_edits_fit(context, self.edits.len())?;
        context.grow(&mut self.buffers.edits, "edits", size_of_val(&*self.edits));
        context.upload(&self.buffers.edits, 0, &self.edits);
        context.upload(&self.buffers.layers, 0, &self.records);
        Ok(())
    }
}

/// Refuses more edits than one buffer holds, or than a layer record can address. Returns how many fit.
pub(crate) fn check_edits_fit(context: &Context, edits: usize) -> Result<usize> {
    let fits = context.most::<Edit>().min(1 << 24);
    Error::check_fit("IK goals", "one GPU buffer", edits as u64, fits as u64)?;
    Ok(fits)
}

#[cfg(test)]
mod tests {
    use throng_shaders::POSE;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant, wgsl_float};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(POSE, LayerRecord { clip, time, weight });
        assert_layout!(POSE, Edit { joints, kind, aim, weight, rotation, axis, cosine, usual, sine });
        let words = [
            ("MIXED", LayerRecord::MIXED),
            ("EDITED", LayerRecord::EDITED),
            ("MOST_LAYERS", Layers::MAX as u32),
            ("BY_AGENT_LAYERS", BY_AGENT_LAYERS as u32),
            ("BLEND", crate::LayerMode::Blend as u32),
            ("COVER", crate::LayerMode::Cover as u32),
            ("ADD", crate::LayerMode::Add as u32),
            ("TURN", Edit::TURN),
            ("LOOK", Edit::LOOK),
            ("LIMB_AND_TIP", Edit::LIMB_AND_TIP),
        ];
        words.into_iter().for_each(|(name, value)| assert_eq!(wgsl_constant(POSE, name), value, "{name}"));
        let floats = [
            ("LEAST_LEVEL", Edit::LEAST_LEVEL),
            ("BEHIND", Edit::BEHIND),
            ("NUDGE", Edit::NUDGE),
            ("POLE_GRIP", Edit::POLE_GRIP),
            ("TINY", Edit::TINY),
            ("LEAST_WEIGHT", Layers::LEAST_WEIGHT),
        ];
        floats.into_iter().for_each(|(name, value)| assert_eq!(wgsl_float(POSE, name), value, "{name}"));
    }
}
