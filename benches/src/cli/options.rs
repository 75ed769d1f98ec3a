//! The options that several commands share.

use std::path::{Path, PathBuf};

use throng::Result;
use throng::asset::{BvhPositions, JointMap, LoadOptions, RetargetOptions};
use throng::embed::{Gpu, GpuOptions};
use throng_demos::content::model::{BUILT_IN, Facing, Model};
use throng_demos::system::status::LoadStatus;
use throng_demos::system::workers;

use crate::cli::progress::while_loading;
use crate::cli::{console, values};

/// Which characters, and which of their clips.
#[derive(clap::Args, Debug)]
pub struct Models {
    /// A glTF, VRM or FBX character, or "builtin"; may be repeated [default: builtin]
    #[arg(long = "model", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The clips to play, by name or index [default: a walk and a run]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub clips: Vec<String>,
    #[command(flatten)]
    pub placing: Placing,
}

impl Models {
    /// Loads the files that were given, and prints what their import lost.
    pub fn open(&self) -> Result<Vec<Model>> {
        let models = while_loading(|status| self.load(&Loading::default(), false, status))?;
        for model in &models {
            console::warn(model.raw.warnings.iter().map(|warning| format!("{}: {warning}", model.name)));
        }
        Ok(models)
    }

    /// The same without printing. Empty for the built-in character as it is.
    pub fn load(&self, loading: &Loading, in_place: bool, status: &LoadStatus) -> Result<Vec<Model>> {
        let changed = self.placing.given() > 0 || !loading.motions.is_empty();
        let built_in = (self.files.is_empty() && changed).then_some(Path::new(BUILT_IN));
        let files = self.files.iter().map(|file| &**file).chain(built_in);
        files.map(|file| Ok(self.placing.apply(loading.open_with_status(file, in_place, status)?))).collect()
    }
}

/// How a character stands in a scene, in place of the guesses that `inspect` shows.
#[derive(clap::Args, Debug)]
pub struct Placing {
    /// A character's height in a scene [default: 1.75, or less for a long one]
    #[arg(long, value_name = "METRES", value_parser = crate::cli::values::height)]
    height: Option<f32>,
    /// The way that it faces in its file: +z, -z, +x, -x or degrees [default: from its walk or its joints]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    facing: Option<Facing>,
}

impl Placing {
    /// How many of the options were given.
    pub fn given(&self) -> usize {
        usize::from(self.height.is_some()) + usize::from(self.facing.is_some())
    }

    pub fn apply(&self, mut model: Model) -> Model {
        model.height = self.height;
        model.facing = self.facing;
        model
    }
}

/// Another file's motion, and what a file does not say about itself.
#[derive(clap::Args, Debug, Default)]
pub struct Loading {
    /// A file or a folder of motions, or "builtin", whose clips are retargeted and take the place of the model's own; may be repeated
    #[arg(long = "motion", value_name = "FILE|FOLDER")]
    pub motions: Vec<PathBuf>,
    /// Says which joints are which for --motion, in place of what is found
    #[arg(long, value_name = "FILE", requires = "motions")]
    joint_map: Option<PathBuf>,
    /// Whether --motion keeps planted feet in their place and on the ground [default: on]
    #[arg(long, value_name = "on|off", requires = "motions", value_parser = values::switch)]
    contacts: Option<bool>,
    /// Whether a BVH file's position channels replace a joint's offset, or add to it; auto tells by the bones' lengths
    #[arg(long, value_name = "auto|replace|add", default_value = "auto", value_parser = bvh_positions)]
    bvh_positions: BvhPositions,
}

fn bvh_positions(text: &str) -> Result<BvhPositions> {
    throng::names::choose(
        "meaning",
        text,
        [("auto", BvhPositions::Auto), ("replace", BvhPositions::Replace), ("add", BvhPositions::Add)],
    )
}

impl Loading {
    /// `models`, and the files that these options name.
    pub fn inputs(&self, models: &[PathBuf]) -> Vec<PathBuf> {
        models.iter().chain(&self.motions).chain(&self.joint_map).cloned().collect()
    }

    /// With `in_place`, a motion does not travel.
    pub fn open(&self, file: &Path, in_place: bool) -> Result<Model> {
        while_loading(|status| self.open_with_status(file, in_place, status))
    }

    fn open_with_status(&self, file: &Path, in_place: bool, status: &LoadStatus) -> Result<Model> {
        status.reading(file);
        let mut options = LoadOptions::default();
        options.bvh_positions = self.bvh_positions;
        let mut model = Model::open_with(Some(file), &options)?;
        if !self.motions.is_empty() {
            let mut retarget = RetargetOptions::default();
            retarget.map = self.joint_map.as_ref().map(JointMap::load).transpose()?.unwrap_or_default();
            retarget.in_place = in_place;
            retarget.contacts = self.contacts.unwrap_or(retarget.contacts);
            model.take_motions(&self.motions, &options, &retarget, status)?;
            model.raw.files.extend(self.joint_map.clone());
        }
        Ok(model)
    }
}

/// Which GPU, and how much of it.
#[derive(clap::Args, Debug)]
pub struct Device {
    /// An adapter, by part of its name [default: the discrete one]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// The limits to hold the device to
    #[arg(long, value_enum, default_value_t)]
    pub limits: Limits,
}

/// What `--limits` takes.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limits {
    /// The adapter's own
    #[default]
    Adapter,
    /// WebGPU's defaults
    Webgpu,
}

impl Device {
    pub fn options(&self) -> GpuOptions {
        let mut options = GpuOptions::default();
        options.adapter.clone_from(&self.adapter);
        options.webgpu_limits = self.limits == Limits::Webgpu;
        options
    }

    pub fn open(&self) -> Result<Gpu> {
        Gpu::open(&self.options()).inspect(throng_demos::system::memory::count_device)
    }
}

/// One number of worker threads, for commands that do not sweep it.
#[derive(clap::Args, Debug)]
pub struct Threads {
    /// Worker threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = crate::cli::values::threads)]
    pub threads: Option<usize>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.threads.unwrap_or_else(workers::cores)
    }

    /// For work that cannot move to a pool's own threads. Once a process.
    pub fn start_global_pool(&self) -> Result<()> {
        workers::start_global_pool(self.count())
    }

    /// The engine's kernels use the pool that they are called in: see `ThreadPool::install`.
    pub fn pool(&self) -> Result<rayon::ThreadPool> {
        workers::thread_pool(self.count())
    }
}
