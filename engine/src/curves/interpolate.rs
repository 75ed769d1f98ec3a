//! Values between two others.

use glam::{Quat, Vec2, Vec3, Vec4};

/// A value that [`Keyframes`](super::Keyframes) can hold. Implement it for types of your own.
pub trait Interpolate: Copy {
    /// The value the share `u` of the way from this one to `other`.
    #[must_use]
    fn interpolate(self, other: Self, u: f32) -> Self;

    /// Whether it can be a key: finite, and for a rotation also unit.
    fn is_valid(self) -> bool;
}

macro_rules! linear {
    ($($type:ty),+) => {$(
        impl Interpolate for $type {
            #[inline]
            fn interpolate(self, other: Self, u: f32) -> Self {
                lerp(self, other, u)
            }

            fn is_valid(self) -> bool {
                self.is_finite()
            }
        }
    )+};
}
linear!(f32, Vec2, Vec3, Vec4);

impl Interpolate for Quat {
    #[inline]
    fn interpolate(self, other: Self, u: f32) -> Self {
        slerp(self, other, u)
    }

    fn is_valid(self) -> bool {
        (self.length_squared() - 1.0).abs() < 0.01
    }
}

/// `(1 - u) a + u b`, which is exactly `a` at zero and exactly `b` at one.
///
/// ```
/// assert_eq!(throng::curves::lerp(2.0, 10.0, 0.25), 4.0);
/// ```
#[inline]
pub fn lerp<T>(a: T, b: T, u: f32) -> T
where
    T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
{
    a * (1.0 - u) + b * u
}

/// A rotation on the shorter arc from `a` to `b`, by a normalised [`lerp`]. Cheaper than [`slerp`],
/// and faster in the middle of the arc than at its ends.
///
/// ```
/// use throng::{curves::nlerp, glam::Quat};
///
/// let turn = |degrees: f32| Quat::from_rotation_y(degrees.to_radians());
/// assert!(nlerp(turn(178.0), turn(-178.0), 0.5).abs_diff_eq(turn(180.0), 1e-6));
/// ```
#[inline]
pub fn nlerp(a: Quat, b: Quat, u: f32) -> Quat {
    unit(lerp(a, if a.dot(b) < 0.0 { -b } else { b }, u))
}

/// A rotation on the shorter arc from `a` to `b`, at a constant rate.
///
/// ```
/// use throng::{curves::slerp, glam::Quat};
///
/// let quarter = slerp(Quat::IDENTITY, Quat::from_rotation_y(2.0), 0.25);
/// assert!(quarter.abs_diff_eq(Quat::from_rotation_y(0.5), 1e-6));
/// ```
#[inline]
pub fn slerp(a: Quat, b: Quat, u: f32) -> Quat {
    unit(unit(a).slerp(unit(b), u))
}

/// As everywhere in the engine, a zero quaternion is no rotation.
#[inline]
pub(super) fn unit(rotation: Quat) -> Quat {
    Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W))
}
