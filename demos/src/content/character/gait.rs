//! Walking and running. A phase is a fraction of the cycle, from the strike of the left heel.
//!
//! The height of the hips is tuned against the feet's paths so that the knees come close to straight
//! but never lock. A change to either calls for a look at the other.

use std::f32::consts::TAU;

use throng::glam::{vec3, vec4};

use super::foot::FootPath;
use super::pose::{Arm, Pose, Trunk, turn};
use super::skeleton::Skeleton;
use super::{RUN_SPEED, SHUFFLE_SPEED, WALK_SPEED};

/// Seconds for two steps.
pub const WALK_CYCLE: f32 = 32.0 / 30.0;
/// Seconds for two steps.
pub const RUN_CYCLE: f32 = 22.0 / 30.0;

/// Seconds for two steps.
pub const SHUFFLE_CYCLE: f32 = 4.0;

/// The walk's timing, so that their blends keep a foot planted; and enough lift that the other one clears the ground.
const SHUFFLE: FootPath = FootPath {
    length: SHUFFLE_SPEED * SHUFFLE_CYCLE,
    track: 0.095,
    reach: 0.05,
    yaw: 9.0,
    strike_pitch: 3.0,
    push_pitch: 9.0,
    swing: [
        (0.68, vec4(0.145, -0.05, 9.0, 2.0)),
        (0.8, vec4(0.14, 0.0, 2.0, 0.0)),
        (0.91, vec4(0.122, 0.04, -2.0, 0.0)),
    ],
    ..WALK
};

const WALK: FootPath = FootPath {
    length: WALK_SPEED * WALK_CYCLE,
    track: 0.07,
    reach: 0.297,
    yaw: 6.0,
    strike_pitch: 20.0,
    push_pitch: 58.0,
    flat: 0.125,
    heel_off: 0.28,
    toe_off: 19.0 / 32.0,
    swing: [
        (0.68, vec4(0.235, -0.28, 60.0, 14.0)),
        (0.8, vec4(0.142, 0.0, 14.0, 3.0)),
        (0.91, vec4(0.116, 0.238, -12.0, 4.0)),
    ],
};

const RUN: FootPath = FootPath {
    length: RUN_SPEED * RUN_CYCLE,
    track: 0.055,
    reach: 0.245,
    yaw: 4.0,
    strike_pitch: 10.0,
    push_pitch: 56.0,
    flat: 2.0 / 22.0,
    heel_off: 0.12,
    toe_off: 7.0 / 22.0,
    swing: [
        (0.48, vec4(0.39, -0.49, 95.0, 8.0)),
        (0.68, vec4(0.37, -0.13, 55.0, 0.0)),
        (0.87, vec4(0.18, 0.21, 2.0, 5.0)),
    ],
};

/// A cosine that repeats `count` times a cycle and has a crest at the phase `crest`.
pub fn swell(phase: f32, count: f32, crest: f32) -> f32 {
    (TAU * count * (phase - crest)).cos()
}

pub fn walk(skeleton: &Skeleton, phase: f32) -> Pose {
    stroll(skeleton, phase, &WALK, 1.0)
}

pub fn shuffle(skeleton: &Skeleton, phase: f32) -> Pose {
    stroll(skeleton, phase, &SHUFFLE, 0.15)
}

/// `vigour` scales all that swings.
fn stroll(skeleton: &Skeleton, phase: f32, feet: &FootPath, vigour: f32) -> Pose {
    let stride = |crest| vigour * swell(phase, 1.0, crest);
    let step = |crest| vigour * swell(phase, 2.0, crest);
    let trunk = Trunk {
        // Highest over the standing foot, and towards it.
        shift: vec3(0.018 * stride(0.28), -0.0195 + 0.012 * step(0.27), 0.003 * step(0.05)),
        pelvis: turn(2.0, -6.0 * stride(0.0), 2.5 * stride(0.16)),
        chest: turn(3.0 + 0.7 * step(0.1), 5.0 * stride(0.02), -stride(0.2)),
        head: turn(0.5 * step(0.2), 0.8 * stride(0.05), 0.0),
    };
    let arms = [0.5, 0.0].map(|forward| Arm {
        shrug: -2.0,
        swing: -4.0 + 18.0 * stride(forward + 0.01),
        spread: 9.5 - 1.0 * stride(forward),
        twist: -6.0,
        // The forearm and the hand trail the upper arm.
        elbow: 22.0 + 11.0 * stride(forward + 0.06),
        pronation: 10.0,
        wrist: 5.0 * stride(forward + 0.14),
        curl: 20.0,
        splay: -1.5,
    });
    Pose::new(skeleton, &trunk, arms, [phase, phase + 0.5].map(|phase| feet.foot(phase)))
}

pub fn run(skeleton: &Skeleton, phase: f32) -> Pose {
    let stride = |crest| swell(phase, 1.0, crest);
    let step = |crest| swell(phase, 2.0, crest);
    let trunk = Trunk {
        // Lowest over the standing foot, and highest in flight.
        shift: vec3(0.01 * stride(0.17), -0.05 + 0.03 * step(0.385), 0.0),
        pelvis: turn(8.0, -6.0 * stride(0.9), 3.5 * stride(0.13)),
        chest: turn(11.0 + 1.5 * step(0.18), 11.0 * stride(0.92), -stride(0.15)),
        head: turn(3.0 + step(0.25), 1.5 * stride(0.95), 0.0),
    };
    let arms = [0.42, 0.92].map(|forward| Arm {
        shrug: -1.0 + step(0.45),
        swing: -8.0 + 33.0 * stride(forward),
        spread: 15.0 - 3.0 * stride(forward),
        twist: -14.0 - 7.0 * stride(forward),
        elbow: 94.0 + 11.0 * stride(forward + 0.04),
        pronation: 10.0,
        wrist: 4.0 * stride(forward + 0.12),
        curl: 55.0,
        splay: -2.0,
    });
    Pose::new(skeleton, &trunk, arms, [phase, phase + 0.5].map(|phase| RUN.foot(phase)))
}
