//! The host's camera.

use glam::{Mat4, Vec2, Vec3, Vec4Swizzles};

use crate::Result;
use crate::base::error::ensure;

/// Where a frame is seen from. The world is right-handed with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// From the world to the camera's space, without scale.
    pub view: Mat4,
    /// From there to wgpu's clip space: perspective or orthographic, with either direction of Z.
    pub projection: Mat4,
    /// The width and height of the targets, in pixels.
    pub viewport: [u32; 2],
}

impl Camera {
    /// A camera from its two matrices.
    pub fn new(view: Mat4, projection: Mat4, viewport: [u32; 2]) -> Self {
        Self { view, projection, viewport }
    }

    /// A camera at `eye` that looks at `target`, 0.8 radians high, with ordinary Z and no far plane.
    pub fn looking_at(eye: Vec3, target: Vec3, viewport: [u32; 2]) -> Self {
        use glam::camera::rh::{proj::directx, view};
        let ahead = target - eye;
        let up = if ahead.with_y(0.0) == Vec3::ZERO { Vec3::NEG_Z } else { Vec3::Y };
        let aspect = viewport[0] as f32 / viewport[1] as f32;
        let projection = directx::perspective_infinite(0.8, aspect, ahead.length() / 50.0);
        Self::new(view::look_at_mat4(eye, target, up), projection, viewport)
    }

    /// The start and the unit direction of the ray through a point of the picture, in pixels from the top left. With
    /// [`Query::ray`](crate::steering::Query::ray) it picks an agent.
    pub fn ray(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let clip = (pixel / Vec2::from(self.viewport.map(|side| side as f32)) - 0.5) * Vec2::new(2.0, -2.0);
        let seen = self.projection.inverse().project_point3(clip.extend(0.5));
        let (start, direction) =
            if self.is_perspective() { (Vec3::ZERO, seen) } else { (seen.with_z(0.0), Vec3::NEG_Z) };
        let world_from_view = self.view.inverse();
        (world_from_view.transform_point3(start), world_from_view.transform_vector3(direction).normalize())
    }

    pub(crate) fn check(&self) -> Result<()> {
        let invertible = |matrix: Mat4| matrix.determinant().is_normal() && matrix.inverse().is_finite();
        ensure!(invertible(self.view), "the camera's view matrix has no inverse");
        ensure!(invertible(self.projection), "the camera's projection matrix has no inverse");
        ensure!(
            !self.viewport.contains(&0),
            "the camera's viewport is {}x{}",
            self.viewport[0],
            self.viewport[1]
        );
        Ok(())
    }

    pub(crate) fn eye(&self) -> Vec3 {
        self.view.inverse().w_axis.xyz()
    }

    pub(crate) fn is_perspective(&self) -> bool {
        self.projection.z_axis.w != 0.0
    }

    /// Pixels that one unit covers where the clip-space w is one.
    pub(crate) fn pixels_per_unit(&self) -> f32 {
        self.projection.y_axis.y.abs() * self.viewport[1] as f32 / 2.0
    }

    /// The centre and radius of a sphere around all that is seen within `distance` of the eye.
    /// The radius does not change as the camera turns.
    pub(crate) fn sphere_within(&self, distance: f32) -> (Vec3, f32) {
        let inverse = self.projection.inverse();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
            .map(|(x, y)| inverse.project_point3(Vec3::new(x, y, 0.5)));
        let (along, radius) = if self.is_perspective() {
            let cosine = corners.iter().map(|corner| corner.normalize().z.abs()).fold(1.0, f32::min);
            // A narrow cone's sphere passes through its tip, and a wide one's has the rim as its equator.
            if cosine * cosine > 0.5 {
                (distance / (2.0 * cosine), distance / (2.0 * cosine))
            } else {
                (distance * cosine, distance * (1.0 - cosine * cosine).sqrt())
            }
        } else {
            (
                distance / 2.0,
                corners.iter().map(|corner| corner.with_z(distance / 2.0).length()).fold(0.0, f32::max),
            )
        };
        (self.view.inverse().transform_point3(Vec3::NEG_Z * along), radius)
    }
}
