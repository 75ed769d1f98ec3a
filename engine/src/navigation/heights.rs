//! The height of the ground.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::Area;
use super::area::FARTHEST;
use crate::base::error::ensure;
use crate::skin::surface::Surface;
use crate::{Character, Result};

/// Sampling a mesh tests at most so many pairs of a triangle and a point.
const MOST_TESTS: u64 = 1 << 30;

/// Heights at the points of a regular grid, whose outer points lie on the edges of an area. Between them the ground is
/// two triangles a cell, and beyond the area it keeps the height of the edge. Clones share the data.
#[derive(Clone, Debug)]
pub struct HeightMap {
    area: Area,
    pub(crate) size: UVec2,
    /// From a point to the next.
    pub(crate) spacing: Vec2,
    /// Row by row.
    pub(crate) heights: Arc<[f32]>,
    range: [f32; 2],
}

impl HeightMap {
    /// The most points along a side.
    pub const MOST_SIDE: u32 = 2049;

    /// `[columns, rows]` points over `area`. `height` is given each one's x and z.
    ///
    /// # Errors
    /// If a side has not 2 to 2,049 points, the area is a line, or a height is not within a billion of zero.
    pub fn new(area: Area, size: [u32; 2], height: impl Fn(Vec2) -> f32) -> Result<Self> {
        let spacing = spacing(area, size)?;
        let points = (0..size[0] * size[1]).map(|index| UVec2::new(index % size[0], index / size[0]));
        Self::from_rows(
            area,
            size,
            points.map(|point| height(area.min() + point.as_vec2() * spacing)).collect(),
        )
    }

    fn from_rows(area: Area, size: [u32; 2], heights: Arc<[f32]>) -> Result<Self> {
        let mut range = [f32::MAX, f32::MIN];
        for height in &*heights {
            ensure!(height.abs() <= FARTHEST, "the ground cannot have the height {height}");
            range = [range[0].min(*height), range[1].max(*height)];
        }
        Ok(Self { area, size: size.into(), spacing: spacing(area, size)?, heights, range })
    }

    /// The top of a model in its first pose, as [`from_triangles`](Self::from_triangles) samples it.
    ///
    /// # Errors
    /// As that.
    pub fn from_model(model: &Character, spacing: f32) -> Result<Self> {
        let surface = Surface::new(model)?;
        let triangles = surface.mesh().indices.as_chunks().0.iter();
        let corners = |triangle: &[u32; 3]| triangle.map(|index| surface.vertex(index as usize));
        Self::from_triangles(&Vec::from_iter(triangles.map(corners)), spacing)
    }

