//! Runs `steer.wgsl` on a flock that stays on the device.

mod carry;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::carry::CarryPass;
use crate::base::shared_table::SharedTable;
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::growth::refitted;
use crate::gpu::moves::{MoveKernels, PART_BYTES, Records};
use crate::gpu::work::{TableBuffer, Work};
use crate::gpu::{Context, Kernel};
use crate::profile::{Stage, zone};
use crate::steering::flock::{Flock, FlockStep};
use crate::steering::grid::Cells;
use crate::steering::records::{Body, Intent};
use crate::{Error, Result};

const STEER_THREADS: u32 = 64;
const NEIGHBOUR_BYTES: usize = 24;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    agents: u32,
    obstacles: u32,
    cell_mask: u32,
    cell_width: u32,
    widest: f32,
    seconds: f32,
    leg_seconds: f32,
    padding: u32,
}

fn groups(items: usize) -> usize {
    items.div_ceil(STEER_THREADS as usize)
}

/// The GPU twin of [`Flock`]. Clones share the buffers.
#[derive(Clone)]
pub struct GpuFlock {
    /// In the order that they run, each with whether it has a thread a cell rather than an agent.
    kernels: [(Kernel, bool); 5],
    intents_kernel: Kernel,
    report_kernel: Kernel,
    carry_kernel: Kernel,
    move_kernels: MoveKernels,
    /// Of the last step.
    agents: usize,
    buffers: FlockBuffers,
    table: TableBuffer,
    reported: wgpu::Buffer,
    /// The slots of the last report, and the buffer that lists them.
    report_list: Option<(Arc<[u32]>, wgpu::Buffer)>,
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
    /// A copy of `flock`'s intents, bodies and table.
    pub fn new(context: &Context, flock: &Flock) -> Result<Self> {
        let mut copy = Self::empty(context);
        copy.reserve(context, &mut Work::default(), &flock.table, flock.bodies.len())?;
        context.upload(&copy.buffers.intents, 0, &flock.intents);
        copy.upload_bodies(context, &flock.bodies);
        copy.agents = flock.bodies.len();
        Ok(copy)
    }

