//! The ground on the device, and the kernels that solve its flow fields.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use throng_shaders::{FLOW_CHANGE, FLOW_SOLVE};

use super::Binding::{Read, Uniform, Write};
use super::work::Work;
use super::{Context, Kernel};
use crate::base::shared_table::Entry;
use crate::navigation::grid::TILE;
use crate::navigation::step::{FIRST_FIELD, GroundStep};
use crate::profile::Stage;
use crate::{Error, Result};

const TILE_NODES: usize = TILE * TILE;
const FIRST_COUNT: usize = 1;
/// The lists of each phase. The rounds of a step are a multiple of it, so that every step starts with the first list.
const LISTS: usize = 3;
/// A round carries a change one tile on. A step with a change has so many rounds for each tile along the grid's two sides.
const ROUNDS_FOR_A_TILE: usize = 4;
/// Any other step has these, which finish a maze that the first could not. The CPU never learns when it is solved.
const LATER_ROUNDS: usize = 6;
/// No workgroup solves more tiles in a round. Lavapipe ends a thread's loops after 65,535 turns in all.
const MOST_JOBS_IN_GROUP: usize = 1024;

/// Documented field by field in `layout.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct GroundLayout {
    origin: Vec2,
    size: UVec2,
    spacing: f32,
    block: u32,
    first_plane: u32,
    fields: u32,
    capacity: u32,
    padding: u32,
}

/// Documented field by field in `queue.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct FlowSettings {
    list: u32,
    items: u32,
    raises: u32,
    padding: u32,
}

#[derive(Clone)]
struct FlowKernels {
    restart: Kernel,
    apply_patch: Kernel,
    count_crowd: Kernel,
    update_crowding: Kernel,
    solve: Kernel,
    /// The settings of the rounds, by their list.
    rounds: [wgpu::Buffer; LISTS],
}

impl FlowKernels {
    fn new(context: &Context) -> Self {
        let layout = [Uniform, Uniform, Write, Write, Read, Read, Read, Read];
        let change = |entry| Kernel::new(context, FLOW_CHANGE, entry, &layout, &[]);
        let settings = |list: usize| FlowSettings { list: list as u32, ..Default::default() };
        Self {
            restart: change("restart"),
            apply_patch: change("apply_patch"),
            count_crowd: change("count_crowd"),
            update_crowding: change("update_crowding"),
            solve: Kernel::new(context, FLOW_SOLVE, "solve", &layout[..5], &[]),
            rounds: std::array::from_fn(|list| context.step_buffer("flow round", &[settings(list)])),
        }
    }
}

/// The GPU twin of a navigator's planes. Clones share the buffers.
#[derive(Clone)]
pub struct GpuGround {
    /// Compiled when there is first a grid.
    kernels: Option<FlowKernels>,
    layout: GroundLayout,
    pub(super) layout_buffer: wgpu::Buffer,
    pub(super) planes: wgpu::Buffer,
    queue: wgpu::Buffer,
    way_table: Arc<[Entry]>,
    pub(super) ways: wgpu::Buffer,
}

impl GpuGround {
    /// Flat and empty.
    pub fn new(context: &Context) -> Self {
        Self {
            kernels: None,
            layout: GroundLayout::default(),
            layout_buffer: context.step_buffer("ground layout", &[GroundLayout::default()]),
            planes: context.storage("ground", 0),
            queue: context.storage("flow queue", 0),
            way_table: Arc::default(),
            ways: context.storage("ways", 0),
        }
    }

    /// Records the pass `flow fields` for a step without agents.
    pub fn step(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        step: &GroundStep,
    ) -> Result<()> {
        let mut work = Work::default();
        self.list_step(context, &mut work, step, None)?;
        work.record(context, encoder);
        Ok(())
    }

