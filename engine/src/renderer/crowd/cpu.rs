//! A chunk's frame on the CPU paths: cull, pose, and upload just what is drawn.

use rayon::prelude::*;

use crate::agents::Instance;
use crate::base::path::Cpu;
use crate::character::{Baked, MAX_LEVELS};
use crate::gpu::Context;
use crate::gpu::crowd::matrices::{INTERLEAVE, MatrixRow, base_of, interleave, rows_for};
use crate::gpu::crowd::{List, PosePool};
use crate::math::stream;
use crate::math::wide::Row;
use crate::pose::inputs::PoseInputs;
use crate::pose::{BatchKernel, Palettes};
use crate::profile::zone;
use crate::renderer::SkinIn;
use crate::renderer::frame::Frame;
use crate::skin::skin_level;
use crate::visibility::cull::{Visibility, classify};
use crate::visibility::pose_rows::PoseRows;
use crate::visibility::pose_slots::{CullCounts, PoseSlots, SlottedAgent};
use crate::visibility::rules::CullRules;
use crate::{Character, Result};

/// Slots in one rayon task. Only some are due, at several levels, and each level pads to whole lanes.
const BATCH: usize = 256;

pub(super) struct CpuPoser {
    pub counts: CullCounts,
    visibilities: Vec<Visibility>,
    slots: PoseSlots,
    /// By slot. An agent that is not due keeps its matrices here.
    palettes: Palettes,
    /// For each level, the `base` of each agent that has a slot.
    bases: [Vec<u32>; MAX_LEVELS],
    skinned: Vec<Row>,
    list: Vec<Instance>,
    jobs: Vec<[u32; 2]>,
}

impl CpuPoser {
    pub fn new(character: &Character) -> Result<Self> {
        Ok(Self {
            counts: CullCounts::default(),
            visibilities: Vec::new(),
            slots: PoseSlots::default(),
            palettes: Palettes::new(character, 0)?,
            bases: Default::default(),
            skinned: Vec::new(),
            list: Vec::new(),
            jobs: Vec::new(),
        })
    }

    pub fn pose(
        &mut self,
        kernel: BatchKernel,
        cpu: Cpu,
        baked: &Baked,
        rules: &CullRules,
        agents: &[Instance],
        inputs: PoseInputs<'_>,
    ) -> Result<()> {
        self.visibilities.resize(agents.len(), Visibility::default());
        classify(cpu, rules, agents, &mut self.visibilities);
        self.counts = self.slots.update(rules, agents, &self.visibilities);

        zone!(Pose, "pose");
        self.palettes.resize(self.slots.due.len())?;
        let stride = self.palettes.stride;
        let posed = self.counts.posed;
        let streaming = stream::worthwhile(self.palettes.as_bytes().len());
        self.palettes.blocks.par_chunks_mut(BATCH * stride).zip(self.slots.due.par_chunks(BATCH)).for_each(
            |(blocks, due)| {
                for level in (0..MAX_LEVELS).filter(|level| posed[*level] > 0) {
                    let mut jobs =
                        due.iter().zip(blocks.chunks_exact_mut(stride)).filter_map(|(due, blocks)| {
                            due.filter(|(_, at)| usize::from(*at) == level)
                                .map(|(agent, _)| (inputs.get(agent as usize), blocks))
                        });
                    kernel(cpu, &baked.rig(level), streaming, &mut jobs);
                }
            },
        );
        Ok(())
    }

