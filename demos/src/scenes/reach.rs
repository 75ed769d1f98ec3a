//! Chains that chase an orb, and walkers who watch it and keep their feet on uneven ground.

use std::f32::consts::{FRAC_PI_2, TAU};

use throng::animation::Locomotion;
use throng::asset::BakeOptions;
use throng::glam::{Quat, Vec3, vec3};
use throng::hecs::Entity;
use throng::kinematics::{Chain, Ik, Limb, Limit, LookAt, Solver};
use throng::{Agent, Character, JointId, Result, Tint, Transform};

use crate::content::shapes;
use crate::input::Orbit;
use crate::scene::baked_model::ClipSet;
use crate::scene::variety::{Stream, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([12, 12]),
    props: true,
    ..SceneInfo::new(
        "reach",
        "Inverse kinematics: chains that chase a target, and feet planted on uneven ground",
        build,
    )
};

/// In metres.
const HILLS: f32 = 7.0;
const TENTACLE: f32 = 3.0;
const BONES: usize = 12;
const TENTACLES: usize = 4;
/// On one ring.
const WALKERS: usize = 8;

const LEGS: [[&str; 3]; 2] = [["LeftUpLeg", "LeftLeg", "LeftFoot"], ["RightUpLeg", "RightLeg", "RightFoot"]];

/// The height of the ground, which flattens out at the edge of the hills.
fn ground(at: Vec3) -> f32 {
    let inside = ((HILLS - at.with_y(0.0).length()) / 2.0).clamp(0.0, 1.0);
    let bumps = 0.17 * (at.x * 1.7 + 0.5).sin() * (at.z * 1.4).cos() + 0.07 * (at.x * 1.1 + at.z * 2.6).sin();
    (0.26 + bumps) * inside * inside * (3.0 - 2.0 * inside)
}

fn slope(at: Vec3) -> Quat {
    let rise = |along: Vec3| (ground(at + along * 0.1) - ground(at - along * 0.1)) / 0.2;
    Quat::from_rotation_arc(Vec3::Y, vec3(-rise(Vec3::X), 1.0, -rise(Vec3::Z)).normalize())
}

fn orb_at(seconds: f32) -> Vec3 {
    vec3(1.1 * (seconds * 0.9).sin(), 2.0 + 0.5 * (seconds * 1.3).sin(), 1.1 * (seconds * 0.7 + 0.6).cos())
}

/// Walks round the origin.
struct Walker {
    radius: f32,
    angle: f32,
    speed: f32,
    feet: [JointId; 2],
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::prepared(scene, options, ClipSet::Everyday, |_, bake| {
        bake.posable =
            LEGS.as_flattened().iter().chain(&["Neck", "Head"]).map(|name| (*name).into()).collect();
    })?;
    scene.orbit = Orbit { target: Vec3::Y * 1.1, yaw: 0.2, pitch: 0.22, distance: 8.0 };
    scene.shadow_margin = 8.0;
    if scene.agents == 0 {
        return Ok(());
    }
    let mut exact = BakeOptions::default();
    exact.levels_of_detail = false;
    let hills = scene.simulation.add_character(shapes::terrain(HILLS, |at| ground(at) + 0.002).bake(&exact)?);
    scene.world.spawn((Agent::new(hills),));
    let ball = scene.add_prop(&shapes::ball())?;
    let orb = scene.world.spawn((
        ball,
        Transform { scale: 0.12, ..Transform::IDENTITY },
        Tint(vec3(1.0, 0.8, 0.15)),
    ));
    let tentacles = scene.agents.min(TENTACLES);
    spawn_tentacles(scene, tentacles)?;

    let character = &variety.model(0).character;
    let ik = walker_goals(character)?;
    let feet = [character.joint(LEGS[0][2])?, character.joint(LEGS[1][2])?];
    for index in 0..scene.agents - tentacles {
        let ring = index / WALKERS;
        let radius = 3.4 + (ring as f32).sqrt() * 1.1;
        let speed = 0.95 + variety.jitter(Stream::Pace, ring, 0.15);
        let walker = Walker { radius, angle: TAU * index as f32 / WALKERS as f32 + ring as f32, speed, feet };
        let (agent, transform, tint) = variety.body(index, Vec3::ZERO, 0.0);
        scene.world.spawn((agent, transform, tint, variety.locomotion(index), ik.clone(), walker));
    }
    scene.script = Some(Box::new(move |scene, seconds| step(scene, orb, seconds)));
    // The feet are placed from where the step before left them.
    scene.step(0.0)
}

