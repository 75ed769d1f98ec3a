//! The options of `bench`.

use throng::embed::SkinIn;
use throng::{InstructionSet, Path, Result};
use throng_demos::scenario::Scenario;

use super::Catalogue;
use crate::cli::options::{Device, Models};
use crate::cli::outputs::{Json, Kind, Output};
use crate::cli::profiling::Profiling;
use crate::cli::values::{self, count_in};
use crate::commands::report::Formats;
use crate::run::{Method, Suite, Sweep};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Workloads, as `throng list` names them, or scenario files [default: a suite of about two minutes]
    #[arg(value_name = "WORKLOAD", value_delimiter = ',')]
    workloads: Vec<String>,
    /// Take counts and threads from a suite
    #[arg(long, value_enum)]
    suite: Option<SuiteName>,
    /// Find the largest count that stays within this time at p99, such as 16.7ms
    #[arg(long, value_name = "TIME", conflicts_with_all = ["suite", "repeats"], value_parser = values::milliseconds)]
    pub(super) budget: Option<f64>,
    /// Timed frames in each repeat [default: chosen by time]
    #[arg(long, value_name = "N", value_parser = values::frames)]
    frames: Option<usize>,
    /// Runs of each case, each in a fresh process and interleaved with the others'
    #[arg(long, value_name = "N", default_value_t = Method::default().repeats, value_parser = count_in(1..=10_000))]
    repeats: usize,
    /// Untimed frames at the start of each repeat
    #[arg(long, value_name = "N", default_value_t = Method::default().warm_up, value_parser = count_in(0..=1_000_000))]
    warm_up: usize,
    /// Take all repeats in this process, as for a profiler; their scatter is then understated
    #[arg(long)]
    pub(super) in_process: bool,
    /// Run the repeats that standard input names, for the process that started this one
    #[arg(long, hide = true)]
    pub(super) serve_round: bool,
    /// Pose with the stages apart, each with a zone or pass: in scenes, pose and pose-mixed
    #[arg(long)]
    staged: bool,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    pub(super) models: Models,
    #[command(flatten)]
    pub(super) device: Device,
    #[command(flatten)]
    pub(super) profiling: Profiling,
    #[command(flatten, next_help_heading = "Sweeps (each takes a comma-separated list)")]
    sweeps: Sweeps,
    #[command(flatten, next_help_heading = "Output")]
    pub(super) outputs: Outputs,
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
    /// Cells in the map of `flow`
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::count)]
    cells: Vec<u64>,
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
    /// Where the camera of the scene crowd is: ground, air, wall [default: ground]
    #[arg(long, value_name = "PLACE", value_delimiter = ',')]
    view: Vec<throng_demos::scene::View>,
    /// Who draws a scene's smallest agents: hardware, compute, auto [default: auto]
    #[arg(long, value_name = "WHO", value_delimiter = ',')]
    raster: Vec<throng::embed::Raster>,
    /// When a scene skips hidden agents: off, auto, on [default: auto]
    #[arg(long, value_name = "WHEN", value_delimiter = ',')]
    occlusion: Vec<throng::embed::Occlusion>,
    /// A scene's levels of detail [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    lod: Vec<bool>,
    /// A scene's culling [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    cull: Vec<bool>,
    /// A scene's shadows [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    shadows: Vec<bool>,
    /// How a scene's surfaces are lit: matt, pbr [default: pbr, but matt on a software adapter]
    #[arg(long, value_name = "HOW", value_delimiter = ',')]
    shading: Vec<throng::embed::Shading>,
    /// A cheaper form of pbr for a scene's distant agents [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    shading_lod: Vec<bool>,
    /// A scene's blended surfaces, and the order of its sparks and its smoke [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    blending: Vec<bool>,
    /// A scene's point and spot lights [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    lights: Vec<bool>,
    /// The layers of a scene's shadow map, 1 to 4 [default: 4, but 1 on a software adapter]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::count_in(1..=4))]
    cascades: Vec<usize>,
    /// A scene's bloom [default: on, but off on a software adapter]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    bloom: Vec<bool>,
    /// A scene's tone mapping [default: on]
    #[arg(long, value_name = "on|off", value_delimiter = ',', value_parser = values::switch)]
    tone_map: Vec<bool>,
    /// Torches that are spread over the whole crowd of the scene festival
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::count_in(0..=usize::MAX))]
    torches: Vec<usize>,
    /// A scene's picture size [default: 1280x720]
    #[arg(long, value_name = "WxH", value_delimiter = ',', value_parser = values::size)]
    size: Vec<[u32; 2]>,
    /// A scene's effect, built in or from a file; may be repeated
    #[arg(long, value_name = "NAME|FILE")]
    effect: Vec<String>,
    /// A parameter of the effect, such as wind=0,2,5; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::parameter_sweep)]
    set: Vec<(String, Vec<f32>)>,
}

