//! A renderer's crowd: for each character, its data on the device and its agents in chunks.

mod assets;
mod chunk;
mod cpu;
mod feedback;
mod passes;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::assets::Assets;
use self::chunk::DrawnChunk;
use self::feedback::Feedback;
use super::device_copy::DeviceTables;
use super::frame::Frame;
use super::{AgentBatch, Counts, Occlusion, Raster, SkinIn};
use crate::Result;
use crate::draw::TargetFormat;
use crate::draw::blending::Blending;
use crate::draw::depth::SceneDepth;
use crate::draw::far::FarRaster;
use crate::draw::impostors::ImpostorDraws;
use crate::draw::pyramid::DepthPyramid;
use crate::draw::shadows::ShadowLayout;
use crate::draw::style::MeshShading;
use crate::draw::view::ViewBinding;
use crate::gpu::Context;
use crate::gpu::crowd::{CullKernels, Deferred, PoolLimits};
use crate::gpu::growth::grown;
use crate::pose::Palettes;
use crate::profile::zone;
use crate::sim::CharacterId;
use crate::sim::crowd::{CharacterAgents, Crowds};

/// What the buffers and pipelines were made for. When it changes they are made again, and every
/// agent is posed afresh from its layers.
#[derive(Clone, Copy, PartialEq)]
struct Setup {
    limits: PoolLimits,
    skin_in: SkinIn,
    on_gpu: bool,
    /// Whether the compute rasteriser draws far agents.
    far: bool,
    shading: MeshShading,
}

/// All that the device has for one character.
struct CharacterBuffers {
    id: CharacterId,
    serial: u64,
    is_scenery: bool,
    assets: Assets,
    /// For each of the crowd's tables.
    chunks: [Vec<DrawnChunk>; 2],
}

/// What the passes of a frame need to know of its options.
#[derive(Clone, Copy)]
struct Passes {
    deferred: Deferred,
    viewport: [u32; 2],
    /// Of the whole depth target.
    depth_samples: u64,
    /// Whether posing runs with its stages apart.
    staged: bool,
    skins: bool,
    shadows: ShadowLayout,
    /// Whether the compute rasteriser has agents to draw.
    any_far: bool,
}

pub(super) struct CrowdRenderer {
    setup: Option<Setup>,
    characters: Vec<CharacterBuffers>,
    impostors: ImpostorDraws,
    /// Compiled when the GPU path is first used.
    cull: Option<CullKernels>,
    /// Made when there may first be a far agent.
    raster: Option<FarRaster>,
    /// Made when a frame first has a late phase.
    pyramid: Option<DepthPyramid>,
    /// While some character has translucent parts.
    blending: Option<Blending>,
    depth: SceneDepth,
    /// Whether the last frame was drawn, into a depth target that shaders can read.
    depth_was_readable: bool,
    /// Whether the host has asked for the batches, which have only the meshes of the early phase.
    lent_batches: AtomicBool,
    /// `None` while no frame is ready to be drawn.
    passes: Option<Passes>,
    frame: u32,
    counts: Counts,
    feedback: Feedback,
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
            pyramid: None,
            blending: None,
            depth: SceneDepth::new(context, format.samples),
            depth_was_readable: false,
            lent_batches: AtomicBool::new(false),
            passes: None,
            frame: 0,
            counts: Counts::default(),
            feedback: Feedback::default(),
        }
    }

    /// Drops all buffers.
    pub fn forget(&mut self) {
        self.characters.clear();
        self.raster = None;
        self.pyramid = None;
        self.blending = None;
        self.passes = None;
        self.feedback = Feedback::default();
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
        let deferred = self.choose_deferred(frame);
        if deferred != Deferred::Nothing {
            let new = || DepthPyramid::new(frame.context, frame.format, frame.view, &self.depth);
            self.pyramid.get_or_insert_with(new).update(frame.context, frame.format, frame.camera);
        }
        for (buffers, (id, crowd)) in self.characters.iter_mut().zip(crowds.iter()) {
            buffers.assets.prepare(frame, crowd);
            for (chunks, table) in buffers.chunks.iter_mut().zip(crowd.tables()) {
                for chunk in chunks {
                    let rules = chunk.rules(frame, table, self.frame);
                    match (frame.cpu, &self.cull) {
                        (Some(cpu), _) => {
                            let counts = chunk.update_on_cpu(frame, cpu, &buffers.assets, table, &rules)?;
                            if !buffers.is_scenery {
                                self.counts.add(&counts, &buffers.assets.triangles, frame.shadows);
                            }
                        }
                        (None, Some(kernels)) => {
                            let device = (tables.flock.as_ref(), tables.residents(id));
                            chunk.update_on_gpu(frame.context, kernels, table, (&rules, deferred), device)?;
                        }
                        (None, None) => {}
                    }
                }
            }
        }
        let any_far = self.chunks().any(|(_, chunk)| chunk.may_have_far_agents());
        self.passes = Some(Passes {
            deferred,
            viewport: frame.camera.viewport,
            depth_samples: frame
                .camera
                .viewport
                .map(u64::from)
                .iter()
                .product::<u64>()
                .saturating_mul(frame.format.samples.into()),
            staged: frame.staged,
            skins: frame.options.skin_in == SkinIn::Compute,
            shadows: frame.shadows,
            any_far,
        });
        if frame.shadows.cascades > 1 {
            self.impostors.prepare_casters(frame.context, frame.view);
        }
        if any_far {
            let new = || FarRaster::new(frame.context, frame.format, frame.view, &self.depth);
            let raster = self.raster.get_or_insert_with(new);
            raster.resize(frame.context, frame.camera.viewport);
            for CharacterBuffers { assets, chunks, .. } in &mut self.characters {
                chunks
                    .iter_mut()
                    .flatten()
                    .for_each(|chunk| chunk.bind_far_agents(frame.context, raster, assets));
            }
        }
        Ok(())
    }

    /// What this frame leaves to a late phase. The host's targets are not known yet, so the last frame's stand for them.
    fn choose_deferred(&mut self, frame: &Frame<'_>) -> Deferred {
        let options = frame.options;
        let is_possible = std::mem::take(&mut self.depth_was_readable)
            && frame.cpu.is_none()
            && options.cull
            && self.chunks().next().is_some();
        let is_wanted = match options.occlusion {
            Occlusion::Off => false,
            Occlusion::Auto => self.feedback.payoff.next_frame(),
            Occlusion::On => true,
        };
        if !(is_possible && is_wanted) {
            Deferred::Nothing
        } else if options.draw_meshes && !self.lent_batches.load(Relaxed) {
            Deferred::All
        } else {
            Deferred::Unposed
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
            && FarRaster::fits(context, frame.format, frame.camera.viewport);
        let shading =
            MeshShading { pbr: frame.pbr, by_distance: options.shading_lod, blending: options.blending };
        let setup = Setup { limits, far, shading, skin_in: options.skin_in, on_gpu: frame.cpu.is_none() };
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
                let assets = Assets::new(frame, &crowd.character, far, shading)?;
                self.characters.insert(
                    index,
                    CharacterBuffers {
                        id,
                        serial: crowd.serial,
                        is_scenery: crowd.is_scenery,
                        assets,
                        chunks: Default::default(),
                    },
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

    pub fn batches(&self) -> impl Iterator<Item = AgentBatch<'_>> {
        self.lent_batches.store(true, Relaxed);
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
        if let Some(counts) = self.feedback.latest() {
            self.counts = Counts { simulated: self.counts.simulated, ..counts };
        }
        self.counts
    }
}
