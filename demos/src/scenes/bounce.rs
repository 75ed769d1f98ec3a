//! Balls that hop round a ring on a damped sine. They squash and stretch, and their tails follow through.

use std::f32::consts::{PI, TAU};

use throng::asset::{BakeOptions, RawCharacter, RawClip, RawJoint, RawMesh, RawSkin, RawTrack, RawValues};
use throng::curves::{Easing, stretch_scale};
use throng::embed::Pen;
use throng::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use throng::kinematics::{Ik, Spring};
use throng::{Agent, Layer, Layers, Result, Tint, Transform};

use crate::content::shapes;
use crate::input::Orbit;
use crate::scene::prop_rows::COLORS;
use crate::scene::{Scene, SceneInfo, SceneOptions};
use crate::system::memory;

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([2, 2]),
    props: true,
    ..SceneInfo::new("bounce", "Balls on a damped sine, with squash and stretch and spring tails", build)
};

// In metres.
const RADIUS: f32 = 0.4;
const RING: f32 = 2.8;
const HEIGHT: f32 = 2.6;
/// How far the middle sinks at the hardest landing.
const DIP: f32 = 0.2;

// In seconds. A lap is the hops, then a crouch for the next leap.
const HOP: f32 = 0.9;
const HOPS: f32 = 7.0;
const CROUCH: f32 = 0.5;
const LAP: f32 = HOP * HOPS + CROUCH;
/// The time in which the hops lose all but 1/e of their height.
const FADE: f32 = 1.9;

/// The ball's clip goes from this factor of its height to its inverse, in equal ratios over a second.
const FLATTEST: f32 = 0.5;

const TAIL_JOINTS: usize = 8;
const TAIL_LINK: Vec3 = Vec3::new(0.0, 0.075, -0.13);

struct Hopper {
    /// The seconds into its lap.
    time: f32,
}

/// Where a ball is, and its height as a factor of its own.
fn motion(time: f32) -> (Transform, f32) {
    let (sine, cosine) = (PI * time / HOP).sin_cos();
    let fade = (-time / FADE).exp();
    let (lift, speed) = match (time - HOP * HOPS) / CROUCH {
        crouch @ 0.0.. => (-DIP * fade.max(Easing::Smooth.apply(crouch)), 0.0),
        _ => (fade * (HEIGHT * sine.abs() - DIP), fade * HEIGHT * PI / HOP * cosine.abs()),
    };
    let rotation = Quat::from_rotation_y(TAU * time / LAP);
    let position = rotation * Vec3::NEG_X * RING + Vec3::Y * (RADIUS + lift);
    // Speed stretches it, unless the ground is in the way.
    (Transform { position, rotation, scale: 1.0 }, (1.0 + 0.06 * speed).min(position.y / RADIUS))
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let raw = ball();
    let mut bake = BakeOptions::default();
    bake.posable = raw.joints[2..].iter().map(|joint| joint.name.clone()).collect();
    let character = raw.bake(&bake)?.with_skinning(options.skinning);
    let mut bytes = options.agent_bytes(&character);
    bytes.system += 200 * TAIL_JOINTS as u64;
    memory::check("agents", scene.agents as u64, bytes)?;

    let [root, tip] = [0, TAIL_JOINTS - 1].map(|link| character.joint(&bake.posable[link]));
    let mut tail = Spring::new(&character, root?, tip?)?;
    tail.frequency = 6.0;
    tail.damping = 0.6;
    tail.drag = 0.15;
    tail.max_angle = 0.45;
    let mut ik = Ik::default();
    ik.springs.push(tail);
    let id = scene.simulation.add_character(character);
    let count = scene.agents;
    scene.world.spawn_batch((0..count).map(|index| {
        let hopper = Hopper { time: LAP * index as f32 / count as f32 };
        (Agent::new(id), Transform::IDENTITY, Tint(COLORS[index % 3]), ik.clone(), hopper)
    }));

    let lap = (0..=680_u16).map(|step| motion(LAP * f32::from(step) / 680.0));
    let trace = Vec::from_iter(lap.map(|(place, _)| place.position));
    let corners = trace.iter().flat_map(|point| [point * 1.3, point.with_y(-0.3) * 1.3]);
    scene.orbit = Orbit::framing(Vec3::Y * 0.9, -0.9, 0.25, options.size, corners);
    scene.lines.strip(Pen::new(Vec4::new(0.9, 0.9, 0.9, 1.0), 1.5), trace);
    scene.shadow_margin = 8.0;
    scene.script = Some(Box::new(|scene, seconds| {
        for (hopper, agent, transform) in scene.world.query_mut::<(&mut Hopper, &mut Agent, &mut Transform)>()
        {
            hopper.time = (hopper.time + seconds) % LAP;
            let (place, factor) = motion(hopper.time);
            *transform = place;
            agent.layers = Layers::new(&[Layer::new(0, (1.0 - factor.log(FLATTEST)) / 2.0, 1.0)])?;
        }
        Ok(())
    }));
    Ok(())
}

