//! The built-in loops, which play in place, on bodies of other proportions.

use throng::asset::{RawCharacter, RetargetOptions};
use throng::glam::{Affine3A, Quat, Vec3};
use throng_demos::content::character::{WALK_SPEED, humanoid};

use crate::conventions::{FOOT, FOREARM, THIGH};
use crate::disguise::Disguise;
use crate::{pose, skinned};

const WALK: usize = 1;
const TOE: usize = FOOT + 1;

/// The built-in character with its legs squeezed to a share of their length, and all above them lowered to match.
fn stubby(share: f32) -> RawCharacter {
    let mut rig = Disguise::new();
    let [ankle, hip] = [FOOT, THIGH].map(|joint| rig.places[joint].y);
    let squeeze = |point: &mut Vec3| point.y -= (point.y.clamp(ankle, hip) - ankle) * (1.0 - share);
    rig.places.iter_mut().for_each(squeeze);
    rig.raw.meshes.iter_mut().flat_map(|mesh| &mut mesh.positions).for_each(squeeze);
    rig.export(Quat::default, Affine3A::IDENTITY)
}

#[test]
fn a_walk_on_short_legs_still_loops_keeps_its_pace_and_stays_above_the_ground() {
    let share = 0.3;
    let character = stubby(share);
    let person = humanoid();
    let mut capture = humanoid();
    capture.meshes.clear();
    for motion in [&person, &capture] {
        let clip = &character.retarget(motion, &Default::default()).unwrap().clips[WALK];
        let [first, last] = [0.0, clip.duration()].map(|time| pose(&character, clip, time));
        assert!(first.iter().zip(&last).all(|(a, b)| a.translation.distance(b.translation) < 1e-3));

        // The left foot is flat on the ground in this part of the cycle.
        let times = [0.15, 0.35].map(|phase| phase * clip.duration());
        let [from, to] = times.map(|time| pose(&character, clip, time)[TOE].translation);
        let speed = (from - to).z / (times[1] - times[0]);
        assert!((speed / (WALK_SPEED * share) - 1.0).abs() < 0.02, "{speed}");

        for step in 0..16_u8 {
            let pose = pose(&character, clip, clip.duration() * f32::from(step) / 16.0);
            let vertices = character
                .meshes
                .iter()
                .flat_map(|mesh| (0..mesh.positions.len()).map(move |index| (mesh, index)));
            let lowest =
                vertices.map(|(mesh, index)| skinned(&character, &pose, mesh, index).y).fold(1.0, f32::min);
            assert!(lowest.abs() < 0.01, "{lowest}");
        }
    }
}

#[test]
fn arms_that_are_too_long_are_raised_to_the_ground() {
    let mut rig = Disguise::new();
    let hand = FOREARM + 1;
    rig.add("staff", hand, (rig.places[hand] - rig.places[FOREARM]) * 5.0);
    let character = rig.export(Quat::default, Affine3A::IDENTITY);
    let staff = character.joints.iter().position(|joint| joint.name == "staff").unwrap();
    let [kept, free] = [true, false].map(|contacts| {
        let mut options = RetargetOptions::default();
        options.contacts = contacts;
        let idle = &character.retarget(&humanoid(), &options).unwrap().clips[0];
        pose(&character, idle, 0.0)[staff].translation.y
    });
    assert!(kept.abs() < 0.02 && free < -0.2, "{kept}, {free}");
}
