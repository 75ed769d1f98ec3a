//! A field of agents on both sides of an avenue, down which the camera strolls.

use std::f32::consts::PI;

use throng::Result;
use throng::glam::Vec3;

use super::cast::{Activity, Cast, Draw};
use super::routes::Lane;
use super::{Scene, SceneOptions};
use crate::character::{RUN_SPEED, WALK_SPEED};
use crate::orbit::Orbit;

/// In metres: between lanes, between agents in a lane, and from the avenue's middle to the first lane.
const LANE_WIDTH: f32 = 1.1;
const GAP: f32 = 2.4;
const AVENUE: f32 = 2.6;

const EYE_HEIGHT: f32 = 1.8;

pub(super) fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let cast = Cast::new(scene, options, true)?;
    let per_lane = ((scene.agents as f32 * LANE_WIDTH / GAP).sqrt().ceil() as usize).max(1);
    let half_length = per_lane as f32 * GAP / 2.0;
    for (lane, first) in (0..scene.agents).step_by(per_lane).enumerate() {
        let x = (AVENUE + (lane / 2) as f32 * LANE_WIDTH) * if lane % 2 == 0 { 1.0 } else { -1.0 };
        let place = |index: usize| {
            let z = ((index - first) as f32 + 0.5 + cast.jitter(Draw::Along, index, 0.3)) * GAP - half_length;
            Vec3::new(x + cast.jitter(Draw::Across, index, 0.25), 0.0, z)
        };
        let members = first..scene.agents.min(first + per_lane);
        let activity = cast.unit(Draw::Activity, lane);
        if lane >= 2 && activity < 0.15 {
            scene.world.spawn_batch(members.map(|index| {
                cast.agent(index, place(index), cast.jitter(Draw::Heading, index, PI), Activity::Standing)
            }));
            continue;
        }
        let speed =
            if activity > 0.9 { RUN_SPEED } else { WALK_SPEED } * (1.0 + cast.jitter(Draw::Pace, lane, 0.12));
        let (heading, velocity) = if lane / 2 % 3 == 1 { (PI, -speed) } else { (0.0, speed) };
        scene.world.spawn_batch(members.map(|index| {
            let (agent, transform, tint, playback) =
                cast.agent(index, place(index), heading, Activity::Moving(speed));
            (agent, transform, tint, playback, Lane { velocity, half_length })
        }));
    }

    scene.camera_path = Some(Box::new(move |seconds| {
        // Out and back at a stroll, starting with most of the field ahead.
        let z = half_length * (0.6 - 0.5 * (seconds * 1.6 / half_length).sin());
        let (yaw, distance) = (0.3 * (seconds * 0.25).cos(), 10.0);
        let eye = Vec3::new(0.0, EYE_HEIGHT, z);
        let pitch = 0.06_f32;
        let ahead = -Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
        Orbit { target: eye + ahead * distance, yaw, pitch, distance }
    }));
    scene.shadow_margin = 25.0;
    scene.render.lighting.haze = 0.004;
    Ok(())
}
