//! Conversions between sRGB bytes and linear light.

use std::sync::LazyLock;

use glam::Vec4;

/// The linear value of each sRGB byte.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let value = byte as f32 / 255.0;
        if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    })
});

/// Opacity is linear in both forms.
pub(crate) fn srgb_to_linear([r, g, b, a]: [u8; 4]) -> Vec4 {
    Vec4::new(LINEAR[usize::from(r)], LINEAR[usize::from(g)], LINEAR[usize::from(b)], f32::from(a) / 255.0)
}

/// The bytes whose linear values are nearest.
pub(crate) fn linear_to_srgb(color: Vec4) -> [u8; 4] {
    let byte = |value: f32| {
        let above = LINEAR.partition_point(|linear| *linear < value).clamp(1, 255);
        (above - usize::from(value - LINEAR[above - 1] < LINEAR[above] - value)) as u8
    };
    [byte(color.x), byte(color.y), byte(color.z), (color.w * 255.0).round() as u8]
}

/// Four bytes: the square roots of the colour, which a shader undoes with one product, and `w` as it is.
#[inline]
pub(crate) fn pack_color(color: Vec4) -> [u8; 4] {
    (color.map(f32::sqrt).with_w(color.w) * 255.0 + 0.5).to_array().map(|value| value as u8)
}
