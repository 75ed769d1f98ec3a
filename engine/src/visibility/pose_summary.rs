//! What stands for a pose when it is too small on screen for triangles: two halves, one on each side of its middle.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::far_triangles::FarTriangle;
use crate::character::Bounds;
use crate::math::color::pack_color;

/// The side of the grid on which a silhouette's area is measured.
const GRID: usize = 32;

/// How often the covariance is squared to leave only its longest axis.
const SQUARINGS: usize = 6;

pub(crate) const SUMMARY_ENTRIES: usize = size_of::<PoseSummary>() / size_of::<Vec4>();

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PoseSummary {
    /// Between the centres of the two halves.
    middle: Vec3,
    /// The share of the surface that is in the first.
    share: f32,
    /// From the middle to the centre of the first.
    spine: Vec3,
    /// Half the side of a square that spreads as far from the spine as the surface does.
    girth: f32,
    /// Of the silhouette, along each axis.
    areas: Vec3,
    padding: f32,
    /// For each half, the mean colour that takes no tint and the mean colour that does.
    colors: [[[u8; 4]; 2]; 2],
}

/// A third of a triangle. The middles of the three edges have the triangle's own mean and covariance.
struct Patch {
    place: Vec3,
    area: f32,
    /// With its share of the tint.
    color: Vec4,
}

impl PoseSummary {
    pub fn new(positions: &[Vec3], triangles: &[FarTriangle]) -> Self {
        let patches = Vec::from_iter(triangles.iter().flat_map(|triangle| patches_of(triangle, positions)));
        let whole = Part::of(patches.iter());
        let moment = |patch: &Patch| {
            let offset = patch.place - whole.center;
            Mat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)
                * (patch.area / whole.area)
        };
        let covariance: Mat3 = patches.iter().map(moment).sum();
        let axis = longest_axis(covariance);
        let halves = [true, false].map(|side| {
            Part::of(patches.iter().filter(|patch| ((patch.place - whole.center).dot(axis) >= 0.0) == side))
        });
        // An even spread of half the width `w` has the variance `w * w / 3`.
        let variance_across = (trace(covariance) - axis.dot(covariance * axis)).max(0.0) / 2.0;
        Self {
            middle: halves[0].center.midpoint(halves[1].center),
            share: halves[0].area / (halves[0].area + halves[1].area),
            spine: (halves[0].center - halves[1].center) / 2.0,
            girth: (3.0 * variance_across).sqrt(),
            areas: silhouette_areas(positions, triangles),
            padding: 0.0,
            colors: halves.map(|half| half.colors.map(|color| pack_color(color.extend(0.0)))),
        }
    }

    pub fn entries(self) -> [Vec4; SUMMARY_ENTRIES] {
        bytemuck::cast(self)
    }
}

fn patches_of(triangle: &FarTriangle, positions: &[Vec3]) -> [Patch; 3] {
    let [a, b, c] = triangle.points(positions);
    let area = (b - a).cross(c - a).length() / 6.0 * triangle.opacity();
    let packed = Vec4::from(triangle.color.map(f32::from)) / 255.0;
    let color = packed * packed.with_w(1.0);
    [a.midpoint(b), b.midpoint(c), c.midpoint(a)].map(|place| Patch { place, area, color })
}

/// The means over some patches.
struct Part {
    area: f32,
    center: Vec3,
    colors: [Vec3; 2],
}

impl Part {
    fn of<'a>(patches: impl Iterator<Item = &'a Patch>) -> Self {
        let mut area = f32::MIN_POSITIVE;
        let [mut center, mut plain, mut tinted] = [Vec3::ZERO; 3];
        for patch in patches {
            area += patch.area;
            center += patch.place * patch.area;
            plain += patch.color.truncate() * (patch.area * (1.0 - patch.color.w));
            tinted += patch.color.truncate() * (patch.area * patch.color.w);
        }
        Self { area, center: center / area, colors: [plain / area, tinted / area] }
    }
}

fn trace(matrix: Mat3) -> f32 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

fn longest_axis(covariance: Mat3) -> Vec3 {
    let power = (0..SQUARINGS).fold(covariance, |power, _| {
        let scaled = power / trace(power).max(f32::MIN_POSITIVE);
        scaled * scaled
    });
    let columns = [power.x_axis, power.y_axis, power.z_axis].into_iter();
    columns
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        .unwrap_or(Vec3::Y)
        .normalize_or(Vec3::Y)
}

fn silhouette_areas(positions: &[Vec3], triangles: &[FarTriangle]) -> Vec3 {
    let bounds =
        Bounds::around(positions.iter().copied()).unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ZERO });
    let size = bounds.size().max(Vec3::splat(f32::MIN_POSITIVE));
    let areas = [[1, 2], [2, 0], [0, 1]].map(|[across, down]| {
        let on_grid = |position: &Vec3| {
            let share = (*position - bounds.min) / size;
            Vec2::new(share[across], share[down]) * GRID as f32
        };
        covered_share(&Vec::from_iter(positions.iter().map(on_grid)), triangles) * size[across] * size[down]
    });
    areas.into()
}

/// The share of the grid that triangles between these points cover.
fn covered_share(points: &[Vec2], triangles: &[FarTriangle]) -> f32 {
    let mut cells = [[0.0_f32; GRID]; GRID];
    for triangle in triangles {
        let [a, b, c] = triangle.points(points);
        let [left, top] = a.min(b).min(c).to_array().map(|at| at as usize);
        let [right, bottom] = a.max(b).max(c).to_array().map(|at| (at as usize).min(GRID - 1));
        for (x, y) in (top..=bottom).flat_map(|y| (left..=right).map(move |x| (x, y))) {
            let at = Vec2::new(x as f32, y as f32) + 0.5;
            let sides =
                Vec3::new((b - a).perp_dot(at - a), (c - b).perp_dot(at - b), (a - c).perp_dot(at - c));
            if sides != Vec3::ZERO && (sides.min_element() >= 0.0 || sides.max_element() <= 0.0) {
                let cell = &mut cells[y][x];
                *cell = cell.max(triangle.opacity());
            }
        }
    }
    cells.as_flattened().iter().sum::<f32>() / (GRID * GRID) as f32
}
