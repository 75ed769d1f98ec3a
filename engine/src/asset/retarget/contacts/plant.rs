//! Moves the character's feet to where the motion's contacts want them, and its pelvis so that they reach.
//!
//! Lengths are in legs.

use glam::Vec3;

use super::detect::Contacts;
use super::footing::{Footing, Stance};
use super::timeline::{ease, runs};

/// The seconds in which a foot that is lifted returns to the motion's way.
const RELEASE: f32 = 0.25;
/// A foot that is held further than this from where the motion has it is dragged along. Wide hips and long feet on
/// short legs need much of it.
const MOST_OFFSET: f32 = 0.8;
/// Above this height a foot is left where the motion has it.
const FREE_HEIGHT: f32 = 0.25;

/// The seconds over which the pelvis takes up a foot's weight, and over which its height is blurred.
const LOADING: f32 = 0.15;
const PELVIS_BLUR: f32 = 0.03;
/// The speed a second at which the pelvis gives way before a foot would be out of reach.
const PELVIS_SPEED: f32 = 0.5;
/// A leg is stretched to no more than this share of its length, unless the motion does so.
const STRETCH: f32 = 0.999;
/// Nor is it folded further than to this distance from its shortest span.
const FOLD: f32 = 0.1;

/// For each key, how far the pelvis must rise and how far each foot must move.
pub(super) fn plant(footing: &Footing<'_>, stances: &[Stance], contacts: &Contacts) -> Vec<(f32, [Vec3; 2])> {
    let stances = Vec::from_iter(contacts.timeline.keys.iter().map(|key| &stances[*key]));
    let planter = Planter { footing, stances, contacts };
    let offsets = [0, 1].map(|side| planter.offsets(side));
    let lifts = planter.lifts(&offsets);
    let moves = |index: usize| {
        let lift = if lifts[index].is_finite() { lifts[index] } else { 0.0 };
        (lift, [offsets[0][index], offsets[1][index]])
    };
    contacts.timeline.clip.clone().map(moves).collect()
}

struct Planter<'a> {
    footing: &'a Footing<'a>,
    /// The character's, for each time of the timeline.
    stances: Vec<&'a Stance>,
    contacts: &'a Contacts,
}

impl Planter<'_> {
    /// How far one foot must move at each time.
    fn offsets(&self, side: usize) -> Vec<Vec3> {
        let Footing { up, leg_length, .. } = *self.footing;
        let foot = &self.contacts.feet[side];
        let has_toe = self.footing.legs[side].toe.is_some();
        let mut held = vec![None; self.stances.len()];
        for run in runs(&foot.planted, |planted| *planted) {
            let mut offset = Vec3::ZERO;
            let undo_slip = |index: usize| {
                let leg = &self.stances[index].legs[side];
                // A foot pivots on a toe that lies on the ground, and otherwise rolls on its sole.
                let slip = if has_toe && foot.on_toe[index] { leg.slip.toe } else { leg.slip.centre };
                if index > run.start && !self.contacts.timeline.follows_cut(index) {
                    offset += foot.slip[index] - slip;
                }
                offset
            };
            let offsets = Vec::from_iter(run.clone().map(undo_slip));
            // The foot stays at the mean of where it would have been.
            let mean = offsets.iter().sum::<Vec3>() / offsets.len() as f32;
            for (held, offset) in held[run].iter_mut().zip(offsets) {
                *held = Some((offset - mean).clamp_length_max(MOST_OFFSET * leg_length));
            }
        }
        let mut offsets = self.contacts.timeline.bridge(&held, RELEASE);
        for (index, offset) in offsets.iter_mut().enumerate() {
            let wanted = foot.clearance[index];
            let height = self.stances[index].legs[side].sole - self.footing.ground();
            let nearness = 1.0 - ease(wanted / (FREE_HEIGHT * leg_length));
            *offset += up * ((wanted - height) * nearness).max(wanted.min(0.0) - height);
        }
        offsets
    }

    /// How far the pelvis must rise at each time. Planted legs keep their bend as nearly as both can, no planted
    /// foot is out of reach, and the body stays above the ground.
    fn lifts(&self, offsets: &[Vec<Vec3>; 2]) -> Vec<f32> {
        let Footing { up, leg_length, .. } = *self.footing;
        let timeline = &self.contacts.timeline;
        let loads = [0, 1].map(|side| timeline.fade(&self.contacts.feet[side].planted, LOADING));
        let legs = |index: usize| {
            [0, 1].map(|side| (&self.stances[index].legs[side], offsets[side][index], loads[side][index]))
        };
        let indices = 0..self.stances.len();

        let mut lifts = Vec::from_iter(indices.clone().map(|index| {
            let wishes = legs(index).map(|(leg, offset, load)| {
                let along = (leg.hip - leg.ankle).normalize_or_zero();
                // The height of the pelvis does little for a leg that lies flat.
                load * offset.dot(along) * along.dot(up) / along.dot(up).powi(2).max(0.5)
            });
            (wishes[0] + wishes[1]) / (loads[0][index] + loads[1][index]).max(1.0)
        }));
        timeline.smooth(&mut lifts, PELVIS_BLUR);

        let mut drops = Vec::from_iter(indices.clone().map(|index| {
            let drops = legs(index).map(|(leg, offset, load)| {
                let span = (STRETCH * leg.length()).max(leg.hip.distance(leg.ankle));
                let to_hip = leg.hip - leg.ankle - offset;
                let highest =
                    (span * span - to_hip.reject_from_normalized(up).length_squared()).max(0.0).sqrt();
                load * ease(2.0 * to_hip.dot(up) / span) * (highest - to_hip.dot(up) - lifts[index]).min(0.0)
            });
            drops[0].min(drops[1])
        }));
        timeline.limit_slope(&mut drops, PELVIS_SPEED * leg_length);

        let has_knees = self.footing.legs.iter().all(|leg| leg.shin.is_some());
        let lift = |index: usize| {
            let floor = self.footing.ground() - self.contacts.body_depth[index];
            let lift = (lifts[index] + drops[index]).max(floor - self.stances[index].body);
            let [left, right] = legs(index).map(|(leg, offset, load)| {
                let folded = (leg.hip.distance(leg.knee) - leg.knee.distance(leg.ankle)).abs();
                let least = (folded + FOLD * leg_length).min(leg.hip.distance(leg.ankle));
                2.0 * load * (least - (leg.hip + up * lift).distance(leg.ankle + offset)).max(0.0)
            });
            if has_knees { lift + left.max(right) } else { lift }
        };
        indices.map(lift).collect()
    }
}
