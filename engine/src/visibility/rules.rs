//! The numbers that decide an agent's fate in a frame. Every path reads this one struct.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::character::{Baked, MAX_LEVELS};
use crate::skin::VertexFormat;

/// Farther than anything, yet finite when multiplied by a scale.
const NEVER: f32 = 1e18;

/// An agent becomes an impostor when its diagonal is this many times the allowed error on screen.
const IMPOSTOR_SIZE: f32 = 12.0;

/// In pixels of its diagonal: no larger agent goes to the compute rasteriser, where one thread fills a whole triangle.
const LARGEST_FAR: f32 = 36.0;

/// A level whose error is at least this share of the model's diagonal is posed every second frame,
/// and every fourth. A walker's limbs move about a hundredth of the diagonal in a frame.
const SLOWER_FROM: [f32; 2] = [0.012, 0.036];

/// No agent costs more than this many units of the vertex budget, so that a million sum within 32 bits.
const HIGHEST_COST: usize = 2048;

/// What the camera and the sun can see.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    pub clip_from_world: Mat4,
    pub eye: Vec3,
    pub perspective: bool,
    /// Pixels that one unit covers, at a distance of one.
    pub pixels_per_unit: f32,
    /// The direction to the sun, and how far from the eye shadows reach.
    pub shadows: Option<(Vec3, f32)>,
    /// The lowest that a shadow falls.
    pub floor: f32,
    pub cull: bool,
    /// The error allowed on screen, in pixels; `None` for full detail everywhere.
    pub pixel_error: Option<f32>,
    /// Whether the compute rasteriser takes all the agents that it can, and not only would-be impostors.
    pub prefer_compute: bool,
}

/// How much one pool holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capacity {
    pub agents: usize,
    /// Agents that can have skinning matrices at once.
    pub slots: usize,
    /// Blocks of skinned vertices; zero where the vertex shader skins.
    pub vertex_blocks: usize,
    pub vertex_format: VertexFormat,
    pub levels: usize,
    pub impostors: bool,
    /// Whether the compute rasteriser draws its far agents.
    pub far: bool,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LevelRule {
    pub distance: f32,
    pub period_mask: u32,
    pub blocks: u32,
    pub cost: u32,
}

/// Documented field by field in `cull/data.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CullRules {
    pub planes: [Vec4; 6],
    pub eye: Vec3,
    pub perspective: f32,
    pub shadow_fall: Vec3,
    pub shadow_distance: f32,
    pub center: Vec3,
    pub radius: f32,
    pub levels: [LevelRule; MAX_LEVELS],
    pub impostor_distance: f32,
    pub floor: f32,
    pub level_count: u32,
    pub frame: u32,
    pub agents: u32,
    pub slots: u32,
    pub vertex_budget: u32,
    pub stride: u32,
    pub far_distance: f32,
    pub padding_1: u32,
    pub padding_2: u32,
    pub padding_3: u32,
}

impl CullRules {
    pub fn new(viewpoint: &Viewpoint, baked: &Baked, capacity: Capacity, agents: usize, frame: u32) -> Self {
        let size = baked.bounds.size().length();
        let distance = |error: f32| {
            viewpoint
                .pixel_error
                .map_or(NEVER, |allowed| (error * viewpoint.pixels_per_unit / allowed).min(NEVER))
        };
        let used = &baked.levels[..capacity.levels];
        let unit = used.iter().map(|level| level.mesh.blocks().div_ceil(HIGHEST_COST)).fold(1, usize::max);
        let mut levels = [LevelRule::default(); MAX_LEVELS];
        for (rule, level) in levels.iter_mut().zip(used) {
            let halvings = SLOWER_FROM.iter().filter(|share| level.error > **share * size).count();
            // Without impostors nobody may overflow, and the capacity has room for all.
            let cost = if capacity.impostors && capacity.vertex_blocks > 0 {
                level.mesh.blocks().div_ceil(unit)
            } else {
                0
            };
            *rule = LevelRule {
                distance: distance(level.error),
                period_mask: (1 << halvings) - 1,
                blocks: level.mesh.blocks() as u32,
                cost: cost as u32,
            };
        }
        let (to_sun, shadow_distance) = match viewpoint.shadows {
            Some((to_sun, reach)) => (to_sun, if viewpoint.cull { reach } else { NEVER }),
            None => (Vec3::Y, -1.0),
        };
        let impostor_distance = distance(size / IMPOSTOR_SIZE);
        let nearest_far = size * viewpoint.pixels_per_unit / LARGEST_FAR;
        let far_distance =
            if viewpoint.prefer_compute { nearest_far } else { nearest_far.max(impostor_distance) };
        Self {
            planes: if viewpoint.cull { planes(viewpoint.clip_from_world) } else { [Vec4::W; 6] },
            eye: viewpoint.eye,
            perspective: f32::from(viewpoint.perspective),
            shadow_fall: -to_sun / to_sun.y.max(0.01),
            shadow_distance,
            center: baked.sphere.0,
            radius: baked.sphere.1,
            levels,
            impostor_distance,
            far_distance: if capacity.far { far_distance.min(NEVER) } else { NEVER },
            padding_1: 0,
            padding_2: 0,
            padding_3: 0,
            floor: viewpoint.floor,
            level_count: capacity.levels as u32,
            frame,
            agents: agents as u32,
            slots: capacity.slots as u32,
            vertex_budget: (capacity.vertex_blocks / unit) as u32,
            stride: baked.palette_matrices() as u32,
        }
    }
}

/// The frustum's planes, facing in. They hold for either direction of Z; one at infinity passes all.
pub(crate) fn planes(clip_from_world: Mat4) -> [Vec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
    [w + x, w - x, w + y, w - y, z, w - z].map(|plane| {
        Some(plane / plane.truncate().length()).filter(|plane| plane.is_finite()).unwrap_or(Vec4::W)
    })
}
