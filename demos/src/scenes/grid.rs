//! Rows of agents, all in view.

use throng::Result;
use throng::glam::Vec3;

use crate::input::Orbit;
use crate::scene::baked_model::ClipSet;
use crate::scene::layout::centred_tile;
use crate::scene::variety::{Activity, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([1_000, 40]),
    ..SceneInfo::new("grid", "Rows of agents, all in view, each at its own phase", build)
};

/// Between neighbours, in metres.
const SPACING: f32 = 1.7;

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::new(scene, options, ClipSet::Chosen)?;
    let columns = ((scene.agents as f32 * 1.4).sqrt().ceil() as usize).clamp(1, scene.agents.max(1));
    let rows = scene.agents.div_ceil(columns).max(1);
    let half = Vec3::new((columns - 1) as f32, 0.0, (rows - 1) as f32) * SPACING / 2.0;
    // Agents that are added later fill more blocks like the first.
    scene.populate(variety, move |scene, variety, spawned| {
        let index = spawned.len();
        let block = columns * rows;
        let [across, back] = centred_tile(index / block);
        let x = (index % columns) as f32 + across * columns as f32;
        let z = (index % block / columns) as f32 + back * rows as f32;
        let place = Vec3::new(x * SPACING - half.x, 0.0, half.z - z * SPACING);
        scene.spawn(variety.agent(index, place, 0.6, Activity::Exercising))
    })?;

    let outer = half + 0.7;
    let corners =
        [-1.0, 1.0].into_iter().flat_map(|x| [-1.0, 1.0].map(|z| Vec3::new(x * outer.x, 0.0, z * outer.z)));
    let pitch = (0.15 + 0.1 * rows as f32).min(0.65);
    scene.orbit = Orbit::framing(
        Vec3::new(0.0, 0.9, 0.2 * half.z),
        0.0,
        pitch,
        options.size,
        corners.flat_map(|corner| [corner, corner.with_y(2.0)]),
    );
    scene.shadow_margin = 0.4 * scene.orbit.distance + 2.0 * outer.length();
    scene.render.lighting.haze = scene.render.lighting.haze.min(0.15 / scene.orbit.distance);
    Ok(())
}
