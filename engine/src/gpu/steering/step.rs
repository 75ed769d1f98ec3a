//! The dispatches of one step of a flock.

use bytemuck::{Pod, Zeroable};
use throng_shaders::{STEER, STEER_CHASE, STEER_SEARCH, STEER_SORT};

use super::{FlockBuffers, GpuFlock, StrikeList, groups};
use crate::Result;
use crate::gpu::Binding::{Read, Texture, Uniform, Write};
use crate::gpu::moves::{PART_BYTES, Records};
use crate::gpu::work::Work;
use crate::gpu::{Binding, Context, Kernel};
use crate::profile::{Stage, zone};
use crate::steering::flock::{Flock, FlockStep};
use crate::steering::grid::Cells;
use crate::steering::query::{Hit, record_count};
use crate::steering::records::Body;

/// The first bindings of every kernel, as `neighbours.wgsl` declares them.
const SHARED: [Binding; 5] = [Uniform, Read, Write, Write, Write];
const OF_WALK: [Binding; 7] = [Read, Read, Uniform, Read, Read, Uniform, Texture];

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
    round: u32,
}

#[derive(Clone)]
pub(super) struct StepKernels {
    /// In the order that they run, each with whether it has a thread a cell rather than an agent.
    sort: [(Kernel, bool); 4],
    walk: Kernel,
    /// Each is compiled when a step first needs it.
    chase: Option<[Kernel; 2]>,
    stand: Option<Kernel>,
    search: Option<Kernel>,
}

fn kernel(context: &Context, shader: throng_shaders::Shader, entry: &str, own: &[Binding]) -> Kernel {
    Kernel::new(context, shader, entry, &[&SHARED, own].concat(), &[])
}

impl StepKernels {
    pub fn new(context: &Context) -> Self {
        let sort = [("clear", true), ("enlist", false), ("reserve", true), ("place", false)];
        Self {
            sort: sort.map(|(entry, per_cell)| (kernel(context, STEER_SORT, entry, &[Write]), per_cell)),
            walk: kernel(context, STEER, "walk", &OF_WALK),
            chase: None,
            stand: None,
            search: None,
        }
    }
}

impl GpuFlock {
    /// Records a step of `flock`, whose changes it takes.
    ///
    /// # Errors
    /// If the agents, the ground or the goals are past a limit.
    pub fn step(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        flock: &mut Flock,
        seconds: f32,
    ) -> Result<()> {
        zone!(Steer, "record steering");
        flock.plan_ways()?;
        let step = flock.take_step(Vec::new(), seconds);
        flock.end_step();
        let mut work = Work::default();
        self.reserve(context, &mut work, &flock.table, step.agents)?;
        self.list_step(context, &mut work, &step, seconds)?;
        work.record(context, encoder);
        Ok(())
    }

    /// Lists a step whose agents it has room for. Returns the buffer of the answers, if the step has queries.
    pub(crate) fn list_step(
        &mut self,
        context: &Context,
        work: &mut Work,
        step: &FlockStep,
        seconds: f32,
    ) -> Result<Option<wgpu::Buffer>> {
        self.agents = step.agents;
        self.widest = step.widest;
        self.list_changes(context, work, step);
        let pieces = Flock::pieces(seconds);
        let cells = Cells::for_agents(step.agents);
        let obstacles = context.step_buffer("obstacles", &step.obstacles);
        let mut answers = None;
        // A step of no time only takes in the intents, and answers its queries.
        for piece in 0..pieces.max(1) {
            let settings = Settings {
                agents: step.agents as u32,
                obstacles: step.obstacles.len() as u32,
                cell_mask: cells.mask,
                cell_width: cells.width,
                widest: step.widest,
                seconds: seconds / pieces.max(1) as f32,
                leg_seconds: if piece + 1 == pieces { seconds } else { 0.0 },
                round: step.chase_round.unwrap_or(0).wrapping_add(piece),
            };
            let settings = context.step_buffer("steering", &[settings]);
            let FlockBuffers { intents, bodies, ranks, sorted, .. } = &self.buffers;
            let shared: &[_] = &[&settings, intents, bodies, &self.buffers.cells, sorted];
            let kernels = &mut self.kernels;
            let sorting = kernels.sort[0].0.bind(context, &[shared, &[ranks]].concat());
            for (kernel, per_cell) in &kernels.sort {
                let threads = if *per_cell { cells.mask as usize + 1 } else { step.agents };
                work.dispatch(Stage::Steer, "steer", kernel, &sorting, groups(threads));
            }
            if piece == 0 {
                self.ground.list_step(context, work, &step.ground, Some((bodies, step.agents)))?;
            }
            let ground = &self.ground;
            let of_walk =
                [&self.table.buffer, &obstacles, &ground.layout_buffer, &ground.planes, &ground.ways];
            let heights = step.ground.heights.as_ref();
            let walking = kernels.walk.bind_with_heights(context, &[shared, &of_walk].concat(), heights);
            let answers_now = piece == 0 && !step.queries.is_empty();
            if heights.is_some() && (pieces == 0 || answers_now) {
                let stand = kernels.stand.get_or_insert_with(|| kernel(context, STEER, "stand", &OF_WALK));
                work.dispatch(Stage::Steer, "steer", stand, &walking, groups(step.agents));
            }
            if answers_now {
                let search = kernels
                    .search
                    .get_or_insert_with(|| kernel(context, STEER_SEARCH, "search", &[Read, Write]));
                let queries = context.step_buffer("queries", &step.queries);
                let hits = context.storage("answers", record_count(&step.queries) * size_of::<Hit>());
                let bound = search.bind(context, &[shared, &[&queries, &hits]].concat());
                work.dispatch(Stage::Steer, "queries", search, &bound, step.queries.len());
                answers = Some(hits);
            }
            if pieces > 0 {
                if step.chase_round.is_some() {
                    let compile = |entry| kernel(context, STEER_CHASE, entry, &[Write, Write, Uniform, Read]);
                    let both = kernels.chase.get_or_insert_with(|| ["strike", "chase"].map(compile));
                    let strikes = self.strikes.get_or_insert_with(|| StrikeList::new(context));
                    let own = [ranks, &strikes.buffer, &ground.layout_buffer, &ground.planes];
                    let bound = both[0].bind(context, &[shared, &own].concat());
                    for kernel in &*both {
                        work.dispatch(Stage::Steer, "steer", kernel, &bound, groups(step.agents));
                    }
                }
                work.dispatch(Stage::Steer, "steer", &kernels.walk, &walking, groups(step.agents));
            }
        }
        Ok(answers)
    }

