//! A fountain, its onlookers, and rings of people who circle them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use throng::Result;
use throng::glam::{Quat, Vec3};

use super::cast::{Activity, Cast, Draw};
use super::routes::Ring;
use super::{Scene, SceneOptions, particles};
use crate::character::{RUN_SPEED, WALK_SPEED};
use crate::orbit::Orbit;

/// In metres: the innermost ring, the step to the next, and the gap between agents in one.
const INNER_RADIUS: f32 = 6.5;
const RING_WIDTH: f32 = 1.3;
const GAP: f32 = 2.2;

pub(super) fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let cast = Cast::new(scene, options, true)?;
    let (mut first, mut ring) = (0, 0);
    while first < scene.agents {
        let radius = INNER_RADIUS + ring as f32 * RING_WIDTH;
        let count = ((TAU * radius / GAP) as usize).min(scene.agents - first);
        let angle = |index: usize| {
            ((index - first) as f32 + cast.jitter(Draw::Along, index, 0.3)) * TAU / count as f32
        };
        let start = |index: usize| Vec3::Z * (radius + cast.jitter(Draw::Across, index, 0.3));
        if ring % 6 == 0 {
            scene.world.spawn_batch((first..first + count).map(|index| {
                let heading = angle(index) + PI + cast.jitter(Draw::Heading, index, 0.4);
                cast.agent(
                    index,
                    Quat::from_rotation_y(angle(index)) * start(index),
                    heading,
                    Activity::Standing,
                )
            }));
        } else {
            let speed = if ring % 6 == 3 { RUN_SPEED } else { WALK_SPEED }
                * (1.0 + cast.jitter(Draw::Pace, ring, 0.12));
            let direction = if ring % 2 == 0 { 1.0 } else { -1.0 };
            scene.world.spawn_batch((first..first + count).map(|index| {
                let (agent, start, tint, playback) =
                    cast.agent(index, start(index), direction * FRAC_PI_2, Activity::Moving(speed));
                (
                    agent,
                    start,
                    tint,
                    playback,
                    Ring { turning: direction * speed / radius, angle: angle(index), start },
                )
            }));
        }
        (first, ring) = (first + count, ring + 1);
    }
    particles::spawn_effect(scene, options)?;

    scene.orbit = Orbit { target: Vec3::Y * 1.6, yaw: 0.0, pitch: 0.2, distance: 19.0 };
    scene.shadow_margin = (INNER_RADIUS + ring as f32 * RING_WIDTH + 10.0).min(45.0);
    Ok(())
}