/// A banded ball around the origin, and a striped tail that does not squash with it.
fn ball() -> RawCharacter {
    const KEYS: u8 = 64;
    let mut raw = RawCharacter::default();
    raw.joints = vec![RawJoint::new("middle", None, Vec3::ZERO), RawJoint::new("body", Some(0), Vec3::ZERO)];
    let mut skin = RawSkin::default();
    for link in 0..TAIL_JOINTS {
        let parent = if link == 0 { 0 } else { link + 1 };
        raw.joints.push(RawJoint::new(format!("tail {link}"), Some(parent), TAIL_LINK));
        skin.joints.push(link + 2);
        skin.inverse_binds.push(Affine3A::from_translation(-TAIL_LINK * (link + 1) as f32));
    }

    let mut body = banded(Quat::IDENTITY, 33, |along| {
        let shade = if (along - 0.5).abs() < 0.08 { 0.35 } else { 1.0 };
        (Vec2::from_angle(PI * (along - 0.5)) * RADIUS, shade)
    });
    body.joint = 1;
    let links = TAIL_JOINTS as f32;
    let mut tail = banded(Quat::from_rotation_arc(Vec3::Y, TAIL_LINK.normalize()), 57, |along| {
        let width = (0.04 + 0.09 * along) * (1.0 - along.powi(6)).sqrt();
        let place = Vec2::new(width, TAIL_LINK.length() * (1.0 + (links - 1.0) * along));
        (place, if ((along * (links - 1.0)) as u32).is_multiple_of(2) { 1.0 } else { 0.35 })
    });
    let influences = tail.positions.iter().flat_map(|position| {
        // A joint has all the weight in the middle of its link.
        let link = (position.dot(TAIL_LINK) / TAIL_LINK.length_squared() - 1.5).clamp(0.0, links - 2.0);
        [(link as u32, 1.0 - link.fract()), (link as u32 + 1, link.fract())]
    });
    tail.influences = influences.collect();
    tail.skin = Some(0);

    let times = Vec::from_iter((0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS)));
    let scales = times.iter().map(|time| stretch_scale(FLATTEST.powf(1.0 - 2.0 * time))).collect();
    let mut clip = RawClip::default();
    clip.tracks.push(RawTrack::new(1, times, RawValues::Scale(scales)));
    raw.skins = vec![skin];
    raw.meshes = vec![body, tail];
    raw.clips = vec![clip];
    raw
}

/// A surface around the Y axis, then turned. From 0 to 1, `profile` gives its radius and height, and a shade.
fn banded(turn: Quat, rows: u16, profile: impl Fn(f32) -> (Vec2, f32)) -> RawMesh {
    const SIDES: u32 = 32;
    let (outline, shades): (Vec<_>, Vec<_>) =
        (0..rows).map(|row| profile(f32::from(row) / f32::from(rows - 1))).unzip();
    let mut mesh = shapes::lathe(&outline, SIDES, Vec3::ONE);
    mesh.positions.iter_mut().chain(&mut mesh.normals).for_each(|vector| *vector = turn * *vector);
    mesh.colors = shades.into_iter().flat_map(|shade| [Vec3::splat(shade); SIDES as usize]).collect();
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::STEP;

    #[test]
    fn a_ball_keeps_its_volume_above_the_ground_and_its_tail_swings() {
        let options = SceneOptions { agents: Some(1), ..Default::default() };
        let mut scene = Scene::new(&SCENE, &options).unwrap();
        let (ball, _) =
            scene.world.query_mut::<(throng::hecs::Entity, &Hopper)>().into_iter().next().unwrap();
        let mut heights = Vec::new();
        let mut swing = 0.0_f32;
        for _ in 0..(1.2 * LAP / STEP) as usize {
            scene.step(STEP).unwrap();
            scene.simulation.pose().unwrap();
            let middle = scene.world.get::<&Transform>(ball).unwrap().position.y;
            let matrices = scene
                .simulation
                .matrices(&scene.world, ball)
                .unwrap()
                .iter()
                .map(|matrix| Affine3A::from(*matrix));
            for matrix in matrices {
                assert!((matrix.matrix3.determinant() - 1.0).abs() < 1e-3);
                let height = matrix.y_axis.length();
                if (height - 1.0).abs() > 1e-3 {
                    assert!(middle - RADIUS * height > -1e-3);
                    heights.push(height);
                }
                swing = swing.max(matrix.z_axis.y.abs());
            }
        }
        heights.sort_by(f32::total_cmp);
        assert!(heights[0] < 0.55, "{swing}");
        assert!(heights[heights.len() - 1] > 1.35, "{swing}");
        assert!(swing > 0.5, "{swing}");
    }
}
