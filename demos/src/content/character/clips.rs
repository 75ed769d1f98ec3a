//! The standing poses, and the sampling of every clip into keys.

use throng::asset::{RawClip, RawTrack, RawValues};
use throng::glam::{Quat, vec3};

use super::foot::planted;
use super::gait::{self, swell};
use super::pose::{Arm, Foot, Pose, Trunk, turn};
use super::skeleton::{HIPS, JOINT_COUNT, Skeleton};

/// Fewer would let a running foot sink into the ground between keys.
const KEYS_A_SECOND: f32 = 45.0;

pub fn all(skeleton: &Skeleton) -> Vec<RawClip> {
    vec![
        sample("Idle", 6.0, |phase| idle(skeleton, phase)),
        sample("Walk", gait::WALK_CYCLE, |phase| gait::walk(skeleton, phase)),
        sample("Run", gait::RUN_CYCLE, |phase| gait::run(skeleton, phase)),
        sample("Wave", 2.0, |phase| wave(skeleton, phase)),
    ]
}

/// It moves so little that a walk's keys serve.
pub fn shuffle(skeleton: &Skeleton) -> RawClip {
    let mut clip = sample("Shuffle", 1.0, |phase| gait::shuffle(skeleton, phase));
    clip.tracks.iter_mut().flat_map(|track| &mut track.times).for_each(|time| *time *= gait::SHUFFLE_CYCLE);
    clip
}

/// Samples a loop of `duration` seconds, given its pose at each phase from 0 to 1.
fn sample(name: &str, duration: f32, pose: impl Fn(f32) -> Pose) -> RawClip {
    sample_once(name, duration, |phase| pose(phase.fract()))
}

/// The same for a clip whose last pose is not its first.
pub(super) fn sample_once(name: &str, duration: f32, pose: impl Fn(f32) -> Pose) -> RawClip {
    let intervals = (duration * KEYS_A_SECOND).round() as usize;
    let times: Vec<_> = (0..=intervals).map(|key| duration * (key as f32 / intervals as f32)).collect();
    let poses: Vec<_> = (0..=intervals).map(|key| pose(key as f32 / intervals as f32)).collect();

    let mut clip = RawClip::default();
    clip.name = name.into();
    let mut add = |joint, values| clip.tracks.push(RawTrack::new(joint, times.clone(), values));
    add(HIPS, RawValues::Translation(poses.iter().map(|pose| pose.hips).collect()));
    for joint in 0..JOINT_COUNT {
        // No joint turns half a revolution, so a positive w keeps neighbouring keys in one hemisphere.
        let positive = |rotation: Quat| rotation.normalize() * rotation.w.signum();
        add(joint, RawValues::Rotation(poses.iter().map(|pose| positive(pose.rotations[joint])).collect()));
    }
    clip
}

/// The same in both standing clips, so that the feet stay put when one fades into the other.
fn standing_feet() -> [Foot; 2] {
    [planted(0.108, 0.0, 0.0, 10.0), planted(0.108, -0.025, 0.0, 10.0)]
}

/// `breath` and `sway` run from -1 to 1.
fn hanging_arm(breath: f32, sway: f32) -> Arm {
    Arm {
        shrug: -2.0 + breath,
        swing: -3.0 + 1.5 * sway,
        spread: 9.5 + 0.5 * breath,
        twist: -8.0,
        elbow: 16.0 + 2.0 * sway,
        pronation: 12.0,
        wrist: 0.0,
        curl: 19.0 + 2.0 * sway,
        splay: -1.5,
    }
}

/// Two breaths, while the weight passes from foot to foot and the head looks about.
fn idle(skeleton: &Skeleton, phase: f32) -> Pose {
    let breath = swell(phase, 2.0, 0.2);
    // The third harmonic flattens the crests, so the weight lingers on each foot.
    let weight = 1.1 * swell(phase, 1.0, 0.25) - 0.12 * swell(phase, 3.0, 0.25);
    let sway = swell(phase, 1.0, 0.35);
    let trunk = Trunk {
        shift: vec3(0.026 * weight, -0.0038, 0.008),
        pelvis: turn(0.0, 2.0 * weight, 2.0 * weight),
        chest: turn(0.5 - 1.2 * breath, -1.5 * sway, -1.2 * weight),
        head: turn(0.6 * breath, 7.0 * swell(phase, 1.0, 0.42), 0.8 * sway),
    };
    Pose::new(skeleton, &trunk, [hanging_arm(breath, sway), hanging_arm(breath, -sway)], standing_feet())
}

/// Three waves of the right hand, which stays raised.
fn wave(skeleton: &Skeleton, phase: f32) -> Pose {
    let beat = |crest| swell(phase, 3.0, crest);
    let sway = swell(phase, 1.0, 0.25);
    let trunk = Trunk {
        shift: vec3(0.018 + 0.005 * sway, -0.004, 0.008),
        pelvis: turn(0.0, -1.0, 1.5),
        chest: turn(-1.0, -4.0 + sway, -3.0 + 0.4 * beat(0.0)),
        head: turn(-2.0, -2.0, 3.0 + 1.5 * sway),
    };
    let raised = Arm {
        shrug: 11.0,
        swing: 48.0,
        spread: 52.0 + 3.0 * beat(-0.02),
        twist: 30.0 - 14.0 * beat(0.0),
        elbow: 104.0 + 10.0 * beat(0.0),
        pronation: 45.0,
        wrist: 13.0 * beat(0.04),
        curl: 3.0,
        splay: 5.0,
    };
    Pose::new(skeleton, &trunk, [Arm { spread: 12.5, ..hanging_arm(0.0, sway) }, raised], standing_feet())
}
