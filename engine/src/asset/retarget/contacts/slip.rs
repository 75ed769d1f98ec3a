//! How far a sole moves along the ground between two poses. One that rolls or pivots does not slip, since some
//! point of it that touches the ground stands still.

use glam::{Vec3, Vec4};

/// A point of a sole bears less by a factor of e for each such share of a leg that it is above the lowest.
const SOFTNESS: f32 = 0.005;
/// A point touches the ground within this share of a leg from the lowest.
const TOUCHING: f32 = 0.01;
const SEARCH_STEPS: usize = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Slip {
    /// At the centre of the weight on the sole.
    pub centre: Vec3,
    /// At the point on the ground that moves most like the toe's joint.
    pub toe: Vec3,
}

impl Slip {
    /// `before` and `now` are the sole's points, and `toe` is how far the toe's joint has moved.
    pub fn between(before: &[Vec3], now: &[Vec3], toe: Vec3, up: Vec3, leg_length: f32) -> Self {
        let points = before.iter().zip(now).map(|(from, to)| {
            (up.dot(from.midpoint(*to)) / leg_length, (to - from).reject_from_normalized(up))
        });
        let lowest = points.clone().map(|(height, _)| height).fold(f32::INFINITY, f32::min);
        let bearing =
            points.clone().map(|(height, moved)| moved.extend(1.0) * ((lowest - height) / SOFTNESS).exp());
        let sum: Vec4 = bearing.sum();
        let centre = if sum.w > 0.0 { sum.truncate() / sum.w } else { Vec3::ZERO };
        let touching = points.filter(|(height, _)| *height < lowest + TOUCHING).map(|(_, moved)| moved);
        Self { centre, toe: nearest_within(&Vec::from_iter(touching), centre, toe) }
    }
}

/// The point of a convex hull that is nearest to `target`, by Gilbert's iteration from `start`.
fn nearest_within(corners: &[Vec3], start: Vec3, target: Vec3) -> Vec3 {
    (0..SEARCH_STEPS).fold(start, |point, _| {
        let wanted = target - point;
        let farthest = corners.iter().max_by(|a, b| a.dot(wanted).total_cmp(&b.dot(wanted)));
        let way = farthest.map_or(Vec3::ZERO, |corner| corner - point);
        point + way * (wanted.dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    })
}
