//! A renderer's crowd: for each character, its data on the device and its agents in chunks.

mod chunk;
mod cpu;

use chunk::{Assets, Chunk};

use super::CharacterId;
use super::herd::Herd;
use super::renderer::{AgentBatch, Counts, RenderOptions, SkinIn};
use crate::Result;
use crate::crowd::rules::Sight;
use crate::crowd::seating::Tally;
use crate::gpu::crowd::{CullKernels, RigBuffers, Room};
use crate::gpu::{Context, Mailbox};
use crate::path::Cpu;
use crate::render::TargetFormat;
use crate::render::impostors::ImpostorDraws;
use crate::render::view::ViewBinding;

/// What one frame's work reads.
pub(super) struct Frame<'a> {
    pub context: &'a Context,
    pub format: &'a TargetFormat,
    pub view: &'a ViewBinding,
    pub options: &'a RenderOptions,
    pub sight: Sight,
    /// `None` on the GPU path.
    pub cpu: Option<Cpu>,
    /// Whether posing runs with its stages apart.
    pub staged: bool,
    /// The steered agents, if they are on the device.
    pub flock: Option<&'a crate::gpu::steering::GpuFlock>,
}

/// What the buffers and pipelines were made for. When it changes they are made again, and every
/// agent is posed afresh from its layers.
#[derive(Clone, Copy, PartialEq)]
struct Plan {
    room: Room,
    skin_in: SkinIn,
    on_gpu: bool,
}

/// One herd.
struct Troupe {
    serial: u64,
    assets: Assets,
    chunks: Vec<Chunk>,
}

/// For each chunk whose tally is on its way back, the triangles of each level.
type Pending = Vec<Vec<u64>>;

pub(super) struct CrowdStage {
    plan: Option<Plan>,
    troupes: Vec<Troupe>,
    impostors: ImpostorDraws,
    /// Compiled when the GPU path is first used.
    cull: Option<CullKernels>,
    frame: u32,
    counts: Counts,
    tallies: Mailbox<Tally, Pending>,
}

