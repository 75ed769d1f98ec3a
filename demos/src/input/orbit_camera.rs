//! A camera that circles a point.

use throng::embed::Camera;
use throng::glam::camera::rh::{proj, view};
use throng::glam::{Vec2, Vec3};

/// The vertical field of view, in radians.
const FIELD_OF_VIEW: f32 = 0.8;

/// Short of straight up and down, where a view has no horizon to level by.
pub(crate) const STEEPEST: f32 = 1.55;

/// The eye stays this far above the ground.
pub(crate) const LOWEST: f32 = 0.1;

/// Where a scene is seen from. Angles are in radians and lengths in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// Zero puts the eye on the +Z side of the target.
    pub yaw: f32,
    /// The eye's elevation.
    pub pitch: f32,
    /// From the eye to the target.
    pub distance: f32,
}

impl Orbit {
    /// The nearest orbit from these angles whose picture, of `viewport` pixels, holds all of `points`.
    pub fn framing(
        target: Vec3,
        yaw: f32,
        pitch: f32,
        viewport: [u32; 2],
        points: impl IntoIterator<Item = Vec3>,
    ) -> Self {
        let level = Self { target, yaw, pitch, distance: 1.0 };
        let turn = view::look_to_mat3(-level.to_eye(), Vec3::Y);
        let slopes = Vec2::new(viewport[0] as f32 / viewport[1] as f32, 1.0) * (FIELD_OF_VIEW / 2.0).tan();
        let needed = points
            .into_iter()
            .map(|point| turn * (point - target))
            .map(|point| (point.truncate().abs() / slopes).max_element() + point.z);
        Self { distance: needed.fold(1.0, f32::max), ..level }
    }

    /// Where it is seen from.
    pub fn eye(self) -> Vec3 {
        self.target + self.to_eye() * self.distance
    }

    pub(crate) fn to_eye(self) -> Vec3 {
        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.sin_cos();
        Vec3::new(sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch)
    }

    /// Its camera, with reversed Z and no far plane.
    pub fn camera(self, viewport: [u32; 2]) -> Camera {
        let near = (self.distance / 100.0).clamp(0.02, 1.0);
        let projection = proj::directx::perspective_infinite_reverse(
            FIELD_OF_VIEW,
            viewport[0] as f32 / viewport[1] as f32,
            near,
        );
        Camera::new(view::look_to_mat4(self.eye(), -self.to_eye(), Vec3::Y), projection, viewport)
    }

    /// Circles the target, as for a drag measured in heights of the window.
    pub fn turn(&mut self, drag: Vec2) {
        self.yaw -= drag.x * 3.0;
        self.pitch += drag.y * 3.0;
        self.keep_above_ground();
    }

    /// Slides the target over the ground, as for such a drag.
    pub fn pan(&mut self, drag: Vec2) {
        let (sin, cos) = self.yaw.sin_cos();
        self.target -=
            (Vec3::new(cos, 0.0, -sin) * drag.x + Vec3::new(sin, 0.0, cos) * drag.y) * self.distance;
    }

    /// Moves nearer by so many notches of a wheel.
    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.88_f32.powf(notches)).clamp(0.3, 10_000.0);
        self.keep_above_ground();
    }

    fn keep_above_ground(&mut self) {
        let lowest = ((LOWEST - self.target.y) / self.distance).clamp(-0.99, 0.99).asin();
        self.pitch = self.pitch.clamp(lowest, STEEPEST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framing_puts_the_outermost_point_on_the_edge() {
        let points = [Vec3::new(-30.0, 0.0, 20.0), Vec3::new(25.0, 2.0, -40.0), Vec3::new(5.0, 9.0, 3.0)];
        for viewport in [[1600, 900], [300, 900]] {
            let camera = Orbit::framing(Vec3::Y, 0.4, 0.6, viewport, points).camera(viewport);
            let reach = points.map(|point| {
                (camera.projection * camera.view).project_point3(point).truncate().abs().max_element()
            });
            assert!((reach.into_iter().fold(0.0, f32::max) - 1.0).abs() < 1e-4, "{reach:?}");
        }
    }
}
