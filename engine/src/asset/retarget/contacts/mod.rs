//! Finds when a motion's feet are planted, and keeps the character's feet planted then.

mod arms;
mod detect;
mod footing;
mod knee;
mod level;
mod plant;
mod slip;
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

/// An arm may be this share of a leg in the ground, so that rounding does not raise it.
const GRAZING: f32 = 0.005;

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
    let mut turns = [0, 1].map(|side| level::level(footing, contacts, &stances, side));
    let mut moves = vec![(0.0, [Vec3::ZERO; 2]); stances.len()];
    // The first round sees the levelled feet. The second sees what the first did to the mesh.
    for is_first in [true, false] {
        let fixed = measure(&fixes(footing, &stances, &moves, &turns));
        footing.take_surface(&mut stances, &fixed);
        moves = plant::plant(footing, &stances, contacts);
        // A leg without a knee points at its target. That tilts its sole, so the last round leaves it so.
        for side in (0..2).filter(|side| is_first && footing.legs[*side].shin.is_none()) {
            for ((turn, stance), (_, offsets)) in turns[side].iter_mut().zip(&stances).zip(&moves) {
                let leg = stance.legs[side].ankle - stance.legs[side].hip;
                turn[0] =
                    swing(leg, leg + offsets[side].reject_from_normalized(footing.up)).unwrap_or_default();
            }
        }
    }
    let mut fixes = fixes(footing, &stances, &moves, &turns);
    raise_arms(footing, contacts, &stances, &mut fixes, pose);
    fixes
}

fn raise_arms(
    footing: &Footing<'_>,
    contacts: &Contacts,
    stances: &[Stance],
    fixes: &mut [Fix],
    pose: impl Fn(usize, &Fix) -> Vec<Affine3A>,
) {
    for arm in &footing.arms {
        let depths = &contacts.arm_depth[contacts.timeline.clip.clone()];
        let floor = |key: usize| footing.ground() - depths[key] - GRAZING * footing.leg_length;
        let is_low = |key: usize| stances[key].arms + fixes[key].lift < floor(key);
        if (0..fixes.len()).any(is_low) {
            let need = |(key, fix)| arm.need(&pose(key, fix), footing.up, floor(key));
            let needs = Vec::from_iter(fixes.iter().enumerate().map(need));
            for (fix, rotation) in fixes.iter_mut().zip(arms::raise(&contacts.timeline, &needs)) {
                fix.corrections.push(Correction { joint: arm.joint, rotation, shift: Vec3::ZERO });
            }
        }
    }
}

/// For each key, `moves` has the lift of the pelvis and the offsets of the ankles, and `turns` the rotations of each
/// leg's last bone and toe.
fn fixes(
    footing: &Footing<'_>,
    stances: &[Stance],
    moves: &[(f32, [Vec3; 2])],
    turns: &[Vec<[Quat; 2]>; 2],
) -> Vec<Fix> {
    let fix = |(key, &(lift, offsets)): (usize, &(f32, [Vec3; 2]))| {
        let corrections = footing.legs.iter().enumerate().flat_map(|(side, leg)| {
            let offset = offsets[side] - footing.up * lift;
            let matters = offset.is_finite() && offset.length() > EXACT * footing.leg_length;
            corrections(leg, &stances[key].legs[side], matters.then_some(offset), turns[side][key])
        });
        Fix { lift, corrections: corrections.collect() }
    };
    moves.iter().enumerate().map(fix).collect()
}

/// What moves an ankle by `offset` against the pelvis, and turns the leg's last bone and its toe.
fn corrections(leg: &Leg, pose: &LegPose, offset: Option<Vec3>, turns: [Quat; 2]) -> Vec<Correction> {
    let Some(shin) = leg.shin else {
        // A leg without a knee slides in its socket.
        let bone = pose.ankle - pose.hip;
        let shift = bone + offset.unwrap_or_default() - turns[0] * bone;
        return vec![Correction { joint: leg.thigh, rotation: turns[0], shift }];
    };
    let [upper, lower] = offset.and_then(|offset| knee::reach(pose, pose.ankle + offset)).unwrap_or_default();
    let mut rotations = vec![(leg.thigh, upper), (shin, lower)];
    if leg.last != shin {
        rotations.push((leg.last, turns[0]));
        rotations.extend(leg.toe.map(|toe| (toe, turns[1])));
    }
    rotations.into_iter().map(|(joint, rotation)| Correction { joint, rotation, shift: Vec3::ZERO }).collect()
}
