//! What a workload is: its trait, its description, and one case of it.

use std::time::Duration;

use throng::embed::{Occlusion, Raster, SkinIn};
use throng::internal::Cpu;
use throng::{InstructionSet, Path, Result};
use throng_demos::scene::{PictureOptions, SceneOptions, View};
use throng_demos::system::memory;

use crate::device::Frame;
use crate::resources::{CharacterSource, Resources};
use crate::results::{Counts, Settings};

/// The seconds that a frame advances.
pub const STEP: f32 = 1.0 / 60.0;

/// Something to time, ready to run. Every method is called inside a rayon pool of the case's threads.
///
/// Its state after some frames depends on its [`Case`] alone, and not on the number of threads.
pub trait Workload: Send {
    /// Makes the next frame's input. Not timed.
    fn advance(&mut self) -> Result<()> {
        Ok(())
    }

    /// Does one frame's work, and returns when it is complete. Its zones become the row's stages.
    fn frame(&mut self) -> Result<Frame>;

    /// Examines the state that the frames so far have left. Not timed, and more frames may follow.
    fn check(&mut self) -> Result<Outcome>;

    /// What shapes the work besides the case's path, threads, count, seed, instruction set and variant.
    fn settings(&self) -> Settings {
        Settings::new()
    }
}

/// What [`Workload::check`] found; see [`Row`](crate::results::Row) for the meanings.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is a field of the row")]
pub struct Outcome {
    pub bytes: Option<u64>,
    pub max_error: Option<f64>,
    /// The GPU's traffic is filled in from the last [`Frame`].
    pub counts: Counts,
    pub state_hash: Option<u64>,
    pub upload: Option<Duration>,
    pub readback: Option<Duration>,
    pub details: Vec<(&'static str, f64)>,
}

/// What a workload counts, and so which option sets its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Items {
    /// `--agents`.
    Agents,
    /// `--particles`.
    Particles,
    /// `--words`, of four bytes.
    Words,
    /// `--cells`, of a map.
    Cells,
}

impl Items {
    /// The plural noun.
    pub fn name(self) -> &'static str {
        match self {
            Self::Agents => "agents",
            Self::Particles => "particles",
            Self::Words => "words",
            Self::Cells => "cells",
        }
    }
}

/// Options that only some workloads use. The others run once, whatever those hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// `--model` and `--clips`.
    Model,
    /// More of `--clips` than it has layers.
    AllClips,
    /// `--height` and `--facing`.
    Placing,
    /// A generated rig's `--joints`, `--vertices` and `--influences`.
    Rig,
    /// `--layers`.
    Layers,
    /// `--skinning`.
    Skinning,
    /// `--staged`.
    Staged,
    /// `--lod`, `--cull`, `--occlusion`, `--shadows`, `--skin-in` and `--raster`.
    AgentDrawing,
    /// `--resident`.
    Resident,
    /// `--view`.
    View,
    /// `--torches`.
    Torches,
    /// `--size`, and the options of a picture's shading and light.
    Size,
    /// `--effect`, and the count and path of a scene's particles.
    Effect,
    /// `--set`.
    Parameters,
}

/// A workload's entry in [`workloads::ALL`](crate::workloads::ALL).
#[derive(Debug)]
pub struct Spec {
    /// As typed after `bench`.
    pub name: &'static str,
    /// One line for `list`.
    pub about: &'static str,
    /// What it counts.
    pub items: Items,
    /// The count when none is given: scalar should take some tens of milliseconds for it on one thread.
    pub count: u64,
    /// The counts of the full suite, rising to one that fills a large GPU.
    pub full_counts: &'static [u64],
    /// The count for `doctor --check` and the tests: small, and no multiple of a lane group.
    pub check_count: u64,
    /// The most that `max_error` may be.
    pub error_bound: f64,
    /// The options that it uses, of those that not every workload does.
    pub axes: &'static [Axis],
    /// The paths that it has code for.
    pub paths: &'static [Path],
    /// Whether its `simd` path has code for each instruction set.
    pub has_instruction_sets: bool,
    /// Its implementations by name, the reference first. Empty for the usual one on each path.
    pub variants: &'static [(Path, &'static str)],
    /// The scene whose whole frame it is, if any. A scene needs an adapter on every path.
    pub scene: Option<&'static str>,
    /// Allocates it and brings it to a steady state. This runs anew for every repeat, so that only
    /// one case holds memory at a time. It refuses what would not fit, with
    /// [`memory::check`].
    pub prepare: fn(&Case, &Resources) -> Result<Box<dyn Workload>>,
}

impl Spec {
    /// For the fields that a workload leaves alone.
    pub const USUAL: Self = Self {
        name: "",
        about: "",
        items: Items::Agents,
        count: 10_000,
        full_counts: &[100, 1_000, 10_000, 100_000, 1_000_000],
        check_count: 333,
        error_bound: 1e-5,
        axes: &[],
        paths: &Path::ALL,
        has_instruction_sets: true,
        variants: &[],
        scene: None,
        prepare: |_, _| unreachable!("every workload has a `prepare` of its own"),
    };

