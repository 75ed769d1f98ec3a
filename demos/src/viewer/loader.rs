//! Builds the scenes that a user picks or drops, on other threads, while the old scene goes on.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use throng::{Error, Result};
use web_time::Instant;

use crate::content::model::Model;
use crate::scenario::Scenario;
use crate::scene::{Scene, SceneInfo, SceneOptions};
use crate::scenes::{self, model_viewer, particles};
use crate::system::status::LoadStatus;
use crate::system::workers;

/// The scenes that show one model and one effect.
const MODEL_SCENE: &SceneInfo = &model_viewer::SCENE;
const EFFECT_SCENE: &SceneInfo = &particles::SCENE;

#[derive(Clone, Debug)]
pub(crate) enum LoadRequest {
    Scene(&'static SceneInfo),
    /// A built-in effect.
    Effect(&'static str),
    /// Puts the built-in character in place of the user's.
    BuiltInModel,
    /// The scenario file that is shown, after it has been saved.
    Scenario(&'static str),
    /// A model, a motion, a folder of motions, an effect or a scenario.
    File(PathBuf),
}

/// What the user has chosen, which is used in every scene that takes it.
#[derive(Clone, Debug)]
pub(crate) struct Choices {
    models: Vec<Model>,
    clips: Vec<String>,
    /// What the scene `viewer` shows in their place: a skeleton, or a model with another's motion.
    capture: Option<Model>,
    effect: Option<String>,
}

pub(super) struct Loaded {
    pub scene: Scene,
    pub options: SceneOptions,
    pub choices: Choices,
    pub warnings: Vec<String>,
}

pub(crate) struct Loader {
    pub(super) choices: Choices,
    staged: bool,
    waiting: VecDeque<LoadRequest>,
    under_way: Option<(LoadRequest, JoinHandle<Result<Loaded>>)>,
    /// What the request under way is doing, and when it was started on.
    status: LoadStatus,
    started: Instant,
}

impl Loader {
    pub(super) fn new(options: &SceneOptions, staged: bool) -> Self {
        let (models, skeletons): (Vec<_>, Vec<_>) = options.models.iter().cloned().partition(has_mesh);
        let clips = if skeletons.is_empty() { options.clips.clone() } else { Vec::new() };
        let choices =
            Choices { models, clips, capture: skeletons.into_iter().next(), effect: options.effect.clone() };
        Self {
            choices,
            staged,
            waiting: VecDeque::new(),
            under_way: None,
            status: LoadStatus::default(),
            started: Instant::now(),
        }
    }

    /// Requests are carried out in order, so a model and a motion can be dropped together.
    pub fn request(&mut self, request: LoadRequest) {
        // A scene that has not been started on would only be replaced at once.
        self.waiting
            .pop_back_if(|last| matches!((&*last, &request), (LoadRequest::Scene(_), LoadRequest::Scene(_))));
        self.waiting.push_back(request);
    }

    fn pending(&self) -> impl DoubleEndedIterator<Item = &LoadRequest> {
        self.under_way.iter().map(|(request, _)| request).chain(&self.waiting)
    }

    /// The last scene that has been asked for and is still to come.
    pub fn coming_scene(&self) -> Option<&'static SceneInfo> {
        self.pending()
            .rev()
            .find_map(|request| if let LoadRequest::Scene(info) = request { Some(*info) } else { None })
    }

    /// The file of the user's model, if one has been chosen.
    pub fn model_file(&self) -> Option<PathBuf> {
        self.choices.models.first()?.files().into_iter().next()
    }

    /// The name of what is being loaded.
    pub fn busy_with(&self) -> Option<String> {
        self.pending().next().map(|request| match request {
            LoadRequest::Scene(info) => info.name.into(),
            LoadRequest::Effect(name) | LoadRequest::Scenario(name) => (*name).into(),
            LoadRequest::BuiltInModel => "the built-in character".into(),
            LoadRequest::File(file) => file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into(),
        })
    }

    /// What the request under way is doing, and the seconds that it has taken.
    pub fn progress(&self) -> Option<(String, f32)> {
        self.under_way.as_ref().map(|_| (self.status.get(), self.started.elapsed().as_secs_f32()))
    }

    /// Returns a request's outcome, or starts on the next. `shown` and `options` describe the scene that runs now.
    pub(super) fn poll(
        &mut self,
        shown: &'static SceneInfo,
        options: &SceneOptions,
        threads: usize,
    ) -> Option<Result<Loaded>> {
        if self.under_way.is_some() {
            let (_, thread) = self.under_way.take_if(|(_, thread)| thread.is_finished())?;
            return Some(thread.join().unwrap_or_else(|_| Err(Error::Invalid("loading failed".into()))));
        }
        let request = self.waiting.pop_front()?;
        self.status.set("Starting");
        self.started = Instant::now();
        let job = LoadJob {
            info: shown,
            options: options.clone(),
            choices: self.choices.clone(),
            warnings: Vec::new(),
            status: self.status.clone(),
        };
        let asked = request.clone();
        let staged = self.staged;
        if !workers::HAS_THREADS {
            return Some(job.run(asked));
        }
        // In a pool of its own, since the only worker of the viewer's may be the window's thread.
        let thread = std::thread::Builder::new().name("loader".into()).spawn(move || {
            let mut loaded = workers::thread_pool(threads)?.install(|| job.run(asked))?;
            loaded.scene.simulation.set_staged(staged);
            Ok(loaded)
        });
        match thread {
            Ok(thread) => self.under_way = Some((request, thread)),
            Err(cause) => return Some(Err(Error::Invalid(format!("loading cannot start: {cause}")))),
        }
        None
    }
}

fn has_mesh(model: &Model) -> bool {
    model.raw.meshes.iter().any(|mesh| !mesh.indices.is_empty())
}

fn takes_models(info: &SceneInfo) -> bool {
    info.agents.is_some() && !info.props
}

/// The description of the running scene, which a request changes before it is built anew.
struct LoadJob {
    info: &'static SceneInfo,
    options: SceneOptions,
    choices: Choices,
    warnings: Vec<String>,
    status: LoadStatus,
}

impl LoadJob {
    fn run(mut self, request: LoadRequest) -> Result<Loaded> {
        match request {
            LoadRequest::Scene(info) => self.go_to(info),
            LoadRequest::Scenario(file) => self.take_scenario(file)?,
            LoadRequest::Effect(name) => self.take_effect(name),
            LoadRequest::BuiltInModel => self.take_models(Vec::new()),
            LoadRequest::File(file) => {
                return self.open(&file).and_then(|()| self.build()).map_err(|error| error.in_file(file));
            }
        }
        self.build()
    }

    fn open(&mut self, file: &Path) -> Result<()> {
        if file.is_dir() {
            return self.take_motion_folder(file);
        }
        self.status.reading(file);
        if file.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("toml")) {
            let name = file
                .to_str()
                .ok_or_else(|| Error::Invalid("the path of a TOML file must be Unicode".into()))?;
            if Scenario::is_in(file) {
                return self.take_scenario(name);
            }
            self.take_effect(name);
            return Ok(());
        }
        let model = Model::open(Some(file))?;
        if !has_mesh(&model) {
            self.take_motion(model);
        } else {
            self.take_models(vec![model]);
            if takes_models(self.info) {
                return Ok(());
            }
        }
        self.go_to(MODEL_SCENE);
        Ok(())
    }

    /// Another scene has counts of its own.
    fn go_to(&mut self, info: &'static SceneInfo) {
        if info.name != self.info.name {
            self.info = info;
            self.options.agents = None;
            self.options.particles = None;
            self.options.view = Default::default();
            self.options.parameters.clear();
        }
    }

    /// It has its file's own counts and effects.
    fn take_scenario(&mut self, file: &str) -> Result<()> {
        self.info = scenes::find(file)?;
        self.options.view = Default::default();
        self.options.agents = None;
        self.options.particles = None;
        self.options.parameters.clear();
        self.choices.effect = None;
        Ok(())
    }

    fn take_effect(&mut self, name: &str) {
        self.choices.effect = Some(name.into());
        self.options.parameters.clear();
        self.options.particles = None;
        if self.info.particles.is_none() {
            self.go_to(EFFECT_SCENE);
        }
    }

    fn take_models(&mut self, models: Vec<Model>) {
        self.choices.models = models;
        self.choices.clips = Vec::new();
        self.choices.capture = None;
    }

    /// The user's model plays it if it can. Otherwise it is shown on its own skeleton.
    fn take_motion(&mut self, mut motion: Model) {
        motion.replace_made_up_name();
        self.status.set("Retargeting");
        let played = self.choices.models.first().cloned().and_then(|mut model| {
            let taken = model.take_motion(&motion, &Default::default());
            let refuse =
                |error| self.warnings.push(format!("{error}; the motion is shown on its own skeleton"));
            taken.map_err(refuse).ok().map(|()| model)
        });
        self.choices.capture = Some(played.unwrap_or(motion));
    }

    /// They replace the clips of the user's model, or else of the built-in character, in the scene `viewer`.
    fn take_motion_folder(&mut self, folder: &Path) -> Result<()> {
        let mut model = self.choices.models.first().cloned().map_or_else(|| Model::open(None), Ok)?;
        model.take_motions(&[folder.to_owned()], &Default::default(), &Default::default(), &self.status)?;
        self.choices.capture = Some(model);
        self.go_to(MODEL_SCENE);
        Ok(())
    }

    fn build(self) -> Result<Loaded> {
        let Self { info, mut options, choices, warnings, status } = self;
        status.set("Baking and building the scene");
        let shows_one = info.name == MODEL_SCENE.name;
        options.models = choices.models.clone();
        options.clips = choices.clips.clone();
        if info.props {
            options.models.clear();
            options.clips.clear();
        } else if shows_one && let Some(capture) = &choices.capture {
            options.models = vec![capture.clone()];
            options.clips.clear();
        } else if shows_one {
            options.models.truncate(1);
        }
        options.effect = choices.effect.clone().filter(|_| info.particles.is_some());
        Ok(Loaded { scene: Scene::new(info, &options)?, options, choices, warnings })
    }
}
