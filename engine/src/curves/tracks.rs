//! The component that plays keyframes on its entity.

use glam::{Quat, Vec3};

use super::interpolate::unit;
use super::{Clock, Keyframes, Repeat};
use crate::Transform;

/// Sets its entity's [`Transform`], [`Tint`](crate::Tint) and [`Opacity`](crate::Opacity) in every
/// step, and adds any of them that it needs. What has no keyframes is left alone.
///
/// ```
/// use throng::curves::{Easing, Keyframes, Repeat, Tracks};
/// use throng::{Opacity, Simulation, Transform, glam::Vec3, hecs::World};
///
/// let mut tracks = Tracks::new(Repeat::PingPong);
/// tracks.position = Some(Keyframes::eased(Easing::Smooth, [(0.0, Vec3::ZERO), (2.0, Vec3::Y * 4.0)])?);
/// tracks.opacity = Some(Keyframes::eased(Easing::Linear, [(0.0, 1.0), (2.0, 0.0)])?);
///
/// let mut world = World::new();
/// let ghost = world.spawn((tracks,));
/// Simulation::default().step(&mut world, 3.0)?;
/// assert_eq!(world.get::<&Transform>(ghost).unwrap().position, Vec3::Y * 2.0);
/// assert_eq!(*world.get::<&Opacity>(ghost).unwrap(), Opacity(0.5));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tracks {
    /// For [`Transform::position`].
    pub position: Option<Keyframes<Vec3>>,
    /// For [`Transform::rotation`].
    pub rotation: Option<Keyframes<Quat>>,
    /// For [`Transform::scale`].
    pub scale: Option<Keyframes<f32>>,
    /// For [`Tint`](crate::Tint).
    pub tint: Option<Keyframes<Vec3>>,
    /// For [`Opacity`](crate::Opacity).
    pub opacity: Option<Keyframes<f32>>,
    /// The time that they share.
    pub clock: Clock,
}

impl Tracks {
    /// No keyframes yet.
    pub fn new(repeat: Repeat) -> Self {
        Self { clock: Clock::new(repeat), ..Self::default() }
    }

    /// The time of the last key of all, which is where they repeat.
    pub fn duration(&self) -> f32 {
        let ends = [
            self.position.as_ref().map(Keyframes::duration),
            self.rotation.as_ref().map(Keyframes::duration),
            self.scale.as_ref().map(Keyframes::duration),
            self.tint.as_ref().map(Keyframes::duration),
            self.opacity.as_ref().map(Keyframes::duration),
        ];
        ends.into_iter().flatten().fold(0.0, f32::max)
    }

    /// Whether they have played to their end, and do not repeat.
    pub fn finished(&self) -> bool {
        self.clock.finished(self.duration().into())
    }

    pub(super) fn moves(&self) -> bool {
        self.position.is_some() || self.rotation.is_some() || self.scale.is_some()
    }

    pub(super) fn place(&self, time: f32, transform: &mut Transform) {
        if let Some(keys) = &self.position {
            transform.position = keys.at(time);
        }
        if let Some(keys) = &self.rotation {
            transform.rotation = unit(keys.at(time));
        }
        if let Some(keys) = &self.scale {
            transform.scale = keys.at(time);
        }
    }
}
