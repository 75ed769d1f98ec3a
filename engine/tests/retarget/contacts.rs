//! Feet that are planted in a motion stay so on a body of other proportions.

use throng::asset::RetargetOptions;

use crate::poses::posed;
use crate::*;

/// A squat of one second with both feet on their spots. The hips move back as they sink.
fn squat() -> RawCharacter {
    let mut raw = body(&MIXAMO, 0.5, Vec3::X * 0.3);
    let times = Vec::from_iter((0..=60_u8).map(|key| f32::from(key) / 60.0));
    let angles = |time: &f32| (-1.2 * time, 0.5 * time);
    let turn = |joint: usize, angle: fn((f32, f32)) -> f32| {
        let values = times.iter().map(|time| Quat::from_rotation_x(angle(angles(time))));
        RawTrack::new(joint, times.clone(), RawValues::Rotation(values.collect()))
    };
    let hips = times.iter().map(angles).map(|(thigh, shin)| {
        vec3(0.0, 0.1, 0.0)
            + 0.5 * (Quat::from_rotation_x(thigh) * Vec3::Y + Quat::from_rotation_x(shin) * Vec3::Y)
    });
    let mut clip = RawClip::default();
    clip.tracks.push(RawTrack::new(0, times.clone(), RawValues::Translation(hips.collect())));
    for side in [0, 8] {
        clip.tracks.push(turn(THIGH + side, |(thigh, _)| thigh));
        clip.tracks.push(turn(SHIN + side, |(thigh, shin)| shin - thigh));
        clip.tracks.push(turn(FOOT + side, |(_, shin)| -shin));
    }
    raw.clips.push(clip);
    raw
}

/// How far the left ankle strays from where it starts, and from its height at rest.
fn straying(contacts: bool) -> [f32; 2] {
    let mut character = body(&UNREAL, 0.4, Vec3::X * 0.3);
    for side in [0, 8] {
        character.joints[SHIN + side].translation.y = -0.28;
        character.joints[FOOT + side].translation.y = -0.52;
    }
    let mut options = RetargetOptions::default();
    options.contacts = contacts;
    let ankles =
        [0.0, 0.3, 0.6, 1.0].map(|time| posed(&character, &squat(), &options, time)[FOOT].translation);
    let slide = ankles.map(|ankle| (ankle - ankles[0]).with_y(0.0).length());
    [slide, ankles.map(|ankle| (ankle.y - 0.1).abs())].map(|errors| errors.into_iter().fold(0.0, f32::max))
}

#[test]
fn a_squat_on_short_thighs_keeps_the_feet_on_their_spots() {
    let [slide, depth] = straying(true);
    assert!(slide < 2e-3 && depth < 2e-3, "{slide}, {depth}");
    let [slide, depth] = straying(false);
    assert!(slide > 0.1 && depth > 0.05, "{slide}, {depth}");
}
