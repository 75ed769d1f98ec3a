//! Runs `cull.wgsl` on one pool, and owns the indirect arguments that it writes.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::pose::BY_AGENT_THREADS;
use super::skin::SKIN_THREADS;
use super::{LayerBuffers, List, PlaceBuffers, PoseGroups, PosePass, PosePool, RigBuffers};
use crate::character::{Baked, MAX_LEVELS};
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{Context, Groups, Kernel};
use crate::visibility::cull::Visibility;
use crate::visibility::pose_rows::PoseRows;
use crate::visibility::pose_slots::CullCounts;
use crate::visibility::rules::CullRules;

const CULL_THREADS: u32 = 64;
/// The threads in a workgroup of the kernels that draw far agents.
pub(crate) const FAR_THREADS: u32 = 64;
const POSE_SLOT_BYTES: usize = 12;
/// The part of the shader's `Work` that each frame clears: the counts, more counters and two histograms.
const CLEARED_BYTES: usize = size_of::<CullCounts>() + 4 * (MAX_LEVELS + 2) + 8 * Visibility::BINS as usize;

/// The buffers that hold a chunk's agents.
#[derive(Clone, Copy)]
pub(crate) struct AgentSource<'a> {
    pub places: &'a PlaceBuffers,
    pub layers: &'a LayerBuffers,
    /// The index in them of the chunk's first agent.
    pub first: usize,
}

/// Documented field by field in `cull.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct CullSource {
    first: u32,
    plane: u32,
    holders: u32,
    by_agent: u32,
    own_slots: u32,
    capacity: u32,
    padding: [u32; 2],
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
    ByAgent,
    Skin,
    Seen,
    Casting,
    Impostor,
    ByJoint,
    Far,
}

/// The entry points in the order that they run, and whether each has a thread an agent.
pub(crate) struct CullKernels([(Kernel, bool); 5]);

impl CullKernels {
    pub fn new(context: &Context) -> Self {
        let layout = [Uniform, Read, Read, Write, Write, Read, Write, Write, Write, Uniform, Uniform];
        let entries =
            [("classify", true), ("budget", false), ("release", true), ("assign", true), ("finish", false)];
        Self(entries.map(|(entry, per_agent)| {
            (Kernel::new(context, throng_shaders::CULL, entry, &layout, &[]), per_agent)
        }))
    }
}

pub(crate) struct CullPass {
    rules: wgpu::Buffer,
    source: CullSource,
    source_buffer: wgpu::Buffer,
    far_clips: wgpu::Buffer,
    pose_slots: wgpu::Buffer,
    /// Starts with the frame's [`CullCounts`].
    pub work: wgpu::Buffer,
    instances: wgpu::Buffer,
    jobs: wgpu::Buffer,
    commands: wgpu::Buffer,
    /// For each level, its first command: to pose by agent and by joint, to skin, then to draw and to cast for each part.
    first_commands: Vec<usize>,
    /// The places and the layers that it reads, and the bind group over them.
    bound: Option<(PlaceBuffers, wgpu::Buffer, wgpu::BindGroup)>,
    agents: u32,
}

