//! The description of the world that agents walk in.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec2;

use super::{Area, HeightMap, Wall, WallMap};
use crate::Result;
use crate::base::error::ensure;

const MOST_WALLS: usize = 1 << 20;
const MOST_COSTS: usize = 4096;

/// A rise of one in one.
const USUAL_STEEPEST: f32 = 1.0;

/// No two changes to any grounds get the same number.
static REVISIONS: AtomicU64 = AtomicU64::new(1);

/// Names a wall of a [`Ground`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WallId(u64);

/// A cost over an area.
#[derive(Clone, Copy, Debug)]
pub(super) struct CostArea {
    pub revision: u64,
    pub area: Area,
    pub cost: f32,
}

/// Walls, heights and costs. By default it is flat, empty and without end.
///
/// Change it in any frame, through [`Simulation::ground_mut`](crate::Simulation::ground_mut).
#[derive(Clone, Debug, Default)]
pub struct Ground {
    /// That of the last change.
    pub(crate) revision: u64,
    pub(super) added_walls: BTreeMap<WallId, Wall>,
    pub(super) map: Option<WallMap>,
    heights: Option<HeightMap>,
    /// Of the heights, as walls.
    pub(super) steep_areas: Vec<Area>,
    /// Later ones cover earlier ones.
    pub(super) costs: Vec<CostArea>,
    pub(super) covered: Option<Area>,
    pub(super) spacing: Option<f32>,
    pub(super) ignores_crowding: bool,
}

impl Ground {
    fn touch(&mut self) -> u64 {
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        self.revision
    }

    /// Adds a wall, or closes a gate.
    ///
    /// # Errors
    /// If it has 1,048,576 walls already.
    pub fn add_wall(&mut self, wall: Wall) -> Result<WallId> {
        ensure!(self.added_walls.len() < MOST_WALLS, "a ground has at most {MOST_WALLS} walls");
        let id = WallId(self.touch());
        self.added_walls.insert(id, wall);
        Ok(id)
    }

    /// Takes a wall away, and returns it if it was there.
    pub fn remove_wall(&mut self, wall: WallId) -> Option<Wall> {
        self.touch();
        self.added_walls.remove(&wall)
    }

    /// Sets the map whose walls it has besides the others.
    pub fn set_map(&mut self, map: Option<WallMap>) {
        self.touch();
        self.map = map;
    }

    /// Sets the heights that steered agents stand on. Slopes of over one in one are walls.
    pub fn set_heights(&mut self, heights: Option<HeightMap>) {
        self.set_heights_with_steepest(heights, USUAL_STEEPEST);
    }

    /// The same, where `steepest` is the greatest rise for each unit that can be walked.
    pub fn set_heights_with_steepest(&mut self, heights: Option<HeightMap>, steepest: f32) {
        self.touch();
        self.steep_areas = heights.as_ref().map(|heights| heights.steeper_than(steepest)).unwrap_or_default();
        self.heights = heights;
    }

    /// Its heights, unless it is flat.
    pub fn heights(&self) -> Option<&HeightMap> {
        self.heights.as_ref()
    }

    /// The height at a point, which is zero where it is flat.
    pub fn height(&self, point: Vec2) -> f32 {
        self.heights.as_ref().map_or(0.0, |heights| heights.height(point))
    }

    /// Has a way through `area` count `cost` times its length, so that agents go round a swamp. One is the usual cost.
    ///
    /// # Errors
    /// If the cost is not from 1 to 1,000, or 4,096 areas that no later one covers have costs already.
    pub fn set_cost(&mut self, area: Area, cost: f32) -> Result<()> {
        ensure!((1.0..=1000.0).contains(&cost), "a cost is from 1 to 1000, not {cost}");
        let is_kept = |earlier: &CostArea| !area.contains(earlier.area);
        let kept = self.costs.iter().filter(|earlier| is_kept(earlier)).count();
        ensure!(kept < MOST_COSTS, "a ground has at most {MOST_COSTS} areas with costs");
        self.costs.retain(is_kept);
        let revision = self.touch();
        self.costs.push(CostArea { revision, area, cost });
        Ok(())
    }

    /// Has ways found in all of `area` too, if the grid can be so large. By default they are found around the walls,
    /// and an agent that is farther off heads straight for its goal until it comes near.
    pub fn cover(&mut self, area: Area) {
        self.touch();
        self.covered = Some(self.covered.map_or(area, |covered| covered.union(area)));
    }

    /// Sets the distance between the nodes of the grid. With `None` it follows the smallest agent.
    ///
    /// # Errors
    /// If it is not from 0.00001 to a million.
    pub fn set_spacing(&mut self, spacing: Option<f32>) -> Result<()> {
        if let Some(spacing) = spacing {
            ensure!(
                (1e-5..=1e6).contains(&spacing),
                "the grid's spacing is from 0.00001 to a million, not {spacing}"
            );
        }
        self.touch();
        self.spacing = spacing;
        Ok(())
    }

    /// Whether crowded ways cost more, as they do by default.
    pub fn set_crowding(&mut self, counts: bool) {
        self.touch();
        self.ignores_crowding = !counts;
    }

    /// All its walls: those that were added, those of its map, and its steep slopes.
    pub fn walls(&self) -> impl Iterator<Item = Wall> {
        self.solid_walls().chain(self.steep_areas.iter().copied().map(Wall::rectangle))
    }

    /// The same without the slopes.
    pub(crate) fn solid_walls(&self) -> impl Iterator<Item = Wall> {
        let of_map = self.map.iter().flat_map(WallMap::rectangles);
        self.added_walls.values().copied().chain(of_map.copied().map(Wall::rectangle))
    }
}
