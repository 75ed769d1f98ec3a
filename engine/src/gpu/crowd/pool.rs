//! The buffers of one chunk of a crowd. Each is one binding, so no shader knows about chunks.

use rayon::prelude::*;
use wgpu::BufferUsages;

use super::RigBuffers;
use super::matrices::{INTERLEAVE, MatrixRow, deinterleave, rows_for};
use crate::Result;
use crate::agents::Instance;
use crate::character::{Baked, SkinMatrix};
use crate::gpu::Context;
use crate::skin::VertexFormat;
use crate::visibility::rules::Capacity;

/// `jobs.wgsl` explains these.
pub(super) const FAR_HEADER: usize = 7;
pub(super) const BY_JOINT_HEADER: usize = 8;
pub(super) const JOB_HEADER: usize = 16;

/// The most agents in a chunk, which one row of workgroups culls.
const MOST_AGENTS: usize = 1 << 20;

/// With levels of detail, the most agents that are meshes at once, and the bytes of their skinned vertices.
const MOST_SLOTS: usize = 1 << 17;
const MOST_VERTEX_BYTES: usize = 256 << 20;

/// What a pool may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PoolLimits {
    /// The bytes of one buffer.
    pub binding: usize,
    /// With levels of detail, the bytes of matrices; without, every agent needs its own.
    pub matrix_budget: Option<usize>,
    /// Whether skinned vertices are stored.
    pub skinned: bool,
    /// Whether posing keeps local poses between its stages.
    pub staged: bool,
}

impl PoolLimits {
    /// A pool for `agents` agents, or for as many as a chunk can have.
    pub fn capacity(self, baked: &Baked, vertex_format: VertexFormat, agents: usize) -> Capacity {
        let slot_bytes = baked.palette_matrices() * size_of::<SkinMatrix>();
        let spilled = RigBuffers::spilled_joints(baked, self.staged) * size_of::<SkinMatrix>();
        let levels = if self.matrix_budget.is_some() { baked.levels.len() } else { 1 };
        let groups = (self.binding / (INTERLEAVE * slot_bytes)).saturating_sub(levels - 1);
        let bound_slots = (groups * INTERLEAVE).min(self.binding / spilled.max(1));
        let blocks = baked.levels[..levels].iter().map(|level| level.mesh.blocks()).fold(1, usize::max);
        let blocks_in = |bytes: usize| (bytes / vertex_format.block_bytes()).max(blocks);
        // The lists of instances are the largest of the per-agent buffers: these leave a quarter of a binding to
        // each of the three kinds for meshes, and to the one for all other agents.
        let agents = agents.min(MOST_AGENTS).min(self.binding / (4 * size_of::<Instance>())).max(1);
        let listed = self.binding / (4 * levels * size_of::<Instance>());

        let (agents, slots, most_blocks) = match self.matrix_budget {
            Some(budget) => (
                agents,
                (budget / slot_bytes).min(bound_slots).min(MOST_SLOTS).min(listed).clamp(1, agents),
                blocks_in(self.binding.min(MOST_VERTEX_BYTES)),
            ),
            None => {
                let skinnable = if self.skinned { blocks_in(self.binding) / blocks } else { agents };
                let agents = agents.min(bound_slots).min(skinnable).max(1);
                (agents, agents, usize::MAX)
            }
        };
        // The budget counts in rounded-up units; the slack keeps that from turning away an agent that fits.
        let wanted = slots * blocks + if self.matrix_budget.is_some() { slots * blocks / 1000 } else { 0 };
        Capacity {
            agents,
            slots,
            vertex_blocks: if self.skinned { wanted.min(most_blocks) } else { 0 },
            vertex_format,
            levels,
            impostors: self.matrix_budget.is_some(),
            far: false,
        }
    }
}

/// One list of instances.
#[derive(Clone, Copy, Debug)]
pub(crate) enum List {
    /// A level's agents that the camera sees.
    Seen(usize),
    /// A level's agents that cast a shadow.
    Casting(usize),
    /// A level's agents that only the late phase of culling finds seen.
    LateSeen(usize),
    /// All of [`Seen`](Self::Seen) if the late phase adds a shadow, and otherwise none.
    Redrawn(usize),
    Impostors,
}

pub(crate) struct PosePool {
    pub capacity: Capacity,
    pub matrices: wgpu::Buffer,
    pub skinned: wgpu::Buffer,
    pub jobs: wgpu::Buffer,
}

