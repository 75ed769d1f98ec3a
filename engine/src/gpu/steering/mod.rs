//! Runs `steer.wgsl` on a flock that stays on the device.

mod carry;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

pub(crate) use self::carry::CarryPass;
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{Context, Groups, Kernel};
use crate::profile::zone;
use crate::steering::flock::Flock;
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
    padding: [u32; 2],
}

fn groups(items: usize) -> Groups<'static> {
    Groups::Count((items as u32).div_ceil(STEER_THREADS))
}

fn storage(context: &Context, label: &str, bytes: usize) -> wgpu::Buffer {
    context.buffer(label, bytes as u64, BufferUsages::STORAGE)
}

/// Writes `contents` to the start of `buffer`, or of a larger one that replaces it.
fn refill<T: Pod>(context: &Context, buffer: &mut wgpu::Buffer, label: &str, contents: &[T]) {
    context.make_room(buffer, label, size_of_val(contents));
    context.upload(buffer, 0, contents);
}

/// The GPU twin of [`Flock`].
pub struct GpuFlock {
    /// In the order that they run, each with whether it has a thread a cell rather than an agent.
    kernels: [(Kernel, bool); 5],
    report_kernel: Kernel,
    carry_kernel: Kernel,
    agents: usize,
    room: Room,
    settings: wgpu::Buffer,
    table: wgpu::Buffer,
    table_revision: Option<u64>,
    obstacles: wgpu::Buffer,
    watched: wgpu::Buffer,
    reported: wgpu::Buffer,
}

/// The buffers that grow with the agents.
struct Room {
    agents: usize,
    intents: wgpu::Buffer,
    bodies: wgpu::Buffer,
    cells: wgpu::Buffer,
    ranks: wgpu::Buffer,
    sorted: wgpu::Buffer,
}

impl Room {
    /// For `wanted` agents if they fit, and otherwise for as many as do, which must be `needed`.
    fn new(context: &Context, needed: usize, wanted: usize) -> Result<Self> {
        let fits = context.binding_bytes() / 256 * 256 / size_of::<Intent>() as u64;
        Error::check_fit("steered agents", "one GPU buffer", needed as u64, fits)?;
        let agents = wanted.min(fits as usize);
        Ok(Self {
            agents,
            intents: storage(context, "intents", agents * size_of::<Intent>()),
            bodies: storage(context, "bodies", agents * size_of::<Body>()),
            cells: storage(context, "cells", 8 + 8 * (Cells::for_agents(agents).mask as usize + 1)),
            ranks: storage(context, "ranks", agents * 4),
            sorted: storage(context, "neighbours", agents * NEIGHBOUR_BYTES),
        })
    }
}

impl GpuFlock {
    /// A copy of `flock`'s intents and bodies.
    pub fn new(context: &Context, flock: &Flock) -> Result<Self> {
        let agents = flock.bodies.len();
        let room = Room::new(context, agents, agents)?;
        context.upload(&room.intents, 0, &flock.intents);
        context.upload(&room.bodies, 0, &flock.bodies);
        let layout = [Uniform, Read, Read, Read, Write, Write, Write, Write];
        let entries =
            [("clear", true), ("enlist", false), ("reserve", true), ("place", false), ("walk", false)];
        Ok(Self {
            kernels: entries.map(|(entry, per_cell)| {
                (Kernel::new(context, throng_shaders::STEER, entry, &layout, &[]), per_cell)
            }),
            report_kernel: Kernel::new(
                context,
                throng_shaders::STEER_REPORT,
                "report",
                &[Read, Read, Write],
                &[],
            ),
            carry_kernel: CarryPass::kernel(context),
            agents,
            room,
            settings: context.buffer("steering", size_of::<Settings>() as u64, BufferUsages::UNIFORM),
            table: storage(context, "routes and gaits", 0),
            table_revision: None,
            obstacles: storage(context, "obstacles", 0),
            watched: storage(context, "watched", 0),
            reported: storage(context, "reported bodies", 0),
        })
    }