/// Red ones use cyclic coordinate descent, and blue ones the Jacobian transpose.
fn spawn_tentacles(scene: &mut Scene, count: usize) -> Result<()> {
    let raw = shapes::tentacle(BONES, TENTACLE);
    let mut bake = BakeOptions::default();
    bake.posable = raw.joints.iter().map(|joint| joint.name.clone()).collect();
    let character = raw.bake(&bake)?;
    let root = character.joint("0")?;
    let tip = character.joint(&BONES.to_string())?;
    let agent = Agent::new(scene.simulation.add_character(character.clone()));
    let kinds = [(Solver::Ccd, vec3(0.8, 0.14, 0.1)), (Solver::JacobianTranspose, vec3(0.1, 0.4, 0.85))];
    for (index, (solver, color)) in kinds.into_iter().cycle().take(count).enumerate() {
        let mut chain = Chain::new(&character, root, tip, solver)?;
        for (nth, joint) in chain.joints().to_vec().into_iter().enumerate() {
            chain.set_limit(joint, Limit::Ball(if nth == 0 { 0.2 } else { 0.5 }))?;
        }
        let mut ik = Ik::default();
        ik.chains.push(chain);
        let foot = Quat::from_rotation_y(TAU * (index as f32 + 0.4) / TENTACLES as f32) * Vec3::Z * 1.5;
        scene.world.spawn((agent, Transform::at(foot.with_y(ground(foot) - 0.1)), Tint(color), ik));
    }
    Ok(())
}

fn walker_goals(character: &Character) -> Result<Ik> {
    let mut ik = Ik::default();
    for [hip, knee, ankle] in LEGS {
        let mut leg = Limb::new(
            character,
            [character.joint(hip)?, character.joint(knee)?, character.joint(ankle)?],
            Vec3::Z,
        )?;
        leg.relative = true;
        ik.limbs.push(leg);
    }
    for name in ["Neck", "Head"] {
        let mut look = LookAt::new(character, character.joint(name)?, Vec3::Z)?;
        look.max_angle = 0.55;
        ik.looks.push(look);
    }
    Ok(ik)
}

fn step(scene: &mut Scene, orb: Entity, seconds: f32) -> Result<()> {
    let target = orb_at(scene.seconds as f32);
    let world = &scene.world;
    if let Ok(mut transform) = world.get::<&mut Transform>(orb) {
        transform.position = target;
    }
    for (entity, walker, locomotion) in &mut world.query::<(Entity, &mut Walker, &mut Locomotion)>() {
        let [left, right] = walker.feet.map(|foot| scene.simulation.joint(world, entity, foot));
        let feet = [left?, right?].map(|foot| Vec3::from(foot.translation));
        let Ok(mut transform) = world.get::<&mut Transform>(entity) else { continue };
        let Ok(mut ik) = world.get::<&mut Ik>(entity) else { continue };
        walker.angle = (walker.angle + walker.speed * seconds / walker.radius) % TAU;
        locomotion.speed = walker.speed;
        // The hips go down to the lower foot, since a leg can fold but not stretch.
        let level = ground(feet[0]).min(ground(feet[1]));
        transform.position = (Quat::from_rotation_y(walker.angle) * Vec3::Z * walker.radius).with_y(level);
        transform.rotation = Quat::from_rotation_y(walker.angle + FRAC_PI_2);
        for (leg, foot) in ik.limbs.iter_mut().zip(feet) {
            leg.target = Vec3::Y * (ground(foot) - level);
            leg.tip_rotation = Some(slope(foot));
        }
    }
    for (ik, transform) in scene.world.query_mut::<(&mut Ik, &Transform)>() {
        ik.looks.iter_mut().for_each(|look| look.target = target);
        // They touch the orb's surface, each from its own side.
        let touch = target + (transform.position - target).with_y(0.0).clamp_length_max(0.12);
        ik.chains.iter_mut().for_each(|chain| chain.target = touch);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::STEP;

    #[test]
    fn every_walker_has_a_foot_on_the_hills_and_none_in_them() {
        let mut scene = Scene::new(&SCENE, &SceneOptions::default()).unwrap();
        let mut lowest = f32::MAX;
        let mut highest = f32::MIN;
        for _ in 0..300 {
            scene.step(STEP).unwrap();
            for (entity, walker, transform) in &mut scene.world.query::<(Entity, &Walker, &Transform)>() {
                let ankles = walker
                    .feet
                    .map(|foot| scene.simulation.joint(&scene.world, entity, foot).unwrap().translation);
                let [left, right] = ankles.map(|ankle| (ankle.y - ground(ankle.into())) / transform.scale);
                // The ankle of a flat foot is 8.5 cm up.
                assert!((0.07..0.12).contains(&left.min(right)), "{left} and {right}");
                lowest = lowest.min(ankles[0].y);
                highest = highest.max(ankles[0].y);
            }
        }
        assert!(highest - lowest > 0.4);
    }
}
