//! The scenes. Each is written once, and serves the window, the benchmarks and the tests.

mod bounce;
mod cast;
mod crossing;
mod crowd;
mod exhibits;
mod festival;
mod grid;
mod habits;
mod orrery;
mod particles;
mod path;
mod population;
mod reach;
mod show;
mod torch;
mod track;
mod viewer;
mod walker;

use throng::embed::{Lines, RenderOptions};
use throng::hecs::World;
use throng::internal::check_skin_in;
use throng::{Result, Settings, Simulation};

pub(crate) use self::cast::agent_bytes;
use crate::effects::Watch;
use crate::keys::Keys;
use crate::model::Model;
use crate::orbit::Orbit;

/// The seconds that an off-screen frame advances.
pub const STEP: f32 = 1.0 / 60.0;

/// One of [`SCENES`].
#[derive(Debug)]
pub struct SceneInfo {
    /// What the command line calls it.
    pub name: &'static str,
    /// One line.
    pub about: &'static str,
    /// Its agents by default, on a hardware adapter and on a software one; `None` if it has none.
    pub agents: Option<[usize; 2]>,
    /// The same for its particles.
    pub particles: Option<[usize; 2]>,
    /// Whether its agents are props of its own, which no model replaces.
    pub props: bool,
    build: fn(&mut Scene, &SceneOptions) -> Result<()>,
}

/// Every scene.
pub const SCENES: &[SceneInfo] = &[
    SceneInfo {
        name: "festival",
        about: "A square at dusk: people with torches, a fountain, smoke and fireworks",
        agents: Some([30_000, 150]),
        particles: Some([1_000_000, 20_000]),
        props: false,
        build: festival::build,
    },
    SceneInfo {
        name: "grid",
        about: "Rows of agents, all in view, each at its own phase",
        agents: Some([1_000, 40]),
        particles: None,
        props: false,
        build: grid::build,
    },
    SceneInfo {
        name: "crowd",
        about: "A field of agents from eye height to the horizon",
        agents: Some([100_000, 300]),
        particles: None,
        props: false,
        build: crowd::build,
    },
    SceneInfo {
        name: "crossing",
        about: "Steering: two streams through each other, and a circle whose agents swap sides",
        agents: Some([1_296, 144]),
        particles: None,
        props: false,
        build: crossing::build,
    },
    SceneInfo {
        name: "particles",
        about: "One effect on its own",
        agents: None,
        particles: Some([1_000_000, 50_000]),
        props: false,
        build: particles::build,
    },
    SceneInfo {
        name: "walker",
        about: "A character that you steer: it stands, walks, runs and waves",
        agents: Some([40, 12]),
        particles: None,
        props: false,
        build: walker::build,
    },
    SceneInfo {
        name: "path",
        about: "Characters set off, run and slow to a stop along splines",
        agents: Some([24, 12]),
        particles: None,
        props: false,
        build: path::build,
    },
    SceneInfo {
        name: "orrery",
        about: "A scene graph: planets and moons, riders, and a sword that an orb circles",
        agents: Some([12, 12]),
        particles: None,
        props: true,
        build: orrery::build,
    },
    SceneInfo {
        name: "reach",
        about: "Inverse kinematics: chains that chase a target, and feet planted on uneven ground",
        agents: Some([12, 12]),
        particles: None,
        props: true,
        build: reach::build,
    },
    SceneInfo {
        name: "twist",
        about: "Hard, linear blend and dual quaternion skinning, side by side",
        agents: Some([6, 6]),
        particles: None,
        props: true,
        build: exhibits::twist,
    },
    SceneInfo {
        name: "morph",
        about: "Balls that take other shapes, by morph targets",
        agents: Some([6, 6]),
        particles: None,
        props: true,
        build: exhibits::morph,
    },
    SceneInfo {
        name: "bounce",
        about: "Balls on a damped sine, with squash and stretch and spring tails",
        agents: Some([2, 2]),
        particles: None,
        props: true,
        build: bounce::build,
    },
    SceneInfo {
        name: "viewer",
        about: "One model or BVH file, with its clips, skeleton and onion skins",
        agents: Some([4, 4]),
        particles: None,
        props: false,
        build: viewer::build,
    },
];

