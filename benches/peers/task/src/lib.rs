//! The work that Throng and a peer both do, and what each says of it.
//!
//! A peer is a program that reads a [`Task`] from standard input, and writes a [`Report`] to the file that it is given.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// The seconds of a frame.
pub const STEP: f32 = 1.0 / 60.0;
pub const CLIPS: [&str; 2] = ["Walk", "Run"];
/// Of a picture.
pub const SIZE: [u32; 2] = [1280, 720];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    /// Sample two clips, blend, and store each agent's skinning matrices.
    Pose,
    /// Store each agent's positions and normals.
    Skin,
    /// The whole update of agents that blend two clips, with nothing drawn.
    Update,
    /// The same, drawn as a [`crowd`].
    Draw,
    /// Move a [`fountain`]'s particles.
    Simulate,
    /// The same, drawn.
    Spray,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub work: Work,
    /// Agents or particles.
    pub count: usize,
    pub threads: usize,
    /// Timed frames.
    pub frames: usize,
    /// A glTF file.
    pub model: PathBuf,
    /// The folder of its skeleton and clips as ozz's archives.
    pub archives: PathBuf,
    /// Its skin, since ozz reads no meshes.
    pub mesh: Mesh,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mesh {
    /// Each a joint's name and an inverse bind matrix. Only those that some vertex uses are here, each once.
    pub bindings: Vec<(String, [f32; 16])>,
    pub vertices: Vec<Vertex>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// Bindings, and weights that add up to one.
    pub influences: Vec<(u16, f32)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Each timed frame's.
    pub ms: Vec<f64>,
    /// Some agents, as the last frame left them.
    pub probes: Vec<Probe>,
    /// sRGB pixels, row by row from the top. A crowd is shown as it started.
    pub picture: Vec<[u8; 3]>,
    /// The adapter's name, if one was used.
    pub adapter: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Probe {
    /// The seconds into each clip, and the second one's weight.
    pub times: [f32; 2],
    pub weight: f32,
    /// In the model's space: the skinned vertices in the mesh's order, or else named joints.
    pub vertices: Vec<[f32; 3]>,
    pub joints: Vec<(String, [f32; 3])>,
}

impl Task {
    /// Runs `frame` three times to warm up, and then times it.
    pub fn time(&self, mut frame: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
        let timed = (0..self.frames + 3).map(|_| {
            let start = Instant::now();
            frame().map(|()| start.elapsed().as_secs_f64() * 1e3)
        });
        Ok(timed.collect::<Result<Vec<_>>>()?.split_off(3))
    }

    /// The agents to report: the first, the last and some between.
    pub fn probed(&self) -> impl Iterator<Item = usize> {
        (0..8).map(|nth| nth * (self.count - 1) / 7)
    }
}

/// An agent's first phase, and the weight of its second clip.
pub fn blend_of(agent: usize) -> (f32, f32) {
    let [phase, weight] =
        [0.754_877_666, 0.569_840_291].map(|step: f64| (agent as f64 * step).fract() as f32);
    (phase, 0.05 + 0.9 * weight)
}

/// A peer's `main`.
pub fn serve(run: impl FnOnce(&Task) -> Result<Report>) -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or("this program is started by benches/peers/run")?;
    let task = serde_json::from_reader(std::io::stdin().lock())?;
    Ok(std::fs::write(path, serde_json::to_vec(&run(&task)?)?)?)
}

/// A thousand foxes in rows, all in view against black.
pub mod crowd {
    /// The fox is in centimetres.
    pub const SCALE: f32 = 0.01;
    /// In radians, about y.
    pub const HEADING: f32 = 0.9;
    pub const EYE: [f32; 3] = [0.0, 38.0, 50.0];
    pub const TARGET: [f32; 3] = [0.0, 0.0, 4.0];
    /// Vertical, in radians.
    pub const FIELD_OF_VIEW: f32 = 0.75;

    pub fn place(agent: usize) -> [f32; 3] {
        [((agent % 40) as f32 - 19.5) * 1.7, 0.0, ((agent / 40) as f32 - 12.0) * 1.7]
    }
}

/// Particles thrown up from the origin, under gravity and drag, and seen along z without perspective.
pub mod fountain {
    pub const LIFETIME: f32 = 3.0;
    /// Upwards, plus a speed in any direction.
    pub const RISE: f32 = 13.0;
    pub const SPREAD: f32 = 4.0;
    pub const GRAVITY: f32 = 9.81;
    pub const DRAG: f32 = 0.1;
    /// The metres from the bottom of the picture to its top, whose middle is at the origin.
    pub const HEIGHT: f32 = 40.0;
    /// Two pixels.
    pub const WIDTH: f32 = 2.0 * HEIGHT / super::SIZE[1] as f32;
    /// What a particle adds to each of its pixels.
    pub const LIGHT: f32 = 0.01;
}
