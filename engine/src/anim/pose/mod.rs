//! From layers to skinning matrices: sample, blend, forward kinematics and palette, in one pass.

pub(crate) mod scalar;
mod simd;
pub(crate) mod staged;

use rayon::prelude::*;

use super::rig::Rig;
use super::{Character, Layers, MatrixBlock, Palettes};
use crate::Result;
use crate::error::ensure;
use crate::math::stream;
use crate::path::Cpu;
use crate::profile::zone;

/// Agents in one rayon task: enough to hide its cost, few enough to keep all threads busy.
const BATCH: usize = 128;

/// Poses one agent for each of `layers`, in full detail.
pub fn pose(cpu: Cpu, character: &Character, layers: &[Layers], palettes: &mut Palettes) -> Result<()> {
    pose_with(pose_batch, cpu, character, layers, palettes)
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
    layers: &[Layers],
    palettes: &mut Palettes,
) -> Result<()> {
    zone!("pose");
    let baked = character.baked();
    let stride = baked.palette_stride();
    ensure!(
        palettes.stride == stride && palettes.agents() == layers.len(),
        "the palettes were made for another crowd"
    );
    let streaming = stream::worthwhile(palettes.as_bytes().len());
    let batches = layers.par_chunks(BATCH).zip(palettes.blocks.par_chunks_mut(BATCH * stride));
    batches.try_for_each(|(layers, blocks)| {
        layers.iter().try_for_each(|layers| layers.check(baked.clip_infos.len()))?;
        kernel(cpu, &baked.rig(0), streaming, &mut layers.iter().zip(blocks.chunks_exact_mut(stride)));
        Ok(())
    })
}

/// An agent's layers, whose clips exist, and where its matrices go.
pub(crate) type Job<'a> = (&'a Layers, &'a mut [MatrixBlock]);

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
        Cpu::Simd(set) => simd::SCRATCH.with_borrow_mut(|scratch| {
            stream::scope(streaming, |writer| fearless_simd::dispatch!(set.level(), lanes => simd::pose(lanes, rig, scratch, writer, jobs)));
        }),
    }
}
