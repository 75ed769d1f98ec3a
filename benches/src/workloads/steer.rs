//! Neighbour search, avoidance and walking, for agents that cross one another's ways everywhere.

use std::f32::consts::TAU;

use throng::glam::Vec2;
use throng::internal::{Body, Cpu, Flock, GpuFlock, Intent};
use throng::{Result, random};

use super::path_state::PathState;
use crate::device::Frame;
use crate::resources::Resources;
use crate::results::Counts;
use crate::workload::{Case, Outcome, STEP, Spec, Workload, hash, worse};

/// Agents to a square metre, whatever their number; their radius, and their speed.
const DENSITY: f32 = 0.4;
const RADIUS: f32 = 0.3;
const SPEED: f32 = 1.4;

pub(super) static STEER: Spec = Spec {
    name: "steer",
    about: "find neighbours, avoid them and walk, at 0.4 agents a square metre",
    count: 50_000,
    full_counts: &[1_000, 10_000, 100_000, 1_000_000],
    // Of a velocity, over the walking speed.
    error_bound: 1e-3,
    prepare,
    ..Spec::USUAL
};

struct Steer {
    /// On the GPU path its bodies are those of the start.
    flock: Flock,
    state: PathState<(), GpuFlock>,
}

/// Neighbours in memory are nowhere near one another on the ground, which is the worst case.
fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let agents = case.fit(600)?;
    let side = (agents as f32 / DENSITY).sqrt();
    let mut flock = Flock::default();
    let keys = [0, 1, 2].map(|sequence| random::key(case.seed, sequence));
    for agent in 0..agents as u32 {
        let [x, z, turn] = keys.map(|key| random::unit(key, agent));
        let position = (Vec2::new(x, z) - 0.5) * side;
        let facing = Vec2::from_angle(turn * TAU);
        let goal = position + facing * 1e3;
        flock.add(Intent {
            goal,
            position,
            facing,
            pace: SPEED,
            speed: SPEED,
            radius: RADIUS,
            ..Intent::default()
        });
    }
    let state = PathState::new(
        case,
        resources,
        || Ok(()),
        |device| device.allocate(|context| Ok(GpuFlock::new(context))),
    )?;
    let mut steer = Steer { flock, state };
    // A step of no time takes the agents in.
    steer.step(0.0)?;
    Ok(Box::new(steer))
}

impl Steer {
    fn step(&mut self, seconds: f32) -> Result<Frame> {
        match &mut self.state {
            PathState::Cpu { cpu, .. } => self.flock.step(*cpu, seconds).map(|()| Frame::default()),
            PathState::Gpu { data: gpu_flock, device } => {
                device.frame(|context, encoder| gpu_flock.step(context, encoder, &mut self.flock, seconds))
            }
        }
    }

    fn bodies(&self) -> Result<Vec<Body>> {
        match &self.state {
            PathState::Cpu { .. } => Ok(self.flock.bodies.clone()),
            PathState::Gpu { data: gpu_flock, device } => gpu_flock.read(&device.context),
        }
    }
}

impl Workload for Steer {
    fn frame(&mut self) -> Result<Frame> {
        self.step(STEP)
    }

    /// Crowds are chaotic, so this compares one more step from the same state.
    fn check(&mut self) -> Result<Outcome> {
        let mut reference = Flock::default();
        self.flock.intents.iter().for_each(|intent| reference.add(Intent { stamps: 0, ..*intent }));
        reference.bodies = self.bodies()?;
        reference.step(Cpu::Scalar, STEP)?;
        self.frame()?;
        let found = self.bodies()?;
        let errors = found
            .iter()
            .zip(&reference.bodies)
            .map(|(a, b)| f64::from(a.velocity.distance(b.velocity) / SPEED));
        Ok(Outcome {
            bytes: Some((found.len() * (2 * size_of::<Body>() + size_of::<Intent>())) as u64),
            max_error: Some(errors.fold(0.0, worse)),
            counts: Counts { simulated: Some(found.len() as u64), ..Counts::default() },
            state_hash: Some(hash(bytemuck::cast_slice(&found))),
            ..Outcome::default()
        })
    }
}
