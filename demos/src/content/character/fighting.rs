//! What the character needs for a battle: a sword, a strike and a fall.

use std::f32::consts::{FRAC_PI_2, PI};

use throng::ClipEvent;
use throng::asset::RawCharacter;
use throng::glam::{FloatExt, Quat, vec3};

use super::clips::sample_once;
use super::foot::planted;
use super::pose::{Arm, Foot, Pose, Trunk, turn};
use super::skeleton::{HAND, Side, Skeleton, arm_spread};
use crate::content::shapes;

/// In seconds.
const STRIKE_LENGTH: f32 = 1.2;
const FALL_LENGTH: f32 = 0.9;
/// The phases of a strike at which the sword is highest, and at which it lands.
const RAISED: f32 = 0.55;
const LANDED: f32 = 0.72;

/// Gives [`humanoid`](super::humanoid) a sword, and the clips "Strike" and "Fall".
pub(crate) fn arm(raw: &mut RawCharacter) {
    let skeleton = Skeleton::new();
    let mut strike = sample_once("Strike", STRIKE_LENGTH, |phase| strike(&skeleton, phase));
    strike.events.push(ClipEvent::new(ClipEvent::STRIKE, LANDED * STRIKE_LENGTH));
    let fall = sample_once("Fall", FALL_LENGTH, |phase| fall(&skeleton, phase));
    raw.clips.extend([strike, fall]);

    let rotation = Side::Right.rotation(arm_spread() * Quat::from_rotation_x(115_f32.to_radians()));
    let palm = Side::Right.point(arm_spread() * vec3(-0.028, -0.08, 0.0));
    for mut mesh in shapes::sword().meshes {
        mesh.joint = Side::Right.joint(HAND);
        mesh.material.tint = 0.0;
        mesh.positions.iter_mut().for_each(|position| *position = rotation * (*position * 0.8) + palm);
        mesh.normals.iter_mut().for_each(|normal| *normal = rotation * *normal);
        raw.meshes.push(mesh);
    }
}

/// The value at `phase` of one that eases from its guard to its raised value, to its landed one, and back.
fn through_strike(phase: f32, [guard, raised, landed]: [f32; 3]) -> f32 {
    let eased = |start: f32, end: f32| {
        let share = ((phase - start) / (end - start)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    guard.lerp(raised, eased(0.1, RAISED)).lerp(landed, eased(RAISED, LANDED)).lerp(guard, eased(LANDED, 1.0))
}

/// A cut from above with the right hand, behind a raised left fist.
fn strike(skeleton: &Skeleton, phase: f32) -> Pose {
    let at = |values| through_strike(phase, values);
    let trunk = Trunk {
        shift: vec3(0.0, at([-0.06, -0.04, -0.1]), at([0.0, -0.04, 0.07])),
        pelvis: turn(at([4.0, 0.0, 10.0]), at([-10.0, -18.0, 4.0]), 0.0),
        chest: turn(at([8.0, -8.0, 24.0]), at([-8.0, -28.0, 18.0]), 0.0),
        head: turn(at([4.0, 0.0, 10.0]), 0.0, 0.0),
    };
    let fist = Arm { spread: 16.0, curl: 68.0, ..Arm::default() };
    let guard = Arm { swing: at([35.0, 50.0, 10.0]), elbow: 100.0, ..fist };
    let sword = Arm {
        shrug: at([0.0, 12.0, 0.0]),
        swing: at([25.0, 135.0, 55.0]),
        elbow: at([75.0, 80.0, 12.0]),
        wrist: at([0.0, 10.0, -25.0]),
        ..fist
    };
    Pose::new(
        skeleton,
        &trunk,
        [guard, sword],
        [planted(0.14, 0.2, 0.0, 5.0), planted(0.14, -0.2, 0.0, 30.0)],
    )
}

/// The knees give way, and the body tips over onto its back.
fn fall(skeleton: &Skeleton, phase: f32) -> Pose {
    let down = phase * phase;
    let (sine, cosine) = (down * FRAC_PI_2).sin_cos();
    let buckle = (phase * PI).sin();
    let trunk = Trunk {
        shift: vec3(0.0, 0.85 * (cosine * (1.0 - 0.3 * buckle) - 1.0), -0.76 * sine * (1.0 - 0.3 * buckle)),
        pelvis: turn(-90.0 * down, 0.0, 0.0),
        chest: turn(-90.0 * down + 20.0 * buckle, 0.0, 0.0),
        head: turn(-90.0 * down + 35.0 * buckle, 0.0, 0.0) * turn(0.0, 35.0 * down, 0.0),
    };
    let arm = |spread: f32| Arm {
        swing: 60.0 * buckle - 6.0 * down,
        spread: 10.0 + spread * down,
        elbow: 8.0 + 40.0 * buckle,
        pronation: 85.0 * down,
        curl: 35.0,
        ..Arm::default()
    };
    let foot = |across: f32, along: f32| Foot { pitch: -70.0 * down, ..planted(across, along, 0.0, 10.0) };
    Pose::new(skeleton, &trunk, [arm(25.0), arm(50.0)], [foot(0.11 + 0.08 * down, 0.04), foot(0.11, -0.03)])
}
