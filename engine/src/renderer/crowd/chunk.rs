//! A stretch of one character's agents that is culled, posed and drawn together, on either kind of path.

use std::ops::Range;

use super::assets::Assets;
use super::cpu::CpuPoser;
use crate::agents::Instance;
use crate::agents::table::{AgentTable, PAGE};
use crate::base::path::Cpu;
use crate::draw::agents::Amount;
use crate::draw::far::{FarList, FarRaster};
use crate::draw::impostors::ImpostorDraws;
use crate::draw::style::Purpose;
use crate::gpu::crowd::{
    AgentSource, CullKernels, CullPass, Deferred, FAR_THREADS, GpuChunk, JobCounts, Jobs, LayerChanges, List,
    PlaceUpload,
};
use crate::gpu::residents::GpuResidents;
use crate::gpu::steering::{CarryPass, GpuFlock};
use crate::gpu::{Context, Groups};
use crate::pose::batch_kernel;
use crate::renderer::AgentBatch;
use crate::renderer::frame::Frame;
use crate::visibility::pose_slots::CullCounts;
use crate::visibility::rules::{Capacity, CullRules};
use crate::{CharacterId, Result};

/// Who culls and poses.
enum Poser {
    Cpu(Box<CpuPoser>),
    Gpu(Box<GpuPoser>),
}

struct GpuPoser {
    cull: CullPass,
    /// `None` for residents, whose control kernel writes both.
    uploads: Option<(PlaceUpload, LayerChanges)>,
}

pub(super) struct DrawnChunk {
    pub gpu: GpuChunk,
    instances: wgpu::Buffer,
    poser: Poser,
    /// While the GPU steers.
    carry: Option<CarryPass>,
    source: wgpu::BindGroup,
    impostors: Option<wgpu::BindGroup>,
    far: Option<FarList>,
}

impl DrawnChunk {
    pub fn new(
        context: &Context,
        assets: &Assets,
        impostors: &ImpostorDraws,
        first: usize,
        capacity: Capacity,
        device_residents: bool,
    ) -> Result<Self> {
        let baked = assets.character.baked();
        let capacity = Capacity { far: assets.far.is_some(), ..capacity };
        let skin = assets.skin.as_ref().map(|kernel| (kernel, &assets.meshes));
        let gpu = GpuChunk::new(context, &assets.character, first, capacity, assets.rig.as_ref(), skin);
        let instances = gpu.pool.instance_buffer(context);
        let poser = match &assets.rig {
            Some(rig) => Poser::Gpu(Box::new(GpuPoser {
                cull: CullPass::new(context, baked, rig, &assets.rows, &gpu.pool, &instances),
                uploads: (!device_residents).then(|| {
                    (PlaceUpload::new(context, capacity.agents), LayerChanges::new(context, capacity.agents))
                }),
            })),
            None => Poser::Cpu(Box::new(CpuPoser::new(&assets.character)?)),
        };
        let first_impostor = gpu.pool.first_instance(List::Impostors);
        Ok(Self {
            poser,
            carry: None,
            far: None,
            source: assets.draws.bind_source(context, &assets.meshes, &assets.variants, gpu.pool.shapes()),
            impostors: capacity.impostors.then(|| {
                impostors.bind(
                    context,
                    &baked.impostor,
                    &assets.variants,
                    &assets.impostor_poses,
                    &instances,
                    first_impostor..gpu.pool.instance_count(),
                )
            }),
            instances,
            gpu,
        })
    }

    /// Whether a table of so many `agents` leaves it empty, or three quarters spare.
    pub fn is_too_large_for(&self, agents: usize) -> bool {
        agents <= self.gpu.first || self.gpu.agents().len() > PAGE.max(4 * (agents - self.gpu.first))
    }

    fn range(&self, table: &AgentTable) -> Range<usize> {
        self.gpu.first..self.gpu.agents().end.min(table.instances.len())
    }

