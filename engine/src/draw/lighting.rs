//! The sun, the sky and the air.

use glam::Vec3;

use crate::Result;
use crate::base::error::ensure;

/// How a scene is lit. Colours are linear, and one is white on screen. The default is a clear afternoon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The direction towards the sun.
    pub to_sun: Vec3,
    /// What a white surface that faces the sun gets from it.
    pub sun_color: Vec3,
    /// The sky overhead.
    pub sky_color: Vec3,
    /// The sky at the horizon, and the haze.
    pub horizon_color: Vec3,
    /// The ground's own colour, which also lights agents from below.
    pub ground_color: Vec3,
    /// The Y of the ground: no shadow falls lower.
    pub ground_height: f32,
    /// The share of light that one unit of air takes.
    pub haze: f32,
    /// How far from the eye shadows reach. Nearer is sharper and cheaper.
    pub shadow_distance: f32,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(0.55, 0.62, 0.56),
            sun_color: Vec3::new(0.88, 0.76, 0.58),
            sky_color: Vec3::new(0.16, 0.34, 0.72),
            horizon_color: Vec3::new(0.66, 0.72, 0.8),
            ground_color: Vec3::new(0.36, 0.32, 0.27),
            ground_height: 0.0,
            haze: 0.002,
            shadow_distance: 50.0,
        }
    }
}

impl Lighting {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.to_sun.try_normalize().is_some(), "the direction to the sun is {}", self.to_sun);
        let colors = [self.sun_color, self.sky_color, self.horizon_color, self.ground_color];
        ensure!(colors.iter().all(|color| color.is_finite()), "a colour of the lighting is not finite");
        ensure!(self.ground_height.is_finite(), "the ground's height is {}", self.ground_height);
        ensure!(self.haze.is_finite() && self.haze >= 0.0, "the haze is {}", self.haze);
        ensure!(
            self.shadow_distance.is_finite() && self.shadow_distance > 0.0,
            "the shadow distance is {}",
            self.shadow_distance
        );
        Ok(())
    }
}
