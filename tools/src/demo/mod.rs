//! `throng demo`.

mod args;
mod measurements;
mod record;

use std::path::PathBuf;
use std::time::Duration;

use throng::Result;
use throng::embed::Gpu;
use throng_bench::cli::progress::while_loading;
use throng_bench::report::{self, Summary};
use throng_demos::canvas::{Offscreen, Outcome, Picture, Until};
use throng_demos::content::effects;
use throng_demos::content::model::Model;
use throng_demos::scene::{Scene, SceneOptions};
use throng_demos::viewer::{Controls, FinalState, ViewerOptions};
use throng_demos::window::{Display, WindowOptions};

pub use self::args::Args;
use self::measurements::Measurements;
use crate::{Status, console, outputs, signals};

/// How long a run without a window lasts, unless it is told.
const OFF_SCREEN: Duration = Duration::from_secs(3);

pub fn run(args: &Args) -> Result<Status> {
    args.check_outputs()?;
    // A window must stay on the main thread, so its work cannot be installed in a pool of its own.
    args.work.threads.start_global_pool()?;
    let mut display = args.wants_window().then(Display::open);
    let gpu = args.open_gpu(display.as_mut().and_then(|display| display.as_mut().ok()))?;
    let (mut scene, options) = while_loading(|status| -> Result<_> {
        let options = args.scene_options(gpu.as_ref(), status)?;
        status.set("Baking and building the scene");
        Ok((Scene::new(args.scene, &options)?, options))
    })?;
    spare_inputs(args, &options, &scene)?;
    scene.simulation.set_staged(args.work.staged);
    console::warn(&scene.warnings);

    args.run.profiling.run(|| {
        let mut measurements = Measurements::start();
        let played = play(args, gpu.as_ref(), display, scene, options, &mut measurements)?;
        // A file that was dropped on the window is an input too.
        let saved = spare_inputs(args, &played.options, &played.scene).and_then(|()| played.save_picture());
        let saved = saved.and(played.recorded.clone());
        let failure = played.outcome.state_hash.clone().err();
        let panel_ms =
            played.controls.is_some_and(|controls| controls.panel).then(|| measurements.panel_ms());
        let results = measurements.results(args, gpu.as_ref(), played)?;

        let trace_printed = args.run.profiling.trace.as_deref().is_some_and(outputs::is_stdout);
        args.run
            .json
            .emit(&results, || if trace_printed { String::new() } else { report::text(&results) })?;
        console::warn(Summary::of(&results).warnings);
        if let Some(times) = panel_ms {
            let [cpu, gpu] = times.map(|ms| ms.map_or("an unknown time".into(), |ms| format!("{ms:.2} ms")));
            console::note(format_args!(
                "the panel took {cpu} of each frame on the CPU and {gpu} on the GPU, \
                 which are in no stage or pass; --panel off hides it"
            ));
        }
        failure
            .map_or(saved, Err)
            .map(|()| if results.interrupted { signals::status() } else { Status::Success })
    })
}

fn spare_inputs(args: &Args, options: &SceneOptions, scene: &Scene) -> Result<()> {
    let mut inputs = effects::files_of(options.effect.as_slice());
    inputs.extend(options.models.iter().flat_map(Model::files));
    inputs.extend_from_slice(&scene.files);
    outputs::spare_inputs(&args.outputs(), &inputs)?;
    // Once it is written, a recording is of its own kind and passes again.
    args.run.record.check(args.run.frames, &args.outputs(), &inputs)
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
    /// A recording that failed is reported once the other outputs are written.
    recorded: Result<()>,
}

impl Played {
    fn save_picture(&self) -> Result<()> {
        if let (Some(picture), Some(file)) = (&self.outcome.picture, &self.screenshot) {
            picture.save(file)?;
            console::note(format_args!("saved the last frame as {}", file.display()));
        }
        Ok(())
    }
}

/// Runs the scene in a window if it can.
fn play(
    args: &Args,
    gpu: Option<&Gpu>,
    display: Option<Result<Display>>,
    scene: Scene,
    options: SceneOptions,
    measurements: &mut Measurements,
) -> Result<Played> {
    let size = options.size;
    let samples = args.look.msaa.map(|on| if on { 4 } else { 1 });
    let frames = args.run.record.frames(args.run.frames).map(|frames| Until::Frames(frames as u64));
    let mut screenshot = args.run.screenshot.clone();
    if let Some((gpu, display)) = gpu.zip(display) {
        match display {
            Ok(display) => {
                console::note("H shows the keys, Tab shows or hides the panel, and Escape quits");
                let window = WindowOptions {
                    size,
                    scaled: args.look.size.is_none() && frames.is_none(),
                    samples,

                    until: frames.unwrap_or(Until::Closed),
                    picture: screenshot.is_some(),
                    viewer: ViewerOptions {
                        vsync: args.run.vsync,
                        panel: args.look.panel.unwrap_or(frames.is_none()),
                        staged: args.work.staged,
                    },
                };
                let FinalState { scene, options, controls, outcome } =
                    display.run(gpu, scene, options, window, measurements)?;
                return Ok(Played {
                    scene,
                    options,
                    outcome,
                    screenshot,
                    controls: Some(controls),
                    recorded: Ok(()),
                });
            }
            Err(cause) => console::note(format_args!("{cause}, so this runs off screen")),
        }
        screenshot = screenshot.or_else(Picture::unused_name);
    }
    let mut host = Offscreen::new(scene, gpu, size, samples)?;
    host.recording = args.run.record.start(args.run.frames, size)?;
    let outcome = host.run(frames.unwrap_or(Until::Elapsed(OFF_SCREEN)), measurements);
    // What was recorded before a failure is kept.
    let recorded = args.run.record.finish(host.recording.take());
    let mut outcome = outcome?;
    if screenshot.is_some() && outcome.state_hash.is_ok() {
        outcome.picture = host.picture()?;
    }
    Ok(Played { scene: host.scene, options, outcome, screenshot, controls: None, recorded })
}
