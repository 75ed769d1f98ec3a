//! `throng bench`.

use indicatif::{ProgressBar, ProgressStyle};
use throng::embed::SkinIn;
use throng::{InstructionSet, Path, Result};
use throng_bench::report::{self, Source, Summary};
use throng_bench::resources::Resources;
use throng_bench::results::{Flag, Results};
use throng_bench::run::{self, Method, Observer, Plan, Run, Suite, Sweep};
use throng_bench::workload::{Axis, Items, Spec};
use throng_bench::workloads;
use throng_demos::content::effects;

use crate::options::{Device, Models};
use crate::outputs::{self, Json, Kind, Output};
use crate::profiling::Profiling;
use crate::report::Formats;
use crate::values::{self, count_in};
use crate::{Status, console, signals};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Workloads, as `throng list` names them [default: a suite of about two minutes]
    #[arg(value_name = "WORKLOAD", value_delimiter = ',', value_parser = workloads::find)]
    workloads: Vec<&'static Spec>,
    /// Take counts and threads from a suite
    #[arg(long, value_enum)]
    suite: Option<SuiteName>,
    /// Find the largest count that stays within this time at p99, such as 16.7ms
    #[arg(long, value_name = "TIME", conflicts_with_all = ["suite", "repeats"], value_parser = values::milliseconds)]
    budget: Option<f64>,
    /// Timed frames in each repeat [default: chosen by time]
    #[arg(long, value_name = "N", value_parser = values::frames)]
    frames: Option<usize>,
    /// Runs of each case, interleaved with the others'
    #[arg(long, value_name = "N", default_value_t = Method::default().repeats, value_parser = count_in(1..=10_000))]
    repeats: usize,
    /// Untimed frames at the start of each repeat
    #[arg(long, value_name = "N", default_value_t = Method::default().warm_up, value_parser = count_in(0..=1_000_000))]
    warm_up: usize,
    /// Pose with the stages apart, each with a zone or pass: in scenes, pose and pose-mixed
    #[arg(long)]
    staged: bool,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten, next_help_heading = "Sweeps (each takes a comma-separated list)")]
    sweeps: Sweeps,
    #[command(flatten, next_help_heading = "Output")]
    outputs: Outputs,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum SuiteName {
    /// About two minutes
    Default,
    /// Sizes that fill the machine; under eight minutes
    Full,
}

#[derive(clap::Args, Debug)]
struct Sweeps {
    /// scalar, simd, gpu [default: all]
    #[arg(long, value_delimiter = ',')]
    path: Vec<Path>,
    /// As --path, for the crowd alone
    #[arg(long, value_name = "PATH", value_delimiter = ',')]
    crowd_path: Vec<Path>,
    /// As --path, for particles alone
    #[arg(long, value_name = "PATH", value_delimiter = ',')]
    particle_path: Vec<Path>,
    /// Agents, such as 1k,10k,100k
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::count)]
    agents: Vec<u64>,
    /// Particles alive
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::count)]
    particles: Vec<u64>,
    /// Four-byte words in the buffers of `bandwidth` and `arithmetic`
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::count)]
    words: Vec<u64>,
    /// Worker threads [default: all cores]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::threads)]
    threads: Vec<usize>,
    /// Instruction sets of the simd path, as `throng doctor` names them [default: the widest]
    #[arg(long, value_name = "SET", value_delimiter = ',')]
    simd: Vec<InstructionSet>,
    /// Linear blend or dual quaternion skinning
    #[arg(long, value_name = "lbs|dqs", value_delimiter = ',')]
    skinning: Vec<throng::Skinning>,
    /// Layers that each agent blends [default: 2]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = count_in(1..=4))]
    layers: Vec<usize>,
    /// Joints of a generated rig, used in place of a model [default: 64]
    #[arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "files", value_parser = count_in(1..=4096))]
    joints: Vec<usize>,
    /// Vertices of a generated rig [default: 4096]
    #[arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "files", value_parser = count_in(3..=2_000_000))]
    vertices: Vec<usize>,
    /// Joints at each vertex of a generated rig [default: 4]
    #[arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "files", value_parser = count_in(1..=64))]
    influences: Vec<usize>,
    /// Where a scene's meshes are skinned: vertex, compute, cpu [default: vertex]
    #[arg(long, value_name = "PLACE", value_delimiter = ',')]
    skin_in: Vec<SkinIn>,
    /// Whether a scene's crowd is residents, or ordinary components [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    resident: Vec<bool>,
    /// Where the camera of the scene crowd is: ground, air [default: ground]
    #[arg(long, value_name = "PLACE", value_delimiter = ',')]
    view: Vec<throng_demos::scene::View>,
    /// Who draws a scene's smallest agents: hardware, compute, auto [default: auto]
    #[arg(long, value_name = "WHO", value_delimiter = ',')]
    raster: Vec<throng::embed::Raster>,
    /// A scene's levels of detail [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    lod: Vec<bool>,
    /// A scene's culling [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    cull: Vec<bool>,
    /// A scene's shadows [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    shadows: Vec<bool>,
    /// A scene's picture size [default: 1280x720]
    #[arg(long, value_name = "WxH", value_delimiter = ',', value_parser = values::size)]
    size: Vec<[u32; 2]>,
    /// A scene's effect, built in or from a file; may be repeated
    #[arg(long, value_name = "NAME|FILE")]
    effect: Vec<String>,
}

