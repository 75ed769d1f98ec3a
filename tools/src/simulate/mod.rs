//! `throng simulate`: an effect's particles or a scenario's agents after some time, from the kernels that scenes use.

mod effect;
mod scenario;

use throng::embed::Gpu;
use throng::internal::TICKS_PER_SECOND;
use throng::{Error, InstructionSet, Path, Result, Settings};
use throng_demos::scenario::Scenario;
use throng_demos::scenes;

use crate::options::{Device, Threads};
use crate::outputs::Json;
use crate::{Status, values};

const MOST_STEPS: u64 = 10_000_000;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A built-in effect or scenario, or a file of either
    #[arg(value_name = "EFFECT|SCENARIO")]
    name: String,
    /// The seconds to play it for
    #[arg(long, value_name = "T", default_value = "1", allow_hyphen_values = true, value_parser = ticks)]
    time: u64,
    /// The seconds of a step, such as 0.01 or 1/240; the last may be shorter
    #[arg(long, value_name = "DT", default_value = "1/60", allow_hyphen_values = true, value_parser = ticks)]
    step: u64,
    /// Scale the effect to about so many alive [default: as it is]
    #[arg(long, value_name = "N", value_parser = values::count_in(0..=usize::MAX))]
    particles: Option<usize>,
    /// A parameter of the effect, such as wind=2.5; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::parameter)]
    set: Vec<(String, f32)>,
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

impl Args {
    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.seed = self.seed;
        settings.instruction_set = self.simd.unwrap_or_default();
        settings
    }

    fn open_gpu(&self) -> Result<Option<Gpu>> {
        (self.path == Path::Gpu).then(|| self.device.open()).transpose()
    }

    /// The end of each step, and its length, in seconds.
    fn steps(&self) -> impl Iterator<Item = (f64, f32)> {
        // The engine cuts steps at a second anyway, and up to there a float holds every tick.
        let step = self.step.min(TICKS_PER_SECOND.into());
        (0..self.time).step_by(step as usize).map(move |start| {
            let ticks = step.min(self.time - start);
            (seconds(start + ticks), ticks as f32 / TICKS_PER_SECOND as f32)
        })
    }
}

fn seconds(ticks: u64) -> f64 {
    ticks as f64 / f64::from(TICKS_PER_SECOND)
}

pub fn run(args: &Args) -> Result<Status> {
    if args.step == 0 || args.time / args.step > MOST_STEPS {
        return Err(Error::Invalid(format!(
            "--step is too short: it takes at least 1/{TICKS_PER_SECOND} s, and --time at most {MOST_STEPS} steps"
        )));
    }
    let built_in = scenes::SCENES.iter().find(|info| info.name.eq_ignore_ascii_case(&args.name));
    let in_file = Scenario::is_in(args.name.as_ref()).then(|| scenes::find(&args.name)).transpose()?;
    if let Some(info) = in_file.or(built_in)
        && let Some(scenario) = scenes::scenario::scenario_of(info)?
    {
        scenario::run(args, info, &scenario)?;
    } else {
        effect::run(args)?;
    }
    Ok(Status::Success)
}