    pub(crate) fn empty(context: &Context) -> Self {
        let layout = [Uniform, Read, Read, Read, Write, Write, Write, Write];
        let entries =
            [("clear", true), ("enlist", false), ("reserve", true), ("place", false), ("walk", false)];
        Self {
            kernels: entries.map(|(entry, per_cell)| {
                (Kernel::new(context, throng_shaders::STEER, entry, &layout, &[]), per_cell)
            }),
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
            buffers: FlockBuffers::new(context, 0),
            table: TableBuffer::new(context),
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

    /// Only for buffers that have never held any.
    pub(crate) fn upload_bodies(&self, context: &Context, bodies: &[Body]) {
        context.upload(&self.buffers.bodies, 0, bodies);
    }

    pub(crate) fn bodies(&self) -> &wgpu::Buffer {
        &self.buffers.bodies
    }

    /// Records the pass `steer`. It takes the obstacles and the largest radius from `flock`.
    pub fn step(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        flock: &Flock,
        seconds: f32,
    ) {
        zone!(Steer, "record steering");
        let obstacles = flock.obstacles.clone();
        let step = FlockStep {
            agents: self.agents,
            widest: flock.widest,
            moves: Vec::new(),
            intents: Vec::new(),
            obstacles,
        };
        let mut work = Work::default();
        self.list_step(context, &mut work, &step, seconds);
        work.record(context, encoder);
    }

    /// Lists a step that it has room for.
    pub(crate) fn list_step(&mut self, context: &Context, work: &mut Work, step: &FlockStep, seconds: f32) {
        let FlockBuffers { intents, bodies, ranks, sorted, .. } = &self.buffers;
        if !step.moves.is_empty() {
            let parts = size_of::<Body>() / PART_BYTES;
            let records = Records { buffer: bodies, first: 0, slot_stride: parts, part_stride: 1 };
            self.move_kernels.list(context, work, &step.moves, parts, records, records);
        }
        for piece in context.command_pieces(&step.intents) {
            let bound =
                self.intents_kernel.bind(context, &[&context.step_buffer("changed intents", piece), intents]);
            work.dispatch(Stage::Steer, "steer", &self.intents_kernel, &bound, groups(piece.len()));
        }
        self.agents = step.agents;
        let pieces = Flock::pieces(seconds);
        let cells = Cells::for_agents(step.agents);
        let settings = Settings {
            agents: step.agents as u32,
            obstacles: step.obstacles.len() as u32,
            cell_mask: cells.mask,
            cell_width: cells.width,
            widest: step.widest,
            seconds: seconds / pieces.max(1) as f32,
            leg_seconds: seconds,
            padding: 0,
        };
        let obstacles = context.step_buffer("obstacles", &step.obstacles);
        let bind = |settings: Settings| {
            let settings = context.step_buffer("steering", &[settings]);
            let buffers = [
                &settings,
                intents,
                &self.table.buffer,
                &obstacles,
                bodies,
                &self.buffers.cells,
                ranks,
                sorted,
            ];
            self.kernels[0].0.bind(context, &buffers)
        };
        let last = bind(settings);
        let earlier = (pieces > 1).then(|| bind(Settings { leg_seconds: 0.0, ..settings }));
        // A step of no time only takes in the intents, which the second kernel does.
        let dispatches = (pieces as usize * self.kernels.len()).max(2);
        for (nth, (kernel, per_cell)) in (1..=dispatches).zip(self.kernels.iter().cycle()) {
            let bound = earlier.as_ref().filter(|_| nth < dispatches).unwrap_or(&last);
            let threads = if *per_cell { cells.mask as usize + 1 } else { step.agents };
            work.dispatch(Stage::Steer, "steer", kernel, bound, groups(threads));
        }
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

#[cfg(test)]
mod tests {
    use throng_shaders::STEER;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant, wgsl_float, wgsl_struct};
    use crate::steering::records::{Capsule, IntentCommand};
    use crate::steering::tuning::*;

    #[test]
    fn layouts_and_constants_match_the_shader() {
        assert_layout!(
            STEER,
            Intent {
                goal,
                position,
                facing,
                phases,
                speed,
                radius,
                scale,
                route,
                gaits,
                padding,
                stamps,
                pace
            }
        );
        assert_layout!(STEER, Body { position, velocity, facing, phases, pace, radius, stretch, stamps });
        assert_layout!(throng_shaders::STEER_INTENTS, IntentCommand { slot_plus_one, padding, intent });
        assert_layout!(STEER, Capsule { start, end, radius, padding });
        assert_layout!(
            STEER,
            Settings { agents, obstacles, cell_mask, cell_width, widest, seconds, leg_seconds, padding }
        );
        assert_eq!(wgsl_struct(STEER, "Neighbour").0, NEIGHBOUR_BYTES);
        let words = [
            ("STEER_THREADS", STEER_THREADS),
            ("MOST_IN_CELL", MOST_IN_CELL),
            ("SMALLER_CLASSES_SEEN", SMALLER_CLASSES_SEEN),
            ("CLASS_STRIDE", CLASS_STRIDE),
            ("JOINED", Intent::JOINED),
            ("MOVED", Intent::MOVED),
            ("TURNED", Intent::TURNED),
            ("ORDERED", Intent::ORDERED),
            ("ARRIVED", Body::ARRIVED),
            ("HALTED", Body::HALTED),
            ("NO_STRETCH", Body::NO_STRETCH),
        ];
        words.into_iter().for_each(|(name, value)| assert_eq!(wgsl_constant(STEER, name), value, "{name}"));
        macro_rules! floats {
            ($($name:ident),+) => { $(assert_eq!(wgsl_float(STEER, stringify!($name)), $name, stringify!($name));)+ };
        }
        floats!(
            RANGE,
            COMFORT,
            HORIZON,
            REACTION,
            AVOIDANCE,
            KEEP_RIGHT,
            TOUCH,
            PUSH,
            YIELDING,
            SQUEEZE,
            MOST_PUSH,
            RELAXATION,
            MOST_ACCELERATION,
            HURRY,
            SIDESTEP,
            BRAKING,
            LOOK_AHEAD,
            MOST_TURNING,
            TURNING,
            PACING
        );
    }
}