#[derive(clap::Args, Debug)]
struct Outputs {
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    formats: Formats,
}

impl Args {
    fn sweep(&self) -> Sweep {
        let sweeps = &self.sweeps;
        let workloads = match self.budget {
            Some(_) if self.workloads.is_empty() => {
                let usual = |spec: &&Spec| ["pose", "particles"].contains(&spec.name);
                workloads::ALL.iter().copied().filter(usual).collect()
            }
            _ => self.workloads.clone(),
        };
        Sweep {
            suite: match self.suite {
                Some(SuiteName::Full) => Some(Suite::Full),
                Some(SuiteName::Default) => Some(Suite::Default),
                None => workloads.is_empty().then_some(Suite::Default),
            },
            workloads,
            paths: sweeps.path.clone(),
            crowd_paths: sweeps.crowd_path.clone(),
            particle_paths: sweeps.particle_path.clone(),
            threads: sweeps.threads.clone(),
            agents: sweeps.agents.clone(),
            particles: sweeps.particles.clone(),
            words: sweeps.words.clone(),
            instruction_sets: sweeps.simd.clone(),
            joints: sweeps.joints.clone(),
            vertices: sweeps.vertices.clone(),
            influences: sweeps.influences.clone(),
            layers: sweeps.layers.clone(),
            skinning: sweeps.skinning.clone(),
            skin_in: sweeps.skin_in.clone(),
            lod: sweeps.lod.clone(),
            resident: sweeps.resident.clone(),
            views: sweeps.view.clone(),
            rasters: sweeps.raster.clone(),
            cull: sweeps.cull.clone(),
            shadows: sweeps.shadows.clone(),
            sizes: sweeps.size.clone(),
            effects: sweeps.effect.clone(),
            staged: self.staged,
            seed: self.seed,
        }
    }

    /// The options that were given though no case uses them, which would make a sweep look flat.
    fn unused_options(&self, plan: &Plan) -> impl Iterator<Item = &'static str> {
        let sweeps = &self.sweeps;
        let any = |uses: &dyn Fn(&Spec) -> bool| plan.cases.iter().any(|case| uses(case.spec));
        let scenes = any(&|spec| spec.scene.is_some());
        let rigs = any(&|spec| spec.axes.contains(&Axis::Character));
        let scene_of = |spec: &Spec| spec.scene.and_then(|name| throng_demos::scenes::find(name).ok());
        let casts = any(&|spec| scene_of(spec).is_some_and(|scene| !scene.props));
        let most_clips = plan
            .cases
            .iter()
            .map(|case| {
                if case.spec.scene.is_some() || case.spec.name == "pose-mixed" {
                    usize::MAX
                } else {
                    case.layers
                }
            })
            .max();
        let counted = |items| any(&|spec| spec.items == items);
        let options = [
            ("--agents", sweeps.agents.len(), counted(Items::Agents)),
            (
                "--particles",
                sweeps.particles.len(),
                counted(Items::Particles) || any(&|spec| spec.name == "festival"),
            ),
            ("--words", sweeps.words.len(), counted(Items::Words)),
            ("--layers", sweeps.layers.len(), any(&|spec| spec.axes.contains(&Axis::Layers))),
            ("--joints", sweeps.joints.len(), rigs),
            ("--vertices", sweeps.vertices.len(), rigs),
            ("--influences", sweeps.influences.len(), rigs),
            ("--model", self.models.files.len(), rigs || casts),
            ("--clips", self.models.clips.len(), rigs || casts),
            ("--height or --facing", self.models.placing.given(), casts),
            ("the last of --clips", self.models.clips.len().saturating_sub(most_clips.unwrap_or(0)), !rigs),
            ("--skinning", sweeps.skinning.len(), casts || any(&|spec| spec.axes.contains(&Axis::Skinning))),
            ("--simd", sweeps.simd.len(), plan.cases.iter().any(|case| case.path == Path::Simd)),
            ("--crowd-path", sweeps.crowd_path.len(), counted(Items::Agents)),
            (
                "--particle-path",
                sweeps.particle_path.len(),
                counted(Items::Particles) || any(&|spec| spec.name == "festival"),
            ),
            ("--skin-in", sweeps.skin_in.len(), scenes),
            ("--lod", sweeps.lod.len(), scenes),
            ("--resident", sweeps.resident.len(), scenes),
            ("--view", sweeps.view.len(), scenes),
            ("--raster", sweeps.raster.len(), scenes),
            ("--cull", sweeps.cull.len(), scenes),
            ("--shadows", sweeps.shadows.len(), scenes),
            ("--size", sweeps.size.len(), scenes),
            ("--effect", sweeps.effect.len(), scenes),
            ("--staged", self.staged.into(), scenes || any(&|spec| spec.name.starts_with("pose"))),
        ];
        let runs = !plan.cases.is_empty();
        options
            .into_iter()
            .filter(move |(_, given, used)| runs && *given > 0 && !used)
            .map(|(option, ..)| option)
    }

    fn outputs(&self) -> Vec<Output<'_>> {
        [self.outputs.json.of(Kind::Results), self.profiling.output()]
            .into_iter()
            .chain(self.outputs.formats.outputs())
            .collect()
    }

    /// Writes every output, even if one fails.
    fn write(&self, results: &Results) -> Result<()> {
        let taken = outputs::take_stdout(&self.outputs());
        let outcomes = [
            self.outputs.json.save(results),
            self.outputs.formats.write(&[Source { name: "bench", results }]),
            if taken { Ok(()) } else { console::print(&report::text(results)) },
        ];
        console::warn(Summary::of(results).warnings);
        outcomes.into_iter().collect()
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let inputs = [args.models.files.clone(), effects::files_of(&args.sweeps.effect)].concat();
    outputs::check(&args.outputs(), &inputs)?;
    let resources = Resources::new(args.models.open()?, args.models.clips.clone(), args.device.options())?;
    resources.models().iter().try_for_each(|model| outputs::spare_inputs(&args.outputs(), &model.files()))?;
    measure(args, &resources)
}

