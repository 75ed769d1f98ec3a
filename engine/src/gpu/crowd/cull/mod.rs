//! Runs the shaders of `crowd/cull/` on one pool.

mod clusters;
mod commands;
mod kernels;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use self::clusters::{CLUSTER_AGENTS, Clusters};
pub(crate) use self::commands::{Commands, FAR_THREADS};
pub(crate) use self::kernels::{CullKernels, PYRAMID_TEXTURE, pyramid_layout};
use super::{LayerBuffers, PlaceBuffers, PosePool, RigBuffers};
use crate::character::{Baked, MAX_LEVELS};
use crate::gpu::{Context, Groups};
use crate::profile::Stage;
use crate::visibility::cull::Visibility;
use crate::visibility::pose_rows::PoseRows;
use crate::visibility::pose_slots::CullCounts;
use crate::visibility::rules::CullRules;

const CULL_THREADS: u32 = 64;
const POSE_SLOT_BYTES: usize = 24;
/// The part of the shader's `Work` that each frame clears: the counts, two more counters and two histograms.
const CLEARED_BYTES: usize = size_of::<[PhaseCounts; 2]>() + 8 + 8 * Visibility::BINS as usize;

/// What a frame leaves to its late phase, which tests against the depth of what is drawn by then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deferred {
    /// There is no late phase.
    Nothing,
    /// Far agents and impostors.
    Unposed,
    /// Also the meshes and the shadows that were hidden in the last frame.
    All,
}

/// Documented field by field in `data.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PhaseCounts {
    pub tally: CullCounts,
    posed_by_joint: [u32; MAX_LEVELS],
    pub hidden: [u32; MAX_LEVELS],
    pub hidden_unposed: u32,
}

/// The buffers that hold a chunk's agents.
#[derive(Clone, Copy)]
pub(crate) struct AgentSource<'a> {
    pub places: &'a PlaceBuffers,
    pub layers: &'a LayerBuffers,
    /// The index in them of the chunk's first agent.
    pub first: usize,
}

/// The start of the struct in `data.wgsl`. The character's [`PoseRows::clips`] follow it.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct CullSource {
    first: u32,
    plane: u32,
    by_agent: u32,
    own_slots: u32,
    capacity: u32,
    defers_meshes: u32,
    padding: [u32; 2],
}

/// Group 0 of each of the three shaders, and the places and the layers that those read.
struct Bound {
    places: PlaceBuffers,
    layers: wgpu::Buffer,
    clusters: wgpu::BindGroup,
    agents: wgpu::BindGroup,
    commands: wgpu::BindGroup,
}