    fn list_changes(&self, context: &Context, work: &mut Work, step: &FlockStep) {
        let FlockBuffers { intents, bodies, .. } = &self.buffers;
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
    }
}

#[cfg(test)]
mod tests {
    use super::super::{NEIGHBOUR_BYTES, STEER_THREADS};
    use super::*;
    use crate::gpu::layout_check::{assert_floats, assert_layout, wgsl_constant, wgsl_struct};
    use crate::steering::query::Query;
    use crate::steering::records::{Capsule, Intent, IntentCommand};
    use crate::steering::traits::Traits;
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
                traits,
                stamps,
                pace
            }
        );
        assert_layout!(
            STEER,
            Body {
                position,
                velocity,
                facing,
                phases,
                pace,
                radius,
                stretch,
                stamps,
                quarry,
                height,
                traits
            }
        );
        assert_layout!(STEER_SEARCH, Query { origin, kind, extent, reach, teams, most, height, first });
        assert_layout!(STEER_SEARCH, Hit { x, y, z, distance, slot, stretch });
        let kinds = ["NEAREST", "RAY", "BOX"].map(|name| wgsl_constant(STEER_SEARCH, name));
        assert_eq!(kinds, [Query::NEAREST, Query::RAY, Query::BOX]);
        assert_layout!(throng_shaders::STEER_INTENTS, IntentCommand { slot_plus_one, padding, intent });
        assert_layout!(STEER, Capsule { start, end, radius, padding });
        assert_layout!(
            STEER,
            Settings { agents, obstacles, cell_mask, cell_width, widest, seconds, leg_seconds, round }
        );
        assert_eq!(wgsl_struct(STEER_CHASE, "Strike").0, super::super::STRIKE_BYTES);
        assert_eq!(wgsl_constant(STEER_CHASE, "MOST_STRIKES") as usize, crate::steering::chase::MOST_STRIKES);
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
            ("UNREACHABLE", Body::UNREACHABLE),
            ("SEES_GOAL", Body::SEES_GOAL),
            ("STRIKES", Body::STRIKES),
            ("STRUCK", Body::STRUCK),
            ("HAS_POINT", Traits::HAS_POINT),
            ("ON_GROUND", Body::ON_GROUND),
            ("BY_WAY", Intent::BY_WAY),
            ("TEAM", Traits::TEAM),
            ("HOLDS", Traits::HOLDS),
            ("CHASES", Traits::CHASES),
            ("MASS", Traits::MASS),
            ("CHASE_SAMPLES", CHASE_SAMPLES),
            ("NO_STRETCH", Body::NO_STRETCH),
        ];
        words.into_iter().for_each(|(name, value)| assert_eq!(wgsl_constant(STEER, name), value, "{name}"));
        assert_floats!(
            STEER,
            CROWD_AHEAD,
            CROWD_REACH,
            CROWD_HALVING,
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
            PACING,
            STRIKE_REACH
        );
    }
}
