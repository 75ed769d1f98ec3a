//! One movement update in four layouts, to show what data-oriented design buys.
//!
//! Every variant holds the same 80 bytes an agent, runs on rayon and does the same arithmetic: turn
//! the velocity towards a goal, then move. That touches 40 of the bytes; the layouts differ in how
//! many others come along, and in whether a loop can be wide.

use bytemuck::Zeroable;
use fearless_simd::{Level, f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use throng::glam::Vec3;
use throng::hecs::World;
use throng::internal::Cpu;
use throng::profile::zone;
use throng::{Path, Result, random};

use crate::device::Frame;
use crate::resources::Resources;
use crate::workload::{Case, Outcome, STEP, Spec, Workload, hash, worse};

/// Agents in a rayon task.
const BATCH: usize = 4096;
const LANES: usize = 8;
/// The side of the field, in metres.
const FIELD: f32 = 100.0;
/// The share of the gap to the wanted velocity that a step closes.
const AGILITY: f32 = 4.0 * STEP;
/// Added to the squared distance to the goal, so that agents slow down as they arrive.
const ARRIVAL: f32 = 1.0;

pub(super) static LAYOUT: Spec = Spec {
    name: "layout",
    about: "one movement update over boxed objects, an array of structs, hecs columns and SIMD lanes",
    count: 1_000_000,
    full_counts: &[10_000, 100_000, 1_000_000, 10_000_000],
    paths: &[Path::Scalar, Path::Simd],
    variants: &[
        (Path::Scalar, "boxed"),
        (Path::Scalar, "structs"),
        (Path::Scalar, "hecs"),
        (Path::Simd, "lanes"),
    ],
    prepare,
    ..Spec::USUAL
};

#[derive(Clone, Copy)]
struct Motion {
    position: Vec3,
    velocity: Vec3,
}

#[derive(Clone, Copy)]
struct Goal {
    place: Vec3,
    speed: f32,
}

/// What other systems keep for an agent: its look, its clips, its health.
#[derive(Clone, Copy, Default)]
struct Other(#[expect(dead_code, reason = "it is there to take room")] [f32; 10]);

#[derive(Clone, Copy)]
struct Walker {
    motion: Motion,
    goal: Goal,
    other: Other,
}

impl Walker {
    fn new(seed: u64, agent: usize) -> Self {
        let draw = |sequence| random::unit(random::key(seed, sequence), agent as u32);
        let place = |first| Vec3::new(draw(first), draw(first + 1), draw(first + 2)) * FIELD;
        let goal = Goal { place: place(3), speed: 1.0 + draw(6) };
        Self { motion: Motion { position: place(0), velocity: Vec3::ZERO }, goal, other: Other::default() }
    }
}

#[inline(always)]
fn step(motion: &mut Motion, goal: &Goal) {
    let way = goal.place - motion.position;
    let wanted = way * (goal.speed / (way.length_squared() + ARRIVAL).sqrt());
    motion.velocity += (wanted - motion.velocity) * AGILITY;
    motion.position += motion.velocity * STEP;
}

trait Object: Send + Sync {
    fn update(&mut self);
    fn position(&self) -> Vec3;
}

impl Object for Walker {
    fn update(&mut self) {
        step(&mut self.motion, &self.goal);
    }

    fn position(&self) -> Vec3 {
        self.motion.position
    }
}

/// A row of eight agents for each coordinate.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct Rows<const N: usize>([[f32; LANES]; N]);

#[simd]
fn step_wide<S: Simd>(simd: S, motions: &mut [Rows<6>], goals: &[Rows<4>]) {
    for (Rows(motion), Rows(goal)) in motions.iter_mut().zip(goals) {
        let mut way = [f32x8::splat(simd, 0.0); 3];
        for axis in 0..3 {
            way[axis] = f32x8::load_array_ref(simd, &goal[axis]) - f32x8::load_array_ref(simd, &motion[axis]);
        }
        let distance = (way[0] * way[0] + way[1] * way[1] + way[2] * way[2] + ARRIVAL).sqrt();
        let scale = f32x8::load_array_ref(simd, &goal[3]) / distance;
        for axis in 0..3 {
            let mut velocity = f32x8::load_array_ref(simd, &motion[3 + axis]);
            velocity += (way[axis] * scale - velocity) * AGILITY;
            velocity.store_array(&mut motion[3 + axis]);
            (f32x8::load_array_ref(simd, &motion[axis]) + velocity * STEP).store_array(&mut motion[axis]);
        }
    }
}

enum Store {
    /// Allocated in the order visited: the best that a heap offers, and better than an old one does.
    Boxed(Vec<Box<dyn Object>>),
    Structs(Vec<Walker>),
    Hecs(Box<World>),
    Lanes {
        level: Level,
        motions: Vec<Rows<6>>,
        goals: Vec<Rows<4>>,
        _others: Vec<Other>,
    },
}

struct Layout {
    store: Store,
    agents: usize,
    seed: u64,
    steps: usize,
}

fn prepare(case: &Case, _: &Resources) -> Result<Box<dyn Workload>> {
    let agents = case.fit(2 * size_of::<Walker>())?;
    let walkers = (0..agents).map(|agent| Walker::new(case.seed, agent));
    let store = match (case.cpu().and_then(Cpu::level), case.variant) {
        (Some(level), _) => {
            let groups = agents.div_ceil(LANES);
            let mut motions = vec![Rows::zeroed(); groups];
            let mut goals = vec![Rows::zeroed(); groups];
            for (agent, Walker { motion, goal, .. }) in walkers.enumerate() {
                let group = agent / LANES;
                let lane = agent % LANES;
                for axis in 0..3 {
                    motions[group].0[axis][lane] = motion.position[axis];
                    goals[group].0[axis][lane] = goal.place[axis];
                }
                goals[group].0[3][lane] = goal.speed;
            }
            Store::Lanes { level, motions, goals, _others: vec![Other::default(); agents] }
        }
        (None, Some("boxed")) => {
            Store::Boxed(walkers.map(|walker| Box::new(walker) as Box<dyn Object>).collect())
        }
        (None, Some("hecs")) => {
            let mut world = World::new();
            world
                .spawn_batch(walkers.map(|walker| (walker.motion, walker.goal, walker.other)))
                .for_each(drop);
            Store::Hecs(Box::new(world))
        }
        (None, _) => Store::Structs(walkers.collect()),
    };
    Ok(Box::new(Layout { store, agents, seed: case.seed, steps: 0 }))
}

impl Workload for Layout {
    fn frame(&mut self) -> Result<Frame> {
        zone!("move");
        self.steps += 1;
        match &mut self.store {
            Store::Boxed(objects) => {
                objects
                    .par_chunks_mut(BATCH)
                    .for_each(|batch| batch.iter_mut().for_each(|object| object.update()));
            }
            Store::Structs(walkers) => {
                walkers.par_chunks_mut(BATCH).for_each(|batch| batch.iter_mut().for_each(Walker::update));
            }
            Store::Hecs(world) => {
                for archetype in world.archetypes() {
                    let columns = archetype.get::<&mut Motion>().zip(archetype.get::<&Goal>());
                    let Some((mut motions, goals)) = columns else { continue };
                    motions.par_chunks_mut(BATCH).zip(goals.par_chunks(BATCH)).for_each(
                        |(motions, goals)| {
                            motions.iter_mut().zip(goals).for_each(|(motion, goal)| step(motion, goal));
                        },
                    );
                }
            }
            Store::Lanes { level, motions, goals, .. } => {
                let batches = motions.par_chunks_mut(BATCH / LANES).zip(goals.par_chunks(BATCH / LANES));
                batches.for_each(|(motions, goals)| fearless_simd::dispatch!(*level, lanes => step_wide(lanes, motions, goals)));
            }
        }
        Ok(Frame::default())
    }

    fn check(&mut self) -> Result<Outcome> {
        let positions: Vec<Vec3> = match &mut self.store {
            Store::Boxed(objects) => objects.iter().map(|object| object.position()).collect(),
            Store::Structs(walkers) => walkers.iter().map(Walker::position).collect(),
            Store::Hecs(world) => {
                world.query_mut::<&Motion>().into_iter().map(|motion| motion.position).collect()
            }
            Store::Lanes { motions, .. } => {
                let position = |agent: usize| {
                    Vec3::from([0, 1, 2].map(|axis| motions[agent / LANES].0[axis][agent % LANES]))
                };
                (0..self.agents).map(position).collect()
            }
        };
        let seed = self.seed;
        let steps = self.steps;
        let distances = positions.par_iter().enumerate().map(|(agent, position)| {
            let mut expected = Walker::new(seed, agent);
            (0..steps).for_each(|_| expected.update());
            f64::from(expected.position().distance(*position) / FIELD)
        });
        Ok(Outcome {
            bytes: Some((self.agents * (2 * size_of::<Motion>() + size_of::<Goal>())) as u64),
            max_error: Some(distances.reduce(|| 0.0, worse)),
            counts: crate::results::Counts { simulated: Some(self.agents as u64), ..Default::default() },
            state_hash: Some(hash(bytemuck::cast_slice(&positions))),
            ..Outcome::default()
        })
    }
}
