//! A renderer's crowd: for each character, its data on the device and its agents in chunks.

mod assets;
mod chunk;
mod cpu;

use self::assets::Assets;
use self::chunk::DrawnChunk;
use super::device_copy::DeviceTables;
use super::frame::Frame;
use super::{AgentBatch, Counts, Raster, SkinIn};
use crate::Result;
use crate::draw::TargetFormat;
use crate::draw::far::FarRaster;
use crate::draw::impostors::ImpostorDraws;
use crate::draw::view::ViewBinding;
use crate::gpu::crowd::{CullKernels, GpuChunk, PoolLimits, RigBuffers};
use crate::gpu::growth::grown;
use crate::gpu::{Context, Readback};
use crate::pose::Palettes;
use crate::profile::{Stage, zone};
use crate::sim::CharacterId;
use crate::sim::crowd::{CharacterAgents, Crowds};
use crate::visibility::pose_slots::CullCounts;

/// What the buffers and pipelines were made for. When it changes they are made again, and every
/// agent is posed afresh from its layers.
#[derive(Clone, Copy, PartialEq)]
struct Setup {
    limits: PoolLimits,
    skin_in: SkinIn,
    on_gpu: bool,
    /// Whether the compute rasteriser draws far agents.
    far: bool,
}

/// All that the device has for one character.
struct CharacterBuffers {
    id: CharacterId,
    serial: u64,
    assets: Assets,
    /// For each of the crowd's tables.
    chunks: [Vec<DrawnChunk>; 2],
}

/// For each chunk whose counts are on their way back, the triangles of each level.
type LevelTriangles = Vec<Vec<u64>>;

pub(super) struct CrowdRenderer {
    setup: Option<Setup>,
    characters: Vec<CharacterBuffers>,
    impostors: ImpostorDraws,
    /// Compiled when the GPU path is first used.
    cull: Option<CullKernels>,
    /// Made when there may first be a far agent.
    raster: Option<FarRaster>,
    /// Whether it has any to draw in this frame.
    any_far: bool,
    frame: u32,
    counts: Counts,
    cull_counts: Readback<CullCounts, LevelTriangles>,
}

