//! What every scene shares: the `Scene` itself, its options, and the means to fill it.

pub(crate) mod baked_model;
pub(crate) mod effects;
mod emitters;
pub(crate) mod grip;
mod idle_actions;
mod info;
pub(crate) mod layout;
mod options;
mod picture;
mod population;
pub(crate) mod prop_rows;
pub(crate) mod routes;
pub(crate) mod spawn;
pub(crate) mod variety;

use throng::embed::{Lines, RenderOptions, Shading};
use throng::hecs::World;
use throng::{Result, Simulation};

pub use self::info::SceneInfo;
pub use self::options::{SceneOptions, View};
pub use self::picture::PictureOptions;
use crate::content::effect_watch::EffectWatch;
use crate::input::{Keys, Orbit};

/// The seconds that an off-screen frame advances.
pub const STEP: f32 = 1.0 / 60.0;

/// A scene's own logic. It runs before the simulation in every step, and is given the step's seconds.
type Script = Box<dyn FnMut(&mut Scene, f32) -> Result<()> + Send>;

/// A world, its simulation, and how to look at it.
pub struct Scene {
    /// Which scene it is.
    pub info: &'static SceneInfo,
    /// Its entities.
    pub world: World,
    /// What animates them.
    pub simulation: Simulation,
    /// How to draw it.
    pub render: RenderOptions,
    /// The agents spawned.
    pub agents: usize,
    /// The particles asked for.
    pub particles: usize,
    /// The names of the clips that play, character by character.
    pub clips: Vec<String>,
    /// What was lost or repaired in loading its files.
    pub warnings: Vec<String>,
    /// Where it is seen from.
    pub orbit: Orbit,
    /// Moves `orbit` with the time, until a user takes over.
    pub camera_path: Option<Box<dyn Fn(f32) -> Orbit + Send>>,
    /// Its effect file, if it plays one.
    pub watch: Option<EffectWatch>,
    /// The files that building it has read, besides the options' own.
    pub files: Vec<std::path::PathBuf>,
    /// The keys that are down, for the next step.
    pub keys: Keys,
    /// A few words on what it is doing now, for the window's title.
    pub status: Option<String>,
    /// Drawn with it, until its script clears them.
    pub lines: Lines,
    /// Whether its crowd is spawned as residents.
    resident: bool,
    /// Whether a user's model gives off light.
    has_emission: bool,
    pub(crate) script: Option<Script>,
    population: Option<population::Population>,
    effects: effects::SceneEffects,
    controls: emitters::EmitterControls,
    /// Of its routes and paths.
    outlines: Vec<Vec<throng::glam::Vec3>>,
    /// How far shadows reach past the orbit's target.
    pub(crate) shadow_margin: f32,
    /// Since it was built.
    pub(crate) seconds: f64,
}

impl Scene {
    /// Builds a scene, ready for its first step. Counts that memory cannot hold are refused first.
    pub fn new(info: &'static SceneInfo, options: &SceneOptions) -> Result<Self> {
        options.render.skin_in.check(options.settings.crowd_path)?;
        options.render.occlusion.check(options.settings.crowd_path)?;
        if info.props && !(options.models.is_empty() && options.clips.is_empty()) {
            return Err(throng::Error::Invalid(format!(
                "the scene {} shows props of its own; grid takes a model and clips",
                info.name
            )));
        }
        if options.view != View::default() && !info.has_views {
            return Err(throng::Error::Invalid(format!(
                "only the scene crowd has the view {}, not {}",
                options.view.name(),
                info.name
            )));
        }
        if options.torches.is_some() && !info.has_torches {
            return Err(throng::Error::Invalid(format!(
                "only the scene festival has torches, not {}",
                info.name
            )));
        }
        let count = |defaults: Option<[usize; 2]>, asked: Option<usize>| {
            defaults.map_or(0, |defaults| asked.unwrap_or(options.adapter.count(defaults)))
        };
        let mut render = options.render;
        options.picture.apply_to(&mut render, options.adapter.is_software());
        render.ground = true;
        render.sky = true;
        if options.adapter.is_software() {
            render.shadow_map_size = render.shadow_map_size.min(1024);
        }
        let mut scene = Self {
            info,
            world: World::new(),
            simulation: Simulation::new(options.settings),
            render,
            agents: count(info.agents, options.agents),
            particles: count(info.particles, options.particles),
            clips: Vec::new(),
            warnings: Vec::new(),
            orbit: Orbit { target: throng::glam::Vec3::Y, yaw: 0.0, pitch: 0.3, distance: 10.0 },
            camera_path: None,
            watch: None,
            files: Vec::new(),
            keys: Keys::default(),
            status: None,
            lines: Lines::default(),
            resident: options.resident,
            has_emission: options
                .models
                .iter()
                .flat_map(|model| &model.raw.meshes)
                .any(|mesh| mesh.material.emission.max_element() > 0.0),
            script: None,
            population: None,
            effects: effects::SceneEffects::default(),
            controls: Default::default(),
            outlines: Vec::new(),
            shadow_margin: 40.0,
            seconds: 0.0,
        };
        (info.build)(&mut scene, options)?;
        options.parameters.iter().try_for_each(|(name, value)| scene.set_parameter(name, *value))?;
        scene.step(0.0)?;
        Ok(scene)
    }

    /// Bakes a shape and adds it to the simulation.
    pub(crate) fn add_prop(&mut self, raw: &throng::asset::RawCharacter) -> Result<throng::Agent> {
        Ok(throng::Agent::new(self.simulation.add_character(raw.bake(&Default::default())?)))
    }

    /// The same for a still model that is not counted.
    pub(crate) fn add_scenery(
        &mut self,
        raw: &throng::asset::RawCharacter,
        levels_of_detail: bool,
    ) -> Result<throng::Agent> {
        let model = raw.bake(&crate::content::shapes::still(levels_of_detail))?;
        Ok(throng::Agent::new(self.simulation.add_scenery(model)))
    }

    fn cannot_change(&self, what: &str) -> throng::Error {
        throng::Error::Invalid(format!("the scene {} cannot change its {what} while it runs", self.info.name))
    }

    /// Whether it is drawn in unbounded light, and then post-processed.
    pub fn needs_hdr(&self) -> bool {
        let RenderOptions { shading, lights, bloom, tone_map, .. } = self.render;
        let can_be_bright = shading == Some(Shading::Pbr)
            || self.has_emission
            || (lights && self.simulation.light_count() > 0);
        self.particles > 0 || bloom || (tone_map && can_be_bright)
    }

    fn shadow_distance(&self) -> f32 {
        /// In metres: where the haze has taken most of a shadow's contrast.
        const HORIZON: f32 = 500.0;
        let near = self.orbit.distance + self.shadow_margin;
        if self.render.cascades == 1 {
            return near;
        }
        let far = (near * self.render.cascades.pow(2) as f32 / 2.0).min(HORIZON).max(near);
        // The texels' size follows this distance, so in steps it keeps the shadows still while the camera zooms.
        ((far.log2() * 3.0).ceil() / 3.0).exp2()
    }

    /// Advances everything by `seconds`.
    pub fn step(&mut self, seconds: f32) -> Result<()> {
        self.seconds += f64::from(seconds);
        if let Some(path) = &self.camera_path {
            self.orbit = path(self.seconds as f32);
        }
        if let Some(mut script) = self.script.take() {
            let outcome = script(self, seconds);
            self.script = Some(script);
            outcome?;
        }
        self.control_emitters();
        self.keys.end_step();
        self.render.lighting.shadow_distance = self.shadow_distance();
        self.simulation.step(&mut self.world, seconds)
    }
}
