//! The scenes that scenario files describe.

mod crowd;
mod density_map;
mod feet;
mod fighters;
mod scenery;

use std::path::Path;

use throng::glam::{Vec3, Vec3Swizzles};
use throng::navigation::Area;
use throng::{Emitter, Result, Transform};

use self::crowd::Crowd;
pub use self::crowd::Member;
use self::density_map::DensityMap;
use crate::content::effects::{self, DRAWN_COPIES, EffectSource};
use crate::input::Orbit;
use crate::scenario::Scenario;
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const EVACUATION: SceneInfo = SceneInfo {
    agents: Some([1_200, 400]),
    ..SceneInfo::new("evacuation", "A building that empties, with the crowd's density on the floor", build)
};

pub(super) const BATTLE: SceneInfo = SceneInfo {
    agents: Some([10_000, 2_000]),
    particles: Some([60_800; 2]),
    ..SceneInfo::new("battle", "Two armies on hills, who close under arrows, strike, bleed and fall", build)
};

/// The files of the scenes that are built in.
const BUILT_IN: [(&str, &str); 2] = [
    (EVACUATION.name, include_str!("../../../scenarios/evacuation.toml")),
    (BATTLE.name, include_str!("../../../scenarios/battle.toml")),
];

/// The scene of a scenario file, which is read and checked. It stays in memory for good, as the built-in ones do.
pub(super) fn info_of(file: &str) -> Result<&'static SceneInfo> {
    let path = Path::new(file);
    let scenario = Scenario::load(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned().leak();
    Ok(Box::leak(Box::new(SceneInfo {
        agents: Some([scenario.agents(); 2]).filter(|_| scenario.agents() > 0),
        particles: Some([scenario.particles(); 2]).filter(|_| !scenario.effects.is_empty()),
        file: Some(file.to_owned().leak()),
        ..SceneInfo::new(name, "A scenario file", build)
    })))
}

/// What a scene is built from, if it is a scenario's.
pub fn scenario_of(info: &SceneInfo) -> Result<Option<Scenario>> {
    match info.file {
        Some(file) => Scenario::load(Path::new(file)).map(Some),
        None => BUILT_IN
            .iter()
            .find(|(name, _)| *name == info.name)
            .map(|(_, text)| Scenario::parse((*text).into(), None))
            .transpose(),
    }
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let Some(mut scenario) = scenario_of(scene.info)? else { return Ok(()) };
    scenario.grow_to(scene.agents)?;
    let extent = extent(&scenario);
    let has_walls = !scenario.ground.solids.is_empty();
    scenario
        .ground
        .hills
        .map_or(Ok(()), |hills| hills.raise(&mut scenario.ground.ground, extent, has_walls))?;
    scene.files = scenario.files();
    scene.simulation.ground_mut().clone_from(&scenario.ground.ground);
    let mut crowd = Crowd::new(scene, options, &scenario)?;
    scenery::add_models(scene, &scenario)?;
    add_effects(scene, options, &scenario)?;
    let mut density_map = None;
    if options.drawn {
        scenery::add_walls(scene, &scenario.ground)?;
        density_map = scenario.ground.density_map.then(|| DensityMap::new(scene, extent)).transpose()?;
    }
    let over_ground = |orbit: Orbit| {
        let height = scene.simulation.ground().height(orbit.target.xz());
        Orbit { target: orbit.target + Vec3::Y * height, ..orbit }
    };
    scene.orbit = scenario.camera.map(over_ground).unwrap_or_else(|| {
        let on_ground =
            |point: throng::glam::Vec2| Vec3::new(point.x, scene.simulation.ground().height(point), point.y);
        let [min, max] = [extent.min(), extent.max()];
        let corners = [min, max, min.with_x(max.x), max.with_x(min.x)].map(on_ground);
        Orbit::framing(on_ground(extent.center()), 0.0, 0.8, options.size, corners)
    });
    if let Some(color) = scenario.ground.color {
        scene.render.lighting.ground_color = color.powf(2.2);
    }
    scene.render.lighting.haze = scene.render.lighting.haze.min(0.06 / scene.orbit.distance);
    scene.script = Some(Box::new(move |scene, seconds| {
        crowd.update(scene)?;
        density_map.iter_mut().try_for_each(|map| map.update(scene, seconds))
    }));
    Ok(())
}

/// Around all that the scenario has, with a little room.
fn extent(scenario: &Scenario) -> Area {
    let of_groups = scenario.groups.iter().flat_map(|group| group.goals.iter().copied().chain([group.area]));
    let places = scenario.scenery.iter().flat_map(|scenery| &scenery.places).map(|place| place.position);
    let points = places.chain(scenario.effects.iter().map(|(_, position)| *position));
    let around_points = points.filter_map(|point| Area::new(point.xz() - 5.0, point.xz() + 5.0).ok());
    let all = of_groups.chain(scenario.ground.solids.iter().copied()).chain(around_points);
    all.reduce(Area::union).unwrap_or_default().grown(2.0)
}

/// An effect or a count among the options replaces the file's.
fn add_effects(scene: &mut Scene, options: &SceneOptions, scenario: &Scenario) -> Result<()> {
    let other = options.effect.as_deref().map(|name| EffectSource::find(name)?.load()).transpose()?;
    let own = scenario.particles();
    let asked = std::mem::take(&mut scene.particles);
    // One replacement is enough for the effects at one place.
    for together in scenario.effects.chunk_by(|(_, a), (_, b)| other.is_some() && a == b) {
        let (effect, position) = &together[0];
        let steady: u64 = together.iter().map(|(effect, _)| effect.steady_count()).sum();
        let share = steady as f64 / own.max(1) as f64;
        let count = (asked != own).then_some((asked as f64 * share).round() as usize);
        if count != Some(0) {
            let effect = effects::fit(other.as_ref().unwrap_or(effect).clone(), count, DRAWN_COPIES)?;
            scene.particles += effect.steady_count() as usize;
            let height = scene.simulation.ground().height(position.xz());
            scene.world.spawn((Emitter::new(effect), Transform::at(*position + Vec3::Y * height)));
        }
    }
    Ok(())
}
