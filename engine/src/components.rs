//! An entity's place and colour: the plain components that many systems write.

use glam::{Affine3A, Quat, Vec3};

use crate::Result;
use crate::base::error::ensure;

/// Where an entity is in the world, or against its [`Parent`](crate::kinematics::Parent). An entity without one is at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Applied last.
    pub position: Vec3,
    /// Must be unit.
    pub rotation: Quat,
    /// Applied first. Not negative; zero hides an agent.
    pub scale: f32,
}

impl Transform {
    /// At the origin, neither rotated nor scaled.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// At `position`, neither rotated nor scaled.
    pub const fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: 1.0 }
    }

    /// Where it takes a point.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (point * self.scale)
    }

    /// The transform that undoes it, unless its scale is zero.
    #[inline]
    pub fn inverse(&self) -> Option<Self> {
        let rotation = self.rotation.conjugate();
        let scale = self.scale.recip();
        scale.is_finite().then(|| Self { position: rotation * (self.position * -scale), rotation, scale })
    }

    /// As a matrix.
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.position)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.is_valid(),
            "a transform must be finite, with a unit rotation and no negative scale, but is {self:?}"
        );
        Ok(())
    }

    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        self.position.is_finite()
            && (self.rotation.length_squared() - 1.0).abs() < 0.01
            && (0.0..f32::INFINITY).contains(&self.scale)
    }
}

/// Applies the right one first: `parent * child`.
impl std::ops::Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        let rotation = (self.rotation * child.rotation).normalize();
        Self { position: self.transform_point(child.position), rotation, scale: self.scale * child.scale }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A linear colour, each part from 0 to 1, that multiplies an agent's
/// [tintable](crate::asset::RawMaterial::tint) surfaces. An agent without one keeps its own colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tint(pub Vec3);

impl Tint {
    #[inline]
    pub(crate) fn check(self) -> Result<()> {
        ensure!(self.0.is_finite(), "a tint must be finite, but is {}", self.0);
        Ok(())
    }
}

/// How solid an agent is drawn, from 0 (not at all) to 1, which is the same as having none. It and its
/// shadow leave out a share of their pixels, so nothing needs sorting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opacity(pub f32);

impl Opacity {
    #[inline]
    pub(crate) fn check(self) -> Result<()> {
        ensure!(self.0.is_finite(), "an opacity must be finite, but is {}", self.0);
        Ok(())
    }
}