    /// Waits for the submitted work, and copies a field back.
    pub fn read_field(&self, context: &Context, way: usize) -> Result<Vec<f32>> {
        let nodes = u64::from(self.layout.size.element_product());
        let first = u64::from(self.layout.first_plane) + (u64::from(FIRST_FIELD) + way as u64) * nodes;
        context.read(&self.planes, 4 * first..4 * (first + nodes))
    }

    /// Lists a step. `crowd` is the buffer of the bodies, and their number.
    pub(super) fn list_step(
        &mut self,
        context: &Context,
        work: &mut Work,
        step: &GroundStep,
        crowd: Option<(&wgpu::Buffer, usize)>,
    ) -> Result<()> {
        let before = self.layout;
        if let Some(capacity) = step.new_capacity {
            self.allocate(context, step, capacity)?;
        }
        Error::check_fit("flow fields", "one GPU buffer", step.fields as u64, self.layout.capacity.into())?;
        self.layout.fields = step.fields as u32;
        if self.layout != before {
            self.layout_buffer = context.step_buffer("ground layout", &[self.layout]);
        }
        if !Arc::ptr_eq(&self.way_table, &step.ways) {
            Error::check_fit(
                "areas of destinations",
                "one GPU buffer",
                step.ways.len() as u64,
                context.most::<Entry>() as u64,
            )?;
            self.way_table = step.ways.clone();
            self.ways = context.step_buffer("ways", &step.ways);
        }
        if step.grid.exists() {
            let kernels = self.kernels.get_or_insert_with(|| FlowKernels::new(context)).clone();
            self.list_changes(context, work, &kernels, step, crowd.filter(|_| step.counts_crowd));
            self.list_rounds(context, work, &kernels, step);
        }
        Ok(())
    }

    fn allocate(&mut self, context: &Context, step: &GroundStep, capacity: usize) -> Result<()> {
        let grid = &step.grid;
        let first_plane = FIRST_COUNT + grid.count_points();
        let first_field = first_plane + FIRST_FIELD as usize * grid.nodes();
        let most = context.most::<f32>().min(u32::MAX as usize / 4);
        Error::check_fit("values of the ground", "one GPU buffer", first_field as u64, most as u64)?;
        let capacity = capacity.min((most - first_field) / grid.nodes().max(1));
        self.planes = context.storage("ground", 4 * (first_field + capacity * grid.nodes()));
        let queue_words = 2 * LISTS * (1 + 2 * capacity * grid.tile_count()) + grid.count_points();
        self.queue = context.storage("flow queue", 4 * queue_words);
        self.layout = GroundLayout {
            origin: grid.origin,
            size: grid.size,
            spacing: grid.spacing,
            block: grid.block,
            first_plane: first_plane as u32,
            capacity: capacity as u32,
            ..Default::default()
        };
        Ok(())
    }

    fn list_changes(
        &self,
        context: &Context,
        work: &mut Work,
        kernels: &FlowKernels,
        step: &GroundStep,
        crowd: Option<(&wgpu::Buffer, usize)>,
    ) {
        // A kernel reads only one of the last three bindings, so that buffer stands in for the others.
        let mut dispatch = |kernel: &Kernel, input: &wgpu::Buffer, items: usize, groups: usize| {
            let raises = step.new_capacity.is_none().into();
            let settings = context
                .step_buffer("flow", &[FlowSettings { items: items as u32, raises, ..Default::default() }]);
            let buffers =
                [&self.layout_buffer, &settings, &self.planes, &self.queue, &self.ways, input, input, input];
            work.dispatch(Stage::Steer, "flow fields", kernel, &kernel.bind(context, &buffers), groups);
        };
        if !step.restarted.is_empty() {
            let fields = step.restarted.len();
            let input = context.step_buffer("restarted fields", &step.restarted);
            dispatch(&kernels.restart, &input, fields, fields * step.grid.tile_count());
        }
        for patches in context.command_pieces(&step.patches) {
            dispatch(
                &kernels.apply_patch,
                &context.step_buffer("ground patches", patches),
                patches.len(),
                patches.len(),
            );
        }
        if let Some((bodies, agents)) = crowd {
            dispatch(&kernels.count_crowd, bodies, agents, agents.div_ceil(TILE_NODES));
            dispatch(&kernels.update_crowding, bodies, 0, step.grid.count_points().div_ceil(TILE_NODES));
        }
    }

