//! Rows of props that show one technique each.

use throng::asset::{BakeOptions, RawCharacter};
use throng::glam::{Quat, Vec3};
use throng::{Character, Playback, ResidentSpec, Result, Skinning, Tint, Transform};

use super::spawn::NewAgent;
use super::{Scene, SceneOptions};
use crate::memory;
use crate::orbit::Orbit;
use crate::props::{self, Limb};

/// Props in a row, and the metres between them.
const ROW: usize = 6;
const SPACING: f32 = 1.6;

pub(super) const COLORS: [Vec3; 3] =
    [Vec3::new(0.8, 0.16, 0.1), Vec3::new(0.85, 0.6, 0.1), Vec3::new(0.12, 0.45, 0.8)];

fn bake(raw: &RawCharacter) -> Result<Character> {
    raw.bake(&BakeOptions::default())
}

/// Hard, linear blend and dual quaternion skinning, in red, yellow and blue: bending, then twisting.
pub(super) fn twist(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let mut characters = Vec::new();
    for limb in [Limb::Bending, Limb::Twisting] {
        let smooth = bake(&props::limb(limb, false))?;
        characters.extend([
            bake(&props::limb(limb, true))?,
            smooth.clone(),
            smooth.with_skinning(Skinning::DualQuaternion),
        ]);
    }
    arrange(scene, options, characters, |_| 0.0)
}

pub(super) fn morph(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    arrange(scene, options, vec![bake(&props::shapeshifter())?], |index| {
        (index as f32 * 0.25 + (index / 4) as f32 * 0.125).fract()
    })
}

fn arrange(
    scene: &mut Scene,
    options: &SceneOptions,
    characters: Vec<Character>,
    phase: fn(usize) -> f32,
) -> Result<()> {
    memory::check("agents", scene.agents as u64, options.agent_bytes(&characters[0]) as u64)?;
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
