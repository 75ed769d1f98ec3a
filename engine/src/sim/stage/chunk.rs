//! A stretch of one herd with a pool of its own, on either kind of path.

use std::ops::Range;
use std::sync::Arc;

use super::Frame;
use super::cpu::CpuDriver;
use crate::anim::Palettes;
use crate::anim::pose::batch_kernel;
use crate::crowd::Instance;
use crate::crowd::impostor_poses::impostor_poses;
use crate::crowd::pose_rows::PoseRows;
use crate::crowd::roster::{PAGE, Roster};
use crate::crowd::rules::{Capacity, Rules};
use crate::crowd::seating::Tally;
use crate::gpu::crowd::{
    AgentSource, CullKernels, CullPass, FAR_THREADS, LayerUpload, List, MeshBuffers, PlaceUpload, Pool,
    PosePass, RigBuffers, SkinKernel, SkinPass,
};
use crate::gpu::residents::GpuResidents;
use crate::gpu::steering::{CarryPass, GpuFlock};
use crate::gpu::{Context, Groups};
use crate::path::Cpu;
use crate::render::agents::{AgentDraws, Amount};
use crate::render::far::{FarList, FarRaster, FarTable};
use crate::render::impostors::ImpostorDraws;
use crate::sim::herd::Herd;
use crate::sim::renderer::{AgentBatch, SkinIn};
use crate::{Character, CharacterId, Result};

/// What all the chunks of one character share.
pub(super) struct Assets {
    character: Character,
    meshes: MeshBuffers,
    draws: AgentDraws,
    rig: Option<Arc<RigBuffers>>,
    skin: Option<SkinKernel>,
    rows: PoseRows,
    impostor_poses: wgpu::Buffer,
    /// `None` if its far agents are impostors.
    far: Option<FarTable>,
    /// Of each level.
    pub triangles: Vec<u64>,
}

impl Assets {
    pub fn new(frame: &Frame<'_>, character: &Character, far: bool) -> Result<Self> {
        let (context, baked, skin_in) = (frame.context, character.baked(), frame.options.skin_in);
        let meshes = MeshBuffers::new(context, character)?;
        let rows = PoseRows::new(character)?;
        let poses = impostor_poses(character, &rows)?;
        Ok(Self {
            character: character.clone(),
            draws: AgentDraws::new(context, baked, &meshes, skin_in != SkinIn::Vertex),
            rig: frame
                .cpu
                .is_none()
                .then(|| RigBuffers::new(context, baked, frame.staged))
                .transpose()?
                .map(Arc::new),
            skin: (skin_in == SkinIn::Compute).then(|| SkinKernel::new(context, &meshes)),
            far: if far { FarTable::new(context, character, &rows)? } else { None },
            impostor_poses: context.buffer_with("impostor poses", &poses, wgpu::BufferUsages::STORAGE),
            rows,
            triangles: character.levels().iter().map(|level| level.triangles as u64).collect(),
            meshes,
        })
    }

    pub fn prepare(&mut self, frame: &Frame<'_>, herd: &Herd) {
        let faded = herd.rosters().iter().flat_map(|roster| &roster.pages).any(|page| page.faded > 0);
        self.draws.prepare(frame.context, frame.format, frame.view, faded);
    }
}

/// Who culls and poses.
enum Driver {
    Cpu(Box<CpuDriver>),
    Gpu(Box<GpuDriver>),
}

struct GpuDriver {
    cull: CullPass,
    pose: PosePass,
    /// `None` for residents, whose control kernel writes both.
    uploads: Option<(PlaceUpload, LayerUpload)>,
}

pub(super) struct Chunk {
    /// Its first agent's place in the herd.
    pub first: usize,
    character: Character,
    pool: Pool,
    instances: wgpu::Buffer,
    driver: Driver,
    /// While the GPU steers.
    carry: Option<CarryPass>,
    skin: Option<SkinPass>,
    source: wgpu::BindGroup,
    impostors: Option<wgpu::BindGroup>,
    far: Option<FarList>,
}