    /// The rules for frame `number`.
    pub fn rules(&self, frame: &Frame<'_>, table: &AgentTable, number: u32) -> CullRules {
        let GpuChunk { character, pool, .. } = &self.gpu;
        CullRules::new(&frame.viewpoint, character.baked(), pool.capacity, self.range(table).len(), number)
    }

    /// Culls and poses, and uploads what is drawn.
    pub fn update_on_cpu(
        &mut self,
        frame: &Frame<'_>,
        cpu: Cpu,
        assets: &Assets,
        table: &AgentTable,
        rules: &CullRules,
    ) -> Result<CullCounts> {
        let agents = self.range(table);
        let Poser::Cpu(poser) = &mut self.poser else { return Ok(CullCounts::default()) };
        let GpuChunk { character, pool, .. } = &self.gpu;
        let instances = &table.instances[agents.clone()];
        let inputs = table.pose_inputs().slice(agents);
        poser.pose(batch_kernel(frame.staged), cpu, character.baked(), rules, instances, inputs)?;
        poser.upload_shapes(frame, cpu, character, pool);
        poser.upload_lists(frame.context, instances, pool, &self.instances);
        poser.upload_unposed(frame.context, &assets.rows, instances, inputs, pool, &self.instances);
        Ok(poser.counts)
    }

    /// On the GPU path only the device knows.
    pub fn may_have_far_agents(&self) -> bool {
        match &self.poser {
            Poser::Cpu(poser) => poser.counts.far > 0,
            Poser::Gpu(_) => self.gpu.pool.capacity.far,
        }
    }

    pub fn bind_far_agents(&mut self, context: &Context, raster: &FarRaster, assets: &Assets) {
        if let Some(table) = &assets.far {
            self.far.get_or_insert_with(|| {
                FarList::new(context, raster, table, &assets.variants, &self.gpu.pool, &self.instances)
            });
        }
    }

    /// Its list of far agents, and the workgroups that have a thread for each.
    pub fn far_agents(&self) -> Option<(&FarList, Groups<'_>)> {
        let groups = match &self.poser {
            Poser::Cpu(poser) => Groups::Count(poser.counts.far.div_ceil(FAR_THREADS)),
            Poser::Gpu(poser) => poser.cull.commands.far_groups(),
        };
        Some((self.far.as_ref().filter(|_| self.may_have_far_agents())?, groups))
    }

    /// Uploads what the kernels need, and binds them to its agents.
    pub fn update_on_gpu(
        &mut self,
        context: &Context,
        kernels: &CullKernels,
        table: &AgentTable,
        (rules, deferred): (&CullRules, Deferred),
        (flock, residents): (Option<&GpuFlock>, Option<&GpuResidents>),
    ) -> Result<()> {
        let agents = self.range(table);
        let Poser::Gpu(poser) = &mut self.poser else { return Ok(()) };
        let source = match &mut poser.uploads {
            Some((places, layers)) => {
                places.upload(context, table, agents.clone());
                layers.upload(context, table, agents.clone())?;
                Some(AgentSource { places: &places.buffers, layers: layers.buffers(), first: 0 })
            }
            None => residents.and_then(|residents| residents.source(self.gpu.first)),
        };
        let Some(source) = source else { return Ok(()) };
        poser.cull.update(context, kernels, rules, deferred, source);
        self.gpu.bind(context, source.layers);
        self.carry = flock.filter(|_| agents.end <= table.links.len()).map(|flock| {
            let mut carry =
                self.carry.take().unwrap_or_else(|| CarryPass::new(context, self.gpu.pool.capacity.agents));
            carry.upload(context, flock, table, agents, source);
            carry
        });
        Ok(())
    }

    /// Must precede the pass that it is [culled](Self::cull) in.
    pub fn begin_frame(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        if let Poser::Gpu(poser) = &mut self.poser {
            poser.cull.clear(encoder);
            poser.uploads.iter_mut().for_each(|(_, layers)| layers.record(context, encoder));
        }
    }

