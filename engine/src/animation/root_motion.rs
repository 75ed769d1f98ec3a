//! The travel that a step's clips add up to.

use glam::{DQuat, DVec3, DVec4, Quat, Vec3};

use super::span::Span;
use crate::curves::Repeat;
use crate::{ClipInfo, Layer, LayerMode, Mask, RootKey, Transform};

/// Moves its entity by the [extracted travel](crate::asset::RawCharacter::extract_root_motion) of the clips
/// that the controller beside it plays. Masked and added layers do not count.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RootMotion {
    /// Whether the entity's [`Transform`] is moved. Turn it off to hand the travel to physics instead.
    pub apply: bool,
    /// Of the blended layers and of the covering ones: their weights, and their weighted moves and yaws.
    sums: [(f64, DVec4); 2],
}

impl Default for RootMotion {
    fn default() -> Self {
        Self { apply: true, sums: Default::default() }
    }
}

impl RootMotion {
    /// The last step's move, in the model's space as it was before the step.
    pub fn translation(&self) -> Vec3 {
        self.total().truncate().as_vec3()
    }

    /// The last step's turn about the model's y, in radians.
    pub fn yaw(&self) -> f32 {
        self.total().w as f32
    }

    fn total(&self) -> DVec4 {
        let [(blended, blend), (covered, cover)] = self.sums;
        blend * ((1.0 - covered).max(0.0) / blended.max(f64::MIN_POSITIVE)) + cover / covered.max(1.0)
    }

    pub(crate) fn clear(&mut self) {
        self.sums = Default::default();
    }

    pub(crate) fn carry(&self, transform: &mut Transform) {
        transform.position = transform.transform_point(self.translation());
        transform.rotation = (transform.rotation * Quat::from_rotation_y(self.yaw())).normalize();
    }

    pub(super) fn hear(&mut self, clip: &ClipInfo, layer: &Layer, span: &Span) {
        if layer.mask != Mask::ALL || layer.mode == LayerMode::Add {
            return;
        }
        let at = |phase: f64| RootPose::at(&clip.root, phase * f64::from(clip.duration));
        let between = |from: f64, to: f64| at(from).inverse().then(at(to));
        let travel = match span.repeat {
            Repeat::Once => between(span.from, span.to),
            Repeat::PingPong => {
                let fold = |phase: f64| 1.0 - (1.0 - phase.rem_euclid(2.0)).abs();
                between(fold(span.from), fold(span.to))
            }
            Repeat::Loop => {
                let first = span.from.floor();
                let last = span.to.floor();
                let laps = between(0.0, 1.0).times((last - first) as i64);
                between(span.from - first, 0.0).then(laps).then(between(0.0, span.to - last))
            }
        };
        let (weight, sum) = &mut self.sums[usize::from(layer.mode == LayerMode::Cover)];
        *weight += f64::from(layer.weight);
        *sum += travel.position.extend(travel.yaw) * f64::from(layer.weight);
    }
}

/// A turn about y, then a move.
#[derive(Clone, Copy, Default)]
struct RootPose {
    position: DVec3,
    yaw: f64,
}

impl RootPose {
    fn at(keys: &[RootKey], time: f64) -> Self {
        let Some(last) = keys.len().checked_sub(1) else { return Self::default() };
        let next = keys.partition_point(|key| f64::from(key.time) <= time);
        let from = keys[next.saturating_sub(1)];
        let to = keys[next.min(last)];
        let span = f64::from(to.time) - f64::from(from.time);
        let share = if span > 0.0 { (time - f64::from(from.time)) / span } else { 0.0 };
        Self {
            position: from.position.as_dvec3().lerp(to.position.as_dvec3(), share),
            yaw: f64::from(from.yaw) * (1.0 - share) + f64::from(to.yaw) * share,
        }
    }

    /// Goes on from here by `next`.
    fn then(self, next: Self) -> Self {
        Self {
            position: self.position + DQuat::from_rotation_y(self.yaw) * next.position,
            yaw: self.yaw + next.yaw,
        }
    }

    fn inverse(self) -> Self {
        Self { position: DQuat::from_rotation_y(-self.yaw) * -self.position, yaw: -self.yaw }
    }

    /// By squaring, so that a step of any length is quick.
    fn times(self, count: i64) -> Self {
        let mut total = Self::default();
        let mut power = if count < 0 { self.inverse() } else { self };
        let mut count = count.unsigned_abs();
        while count > 0 {
            total = if count % 2 == 1 { total.then(power) } else { total };
            power = power.then(power);
            count /= 2;
        }
        total
    }
}
