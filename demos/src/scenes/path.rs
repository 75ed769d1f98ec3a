//! Runners who set off, run and slow to a stop along splines, and blend their gaits by their speed.

use std::f32::consts::TAU;

use throng::curves::{Ends, Follower, Repeat, SpeedProfile, Spline};
use throng::glam::{Quat, Vec3};
use throng::{Result, Tint, Transform};

use crate::content::shapes;
use crate::input::Orbit;
use crate::scene::baked_model::ClipSet;
use crate::scene::variety::{Stream, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([24, 12]),
    ..SceneInfo::new("path", "Characters set off, run and slow to a stop along splines", build)
};

/// Runners on one track, and the metres from one track to the next.
const RUNNERS: usize = 4;
const SPACING: f32 = 1.3;

/// The points of a track are bunched on purpose: travel by arc length does not notice.
fn track(index: usize) -> Result<Spline> {
    let points = [0.0, 0.04, 0.1, 0.22, 0.36, 0.42, 0.5, 0.63, 0.74, 0.8, 0.9].map(|share: f32| {
        let radius = 4.5 + 1.1 * (share * TAU * 3.0).sin() + index as f32 * SPACING;
        Quat::from_rotation_y(share * TAU) * Vec3::Z * radius * Vec3::new(1.35, 1.0, 1.0)
    });
    Spline::catmull_rom(&points, Ends::Closed)
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::new(scene, options, ClipSet::Everyday)?;
    // Stand, walk, run, walk and stand again, in seconds and shares of the top speed.
    let profile = SpeedProfile::curve([
        (0.0, 0.0),
        (1.0, 0.0),
        (2.0, 0.38),
        (4.0, 0.38),
        (6.0, 1.0),
        (11.0, 1.0),
        (13.0, 0.38),
        (14.5, 0.38),
        (16.0, 0.0),
        (17.0, 0.0),
    ])?;
    let marker = scene.add_prop(&shapes::cylinder(0.06, 0.01))?;
    let tracks = scene.agents.div_ceil(RUNNERS);
    for index in 0..tracks {
        let spline = track(index)?;
        scene.outline((0..=96).map(|nth| spline.position(spline.length() * nth as f32 / 96.0)));
        // Only the near tracks are marked out, so that the markers do not outnumber a crowd.
        let markers = if index < 8 { (spline.length() / 0.4) as usize } else { 0 };
        scene.world.spawn_batch((0..markers).map(|nth| {
            let place = spline.position(spline.length() * nth as f32 / markers as f32);
            (marker, Transform::at(place), Tint(Vec3::new(0.9, 0.85, 0.7)))
        }));
        for runner in index * RUNNERS..scene.agents.min((index + 1) * RUNNERS) {
            let (agent, transform, tint) = variety.body(runner, Vec3::ZERO, 0.0);
            let top_speed =
                variety.model(runner).run.speed * (1.0 + variety.jitter(Stream::Pace, index, 0.1));
            let mut follower = Follower::with_top_speed(spline.clone(), profile.clone(), top_speed)?;
            // Far enough apart that one has left the start before the next comes to a stop there.
            let share = ((runner % RUNNERS) as f32 + variety.unit(Stream::Along, index)) / RUNNERS as f32;
            follower.clock.time = f64::from(share * follower.duration());
            follower.clock.repeat = Repeat::Loop;
            scene.world.spawn((agent, transform, tint, follower, variety.locomotion(runner)));
        }
    }
    let radius = 5.0 + tracks.min(12) as f32 * SPACING;
    scene.orbit = Orbit { target: Vec3::Z * radius * 0.25, yaw: 0.0, pitch: 0.45, distance: radius * 1.65 };
    scene.shadow_margin = radius * 1.6;
    Ok(())
}
