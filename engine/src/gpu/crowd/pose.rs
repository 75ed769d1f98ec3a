//! Runs `pose.wgsl` on one pool.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::rig::POSE_THREADS;
use super::{Pool, RigBuffers};
use crate::anim::edits::{Edit, Stance, Stances};
use crate::anim::{Baked, Layers, Level, SkinMatrix};
use crate::crowd::roster::{PAGE, runs};
use crate::gpu::{Context, Groups, Kernel};
use crate::profile::zone;
use crate::{Error, Result};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PoseLevel {
    level: u32,
    first_job: u32,
    agents_per_group: u32,
    joints: u32,
    first_binding: u32,
    matrices: u32,
    stride: u32,
    plane: u32,
    blocks_per_clip: u32,
    timelines: u32,
    keys: u32,
    cells: u32,
    masks: u32,
    mask_count: u32,
    padding: [u32; 2],
}

/// `pose.wgsl` says what the bits of `clip` are.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct LayerRecord {
    clip: u32,
    time: f32,
    weight: f32,
}

impl LayerRecord {
    const MIXED: u32 = 1 << 22;
    const EDITED: u32 = 1 << 23;

    fn new(stance: Stance<'_>, index: usize) -> Self {
        let layers = stance.layers.as_slice();
        let Some(layer) = layers.get(index) else { return Self::default() };
        let mixed = if stance.layers.is_plain() { 0 } else { Self::MIXED };
        let edited = if stance.edits.is_empty() { 0 } else { Self::EDITED };
        let own = u32::from(layer.clip) | (layer.mode as u32) << 20 | u32::from(layer.mask.0) << 24;
        Self {
            clip: own | (layers.len() as u32) << 16 | mixed | edited,
            time: layer.time,
            weight: layer.weight,
        }
    }
}

pub(crate) struct PosePass {
    kernels: Vec<[Kernel; 2]>,
    /// By level.
    uniforms: Vec<wgpu::Buffer>,
    /// In the order of their bindings, which follow the uniform's.
    buffers: [wgpu::Buffer; 8],
    /// By level.
    bind_groups: Vec<wgpu::BindGroup>,
    plane: usize,
    /// Whether an agent of the last upload has a mask, a mode or an edit.
    general: bool,
    records: Vec<LayerRecord>,
    edits: Vec<Edit>,
    /// For each page, the most layers that one of its agents has, and whether all of them are plain.
    pages: Vec<(usize, bool)>,
}

impl PosePass {
    /// The places in `buffers` of the two that grow with what agents use.
    const LAYERS: usize = 3;
    const EDITS: usize = 4;