impl Chunk {
    pub fn new(
        frame: &Frame<'_>,
        assets: &Assets,
        impostors: &ImpostorDraws,
        first: usize,
        capacity: Capacity,
        device_residents: bool,
    ) -> Result<Self> {
        let (context, baked) = (frame.context, assets.character.baked());
        let pool = Pool::new(context, baked, Capacity { far: assets.far.is_some(), ..capacity });
        let instances = pool.instance_buffer(context);
        let driver = match &assets.rig {
            Some(rig) => Driver::Gpu(Box::new(GpuDriver {
                cull: CullPass::new(context, baked, rig, &assets.rows, &pool, &instances),
                pose: PosePass::new(context, baked, rig, &pool),
                uploads: (!device_residents).then(|| {
                    (PlaceUpload::new(context, capacity.agents), LayerUpload::new(context, capacity.agents))
                }),
            })),
            None => Driver::Cpu(Box::new(CpuDriver::new(&assets.character)?)),
        };
        Ok(Self {
            first,
            character: assets.character.clone(),
            driver,
            carry: None,
            far: None,
            skin: assets
                .skin
                .as_ref()
                .map(|kernel| SkinPass::new(context, baked, kernel, &assets.meshes, &pool)),
            source: assets.draws.bind_source(context, &assets.meshes, pool.shapes()),
            impostors: capacity.impostors.then(|| {
                impostors.bind(
                    context,
                    &baked.impostor,
                    &assets.impostor_poses,
                    &instances,
                    pool.first_instance(List::Impostors),
                )
            }),
            instances,
            pool,
        })
    }

    /// The agents that it has room for.
    pub fn agents(&self) -> usize {
        self.pool.capacity.agents
    }

    pub fn end(&self) -> usize {
        self.first + self.agents()
    }

    /// Whether a roster of so many `agents` leaves it empty, or three quarters spare.
    pub fn is_too_large_for(&self, agents: usize) -> bool {
        agents <= self.first || self.agents() > PAGE.max(4 * (agents - self.first))
    }

    fn range(&self, roster: &Roster) -> Range<usize> {
        self.first..self.end().min(roster.instances.len())
    }

    /// The rules for frame `number`.
    pub fn rules(&self, frame: &Frame<'_>, roster: &Roster, number: u32) -> Rules {
        Rules::new(&frame.sight, self.character.baked(), self.pool.capacity, self.range(roster).len(), number)
    }

    /// Culls and poses, and uploads what is drawn.
    pub fn update_on_cpu(
        &mut self,
        frame: &Frame<'_>,
        cpu: Cpu,
        assets: &Assets,
        roster: &Roster,
        rules: &Rules,
    ) -> Result<Tally> {
        let agents = self.range(roster);
        let Driver::Cpu(driver) = &mut self.driver else { return Ok(Tally::default()) };
        let instances = &roster.instances[agents.clone()];
        let stances = roster.stances().slice(agents);
        driver.pose(batch_kernel(frame.staged), cpu, self.character.baked(), rules, instances, stances)?;
        driver.upload_shapes(frame, cpu, &self.character, &self.pool);
        driver.upload_lists(frame.context, instances, &self.pool, &self.instances);
        driver.upload_unposed(frame.context, &assets.rows, instances, stances, &self.pool, &self.instances);
        Ok(driver.tally)
    }

    /// On the GPU path only the device knows.
    pub fn may_have_far_agents(&self) -> bool {
        match &self.driver {
            Driver::Cpu(driver) => driver.tally.far > 0,
            Driver::Gpu(_) => self.pool.capacity.far,
        }
    }

    pub fn bind_far_agents(&mut self, context: &Context, raster: &FarRaster, assets: &Assets) {
        if let Some(table) = &assets.far {
            self.far.get_or_insert_with(|| FarList::new(context, raster, table, &self.pool, &self.instances));
        }
    }

    /// Its list of far agents, and the workgroups that have a thread for each.
    pub fn far_agents(&self) -> Option<(&FarList, Groups<'_>)> {
        let groups = match &self.driver {
            Driver::Cpu(driver) => Groups::Count(driver.tally.far.div_ceil(FAR_THREADS)),
            Driver::Gpu(driver) => driver.cull.far_groups(),
        };
        Some((self.far.as_ref().filter(|_| self.may_have_far_agents())?, groups))
    }