    fn list_rounds(&self, context: &Context, work: &mut Work, kernels: &FlowKernels, step: &GroundStep) {
        if step.fields == 0 {
            return;
        }
        let has_change = step.counts_crowd || !step.patches.is_empty();
        let first_rounds =
            (ROUNDS_FOR_A_TILE * step.grid.tiles().element_sum() as usize).next_multiple_of(LISTS);
        // An idle workgroup costs a software adapter as much as a card's hundred.
        let is_software = context.device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let jobs = step.fields * step.grid.tile_count();
        let groups = jobs.div_ceil(MOST_JOBS_IN_GROUP).max(if is_software { 4 } else { 512 }).min(jobs);
        let bound = kernels.rounds.each_ref().map(|settings| {
            kernels
                .solve
                .bind(context, &[&self.layout_buffer, settings, &self.planes, &self.queue, &self.ways])
        });
        for bound in bound.iter().cycle().take(if has_change { first_rounds } else { LATER_ROUNDS }) {
            work.dispatch(Stage::Steer, "flow fields", &kernels.solve, bound, groups);
        }
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::STEER;

    use super::*;
    use crate::gpu::layout_check::{assert_floats, assert_layout, wgsl_constant};
    use crate::navigation::costs::*;
    use crate::navigation::crowding::*;
    use crate::navigation::flow::WALL_COST;
    use crate::navigation::flow::tile::{BLOCKED, UNSUPPORTED};
    use crate::navigation::planes::*;
    use crate::navigation::step::{COST_PLANE, TilePatch, WALL_PLANE};
    use crate::navigation::ways::{FIT, NEAR, WAY_ENTRIES};
    use crate::steering::wish::SEED_REACH;

    #[test]
    fn layouts_and_constants_match_the_shaders() {
        assert_layout!(
            STEER,
            GroundLayout { origin, size, spacing, block, first_plane, fields, capacity, padding }
        );
        assert_layout!(FLOW_SOLVE, FlowSettings { list, items, raises, padding });
        assert_layout!(FLOW_CHANGE, TilePatch { plane, tile, values });
        let words = [
            (STEER, "TILE", TILE as u32),
            (STEER, "FIRST_COUNT", FIRST_COUNT as u32),
            (STEER, "WALL_PLANE", WALL_PLANE),
            (STEER, "COST_PLANE", COST_PLANE),
            (STEER, "FIRST_FIELD", FIRST_FIELD),
            (STEER, "WAY_ENTRIES", WAY_ENTRIES),
            (STEER, "MOST_MOVES", MOST_MOVES),
            (STEER, "ESCAPE_RINGS", ESCAPE_RINGS),
            (STEER, "ROOM_STEPS", ROOM_STEPS),
            (STEER, "MOST_PROBES", MOST_PROBES),
            (FLOW_SOLVE, "LISTS", LISTS as u32),
        ];
        words
            .into_iter()
            .for_each(|(shader, name, value)| assert_eq!(wgsl_constant(shader, name), value, "{name}"));
        assert_floats!(
            STEER, UNREACHED, SAFE_MOVE, OPEN_WAY, SHUT_WAY, NEAR, SLOPE_COST, DESCENT, SEED_REACH
        );
        assert_floats!(FLOW_SOLVE, BLOCKED, UNSUPPORTED, WALL_COST, FIT);
        assert_floats!(FLOW_CHANGE, COUNT_UNIT, CROWDED, MOST_CROWDING, CROWDING_BLEND, LEAST_CHANGE);
    }
}
