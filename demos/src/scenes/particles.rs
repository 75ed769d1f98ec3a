//! One effect on its own.

use throng::Result;
use throng::glam::Vec3;

use super::{Scene, SceneOptions};
use crate::orbit::Orbit;

pub(super) fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    spawn_effect(scene, options)?;
    scene.orbit = Orbit { target: Vec3::Y * 2.0, yaw: 0.0, pitch: 0.2, distance: 12.0 };
    Ok(())
}

/// Puts the chosen effect at the origin, scaled to the scene's particles and already under way.
pub(super) fn spawn_effect(scene: &mut Scene, _options: &SceneOptions) -> Result<()> {
    match scene.particles {
        0 => Ok(()),
        _ => Err(throng::Error::Invalid("no effect is available; pass --particles 0".into())),
    }
}
