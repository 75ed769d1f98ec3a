//! A particle's random values. They are hashes of its id, so none is stored.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use crate::math::random::hash;
use crate::particles::effect::rules::{EmitterRules, GOLDEN, STREAM_ATTITUDE, STREAM_LIFE};

/// The random numbers of one particle, each named by one of the `STREAM_` constants.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParticleRandom(u32);

impl ParticleRandom {
    #[inline(always)]
    pub fn new(key: u32, id: u32) -> Self {
        Self(hash(hash(id) ^ key))
    }

    #[inline(always)]
    fn bits(self, stream: u32) -> u32 {
        hash(self.0.wrapping_add(stream.wrapping_mul(GOLDEN)))
    }

    /// Uniform in `0..1`.
    #[inline(always)]
    pub fn unit(self, stream: u32) -> f32 {
        (self.bits(stream) >> 8) as f32 / (1 << 24) as f32
    }

    #[inline(always)]
    pub fn within(self, stream: u32, range: Vec2) -> f32 {
        range.x + range.y * self.unit(stream)
    }

    /// In ticks.
    #[inline(always)]
    pub fn life(self, rules: &EmitterRules) -> u32 {
        rules.life(self.bits(STREAM_LIFE))
    }

    /// A direction across +Y.
    #[inline]
    pub fn bearing(self, stream: u32) -> Vec3 {
        let (sin, cos) = (TAU * (self.unit(stream) - 0.5)).sin_cos();
        Vec3::new(cos, 0.0, sin)
    }

    /// Any direction.
    #[inline]
    pub fn direction(self, stream: u32) -> Vec3 {
        tilt(self.bearing(stream), 2.0 * self.unit(stream + 1))
    }

    /// Any rotation, by Shoemake's method.
    pub fn attitude(self) -> Quat {
        let share = self.unit(STREAM_ATTITUDE);
        let a = self.bearing(STREAM_ATTITUDE + 1) * share.sqrt();
        let b = self.bearing(STREAM_ATTITUDE + 2) * (1.0 - share).sqrt();
        Quat::from_xyzw(a.x, a.z, b.x, b.z)
    }
}

/// +Y, tilted towards `bearing` until its height has lost `fall`.
#[inline]
pub(crate) fn tilt(bearing: Vec3, fall: f32) -> Vec3 {
    bearing * (fall * (2.0 - fall)).max(0.0).sqrt() + Vec3::Y * (1.0 - fall)
}
