//! Runs `cull.wgsl` on one pool, and owns the indirect arguments that it writes.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::skin::SKIN_THREADS;
use super::{List, Pool, PosePass};
use crate::anim::Baked;
use crate::crowd::Instance;
use crate::crowd::classify::Verdict;
use crate::crowd::roster::{PAGE, Roster, runs};
use crate::crowd::rules::Rules;
use crate::crowd::seating::Tally;
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{Context, Groups, Kernel};
use crate::profile::zone;

const CULL_THREADS: u32 = 64;
const SEAT_BYTES: usize = 12;
/// A tally, two more counters and two histograms.
const WORK_BYTES: usize = size_of::<Tally>() + 8 + 8 * Verdict::BINS as usize;

/// What changes as an agent walks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Motion {
    position: [f32; 3],
    rotation: [i16; 4],
}

/// What seldom changes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Look {
    scale: f32,
    tint: [u8; 4],
    generation: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Command {
    words: [u32; 5],
    kind: u32,
    level: u32,
    group_size: u32,
}

#[derive(Clone, Copy)]
enum Kind {
    Pose,
    Skin,
    Seen,
    Casting,
    Impostor,
}

/// The entry points in the order that they run, and whether each has a thread an agent.
pub(crate) struct CullKernels([(Kernel, bool); 5]);

impl CullKernels {
    pub fn new(context: &Context) -> Self {
        let layout = [Uniform, Read, Read, Write, Write, Write, Write, Write, Write];
        let entries =
            [("classify", true), ("budget", false), ("release", true), ("assign", true), ("finish", false)];
        Self(entries.map(|(entry, per_agent)| {
            (Kernel::new(context, throng_shaders::CULL, entry, &layout, &[]), per_agent)
        }))
    }
}

pub(crate) struct CullPass {
    rules: wgpu::Buffer,
    pub motions: wgpu::Buffer,
    looks: wgpu::Buffer,
    /// Starts with the frame's [`Tally`].
    pub work: wgpu::Buffer,
    commands: wgpu::Buffer,
    /// For each level, its first command: to pose, to skin, then to draw and to cast for each part.
    first_commands: Vec<usize>,
    bind_group: wgpu::BindGroup,
    agents: u32,
    /// The roster's revision at the last upload.
    uploaded: u64,
    packed_motions: Vec<Motion>,
    packed_looks: Vec<Look>,
}

impl CullPass {
    pub fn new(
        context: &Context,
        baked: &Baked,
        kernels: &CullKernels,
        pool: &Pool,
        instances: &wgpu::Buffer,
    ) -> Self {
        let mut commands =
            vec![Command { words: [0, 1, 0, 0, 0], kind: Kind::Impostor as u32, ..Default::default() }];
        let mut first_commands = Vec::new();
        for (level, index) in baked.levels[..pool.capacity.levels].iter().zip(0..) {
            first_commands.push(commands.len());
            let command = |kind: Kind, words, group_size| Command {
                words,
                kind: kind as u32,
                level: index,
                group_size,
            };
            commands.extend([
                command(Kind::Pose, [0; 5], PosePass::agents_per_group(level)),
                command(Kind::Skin, [0; 5], SKIN_THREADS),
            ]);
            for part in &level.mesh.parts {
                let words = [part.indices.len() as u32, 0, part.indices.start, 0, 0];
                commands.extend([command(Kind::Seen, words, 0), command(Kind::Casting, words, 0)]);
            }
        }
        let storage = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::STORAGE);
        let agents = pool.capacity.agents;
        let rules = context.buffer("cull rules", size_of::<Rules>() as u64, BufferUsages::UNIFORM);
        let (motions, looks) =
            (storage("motions", agents * size_of::<Motion>()), storage("looks", agents * size_of::<Look>()));
        let (seats, free) =
            (storage("seats", agents * SEAT_BYTES), storage("free slots", (2 + pool.capacity.slots) * 4));
        let work = storage("cull work", WORK_BYTES);
        let commands =
            context.buffer_with("commands", &commands, BufferUsages::STORAGE | BufferUsages::INDIRECT);
        let bind_group = kernels.0[0].0.bind(
            context,
            &[&rules, &motions, &looks, &seats, &work, &free, instances, &pool.jobs, &commands],
        );
        Self {
            rules,
            motions,
            looks,
            work,
            commands,
            first_commands,
            bind_group,
            agents: 0,
            uploaded: 0,
            packed_motions: Vec::new(),
            packed_looks: Vec::new(),
        }
    }

    /// Sends the rules, and the pages of the agents from `first` on that changed since the last upload.
    pub fn upload(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        rules: &Rules,
        roster: &Roster,
        first: usize,
    ) {
        zone!("upload agents");
        encoder.clear_buffer(&self.work, 0, None);
        context.upload(&self.rules, 0, &[*rules]);
        self.agents = rules.agents;
        let agents = &roster.instances[first..][..rules.agents as usize];
        let pages = || roster.page_changes(first..first + agents.len());

        let motion = |agent: &Instance| Motion { position: agent.position, rotation: agent.rotation };
        for run in runs(pages().map(|changes| changes.moved > self.uploaded), agents.len()) {
            send(context, &self.motions, run.start, &agents[run], motion, &mut self.packed_motions);
        }
        let look = |agent: &Instance| Look { scale: agent.scale, tint: agent.tint, generation: agent.base };
        for run in runs(pages().map(|changes| changes.restyled > self.uploaded), agents.len()) {
            send(context, &self.looks, run.start, &agents[run], look, &mut self.packed_looks);
        }
        self.uploaded = roster.revision;
    }

    pub fn dispatch(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, kernels: &CullKernels) {
        for (kernel, per_agent) in &kernels.0 {
            kernel.dispatch(
                context,
                pass,
                &self.bind_group,
                Groups::Count(if *per_agent { self.agents.div_ceil(CULL_THREADS) } else { 1 }),
            );
        }
    }

    pub fn pose_groups(&self, level: usize) -> Groups<'_> {
        Groups::Indirect(&self.commands, offset(self.first_commands[level]))
    }

    pub fn skin_groups(&self, level: usize) -> Groups<'_> {
        Groups::Indirect(&self.commands, offset(self.first_commands[level] + 1))
    }

    /// The indirect arguments that draw one part of a list's mesh.
    pub fn draw_arguments(&self, list: List, part: usize) -> (&wgpu::Buffer, u64) {
        let command = match list {
            List::Impostors => 0,
            List::Seen(level) => self.first_commands[level] + 2 + 2 * part,
            List::Casting(level) => self.first_commands[level] + 3 + 2 * part,
        };
        (&self.commands, offset(command))
    }
}

