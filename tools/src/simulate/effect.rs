//! An effect's particles after some time.

use serde::Serialize;
use throng::particles::{Particle, Tally};
use throng::{Emitter, Error, Result};
use throng_bench::table::Table;
use throng_demos::canvas::ParticleRunner;
use throng_demos::content::effects::{self, EffectSource};
use throng_demos::system::memory::Cost;

use super::{Args, seconds};
use crate::console;
use crate::outputs::{self, Kind};

/// A particle's state, its copies here and its text, in units of the state alone.
const LISTED_COPIES: u64 = 24;

#[derive(Serialize)]
struct State<'a> {
    format: u32,
    time: f64,
    state_hash: String,
    emitters: Vec<EmitterState<'a>>,
}

#[derive(Serialize)]
struct EmitterState<'a> {
    name: &'a str,
    capacity: u32,
    alive: u64,
    dropped: u64,
    invalid: u64,
    particles: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    id: u32,
    age: f64,
    lifetime: f64,
    position: [f32; 3],
    velocity: [f32; 3],
    mass: f32,
    size: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    color: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    orientation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    angular_momentum: Option<[f32; 3]>,
}

impl From<Particle> for Listed {
    fn from(particle: Particle) -> Self {
        Self {
            id: particle.id,
            age: particle.age,
            lifetime: particle.lifetime,
            position: particle.position.into(),
            velocity: particle.velocity.into(),
            mass: particle.mass,
            size: particle.size,
            color: particle.color.map(Into::into),
            orientation: particle.orientation.map(Into::into),
            angular_momentum: particle.angular_momentum.map(Into::into),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<()> {
    let source = EffectSource::find(&args.name)?;
    outputs::check(&[args.json.of(Kind::Simulation)], &source.files())?;
    let listed = args.json.json.is_some();
    let effect = source.load()?;
    let mut settings = args.settings();
    settings.particle_path = args.path;
    let gpu = args.open_gpu()?;
    let copies = Cost { system: if listed { LISTED_COPIES } else { 3 }, device: gpu.is_some().into() };
    let effect = effects::fit(effect, args.particles, copies)?;
    let mut runner = ParticleRunner::new(settings, gpu.as_ref())?;
    let entity = runner.play(effect.clone())?;
    for emitter in runner.world.query_mut::<&mut Emitter>() {
        args.set.iter().try_for_each(|(name, value)| emitter.set(name, *value))?;
    }

    args.threads.pool()?.install(|| args.steps().try_for_each(|(_, step)| runner.step(step)))?;
    let state_hash = format!("{:016x}", runner.fetch()?.state_hash());

    let mut emitters = Vec::new();
    for (index, emitter) in effect.emitters().iter().enumerate() {
        let particles = if listed { runner.particles(entity, index)? } else { Vec::new() };
        if particles.iter().any(|particle| !(particle.position + particle.velocity).is_finite()) {
            return Err(Error::Invalid(format!(
                "emitter[{index}] flings particles further than a 32-bit float can hold"
            )));
        }
        let tally = runner.simulation.emitter_tally(entity, index).unwrap_or_default();
        let particles = particles.into_iter().map(Listed::from).collect();
        console::warn(
            (tally.dropped > 0)
                .then(|| format!("emitter[{index}] was full, and dropped {} births", tally.dropped)),
        );
        console::warn((tally.invalid > 0).then(|| {
            format!(
                "emitter[{index}] lost {} particles to a NaN or an infinity from a formula",
                tally.invalid
            )
        }));
        let Tally { alive, dropped, invalid, .. } = tally;
        let name = &emitter.name;
        let capacity = emitter.capacity;
        emitters.push(EmitterState { name, capacity, alive, dropped, invalid, particles });
    }
    let state = State { format: 1, time: seconds(args.time), state_hash, emitters };
    args.json.emit(&state, || text(&state))
}

fn text(state: &State<'_>) -> String {
    let mut table = Table::new(&["emitter", "capacity", "alive", "dropped"]);
    for EmitterState { name, capacity, alive, dropped, .. } in &state.emitters {
        table.push([name.to_string(), capacity.to_string(), alive.to_string(), dropped.to_string()]);
    }
    format!("{}\nAfter {} s. --json also lists each particle.\n", table.text(), state.time)
}