    /// Whether these options shape its work.
    pub fn uses(&self, axis: Axis) -> bool {
        self.axes.contains(&axis)
    }
}

/// One point of a sweep.
#[derive(Clone, Debug)]
pub struct Case {
    /// The workload.
    pub spec: &'static Spec,
    /// Where it computes.
    pub path: Path,
    /// One of the spec's variants, if it has any.
    pub variant: Option<&'static str>,
    /// Worker threads.
    pub threads: usize,
    /// Of the spec's items; at least one.
    pub count: u64,
    /// Of all that is random.
    pub seed: u64,
    /// `None` for the widest.
    pub instruction_set: Option<InstructionSet>,
    /// The character.
    pub character: CharacterSource,
    /// Layers an agent.
    pub layers: usize,
    /// How the character is skinned.
    pub skinning: throng::Skinning,
    /// Whether posing runs with its stages apart.
    pub staged: bool,
    /// Values for the parameters of its effects.
    pub parameters: Vec<(String, f32)>,
    /// What only a scene uses.
    pub scene: SceneCase,
}

impl Case {
    /// The workload at its usual count, on all cores.
    pub fn new(spec: &'static Spec, path: Path) -> Self {
        Self {
            spec,
            path,
            variant: None,
            threads: throng_demos::system::workers::cores(),
            count: spec.count,
            seed: 1,
            instruction_set: None,
            character: CharacterSource::Model(0),
            layers: 2,
            skinning: Default::default(),
            staged: false,
            parameters: Vec::new(),
            scene: SceneCase::default(),
        }
    }

    /// The CPU kernels to run, or `None` on the GPU path.
    pub fn cpu(&self) -> Option<Cpu> {
        Cpu::of(self.path, self.instruction_set.unwrap_or_default())
    }

    /// Whether it cannot run without an adapter.
    pub fn needs_gpu(&self) -> bool {
        self.path == Path::Gpu || self.spec.scene.is_some()
    }

    /// Refuses the count unless memory holds it at `bytes_each`, and returns it.
    pub fn fit(&self, bytes_each: usize) -> Result<usize> {
        let system = bytes_each as u64;
        // The rest is the check's copies and their staging, so no count that a card holds is refused.
        let on_device = system / 4;
        let each = memory::Cost { system, device: if self.path == Path::Gpu { on_device } else { 0 } };
        memory::check(self.spec.items.name(), self.count, each)?;
        Ok(self.count as usize)
    }
}

/// The part of a [`Case`] that only a scene uses.
#[derive(Clone, Debug)]
pub struct SceneCase {
    /// In a scene that also has agents; `None` for the scene's own count.
    pub particles: Option<u64>,
    /// Likewise; `None` for the case's path.
    pub particle_path: Option<Path>,
    /// In place of the scene's own.
    pub effect: Option<String>,
    /// Whether the crowd is spawned as residents.
    pub resident: bool,
    /// Where the camera is.
    pub view: View,
    /// Who draws the smallest agents.
    pub raster: Raster,
    /// Where meshes are skinned.
    pub skin_in: SkinIn,
    /// Whether distant agents get less detail.
    pub lod: bool,
    /// Whether unseen agents are skipped.
    pub cull: bool,
    /// When hidden agents are skipped too.
    pub occlusion: Occlusion,
    /// Whether agents cast shadows.
    pub shadows: bool,
    /// Those of the scene `festival`.
    pub torches: Option<usize>,
    /// The shading and the light.
    pub picture: PictureOptions,
    /// The picture's width and height.
    pub size: [u32; 2],
}

impl Default for SceneCase {
    fn default() -> Self {
        let SceneOptions { render, size, resident, view, torches, picture, .. } = SceneOptions::default();
        Self {
            particles: None,
            particle_path: None,
            effect: None,
            resident,
            view,
            raster: render.raster,
            skin_in: render.skin_in,
            lod: render.lod,
            cull: render.cull,
            occlusion: render.occlusion,
            shadows: render.shadows,
            torches,
            picture,
            size,
        }
    }
}

/// A setting for each parameter that was set, such as `set.wind`.
pub fn parameter_settings(parameters: &[(String, f32)]) -> impl Iterator<Item = (String, serde_json::Value)> {
    // Through its text, so that 0.1 does not become 0.10000000149.
    let number = |value: f32| value.to_string().parse().unwrap_or_default();
    parameters.iter().map(move |(name, value)| (format!("set.{}", name.to_lowercase()), number(*value)))
}

/// A hash for [`Outcome::state_hash`].
pub fn hash(bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes)
}

/// The larger of two errors, where a NaN is worse than any number.
pub fn worse(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::INFINITY } else { a.max(b) }
}
