//! A renderer's crowd: for each character, its data on the device and its agents in chunks.

mod chunk;
mod cpu;

use chunk::{Assets, Chunk};

use super::CharacterId;
use super::device::DeviceTables;
use super::herd::{Herd, Herds};
use super::renderer::{AgentBatch, Counts, Raster, RenderOptions, SkinIn};
use crate::Result;
use crate::anim::Palettes;
use crate::crowd::rules::Sight;
use crate::crowd::seating::Tally;
use crate::gpu::crowd::{CullKernels, RigBuffers, Room};
use crate::gpu::{Context, Mailbox};
use crate::path::Cpu;
use crate::profile::zone;
use crate::render::TargetFormat;
use crate::render::far::FarRaster;
use crate::render::impostors::ImpostorDraws;
use crate::render::view::ViewBinding;

/// What one frame's work reads.
pub(super) struct Frame<'a> {
    pub context: &'a Context,
    pub format: &'a TargetFormat,
    pub view: &'a ViewBinding,
    pub options: &'a RenderOptions,
    pub sight: Sight,
    pub viewport: [u32; 2],
    /// `None` on the GPU path.
    pub cpu: Option<Cpu>,
    /// Whether posing runs with its stages apart.
    pub staged: bool,
}

/// What the buffers and pipelines were made for. When it changes they are made again, and every
/// agent is posed afresh from its layers.
#[derive(Clone, Copy, PartialEq)]
struct Plan {
    room: Room,
    skin_in: SkinIn,
    on_gpu: bool,
    /// Whether the compute rasteriser draws far agents.
    far: bool,
}

/// One herd.
struct Troupe {
    id: CharacterId,
    serial: u64,
    assets: Assets,
    /// For each of the herd's rosters.
    chunks: [Vec<Chunk>; 2],
}

/// For each chunk whose tally is on its way back, the triangles of each level.
type Pending = Vec<Vec<u64>>;

