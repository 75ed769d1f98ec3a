//! Sprites' pictures as premultiplied linear colour, at any resolution.

use glam::{Vec2, Vec3, Vec4};

use crate::asset::RawImage;
use crate::math::color::srgb_to_linear;
use crate::math::random::unit;
use crate::particles::Texture;

/// The side that loses nothing of the picture.
pub(super) fn natural_side(texture: &Texture) -> u32 {
    match texture {
        Texture::Glow | Texture::Disc => 64,
        Texture::Smoke => 256,
        Texture::Image(image) => image.width.max(image.height),
    }
}

/// The texel at `uv` of a square with `side` of them.
pub(super) fn texel(texture: &Texture, uv: Vec2, side: u32) -> Vec4 {
    let radius = (uv * 2.0 - 1.0).length();
    match texture {
        Texture::Glow => Vec4::splat((1.0 - radius * radius).max(0.0).powi(3)),
        Texture::Disc => Vec4::splat(((1.0 - radius) * 16.0).clamp(0.0, 1.0)),
        Texture::Smoke => smoke(uv),
        Texture::Image(image) => {
            let taps = natural_side(texture).div_ceil(side);
            let offset = |tap: u32| ((tap as f32 + 0.5) / taps as f32 - 0.5) / side as f32;
            let samples = (0..taps * taps)
                .map(|tap| sample(image, uv + Vec2::new(offset(tap % taps), offset(tap / taps))));
            samples.sum::<Vec4>() / (taps * taps) as f32
        }
    }
}

fn sample(image: &RawImage, uv: Vec2) -> Vec4 {
    let size = Vec2::new(image.width as f32, image.height as f32);
    let at = (uv * size - 0.5).clamp(Vec2::ZERO, size - 1.0);
    let pixel = |right: u32, down: u32| {
        let x = (at.x as u32 + right).min(image.width - 1);
        let y = (at.y as u32 + down).min(image.height - 1);
        let color = srgb_to_linear(image.pixels[y as usize * image.width as usize + x as usize]);
        (color.truncate() * color.w).extend(color.w)
    };
    let row = |down: u32| pixel(0, down).lerp(pixel(1, down), at.x.fract());
    row(0).lerp(row(1), at.y.fract())
}

/// Sixteen slices through lumpy noise, in which a puff frays as it ages.
fn smoke(uv: Vec2) -> Vec4 {
    let cell = (uv * 4.0).floor();
    let at = (uv * 4.0 - cell) * 2.0 - 1.0;
    let age = (cell.y * 4.0 + cell.x) / 15.0;
    let lumps = |at: Vec2| {
        let place = (at * (2.2 - 0.5 * age) + 8.0).extend(age * 1.2);
        (0..4).map(|octave| noise(place * (1 << octave) as f32, octave) / (2 << octave) as f32).sum::<f32>()
    };
    let body = 1.0 - at.length_squared();
    let density = ((lumps(at) * 2.4 - 1.25 - 0.25 * age + body).max(0.0) * body.max(0.0)).min(1.0);
    let light = (0.8 + 2.0 * (lumps(at) - lumps(at - Vec2::splat(0.1)))).clamp(0.45, 1.0);
    Vec3::splat(light * density).extend(density)
}

/// Value noise from 0 to 1, at a place with no negative part.
fn noise(at: Vec3, key: u32) -> f32 {
    let cell = at.floor();
    let t = at.fract_gl();
    let blend = t * t * (3.0 - 2.0 * t);
    let corner = |index: u32| {
        let side = Vec3::new((index & 1) as f32, (index >> 1 & 1) as f32, (index >> 2) as f32);
        let weight = (side * blend + (1.0 - side) * (1.0 - blend)).element_product();
        weight * unit(key, (cell + side).dot(Vec3::new(1.0, 256.0, 65_536.0)) as u32)
    };
    (0..8).map(corner).sum()
}
