//! Squash and stretch that keep the volume.

use glam::{Mat3, Vec3};

/// Flatter than this, the width would be out of all proportion.
const FLATTEST: f32 = 1e-4;

/// The scale that makes a body `factor` times as tall, and as much thinner as keeps its volume. Less
/// than one squashes it, down to 1e-4. It suits a joint's scale or a scale track.
///
/// ```
/// use throng::{curves::stretch_scale, glam::Vec3};
///
/// assert_eq!(stretch_scale(4.0), Vec3::new(0.5, 4.0, 0.5));
/// ```
pub fn stretch_scale(factor: f32) -> Vec3 {
    let factor = factor.max(FLATTEST);
    Vec3::splat(factor.sqrt().recip()).with_y(factor)
}

/// As [`stretch_scale`], along any direction, such as a velocity. Along none, it changes nothing.
///
/// ```
/// use throng::{curves::stretch_along, glam::Vec3};
///
/// let velocity = Vec3::new(3.0, -4.0, 0.0);
/// let stretch = stretch_along(velocity, 1.0 + 0.1 * velocity.length());
/// assert!((stretch * velocity).abs_diff_eq(velocity * 1.5, 1e-5));
/// assert!((stretch.determinant() - 1.0).abs() < 1e-6);
/// ```
pub fn stretch_along(direction: Vec3, factor: f32) -> Mat3 {
    let Some(axis) = direction.try_normalize() else { return Mat3::IDENTITY };
    let Vec3 { x: across, y: along, .. } = stretch_scale(factor);
    let projection = Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
    Mat3::IDENTITY * across + projection * (along - across)
}
