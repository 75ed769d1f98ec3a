//! The options of `throng demo`, and the device and the scene's options that they come to.

use std::path::PathBuf;

use throng::embed::{Gpu, SkinIn};
use throng::{Error, InstructionSet, Path, Result};
use throng_demos::scene::{PictureOptions, SceneInfo, SceneOptions};
use throng_demos::scenes;
use throng_demos::system::status::LoadStatus;
use throng_demos::window::Display;

use super::record::Record;
use crate::options::{Device, Loading, Models, Threads};
use crate::outputs::{self, Json, Kind, Output};
use crate::profiling::Profiling;
use crate::{console, values};

const USUAL_SIZE: [u32; 2] = [1280, 720];

#[derive(clap::Parser, Debug)]
pub struct Args {
    /// A scene, as `throng list` names them, or a scenario file
    #[arg(default_value = "festival", value_parser = scenes::find)]
    pub scene: &'static SceneInfo,
    /// Agents, such as 10k [default: the scene's; fewer on a software adapter]
    #[arg(long, value_name = "N", value_parser = values::count)]
    agents: Option<u64>,
    /// Particles alive [default: likewise]
    #[arg(long, value_name = "N", value_parser = values::count)]
    particles: Option<u64>,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    loading: Loading,
    /// A built-in effect or an effect file [default: fountain]
    #[arg(long, value_name = "NAME|FILE")]
    effect: Option<String>,
    /// A parameter of the effect, such as wind=2.5; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::parameter)]
    set: Vec<(String, f32)>,
    /// Torches that are spread over the whole crowd of the scene festival [default: some near the fountain]
    #[arg(long, value_name = "N", value_parser = values::count_in(0..=usize::MAX))]
    torches: Option<usize>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten, next_help_heading = "Where it is computed")]
    pub work: Work,
    #[command(flatten, next_help_heading = "How it is drawn")]
    pub look: Look,
    #[command(flatten, next_help_heading = "The run")]
    pub run: Run,
}

#[derive(clap::Args, Debug)]
pub struct Work {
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
    /// Whether the crowd is residents, or ordinary components
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    resident: bool,
    /// Pose with the stages apart, each with a zone or pass
    #[arg(long)]
    pub staged: bool,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub device: Device,
}

#[derive(clap::Args, Debug)]
pub struct Look {
    /// Where the camera of the scene crowd is
    #[arg(long, value_name = "ground|air|wall", default_value = "ground")]
    view: throng_demos::scene::View,
    /// Who draws the smallest agents
    #[arg(long, value_name = "hardware|compute|auto", default_value_t)]
    raster: throng::embed::Raster,
    /// Simpler meshes, fewer joints and fewer updates for distant agents
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    lod: bool,
    /// Skip agents that neither show nor cast a shadow that does
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    cull: bool,
    /// When hidden agents are skipped too, on the gpu path
    #[arg(long, value_name = "off|auto|on", default_value_t)]
    occlusion: throng::embed::Occlusion,
    /// The agents' shadows
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    shadows: bool,
    /// The layers of the shadow map, 1 to 4 [default: 4, but 1 on a software adapter]
    #[arg(long, value_name = "N", value_parser = values::count_in(1..=4))]
    cascades: Option<usize>,
    /// How surfaces are lit [default: pbr, but matt on a software adapter]
    #[arg(long, value_name = "matt|pbr")]
    shading: Option<throng::embed::Shading>,
    /// A cheaper form of pbr for distant agents
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    shading_lod: bool,
    /// Blend translucent surfaces, and order additive particles against smoke
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    blending: bool,
    /// Point and spot lights
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    lights: bool,
    /// Spread the light that is brighter than white [default: on, but off on a software adapter]
    #[arg(long, value_name = "on|off", value_parser = values::switch)]
    bloom: Option<bool>,
    /// Compress that light, and do not clip it
    #[arg(long, value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = values::switch)]
    tone_map: bool,
    /// Anti-aliasing, with four samples a pixel [default: on, but off on a software adapter]
    #[arg(long, value_name = "on|off", value_parser = values::switch)]
    pub msaa: Option<bool>,
    /// The picture's size in pixels [default: 1280x720; in a window without --frames, times the display's scale]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// The window's figures and controls; Tab shows or hides them [default: on, but off with --frames]
    #[arg(long, value_name = "on|off", value_parser = values::switch)]
    pub panel: Option<bool>,
}

