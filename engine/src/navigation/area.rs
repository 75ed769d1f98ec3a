//! A rectangle on the ground.

use glam::Vec2;

use crate::Result;
use crate::base::error::ensure;

/// Farther from the origin, a float no longer tells the nodes of a grid apart.
pub(super) const FARTHEST: f32 = 1e9;

/// A rectangle along x and z. It may be a line or a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    min: Vec2,
    max: Vec2,
}

impl Area {
    /// Between any two opposite corners.
    ///
    /// # Errors
    /// If a coordinate is not within a billion of zero.
    pub fn new(corner: Vec2, opposite: Vec2) -> Result<Self> {
        check_point(corner).and(check_point(opposite))?;
        Ok(Self::between(corner, opposite))
    }

    pub(crate) fn between(corner: Vec2, opposite: Vec2) -> Self {
        Self { min: corner.min(opposite), max: corner.max(opposite) }
    }

    /// The corner with the least x and z.
    pub fn min(self) -> Vec2 {
        self.min
    }

    /// The opposite corner.
    pub fn max(self) -> Vec2 {
        self.max
    }

    /// Its sides.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    pub fn center(self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    /// Zero for a point in it.
    pub fn distance(self, point: Vec2) -> f32 {
        point.distance(point.clamp(self.min, self.max))
    }

    /// Whether all of `other` is in it.
    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The smallest area around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The same with a margin on every side. A negative margin shrinks it, at most to its middle.
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        let margin = Vec2::splat(margin).max(self.size() / -2.0);
        Self::between(self.min - margin, self.max + margin)
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}

pub(super) fn check_point(point: Vec2) -> Result<()> {
    ensure!(
        point.abs().cmple(Vec2::splat(FARTHEST)).all(),
        "the point {point} is not within a billion of zero"
    );
    Ok(())
}
