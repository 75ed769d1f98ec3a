//! A chunk's frame on the CPU paths: cull, seat, pose, and upload just what is drawn.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::Frame;
use crate::anim::edits::Stances;
use crate::anim::pose::BatchKernel;
use crate::anim::skin::{VertexBlock, skin_level};
use crate::anim::{Baked, MAX_LEVELS, Palettes};
use crate::crowd::Instance;
use crate::crowd::classify::{Verdict, classify};
use crate::crowd::pose_rows::PoseRows;
use crate::crowd::rules::Rules;
use crate::crowd::seating::{Seated, Seating, Tally};
use crate::gpu::Context;
use crate::gpu::crowd::matrices::{INTERLEAVE, MatrixRow, base_of, interleave, rows_for};
use crate::gpu::crowd::{List, Pool};
use crate::math::stream;
use crate::path::Cpu;
use crate::profile::zone;
use crate::sim::renderer::SkinIn;
use crate::{Character, Result};

/// Slots in one rayon task. Only some are due, at several levels, and each level pads to whole lanes.
const BATCH: usize = 256;

pub(super) struct CpuDriver {
    pub tally: Tally,
    verdicts: Vec<Verdict>,
    seating: Seating,
    /// By slot. An agent that is not due keeps its matrices here.
    palettes: Palettes,
    /// For each level, the `base` of each seated agent.
    bases: [Vec<u32>; MAX_LEVELS],
    rows: Vec<MatrixRow>,
    skinned: Vec<VertexBlock>,
    list: Vec<Instance>,
    jobs: Vec<[u32; 2]>,
}

