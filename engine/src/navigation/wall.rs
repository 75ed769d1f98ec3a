//! One wall, and the distance to it.

use glam::Vec2;

use super::Area;
use super::area::{FARTHEST, check_point};
use crate::Result;
use crate::base::error::ensure;

/// A solid on the ground, which no agent passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wall {
    pub(crate) center: Vec2,
    /// The unit vector along its first side.
    pub(crate) axis: Vec2,
    /// Of a rectangle. The wall is all that is within `rounding` of that.
    pub(crate) half_size: Vec2,
    pub(crate) rounding: f32,
}

impl Wall {
    /// A solid rectangle.
    pub fn rectangle(area: Area) -> Self {
        Self { center: area.center(), axis: Vec2::X, half_size: area.size() / 2.0, rounding: 0.0 }
    }

    /// All that is within `radius` of a line. With equal ends it is a pillar.
    ///
    /// # Errors
    /// If the radius is negative, or a number is not within a billion of zero.
    pub fn segment(from: Vec2, to: Vec2, radius: f32) -> Result<Self> {
        check_point(from).and(check_point(to))?;
        ensure!((0.0..=FARTHEST).contains(&radius), "a wall cannot have the radius {radius}");
        Ok(Self {
            center: (from + to) / 2.0,
            axis: (to - from).normalize_or(Vec2::X),
            half_size: Vec2::new(from.distance(to) / 2.0, 0.0),
            rounding: radius,
        })
    }

    /// From its surface to a point. It is negative inside.
    #[inline]
    pub fn distance(&self, point: Vec2) -> f32 {
        let offset = point - self.center;
        let beyond = Vec2::new(self.axis.dot(offset), self.axis.perp_dot(offset)).abs() - self.half_size;
        beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - self.rounding
    }

    /// The smallest area around it.
    pub fn bounds(&self) -> Area {
        let reach =
            self.axis.abs() * self.half_size.x + self.axis.perp().abs() * self.half_size.y + self.rounding;
        Area::between(self.center - reach, self.center + reach)
    }

    /// The same, at least `thickness` across in every direction.
    pub(super) fn thickened(self, thickness: f32) -> Self {
        if self.rounding > 0.0 {
            return Self { rounding: self.rounding.max(thickness / 2.0), ..self };
        }
        Self { half_size: self.half_size.max(Vec2::splat(thickness / 2.0)), ..self }
    }

    /// Equal walls have equal keys.
    pub(super) fn key(&self) -> [u32; 7] {
        let Self { center, axis, half_size, rounding } = *self;
        [center.x, center.y, axis.x, axis.y, half_size.x, half_size.y, rounding].map(f32::to_bits)
    }
}
