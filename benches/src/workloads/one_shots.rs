//! A steady stream of one-shots, before and after a great many others have come and gone.

use throng::glam::Vec3;
use throng::particles::{Burst, Effect, Force, RawEmitter};
use throng::{Emitter, Path, Result, Transform};
use throng_demos::canvas::ParticleRunner;

use super::particles::{frame_of, runner_for};
use crate::device::Frame;
use crate::resources::Resources;
use crate::results::Counts;
use crate::workload::{Case, Items, Outcome, STEP, Spec, Workload, worse};

const PARTICLES_EACH: u32 = 64;
const FRAMES_ALIVE: u32 = 15;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
/// The variant `after` has played so many at once, for each 100,000 of its count.
const ENDED: u64 = 50_000;

pub(super) static ONE_SHOTS: Spec = Spec {
    name: "one-shots",
    about: "start and update bursts of 64 particles, before and after 50,000 others have ended",
    items: Items::Particles,
    count: 100_000,
    full_counts: &[100_000],
    check_count: 2003,
    variants: &[
        (Path::Scalar, "before"),
        (Path::Scalar, "after"),
        (Path::Simd, "before"),
        (Path::Simd, "after"),
        (Path::Gpu, "before"),
        (Path::Gpu, "after"),
    ],
    prepare,
    ..Spec::USUAL
};

struct OneShots {
    runner: ParticleRunner,
    effect: Effect,
    /// How many of those are alive at once, and a smaller one that makes up the count.
    alive: u64,
    remainder: Option<Effect>,
    frames: u64,
}

fn burst_of(count: u32) -> Result<Effect> {
    let mut sparks = RawEmitter::new(count, 0.0, (FRAMES_ALIVE as f32 + 0.5) * STEP);
    sparks.bursts.push(Burst::new(0.0, count));
    sparks.speed = [1.0, 4.0].into();
    sparks.forces.push(Force::Gravity { acceleration: GRAVITY });
    Effect::new(vec![sparks])
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let ended = if case.variant == Some("after") { case.count.min(100_000) * ENDED / 100_000 } else { 0 };
    case.fit(128 + (ended * u64::from(PARTICLES_EACH) * 64 / case.count) as usize)?;
    let remainder = (case.count % u64::from(PARTICLES_EACH)) as u32;
    let gpu = (case.path == Path::Gpu).then(|| resources.gpu()).transpose()?;
    let mut shots = OneShots {
        runner: runner_for(case, gpu)?,
        effect: burst_of(PARTICLES_EACH)?,
        alive: case.count / u64::from(PARTICLES_EACH),
        remainder: (remainder > 0).then(|| burst_of(remainder)).transpose()?,
        frames: 0,
    };
    // The stream goes on meanwhile, so that the effect's buffers are never freed.
    shots.play(ended)?;
    (0..3 * FRAMES_ALIVE).try_for_each(|_| shots.frame().map(drop))?;
    Ok(Box::new(shots))
}

impl OneShots {
    fn play(&mut self, count: u64) -> Result<()> {
        let place = |index: u64| Transform::at(Vec3::X * (index % 100) as f32);
        (0..count).try_for_each(|index| self.runner.simulation.play(&self.effect, place(index)))
    }
}

impl Workload for OneShots {
    fn frame(&mut self) -> Result<Frame> {
        let phase = self.frames % u64::from(FRAMES_ALIVE);
        self.frames += 1;
        self.play((self.alive + phase) / u64::from(FRAMES_ALIVE))?;
        if let Some(effect) = self.remainder.as_ref().filter(|_| phase == 0) {
            self.runner.simulation.play(effect, Transform::IDENTITY)?;
        }
        frame_of(&mut self.runner)
    }

    /// One-shots cannot be read, so an entity plays the effect among them. Its particles are held to their parabolas.
    fn check(&mut self) -> Result<Outcome> {
        let simulation = self.runner.fetch()?;
        let alive = simulation.particle_tally().alive;
        let state_hash = Some(simulation.state_hash());
        let stored_bytes = simulation.particle_bytes() as f64;
        let entity = self.runner.world.spawn((Emitter::new(self.effect.clone()),));
        (0..3).try_for_each(|_| self.frame().map(drop))?;
        self.runner.fetch()?;
        let particles = self.runner.particles(entity, 0)?;
        let errors = particles.iter().map(|particle| {
            let age = particle.age as f32;
            f64::from(particle.position.distance((particle.velocity - GRAVITY * age / 2.0) * age))
        });
        let is_whole = particles.len() == PARTICLES_EACH as usize;
        let is_reference = self.runner.simulation.settings().particle_path == Path::Scalar;
        Ok(Outcome {
            max_error: (!is_reference)
                .then(|| errors.fold(if is_whole { 0.0 } else { f64::INFINITY }, worse)),
            counts: Counts { particles: Some(alive), ..Counts::default() },
            state_hash,
            details: vec![("stored_bytes", stored_bytes)],
            ..Outcome::default()
        })
    }
}
