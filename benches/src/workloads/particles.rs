//! Emitting and updating particles at steady state, with nothing drawn.

use std::collections::BTreeMap;

use throng::embed::Gpu;
use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::particles::{Collider, Effect, Force, RawEmitter, Shape, Solid};
use throng::{Emitter, Path, Result, Transform};
use throng_demos::canvas::ParticleRunner;
use throng_demos::content::effects::EffectSource;

use crate::device::Frame;
use crate::resources::Resources;
use crate::results::{Counts, Settings};
use crate::workload::{Axis, Case, Items, Outcome, STEP, Spec, Workload, parameter_settings, worse};

const LIFETIME: f32 = 3.0;
/// About the diagonal of the fountain's box, in metres.
const EXTENT: f64 = 12.0;
/// A position and a velocity, read and written.
const MOVED_BYTES: u64 = 48;
const EMITTERS: u64 = 2000;
/// The fastest that a particle starts, in metres a second.
const TOP_SPEED: f32 = 11.0;
/// About the most particles that are compared with the scalar path.
const MOST_COMPARED: u64 = 250_000;
/// Rounding may decide whether a particle that ends a step this near the ground, in metres, has bounced yet.
const NEAR_GROUND: f32 = 1e-3;

const USUAL: Spec = Spec {
    items: Items::Particles,
    count: 1_000_000,
    full_counts: &[10_000, 100_000, 1_000_000, 10_000_000, 50_000_000],
    check_count: 20_003,
    ..Spec::USUAL
};

pub(super) static PARTICLES: Spec = Spec {
    name: "particles",
    about: "emit and update a fountain at steady state: gravity, drag, a ground bounce",
    prepare: |case, resources| prepare(Recipe::new(case, 1, Motion::BuiltIn), resources),
    ..USUAL
};

pub(super) static CURL: Spec = Spec {
    name: "particles-curl",
    about: "as particles, with curl noise, where arithmetic is the limit",
    full_counts: &[10_000, 100_000, 1_000_000, 10_000_000],
    prepare: |case, resources| prepare(Recipe::new(case, 1, Motion::Curl), resources),
    ..USUAL
};

pub(super) static FORMULA: Spec = Spec {
    name: "particles-formula",
    about: "as particles, with gravity and drag written as a formula",
    full_counts: &[10_000, 1_000_000, 10_000_000],
    prepare: |case, resources| prepare(Recipe::new(case, 1, Motion::Formula), resources),
    ..USUAL
};

pub(super) static ATTRACTOR: Spec = Spec {
    name: "particles-attractor",
    about: "the effect attractor at steady state: formulas for births, force and colour",
    count: 100_000,
    full_counts: &[10_000, 100_000, 1_000_000],
    check_count: 2003,
    axes: &[Axis::Parameters],
    prepare: |case, resources| prepare(Recipe::new(case, 1, Motion::Attractor), resources),
    ..USUAL
};

pub(super) static MANY: Spec = Spec {
    name: "emitters",
    about: "as particles, shared among 2,000 emitters",
    full_counts: &[100_000, 1_000_000, 10_000_000],
    prepare: |case, resources| prepare(Recipe::new(case, EMITTERS, Motion::BuiltIn), resources),
    ..USUAL
};

/// What moves the particles.
#[derive(Clone, Copy, PartialEq)]
enum Motion {
    BuiltIn,
    Curl,
    Formula,
    Attractor,
}

/// All that the fountains depend on.
struct Recipe {
    case: Case,
    emitters: u64,
    motion: Motion,
}

/// Fountains that play.
struct Playing {
    runner: ParticleRunner,
    entities: Vec<Entity>,
}

struct Fountains {
    recipe: Recipe,
    gpu: Option<Gpu>,
    playing: Playing,
    frames: u32,
}

/// Particles by the index of their emitter and their id.
type Sample = BTreeMap<(u32, u32), Compared>;

/// The parts of a particle that the check reads. Whole particles would take more memory than the workload itself.
#[derive(Clone, Copy, Debug)]
struct Compared {
    position: Vec3,
    velocity: Vec3,
}