pub(super) struct CrowdStage {
    plan: Option<Plan>,
    troupes: Vec<Troupe>,
    impostors: ImpostorDraws,
    /// Compiled when the GPU path is first used.
    cull: Option<CullKernels>,
    /// Made when there may first be a far agent.
    raster: Option<FarRaster>,
    /// Whether it has any to draw in this frame.
    any_far: bool,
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
            raster: None,
            any_far: false,
            frame: 0,
            counts: Counts::default(),
            tallies: Mailbox::default(),
        }
    }

    /// Drops all buffers.
    pub fn forget(&mut self) {
        self.troupes.clear();
        self.raster = None;
        self.any_far = false;
        (self.tallies, self.counts) = Default::default();
    }

    /// Does the frame's allocations, uploads and CPU work. `tables` are those that the frame's steps leave.
    pub fn update(&mut self, frame: &Frame<'_>, herds: &Herds, tables: &DeviceTables) -> Result<()> {
        zone!("update crowd");
        self.fit(frame, herds, tables)?;
        self.frame = self.frame.wrapping_add(1);
        let simulated = herds.agents() as u64;
        self.counts = if frame.cpu.is_some() {
            Counts { simulated, ..Default::default() }
        } else {
            Counts { simulated, ..self.counts() }
        };
        for (troupe, (id, herd)) in self.troupes.iter_mut().zip(herds.iter()) {
            troupe.assets.prepare(frame, herd);
            for (chunks, roster) in troupe.chunks.iter_mut().zip(herd.rosters()) {
                for chunk in chunks {
                    let rules = chunk.rules(frame, roster, self.frame);
                    match (frame.cpu, &self.cull) {
                        (Some(cpu), _) => {
                            let tally = chunk.update_on_cpu(frame, cpu, &troupe.assets, roster, &rules)?;
                            add(&mut self.counts, &tally, &troupe.assets.triangles);
                        }
                        (None, Some(kernels)) => {
                            let device = (tables.flock.as_ref(), tables.residents(id));
                            chunk.update_on_gpu(frame.context, kernels, roster, &rules, device)?;
                        }
                        (None, None) => {}
                    }
                }
            }
        }
        let any_far = self.chunks().any(|(_, chunk)| chunk.may_have_far_agents());
        self.any_far = any_far;
        if self.any_far {
            let raster =
                self.raster.get_or_insert_with(|| FarRaster::new(frame.context, frame.format, frame.view));
            raster.resize(frame.context, frame.viewport);
            for Troupe { assets, chunks, .. } in &mut self.troupes {
                chunks
                    .iter_mut()
                    .flatten()
                    .for_each(|chunk| chunk.bind_far_agents(frame.context, raster, assets));
            }
        }
        Ok(())
    }

    /// The compute rasteriser, if it has agents to draw in this frame.
    pub fn far_raster(&self) -> Option<&FarRaster> {
        self.raster.as_ref().filter(|_| self.any_far)
    }

    /// Records the passes that follow [`update`](Self::update).
    pub fn record(&mut self, frame: &Frame<'_>, encoder: &mut wgpu::CommandEncoder) {
        zone!("record crowd");
        if self.chunks().next().is_none() {
            self.tallies = Mailbox::default();
            self.counts = Counts::default();
            return;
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
                .flat_map(|troupe| troupe.chunks.iter().flatten())
                .filter_map(Chunk::tally_buffer)
                .collect();
            let pending = self.chunks().map(|(assets, _)| assets.triangles.clone()).collect();
            self.tallies.request(context, encoder, &sources, pending);
        }
        if let Some(raster) = self.far_raster() {
            let lists: Vec<_> = self.chunks().filter_map(|(_, chunk)| chunk.far_agents()).collect();
            raster.record(context, encoder, frame.view, &lists);
        }
        if frame.options.skin_in == SkinIn::Compute {
            context.compute_pass(encoder, "skin", |pass| {
                self.chunks().for_each(|(assets, chunk)| chunk.skin(context, pass, assets))
            });
        }
    }

    /// Makes whatever is missing for these herds and options.
    fn fit(&mut self, frame: &Frame<'_>, herds: &Herds, tables: &DeviceTables) -> Result<()> {
        let (context, options) = (frame.context, frame.options);
        let room = Room {
            binding: context.binding_bytes() as usize,
            matrix_budget: options.lod.then_some(options.matrix_budget),
            skinned: options.skin_in != SkinIn::Vertex,
            staged: frame.staged && frame.cpu.is_none(),
        };
        let far = options.lod
            && options.raster != Raster::Hardware
            && FarRaster::fits(context, frame.format, frame.viewport);
        let plan = Plan { room, far, skin_in: options.skin_in, on_gpu: frame.cpu.is_none() };
        if self.plan.replace(plan) != Some(plan) {
            self.forget();
        }
        if plan.on_gpu {
            self.cull.get_or_insert_with(|| CullKernels::new(context));
        }
        self.troupes.retain(|troupe| herds.get(troupe.id).is_some_and(|herd| herd.serial == troupe.serial));
        for (index, (id, herd)) in herds.iter().enumerate() {
            if self.troupes.get(index).is_none_or(|troupe| troupe.id != id) {
                let assets = Assets::new(frame, &herd.character, far)?;
                self.troupes
                    .insert(index, Troupe { id, serial: herd.serial, assets, chunks: Default::default() });
            }
            let Troupe { assets, chunks, .. } = &mut self.troupes[index];
            for (kind, (chunks, roster)) in chunks.iter_mut().zip(herd.rosters()).enumerate() {
                let residents = tables.residents(id).filter(|_| kind == Herd::RESIDENTS);
                let baked = herd.character.baked();
                // A chunk of residents lies within one block of the device's table.
                let most =
                    |first| residents.map_or(usize::MAX, |residents| residents.block_end(first) - first);
                let agents = roster.instances.len();
                while chunks.pop_if(|chunk| chunk.is_too_large_for(agents)).is_some() {}
                let end = |chunks: &[Chunk]| chunks.last().map_or(0, Chunk::end);
                while end(chunks) < agents {
                    // Only the last chunk can be short. It grows by half at least, so that it seldom has to.
                    let is_short =
                        |chunk: &mut Chunk| chunk.agents() < room.capacity(baked, most(chunk.first)).agents;
                    let outgrown = chunks.pop_if(is_short).map_or(0, |chunk| chunk.agents());
                    let first = end(chunks);
                    let capacity =
                        room.capacity(baked, (agents - first).max(outgrown + outgrown / 2).min(most(first)));
                    chunks.push(Chunk::new(
                        frame,
                        assets,
                        &self.impostors,
                        first,
                        capacity,
                        residents.is_some(),
                    )?);
                }
            }
        }
        Ok(())
    }

    fn chunks(&self) -> impl Iterator<Item = (&Assets, &Chunk)> {
        self.troupes
            .iter()
            .flat_map(|troupe| troupe.chunks.iter().flatten().map(|chunk| (&troupe.assets, chunk)))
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
        self.troupes.iter().flat_map(|troupe| {
            troupe.chunks.iter().flatten().flat_map(|chunk| chunk.batches(&troupe.assets, troupe.id))
        })
    }

    /// Without levels of detail, an agent's slot in its chunk's pool is its place in the chunk.
    pub fn read_resident_matrices(
        &self,
        context: &Context,
        id: CharacterId,
        palettes: &mut Palettes,
    ) -> Result<()> {
        let troupes = self.troupes.iter().filter(|troupe| troupe.id == id);
        troupes
            .flat_map(|troupe| &troupe.chunks[Herd::RESIDENTS])
            .try_for_each(|chunk| chunk.read_matrices(context, palettes))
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
    counts.drawn += u64::from(tally.impostors + tally.far);
    counts.rasterised += u64::from(tally.far);
    counts.impostors += u64::from(tally.impostors);
    counts.overflowed += u64::from(tally.overflowed);
    counts.triangles += u64::from(tally.impostors * ImpostorDraws::TRIANGLES);
}
