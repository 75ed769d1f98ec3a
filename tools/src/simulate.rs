//! `throng simulate`: an effect's particles after some time, from the kernels that scenes use.

use serde::Serialize;
use throng::internal::TICKS_PER_SECOND;
use throng::particles::Particle;
use throng::{Error, InstructionSet, Path, Result, Settings};
use throng_bench::table::Table;
use throng_demos::canvas::ParticleRunner;
use throng_demos::content::effects::{self, EffectSource};

use crate::options::{Device, Threads};
use crate::outputs::{self, Json, Kind};
use crate::{Status, console, values};

/// A particle's state, its copies here and its text, in units of the state alone.
const LISTED_COPIES: u64 = 24;
const MOST_STEPS: u64 = 10_000_000;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A built-in effect, or an effect file
    effect: String,
    /// The seconds to play it for
    #[arg(long, value_name = "T", default_value = "1", allow_hyphen_values = true, value_parser = ticks)]
    time: u64,
    /// The seconds of a step, such as 0.01 or 1/240; the last may be shorter
    #[arg(long, value_name = "DT", default_value = "1/60", allow_hyphen_values = true, value_parser = ticks)]
    step: u64,
    /// Scale the effect to about so many alive [default: as it is]
    #[arg(long, value_name = "N", value_parser = values::count_in(0..=usize::MAX))]
    particles: Option<usize>,
    /// Where to compute: scalar, simd or gpu
    #[arg(long, default_value = "simd")]
    path: Path,
    /// The instruction set of the simd path [default: the widest]
    #[arg(long, value_name = "SET")]
    simd: Option<InstructionSet>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    json: Json,
}

/// Seconds, or a fraction of them, as ticks of the particles' clock.
fn ticks(text: &str) -> Result<u64, String> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let seconds = above.trim().parse::<f64>().ok().zip(below.trim().parse::<f64>().ok()).map(|(a, b)| a / b);
    let seconds = seconds.filter(|seconds| (0.0..=86_400.0).contains(seconds));
    Ok((seconds.ok_or("expected seconds from 0 to 86400, such as 2, 0.01 or 1/60")?
        * f64::from(TICKS_PER_SECOND))
    .round() as u64)
}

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
            orientation: particle.orientation.map(Into::into),
            angular_momentum: particle.angular_momentum.map(Into::into),
        }
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let source = EffectSource::find(&args.effect)?;
    outputs::check(&[args.json.of(Kind::Particles)], &source.files())?;
    if args.step == 0 || args.time / args.step > MOST_STEPS {
        return Err(Error::Invalid(format!(
            "--step is too short: it takes at least 1/{TICKS_PER_SECOND} s, and --time at most {MOST_STEPS} steps"
        )));
    }
    let listed = args.json.json.is_some();
    let effect = effects::fit(source.load()?, args.particles, if listed { LISTED_COPIES } else { 3 })?;
    let mut settings = Settings::default();
    settings.particle_path = args.path;
    settings.seed = args.seed;
    settings.instruction_set = args.simd.unwrap_or_default();
    let gpu = (args.path == Path::Gpu).then(|| args.device.open()).transpose()?;
    let mut runner = ParticleRunner::new(settings, gpu.as_ref())?;
    let entity = runner.play(effect.clone())?;

    args.threads.pool()?.install(|| {
        // The engine cuts steps at a second anyway, and up to there a float holds every tick.
        let step = args.step.min(TICKS_PER_SECOND.into());
        let mut starts = (0..args.time).step_by(step as usize);
        starts.try_for_each(|start| runner.step(step.min(args.time - start) as f32 / TICKS_PER_SECOND as f32))
    })?;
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
        let name = &emitter.name;
        let capacity = emitter.capacity;
        emitters.push(EmitterState { name, capacity, alive: tally.alive, dropped: tally.dropped, particles });
    }
    let state =
        State { format: 1, time: args.time as f64 / f64::from(TICKS_PER_SECOND), state_hash, emitters };
    args.json.emit(&state, || text(&state))?;
    Ok(Status::Success)
}

fn text(state: &State<'_>) -> String {
    let mut table = Table::new(&["emitter", "capacity", "alive", "dropped"]);
    for EmitterState { name, capacity, alive, dropped, .. } in &state.emitters {
        table.push([name.to_string(), capacity.to_string(), alive.to_string(), dropped.to_string()]);
    }
    format!("{}\nAfter {} s. --json also lists each particle.\n", table.text(), state.time)
}
