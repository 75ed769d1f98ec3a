//! `throng demo`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use throng::embed::{Gpu, SkinIn};
use throng::internal::InFile;
use throng::{Error, InstructionSet, Path, Result};
use throng_bench::output::{self, Summary};
use throng_bench::results::{Results, Settings};
use throng_bench::run::Tally;
use throng_bench::scene_row;
use throng_demos::host::{
    Controls, Display, Offscreen, Outcome, Picture, Shown, Times, Until, Watcher, WindowOptions,
};
use throng_demos::scenes::{Scene, SceneInfo, SceneOptions};

use crate::options::{self, Device, Json, Models, Threads};
use crate::profiling::Profiling;
use crate::{Status, console, values};

/// How long a run without a window lasts, unless it is told.
const OFF_SCREEN: Duration = Duration::from_secs(3);

const USUAL_SIZE: [u32; 2] = [1280, 720];

#[derive(clap::Parser, Debug)]
pub struct Args {
    /// A scene, as `throng list` names them
    #[arg(default_value = "festival", value_parser = SceneInfo::find)]
    scene: &'static SceneInfo,
    /// Agents, such as 10k [default: the scene's; fewer on a software adapter]
    #[arg(long, value_name = "N", value_parser = values::count)]
    agents: Option<u64>,
    /// Particles alive [default: likewise]
    #[arg(long, value_name = "N", value_parser = values::count)]
    particles: Option<u64>,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    loading: options::Loading,
    /// A built-in effect or an effect file [default: fountain]
    #[arg(long, value_name = "NAME|FILE")]
    effect: Option<String>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten, next_help_heading = "Where it is computed")]
    work: Work,
    #[command(flatten, next_help_heading = "How it is drawn")]
    look: Look,
    #[command(flatten, next_help_heading = "The run")]
    run: Run,
}

#[derive(clap::Args, Debug)]
struct Work {
    /// scalar, simd or gpu, for both the crowd and the particles
    #[arg(long)]
    path: Option<Path>,
    /// The same for the crowd alone [default: simd]
    #[arg(long, value_name = "PATH")]
    crowd_path: Option<Path>,
    /// The same for particles alone [default: gpu; simd without an adapter]
    #[arg(long, value_name = "PATH")]
    particle_path: Option<Path>,
    /// The instruction set of the simd path [default: the widest]
    #[arg(long, value_name = "SET")]
    simd: Option<InstructionSet>,
    /// Linear blend or dual quaternion skinning
    #[arg(long, value_name = "lbs|dqs", default_value_t)]
    skinning: throng::Skinning,
    /// Where meshes are skinned: vertex, compute or cpu
    #[arg(long, value_name = "PLACE", default_value_t)]
    skin_in: SkinIn,
    /// Pose with the stages apart, each with a zone or pass
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    device: Device,
}

#[derive(clap::Args, Debug)]
struct Look {
    /// Simpler meshes, fewer joints and fewer updates for distant agents
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    lod: bool,
    /// Skip agents that neither show nor cast a shadow that does
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    cull: bool,
    /// The agents' shadows
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    shadows: bool,
    /// Anti-aliasing, with four samples a pixel [default: on, but off on a software adapter]
    #[arg(long, value_name = "on|off", value_parser = values::switch)]
    msaa: Option<bool>,
    /// The picture's size in pixels [default: 1280x720; in a window without --frames, times the display's scale]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// The window's figures and controls; Tab shows or hides them [default: on, but off with --frames]
    #[arg(long, value_name = "on|off", value_parser = values::switch)]
    panel: Option<bool>,
}

#[derive(clap::Args, Debug)]
struct Run {
    /// Draw off screen
    #[arg(long)]
    headless: bool,
    /// Wait for the display between frames
    #[arg(long)]
    vsync: bool,
    /// Stop after this many frames, of a sixtieth of a second each [default off screen: after 3 s]
    #[arg(long, value_name = "N", value_parser = values::frames)]
    frames: Option<usize>,
    /// Save the last frame
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    profiling: Profiling,
}

impl Default for Args {
    /// What plain `throng` runs.
    fn default() -> Self {
        clap::Parser::parse_from(["demo"])
    }
}