pub(crate) struct CullPass {
    rules: wgpu::Buffer,
    source: CullSource,
    source_buffer: wgpu::Buffer,
    clusters: Clusters,
    pose_slots: wgpu::Buffer,
    /// Starts with the [`PhaseCounts`] of the frame's two phases.
    pub work: wgpu::Buffer,
    instances: wgpu::Buffer,
    jobs: wgpu::Buffer,
    pub commands: Commands,
    bound: Option<Bound>,
    deferred: Deferred,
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
        let capacity = pool.capacity;
        let source = CullSource {
            by_agent: rig.poses_by_agent().into(),
            own_slots: (!capacity.impostors).into(),
            capacity: capacity.agents as u32,
            ..Default::default()
        };
        let contents = [bytemuck::bytes_of(&source), bytemuck::cast_slice(&rows.clips)].concat();
        let source_buffer = context.buffer_with("cull source", &contents, BufferUsages::UNIFORM);
        let members = capacity.agents.next_multiple_of(CLUSTER_AGENTS);
        Self {
            rules: context.buffer("cull rules", size_of::<CullRules>() as u64, BufferUsages::UNIFORM),
            source,
            source_buffer,
            clusters: Clusters::new(context, capacity.agents),
            pose_slots: context.storage("pose slots", members * POSE_SLOT_BYTES),
            work: context.storage("cull work", CLEARED_BYTES + (2 + capacity.slots) * 4),
            instances: instances.clone(),
            jobs: pool.jobs.clone(),
            commands: Commands::new(context, &baked.levels[..capacity.levels]),
            bound: None,
            deferred: Deferred::Nothing,
        }
    }

    /// Sends the frame's rules, and has it read `agents`.
    pub fn update(
        &mut self,
        context: &Context,
        kernels: &CullKernels,
        rules: &CullRules,
        deferred: Deferred,
        agents: AgentSource<'_>,
    ) {
        context.upload(&self.rules, 0, &[*rules]);
        let source = CullSource {
            first: agents.first as u32,
            plane: agents.layers.plane as u32,
            defers_meshes: (deferred == Deferred::All).into(),
            ..self.source
        };
        if std::mem::replace(&mut self.source, source) != source {
            context.upload(&self.source_buffer, 0, &[source]);
        }
        self.clusters.update(rules.frame, rules.agents as usize);
        self.deferred = deferred;
        if deferred != Deferred::Nothing {
            // They are compiled here, where a failure becomes an error value.
            kernels.late(context);
        }
        let layers = &agents.layers.layers;
        if !self.bound.as_ref().is_some_and(|bound| (&bound.places, &bound.layers) == (agents.places, layers))
        {
            self.bound = Some(self.bind(context, kernels, agents.places, layers));
        }
    }

    fn bind(
        &self,
        context: &Context,
        kernels: &CullKernels,
        places: &PlaceBuffers,
        layers: &wgpu::Buffer,
    ) -> Bound {
        let Clusters { clusters, listed, grid, .. } = &self.clusters;
        let shared: &[_] = &[&self.rules, &self.source_buffer, &self.work];
        let members: &[_] = &[&places.places, &places.looks, clusters];
        let of_agents = [&self.pose_slots, layers, &self.instances, &self.jobs];
        Bound {
            places: places.clone(),
            layers: layers.clone(),
            clusters: kernels.clusters.bind(context, &[shared, members, &[listed, grid]].concat()),
            agents: kernels.agents.bind(context, &[shared, members, &of_agents].concat()),
            commands: kernels.commands.bind(
                context,
                &[shared, &[&self.jobs, &self.commands.buffer, &kernels.late_shadows]].concat(),
            ),
        }
    }

    /// Must precede the pass that its early phase is [dispatched](Self::dispatch) in.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.work, 0, Some(CLEARED_BYTES as u64));
        self.clusters.clear(encoder);
    }

    pub fn dispatch(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, kernels: &CullKernels) {
        let Some(bound) = &self.bound else { return };
        let mut run = runner(context, pass);
        let one = Groups::Count(1);
        if self.clusters.sorts {
            let sort = kernels.sort(context);
            let over_agents = Groups::Count(self.clusters.count);
            run(&sort.measure, &bound.clusters, self.over_clusters());
            run(&sort.deal, &bound.clusters, over_agents);
            run(&sort.scan, &bound.clusters, one);
            run(&sort.deal, &bound.clusters, over_agents);
        }
        run(&kernels.list_near, &bound.clusters, self.over_clusters());
        run(&kernels.classify, &bound.agents, self.clusters.near());
        run(&kernels.budget, &bound.agents, one);
        run(&kernels.release, &bound.agents, self.clusters.near());
        run(&kernels.assign, &bound.agents, self.clusters.near());
        if self.deferred == Deferred::Nothing && self.may_have_unposed() {
            run(&kernels.list_in_view, &bound.clusters, self.over_clusters());
            run(&kernels.list_unposed, &bound.agents, self.clusters.in_view());
        }
        run(&kernels.finish, &bound.commands, one);
    }

    /// Records the late phase of all chunks, which tests against the group `pyramid`.
    pub fn record_late(
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        kernels: &CullKernels,
        pyramid: &wgpu::BindGroup,
        chunks: &[&Self],
    ) {
        let bytes = size_of::<PhaseCounts>() as u64;
        encoder.clear_buffer(&kernels.late_shadows, 0, None);
        for chunk in chunks {
            encoder.clear_buffer(&chunk.work, bytes, Some(bytes));
            chunk.clusters.clear_in_view(encoder);
        }
        let kernels = kernels.late(context);
        let bound_chunks = || chunks.iter().filter_map(|chunk| Some((chunk, chunk.bound.as_ref()?)));
        context.compute_pass(encoder, Stage::Cull, "cull", |pass| {
            pass.set_bind_group(1, pyramid, &[]);
            let mut run = runner(context, pass);
            for (chunk, bound) in bound_chunks() {
                if chunk.deferred == Deferred::All {
                    run(&kernels.test_meshes, &bound.agents, chunk.clusters.near());
                }
                if chunk.may_have_unposed() {
                    run(&kernels.list_unhidden, &bound.clusters, chunk.over_clusters());
                    run(&kernels.test_unposed, &bound.agents, chunk.clusters.in_view());
                }
                run(&kernels.note_late_shadows, &bound.commands, Groups::Count(1));
            }
            for (_, bound) in bound_chunks() {
                run(&kernels.finish, &bound.commands, Groups::Count(1));
            }
        });
    }

    fn may_have_unposed(&self) -> bool {
        self.source.own_slots == 0
    }

    /// The workgroups that have a thread for each cluster.
    fn over_clusters(&self) -> Groups<'static> {
        Groups::Count(self.clusters.count.div_ceil(CULL_THREADS))
    }
}

/// A function that dispatches a kernel with its group 0.
fn runner(
    context: &Context,
    pass: &mut wgpu::ComputePass<'_>,
) -> impl FnMut(&wgpu::ComputePipeline, &wgpu::BindGroup, Groups<'_>) {
    move |kernel, buffers, groups| {
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, buffers, &[]);
        groups.dispatch(context, pass);
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use throng_shaders::CULL;

    use super::*;
    use crate::agents::Instance;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant, wgsl_struct};
    use crate::visibility::rules::LevelRule;

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(CULL, Instance { position, scale, rotation, tint, base });
        let source = [
            ("first", offset_of!(CullSource, first)),
            ("plane", offset_of!(CullSource, plane)),
            ("by_agent", offset_of!(CullSource, by_agent)),
            ("own_slots", offset_of!(CullSource, own_slots)),
            ("capacity", offset_of!(CullSource, capacity)),
            ("defers_meshes", offset_of!(CullSource, defers_meshes)),
            ("far_clips", size_of::<CullSource>()),
        ];
        assert_eq!(wgsl_struct(CULL, "CullSource").1, source.map(|(name, offset)| (name.to_owned(), offset)));
        assert_layout!(CULL, PhaseCounts { tally, posed_by_joint, hidden, hidden_unposed });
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
            ("BINS", Visibility::BINS),
            ("FIRST_BIN", Visibility::FIRST_BIN),
            ("FAR", Visibility::FAR),
            ("IMPOSTOR", Visibility::IMPOSTOR),
            ("SEEN", Visibility::SEEN),
            ("CASTS", Visibility::CASTS),
        ];
        for (name, value) in constants {
            assert_eq!(wgsl_constant(CULL, name), value, "{name}");
        }
    }
}