impl CullPass {
    pub fn new(
        context: &Context,
        baked: &Baked,
        rig: &RigBuffers,
        rows: &PoseRows,
        pool: &PosePool,
        instances: &wgpu::Buffer,
    ) -> Self {
        let mut commands = vec![
            Command { words: [0, 1, 0, 0, 0], kind: Kind::Impostor as u32, ..Default::default() },
            Command { kind: Kind::Far as u32, group_size: FAR_THREADS, ..Default::default() },
        ];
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
                command(Kind::ByAgent, [0; 5], BY_AGENT_THREADS),
                command(Kind::ByJoint, [0; 5], PosePass::agents_per_group(level)),
                command(Kind::Skin, [0; 5], SKIN_THREADS),
            ]);
            for part in &level.mesh.parts {
                let words = [part.indices.len() as u32, 0, part.indices.start, 0, 0];
                commands.extend([command(Kind::Seen, words, 0), command(Kind::Casting, words, 0)]);
            }
        }
        let storage = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::STORAGE);
        let uniform = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::UNIFORM);
        let source = CullSource {
            by_agent: rig.poses_by_agent().into(),
            own_slots: (!pool.capacity.impostors).into(),
            capacity: pool.capacity.agents as u32,
            ..Default::default()
        };
        Self {
            far_clips: context.buffer_with("far clips", &rows.clips, BufferUsages::UNIFORM),
            rules: uniform("cull rules", size_of::<CullRules>()),
            source,
            source_buffer: uniform("cull source", size_of::<CullSource>()),
            pose_slots: storage("pose_slots", pool.capacity.agents * POSE_SLOT_BYTES),
            work: storage("cull work", CLEARED_BYTES + (2 + pool.capacity.slots) * 4),
            instances: instances.clone(),
            jobs: pool.jobs.clone(),
            commands: context.buffer_with(
                "commands",
                &commands,
                BufferUsages::STORAGE | BufferUsages::INDIRECT,
            ),
            first_commands,
            bound: None,
            agents: 0,
        }
    }

    /// Sends the frame's rules, and has it read `agents`.
    pub fn update(
        &mut self,
        context: &Context,
        kernels: &CullKernels,
        rules: &CullRules,
        agents: AgentSource<'_>,
    ) {
        context.upload(&self.rules, 0, &[*rules]);
        let source = CullSource {
            first: agents.first as u32,
            plane: agents.layers.plane as u32,
            holders: self.agents.max(rules.agents),
            ..self.source
        };
        if std::mem::replace(&mut self.source, source) != source {
            context.upload(&self.source_buffer, 0, &[source]);
        }
        self.agents = rules.agents;

        let layers = &agents.layers.layers;
        if !self.bound.as_ref().is_some_and(|bound| (&bound.0, &bound.1) == (agents.places, layers)) {
            let buffers = [
                &self.rules,
                &agents.places.places,
                &agents.places.looks,
                &self.pose_slots,
                &self.work,
                layers,
                &self.instances,
                &self.jobs,
                &self.commands,
                &self.source_buffer,
                &self.far_clips,
            ];
            self.bound =
                Some((agents.places.clone(), layers.clone(), kernels.0[0].0.bind(context, &buffers)));
        }
    }

    /// Must precede the pass that it is [dispatched](Self::dispatch) in.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.work, 0, Some(CLEARED_BYTES as u64));
    }

    pub fn dispatch(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, kernels: &CullKernels) {
        let Some((_, _, bind_group)) = &self.bound else { return };
        for (kernel, per_agent) in &kernels.0 {
            let groups = if *per_agent { self.source.holders.div_ceil(CULL_THREADS) } else { 1 };
            kernel.dispatch(context, pass, bind_group, Groups::Count(groups));
        }
    }

    pub fn pose_groups(&self, level: usize) -> PoseGroups<'_> {
        PoseGroups { by_agent: self.groups(level, 0), by_joint: self.groups(level, 1) }
    }

    pub fn skin_groups(&self, level: usize) -> Groups<'_> {
        self.groups(level, 2)
    }

    /// The workgroups that have a thread for each far agent.
    pub fn far_groups(&self) -> Groups<'_> {
        Groups::Indirect(&self.commands, offset(1))
    }

    fn groups(&self, level: usize, command: usize) -> Groups<'_> {
        Groups::Indirect(&self.commands, offset(self.first_commands[level] + command))
    }

    /// The indirect arguments that draw one part of a list's mesh.
    pub fn draw_arguments(&self, list: List, part: usize) -> (&wgpu::Buffer, u64) {
        let command = match list {
            List::Impostors => 0,
            List::Seen(level) => self.first_commands[level] + 3 + 2 * part,
            List::Casting(level) => self.first_commands[level] + 4 + 2 * part,
        };
        (&self.commands, offset(command))
    }
}

fn offset(command: usize) -> u64 {
    (command * size_of::<Command>()) as u64
}

#[cfg(test)]
mod tests {
    use throng_shaders::CULL;

    use super::*;
    use crate::agents::Instance;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant, wgsl_struct};
    use crate::visibility::rules::LevelRule;

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(CULL, Instance { position, scale, rotation, tint, base });
        assert_layout!(CULL, CullSource { first, plane, holders, by_agent, own_slots, capacity, padding });
        assert_layout!(CULL, Command { words, kind, level, group_size });
        assert_layout!(CULL, CullCounts { seen, casting, posed, skinned, impostors, overflowed, far });
        assert_layout!(CULL, LevelRule { distance, period_mask, blocks, cost });
        assert_layout!(
            CULL,
            CullRules {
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
                stride,
                far_distance,
                padding_1,
                padding_2,
                padding_3
            }
        );
        assert_eq!(wgsl_struct(CULL, "PoseSlot").0, POSE_SLOT_BYTES);
        assert!(wgsl_struct(CULL, "Work").1.contains(&("used_slots".into(), CLEARED_BYTES)));
    }

    #[test]
    fn constants_match_the_shader() {
        let constants = [
            ("CULL_THREADS", CULL_THREADS),
            ("JOB_HEADER", super::super::pool::JOB_HEADER as u32),
            ("BINS", Visibility::BINS),
            ("FIRST_BIN", Visibility::FIRST_BIN),
            ("FAR", Visibility::FAR),
            ("FAR_HEADER", super::super::pool::FAR_HEADER as u32),
            ("FAR_COMMAND", Kind::Far as u32),
            ("IMPOSTOR", Visibility::IMPOSTOR),
            ("SEEN", Visibility::SEEN),
            ("CASTS", Visibility::CASTS),
            ("BY_JOINT_HEADER", super::super::pool::BY_JOINT_HEADER as u32),
            ("BY_AGENT_COMMAND", Kind::ByAgent as u32),
            ("BY_JOINT_COMMAND", Kind::ByJoint as u32),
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
