//! A way for many agents to share.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::Result;
use crate::base::error::ensure;
use crate::base::shared_table::Entry;
use crate::curves::Ends;

/// A corridor along straight stretches. Agents keep to wherever across it they are, so a stream stays
/// wide, and come back when they are pushed out of it. Clones share the data.
#[derive(Clone, Debug)]
pub struct Route(pub(crate) Arc<[Entry]>);

impl Route {
    const MOST_POINTS: usize = 1 << 16;

    /// Through `points`, whose heights do not count. A point that repeats the one before is dropped.
    ///
    /// # Errors
    /// If a point or the width is not finite, the width is negative, or there are not 2 to 65,536 points.
    pub fn new(points: &[Vec3], width: f32, ends: Ends) -> Result<Self> {
        ensure!((0.0..f32::INFINITY).contains(&width), "a route cannot have the width {width}");
        ensure!(
            points.len() <= Self::MOST_POINTS,
            "a route has at most {} points, not {}",
            Self::MOST_POINTS,
            points.len()
        );
        for (index, point) in points.iter().enumerate() {
            ensure!(point.length_squared().is_finite(), "point {index} of a route is {point}");
        }
        let closed = ends == Ends::Closed;
        let mut points: Vec<Vec2> =
            points.iter().chain(points.first().filter(|_| closed)).map(|point| point.xz()).collect();
        points.dedup_by(|a, b| !a.distance_squared(*b).is_normal());
        ensure!(points.len() >= 2, "a route needs two points that differ in x or z");
        let head = [(points.len() - 1) as f32, width / 2.0, closed.into(), 0.0];
        let stretches = points.windows(2).map(|pair| [pair[0].x, pair[0].y, pair[1].x, pair[1].y]);
        Ok(Self([head].into_iter().chain(stretches).collect()))
    }
}