    pub fn new(context: &Context, baked: &Baked, rig: &RigBuffers, pool: &Pool) -> Self {
        let plane = pool.capacity.agents;
        let storage = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::STORAGE);
        let [timelines, keys, cells, masks] = rig.table_starts;
        let uniform = |(index, level): (usize, &Level)| {
            let earlier: usize = baked.levels[..index].iter().map(|level| level.bindings.len()).sum();
            let uniform = PoseLevel {
                level: index as u32,
                first_job: pool.first_pose_job(index) as u32,
                agents_per_group: Self::agents_per_group(level),
                joints: level.joints as u32,
                first_binding: (baked.joints.len() + earlier) as u32,
                matrices: level.matrices as u32,
                stride: baked.palette_matrices() as u32,
                plane: plane as u32,
                blocks_per_clip: (baked.clips.rotation_blocks + baked.clips.vector_blocks) as u32,
                timelines,
                keys,
                cells,
                masks,
                mask_count: baked.mask_names.len() as u32 + 1,
                padding: [0; 2],
            };
            context.buffer_with("pose level", &[uniform], BufferUsages::UNIFORM)
        };
        let [joints, tables, values] = rig.buffers.clone();
        let mut pass = Self {
            kernels: rig.kernels.clone(),
            uniforms: baked.levels[..pool.capacity.levels].iter().enumerate().map(uniform).collect(),
            buffers: [
                joints,
                tables,
                values,
                storage("layers", 3 * plane * size_of::<LayerRecord>()),
                storage("edits", size_of::<Edit>()),
                pool.jobs.clone(),
                pool.matrices.clone(),
                storage("spilled joints", pool.capacity.slots * rig.spilled * size_of::<SkinMatrix>()),
            ],
            bind_groups: Vec::new(),
            plane,
            general: false,
            records: Vec::new(),
            edits: Vec::new(),
            pages: Vec::new(),
        };
        pass.bind(context);
        pass
    }

    fn bind(&mut self, context: &Context) {
        let bind = |uniform| {
            self.kernels[0][0].bind(context, &Vec::from_iter([uniform].into_iter().chain(&self.buffers)))
        };
        self.bind_groups = self.uniforms.iter().map(bind).collect();
    }

    /// Replaces a buffer that is smaller than `bytes`. Its contents are sent anew in every frame.
    fn grow(&mut self, context: &Context, buffer: usize, label: &str, bytes: usize) {
        if self.buffers[buffer].size() < bytes as u64 {
            let roomy = (bytes as u64 * 5 / 4).min(context.binding_bytes() / 256 * 256);
            self.buffers[buffer] = context.buffer(label, roomy, BufferUsages::STORAGE);
            self.bind(context);
        }
    }

    /// The buffer of layers, and the records in a plane of it.
    pub fn layers(&self) -> (&wgpu::Buffer, usize) {
        (&self.buffers[Self::LAYERS], self.plane)
    }

    pub fn agents_per_group(level: &Level) -> u32 {
        (POSE_THREADS / level.joints.max(level.matrices).clamp(1, POSE_THREADS)) as u32
    }

    /// Sends twelve bytes a layer, and the edits. A page sends only the planes that one of its agents uses.
    pub fn upload(&mut self, context: &Context, agents: Stances<'_>) -> Result<()> {
        zone!("upload layers");
        let survey = |page: &[Layers]| {
            page.iter().fold((0, true), |(depth, plain), layers| {
                (layers.as_slice().len().max(depth), plain && layers.is_plain())
            })
        };
        agents.layers.par_chunks(PAGE).map(survey).collect_into_vec(&mut self.pages);
        let depth = self.pages.iter().map(|(depth, _)| *depth).max().unwrap_or(0);
        let plane_bytes = self.plane * size_of::<LayerRecord>();
        self.grow(context, Self::LAYERS, "layers", (1 + depth) * plane_bytes);
        self.upload_edits(context, agents)?;
        self.general = !self.edits.is_empty() || self.pages.iter().any(|(_, plain)| !plain);

        for index in 0..depth {
            for run in runs(self.pages.iter().map(|(depth, _)| *depth > index), agents.layers.len()) {
                let start = (1 + index) * plane_bytes + run.start * size_of::<LayerRecord>();
                let records = run
                    .into_par_iter()
                    .with_min_len(PAGE)
                    .map(|agent| LayerRecord::new(agents.get(agent), index));
                records.collect_into_vec(&mut self.records);
                context.upload(&self.buffers[Self::LAYERS], start as u64, &self.records);
            }
        }
        Ok(())
    }

    /// The first plane of the layers says where each agent's edits are.
    fn upload_edits(&mut self, context: &Context, agents: Stances<'_>) -> Result<()> {
        self.edits.clear();
        if !agents.may_have_edits() {
            return Ok(());
        }
        self.records.clear();
        self.records.extend(agents.iter_from(0).map(|stance| {
            let clip = (self.edits.len() as u32) << 8 | stance.edits.len() as u32;
            self.edits.extend_from_slice(stance.edits);
            LayerRecord { clip, ..Default::default() }
        }));
        let fits = (context.binding_bytes() / 256 * 256 / size_of::<Edit>() as u64).min(1 << 24);
        Error::check_fit("IK goals", "one GPU buffer", self.edits.len() as u64, fits)?;
        self.grow(context, Self::EDITS, "edits", size_of_val(&*self.edits));
        context.upload(&self.buffers[Self::EDITS], 0, &self.edits);
        context.upload(&self.buffers[Self::LAYERS], 0, &self.records);
        Ok(())
    }

    /// `step` counts among [`RigBuffers::passes`].
    pub fn dispatch(
        &self,
        context: &Context,
        pass: &mut wgpu::ComputePass<'_>,
        step: usize,
        level: usize,
        groups: Groups<'_>,
    ) {
        self.kernels[step][usize::from(self.general)].dispatch(
            context,
            pass,
            &self.bind_groups[level],
            groups,
        );
    }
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
            ("COVER", crate::LayerMode::Cover as u32),
            ("ADD", crate::LayerMode::Add as u32),
            ("TURN", Edit::TURN),
            ("LOOK", Edit::LOOK),
            ("LIMB_AND_TIP", Edit::LIMB_AND_TIP),
        ];
        words.into_iter().for_each(|(name, value)| assert_eq!(wgsl_constant(POSE, name), value, "{name}"));
        let floats = [
            ("BEHIND", Edit::BEHIND),
            ("NUDGE", Edit::NUDGE),
            ("POLE_GRIP", Edit::POLE_GRIP),
            ("TINY", Edit::TINY),
            ("LEAST_WEIGHT", Layers::LEAST_WEIGHT),
        ];
        floats.into_iter().for_each(|(name, value)| assert_eq!(wgsl_float(POSE, name), value, "{name}"));
        assert_layout!(
            POSE,
            PoseLevel {
                level,
                first_job,
                agents_per_group,
                joints,
                first_binding,
                matrices,
                stride,
                plane,
                blocks_per_clip,
                timelines,
                keys,
                cells,
                masks,
                mask_count,
                padding
            }
        );
    }
}
