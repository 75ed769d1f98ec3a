//! What a device needs to bring its copy of the ground up to date.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::HeightMap;
use super::grid::{NodeGrid, TILE};
use crate::base::shared_table::Entry;

/// The planes that a patch can be for. The fields follow, one for each way.
pub const WALL_PLANE: u32 = 0;
pub const COST_PLANE: u32 = 1;
pub const FIRST_FIELD: u32 = 2;

/// New values for one tile of a plane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TilePatch {
    pub plane: u32,
    pub tile: u32,
    pub values: [f32; TILE * TILE],
}

/// One step of a [`Navigator`](super::navigator::Navigator).
#[derive(Debug)]
pub struct GroundStep {
    pub(crate) grid: NodeGrid,
    pub(crate) heights: Option<HeightMap>,
    /// With this the device starts from nothing, and makes room for so many fields if it can.
    pub(crate) new_capacity: Option<usize>,
    /// How many of the fields there are.
    pub(crate) fields: usize,
    pub(crate) ways: Arc<[Entry]>,
    /// The fields that start again. Their seeds are among the patches.
    pub(crate) restarted: Vec<u32>,
    pub(crate) patches: Vec<TilePatch>,
    pub(crate) counts_crowd: bool,
}
