//! Lays a foot flat and holds it still while the motion's is so. A capture's feet wobble, and often rest askew.

use glam::{Quat, Vec3, Vec4};

use super::detect::Contacts;
use super::footing::Stance;
use super::timeline::runs;

/// No foot is turned by more radians than this.
const MOST_TURN: f32 = 0.35;
/// The seconds in which a foot returns to the motion's rotation.
const RELEASE: f32 = 0.15;

/// For each key, the rotations that level one foot and its toe.
pub(super) fn level(contacts: &Contacts, stances: &[Stance], side: usize, up: Vec3) -> Vec<[Quat; 2]> {
    let timeline = &contacts.timeline;
    let [foot, toe] = [0, 1].map(|joint| {
        let turns = |index: usize| stances[timeline.keys[index]].legs[side].turns;
        let mut held = vec![None; timeline.keys.len()];
        for run in runs(&contacts.feet[side].flat, |flat| *flat) {
            let first = turns(run.start)[0];
            let aligned =
                run.clone().map(|index| Vec4::from(turns(index)[0]) * turns(index)[0].dot(first).signum());
            let mean: Vec4 = aligned.sum();
            let heading = Quat::from_vec4(
                mean.truncate().project_onto_normalized(up).extend(mean.w).normalize_or(Vec4::W),
            );
            for index in run {
                let change = heading * turns(index)[joint].inverse();
                let shortest = if change.w < 0.0 { -change } else { change };
                held[index] = Some(shortest.to_scaled_axis().clamp_length_max(MOST_TURN));
            }
        }
        timeline.bridge(&held, RELEASE)
    });
    timeline.clip.clone().map(|index| [foot[index], toe[index]].map(Quat::from_scaled_axis)).collect()
}
