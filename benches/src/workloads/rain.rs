//! A fixed number of drops that fall on a standing crowd of any size, at one density.

use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::hecs::Entity;
use throng::particles::{Collider, Effect, RawEmitter, Shape, Solid};
use throng::steering::Steer;
use throng::{Emitter, Path, Result, Transform};
use throng_demos::canvas::ParticleRunner;

use super::particles::{frame_of, runner_for};
use crate::device::Frame;
use crate::resources::Resources;
use crate::results::Counts;
use crate::workload::{Case, Outcome, Spec, Workload, worse};

/// There are 25 for each agent, up to this many.
const MOST_DROPS: u64 = 250_000;
/// In metres. The agents stand on the points of a square lattice.
const SPACING: f32 = 1.25;
const RADIUS: f32 = 0.3;
const HEIGHT: f32 = 1.75;
/// A drop falls from twice that height to the ground in a second, so half of the drops are among the agents.
const FALL: f32 = 2.0 * HEIGHT;

pub(super) static RAIN: Spec = Spec {
    name: "rain",
    about: "steer a standing crowd, and collide 250,000 drops with it",
    full_counts: &[10_000, 100_000],
    // How deep a drop is in an agent, over the radius.
    error_bound: 1e-3,
    prepare,
    ..Spec::USUAL
};

struct Rain {
    runner: ParticleRunner,
    entity: Entity,
    /// The agents in a row, and in all.
    side: u32,
    agents: u64,
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let agents = case.fit(1500)? as u32;
    let gpu = (case.path == Path::Gpu).then(|| resources.gpu()).transpose()?;
    let mut runner = runner_for(case, gpu)?;
    runner.simulation.set_crowd_path(case.path);
    let side = (agents as f32).sqrt().ceil() as u32;
    runner.world.spawn_batch((0..agents).map(|index| {
        let place = Vec3::new((index % side) as f32, 0.0, (index / side) as f32) * SPACING;
        (Transform::at(place), Steer::new(RADIUS, 0.0))
    }));

    let count = (25 * case.count).min(MOST_DROPS);
    let width = side as f32 * SPACING;
    let mut drops = RawEmitter::new(count as u32, count as f64, 1.0);
    drops.position = Vec3::new(width / 2.0, FALL, width / 2.0);
    drops.shape = Shape::Box { size: Vec3::new(width, 0.0, width) };
    drops.velocity = Vec3::new(0.3, -FALL, 0.0);
    let mut crowd = Collider::new(Solid::Crowd { height: HEIGHT, teams: Vec::new() });
    crowd.kill = true;
    drops.colliders.push(crowd);
    let entity = runner.world.spawn((Emitter::new(Effect::new(vec![drops])?),));
    (0..5).try_for_each(|_| runner.step(0.2))?;
    Ok(Box::new(Rain { runner, entity, side, agents: case.count }))
}

impl Rain {
    /// How deep a point is in the nearest agent, over the radius.
    fn depth(&self, point: Vec3) -> f64 {
        let nearest = (point.xz() / SPACING).round().clamp(Vec2::ZERO, Vec2::splat(self.side as f32 - 1.0));
        if nearest.y as u64 * u64::from(self.side) + nearest.x as u64 >= self.agents {
            return 0.0;
        }
        let on_axis =
            Vec3::new(nearest.x * SPACING, point.y.clamp(0.0, HEIGHT - RADIUS), nearest.y * SPACING);
        f64::from(1.0 - point.distance(on_axis) / RADIUS)
    }
}

impl Workload for Rain {
    fn frame(&mut self) -> Result<Frame> {
        frame_of(&mut self.runner)
    }

    fn check(&mut self) -> Result<Outcome> {
        self.runner.fetch()?;
        let simulation = &self.runner.simulation;
        let depths = simulation.particles(self.entity, 0)?.map(|drop| self.depth(drop.position));
        let is_reference = simulation.settings().particle_path == Path::Scalar;
        let particles = Some(simulation.particle_tally().alive);
        Ok(Outcome {
            max_error: (!is_reference).then(|| depths.fold(0.0, worse)),
            counts: Counts { simulated: Some(self.agents), particles, ..Counts::default() },
            state_hash: Some(simulation.state_hash()),
            ..Outcome::default()
        })
    }
}
