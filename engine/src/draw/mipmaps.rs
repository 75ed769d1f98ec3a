//! The mip levels of a material's image.

use glam::Vec4;

use crate::character::surface::Image;
use crate::math::color::{linear_to_srgb, srgb_to_linear};

/// What an image holds, which decides how its texels are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Content {
    /// Linear values, such as normals.
    Data,
    Color,
    /// Colours that count by their opacity.
    Blended,
    /// A cut-out, which keeps the texels of at least this opacity. In its smaller levels, opacity is the share of those
    /// texels and colour is their mean. A mean opacity would fall below the cut-off, and thin parts vanish.
    CutOut(u16),
}

/// All levels, one after the other.
pub(super) fn all_levels(image: &Image, content: Content) -> Vec<[u8; 4]> {
    let mut texels = image.texels.clone();
    let mut start = 0;
    let mut width = image.width as usize;
    let mut height = image.height as usize;
    while width.max(height) > 1 {
        let texel = |x: usize, y: usize| {
            let texel = texels[start + y.min(height - 1) * width + x.min(width - 1)];
            match content {
                Content::Data => Vec4::from(texel.map(f32::from)),
                Content::CutOut(least) if start == 0 => {
                    srgb_to_linear(texel).with_w(f32::from(u16::from(texel[3]) >= least))
                }
                _ => srgb_to_linear(texel),
            }
        };
        let half_width = (width / 2).max(1);
        let half_height = (height / 2).max(1);
        let blocks = (0..half_height).flat_map(|y| (0..half_width).map(move |x| (2 * x, 2 * y)));
        let half = Vec::from_iter(blocks.map(|(x, y)| {
            let block = [texel(x, y), texel(x + 1, y), texel(x, y + 1), texel(x + 1, y + 1)];
            match content {
                Content::Data => mean(block, false).round().to_array().map(|value| value as u8),
                _ => linear_to_srgb(mean(block, content != Content::Color)),
            }
        }));
        start = texels.len();
        width = half_width;
        height = half_height;
        texels.extend(half);
    }
    texels
}

/// Texels are averaged as light, or distant agents would darken.
fn mean(block: [Vec4; 4], by_opacity: bool) -> Vec4 {
    let plain = block.iter().sum::<Vec4>() / 4.0;
    if !by_opacity || plain.w == 0.0 {
        return plain;
    }
    (block.iter().map(|texel| texel * texel.w).sum::<Vec4>() / (4.0 * plain.w)).with_w(plain.w)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_to_half_the_light_unless_the_black_is_cut_away() {
        let image = Image { width: 2, height: 1, texels: vec![[0, 0, 0, 20], [255, 255, 255, 140]] };
        assert_eq!(all_levels(&image, Content::Color)[2], [188, 188, 188, 80]);
        assert_eq!(all_levels(&image, Content::Data)[2], [128, 128, 128, 80]);
        assert_eq!(all_levels(&image, Content::CutOut(128))[2], [255, 255, 255, 128]);
    }
}