fn prepare(recipe: Recipe, resources: &Resources) -> Result<Box<dyn Workload>> {
    let on_gpu = recipe.case.path == Path::Gpu;
    // The check holds a second copy, and on the GPU path both are read back.
    recipe.case.fit(2 * if on_gpu { 72 } else { 32 })?;
    let gpu = on_gpu.then(|| resources.gpu().cloned()).transpose()?;
    Ok(Box::new(Fountains { playing: recipe.start(gpu.as_ref())?, recipe, gpu, frames: 0 }))
}

/// An empty world whose particles are on the case's path.
pub(super) fn runner_for(case: &Case, gpu: Option<&Gpu>) -> Result<ParticleRunner> {
    let mut settings = throng::Settings::default();
    settings.particle_path = case.path;
    settings.seed = case.seed;
    settings.instruction_set = case.instruction_set.unwrap_or_default();
    ParticleRunner::new(settings, gpu)
}

/// Takes one step.
pub(super) fn frame_of(runner: &mut ParticleRunner) -> Result<Frame> {
    runner.step(STEP)?;
    let traffic = (runner.simulation.settings().particle_path == Path::Gpu).then(|| runner.traffic());
    Ok(Frame { passes: runner.take_pass_times(), traffic })
}

impl Recipe {
    fn new(case: &Case, emitters: u64, motion: Motion) -> Self {
        Self { case: case.clone(), emitters: emitters.min(case.count), motion }
    }

    /// A fountain that keeps so many particles alive.
    fn fountain(&self, alive: u64) -> Result<Emitter> {
        if self.motion == Motion::Attractor {
            let mut emitter = Emitter::new(EffectSource::find("attractor")?.load()?.scaled_to(alive)?);
            self.case.parameters.iter().try_for_each(|(name, value)| emitter.set(name, *value))?;
            return Ok(emitter.warmed_up());
        }
        let mut fountain = RawEmitter::new(
            alive.try_into().unwrap_or(u32::MAX),
            alive as f64 / f64::from(LIFETIME),
            LIFETIME,
        );
        fountain.shape = Shape::Cone { angle: 0.25, radius: 0.1 };
        fountain.speed = [7.0, TOP_SPEED].into();
        fountain.forces = if self.motion == Motion::Formula {
            vec![Force::Formula { acceleration: "vec3(0, -9.81, 0) - 0.1 * velocity".into() }]
        } else {
            vec![Force::Gravity { acceleration: Vec3::NEG_Y * 9.81 }, Force::Drag { coefficient: 0.1 }]
        };
        fountain.forces.extend((self.motion == Motion::Curl).then_some(Force::Curl {
            strength: 2.0,
            size: 2.0,
            octaves: 1,
            drift: Vec3::Y,
        }));
        let mut ground = Collider::new(Solid::GROUND);
        ground.friction = 0.1;
        fountain.colliders.push(ground);
        Ok(Emitter::new(Effect::new(vec![fountain])?).warmed_up())
    }

    /// Brings the fountains to their steady state. The first ones each take one of the particles that are left over.
    fn start(&self, gpu: Option<&Gpu>) -> Result<Playing> {
        let mut runner = runner_for(&self.case, gpu)?;
        let smaller = self.fountain(self.case.count / self.emitters)?;
        let larger = self.fountain(self.case.count.div_ceil(self.emitters))?;
        let spawn = |index: u64| {
            let fountain = if index < self.case.count % self.emitters { &larger } else { &smaller };
            let place = Transform::at(Vec3::new((index % 45) as f32, 0.0, (index / 45) as f32) * 0.1);
            runner.world.spawn((fountain.clone(), place))
        };
        let entities = (0..self.emitters).map(spawn).collect();
        runner.step(0.0)?;
        Ok(Playing { runner, entities })
    }
}

impl Playing {
    /// Every particle whose id is a multiple of `stride`. Ids count births, so these are of all ages.
    fn sample(&self, stride: u32) -> Result<Sample> {
        let mut sample = Sample::new();
        for (index, entity) in self.entities.iter().enumerate() {
            let chosen =
                self.runner.simulation.particles(*entity, 0)?.filter(|particle| particle.id % stride == 0);
            sample.extend(chosen.map(|particle| {
                (
                    (index as u32, particle.id),
                    Compared { position: particle.position, velocity: particle.velocity },
                )
            }));
        }
        Ok(sample)
    }
}

