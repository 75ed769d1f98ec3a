//! The mip levels of a base-colour image.

use glam::Vec4;

use crate::character::mesh::Image;
use crate::math::color::{linear_to_srgb, srgb_to_linear};

/// All levels, one after the other.
///
/// A cut-out keeps the texels of at least `least_opacity`. In its smaller levels, opacity is the share of
/// those texels and colour is their mean. A mean opacity would fall below the cut-off, and thin parts vanish.
pub(super) fn all_levels(image: &Image, least_opacity: Option<u16>) -> Vec<[u8; 4]> {
    let mut texels = image.texels.clone();
    let mut start = 0;
    let mut width = image.width as usize;
    let mut height = image.height as usize;
    while width.max(height) > 1 {
        let texel = |x: usize, y: usize| {
            let texel = texels[start + y.min(height - 1) * width + x.min(width - 1)];
            match least_opacity {
                Some(least) if start == 0 => {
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
            linear_to_srgb(mean(block, least_opacity.is_some()))
        }));
        start = texels.len();
        width = half_width;
        height = half_height;
        texels.extend(half);
    }
    texels
}

/// Texels are averaged as light, or distant agents would darken.
fn mean(block: [Vec4; 4], cut_out: bool) -> Vec4 {
    let plain = block.iter().sum::<Vec4>() / 4.0;
    if !cut_out || plain.w == 0.0 {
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
        assert_eq!(all_levels(&image, None)[2], [188, 188, 188, 80]);
        assert_eq!(all_levels(&image, Some(128))[2], [255, 255, 255, 128]);
    }
}
