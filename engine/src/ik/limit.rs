//! How far a joint of a chain may turn.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use crate::Result;
use crate::base::error::ensure;

/// How far a joint may turn from its rest rotation. Angles are in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Limit {
    /// Any way.
    #[default]
    Free,
    /// About any axis, by at most this angle.
    Ball(f32),
    /// About one axis only.
    Hinge {
        /// In the joint's own frame.
        axis: Vec3,
        /// From -π.
        min: f32,
        /// Up to π.
        max: f32,
    },
}

impl Limit {
    /// The same with a unit axis.
    pub(super) fn checked(self) -> Result<Self> {
        let valid = match self {
            Self::Free => true,
            Self::Ball(angle) => (0.0..=PI).contains(&angle),
            Self::Hinge { axis, min, max } => {
                axis.length_squared().is_normal() && -PI <= min && min <= max && max <= PI
            }
        };
        ensure!(valid, "a joint cannot have the limit {self:?}");
        Ok(match self {
            Self::Hinge { axis, min, max } => Self::Hinge { axis: axis.normalize(), min, max },
            other => other,
        })
    }

    /// The allowed rotation that is nearest to `rotation`.
    pub(super) fn clamp(self, rotation: Quat) -> Quat {
        let rotation = if rotation.w < 0.0 { -rotation } else { rotation }.normalize();
        match self {
            Self::Ball(angle) if 2.0 * rotation.xyz().length().atan2(rotation.w) > angle => {
                Quat::from_scaled_axis(rotation.xyz().normalize_or_zero() * angle)
            }
            Self::Free | Self::Ball(_) => rotation,
            Self::Hinge { axis, min, max } => {
                let angle = 2.0 * rotation.xyz().dot(axis).atan2(rotation.w);
                let middle = min.midpoint(max);
                let nearest = angle + TAU * ((middle - angle) / TAU).round();
                Quat::from_axis_angle(axis, nearest.clamp(min, max))
            }
        }
    }

    /// The part of a small turn, as a scaled axis in the joint's frame, that this kind of joint can make.
    pub(super) fn allowed(self, turn: Vec3) -> Vec3 {
        match self {
            Self::Hinge { axis, .. } => turn.project_onto_normalized(axis),
            Self::Free | Self::Ball(_) => turn,
        }
    }
}