impl Fountains {
    /// Takes one more step, and holds it against the scalar path's from the same state.
    ///
    /// Over a whole life, curl noise and bounces magnify rounding until right kernels disagree. The scalar path takes the
    /// state over, and the frames are then played again, so that memory never holds two states.
    fn error(&mut self) -> Result<f64> {
        // An odd stride meets every lane and every thread of a workgroup.
        let stride = self.recipe.case.count.div_ceil(MOST_COMPARED) as u32 | 1;
        let nothing =
            Playing { runner: ParticleRunner::new(Default::default(), None)?, entities: Vec::new() };
        let mut reference = std::mem::replace(&mut self.playing, nothing);
        reference.runner.simulation.set_particle_path(Path::Scalar)?;
        reference.runner.simulation.step(&mut reference.runner.world, STEP)?;
        let expected = reference.sample(stride)?;
        drop(reference);

        self.playing = self.recipe.start(self.gpu.as_ref())?;
        (0..self.frames).try_for_each(|_| self.playing.runner.step(STEP))?;
        self.frame()?;
        self.playing.runner.fetch()?;
        Ok(largest_error(&expected, &self.playing.sample(stride)?))
    }
}

/// Of a position over the extent, or of a velocity over the top speed. A particle that one side lacks is infinite.
fn largest_error(expected: &Sample, found: &Sample) -> f64 {
    let error = |(id, expected): (_, &Compared)| {
        let Some(found) = found.get(id) else { return f64::INFINITY };
        let position = f64::from(expected.position.distance(found.position)) / EXTENT;
        let velocity = f64::from(expected.velocity.distance(found.velocity) / TOP_SPEED);
        if expected.position.y < NEAR_GROUND { position } else { worse(position, velocity) }
    };
    if found.len() == expected.len() { expected.iter().map(error).fold(0.0, worse) } else { f64::INFINITY }
}

impl Workload for Fountains {
    fn frame(&mut self) -> Result<Frame> {
        self.frames += 1;
        frame_of(&mut self.playing.runner)
    }

    fn check(&mut self) -> Result<Outcome> {
        let simulation = self.playing.runner.fetch()?;
        let totals = simulation.particle_tally();
        let state_hash = Some(simulation.state_hash());
        let stored_bytes_each =
            self.playing.runner.simulation.particle_bytes() as f64 / totals.alive.max(1) as f64;
        Ok(Outcome {
            bytes: Some(MOVED_BYTES * totals.alive),
            max_error: (self.recipe.case.path != Path::Scalar).then(|| self.error()).transpose()?,
            counts: Counts { particles: Some(totals.alive), ..Counts::default() },
            state_hash,
            details: vec![("stored_bytes_each", stored_bytes_each), ("dropped", totals.dropped as f64)],
            ..Outcome::default()
        })
    }

    fn settings(&self) -> Settings {
        let emitters = ("emitters".into(), self.recipe.emitters.into());
        parameter_settings(&self.recipe.case.parameters).chain([emitters]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_holds_every_age_and_one_wrong_old_particle_shows() {
        let case = Case { count: 3000, ..Case::new(&PARTICLES, Path::Simd) };
        let playing = Recipe::new(&case, 1, Motion::BuiltIn).start(None).unwrap();
        let expected = playing.sample(10).unwrap();
        assert_eq!(expected.len(), 300);
        let all = playing.runner.simulation.particles(playing.entities[0], 0).unwrap();
        let mut sampled = Vec::from_iter(all.filter(|particle| expected.contains_key(&(0, particle.id))));
        sampled.sort_by(|a, b| a.age.total_cmp(&b.age));
        assert!(sampled[0].age < 0.01 * f64::from(LIFETIME) && sampled[299].age > 0.99 * f64::from(LIFETIME));
        let oldest = &(0, sampled[299].id);

        let mut found = expected.clone();
        assert_eq!(largest_error(&expected, &found), 0.0);
        found.get_mut(oldest).unwrap().position.x += 1e-3;
        assert!(largest_error(&expected, &found) > PARTICLES.error_bound);
        found.remove(oldest);
        assert_eq!(largest_error(&expected, &found), f64::INFINITY);
    }
}
