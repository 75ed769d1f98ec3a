//! Finds when a motion's feet are planted, and keeps the character's feet planted then.

mod detect;
mod footing;
mod knee;
mod level;
mod plant;
mod timeline;

use glam::{Affine3A, Quat, Vec3};

use self::detect::Contacts;
pub(super) use self::detect::detect;
pub(super) use self::footing::{Footing, Stance};
use self::footing::{Leg, LegPose};
use super::posing::Correction;
use super::rig::swing;

/// A foot that is within this share of a leg from its place is left alone.
const EXACT: f32 = 1e-5;

/// What changes in one pose.
#[derive(Clone, Default)]
pub(super) struct Fix {
    /// Of the pelvis.
    pub lift: f32,
    pub corrections: Vec<Correction>,
}

/// A fix for each key of the clip that has these `contacts`. `pose` gives the character's pose at a key, with a fix.
pub(super) fn keep(
    footing: &Footing<'_>,
    contacts: &Contacts,
    pose: impl Fn(usize, &Fix) -> Vec<Affine3A>,
) -> Vec<Fix> {
    let unfixed = vec![Fix::default(); contacts.timeline.clip.len()];
    if footing.legs.is_empty() || !footing.leg_length.is_normal() {
        return unfixed;
    }
    let measure = |fixes: &[Fix]| footing.measure(fixes.iter().enumerate().map(|(key, fix)| pose(key, fix)));
    let mut stances = measure(&unfixed);
    let levels = [0, 1].map(|side| level::level(contacts, &stances, side, footing.up));
    let fix = |stance: &Stance, key: usize, lift: f32, offsets: [Vec3; 2]| {
        let corrections = footing.legs.iter().enumerate().flat_map(|(side, leg)| {
            let offset = offsets[side] - footing.up * lift;
            let matters = offset.is_finite() && offset.length() > EXACT * footing.leg_length;
            corrections(leg, &stance.legs[side], matters.then_some(offset), levels[side][key])
        });
        Fix { lift, corrections: corrections.collect() }
    };
    let mut fixes = Vec::from_iter(
        stances.iter().enumerate().map(|(key, stance)| fix(stance, key, 0.0, [Vec3::ZERO; 2])),
    );
    // The first round sees the levelled feet. The second sees what bending the legs did to the mesh.
    for _ in 0..2 {
        footing.take_surface(&mut stances, &measure(&fixes));
        let moves = plant::plant(footing, &stances, contacts).into_iter().enumerate();
        fixes = moves.map(|(key, (lift, offsets))| fix(&stances[key], key, lift, offsets)).collect();
    }
    fixes
}

/// What moves an ankle by `offset` against the pelvis, and turns the foot and the toe by `level`.
fn corrections(leg: &Leg, pose: &LegPose, offset: Option<Vec3>, level: [Quat; 2]) -> Vec<Correction> {
    let turn = |joint: usize, rotation: Quat| Correction { joint, rotation, shift: Vec3::ZERO };
    let mut corrections = Vec::new();
    match (offset.map(|offset| pose.ankle + offset), leg.shin) {
        (Some(target), Some(shin)) => {
            let turns = knee::reach(pose, target).unwrap_or_default();
            corrections.extend([turn(leg.thigh, turns[0]), turn(shin, turns[1])]);
        }
        // A leg without a knee points at its target, and slides in its socket to reach it.
        (Some(target), None) => {
            let rotation = swing(pose.ankle - pose.hip, target - pose.hip).unwrap_or_default();
            let shift = target - pose.hip - rotation * (pose.ankle - pose.hip);
            corrections.push(Correction { joint: leg.thigh, rotation, shift });
        }
        (None, _) => {}
    }
    if let Some(foot) = leg.foot() {
        corrections.push(turn(foot, level[0]));
        corrections.extend(leg.toe.map(|toe| turn(toe, level[1])));
    }
    corrections
}
