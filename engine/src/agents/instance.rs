//! An agent's place and look, in 32 bytes.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use crate::character::variety::MOST_VARIANTS;
use crate::math::color::pack_color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Instance {
    pub position: [f32; 3],
    /// Zero for an agent that is hidden or gone. If its character has choices, the lowest bits are its variant's index.
    pub scale: f32,
    /// A unit quaternion, as fractions of `i16::MAX`.
    pub rotation: [i16; 4],
    /// The square roots of its colour, then the share of its pixels that are left out.
    pub tint: [u8; 4],
    /// In a crowd's own list, how many agents have had this slot. In a list to draw, the
    /// agent's first skinning matrix or first block of skinned vertices.
    pub base: u32,
}

impl Instance {
    #[inline]
    pub fn new(position: Vec3, rotation: Quat, scale: f32, tint: Vec3, opacity: f32, base: u32) -> Self {
        Self {
            position: position.into(),
            scale,
            rotation: Self::pack_rotation(rotation),
            tint: Self::pack_tint(tint, opacity),
            base,
        }
    }

    /// A scale with the index of a variant in its lowest bits, which changes it by at most one part in 2,048.
    #[inline]
    pub fn pack_scale(scale: f32, variant: Option<u16>) -> f32 {
        let Some(index) = variant.filter(|_| scale > 0.0) else { return scale };
        f32::from_bits(scale.to_bits() & !(MOST_VARIANTS as u32 - 1) | u32::from(index))
    }

    #[inline]
    pub fn pack_rotation(rotation: Quat) -> [i16; 4] {
        let scaled = Vec4::from(rotation) * f32::from(i16::MAX);
        (scaled + Vec4::splat(0.5).copysign(scaled)).to_array().map(|part| part as i16)
    }

    #[inline]
    pub fn pack_tint(tint: Vec3, opacity: f32) -> [u8; 4] {
        pack_color(tint.extend(1.0 - opacity))
    }

    /// Whether it shows, but not as a solid.
    #[inline]
    pub fn is_faded(&self) -> bool {
        self.tint[3] > 0 && self.scale > 0.0
    }
}
