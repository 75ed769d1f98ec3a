//! Runs `pose.wgsl` on one pool.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::rig::POSE_THREADS;
use super::{Pool, RigBuffers};
use crate::anim::{Baked, Layers, Level, SkinMatrix};
use crate::crowd::roster::{PAGE, runs};
use crate::gpu::{Context, Groups, Kernel};
use crate::profile::zone;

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
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct LayerRecord {
    clip: u32,
    time: f32,
    weight: f32,
}

pub(crate) struct PosePass {
    kernels: Vec<Kernel>,
    layers: wgpu::Buffer,
    plane: usize,
    /// By level.
    bind_groups: Vec<wgpu::BindGroup>,
    records: Vec<LayerRecord>,
    /// For each page, the most layers that one of its agents has.
    depths: Vec<usize>,
}

impl PosePass {
    pub fn new(context: &Context, baked: &Baked, rig: &RigBuffers, pool: &Pool) -> Self {
        let plane = pool.capacity.agents;
        let layers = context.buffer(
            "layers",
            (Layers::MAX * plane * size_of::<LayerRecord>()) as u64,
            BufferUsages::STORAGE,
        );
        let spilled = pool.capacity.slots * rig.spilled * size_of::<SkinMatrix>();
        let spill = context.buffer("spilled joints", spilled as u64, BufferUsages::STORAGE);
        let [timelines, keys, cells] = rig.table_starts;
        let [joints, bindings, tables, values] = &rig.buffers;
        let bind = |(index, level): (usize, &Level)| {
            let uniform = PoseLevel {
                level: index as u32,
                first_job: pool.first_pose_job(index) as u32,
                agents_per_group: Self::agents_per_group(level),
                joints: level.joints as u32,
                first_binding: baked.levels[..index].iter().map(|level| level.bindings.len() as u32).sum(),
                matrices: level.matrices as u32,
                stride: baked.palette_matrices() as u32,
                plane: plane as u32,
                blocks_per_clip: (baked.clips.rotation_blocks + baked.clips.vector_blocks) as u32,
                timelines,
                keys,
                cells,
            };
            let uniform = context.buffer_with("pose level", &[uniform], BufferUsages::UNIFORM);
            rig.kernels[0].bind(
                context,
                &[&uniform, joints, bindings, tables, values, &layers, &pool.jobs, &pool.matrices, &spill],
            )
        };
        let bind_groups = baked.levels[..pool.capacity.levels].iter().enumerate().map(bind).collect();
        Self {
            kernels: rig.kernels.clone(),
            layers,
            plane,
            bind_groups,
            records: Vec::new(),
            depths: Vec::new(),
        }
    }

    pub fn agents_per_group(level: &Level) -> u32 {
        (POSE_THREADS / level.joints.max(level.matrices).clamp(1, POSE_THREADS)) as u32
    }

    /// Sends twelve bytes a layer. A page sends only the planes that one of its agents uses.
    pub fn upload(&mut self, context: &Context, agents: &[Layers]) {
        zone!("upload layers");
        let depth = |page: &[Layers]| page.iter().map(|layers| layers.as_slice().len()).max().unwrap_or(0);
        agents.par_chunks(PAGE).map(depth).collect_into_vec(&mut self.depths);
        for plane in 0..Layers::MAX {
            let record = |layers: &Layers| {
                let layers = layers.as_slice();
                let pack = |layer: &crate::Layer| LayerRecord {
                    clip: u32::from(layer.clip) | (layers.len() as u32) << 16,
                    time: layer.time,
                    weight: layer.weight,
                };
                layers.get(plane).map(pack).unwrap_or_default()
            };
            let pages = self.depths.iter().map(|depth| *depth > plane);
            for run in runs(pages, agents.len()) {
                agents[run.clone()]
                    .par_iter()
                    .with_min_len(PAGE)
                    .map(record)
                    .collect_into_vec(&mut self.records);
                context.upload(
                    &self.layers,
                    ((plane * self.plane + run.start) * size_of::<LayerRecord>()) as u64,
                    &self.records,
                );
            }
        }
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
        self.kernels[step].dispatch(context, pass, &self.bind_groups[level], groups);
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::POSE;

    use super::*;
    use crate::gpu::layout_check::assert_layout;

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(POSE, LayerRecord { clip, time, weight });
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
                cells
            }
        );
    }
}
