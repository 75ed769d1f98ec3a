//! Other ways to write a rotation.

use glam::{EulerRot, Mat3, Quat, Vec3};

use super::interpolate::unit;
use crate::Result;
use crate::base::error::ensure;

/// The rotation by three angles in radians, about the axes that `order` names in turn.
///
/// ```
/// use throng::curves::{from_euler, to_euler};
/// use throng::glam::{EulerRot, Vec3};
///
/// let (yaw, pitch, roll) = (1.0, -0.5, 0.25);
/// let rotation = from_euler(EulerRot::YXZ, [yaw, pitch, roll]);
/// let angles = Vec3::from(to_euler(EulerRot::YXZ, rotation));
/// assert!(angles.abs_diff_eq(Vec3::new(yaw, pitch, roll), 1e-6));
/// ```
pub fn from_euler(order: EulerRot, [first, second, third]: [f32; 3]) -> Quat {
    Quat::from_euler(order, first, second, third)
}

/// The angles that [`from_euler`] turns into `rotation`. In gimbal lock, where two axes coincide, it
/// is one of the many answers.
pub fn to_euler(order: EulerRot, rotation: Quat) -> [f32; 3] {
    unit(rotation).to_euler(order).into()
}

/// The rotation that takes X, Y and Z to the three axes of a coordinate frame, whatever their lengths.
///
/// ```
/// use throng::curves::{from_axes, to_axes};
/// use throng::glam::Vec3;
///
/// let rotation = from_axes([Vec3::Y, Vec3::Z, Vec3::X])?;
/// assert_eq!(to_axes(rotation), [Vec3::Y, Vec3::Z, Vec3::X]);
/// # Ok::<(), throng::Error>(())
/// ```
///
/// # Errors
/// If an axis has no direction, two are not at right angles, or the frame is left-handed.
pub fn from_axes(axes: [Vec3; 3]) -> Result<Quat> {
    let [x, y, z] = axes.map(Vec3::normalize_or_zero);
    ensure!(![x, y, z].contains(&Vec3::ZERO), "an axis of the frame {axes:?} has no direction");
    ensure!(
        [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < 0.01),
        "the axes of the frame {axes:?} are not at right angles"
    );
    ensure!(x.cross(y).dot(z) > 0.0, "the frame {axes:?} is left-handed, which no rotation gives");
    Ok(facing(z, y))
}

/// Where `rotation` takes X, Y and Z.
pub fn to_axes(rotation: Quat) -> [Vec3; 3] {
    let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(unit(rotation));
    [x_axis, y_axis, z_axis]
}

/// The rotation that turns +Z, a model's front, to `forward`, with +Y as near to `up` as can be.
/// Where the two leave a choice, because they are parallel or zero, it makes one.
///
/// ```
/// use throng::{curves::facing, glam::Vec3};
///
/// assert!((facing(Vec3::X * 3.0, Vec3::Y) * Vec3::Z).abs_diff_eq(Vec3::X, 1e-6));
/// ```
pub fn facing(forward: Vec3, up: Vec3) -> Quat {
    let z = forward.normalize_or(Vec3::Z);
    let side = up.normalize_or_zero().cross(z);
    let side = if side.length_squared() > 1e-10 { side } else { z.any_orthonormal_vector() };
    // A short cross product is mostly rounding, and so not at right angles to `z`.
    let y = z.cross(side).normalize();
    Quat::from_rotation_axes(y.cross(z), y, z).normalize()
}
