//! Posing with its stages apart, so that each can be timed. The answers are the fused kernels', to rounding.
//!
//! Between stages an agent's *local pose* goes through memory: the rows of its rotation blocks, then
//! those of its vector blocks, with a track in each lane.

mod scalar;
mod simd;

use rayon::prelude::*;

use super::inputs::PoseInputs;
use super::{BATCH, Job, Palettes, palettes};
use crate::Result;
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::character::rig::Rig;
use crate::character::{Character, Layers};
use crate::math::stream;
use crate::math::wide::Row;
use crate::profile::zone;

/// A stage of posing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PoseStage {
    /// From each layer's clip and time to a local pose.
    Sample,
    /// From those to one local pose.
    Blend,
    /// From that, through the hierarchy, to skinning matrices.
    Fk,
}

impl PoseStage {
    /// In the order that they run.
    pub const ALL: [Self; 3] = [Self::Sample, Self::Blend, Self::Fk];

    /// The name of its zone, pass and workload.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sample => "sample",
            Self::Blend => "blend",
            Self::Fk => "fk",
        }
    }
}

/// The rows of a local pose. Never zero, so that slices can be cut by it.
fn pose_rows(rig: &Rig<'_>) -> usize {
    (4 * rig.rotation_blocks() + 3 * rig.vector_blocks()).max(1)
}

/// A local pose's blocks.
#[inline(always)]
fn split<'a>(rig: &Rig<'_>, pose: &'a [Row]) -> (&'a [[Row; 4]], &'a [[Row; 3]]) {
    let (rotations, vectors) = pose.split_at(4 * rig.rotation_blocks());
    (rotations.as_chunks().0, vectors.as_chunks().0)
}

#[inline(always)]
fn split_mut<'a>(rig: &Rig<'_>, pose: &'a mut [Row]) -> (&'a mut [[Row; 4]], &'a mut [[Row; 3]]) {
    let (rotations, vectors) = pose.split_at_mut(4 * rig.rotation_blocks());
    (rotations.as_chunks_mut().0, vectors.as_chunks_mut().0)
}

/// `sampled` has room for `depth` poses an agent.
fn sample(cpu: Cpu, rig: &Rig<'_>, agents: &[Layers], depth: usize, sampled: &mut [Row]) {
    let rows = pose_rows(rig);
    let agents = agents.iter().zip(sampled.chunks_exact_mut(depth * rows));
    let jobs = agents.flat_map(|(layers, poses)| layers.as_slice().iter().zip(poses.chunks_exact_mut(rows)));
    match cpu.level() {
        None => jobs.for_each(|(layer, pose)| scalar::sample(rig, layer, pose)),
        Some(level) => fearless_simd::dispatch!(level, lanes => simd::sample(lanes, rig, jobs)),
    }
}

fn blend(cpu: Cpu, rig: &Rig<'_>, agents: &[Layers], depth: usize, sampled: &[Row], blended: &mut [Row]) {
    let rows = pose_rows(rig);
    let jobs = agents.iter().zip(sampled.chunks_exact(depth * rows)).zip(blended.chunks_exact_mut(rows));
    match cpu.level() {
        None => jobs.for_each(|((layers, poses), out)| scalar::blend(rig, layers, poses, out)),
        Some(level) => fearless_simd::dispatch!(level, lanes => simd::blend(lanes, rig, jobs)),
    }
}

fn fk<'a>(
    cpu: Cpu,
    rig: &Rig<'_>,
    streaming: bool,
    blended: &[Row],
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    let mut poses = blended.chunks_exact(pose_rows(rig));
    match cpu.level() {
        None => scalar::fk(rig, poses.zip(jobs)),
        Some(level) => super::group::SCRATCH.with_borrow_mut(|scratch| {
            stream::scope(streaming, |writer| {
                fearless_simd::dispatch!(level, lanes => simd::fk(lanes, rig, scratch, writer, &mut poses, jobs));
            });
        }),
    }
}

