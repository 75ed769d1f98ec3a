//! From layers to skinning matrices: sample, blend, forward kinematics and palette, in one pass.

mod any_layers;
pub(crate) mod distance;
pub(crate) mod edit;
mod group;
pub(crate) mod inputs;
pub(crate) mod limb_gauge;
mod mix;
pub(crate) mod palettes;
pub(crate) mod probe;
pub(crate) mod scalar;
mod simd;
pub(crate) mod staged;
mod tile;
mod two_layers;

use rayon::prelude::*;

use self::inputs::{PoseInput, PoseInputs};
pub use self::palettes::Palettes;
use crate::Result;
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::character::rig::Rig;
use crate::character::{Character, MatrixBlock};
use crate::math::stream;
use crate::profile::zone;

/// Agents in one rayon task: enough to hide its cost, few enough to keep all threads busy.
const BATCH: usize = 128;

/// Poses every agent in full detail.
pub fn pose<'a>(
    cpu: Cpu,
    character: &Character,
    agents: impl Into<PoseInputs<'a>>,
    palettes: &mut Palettes,
) -> Result<()> {
    pose_with(pose_batch, cpu, character, agents.into(), palettes)
}

/// The signature of [`pose_batch`].
pub(crate) type BatchKernel = for<'a> fn(Cpu, &Rig<'_>, bool, &mut dyn Iterator<Item = Job<'a>>);

/// [`pose_batch`], or its twin with the stages apart.
pub(crate) fn batch_kernel(staged: bool) -> BatchKernel {
    if staged { staged::pose_batch } else { pose_batch }
}

/// As [`pose`], by `kernel`.
pub(crate) fn pose_with(
    kernel: BatchKernel,
    cpu: Cpu,
    character: &Character,
    agents: PoseInputs<'_>,
    palettes: &mut Palettes,
) -> Result<()> {
    zone!(Pose, "pose");
    let baked = character.baked();
    let stride = baked.palette_stride();
    ensure!(
        palettes.stride == stride && palettes.agents() == agents.layers.len(),
        "the palettes were made for another crowd"
    );
    let streaming = stream::worthwhile(palettes.as_bytes().len());
    let batches = agents.layers.par_chunks(BATCH).zip(palettes.blocks.par_chunks_mut(BATCH * stride));
    // Left to itself, rayon joins batches into a few long tasks, and threads wait for the last.
    batches.with_max_len(1).enumerate().try_for_each(|(batch, (layers, blocks))| {
        layers.iter().try_for_each(|layers| baked.check(layers))?;
        let mut jobs = agents.iter_from(batch * BATCH).zip(blocks.chunks_exact_mut(stride));
        kernel(cpu, &baked.rig(0), streaming, &mut jobs);
        Ok(())
    })
}

/// An agent's input, whose layers were checked, and where its matrices go.
pub(crate) type Job<'a> = (PoseInput<'a>, &'a mut [MatrixBlock]);

/// Poses agents on this thread. An agent's result does not depend on which others are in the batch.
pub(crate) fn pose_batch<'a>(
    cpu: Cpu,
    rig: &Rig<'_>,
    streaming: bool,
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    zone!("pose batch");
    match cpu {
        Cpu::Scalar => scalar::pose(rig, jobs),
        Cpu::Simd(set) => group::SCRATCH.with_borrow_mut(|scratch| {
            stream::scope(streaming, |writer| fearless_simd::dispatch!(set.level(), lanes => simd::pose(lanes, rig, scratch, writer, jobs)));
        }),
    }
}