impl PosePool {
    pub fn new(context: &Context, baked: &Baked, capacity: Capacity) -> Self {
        let buffer = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::STORAGE);
        // The CPU paths start each level at a new group of slots.
        let rows = rows_for(capacity.slots + (capacity.levels - 1) * INTERLEAVE, baked.palette_matrices());
        Self {
            capacity,
            matrices: buffer("matrices", rows * size_of::<MatrixRow>()),
            skinned: buffer(
                "skinned vertices",
                capacity.vertex_blocks * capacity.vertex_format.block_bytes(),
            ),
            jobs: buffer("jobs", (JOB_HEADER + 2 * capacity.levels * capacity.slots) * size_of::<[u32; 2]>()),
        }
    }

    /// What drawing reads: the skinned vertices if they are stored, else the matrices.
    pub fn shapes(&self) -> &wgpu::Buffer {
        if self.capacity.vertex_blocks > 0 { &self.skinned } else { &self.matrices }
    }

    /// A buffer for all of this pool's lists of instances.
    pub fn instance_buffer(&self, context: &Context) -> wgpu::Buffer {
        context.buffer(
            "instances",
            (self.instance_count() * size_of::<Instance>()) as u64,
            BufferUsages::STORAGE | BufferUsages::VERTEX,
        )
    }

    /// The entries of that buffer. The far agents are listed from its last one down.
    pub fn instance_count(&self) -> usize {
        self.first_instance(List::Impostors) + if self.capacity.impostors { self.capacity.agents } else { 0 }
    }

    pub fn upload_far_count(&self, context: &Context, count: usize) {
        self.upload_words(context, FAR_HEADER, 0, &[count as u32]);
    }

    pub fn first_instance(&self, list: List) -> usize {
        let Capacity { slots, levels, .. } = self.capacity;
        slots
            * match list {
                List::Seen(level) | List::Redrawn(level) => level,
                List::Casting(level) => levels + level,
                List::LateSeen(level) => 2 * levels + level,
                List::Impostors => 3 * levels,
            }
    }

    pub(super) fn first_pose_job(&self, level: usize) -> usize {
        JOB_HEADER + level * self.capacity.slots
    }

    pub(super) fn first_skin_job(&self, level: usize) -> usize {
        self.first_pose_job(self.capacity.levels + level)
    }

    /// Lists the first level's agents to pose from the CPU. Each has the slot of its own number.
    pub(super) fn upload_pose_jobs(&self, context: &Context, by_agent: &[u32], by_joint: &[u32]) {
        let job = |agent: &u32| [*agent; 2];
        self.upload_words(context, 0, 0, &[by_agent.len() as u32]);
        self.upload_words(context, BY_JOINT_HEADER, 0, &[by_joint.len() as u32]);
        let from_start: Vec<u32> = by_agent.iter().flat_map(job).collect();
        self.upload_words(context, self.first_pose_job(0), 0, &from_start);
        let from_end: Vec<u32> = by_joint.iter().rev().flat_map(job).collect();
        self.upload_words(context, self.first_pose_job(1) - by_joint.len(), 0, &from_end);
    }

    /// Lists a level's agents to skin from the CPU: the base of each one's matrices, and its first block.
    pub fn upload_skin_jobs(&self, context: &Context, level: usize, jobs: &[[u32; 2]]) {
        self.upload_words(context, level, 1, &[jobs.len() as u32]);
        self.upload_words(context, self.first_skin_job(level), 0, jobs.as_flattened());
    }

    fn upload_words(&self, context: &Context, entry: usize, word: usize, words: &[u32]) {
        context.upload(&self.jobs, ((2 * entry + word) * size_of::<u32>()) as u64, words);
    }

    /// Waits for the submitted work, and copies back the matrices of the first slots. `out` has `stride` for each.
    pub fn read_matrices(&self, context: &Context, stride: usize, out: &mut [SkinMatrix]) -> Result<()> {
        let group_bytes = rows_for(1, stride) * size_of::<MatrixRow>();
        let bytes = rows_for(out.len() / stride, stride) * size_of::<MatrixRow>();
        context.read_pieces(&self.matrices, bytes, group_bytes, |start, piece| {
            let out = out[start / size_of::<SkinMatrix>()..].par_chunks_mut(INTERLEAVE * stride);
            piece.par_chunks(group_bytes).zip(out).for_each(|(group, agents)| {
                deinterleave(bytemuck::cast_slice(group), stride, agents);
            });
        })
    }
}
