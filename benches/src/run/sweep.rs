//! What a command asks to be timed, as lists of values.

use throng::embed::SkinIn;
use throng::{InstructionSet, Path};

use crate::workload::Spec;

/// Where a sweep takes what it was not given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suite {
    /// Each workload at its usual count; `pose` and `particles` also at smaller ones, and on one thread.
    Default,
    /// Each workload from small counts to ones that fill the machine, and its usual count on fewer threads.
    Full,
    /// Each kernel at a small count on every instruction set, to check its answers.
    Check,
}

/// Lists of values, whose every combination is a case. An empty list means the usual value.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is the option of that name")]
pub struct Sweep {
    /// Empty for all.
    pub workloads: Vec<&'static Spec>,
    pub suite: Option<Suite>,
    pub paths: Vec<Path>,
    pub crowd_paths: Vec<Path>,
    pub particle_paths: Vec<Path>,
    pub threads: Vec<usize>,
    pub agents: Vec<u64>,
    pub particles: Vec<u64>,
    pub words: Vec<u64>,
    pub cells: Vec<u64>,
    pub instruction_sets: Vec<InstructionSet>,
    pub joints: Vec<usize>,
    pub vertices: Vec<usize>,
    pub influences: Vec<usize>,
    pub layers: Vec<usize>,
    pub skinning: Vec<throng::Skinning>,
    pub skin_in: Vec<SkinIn>,
    pub resident: Vec<bool>,
    pub views: Vec<throng_demos::scene::View>,
    pub rasters: Vec<throng::embed::Raster>,
    pub occlusion: Vec<throng::embed::Occlusion>,
    pub lod: Vec<bool>,
    pub cull: Vec<bool>,
    pub shadows: Vec<bool>,
    pub torches: Vec<usize>,
    pub shading: Vec<throng::embed::Shading>,
    pub shading_lod: Vec<bool>,
    pub blending: Vec<bool>,
    pub lights: Vec<bool>,
    pub cascades: Vec<usize>,
    pub bloom: Vec<bool>,
    pub tone_map: Vec<bool>,
    pub sizes: Vec<[u32; 2]>,
    pub effects: Vec<String>,
    pub parameters: Vec<(String, Vec<f32>)>,
    pub staged: bool,
    pub seed: u64,
}