impl CrowdStage {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding) -> Self {
        let impostors = ImpostorDraws::new(context, format, view);
        Self {
            plan: None,
            troupes: Vec::new(),
            impostors,
            cull: None,
            frame: 0,
            counts: Counts::default(),
            tallies: Mailbox::default(),
        }
    }

    /// Drops all buffers.
    pub fn forget(&mut self) {
        self.troupes.clear();
        (self.tallies, self.counts) = Default::default();
    }

    pub fn prepare(
        &mut self,
        frame: &Frame<'_>,
        herds: &[Herd],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        self.fit(frame, herds)?;
        self.frame = self.frame.wrapping_add(1);
        let simulated = herds.iter().map(|herd| herd.agents as u64).sum();
        self.counts = if frame.cpu.is_some() {
            Counts { simulated, ..Default::default() }
        } else {
            Counts { simulated, ..self.counts() }
        };
        for (troupe, herd) in self.troupes.iter_mut().zip(herds) {
            troupe.assets.prepare(frame, herd);
            for chunk in &mut troupe.chunks {
                if let Some(tally) = chunk.update(frame, herd, self.frame, self.cull.as_ref())? {
                    add(&mut self.counts, &tally, &troupe.assets.triangles);
                }
            }
        }
        if self.chunks().next().is_none() {
            return Ok(());
        }

        let context = frame.context;
        if let Some(kernels) = self.cull.as_ref().filter(|_| frame.cpu.is_none()) {
            self.chunks().for_each(|(_, chunk)| chunk.clear(encoder));
            context.compute_pass(encoder, "cull", |pass| {
                self.chunks().for_each(|(_, chunk)| chunk.cull(context, pass, kernels))
            });
            for (step, name) in RigBuffers::passes(frame.staged).enumerate() {
                context.compute_pass(encoder, name, |pass| {
                    self.chunks().for_each(|(_, chunk)| chunk.pose(context, pass, step))
                });
            }
            let sources: Vec<_> = self
                .troupes
                .iter()
                .flat_map(|troupe| &troupe.chunks)
                .filter_map(Chunk::tally_buffer)
                .collect();
            let pending = self.chunks().map(|(assets, _)| assets.triangles.clone()).collect();
            self.tallies.request(context, encoder, &sources, pending);
        }
        if frame.options.skin_in == SkinIn::Compute {
            context.compute_pass(encoder, "skin", |pass| {
                self.chunks().for_each(|(assets, chunk)| chunk.skin(context, pass, assets))
            });
        }
        Ok(())
    }

    /// Makes whatever is missing for these herds and options.
    fn fit(&mut self, frame: &Frame<'_>, herds: &[Herd]) -> Result<()> {
        let (context, options) = (frame.context, frame.options);
        let room = Room {
            binding: context.binding_bytes() as usize,
            matrix_budget: options.lod.then_some(options.matrix_budget),
            skinned: options.skin_in != SkinIn::Vertex,
            staged: frame.staged && frame.cpu.is_none(),
        };
        let plan = Plan { room, skin_in: options.skin_in, on_gpu: frame.cpu.is_none() };
        let same_herds = self.troupes.len() <= herds.len()
            && self.troupes.iter().zip(herds).all(|(troupe, herd)| troupe.serial == herd.serial);
        if self.plan.replace(plan) != Some(plan) || !same_herds {
            self.forget();
        }
        for herd in &herds[self.troupes.len()..] {
            self.troupes.push(Troupe {
                serial: herd.serial,
                assets: Assets::new(frame, &herd.character)?,
                chunks: Vec::new(),
            });
        }
        if plan.on_gpu {
            self.cull.get_or_insert_with(|| CullKernels::new(context));
        }

        for (Troupe { assets, chunks, .. }, herd) in self.troupes.iter_mut().zip(herds) {
            let (baked, agents) = (herd.character.baked(), herd.roster.instances.len());
            let end = |chunks: &[Chunk]| chunks.last().map_or(0, Chunk::end);
            while end(chunks) < agents {
                // Only the last chunk can be short. It grows by half at least, so that it seldom has to.
                let full = room.capacity(baked, usize::MAX).agents;
                let outgrown = chunks.pop_if(|chunk| chunk.agents() < full).map_or(0, |chunk| chunk.agents());
                let first = end(chunks);
                let capacity = room.capacity(baked, (agents - first).max(outgrown + outgrown / 2));
                chunks.push(Chunk::new(frame, assets, &self.impostors, first, capacity)?);
            }
        }
        Ok(())
    }

    fn chunks(&self) -> impl Iterator<Item = (&Assets, &Chunk)> {
        self.troupes.iter().flat_map(|troupe| troupe.chunks.iter().map(|chunk| (&troupe.assets, chunk)))
    }

    /// Draws for the camera, or with `casting` for the sun. Nearer levels go first, to hide the others.
    pub fn draw_meshes(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, casting: bool) {
        for level in 0..crate::anim::MAX_LEVELS {
            self.chunks().for_each(|(assets, chunk)| chunk.draw_level(context, pass, assets, level, casting));
        }
    }

    pub fn draw_impostors(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        self.chunks()
            .for_each(|(assets, chunk)| chunk.draw_impostors(context, pass, assets, &self.impostors));
    }

    pub fn batches(&self) -> impl Iterator<Item = AgentBatch<'_>> {
        self.troupes.iter().zip(0..).flat_map(|(troupe, id)| {
            troupe.chunks.iter().flat_map(move |chunk| chunk.batches(&troupe.assets, CharacterId(id)))
        })
    }

    pub fn counts(&mut self) -> Counts {
        if let Some((tallies, triangles)) = self.tallies.latest() {
            self.counts = Counts { simulated: self.counts.simulated, ..Default::default() };
            tallies
                .iter()
                .zip(&triangles)
                .for_each(|(tally, triangles)| add(&mut self.counts, tally, triangles));
        }
        self.counts
    }
}

fn add(counts: &mut Counts, tally: &Tally, triangles: &[u64]) {
    for (level, triangles) in triangles.iter().enumerate() {
        counts.posed += u64::from(tally.posed[level]);
        counts.drawn += u64::from(tally.seen[level]);
        counts.triangles += u64::from(tally.seen[level] + tally.casting[level]) * triangles;
    }
    counts.drawn += u64::from(tally.impostors);
    counts.impostors += u64::from(tally.impostors);
    counts.overflowed += u64::from(tally.overflowed);
    counts.triangles += u64::from(tally.impostors * ImpostorDraws::TRIANGLES);
}
