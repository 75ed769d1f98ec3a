//! A scene graph: everything here moves only by hanging from something that turns.

use std::f32::consts::TAU;

use throng::curves::{Easing, Keyframes, Repeat, Tracks};
use throng::glam::{Quat, Vec3, vec3};
use throng::hecs::{Entity, World};
use throng::kinematics::Parent;
use throng::{Agent, Error, Playback, Result, Tint, Transform};

use crate::content::shapes;
use crate::input::Orbit;
use crate::scene::baked_model::ClipSet;
use crate::scene::grip::{self, Grip};
use crate::scene::variety::{Stream, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([12, 12]),
    props: true,
    ..SceneInfo::new(
        "orrery",
        "A scene graph: planets and moons, riders, and a sword that an orb circles",
        build,
    )
};

const SUN: Vec3 = vec3(0.9, 1.35, 0.0);
const PLANETS: [Vec3; 4] =
    [vec3(0.7, 0.25, 0.12), vec3(0.1, 0.35, 0.8), vec3(0.2, 0.55, 0.25), vec3(0.75, 0.55, 0.3)];

/// An entity at `position` from its parent that turns about y once in `seconds`, starting `phase` of the way round.
fn pivot(world: &mut World, parent: Parent, position: Vec3, seconds: f32, phase: f32) -> Result<Entity> {
    let keys =
        [0.0, 1.0, 2.0, 3.0].map(|third| (seconds * third / 3.0, Quat::from_rotation_y(TAU * third / 3.0)));
    let mut tracks = Tracks::new(Repeat::Loop);
    tracks.rotation = Some(Keyframes::eased(Easing::Linear, keys)?);
    tracks.clock.time = f64::from(seconds * phase);
    Ok(world.spawn((parent, Transform::at(position), tracks)))
}

fn hang(world: &mut World, shape: Agent, parent: Entity, position: Vec3, scale: f32, color: Vec3) -> Entity {
    world.spawn((shape, Parent::new(parent), Transform { scale, ..Transform::at(position) }, Tint(color)))
}

/// The count is of the bodies in the sky: the sun, then planets of two moons each.
fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::prepared(scene, options, ClipSet::Everyday, |raw, bake| {
        grip::prepare(raw, bake);
        bake.posable.push("LeftShoulder".into());
    })?;
    let corners = [vec3(-2.9, 2.6, 0.0), vec3(3.3, 0.0, 1.0)];
    scene.orbit = Orbit::framing(vec3(0.0, 1.1, 0.0), 0.0, 0.22, options.size, corners);
    scene.shadow_margin = 8.0;
    if scene.agents == 0 {
        return Ok(());
    }
    let ball = scene.add_prop(&shapes::ball())?;
    let post = scene.add_prop(&shapes::cylinder(0.035, SUN.y))?;
    let sword = scene.add_prop(&shapes::sword())?;
    let plinth = scene.add_prop(&shapes::cylinder(0.45, 0.08))?;
    let grip = Grip::of(variety.model(0), &scene.simulation)?
        .ok_or_else(|| Error::Invalid("the knight has no hand".into()))?;
    let model = variety.model(0);
    let world = &mut scene.world;

    let stand = world.spawn((plinth, Transform::at(SUN.with_y(0.0)), Tint(vec3(0.12, 0.06, 0.03))));
    hang(world, post, stand, Vec3::ZERO, 1.0, vec3(0.7, 0.5, 0.15));
    let sun = pivot(world, Parent::new(stand), Vec3::Y * SUN.y, 30.0, 0.0)?;
    hang(world, ball, sun, Vec3::ZERO, 0.4, vec3(1.0, 0.72, 0.1));
    let mut planet = sun;
    for body in 0..scene.agents - 1 {
        let nth = body / 3;
        let moon = body % 3;
        let phase = variety.unit(Stream::Phase, body);
        if moon > 0 {
            let arm = pivot(world, Parent::new(planet), Vec3::ZERO, 1.5 * moon as f32, phase)?;
            hang(world, ball, arm, Vec3::X * (0.13 + 0.07 * moon as f32), 0.033, Vec3::splat(0.75));
            continue;
        }
        // Farther planets take longer, by Kepler's third law.
        let distance = 0.75 + 0.9 * (nth as f32 / 2.0).powf(0.9);
        let arm = pivot(
            world,
            Parent::new(stand),
            Vec3::Y * SUN.y,
            7.0 * distance.powf(1.5),
            nth as f32 * 0.382 + 0.55,
        )?;
        planet = pivot(world, Parent::new(arm), Vec3::X * distance, 9.0, 0.1)?;
        hang(world, ball, planet, Vec3::ZERO, 0.13, PLANETS[nth % PLANETS.len()]);
        if nth == 1 {
            let (agent, _, tint) = variety.body(1, Vec3::ZERO, 0.0);
            let on_top = Transform { scale: 0.22, ..Transform::at(Vec3::Y * 0.125) };
            world.spawn((agent, on_top, tint, Parent::new(planet), Playback::new(model.wave)));
        }
    }

    let character = &model.character;
    let (agent, transform, tint) = variety.body(0, vec3(-1.9, 0.0, 0.9), 0.0);
    let knight = world.spawn((agent, transform, tint, variety.locomotion(0)));
    let (mixer, (hand, upright)) = grip.hold(knight);
    // The knight has just been spawned.
    let _ = world.insert_one(knight, mixer);
    let outward = Transform { rotation: upright.rotation * Quat::from_rotation_z(0.35), ..upright };
    let sword = world.spawn((sword, outward, hand));
    let arm = pivot(world, Parent::new(sword), Vec3::Y * 0.6, 1.6, 0.2)?;
    hang(world, ball, arm, Vec3::X * 0.17, 0.055, vec3(0.3, 0.9, 1.0));

    let (agent, _, tint) = variety.body(2, Vec3::ZERO, 0.0);
    let perch = Transform { scale: 0.17, ..Transform::at(vec3(0.12, 0.025, 0.0)) };
    world.spawn((
        agent,
        perch,
        tint,
        Parent::at_joint(knight, character.joint("LeftShoulder")?),
        Playback::new(model.wave),
    ));
    Ok(())
}