impl CpuDriver {
    pub fn new(character: &Character) -> Result<Self> {
        Ok(Self {
            tally: Tally::default(),
            verdicts: Vec::new(),
            seating: Seating::default(),
            palettes: Palettes::new(character, 0)?,
            bases: Default::default(),
            rows: Vec::new(),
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
        rules: &Rules,
        agents: &[Instance],
        stances: Stances<'_>,
    ) -> Result<()> {
        self.verdicts.resize(agents.len(), Verdict::default());
        classify(cpu, rules, agents, &mut self.verdicts);
        self.tally = self.seating.update(rules, agents, &self.verdicts);

        zone!("pose");
        self.palettes.resize(self.seating.due.len())?;
        let (stride, posed) = (self.palettes.stride, self.tally.posed);
        let streaming = stream::worthwhile(self.palettes.as_bytes().len());
        self.palettes.blocks.par_chunks_mut(BATCH * stride).zip(self.seating.due.par_chunks(BATCH)).for_each(
            |(blocks, due)| {
                for level in (0..MAX_LEVELS).filter(|level| posed[*level] > 0) {
                    let mut jobs =
                        due.iter().zip(blocks.chunks_exact_mut(stride)).filter_map(|(due, blocks)| {
                            due.filter(|(_, at)| usize::from(*at) == level)
                                .map(|(agent, _)| (stances.get(agent as usize), blocks))
                        });
                    kernel(cpu, &baked.rig(level), streaming, &mut jobs);
                }
            },
        );
        Ok(())
    }

    /// Uploads the seated agents' matrices, or their skinned vertices, packed level by level.
    pub fn upload_shapes(&mut self, frame: &Frame<'_>, cpu: Cpu, character: &Character, pool: &Pool) {
        zone!("upload shapes");
        let baked = character.baked();
        let (context, skin_in, palettes) = (frame.context, frame.options.skin_in, &self.palettes);
        let levels = || baked.levels[..pool.capacity.levels].iter().zip(&self.seating.seated);
        if skin_in == SkinIn::Cpu {
            self.skinned.resize(
                levels().map(|(level, seated)| seated.len() * level.mesh.blocks()).sum(),
                VertexBlock::zeroed(),
            );
        }
        if skin_in != SkinIn::Cpu {
            let rows = levels().map(|(level, seated)| rows_for(seated.len(), level.matrices)).sum();
            self.rows.resize(rows, MatrixRow::default());
        }
        let mut first_row = 0;
        let mut first_block = 0;
        for (index, (level, seated)) in levels().enumerate() {
            let matrix_base = |agent| (first_row + base_of(agent, level.matrices)) as u32;
            let block_base = |agent| (first_block + agent * level.mesh.blocks()) as u32;
            let rows = rows_for(seated.len(), level.matrices);
            let blocks = seated.len() * level.mesh.blocks();
            self.bases[index].clear();
            if skin_in == SkinIn::Vertex {
                self.bases[index].extend((0..seated.len()).map(matrix_base));
            } else {
                self.bases[index].extend((0..seated.len()).map(block_base));
            }
            if skin_in == SkinIn::Compute {
                self.jobs.clear();
                self.jobs.extend((0..seated.len()).map(|agent| [matrix_base(agent), block_base(agent)]));
                pool.upload_skin_jobs(context, index, &self.jobs);
            }
            let matrices = |seated: &Seated| palettes.padded(seated.slot as usize);
            if skin_in == SkinIn::Cpu {
                let out = &mut self.skinned[first_block..][..blocks];
                skin_level(cpu, character, index, &|agent| matrices(&seated[agent]), out);
            } else if rows > 0 {
                let groups = self.rows[first_row..][..rows].par_chunks_mut(rows_for(1, level.matrices));
                let groups = groups.zip(seated.par_chunks(INTERLEAVE)).with_min_len(BATCH / INTERLEAVE);
                groups.for_each(|(group, agents)| interleave(agents.iter().map(matrices), group));
            }
            first_row += rows;
            first_block += blocks;
        }
        if skin_in == SkinIn::Cpu {
            context.upload(&pool.skinned, 0, &self.skinned);
        } else {
            context.upload(&pool.matrices, 0, &self.rows);
        }
    }

    /// Uploads the impostors and the far agents, each with its rows of the table of poses.
    pub fn upload_unposed(
        &mut self,
        context: &Context,
        rows: &PoseRows,
        agents: &[Instance],
        stances: Stances<'_>,
        pool: &Pool,
        buffer: &wgpu::Buffer,
    ) {
        zone!("upload lists");
        let Seating { impostors, far, .. } = &self.seating;
        let with_rows =
            |agent: usize| Instance { base: rows.find(stances.get(agent).layers), ..agents[agent] };
        let lists =
            [(impostors, pool.first_instance(List::Impostors)), (far, pool.instance_count() - far.len())];
        for (list, first) in lists {
            let list = list.par_iter().with_min_len(16 * BATCH);
            list.map(|agent| with_rows(*agent as usize)).collect_into_vec(&mut self.list);
            context.upload(buffer, (first * size_of::<Instance>()) as u64, &self.list);
        }
        if pool.capacity.far {
            pool.upload_far_count(context, far.len());
        }
    }

    pub fn upload_lists(
        &mut self,
        context: &Context,
        agents: &[Instance],
        pool: &Pool,
        buffer: &wgpu::Buffer,
    ) {
        zone!("upload lists");
        let upload = |list, instances: &[Instance]| {
            context.upload(buffer, (pool.first_instance(list) * size_of::<Instance>()) as u64, instances)
        };
        for (level, (seated, bases)) in self.seating.seated.iter().zip(&self.bases).enumerate() {
            for (list, belongs) in [
                (List::Seen(level), Verdict::seen as fn(Verdict) -> bool),
                (List::Casting(level), Verdict::casts),
            ] {
                let members = seated.iter().zip(bases).filter(|(seated, _)| belongs(seated.verdict));
                self.list.clear();
                self.list.extend(
                    members.map(|(seated, base)| Instance { base: *base, ..agents[seated.agent as usize] }),
                );
                upload(list, &self.list);
            }
        }
    }
}