impl SceneInfo {
    /// The scene called `name`, in any letter case.
    pub fn find(name: &str) -> Result<&'static Self> {
        throng::internal::choose("scene", name, SCENES.iter().map(|scene| (scene.name, scene)))
    }
}

/// What a user may choose about a scene.
#[derive(Clone, Debug)]
pub struct SceneOptions {
    /// `None` for the scene's default.
    pub agents: Option<usize>,
    /// `None` for the scene's default.
    pub particles: Option<usize>,
    /// The characters, in equal shares. Empty for the built-in one.
    pub models: Vec<Model>,
    /// The clips of each, by name or index. Empty to have them guessed.
    pub clips: Vec<String>,
    /// How they are skinned.
    pub skinning: throng::Skinning,
    /// A built-in effect or an effect file, in place of the fountain.
    pub effect: Option<String>,
    /// The paths and the seed.
    pub settings: Settings,
    /// The scene replaces the lighting, and turns on the ground and the sky.
    pub render: RenderOptions,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// Whether the default counts, and the shadow map, are those for a software adapter.
    pub modest: bool,
    /// Whether it will be drawn. If not, every agent is posed in full, which takes more memory.
    pub drawn: bool,
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self {
            agents: None,
            particles: None,
            models: Vec::new(),
            clips: Vec::new(),
            skinning: Default::default(),
            effect: None,
            settings: Settings::default(),
            render: RenderOptions::default(),
            size: [1280, 720],
            modest: false,
            drawn: true,
        }
    }
}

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
    pub watch: Option<Watch>,
    /// The keys that are down, for the next step.
    pub keys: Keys,
    /// The keys that it uses, and what each does.
    pub key_help: &'static [(&'static str, &'static str)],
    /// A few words on what it is doing now, for the window's title.
    pub status: Option<String>,
    /// Drawn with it, until its script clears them.
    pub lines: Lines,
    script: Option<Script>,
    population: Option<population::Population>,
    show: show::Show,
    /// Of its routes and paths.
    outlines: Vec<Vec<throng::glam::Vec3>>,
    /// How far shadows reach past the orbit's target.
    shadow_margin: f32,
    seconds: f64,
}

impl Scene {
    /// Builds a scene, ready for its first step. Counts that memory cannot hold are refused first.
    pub fn new(info: &'static SceneInfo, options: &SceneOptions) -> Result<Self> {
        check_skin_in(options.render.skin_in, options.settings.crowd_path)?;
        if info.props && !(options.models.is_empty() && options.clips.is_empty()) {
            return Err(throng::Error::Invalid(format!(
                "the scene {} shows props of its own; grid takes a model and clips",
                info.name
            )));
        }
        let count = |defaults: Option<[usize; 2]>, asked: Option<usize>| {
            defaults.map_or(0, |defaults| asked.unwrap_or(defaults[usize::from(options.modest)]))
        };
        let mut render = options.render;
        (render.ground, render.sky) = (true, true);
        if options.modest {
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
            keys: Keys::default(),
            key_help: &[],
            status: None,
            lines: Lines::default(),
            script: None,
            population: None,
            show: show::Show::default(),
            outlines: Vec::new(),
            shadow_margin: 40.0,
            seconds: 0.0,
        };
        (info.build)(&mut scene, options)?;
        scene.step(0.0)?;
        Ok(scene)
    }

    /// Bakes a shape and adds it to the simulation.
    fn add_prop(&mut self, raw: &throng::asset::RawCharacter) -> Result<throng::Agent> {
        Ok(throng::Agent::new(self.simulation.add_character(raw.bake(&Default::default())?)))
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
        self.keys.end_step();
        self.render.lighting.shadow_distance = self.orbit.distance + self.shadow_margin;
        if let Some(population) = &mut self.population {
            population.step(&mut self.world, seconds);
        }
        self.simulation.step(&mut self.world, seconds)
    }
}
