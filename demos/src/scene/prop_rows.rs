//! Rows of props that show one technique each.

use throng::glam::{Quat, Vec3};
use throng::{Character, Playback, ResidentSpec, Result, Tint, Transform};

use super::spawn::NewAgent;
use super::{Scene, SceneOptions};
use crate::input::Orbit;
use crate::system::memory;

/// Props in a row, and the metres between them.
const ROW: usize = 6;
const SPACING: f32 = 1.6;

pub(crate) const COLORS: [Vec3; 3] =
    [Vec3::new(0.8, 0.16, 0.1), Vec3::new(0.85, 0.6, 0.1), Vec3::new(0.12, 0.45, 0.8)];

/// Spawns the agents in rows, taking `characters` in turn, and frames the first row.
pub(crate) fn arrange(
    scene: &mut Scene,
    options: &SceneOptions,
    characters: Vec<Character>,
    phase: fn(usize) -> f32,
) -> Result<()> {
    memory::check("agents", scene.agents as u64, options.agent_bytes(&characters[0]))?;
    let ids: Vec<_> =
        characters.into_iter().map(|character| scene.simulation.add_character(character)).collect();
    let half = (ROW - 1) as f32 * SPACING / 2.0;
    for index in 0..scene.agents {
        let position = Vec3::new((index % ROW) as f32 * SPACING - half, 0.0, (index / ROW) as f32 * -SPACING);
        let transform = Transform { rotation: Quat::from_rotation_y(-0.3), ..Transform::at(position) };
        let spec = ResidentSpec::new(transform).tinted(Tint(COLORS[index % 3]));
        let spec = spec.playing(Playback::new(0).with_phase(phase(index)));
        scene.spawn(NewAgent { character: ids[index % ids.len()], spec })?;
    }
    let corners = [-1.0, 1.0].map(|side| Vec3::new(side * (half + 0.9), 2.2, 0.5));
    scene.orbit = Orbit::framing(Vec3::Y * 0.9, 0.0, 0.2, options.size, corners);
    scene.shadow_margin = 10.0;
    Ok(())
}
