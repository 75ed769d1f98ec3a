//! What a user may choose about a scene, and what those choices cost in memory.

use throng::embed::{Gpu, RenderOptions, Renderer, SkinIn};
use throng::glam::Vec3;
use throng::{Character, Path, Settings, SkinMatrix};

use super::PictureOptions;
use crate::content::model::Model;
use crate::system::adapter::AdapterClass;
use crate::system::memory::Cost;

/// An agent's components and its places in the engine's arrays, with room for their growth. It is set by the
/// dearest: a steered one on the GPU path of a software adapter.
const AGENT_BYTES: usize = 1900;

/// What a steered resident takes on the device, with its share of the lists that culling makes.
const DEVICE_AGENT_BYTES: usize = 512;

/// Where the camera of the scene `crowd` is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// At eye height.
    #[default]
    Ground,
    /// Above the whole field, at a slant.
    Air,
    /// At eye height, behind a wall.
    Wall,
}

impl View {
    /// The name that [`FromStr`](std::str::FromStr) reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Air => "air",
            Self::Wall => "wall",
        }
    }
}

impl std::str::FromStr for View {
    type Err = throng::Error;

    fn from_str(text: &str) -> throng::Result<Self> {
        throng::names::choose(
            "view",
            text,
            [Self::Ground, Self::Air, Self::Wall].map(|view| (view.name(), view)),
        )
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
    /// Values for the parameters of its effects.
    pub parameters: Vec<(String, f32)>,
    /// Whether the crowd is spawned as residents, or as ordinary components.
    pub resident: bool,
    /// Only the scene `crowd` has more than one.
    pub view: View,
    /// The paths and the seed.
    pub settings: Settings,
    /// How many of the crowd of the scene `festival` bear torches, spread over all of it. `None` for some near the fountain.
    pub torches: Option<usize>,
    /// The scene replaces the lighting and what `picture` says, and turns on the ground and the sky.
    pub render: RenderOptions,
    /// Its shading and its light.
    pub picture: PictureOptions,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// It decides the default counts, the shading and the shadow map.
    pub adapter: AdapterClass,
    /// Whether it will be drawn. If not, every agent is posed in full, which takes more memory.
    pub drawn: bool,
    /// The most agents that the `gpu` path can steer on the device.
    pub most_steered: usize,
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
            parameters: Vec::new(),
            resident: true,
            view: View::default(),
            settings: Settings::default(),
            torches: None,
            render: RenderOptions::default(),
            picture: PictureOptions::default(),
            size: [1280, 720],
            adapter: AdapterClass::default(),
            drawn: true,
            most_steered: usize::MAX,
        }
    }
}

impl SceneOptions {
    /// The defaults for a device, or for none.
    pub fn for_gpu(gpu: Option<&Gpu>) -> Self {
        Self {
            adapter: AdapterClass::of(gpu),
            drawn: gpu.is_some(),
            most_steered: gpu.map_or(usize::MAX, |gpu| Renderer::most_steered(&gpu.device)),
            ..Self::default()
        }
    }

    /// Refuses more steered agents than the device takes, before any is spawned.
    pub(crate) fn check_steered(&self, agents: usize) -> throng::Result<()> {
        if self.settings.crowd_path == Path::Gpu && agents > self.most_steered {
            return Err(throng::Error::Invalid(format!(
                "{agents} steered agents do not fit in one GPU buffer; the most that fit is {}",
                self.most_steered
            )));
        }
        Ok(())
    }

    /// What one more agent costs. With levels of detail the pools have a budget, and do not count.
    pub(crate) fn agent_bytes(&self, character: &Character) -> Cost {
        let matrices = character.matrix_count().next_multiple_of(4) * size_of::<SkinMatrix>();
        let vertices = character.levels()[0].vertices * size_of::<[Vec3; 2]>();
        // What the CPU computes is held three times: by it, in transit and on the device.
        let copies = if self.settings.crowd_path == Path::Gpu { 1 } else { 3 };
        let (system, device) = match self.render.skin_in {
            _ if !self.drawn => (matrices, 0),
            _ if self.render.lod => (0, 0),
            SkinIn::Vertex => (copies * matrices, matrices),
            SkinIn::Cpu => (copies * (matrices + vertices), matrices + vertices),
            _ => (copies * matrices + vertices, matrices + vertices),
        };
        Cost { system: (AGENT_BYTES + system) as u64, device: (DEVICE_AGENT_BYTES + device) as u64 }
    }
}
