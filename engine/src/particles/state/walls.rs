//! The ground's walls as solids, listed by the cells of a grid so that a particle tests only a few.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::base::error::ensure;
use crate::navigation::{Area, Ground, Wall};
use crate::particles::effect::rules::FARTHEST_CELLS;
use crate::{Error, Result};

/// A wall reaches so many metres below the ground at its centre, for the slopes that it stands on.
pub(crate) const WALL_DEPTH: f32 = 100.0;
/// In metres.
const SMALLEST_CELL: f32 = 2.0;
const MOST_CELLS_A_SIDE: f32 = 512.0;
/// Of all cells together: 128 MiB of them.
const MOST_ENTRIES: u64 = 1 << 22;
/// A particle would test them all, and no shader may loop for long.
const MOST_IN_CELL: u32 = 1024;

/// One wall. Its height is the collider's.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WallSolid {
    pub center: Vec2,
    /// The unit vector along its first side.
    pub axis: Vec2,
    pub half_size: Vec2,
    /// The height of the ground at its centre.
    pub foot: f32,
    /// Of a pillar; zero for a box. The round ends of a longer wall count as square.
    pub radius: f32,
}

impl WallSolid {
    fn new(wall: &Wall, ground: &Ground) -> Self {
        let Wall { center, axis, half_size, rounding } = *wall;
        let radius = if half_size == Vec2::ZERO { rounding } else { 0.0 };
        Self { center, axis, half_size: half_size + rounding, foot: ground.height(center), radius }
    }

    fn bounds(&self) -> Area {
        let reach = self.axis.abs() * self.half_size.x + self.axis.perp().abs() * self.half_size.y;
        Area::between(self.center - reach, self.center + reach)
    }

    /// From a point to the box around the wall. It is zero inside.
    #[inline]
    pub fn distance(&self, point: Vec3, height: f32) -> f32 {
        let offset = point.xz() - self.center;
        let beside = Vec2::new(self.axis.dot(offset), self.axis.perp_dot(offset)).abs() - self.half_size;
        beside.extend(point.y - self.foot - height).max(Vec3::ZERO).length()
    }
}

#[derive(Debug)]
pub(crate) struct WallGrid {
    pub origin: Vec2,
    pub cell: f32,
    pub size: UVec2,
    pub highest_foot: f32,
    /// Row by row, the number of its solids and the index of the first.
    pub cells: Vec<[u32; 2]>,
    /// A wall is here once for each cell that it reaches.
    pub solids: Vec<WallSolid>,
}

impl WallGrid {
    /// `None` if the ground has no walls.
    pub fn new(ground: &Ground) -> Result<Option<Self>> {
        let walls = Vec::from_iter(ground.solid_walls().map(|wall| WallSolid::new(&wall, ground)));
        let Some(area) = walls.iter().map(WallSolid::bounds).reduce(Area::union) else { return Ok(None) };
        let cell = (area.size().max_element() / MOST_CELLS_A_SIDE).max(SMALLEST_CELL);
        let size = (area.size() / cell).as_uvec2() + 1;
        let highest_foot = walls.iter().map(|wall| wall.foot).fold(f32::MIN, f32::max);
        let cells = vec![[0; 2]; size.element_product() as usize];
        let mut grid = Self { origin: area.min(), cell, size, highest_foot, cells, solids: Vec::new() };

        let mut entries = Vec::new();
        for wall in walls {
            let bounds = wall.bounds();
            entries.extend(grid.cells_between(bounds.min(), bounds.max()).map(|cell| (cell, wall)));
            Error::check_fit(
                "pieces of wall",
                "the grid that particles search",
                entries.len() as u64,
                MOST_ENTRIES,
            )?;
        }
        entries.sort_by_key(|(cell, _)| *cell);
        for (index, (cell, wall)) in entries.into_iter().enumerate() {
            let [count, first] = &mut grid.cells[cell];
            *first = index as u32 - *count;
            *count += 1;
            ensure!(
                *count <= MOST_IN_CELL,
                "particles cannot collide with over {MOST_IN_CELL} walls near {}",
                wall.center
            );
            grid.solids.push(wall);
        }
        Ok(Some(grid))
    }

    /// The cells of a rectangle, as far as it is on the grid.
    #[inline]
    fn cells_between(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = usize> + use<> {
        let first = ((min - self.origin) / self.cell).as_uvec2();
        let end = ((max - self.origin) / self.cell + 1.0).as_uvec2().min(self.size);
        let width = self.size.x;
        (first.y..end.y)
            .flat_map(move |row| (first.x..end.x).map(move |column| (row * width + column) as usize))
    }

    /// The walls within `reach` of a point, each with its distance. One may come several times.
    #[inline]
    pub fn near(&self, point: Vec3, reach: f32, height: f32) -> impl Iterator<Item = (&WallSolid, f32)> {
        let across = reach.min(FARTHEST_CELLS as f32 * self.cell);
        let listed = |cell: usize| -> Range<usize> {
            let [count, first] = self.cells[cell];
            first as usize..(first + count) as usize
        };
        let walls = self
            .cells_between(point.xz() - across, point.xz() + across)
            .flat_map(move |cell| &self.solids[listed(cell)]);
        walls
            .map(move |wall| (wall, wall.distance(point, height)))
            .filter(move |(_, distance)| *distance <= reach)
    }
}