impl Args {
    /// The device; `None` if there is no adapter and no option needs one.
    fn open_gpu(&self) -> Result<Option<Gpu>> {
        let work = &self.work;
        let paths = [work.crowd_path.or(work.path), work.particle_path.or(work.path)];
        let needed = paths.contains(&Some(Path::Gpu))
            || work.device.adapter.is_some()
            || work.skin_in == SkinIn::Compute
            || self.run.screenshot.is_some();
        match work.device.open() {
            Err(Error::NoAdapter(advice)) if !needed => {
                console::note(format_args!("nothing will be drawn, only simulated on the CPU: {advice}"));
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    fn scene_options(&self, gpu: Option<&Gpu>) -> Result<SceneOptions> {
        let (work, look, name) = (&self.work, &self.look, self.scene.name);
        let about_agents = self.agents.is_some_and(|agents| agents > 0)
            || !self.models.files.is_empty()
            || !self.models.clips.is_empty()
            || self.loading.motion.is_some()
            || self.models.placing.given() > 0;
        let about_particles = self.particles.is_some_and(|particles| particles > 0) || self.effect.is_some();
        for (what, asked, has) in [
            ("agents", about_agents, self.scene.agents),
            ("particles", about_particles, self.scene.particles),
        ] {
            if asked && has.is_none() {
                return Err(Error::Invalid(format!(
                    "the scene {name} has no {what}; festival has both agents and particles"
                )));
            }
        }
        let count = |count: Option<u64>| count.map(|count| usize::try_from(count).unwrap_or(usize::MAX));
        let mut options = SceneOptions {
            agents: count(self.agents),
            particles: count(self.particles),
            // The other scenes move their agents themselves.
            models: self.models.load(&self.loading, name != "viewer")?,
            clips: self.models.clips.clone(),
            effect: self.effect.clone(),
            skinning: work.skinning,
            size: look.size.unwrap_or(USUAL_SIZE),
            modest: gpu.is_none_or(Gpu::is_software),
            drawn: gpu.is_some(),
            ..Default::default()
        };
        let (settings, render) = (&mut options.settings, &mut options.render);
        settings.crowd_path = work.crowd_path.or(work.path).unwrap_or(Path::Simd);
        settings.particle_path =
            work.particle_path.or(work.path).unwrap_or(gpu.map_or(Path::Simd, |_| Path::Gpu));
        (settings.instruction_set, settings.seed) = (work.simd.unwrap_or_default(), self.seed);
        (render.skin_in, render.lod, render.cull, render.shadows) =
            (work.skin_in, look.lod, look.cull, look.shadows);
        Ok(options)
    }
}

/// Gathers each frame's stages and passes, and stops on Ctrl-C.
struct Recorder {
    tally: Tally,
    /// The sum and the count of the panel's milliseconds, on the CPU and on the GPU.
    panel: [(f64, u64); 2],
    interrupted: &'static AtomicBool,
}

impl Watcher for Recorder {
    fn measured(&mut self, times: &Times) {
        self.tally.stages.add(&times.stages);
        times.passes.iter().for_each(|passes| self.tally.add_passes(passes));
        for ((sum, count), ms) in self.panel.iter_mut().zip([times.panel_ms.as_slice(), &times.panel_gpu_ms])
        {
            (*sum, *count) = (*sum + ms.iter().sum::<f64>(), *count + ms.len() as u64);
        }
    }

    fn restart(&mut self) {
        (self.tally, self.panel) = Default::default();
    }

    fn told(&mut self, message: &str) {
        console::note(message);
    }

    fn interrupts(&self) -> bool {
        self.interrupted.load(Relaxed)
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let outputs = [&args.run.json.json, &args.run.screenshot, &args.run.profiling.trace];
    let inputs: Vec<PathBuf> =
        args.models.files.iter().cloned().chain(args.effect.iter().map(PathBuf::from)).collect();
    options::spare_inputs(outputs, &inputs)?;
    options::check_outputs(outputs)?;
    if let Some(file) = args
        .run
        .screenshot
        .as_ref()
        .filter(|file| !file.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("png")))
    {
        return Err(Error::Invalid("a screenshot's name must end in .png".into()).in_file(file));
    }
    // A window must stay on the main thread, so its work cannot be installed in a pool of its own.
    args.work.threads.start_global_pool()?;
    let gpu = args.open_gpu()?;
    let options = args.scene_options(gpu.as_ref())?;
    options.models.iter().try_for_each(|model| options::spare_inputs(outputs, &model.files()))?;
    let mut scene = Scene::new(args.scene, &options)?;
    throng::internal::set_staged(&mut scene.simulation, args.work.staged);
    console::warn(&scene.warnings);

    args.run.profiling.run(|| {
        let mut recorder = Recorder {
            tally: Tally::default(),
            panel: Default::default(),
            interrupted: console::catch_interrupt(),
        };
        let Played { scene, options, outcome, screenshot, controls } =
            play(args, gpu.as_ref(), scene, options, &mut recorder)?;
        let saved = outcome.picture.as_ref().zip(screenshot).map_or(Ok(()), |(picture, file)| {
            picture
                .save(&file)
                .map(|()| console::note(format_args!("saved the last frame as {}", file.display())))
        });

        let mut results = Results::new(gpu.as_ref());
        let mut settings =
            scene_row::settings(&scene, &options, outcome.size, gpu.as_ref().map(|_| outcome.samples))?;
        // The time between frames in flight is another measure than `bench`'s, and must not pair with it.
        settings.insert("host".into(), "headless".into());
        settings.extend(controls.iter().flat_map(window_settings));
        settings.extend(args.work.staged.then(|| ("staged".into(), true.into())));
        if gpu.is_some() && args.work.device.options().webgpu_limits {
            settings.insert("limits".into(), "webgpu".into());
        }
        let key = scene_row::key(
            &scene,
            controls.map_or(args.work.threads.count(), |controls| controls.threads),
            settings,
        );
        let mut tally = recorder.tally;
        let mut figures = scene_row::figures(&outcome);
        let panel =
            ["panel_ms", "panel_gpu_ms"].into_iter().zip(recorder.panel).filter(|(_, (_, count))| *count > 0);
        figures.details.extend(panel.map(|(name, (sum, count))| (name, sum / count as f64)));
        (tally.samples_ms, tally.traffic) = (vec![outcome.frame_ms], outcome.traffic);
        results.results.push(tally.row(key, figures, gpu.as_ref().is_some_and(Gpu::is_software)));
        results.interrupted = recorder.interrupted.load(Relaxed);
        let trace_printed = args.run.profiling.trace.as_deref().is_some_and(options::is_stdout);
        args.run
            .json
            .emit(&results, || if trace_printed { String::new() } else { output::text(&results) })?;
        console::warn(Summary::of(&results).warnings);
        if controls.is_some_and(|controls| controls.panel) {
            let [cpu, gpu] = recorder.panel.map(|(sum, count)| if count > 0 { format!("{:.2} ms", sum / count as f64) } else { "an unknown time".into() });
            console::note(format_args!("the panel took {cpu} of each frame on the CPU and {gpu} on the GPU, which are in no stage or pass; --panel off hides it"));
        }
        saved.map(|()| if results.interrupted { Status::Interrupted } else { Status::Success })
    })
}

/// What else shapes a window's frames.
fn window_settings(controls: &Controls) -> Settings {
    let (views, speed) = (controls.views.names(), if controls.paused { 0.0 } else { controls.speed });
    let settings = [
        Some(("host", if controls.vsync { "window with vsync" } else { "window" }.into())),
        controls.panel.then(|| ("panel", true.into())),
        (speed != 1.0).then(|| ("speed", speed.into())),
        (!views.is_empty()).then(|| ("views", views.into())),
    ];
    settings.into_iter().flatten().map(|(name, value)| (name.into(), value)).collect()
}

/// The end of a run.
struct Played {
    scene: Scene,
    options: SceneOptions,
    outcome: Outcome,
    /// Where the last frame should be saved.
    screenshot: Option<PathBuf>,
    /// If it had a window.
    controls: Option<Controls>,
}

/// Runs the scene in a window if it can.
fn play(
    args: &Args,
    gpu: Option<&Gpu>,
    scene: Scene,
    options: SceneOptions,
    recorder: &mut Recorder,
) -> Result<Played> {
    let (size, samples) = (options.size, args.look.msaa.map(|on| if on { 4 } else { 1 }));
    let frames = args.run.frames.map(|frames| Until::Frames(frames as u64));
    let mut screenshot = args.run.screenshot.clone();
    if let Some(gpu) = gpu.filter(|_| !args.run.headless) {
        match Display::open() {
            Ok(display) => {
                console::note("H shows the keys, Tab shows or hides the panel, and Escape quits");
                let window = WindowOptions {
                    size,
                    scaled: args.look.size.is_none() && frames.is_none(),
                    samples,
                    vsync: args.run.vsync,
                    until: frames.unwrap_or(Until::Closed),
                    picture: screenshot.is_some(),
                    panel: args.look.panel.unwrap_or(frames.is_none()),
                    staged: args.work.staged,
                };
                let Shown { scene, options, controls, outcome } =
                    display.run(gpu, scene, options, window, recorder)?;
                return Ok(Played { scene, options, outcome, screenshot, controls: Some(controls) });
            }
            Err(cause) => console::note(format_args!("{cause}, so this runs off screen")),
        }
        screenshot = screenshot.or_else(Picture::unused_name);
    }
    let mut host = Offscreen::new(scene, gpu, size, samples)?;
    let mut outcome = host.run(frames.unwrap_or(Until::Elapsed(OFF_SCREEN)), recorder)?;
    if screenshot.is_some() {
        outcome.picture = host.picture()?;
    }
    Ok(Played { scene: host.scene, options, outcome, screenshot, controls: None })
}