fn offset(command: usize) -> u64 {
    (command * size_of::<Command>()) as u64
}

fn send<T: Pod + Send>(
    context: &Context,
    buffer: &wgpu::Buffer,
    first: usize,
    agents: &[Instance],
    pack: impl Fn(&Instance) -> T + Send + Sync,
    packed: &mut Vec<T>,
) {
    agents.par_iter().with_min_len(PAGE).map(pack).collect_into_vec(packed);
    context.upload(buffer, (first * size_of::<T>()) as u64, packed);
}

#[cfg(test)]
mod tests {
    use throng_shaders::CULL;

    use super::*;
    use crate::crowd::rules::LevelRule;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant, wgsl_struct};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(CULL, Instance { position, scale, rotation, tint, base });
        assert_layout!(CULL, Look { scale, tint, generation });
        assert_layout!(CULL, Command { words, kind, level, group_size });
        assert_layout!(CULL, Tally { seen, casting, posed, skinned, impostors, overflowed });
        assert_layout!(CULL, LevelRule { distance, period_mask, blocks, cost });
        assert_layout!(
            CULL,
            Rules {
                planes,
                eye,
                perspective,
                shadow_fall,
                shadow_distance,
                center,
                radius,
                levels,
                impostor_distance,
                floor,
                level_count,
                frame,
                agents,
                slots,
                vertex_budget,
                stride
            }
        );
        for (name, bytes) in [("Motion", size_of::<Motion>()), ("Seat", SEAT_BYTES), ("Work", WORK_BYTES)] {
            assert_eq!(wgsl_struct(CULL, name).0, bytes, "{name}");
        }
    }

    #[test]
    fn constants_match_the_shader() {
        let constants = [
            ("CULL_THREADS", CULL_THREADS),
            ("JOB_HEADER", super::super::pool::JOB_HEADER as u32),
            ("BINS", Verdict::BINS),
            ("FIRST_BIN", Verdict::FIRST_BIN),
            ("IMPOSTOR", Verdict::IMPOSTOR),
            ("SEEN", Verdict::SEEN),
            ("CASTS", Verdict::CASTS),
            ("POSE_COMMAND", Kind::Pose as u32),
            ("SKIN_COMMAND", Kind::Skin as u32),
            ("SEEN_COMMAND", Kind::Seen as u32),
            ("CASTING_COMMAND", Kind::Casting as u32),
            ("IMPOSTOR_COMMAND", Kind::Impostor as u32),
        ];
        for (name, value) in constants {
            assert_eq!(wgsl_constant(CULL, name), value, "{name}");
        }
    }
}