impl CrowdRenderer {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding) -> Self {
        let impostors = ImpostorDraws::new(context, format, view);
        Self {
            setup: None,
            characters: Vec::new(),
            impostors,
            cull: None,
            raster: None,
            any_far: false,
            frame: 0,
            counts: Counts::default(),
            cull_counts: Readback::default(),
        }
    }

    /// Drops all buffers.
    pub fn forget(&mut self) {
        self.characters.clear();
        self.raster = None;
        self.any_far = false;
        self.cull_counts = Readback::default();
        self.counts = Counts::default();
    }

    /// Does the frame's allocations, uploads and CPU work. `tables` are those that the frame's steps leave.
    pub fn update(&mut self, frame: &Frame<'_>, crowds: &Crowds, tables: &DeviceTables) -> Result<()> {
        zone!(Draw, "update crowd");
        self.fit(frame, crowds, tables)?;
        self.frame = self.frame.wrapping_add(1);
        let simulated = crowds.agents() as u64;
        self.counts = if frame.cpu.is_some() {
            Counts { simulated, ..Default::default() }
        } else {
            Counts { simulated, ..self.counts() }
        };
        for (buffers, (id, crowd)) in self.characters.iter_mut().zip(crowds.iter()) {
            buffers.assets.prepare(frame, crowd);
            for (chunks, table) in buffers.chunks.iter_mut().zip(crowd.tables()) {
                for chunk in chunks {
                    let rules = chunk.rules(frame, table, self.frame);
                    match (frame.cpu, &self.cull) {
                        (Some(cpu), _) => {
                            let counts = chunk.update_on_cpu(frame, cpu, &buffers.assets, table, &rules)?;
                            self.counts.add(&counts, &buffers.assets.triangles);
                        }
                        (None, Some(kernels)) => {
                            let device = (tables.flock.as_ref(), tables.residents(id));
                            chunk.update_on_gpu(frame.context, kernels, table, &rules, device)?;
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
            for CharacterBuffers { assets, chunks, .. } in &mut self.characters {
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
        zone!(Draw, "record crowd");
        if self.chunks().next().is_none() {
            self.cull_counts = Readback::default();
            self.counts = Counts::default();
            return;
        }
        let context = frame.context;
        if let Some(kernels) = self.cull.as_ref().filter(|_| frame.cpu.is_none()) {
            let chunks = self.characters.iter_mut().flat_map(|buffers| buffers.chunks.iter_mut().flatten());
            chunks.for_each(|chunk| chunk.begin_frame(context, encoder));
            context.compute_pass(encoder, Stage::Cull, "cull", |pass| {
                self.chunks().for_each(|(_, chunk)| chunk.cull(context, pass, kernels))
            });
            for pass in RigBuffers::passes(frame.staged).enumerate() {
                GpuChunk::record_pose(context, encoder, pass, self.chunks().map(|(_, chunk)| chunk.jobs()));
            }
            let sources: Vec<_> = self
                .characters
                .iter()
                .flat_map(|buffers| buffers.chunks.iter().flatten())
                .filter_map(DrawnChunk::counts_buffer)
                .collect();
            let pending = self.chunks().map(|(assets, _)| assets.triangles.clone()).collect();
            self.cull_counts.request(context, encoder, &sources, pending);
        }
        if let Some(raster) = self.far_raster() {
            let lists: Vec<_> = self.chunks().filter_map(|(_, chunk)| chunk.far_agents()).collect();
            raster.record(context, encoder, frame.view, &lists);
        }
        if frame.options.skin_in == SkinIn::Compute {
            GpuChunk::record_skin(context, encoder, self.chunks().map(|(_, chunk)| chunk.jobs()));
        }
    }

    /// Makes whatever is missing for these crowds and options.
    fn fit(&mut self, frame: &Frame<'_>, crowds: &Crowds, tables: &DeviceTables) -> Result<()> {
        let Frame { context, options, .. } = *frame;
        let limits = PoolLimits {
            binding: context.binding_bytes() as usize,
            matrix_budget: options.lod.then_some(options.matrix_budget),
            skinned: options.skin_in != SkinIn::Vertex,
            staged: frame.staged && frame.cpu.is_none(),
        };
        let far = options.lod
            && options.raster != Raster::Hardware
            && FarRaster::fits(context, frame.format, frame.viewport);
        let setup = Setup { limits, far, skin_in: options.skin_in, on_gpu: frame.cpu.is_none() };
        if self.setup.replace(setup) != Some(setup) {
            self.forget();
        }
        if setup.on_gpu {
            self.cull.get_or_insert_with(|| CullKernels::new(context));
        }
        self.characters
            .retain(|buffers| crowds.get(buffers.id).is_some_and(|crowd| crowd.serial == buffers.serial));
        for (index, (id, crowd)) in crowds.iter().enumerate() {
            if self.characters.get(index).is_none_or(|buffers| buffers.id != id) {
                let assets = Assets::new(frame, &crowd.character, far)?;
                self.characters.insert(
                    index,
                    CharacterBuffers { id, serial: crowd.serial, assets, chunks: Default::default() },
                );
            }
            let CharacterBuffers { assets, chunks, .. } = &mut self.characters[index];
            for (kind, (chunks, table)) in chunks.iter_mut().zip(crowd.tables()).enumerate() {
                let residents = tables.residents(id).filter(|_| kind == CharacterAgents::RESIDENTS);
                let baked = crowd.character.baked();
                // A chunk of residents lies within one block of the device's table.
                let most =
                    |first| residents.map_or(usize::MAX, |residents| residents.block_end(first) - first);
                let agents = table.instances.len();
                // Blocks are split when residents come that take more room.
                let fitting =
                    chunks.iter().take_while(|chunk| chunk.gpu.agents().len() <= most(chunk.gpu.first));
                chunks.truncate(fitting.count());
                while chunks.pop_if(|chunk| chunk.is_too_large_for(agents)).is_some() {}
                let end = |chunks: &[DrawnChunk]| chunks.last().map_or(0, |chunk| chunk.gpu.agents().end);
                while end(chunks) < agents {
                    // Only the last chunk can be short.
                    let is_short = |chunk: &mut DrawnChunk| {
                        chunk.gpu.agents().len()
                            < limits.capacity(baked, assets.vertex_format, most(chunk.gpu.first)).agents
                    };
                    let outgrown = chunks.pop_if(is_short).map_or(0, |chunk| chunk.gpu.agents().len());
                    let first = end(chunks);
                    let capacity = limits.capacity(
                        baked,
                        assets.vertex_format,
                        grown(outgrown, agents - first, most(first)),
                    );
                    chunks.push(DrawnChunk::new(
                        context,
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

    fn chunks(&self) -> impl Iterator<Item = (&Assets, &DrawnChunk)> {
        self.characters
            .iter()
            .flat_map(|buffers| buffers.chunks.iter().flatten().map(|chunk| (&buffers.assets, chunk)))
    }

    /// Draws for the camera, or with `casting` for the sun. Nearer levels go first, to hide the others.
    pub fn draw_meshes(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, casting: bool) {
        for level in 0..crate::character::MAX_LEVELS {
            self.chunks().for_each(|(assets, chunk)| chunk.draw_level(context, pass, assets, level, casting));
        }
    }

    pub fn draw_impostors(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        self.chunks()
            .for_each(|(assets, chunk)| chunk.draw_impostors(context, pass, assets, &self.impostors));
    }

    pub fn batches(&self) -> impl Iterator<Item = AgentBatch<'_>> {
        self.characters.iter().flat_map(|buffers| {
            buffers.chunks.iter().flatten().flat_map(|chunk| chunk.batches(&buffers.assets, buffers.id))
        })
    }

    /// Without levels of detail, an agent's pose slot is its index in its chunk.
    pub fn read_resident_matrices(
        &self,
        context: &Context,
        id: CharacterId,
        palettes: &mut Palettes,
    ) -> Result<()> {
        let characters = self.characters.iter().filter(|buffers| buffers.id == id);
        characters
            .flat_map(|buffers| &buffers.chunks[CharacterAgents::RESIDENTS])
            .try_for_each(|chunk| chunk.gpu.read_matrices(context, palettes))
    }

    pub fn counts(&mut self) -> Counts {
        if let Some((cull_counts, triangles)) = self.cull_counts.latest() {
            self.counts = Counts { simulated: self.counts.simulated, ..Default::default() };
            cull_counts
                .iter()
                .zip(&triangles)
                .for_each(|(counts, triangles)| self.counts.add(counts, triangles));
        }
        self.counts
    }
}
