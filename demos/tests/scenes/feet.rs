//! A planted foot stays where it is, in the scenes that blend gaits by speed.

use throng::animation::{Animator, Locomotion};
use throng::curves::{Follower, SpeedProfile};
use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::{Transform, kinematics::world_transform};
use throng_demos::content::character::humanoid;
use throng_demos::input::Key;
use throng_demos::scene::{STEP, Scene, SceneOptions};

use crate::build;

fn scene(name: &str) -> Scene {
    build(name, &SceneOptions { agents: Some(1), ..Default::default() })
}

/// The mean speed of the lowest heel or ball while it is within a centimetre of the ground, over the body's speed.
fn slide(scene: &mut Scene, entity: Entity, frames: usize, mut drive: impl FnMut(&mut Scene)) -> (f32, f32) {
    let raw = humanoid();
    let feet = ["LeftFoot", "RightFoot"].map(|name| raw.find_joint(name).unwrap());
    let soles = |scene: &Scene| {
        let joints = scene.simulation.joints(&scene.world, entity).unwrap();
        let points = [Vec3::new(0.0, -0.085, -0.069), Vec3::new(0.0, -0.085, 0.125)];
        feet.map(|foot| points.map(|point| joints[foot].transform_point3(point))).concat()
    };
    let body = |scene: &Scene| world_transform(&scene.world, entity).unwrap().position;
    let mut slid = 0.0;
    let mut planted = 0;
    let mut travelled = 0.0;
    for _ in 0..frames {
        let before = soles(scene);
        let from = body(scene);
        drive(scene);
        let pairs = before.into_iter().zip(soles(scene));
        let (a, b) = pairs.min_by(|(a, b), (c, d)| a.y.max(b.y).total_cmp(&c.y.max(d.y))).unwrap();
        if a.y.max(b.y) < 0.01 {
            slid += (b - a).with_y(0.0).length();
            planted += 1;
        }
        travelled += body(scene).distance(from);
    }
    assert!(planted > frames / 4, "the feet touch the ground in {planted} of {frames} frames");
    (slid / planted as f32 / (travelled / frames as f32), travelled / (frames as f32 * STEP))
}

#[test]
fn on_a_path_at_any_steady_speed() {
    let mut shares = Vec::new();
    for speed in [0.05, 0.1, 0.25, 0.5, 0.8, 1.0, 1.25, 1.6, 2.0, 2.4, 2.8, 3.2, 4.0, 5.0] {
        let mut scene = scene("path");
        let (entity, follower) = scene
            .world
            .query_mut::<(Entity, &mut Follower)>()
            .with::<&Locomotion>()
            .into_iter()
            .next()
            .unwrap();
        *follower =
            Follower::with_top_speed(follower.spline().clone(), SpeedProfile::constant(), speed).unwrap();
        scene.step(STEP).unwrap();
        let (share, measured) = slide(&mut scene, entity, 1200, |scene| scene.step(STEP).unwrap());
        assert!((measured / speed - 1.0).abs() < 0.01);
        shares.push((speed, share));
    }
    println!("{shares:.3?}");
    assert!(shares.iter().all(|(_, share)| *share < 0.1), "{shares:?}");
}

#[test]
fn under_the_keyboard_walking_running_backing_and_waving() {
    for (keys, expected) in
        [(&[Key::Up][..], 1.25), (&[Key::Char('w'), Key::Shift], 3.2), (&[Key::Down], 1.25)]
    {
        let mut scene = scene("walker");
        let (entity, transform) =
            scene.world.query_mut::<(Entity, &Transform)>().with::<&Animator>().into_iter().next().unwrap();
        let scale = transform.scale;
        keys.iter().for_each(|key| scene.keys.press(*key));
        for _ in 0..120 {
            scene.step(STEP).unwrap();
        }
        scene.keys.press(Key::Space);
        let hand = humanoid().find_joint("RightHand").unwrap();
        let mut highest = 0.0_f32;
        let (share, speed) = slide(&mut scene, entity, 300, |scene| {
            scene.step(STEP).unwrap();
            highest = highest.max(scene.simulation.joints(&scene.world, entity).unwrap()[hand].translation.y);
        });
        println!("{keys:?}: {share:.3}");
        assert!(share < 0.1, "{keys:?}: {share}, {speed}, {highest}");
        assert!((speed / scale - expected).abs() < 0.01, "{keys:?}: {share}, {speed}, {highest}");
        assert!(highest > 1.35 * scale, "{keys:?}: {share}, {speed}, {highest}");
        assert!(scene.status.is_some_and(|status| !status.contains("waving")));
    }
}