#[derive(clap::Args, Debug)]
pub struct Run {
    /// Draw off screen
    #[arg(long)]
    pub headless: bool,
    /// Wait for the display between frames
    #[arg(long)]
    pub vsync: bool,
    /// Stop after this many frames, of a sixtieth of a second each [default off screen: after 3 s]
    #[arg(long, value_name = "N", value_parser = values::frames)]
    pub frames: Option<usize>,
    /// Save the last frame
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    #[command(flatten)]
    pub record: Record,
    #[command(flatten)]
    pub json: Json,
    #[command(flatten)]
    pub profiling: Profiling,
}

impl Default for Args {
    /// What plain `throng` runs.
    fn default() -> Self {
        clap::Parser::parse_from(["demo"])
    }
}

impl Args {
    /// The files that it writes.
    pub fn outputs(&self) -> [Output<'_>; 3] {
        [self.run.json.of(Kind::Results), (&self.run.screenshot, Kind::Png), self.run.profiling.output()]
    }

    /// Fails before the work is done if one of them could not be written, or would replace a user's file.
    pub fn check_outputs(&self) -> Result<()> {
        let inputs = self.loading.inputs(&self.models.files);
        outputs::check(&self.outputs(), &inputs)?;
        self.run.record.check(self.run.frames, &self.outputs(), &inputs)?;
        match &self.run.screenshot {
            Some(file) if !file.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("png")) => {
                Err(Error::Invalid("a screenshot's name must end in .png".into()).in_file(file))
            }
            _ => Ok(()),
        }
    }

    /// Whether it runs in a window if it can.
    pub fn wants_window(&self) -> bool {
        !self.run.headless && self.run.record.record.is_none()
    }

    /// The device; `None` if there is no adapter and no option needs one.
    pub fn open_gpu(&self, display: Option<&mut Display>) -> Result<Option<Gpu>> {
        let work = &self.work;
        let paths = [work.crowd_path.or(work.path), work.particle_path.or(work.path)];
        let needed = paths.contains(&Some(Path::Gpu))
            || work.device.adapter.is_some()
            || work.skin_in == SkinIn::Compute
            || self.run.screenshot.is_some()
            || self.run.record.record.is_some();
        let options = work.device.options();
        match display.map_or_else(|| work.device.open(), |display| display.open_gpu(&options)) {
            Err(Error::NoAdapter(advice)) if !needed => {
                console::note(format_args!("nothing will be drawn, only simulated on the CPU: {advice}"));
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    pub fn scene_options(&self, gpu: Option<&Gpu>, status: &LoadStatus) -> Result<SceneOptions> {
        let work = &self.work;
        let look = &self.look;
        let name = self.scene.name;
        let about_agents = self.agents.is_some_and(|agents| agents > 0)
            || !self.models.files.is_empty()
            || !self.models.clips.is_empty()
            || !self.loading.motions.is_empty()
            || self.models.placing.given() > 0;
        let about_particles = self.particles.is_some_and(|particles| particles > 0)
            || self.effect.is_some()
            || !self.set.is_empty();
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
            models: self.models.load(&self.loading, !self.scene.keeps_travel, status)?,
            clips: self.models.clips.clone(),
            effect: self.effect.clone(),
            parameters: self.set.clone(),
            skinning: work.skinning,
            resident: work.resident,
            view: look.view,
            torches: self.torches,
            picture: PictureOptions {
                shading: look.shading,
                shading_lod: look.shading_lod,
                blending: look.blending,
                lights: look.lights,
                cascades: look.cascades.map(|count| count as u32),
                bloom: look.bloom,
                tone_map: look.tone_map,
            },
            size: look.size.unwrap_or(USUAL_SIZE),
            ..SceneOptions::for_gpu(gpu)
        };
        let settings = &mut options.settings;
        let render = &mut options.render;
        settings.crowd_path = work.crowd_path.or(work.path).unwrap_or(Path::Simd);
        settings.particle_path =
            work.particle_path.or(work.path).unwrap_or(gpu.map_or(Path::Simd, |_| Path::Gpu));
        settings.instruction_set = work.simd.unwrap_or_default();
        settings.seed = self.seed;
        render.raster = look.raster;
        render.skin_in = work.skin_in;
        render.lod = look.lod;
        render.occlusion = look.occlusion;
        render.cull = look.cull;
        render.shadows = look.shadows;
        Ok(options)
    }
}
