//! Emitting and updating particles at steady state, with nothing drawn.

use std::collections::HashMap;

use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::particles::{Collider, Effect, Force, RawEmitter, Shape, Solid};
use throng::{Emitter, Path, Result, Transform};
use throng_demos::canvas::ParticleRunner;

use crate::device::Frame;
use crate::resources::Resources;
use crate::results::{Counts, Settings};
use crate::workload::{Case, Items, Outcome, STEP, Spec, Workload, worse};

const LIFETIME: f32 = 3.0;
/// About the diagonal of the fountain's box, in metres.
const EXTENT: f64 = 12.0;
/// A position and a velocity, read and written.
const MOVED_BYTES: u64 = 48;
const EMITTERS: u64 = 2000;
/// The most particles that the scalar path plays again, to be compared.
const MOST_COMPARED: u32 = 250_000;

const USUAL: Spec = Spec {
    items: Items::Particles,
    count: 1_000_000,
    full_counts: &[10_000, 100_000, 1_000_000, 10_000_000, 50_000_000],
    check_count: 20_003,
    error_bound: 1e-4,
    ..Spec::USUAL
};

pub(super) static PARTICLES: Spec = Spec {
    name: "particles",
    about: "emit and update a fountain at steady state: gravity, drag, a ground bounce",
    prepare: |case, resources| prepare(case, resources, 1, false),
    ..USUAL
};

pub(super) static CURL: Spec = Spec {
    name: "particles-curl",
    about: "as particles, with curl noise, where arithmetic is the limit",
    full_counts: &[10_000, 100_000, 1_000_000, 10_000_000],
    prepare: |case, resources| prepare(case, resources, 1, true),
    ..USUAL
};

pub(super) static MANY: Spec = Spec {
    name: "emitters",
    about: "as particles, shared among 2,000 emitters",
    full_counts: &[100_000, 1_000_000, 10_000_000],
    prepare: |case, resources| prepare(case, resources, EMITTERS.min(case.count), false),
    ..USUAL
};

struct Fountains {
    runner: ParticleRunner,
    entities: Vec<Entity>,
    settings: throng::Settings,
    /// What each of the entities plays.
    fountain: RawEmitter,
    frames: u32,
}

fn prepare(case: &Case, resources: &Resources, emitters: u64, curl: bool) -> Result<Box<dyn Workload>> {
    // On the GPU path they are read back too.
    case.fit(if case.path == Path::Gpu { 72 } else { 32 })?;
    let each = case.count.div_ceil(emitters);
    let mut fountain =
        RawEmitter::new(each.try_into().unwrap_or(u32::MAX), each as f64 / f64::from(LIFETIME), LIFETIME);
    fountain.shape = Shape::Cone { angle: 0.25, radius: 0.1 };
    fountain.speed = [7.0, 11.0].into();
    fountain.forces =
        vec![Force::Gravity { acceleration: Vec3::NEG_Y * 9.81 }, Force::Drag { coefficient: 0.1 }];
    fountain.forces.extend(curl.then_some(Force::Curl {
        strength: 2.0,
        size: 2.0,
        octaves: 1,
        drift: Vec3::Y,
    }));
    let mut ground = Collider::new(Solid::GROUND);
    ground.friction = 0.1;
    fountain.colliders.push(ground);

    let mut settings = throng::Settings::default();
    settings.particle_path = case.path;
    settings.seed = case.seed;
    settings.instruction_set = case.instruction_set.unwrap_or_default();
    let mut runner =
        ParticleRunner::new(settings, (case.path == Path::Gpu).then(|| resources.gpu()).transpose()?)?;
    let entities = start(&mut runner, &fountain, emitters as usize)?;
    Ok(Box::new(Fountains { runner, entities, settings, fountain, frames: 0 }))
}

fn start(runner: &mut ParticleRunner, fountain: &RawEmitter, emitters: usize) -> Result<Vec<Entity>> {
    let emitter = Emitter::new(Effect::new(vec![fountain.clone()])?).warmed_up();
    let place = |index: usize| Transform::at(Vec3::new((index % 45) as f32, 0.0, (index / 45) as f32) * 0.1);
    let entities = (0..emitters).map(|index| runner.world.spawn((emitter.clone(), place(index)))).collect();
    runner.step(0.0).map(|()| entities)
}

impl Fountains {
    /// A particle's way depends on its id and not on the capacity, so a smaller emitter holds a sample.
    fn error(&self) -> Result<f64> {
        let mut settings = self.settings;
        settings.particle_path = Path::Scalar;
        let mut sample = self.fountain.clone();
        sample.capacity = sample.capacity.min(MOST_COMPARED);
        let mut reference = ParticleRunner::new(settings, None)?;
        let emitters = self.entities.len().min((MOST_COMPARED / sample.capacity) as usize);
        let entities = start(&mut reference, &sample, emitters)?;
        (0..self.frames).try_for_each(|_| reference.step(STEP))?;

        let mut error = 0.0;
        for (twin, entity) in entities.into_iter().zip(&self.entities) {
            let expected = reference.simulation.particles(twin, 0)?;
            let mut expected: HashMap<_, _> =
                expected.map(|particle| (particle.id, particle.position)).collect();
            for particle in self.runner.simulation.particles(*entity, 0)? {
                if let Some(position) = expected.remove(&particle.id) {
                    error = worse(error, f64::from(position.distance(particle.position)) / EXTENT);
                }
            }
            error = if expected.is_empty() { error } else { f64::INFINITY };
        }
        Ok(error)
    }
}

impl Workload for Fountains {
    fn frame(&mut self) -> Result<Frame> {
        self.frames += 1;
        self.runner.step(STEP)?;
        let traffic = (self.settings.particle_path == Path::Gpu).then(|| self.runner.traffic());
        Ok(Frame { passes: self.runner.take_pass_times(), traffic })
    }

    fn check(&mut self) -> Result<Outcome> {
        let simulation = self.runner.fetch()?;
        let totals = simulation.particle_tally();
        let state_hash = simulation.state_hash();
        Ok(Outcome {
            bytes: Some(MOVED_BYTES * totals.alive),
            max_error: (self.settings.particle_path != Path::Scalar).then(|| self.error()).transpose()?,
            counts: Counts { particles: Some(totals.alive), ..Counts::default() },
            state_hash: Some(state_hash),
            details: vec![
                ("stored_bytes_each", self.runner.simulation.particle_bytes() as f64 / totals.alive as f64),
                ("dropped", totals.dropped as f64),
            ],
            ..Outcome::default()
        })
    }

    fn settings(&self) -> Settings {
        Settings::from([("emitters".into(), self.entities.len().into())])
    }
}
