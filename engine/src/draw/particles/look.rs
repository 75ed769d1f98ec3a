//! A look, baked for the shaders.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::atlas::{Atlas, RowSums};
use crate::particles::effect::check::MOST_COLORS;
use crate::particles::{Blend, Draw, Look};

/// Samples of each curve.
const RAMP: usize = 128;
/// In pixels. A wider sprite would show its texture.
const WIDEST_SPECK: f32 = 2.5;
const STYLE_ALPHA: u32 = 1 << 10;
const STYLE_RIBBON: u32 = 1 << 11;
const STYLE_LIT: u32 = 1 << 12;

/// Documented field by field in `look.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Paint {
    ramp: [Vec4; RAMP],
    scales: [f32; RAMP],
    palette: [Vec4; MOST_COLORS],
    speck_sums: RowSums,
    colors: u32,
    style: u32,
    frames: f32,
    frame_rate: f32,
    stretch: f32,
    softness: f32,
    face_velocity: u32,
    widest_speck: f32,
}

impl Paint {
    pub fn new(look: &Look, atlas: &Atlas, specks: bool) -> Self {
        let lives: [f32; RAMP] = std::array::from_fn(|index| index as f32 / (RAMP - 1) as f32);
        let mut paint = Self {
            ramp: lives.map(|life| look.color.at(life).extend(look.opacity.at(life))),
            scales: lives.map(|life| look.scale.at(life)),
            palette: std::array::from_fn(|index| {
                look.palette.get(index).map_or(Vec4::ONE, |color| color.extend(1.0))
            }),
            colors: look.palette.len() as u32,
            face_velocity: matches!(&look.draw, Draw::Mesh(model) if model.face_velocity).into(),
            ..Self::zeroed()
        };
        if let Draw::Sprites(sprite) | Draw::Ribbon(sprite) = &look.draw {
            let [columns, rows] = sprite.sheet;
            let alpha = if sprite.blend == Blend::Alpha { STYLE_ALPHA } else { 0 };
            let ribbon = if matches!(look.draw, Draw::Ribbon(_)) { STYLE_RIBBON } else { 0 };
            let lit = if sprite.lit { STYLE_LIT } else { 0 };
            paint.style = (columns - 1)
                | (rows - 1) << 5
                | alpha
                | ribbon
                | lit
                | atlas.index_of(&sprite.texture) << 13;
            paint.frames = (columns * rows) as f32;
            paint.frame_rate = sprite.frame_rate.unwrap_or(-1.0);
            paint.stretch = sprite.stretch;
            paint.softness = sprite.softness;
            if specks {
                paint.speck_sums = atlas.row_sums_of(&sprite.texture);
                paint.widest_speck = WIDEST_SPECK;
            }
        }
        paint
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::{PARTICLE_GATHER, PARTICLE_GLOW, PARTICLE_POINTS};

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant, wgsl_struct};
    use crate::gpu::particles::pool::DRAWN_BYTES;

    #[test]
    fn layouts_match_the_shaders() {
        assert_layout!(
            PARTICLE_GATHER,
            Paint {
                ramp,
                scales,
                palette,
                speck_sums,
                colors,
                style,
                frames,
                frame_rate,
                stretch,
                softness,
                face_velocity,
                widest_speck
            }
        );
        let constants = ["RAMP", "STYLE_ALPHA", "STYLE_RIBBON", "STYLE_LIT"]
            .map(|name| wgsl_constant(PARTICLE_GATHER, name));
        assert_eq!(constants, [RAMP as u32, STYLE_ALPHA, STYLE_RIBBON, STYLE_LIT]);
        assert_eq!(
            ["Quad", "Piece"].map(|name| wgsl_struct(PARTICLE_GATHER, name).0 as u64),
            [DRAWN_BYTES; 2]
        );
        assert_eq!(wgsl_constant(PARTICLE_POINTS, "GLOW_UNIT"), wgsl_constant(PARTICLE_GLOW, "GLOW_UNIT"));
    }
}
