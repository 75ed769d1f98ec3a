//! A flock that stays on the device.

mod carry;
mod step;

use std::sync::Arc;

pub(crate) use self::carry::CarryPass;
use self::step::StepKernels;
use crate::base::shared_table::SharedTable;
use crate::gpu::Binding::{Read, Write};
use crate::gpu::growth::refitted;
use crate::gpu::moves::MoveKernels;
use crate::gpu::navigation::GpuGround;
use crate::gpu::work::{TableBuffer, Work};
use crate::gpu::{Context, Kernel};
use crate::profile::Stage;
use crate::steering::chase::MOST_STRIKES;
use crate::steering::grid::Cells;
use crate::steering::records::{Body, Intent};
use crate::{Error, Result};

const STEER_THREADS: u32 = 64;
pub(crate) const NEIGHBOUR_BYTES: usize = 32;
/// Also of the header of their list.
const STRIKE_BYTES: usize = 32;

fn groups(items: usize) -> usize {
    items.div_ceil(STEER_THREADS as usize)
}

/// The GPU twin of a flock. Clones share the buffers.
#[derive(Clone)]
pub struct GpuFlock {
    kernels: StepKernels,
    intents_kernel: Kernel,
    report_kernel: Kernel,
    carry_kernel: Kernel,
    move_kernels: MoveKernels,
    /// Of the last step.
    agents: usize,
    widest: f32,
    buffers: FlockBuffers,
    table: TableBuffer,
    ground: GpuGround,
    /// `None` until an agent has chased.
    strikes: Option<StrikeList>,
    reported: wgpu::Buffer,
    /// The slots of the last report, and the buffer that lists them.
    report_list: Option<(Arc<[u32]>, wgpu::Buffer)>,
}

/// The strikes of the last frame that had steps, as `chase.wgsl` lists them. Clip events are listed in the same way.
#[derive(Clone, Debug)]
pub(crate) struct StrikeList {
    pub buffer: wgpu::Buffer,
    /// The number of that frame's last step.
    pub step: u64,
}

/// The agents by their cells, as the last step that was recorded has sorted them.
#[derive(Clone, Copy)]
pub(crate) struct DeviceGrid<'a> {
    /// Both as `neighbours.wgsl` has them.
    pub cells: &'a wgpu::Buffer,
    pub sorted: &'a wgpu::Buffer,
    pub agents: usize,
    pub widest: f32,
}

impl StrikeList {
    pub fn new(context: &Context) -> Self {
        Self { buffer: context.storage("strikes", (1 + MOST_STRIKES) * STRIKE_BYTES), step: 0 }
    }
}

/// The buffers that grow with the agents.
#[derive(Clone)]
struct FlockBuffers {
    agents: usize,
    intents: wgpu::Buffer,
    bodies: wgpu::Buffer,
    cells: wgpu::Buffer,
    ranks: wgpu::Buffer,
    sorted: wgpu::Buffer,
}

impl FlockBuffers {
    fn new(context: &Context, agents: usize) -> Self {
        Self {
            agents,
            intents: context.storage("intents", agents * size_of::<Intent>()),
            bodies: context.storage("bodies", agents * size_of::<Body>()),
            cells: context.storage("cells", 8 + 8 * (Cells::for_agents(agents).mask as usize + 1)),
            ranks: context.storage("ranks", agents * 4),
            sorted: context.storage("neighbours", agents * NEIGHBOUR_BYTES),
        }
    }
}

impl GpuFlock {
    /// Without agents.
    pub fn new(context: &Context) -> Self {
        Self {
            kernels: StepKernels::new(context),
            intents_kernel: Kernel::new(
                context,
                throng_shaders::STEER_INTENTS,
                "scatter",
                &[Read, Write],
                &[],
            ),
            report_kernel: Kernel::new(
                context,
                throng_shaders::STEER_REPORT,
                "report",
                &[Read, Read, Write],
                &[],
            ),
            carry_kernel: CarryPass::kernel(context),
            move_kernels: MoveKernels::new(context),
            agents: 0,
            widest: 0.0,
            buffers: FlockBuffers::new(context, 0),
            table: TableBuffer::new(context),
            ground: GpuGround::new(context),
            strikes: None,
            report_list: None,
            reported: context.storage("reported bodies", 0),
        }
    }

    /// Fits the buffers to `agents` and keeps what they hold, and sends what is new in the table.
    pub(crate) fn reserve(
        &mut self,
        context: &Context,
        work: &mut Work,
        table: &SharedTable,
        agents: usize,
    ) -> Result<()> {
        self.table.update(context, "points of routes", table)?;
        let fits = context.most::<Intent>();
        Error::check_fit("steered agents", "one GPU buffer", agents as u64, fits as u64)?;
        if let Some(capacity) = refitted(self.buffers.agents, agents, fits) {
            let room = FlockBuffers::new(context, capacity);
            let kept = capacity.min(self.buffers.agents);
            work.copy(&self.buffers.intents, 0..kept * size_of::<Intent>(), &room.intents, 0);
            work.copy(&self.buffers.bodies, 0..kept * size_of::<Body>(), &room.bodies, 0);
            self.buffers = room;
            self.reported = context.storage("reported bodies", 0);
        }
        Ok(())
    }

    pub(crate) fn grid(&self) -> DeviceGrid<'_> {
        let FlockBuffers { cells, sorted, .. } = &self.buffers;
        DeviceGrid { cells, sorted, agents: self.agents, widest: self.widest }
    }

    pub(crate) fn strikes(&self) -> Option<&StrikeList> {
        self.strikes.as_ref()
    }

    /// Precedes the steps of a frame, whose last has the number `step`.
    pub(crate) fn clear_strikes(&mut self, encoder: &mut wgpu::CommandEncoder, step: u64) {
        if let Some(strikes) = &mut self.strikes {
            encoder.clear_buffer(&strikes.buffer, 0, Some(STRIKE_BYTES as u64));
            strikes.step = step;
        }
    }

    /// Only for buffers that have never held any.
    pub(crate) fn upload_bodies(&self, context: &Context, bodies: &[Body]) {
        context.upload(&self.buffers.bodies, 0, bodies);
    }

    pub(crate) fn bodies(&self) -> &wgpu::Buffer {
        &self.buffers.bodies
    }

    /// Lists copying the bodies of `slots` to the start of the buffer that it returns.
    pub(crate) fn list_report(
        &mut self,
        context: &Context,
        work: &mut Work,
        slots: &Arc<[u32]>,
    ) -> wgpu::Buffer {
        self.report_list.take_if(|(listed, _)| !Arc::ptr_eq(listed, slots));
        let (_, list) = self.report_list.get_or_insert_with(|| {
            (
                Arc::clone(slots),
                context.step_buffer("bodies to report", &[&[slots.len() as u32], &**slots].concat()),
            )
        });
        context.grow(&mut self.reported, "reported bodies", slots.len() * size_of::<Body>());
        let bound = self.report_kernel.bind(context, &[&self.buffers.bodies, list, &self.reported]);
        work.dispatch(Stage::Steer, "report", &self.report_kernel, &bound, groups(slots.len()));
        self.reported.clone()
    }

    /// Waits for the submitted work, and copies the bodies back.
    pub fn read(&self, context: &Context) -> Result<Vec<Body>> {
        context.read(&self.buffers.bodies, 0..(self.agents * size_of::<Body>()) as u64)
    }
}
