//! Lays a foot or its toe on the ground while the motion's is so. A capture's feet wobble, and often rest askew.

use glam::{Quat, Vec3, Vec4};

use super::detect::Contacts;
use super::footing::{Footing, Stance};
use super::timeline::{ease, runs};

/// The most radians that a foot and a toe are turned by. Many captures do not bend their toes at all.
const MOST_TURN: [f32; 2] = [0.35, 1.5];
/// The seconds in which they return to the motion's rotation.
const RELEASE: f32 = 0.15;
/// A foot that tips up by this many radians stands on its heel alone.
const TIPPED: f32 = 0.1;

/// For each key, the rotations that level one foot and its toe.
pub(super) fn level(
    footing: &Footing<'_>,
    contacts: &Contacts,
    stances: &[Stance],
    side: usize,
) -> Vec<[Quat; 2]> {
    let up = footing.up;
    let timeline = &contacts.timeline;
    let contact = &contacts.feet[side];
    let turns = Vec::from_iter(timeline.keys.iter().map(|key| stances[*key].legs[side].turns));

    let mut held = vec![None; turns.len()];
    for run in runs(&contact.flat, |flat| *flat) {
        let first = turns[run.start][0];
        let sum =
            turns[run.clone()].iter().map(|[foot, _]| Vec4::from(*foot) * foot.dot(first).signum()).sum();
        for index in run {
            held[index] = Some(change(turns[index][0], heading(sum, up), MOST_TURN[0]));
        }
    }
    let foot = Vec::from_iter(timeline.bridge(&held, RELEASE).into_iter().map(Quat::from_scaled_axis));

    // A toe points where its foot does, so a foot can still pivot on it. On a foot that tips up, it is straight.
    let rest = footing.at_rest.legs[side];
    let along = (rest.toe - rest.ankle).normalize_or_zero();
    let weights = timeline.fade(&contact.on_toe, RELEASE);
    let both = |index: usize| {
        let [own, toe] = turns[index].map(|turn| foot[index] * turn);
        let tipped = ease(up.dot(own * along - along) / TIPPED);
        let wanted = heading(own.into(), up).slerp(own, tipped);
        let bend = Quat::from_scaled_axis(change(toe, wanted, MOST_TURN[1]) * weights[index]);
        [foot[index], bend * foot[index]]
    };
    timeline.clip.clone().map(both).collect()
}

/// The part of a rotation that is about `up`.
fn heading(rotation: Vec4, up: Vec3) -> Quat {
    Quat::from_vec4(rotation.truncate().project_onto_normalized(up).extend(rotation.w).normalize_or(Vec4::W))
}

/// From one rotation towards another, as an axis times an angle.
fn change(from: Quat, to: Quat, most: f32) -> Vec3 {
    let change = to * from.inverse();
    let shortest = if change.w < 0.0 { -change } else { change };
    shortest.to_scaled_axis().clamp_length_max(most)
}