/// Writes the rows that were finished, however the run ends.
fn measure(args: &Args, resources: &Resources) -> Result<Status> {
    let plan = args.sweep().plan(resources)?;
    console::warn(
        args.unused_options(&plan).map(|option| format!("{option} has no effect on these workloads")),
    );
    let method = Method { frames: args.frames, repeats: args.repeats, warm_up: args.warm_up };

    args.profiling.run(|| {
        // It draws only on a terminal and only between repeats, so it takes no time from a frame.
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed:>4}  {wide_msg}");
        let bar = ProgressBar::new(1000).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let progress = |share: f64, label: &str| {
            bar.set_position((share * 1000.0) as u64);
            bar.set_message(label.to_owned());
        };
        let observer = Observer { stop: signals::catch(), progress: &progress };
        let Run { results, failure } = match args.budget {
            Some(budget) => run::search(plan, resources, method, budget, &observer),
            None => run::measure(plan, resources, method, &observer),
        };
        bar.finish_and_clear();

        // An earlier run's files are worth more than empty ones.
        let empty = results.results.is_empty() && results.budgets.is_empty();
        if !(empty && (failure.is_some() || results.interrupted)) {
            args.write(&results)?;
        }
        match failure {
            Some(error) => Err(error),
            None if results.interrupted => Ok(signals::status()),
            None if results.results.iter().any(|row| row.is(Flag::Wrong)) => Ok(Status::Failed),
            None => Ok(Status::Success),
        }
    })
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use throng::Error;

    use super::*;
    use crate::{Cli, Command};

    #[test]
    fn a_destroyed_device_leaves_the_finished_rows_in_the_file() {
        let resources = Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap();
        let Some(_) = throng::test_support::test_gpu(&Default::default()) else { return };
        let file = tempfile::NamedTempFile::new().unwrap();
        let line =
            "throng bench pose particles grid --path simd,gpu --agents 9 --particles 9 --frames 2 --json";
        let words = line.split(' ').chain(file.path().to_str());
        let Some(Command::Bench(args)) = Cli::parse_from(words).command else { panic!("{line}") };
        resources.gpu().unwrap().device.destroy();
        resources.drawing_gpu().unwrap().device.destroy();

        assert!(matches!(measure(&args, &resources), Err(Error::Device(_))));
        let results = Results::load(file.path()).unwrap();
        let rows =
            results.results.iter().map(|row| (&*row.key.workload, &*row.key.path, row.samples_ms.len()));
        assert_eq!(Vec::from_iter(rows), [("pose", "simd", 5), ("particles", "simd", 5)]);
        assert!(results.skipped.iter().all(|case| case.reason.contains("lost")), "{:?}", results.skipped);
    }
}