    pub fn cull(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, kernels: &CullKernels) {
        if let Poser::Gpu(poser) = &self.poser {
            self.carry.iter().for_each(|carry| carry.dispatch(context, pass));
            poser.cull.dispatch(context, pass, kernels);
        }
    }

    /// What it has to pose and to skin on the device in this frame.
    pub fn jobs(&self) -> (&GpuChunk, Jobs<'_>) {
        let jobs = match &self.poser {
            Poser::Cpu(poser) => {
                Jobs::Listed(JobCounts { skinned: poser.counts.skinned, ..Default::default() })
            }
            Poser::Gpu(poser) => Jobs::Culled(&poser.cull.commands),
        };
        (&self.gpu, jobs)
    }

    /// `None` on the CPU paths.
    pub fn cull_pass(&self) -> Option<&CullPass> {
        match &self.poser {
            Poser::Cpu(_) => None,
            Poser::Gpu(poser) => Some(&poser.cull),
        }
    }

    /// Draws one of the lists of `level`.
    pub fn draw_level(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        assets: &Assets,
        level: usize,
        list: List,
        purpose: Purpose,
    ) {
        if level < self.gpu.pool.capacity.levels {
            pass.set_vertex_buffer(1, self.listed(list));
            pass.set_bind_group(1, &self.source, &[]);
            assets.draws.draw(context, pass, &assets.meshes, level, purpose, |part| self.amount(list, part));
        }
    }

    pub fn draw_impostors(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        assets: &Assets,
        draws: &ImpostorDraws,
    ) {
        if let Some(list) = &self.impostors {
            draws.draw(context, pass, list, assets.draws.faded(), self.amount(List::Impostors, 0));
        }
    }

    /// Draws the shadows of its impostors and its far agents.
    pub fn cast_unposed(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, draws: &ImpostorDraws) {
        let Some(list) = &self.impostors else { return };
        let far = match &self.poser {
            Poser::Cpu(poser) => Amount::Count(poser.counts.far),
            Poser::Gpu(poser) => {
                let (buffer, offset) = poser.cull.commands.far_rectangles();
                Amount::Indirect(buffer, offset)
            }
        };
        draws.cast(context, pass, list, [self.amount(List::Impostors, 0), far]);
    }

    /// What [`draw_level`](Self::draw_level) draws for the camera, at every level.
    pub fn batches<'a>(
        &'a self,
        assets: &'a Assets,
        character: CharacterId,
    ) -> impl Iterator<Item = AgentBatch<'a>> {
        let batches = (0..self.gpu.pool.capacity.levels).flat_map(move |level| {
            assets.draws.parts(level).enumerate().map(move |(part, (range, texture))| AgentBatch {
                character,
                level,
                shapes: self.gpu.pool.shapes(),
                extras: &assets.meshes.extras,
                texture,
                vertices: &assets.meshes.vertices[level],
                instances: self.listed(List::Seen(level)),
                indices: (&assets.meshes.indices[level], range),
                amount: self.amount(List::Seen(level), part),
            })
        });
        batches.filter(|batch| !matches!(batch.amount, Amount::Count(0)))
    }

    /// An offset, because an indirect draw's first instance must be zero.
    fn listed(&self, list: List) -> wgpu::BufferSlice<'_> {
        self.instances.slice((self.gpu.pool.first_instance(list) * size_of::<Instance>()) as u64..)
    }

    fn amount(&self, list: List, part: usize) -> Amount<'_> {
        match &self.poser {
            Poser::Cpu(poser) => Amount::Count(match list {
                List::Seen(level) => poser.counts.seen[level],
                List::Casting(level) => poser.counts.casting[level],
                List::LateSeen(_) | List::Redrawn(_) => 0,
                List::Impostors => poser.counts.impostors,
            }),
            Poser::Gpu(poser) => {
                let (buffer, offset) = poser.cull.commands.draw_arguments(list, part);
                Amount::Indirect(buffer, offset)
            }
        }
    }
}