/// As [`pose_batch`](super::pose_batch), with a zone for each stage.
pub(super) fn pose_batch<'a>(
    cpu: Cpu,
    rig: &Rig<'_>,
    streaming: bool,
    jobs: &mut dyn Iterator<Item = Job<'a>>,
) {
    thread_local! {
        static POSES: std::cell::RefCell<Vec<Row>> = const { std::cell::RefCell::new(Vec::new()) };
    }
    let jobs: Vec<Job<'a>> = jobs.collect();
    let agents: Vec<Layers> = jobs.iter().map(|(input, _)| *input.layers).collect();
    let Some(depth) = agents.iter().map(|layers| layers.as_slice().len()).max() else { return };
    let plane = agents.len() * pose_rows(rig);
    POSES.with_borrow_mut(|poses| {
        poses.resize(poses.len().max((depth + 1) * plane), Row::default());
        let (blended, sampled) = poses.split_at_mut(plane);
        {
            zone!(Pose, "sample");
            sample(cpu, rig, &agents, depth, sampled);
        }
        {
            zone!(Pose, "blend");
            blend(cpu, rig, &agents, depth, sampled, blended);
        }
        zone!(Pose, "fk");
        fk(cpu, rig, streaming, blended, &mut jobs.into_iter());
    });
}

/// What lies between the stages for a whole crowd, in full detail.
#[derive(Clone, Debug)]
pub struct LocalPoses {
    character: Character,
    /// The most layers of an agent.
    depth: usize,
    sampled: Vec<Row>,
    blended: Vec<Row>,
}

impl LocalPoses {
    /// Room for `agents` agents of up to `layers` layers.
    pub fn new(character: &Character, agents: usize, layers: usize) -> Result<Self> {
        let rows = pose_rows(&character.baked().rig(0));
        let depth = layers.clamp(1, Layers::MAX);
        let mut sampled = Vec::new();
        let mut blended = Vec::new();
        palettes::resize(&mut sampled, agents, depth * rows)?;
        palettes::resize(&mut blended, agents, rows)?;
        Ok(Self { character: character.clone(), depth, sampled, blended })
    }

    /// The least that one local pose takes: the tracks that move, without padding.
    pub fn least_bytes(character: &Character) -> usize {
        let rig = character.baked().rig(0);
        (4 * rig.rotation_tracks + 3 * rig.vector_tracks) * size_of::<f32>()
    }

    /// Runs one stage for every agent, on what the stage before it last left.
    pub fn run<'a>(
        &mut self,
        cpu: Cpu,
        stage: PoseStage,
        agents: impl Into<PoseInputs<'a>>,
        palettes: &mut Palettes,
    ) -> Result<()> {
        let inputs = agents.into();
        let layers = inputs.layers;
        let baked = self.character.baked();
        let rig = &baked.rig(0);
        let depth = self.depth;
        let stride = baked.palette_stride();
        let rows = pose_rows(rig);
        let fits = self.blended.len() == layers.len() * rows && palettes.agents() == layers.len();
        ensure!(fits && palettes.stride == stride, "the buffers were made for another crowd");
        let sampled = layers.par_chunks(BATCH).zip(self.sampled.par_chunks_mut(BATCH * depth * rows));
        let blended = self.blended.par_chunks_mut(BATCH * rows);
        match stage {
            PoseStage::Sample => {
                zone!(Pose, "sample");
                sampled.try_for_each(|(agents, sampled)| {
                    zone!("sample batch");
                    for layers in agents {
                        ensure!(layers.as_slice().len() <= depth, "an agent has more than {depth} layers");
                        baked.check(layers)?;
                    }
                    sample(cpu, rig, agents, depth, sampled);
                    Ok(())
                })?;
            }
            PoseStage::Blend => {
                zone!(Pose, "blend");
                sampled.zip(blended).for_each(|((agents, sampled), blended)| {
                    zone!("blend batch");
                    blend(cpu, rig, agents, depth, sampled, blended);
                });
            }
            PoseStage::Fk => {
                zone!(Pose, "fk");
                let streaming = stream::worthwhile(palettes.as_bytes().len());
                let outputs = palettes.blocks.par_chunks_mut(BATCH * stride).enumerate();
                outputs.zip(blended).for_each(|((batch, blocks), blended)| {
                    zone!("fk batch");
                    let mut jobs = inputs.iter_from(batch * BATCH).zip(blocks.chunks_exact_mut(stride));
                    fk(cpu, rig, streaming, blended, &mut jobs);
                });
            }
        }
        Ok(())
    }
}