    /// Uploads the matrices of the agents that have slots, or their skinned vertices, packed level by level.
    pub fn upload_shapes(&mut self, frame: &Frame<'_>, cpu: Cpu, character: &Character, pool: &PosePool) {
        zone!(Upload, "upload shapes");
        let baked = character.baked();
        let context = frame.context;
        let skin_in = frame.options.skin_in;
        let palettes = &self.palettes;
        let levels = || baked.levels[..pool.capacity.levels].iter().zip(&self.slots.slotted);
        let format = pool.capacity.vertex_format;
        if skin_in == SkinIn::Cpu {
            let blocks: usize = levels().map(|(level, slotted)| slotted.len() * level.mesh.blocks()).sum();
            self.skinned.resize(blocks * format.rows(), Row::default());
        }
        let mut first_row = 0;
        let mut first_block = 0;
        for (index, (level, slotted)) in levels().enumerate() {
            let matrix_base = |agent| (first_row + base_of(agent, level.matrices)) as u32;
            let block_base = |agent| (first_block + agent * level.mesh.blocks()) as u32;
            let rows = rows_for(slotted.len(), level.matrices);
            let blocks = slotted.len() * level.mesh.blocks();
            self.bases[index].clear();
            if skin_in == SkinIn::Vertex {
                self.bases[index].extend((0..slotted.len()).map(matrix_base));
            } else {
                self.bases[index].extend((0..slotted.len()).map(block_base));
            }
            if skin_in == SkinIn::Compute {
                self.jobs.clear();
                self.jobs.extend((0..slotted.len()).map(|agent| [matrix_base(agent), block_base(agent)]));
                pool.upload_skin_jobs(context, index, &self.jobs);
            }
            let matrices = |slotted: &SlottedAgent| palettes.padded(slotted.slot as usize);
            if skin_in == SkinIn::Cpu {
                let out = &mut self.skinned[first_block * format.rows()..][..blocks * format.rows()];
                skin_level(cpu, character, index, &|agent| matrices(&slotted[agent]), format, out);
            } else {
                let offset = (first_row * size_of::<MatrixRow>()) as u64;
                let rows_each = 3 * level.matrices;
                context.upload_each(&pool.matrices, offset, rows / INTERLEAVE, |index| {
                    let group = &slotted[index / rows_each * INTERLEAVE..];
                    interleave(group.iter().map(matrices), index % rows_each)
                });
            }
            first_row += rows;
            first_block += blocks;
        }
        if skin_in == SkinIn::Cpu {
            context.upload(&pool.skinned, 0, &self.skinned);
        }
    }

    /// Uploads the impostors and the far agents, each with its rows of the table of poses.
    pub fn upload_unposed(
        &mut self,
        context: &Context,
        rows: &PoseRows,
        agents: &[Instance],
        inputs: PoseInputs<'_>,
        pool: &PosePool,
        buffer: &wgpu::Buffer,
    ) {
        zone!(Upload, "upload lists");
        let PoseSlots { impostors, far, .. } = &self.slots;
        let with_rows =
            |agent: usize| Instance { base: rows.find(inputs.get(agent).layers), ..agents[agent] };
        let lists =
            [(impostors, pool.first_instance(List::Impostors)), (far, pool.instance_count() - far.len())];
        for (list, first) in lists {
            let offset = (first * size_of::<Instance>()) as u64;
            context.upload_each(buffer, offset, list.len(), |index| with_rows(list[index] as usize));
        }
        if pool.capacity.far {
            pool.upload_far_count(context, far.len());
        }
    }

    pub fn upload_lists(
        &mut self,
        context: &Context,
        agents: &[Instance],
        pool: &PosePool,
        buffer: &wgpu::Buffer,
    ) {
        zone!(Upload, "upload lists");
        let upload = |list, instances: &[Instance]| {
            context.upload(buffer, (pool.first_instance(list) * size_of::<Instance>()) as u64, instances)
        };
        for (level, (slotted, bases)) in self.slots.slotted.iter().zip(&self.bases).enumerate() {
            for (list, belongs) in [
                (List::Seen(level), Visibility::seen as fn(Visibility) -> bool),
                (List::Casting(level), Visibility::casts),
            ] {
                let members = slotted.iter().zip(bases).filter(|(slotted, _)| belongs(slotted.visibility));
                self.list.clear();
                self.list.extend(
                    members.map(|(slotted, base)| Instance { base: *base, ..agents[slotted.agent as usize] }),
                );
                upload(list, &self.list);
            }
        }
    }
}