    /// The top of a mesh, sampled about every `spacing`. Where no triangle is, the ground has the mesh's least height.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if there is no triangle.
    pub fn from_triangles(triangles: &[[Vec3; 3]], spacing: f32) -> Result<Self> {
        let corners = triangles.as_flattened();
        ensure!(!corners.is_empty(), "the ground's mesh has no triangle");
        ensure!(
            corners.iter().all(|corner| corner.is_finite()),
            "the ground's mesh has a corner that is not finite"
        );
        ensure!(spacing > 0.0, "the ground cannot be sampled every {spacing}");
        let low = corners.iter().copied().fold(Vec3::MAX, Vec3::min);
        let high = corners.iter().copied().fold(Vec3::MIN, Vec3::max);
        let area = Area::new(low.xz(), high.xz())?;
        let size = (area.size() / spacing).round().max(Vec2::ONE).as_uvec2().saturating_add(UVec2::ONE);
        let spacing = self::spacing(area, size.into())?;
        let mut heights = vec![low.y; size.element_product() as usize];
        let mut tests = 0;
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| (corner.xz() - area.min()) / spacing);
            let first = a.min(b).min(c).floor().as_uvec2().min(size - 1);
            let last = a.max(b).max(c).ceil().as_uvec2().min(size - 1);
            tests += u64::from((last - first + 1).element_product());
            ensure!(tests <= MOST_TESTS, "the ground's mesh has too many layers of triangles to sample");
            for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
                let point = UVec2::new(x, y).as_vec2();
                let weights =
                    Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(point - from)));
                let weights = weights / weights.element_sum();
                // The margin keeps a point on an edge from missing both its triangles.
                if weights.cmpge(Vec3::splat(-1e-3)).all() && weights.is_finite() {
                    let height = &mut heights[(y * size.x + x) as usize];
                    *height = height.max(weights.dot(triangle.map(|corner| corner.y).into()));
                }
            }
        }
        Self::from_rows(area, size.into(), heights.into())
    }

    /// Reads an image over `area`, in which black is zero and white is `height`. Its top row has the least z.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), with the cause.
    #[cfg(feature = "import")]
    pub fn load(path: impl AsRef<std::path::Path>, area: Area, height: f32) -> Result<Self> {
        let path = path.as_ref();
        let map = super::image_file::read_image(path, Self::MOST_SIDE).and_then(|image| {
            let image = image.into_luma16();
            let heights = image.iter().map(|value| f32::from(*value) / f32::from(u16::MAX) * height);
            Self::from_rows(area, image.dimensions().into(), heights.collect())
        });
        map.map_err(|error| error.in_file(path))
    }

    /// The ground that its points cover.
    pub fn area(&self) -> Area {
        self.area
    }

    /// Its least and its greatest height.
    pub fn range(&self) -> [f32; 2] {
        self.range
    }

    /// The height at a point.
    pub fn height(&self, point: Vec2) -> f32 {
        self.height_and_slope(point).0
    }

    /// The same, and how fast it rises along x and along z.
    #[inline]
    pub fn height_and_slope(&self, point: Vec2) -> (f32, Vec2) {
        let wanted = (point - self.area.min()) / self.spacing;
        let at = wanted.clamp(Vec2::ZERO, (self.size - 1).as_vec2());
        let cell = at.as_uvec2().min(self.size - 2);
        let share = at - cell.as_vec2();
        let [first, beside, below, last] = self.corners(cell);
        let rise = if share.x > share.y {
            Vec2::new(beside - first, last - beside)
        } else {
            Vec2::new(last - below, below - first)
        };
        (first + rise.dot(share), Vec2::select(wanted.cmpeq(at), rise / self.spacing, Vec2::ZERO))
    }

    /// Of a cell, row by row.
    #[inline]
    fn corners(&self, cell: UVec2) -> [f32; 4] {
        let first = (cell.y * self.size.x + cell.x) as usize;
        let row = self.size.x as usize;
        [first, first + 1, first + row, first + row + 1].map(|index| self.heights[index])
    }

    /// Rectangles over the cells that rise by more than `slope` for each unit.
    pub(super) fn steeper_than(&self, slope: f32) -> Vec<Area> {
        let is_steep = |column, row| {
            let [first, beside, below, last] = self.corners(UVec2::new(column, row));
            let rises = [Vec2::new(beside - first, last - beside), Vec2::new(last - below, below - first)];
            rises.iter().any(|rise| (rise / self.spacing).length() > slope)
        };
        super::wall_map::rectangles(self.size - 1, is_steep, |corner| {
            self.area.min() + corner.as_vec2() * self.spacing
        })
    }

    /// Whether one is a clone of the other, or both grounds are flat.
    pub(crate) fn are_same(first: Option<&Self>, second: Option<&Self>) -> bool {
        first.map(|map| Arc::as_ptr(&map.heights)) == second.map(|map| Arc::as_ptr(&map.heights))
    }

    /// The point of the ground at `point`, and the unit normal there.
    #[inline]
    pub(crate) fn point_and_normal(&self, point: Vec2) -> (Vec3, Vec3) {
        let (height, slope) = self.height_and_slope(point);
        (Vec3::new(point.x, height, point.y), Vec3::new(-slope.x, 1.0, -slope.y).normalize())
    }
}

fn spacing(area: Area, [columns, rows]: [u32; 2]) -> Result<Vec2> {
    ensure!(
        [columns, rows].iter().all(|side| (2..=HeightMap::MOST_SIDE).contains(side)),
        "a height map has 2 to {} points a side, not {columns} by {rows}",
        HeightMap::MOST_SIDE
    );
    ensure!(area.size().min_element() > 1e-3, "a height map needs an area that is not a line");
    Ok(area.size() / UVec2::new(columns - 1, rows - 1).as_vec2())
}

#[cfg(test)]
mod tests {
    use glam::{vec2, vec3};

    use super::*;

    #[test]
    fn a_sampled_ramp_has_the_meshs_heights_and_slope_and_is_level_beyond() {
        let [a, b, c, d] =
            [vec3(0.0, 1.0, 0.0), vec3(8.0, 3.0, 0.0), vec3(0.0, 5.0, 4.0), vec3(8.0, 7.0, 4.0)];
        let under = [a, b.with_y(1.0), c.with_y(1.0)];
        let map = HeightMap::from_triangles(&[[a, b, c], [b, c, d], under], 0.5).unwrap();
        for point in [vec2(0.1, 0.3), vec2(3.3, 2.1), vec2(7.9, 3.8)] {
            let (height, slope) = map.height_and_slope(point);
            assert!((height - (1.0 + point.x / 4.0 + point.y)).abs() < 1e-4, "{height}");
            assert!(slope.abs_diff_eq(vec2(0.25, 1.0), 1e-4), "{slope}");
        }
        assert_eq!(map.height_and_slope(vec2(20.0, 9.0)), (7.0, Vec2::ZERO));
        assert_eq!(map.steeper_than(1.0), [map.area()]);
        assert_eq!(map.steeper_than(1.1), []);
    }
}