#[derive(clap::Args, Debug)]
pub(super) struct Outputs {
    #[command(flatten)]
    pub(super) json: Json,
    #[command(flatten)]
    pub(super) formats: Formats,
}

impl Args {
    pub(super) fn sweep(&self, catalogue: Catalogue<'_>) -> Result<Sweep> {
        let mut workloads: Vec<_> =
            self.workloads.iter().map(|name| catalogue.find(name)).collect::<Result<_>>()?;
        let mut suite = self.suite.map(|name| match name {
            SuiteName::Default => Suite::Default,
            SuiteName::Full => Suite::Full,
        });
        if workloads.is_empty() {
            match catalogue {
                Catalogue::Own([]) => {
                    return Err(throng::Error::Invalid("this program has no workloads".into()));
                }
                Catalogue::Own(all) => workloads.extend(all),
                Catalogue::BuiltIn if self.budget.is_some() => {
                    workloads.extend([catalogue.find("pose")?, catalogue.find("particles")?])
                }
                Catalogue::BuiltIn => suite = suite.or(Some(Suite::Default)),
            }
        }
        let sweeps = &self.sweeps;
        Ok(Sweep {
            suite,
            workloads,
            paths: sweeps.path.clone(),
            crowd_paths: sweeps.crowd_path.clone(),
            particle_paths: sweeps.particle_path.clone(),
            threads: sweeps.threads.clone(),
            agents: sweeps.agents.clone(),
            particles: sweeps.particles.clone(),
            words: sweeps.words.clone(),
            cells: sweeps.cells.clone(),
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
            occlusion: sweeps.occlusion.clone(),
            cull: sweeps.cull.clone(),
            shadows: sweeps.shadows.clone(),
            shading: sweeps.shading.clone(),
            shading_lod: sweeps.shading_lod.clone(),
            blending: sweeps.blending.clone(),
            lights: sweeps.lights.clone(),
            cascades: sweeps.cascades.clone(),
            bloom: sweeps.bloom.clone(),
            tone_map: sweeps.tone_map.clone(),
            torches: sweeps.torches.clone(),
            sizes: sweeps.size.clone(),
            effects: sweeps.effect.clone(),
            parameters: sweeps.set.clone(),
            staged: self.staged,
            seed: self.seed,
        })
    }

    pub(super) fn method(&self) -> Method {
        Method { frames: self.frames, repeats: self.repeats, warm_up: self.warm_up }
    }

    /// The files that the options name.
    pub(super) fn inputs(&self) -> Vec<std::path::PathBuf> {
        let scenarios = self.workloads.iter().filter_map(|name| Scenario::load(name.as_ref()).ok());
        let of_scenarios = scenarios.flat_map(|scenario| scenario.files()).collect();
        [
            self.models.files.clone(),
            throng_demos::content::effects::files_of(&self.sweeps.effect),
            of_scenarios,
        ]
        .concat()
    }

    pub(super) fn outputs(&self) -> Vec<Output<'_>> {
        [self.outputs.json.of(Kind::Results), self.profiling.output()]
            .into_iter()
            .chain(self.outputs.formats.outputs())
            .collect()
    }
}