    /// Uploads what the kernels need, and binds them to its agents.
    pub fn update_on_gpu(
        &mut self,
        context: &Context,
        kernels: &CullKernels,
        roster: &Roster,
        rules: &Rules,
        (flock, residents): (Option<&GpuFlock>, Option<&GpuResidents>),
    ) -> Result<()> {
        let agents = self.range(roster);
        let Driver::Gpu(driver) = &mut self.driver else { return Ok(()) };
        let source = match &mut driver.uploads {
            Some((places, layers)) => {
                places.upload(context, roster, agents.clone());
                layers.upload(context, roster.stances().slice(agents.clone()))?;
                Some(AgentSource { places: &places.buffers, layers: &layers.buffers, first: 0 })
            }
            None => residents.and_then(|residents| residents.source(self.first)),
        };
        let Some(source) = source else { return Ok(()) };
        driver.cull.update(context, kernels, rules, source);
        driver.pose.bind(context, source.layers);
        self.carry = flock.filter(|_| agents.end <= roster.links.len()).map(|flock| {
            let mut carry =
                self.carry.take().unwrap_or_else(|| CarryPass::new(context, self.pool.capacity.agents));
            carry.upload(context, flock, roster, agents, source);
            carry
        });
        Ok(())
    }

    /// Must precede the pass that it is [culled](Self::cull) in.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        if let Driver::Gpu(driver) = &self.driver {
            driver.cull.clear(encoder);
        }
    }

    pub fn cull(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, kernels: &CullKernels) {
        if let Driver::Gpu(driver) = &self.driver {
            self.carry.iter().for_each(|carry| carry.dispatch(context, pass));
            driver.cull.dispatch(context, pass, kernels);
        }
    }

    pub fn pose(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, step: usize) {
        if let Driver::Gpu(driver) = &self.driver {
            (0..self.pool.capacity.levels).for_each(|level| {
                driver.pose.dispatch(context, pass, step, level, driver.cull.pose_groups(level))
            });
        }
    }

    pub fn skin(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, assets: &Assets) {
        let Some(skin) = &self.skin else { return };
        for level in 0..self.pool.capacity.levels {
            let groups = match &self.driver {
                Driver::Cpu(driver) => {
                    SkinPass::groups(&assets.character.baked().levels[level], driver.tally.skinned[level])
                }
                Driver::Gpu(driver) => driver.cull.skin_groups(level),
            };
            skin.dispatch(context, pass, level, groups);
        }
    }

    /// Waits for the device, and copies its pool's matrices to its own stretch of `palettes`.
    pub fn read_matrices(&self, context: &Context, palettes: &mut Palettes) -> Result<()> {
        let stride = self.character.baked().palette_matrices();
        let [first, end] = [self.first, self.end()].map(|agent| agent.min(palettes.agents()) * stride);
        self.pool.read_matrices(
            context,
            stride,
            &mut bytemuck::cast_slice_mut(&mut palettes.blocks)[first..end],
        )
    }

    /// A buffer that starts with the frame's [`Tally`], if the GPU makes it.
    pub fn tally_buffer(&self) -> Option<&wgpu::Buffer> {
        match &self.driver {
            Driver::Cpu(_) => None,
            Driver::Gpu(driver) => Some(&driver.cull.work),
        }
    }

    pub fn draw_level(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        assets: &Assets,
        level: usize,
        casting: bool,
    ) {
        if level < self.pool.capacity.levels {
            let list = if casting { List::Casting(level) } else { List::Seen(level) };
            pass.set_vertex_buffer(1, self.listed(list));
            pass.set_bind_group(1, &self.source, &[]);
            assets.draws.draw(context, pass, &assets.meshes, level, casting, |part| self.amount(list, part));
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

    /// What [`draw_level`](Self::draw_level) draws for the camera, at every level.
    pub fn batches<'a>(
        &'a self,
        assets: &'a Assets,
        character: CharacterId,
    ) -> impl Iterator<Item = AgentBatch<'a>> {
        let batches = (0..self.pool.capacity.levels).flat_map(move |level| {
            assets.draws.parts(level).enumerate().map(move |(part, (range, texture))| AgentBatch {
                character,
                level,
                shapes: self.pool.shapes(),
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
        self.instances.slice((self.pool.first_instance(list) * size_of::<Instance>()) as u64..)
    }

    fn amount(&self, list: List, part: usize) -> Amount<'_> {
        match &self.driver {
            Driver::Cpu(driver) => Amount::Count(match list {
                List::Seen(level) => driver.tally.seen[level],
                List::Casting(level) => driver.tally.casting[level],
                List::Impostors => driver.tally.impostors,
            }),
            Driver::Gpu(driver) => {
                let (buffer, offset) = driver.cull.draw_arguments(list, part);
                Amount::Indirect(buffer, offset)
            }
        }
    }
}