    /// Makes room for `agents`, and keeps the bodies. Returns whether the intents were lost.
    pub(crate) fn fit(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        agents: usize,
    ) -> Result<bool> {
        let grows = agents > self.room.agents;
        if grows {
            let room = Room::new(context, agents, agents.max(self.room.agents * 3 / 2))?;
            encoder.copy_buffer_to_buffer(
                &self.room.bodies,
                0,
                &room.bodies,
                0,
                (self.agents * size_of::<Body>()) as u64,
            );
            self.room = room;
        }
        self.agents = agents;
        Ok(grows)
    }

    pub(crate) fn upload_intents(&self, context: &Context, flock: &Flock, slots: Range<usize>) {
        context.upload(&self.room.intents, (slots.start * size_of::<Intent>()) as u64, &flock.intents[slots]);
    }

    /// Records the pass `steer`, once a submission. It takes all but the intents and bodies from `flock`.
    pub fn step(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        flock: &Flock,
        seconds: f32,
    ) {
        zone!("record steering");
        if self.table_revision.replace(flock.table.revision) != Some(flock.table.revision) {
            refill(context, &mut self.table, "routes and gaits", &flock.table.entries);
        }
        refill(context, &mut self.obstacles, "obstacles", &flock.obstacles);
        let (pieces, cells) = (Flock::pieces(seconds), Cells::for_agents(self.agents));
        let settings = Settings {
            agents: self.agents as u32,
            obstacles: flock.obstacles.len() as u32,
            cell_mask: cells.mask,
            cell_width: cells.width,
            widest: flock.widest,
            seconds: seconds / pieces.max(1) as f32,
            padding: [0; 2],
        };
        context.upload(&self.settings, 0, &[settings]);
        let Room { intents, bodies, ranks, sorted, .. } = &self.room;
        let buffers =
            [&self.settings, intents, &self.table, &self.obstacles, bodies, &self.room.cells, ranks, sorted];
        let bound = self.kernels[0].0.bind(context, &buffers);
        context.compute_pass(encoder, "steer", |pass| {
            // A step of no time only takes in the intents, which the second kernel does.
            for (kernel, per_cell) in
                self.kernels.iter().cycle().take((pieces as usize * self.kernels.len()).max(2))
            {
                kernel.dispatch(
                    context,
                    pass,
                    &bound,
                    groups(if *per_cell { cells.mask as usize + 1 } else { self.agents }),
                );
            }
        });
    }

    /// Records copying the bodies of `slots` to the start of the buffer that it returns.
    pub(crate) fn report(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        slots: &[u32],
    ) -> &wgpu::Buffer {
        refill(context, &mut self.watched, "watched", &[&[slots.len() as u32], slots].concat());
        if self.reported.size() < (slots.len() * size_of::<Body>()) as u64 {
            self.reported = storage(
                context,
                "reported bodies",
                (slots.len() * 2).min(self.room.agents) * size_of::<Body>(),
            );
        }
        let bound = self.report_kernel.bind(context, &[&self.room.bodies, &self.watched, &self.reported]);
        context.compute_pass(encoder, "report", |pass| {
            self.report_kernel.dispatch(context, pass, &bound, groups(slots.len()))
        });
        &self.reported
    }

    /// Waits for the submitted work, and copies the bodies back.
    pub fn read(&self, context: &Context) -> Result<Vec<Body>> {
        context.read(&self.room.bodies, 0..(self.agents * size_of::<Body>()) as u64)
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::STEER;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant, wgsl_float, wgsl_struct};
    use crate::steering::records::Capsule;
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
                stretch,
                stamps,
                pace
            }
        );
        assert_layout!(STEER, Body { position, velocity, facing, phases, pace, radius, stretch, stamps });
        assert_layout!(STEER, Capsule { start, end, radius, padding });
        assert_layout!(
            STEER,
            Settings { agents, obstacles, cell_mask, cell_width, widest, seconds, padding }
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
