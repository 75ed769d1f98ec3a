//! The indirect arguments that `commands.wgsl` writes for one pool.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use crate::character::Level;
use crate::gpu::crowd::pose::BY_AGENT_THREADS;
use crate::gpu::crowd::skin::SKIN_THREADS;
use crate::gpu::crowd::{List, PoseGroups, PosePass};
use crate::gpu::{Context, Groups};

/// The threads in a workgroup of the kernels that draw far agents.
pub(crate) const FAR_THREADS: u32 = 64;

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
    LateSeen,
    Redrawn,
    FarCasting,
}

/// A level has these commands, and then the draws for each of its parts.
const DISPATCHES: usize = 3;
const DRAWS: [Kind; 4] = [Kind::Seen, Kind::Casting, Kind::LateSeen, Kind::Redrawn];

pub(crate) struct Commands {
    pub(super) buffer: wgpu::Buffer,
    /// For each level, its first command.
    firsts: Vec<usize>,
}

impl Commands {
    pub(super) fn new(context: &Context, levels: &[Level]) -> Self {
        let mut commands = vec![
            Command { words: [0, 1, 0, 0, 0], kind: Kind::Impostor as u32, ..Default::default() },
            Command { kind: Kind::Far as u32, group_size: FAR_THREADS, ..Default::default() },
            Command { words: [0, 1, 0, 0, 0], kind: Kind::FarCasting as u32, ..Default::default() },
        ];
        let mut firsts = Vec::new();
        for (level, index) in levels.iter().zip(0..) {
            firsts.push(commands.len());
            let command = |kind: Kind, words, group_size| Command {
                words,
                kind: kind as u32,
                level: index,
                group_size,
            };
            let dispatches: [Command; DISPATCHES] = [
                command(Kind::ByAgent, [0; 5], BY_AGENT_THREADS),
                command(Kind::ByJoint, [0; 5], PosePass::agents_per_group(level)),
                command(Kind::Skin, [0; 5], SKIN_THREADS),
            ];
            commands.extend(dispatches);
            for part in &level.mesh.parts {
                let words = [part.indices.len() as u32, 0, part.indices.start, 0, 0];
                commands.extend(DRAWS.map(|kind| command(kind, words, 0)));
            }
        }
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT;
        Self { buffer: context.buffer_with("commands", &commands, usage), firsts }
    }

    pub fn pose_groups(&self, level: usize) -> PoseGroups<'_> {
        PoseGroups { by_agent: self.groups(level, 0), by_joint: self.groups(level, 1) }
    }

    pub fn skin_groups(&self, level: usize) -> Groups<'_> {
        self.groups(level, 2)
    }

    /// The workgroups that have a thread for each far agent.
    pub fn far_groups(&self) -> Groups<'_> {
        Groups::Indirect(&self.buffer, offset(1))
    }

    /// The indirect arguments that draw a rectangle for each.
    pub fn far_rectangles(&self) -> (&wgpu::Buffer, u64) {
        (&self.buffer, offset(2))
    }

    fn groups(&self, level: usize, command: usize) -> Groups<'_> {
        Groups::Indirect(&self.buffer, offset(self.firsts[level] + command))
    }

    /// The indirect arguments that draw one part of a list's mesh.
    pub fn draw_arguments(&self, list: List, part: usize) -> (&wgpu::Buffer, u64) {
        let draws = |level: usize| self.firsts[level] + DISPATCHES + DRAWS.len() * part;
        let command = match list {
            List::Impostors => 0,
            List::Seen(level) => draws(level),
            List::Casting(level) => draws(level) + 1,
            List::LateSeen(level) => draws(level) + 2,
            List::Redrawn(level) => draws(level) + 3,
        };
        (&self.buffer, offset(command))
    }
}

fn offset(command: usize) -> u64 {
    (command * size_of::<Command>()) as u64
}

#[cfg(test)]
mod tests {
    use throng_shaders::CULL_COMMANDS;

    use super::*;
    use crate::gpu::crowd::pool::{BY_JOINT_HEADER, FAR_HEADER, JOB_HEADER};
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(CULL_COMMANDS, Command { words, kind, level, group_size });
        let constants = [
            ("JOB_HEADER", JOB_HEADER as u32),
            ("FAR_HEADER", FAR_HEADER as u32),
            ("BY_JOINT_HEADER", BY_JOINT_HEADER as u32),
            ("BY_AGENT_COMMAND", Kind::ByAgent as u32),
            ("SKIN_COMMAND", Kind::Skin as u32),
            ("SEEN_COMMAND", Kind::Seen as u32),
            ("CASTING_COMMAND", Kind::Casting as u32),
            ("IMPOSTOR_COMMAND", Kind::Impostor as u32),
            ("BY_JOINT_COMMAND", Kind::ByJoint as u32),
            ("FAR_COMMAND", Kind::Far as u32),
            ("LATE_SEEN_COMMAND", Kind::LateSeen as u32),
            ("REDRAWN_COMMAND", Kind::Redrawn as u32),
        ];
        for (name, value) in constants {
            assert_eq!(wgsl_constant(CULL_COMMANDS, name), value, "{name}");
        }
    }
}
