//! Finds when a motion's feet are planted, and how high they are otherwise.
//!
//! Lengths are in legs. The limits were tuned on optical captures of walking, jumping and boxing.

use glam::{Quat, Vec3};

use super::footing::{Footing, LegPose, Stance};
use super::timeline::{Timeline, runs};

/// A captured ankle or toe is planted while it is this near to its level on the ground, and this slow a second.
const LOW: f32 = 0.07;
const SLOW: f32 = 0.35;
/// A planted foot is flat while its ankle is this near to its level, and moves this slowly against its toe.
const FLAT: f32 = 0.03;
const STILL: f32 = 0.15;
/// Speeds are measured over this many seconds either way, which hides a capture's jitter.
const SPEED_WINDOW: f32 = 0.03;
/// A contact of fewer seconds is a foot that brushes the ground.
const SHORTEST_CONTACT: f32 = 0.05;
/// A break of fewer seconds in a contact is jitter.
const SHORTEST_STEP: f32 = 0.1;
/// The seconds in which a captured foot is brought down to the ground before it is planted.
const SETTLING: f32 = 0.2;

/// The sole of a mesh touches the ground within this height.
const TOUCHING: f32 = 0.02;

/// A clip is cut where the legs move this far between two keys, and this many times as far as before and after.
const CUT: f32 = 0.03;
const ABRUPT: f32 = 8.0;

/// A clip loops if its legs end this near to how they start.
const SEAM: f32 = 0.01;

/// What a motion's feet do at each time of a timeline, in the character's space and units.
pub(in crate::asset::retarget) struct Contacts {
    pub(super) timeline: Timeline,
    pub(super) feet: [Foot; 2],
    /// How far the body and the arms may sink into the ground, since the motion's own do.
    pub(super) body_depth: Vec<f32>,
    pub(super) arm_depth: Vec<f32>,
}

pub(super) struct Foot {
    pub planted: Vec<bool>,
    /// Whether it is planted with heel and toe, and should not turn at all.
    pub flat: Vec<bool>,
    /// Whether its toe is planted, and should lie on the ground.
    pub on_toe: Vec<bool>,
    /// The height of the sole over the ground.
    pub clearance: Vec<f32>,
    /// How far it should move from the time before, while it is planted.
    pub slip: Vec<Vec3>,
}

/// `None` for a motion without two legs. `space` and `scale` take the motion's lengths to the character's.
pub(in crate::asset::retarget) fn detect(
    footing: &Footing<'_>,
    times: &[f32],
    stances: &[Stance],
    space: Quat,
    scale: f32,
) -> Option<Contacts> {
    let leg = footing.leg_length;
    if footing.legs.is_empty() || !leg.is_normal() {
        return None;
    }
    let [first, last] = [stances.first()?, stances.last()?];
    let closes = |(start, end): (&LegPose, &LegPose)| {
        let turned = (end.ankle - last.pelvis).distance(start.ankle - first.pelvis);
        turned + footing.up.dot(end.ankle - start.ankle).abs() < SEAM * leg
    };
    let timeline = Timeline::new(times, shots(stances, leg), first.legs.iter().zip(&last.legs).all(closes));
    let mut feet = if footing.rig.is_modelled() {
        [0, 1].map(|side| authored(footing, &timeline, stances, side))
    } else {
        captured(footing, &timeline, times, stances)
    };
    for foot in &mut feet {
        foot.clearance.iter_mut().for_each(|clearance| *clearance *= scale);
        foot.slip.iter_mut().for_each(|slip| *slip = space * *slip * scale);
    }
    let depths = |height: fn(&Stance) -> f32| {
        timeline.keys.iter().map(|key| (footing.ground() - height(&stances[*key])).max(0.0) * scale).collect()
    };
    Some(Contacts {
        body_depth: depths(|stance| stance.body),
        arm_depth: depths(|stance| stance.arms),
        timeline,
        feet,
    })
}

/// For each key, how many cuts it comes after. Many captures start with one frame of a T-pose.
fn shots(stances: &[Stance], leg: f32) -> Vec<usize> {
    let moved = |[from, to]: &[Stance; 2]| {
        let legs = from.legs.iter().zip(&to.legs);
        legs.map(|(from, to)| from.knee.distance(to.knee).max(from.toe.distance(to.toe))).fold(0.0, f32::max)
    };
    let steps = Vec::from_iter(stances.array_windows().map(moved));
    let mut shots = vec![0];
    for (index, step) in steps.iter().enumerate() {
        let neighbours =
            [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|other| steps.get(other?));
        let is_abrupt = neighbours.copied().reduce(f32::max).is_some_and(|other| *step > ABRUPT * other);
        shots.push(shots[index] + usize::from(*step > CUT * leg && is_abrupt));
    }
    shots
}

/// A clip that was made on a mesh is taken as it is meant, with any sliding and sinking.
fn authored(footing: &Footing<'_>, timeline: &Timeline, stances: &[Stance], side: usize) -> Foot {
    let legs = timeline.keys.iter().map(|key| &stances[*key].legs[side]);
    let clearance = Vec::from_iter(legs.clone().map(|leg| leg.sole - footing.ground()));
    let planted = clearance.iter().map(|height| *height < TOUCHING * footing.leg_length).collect();
    let never = vec![false; clearance.len()];
    Foot {
        planted,
        flat: never.clone(),
        on_toe: never,
        clearance,
        slip: legs.map(|leg| leg.slip.centre).collect(),
    }
}

/// An ankle or a toe at one key.
struct Marker {
    /// Over its level on the ground.
    height: f32,
    /// Just before the key, and just after it. A landing is still from its first key on.
    velocities: [Vec3; 2],
}

impl Marker {
    fn velocity(&self) -> Vec3 {
        self.velocities[0].midpoint(self.velocities[1])
    }
}

/// A capture has no soles, and its feet jitter and drift. So they are planted wherever they nearly are.
fn captured(footing: &Footing<'_>, timeline: &Timeline, times: &[f32], stances: &[Stance]) -> [Foot; 2] {
    let up = footing.up;
    let leg = footing.leg_length;
    let places: [fn(&LegPose) -> Vec3; 2] = [|leg| leg.ankle, |leg| leg.toe];
    let markers = places.map(|place| {
        let lower = |stance: &Stance| up.dot(place(&stance.legs[0])).min(up.dot(place(&stance.legs[1])));
        let level = footing.standing_level(stances, lower);
        [0, 1].map(|side| {
            let at = |key: usize| place(&stances[key].legs[side]);
            Vec::from_iter((0..times.len()).map(|key| {
                let from = times.partition_point(|time| *time <= times[key] - SPEED_WINDOW).saturating_sub(1);
                let to = times.partition_point(|time| *time < times[key] + SPEED_WINDOW).min(times.len() - 1);
                let shot = timeline.shots[key];
                let from = from.max(timeline.shots.partition_point(|other| *other < shot));
                let to = to.min(timeline.shots.partition_point(|other| *other <= shot) - 1);
                // A key at an end of the clip or beside a cut has only one side.
                let spans =
                    [(from, if from == key { to } else { key }), (if to == key { from } else { key }, to)];
                let velocities =
                    spans.map(|(from, to)| (at(to) - at(from)) / (times[to] - times[from]).max(SPEED_WINDOW));
                Marker { height: up.dot(at(key)) - level, velocities }
            }))
        })
    });
    let ground_velocity = ground_velocity(markers.iter().flatten().flatten(), up, leg);
    // A foot on a moving ground rolls faster.
    let slow = SLOW * leg + 0.15 * ground_velocity.length();

    [0, 1].map(|side| {
        let at = |key: &usize| [&markers[0][side][*key], &markers[1][side][*key]];
        let is_planted = |marker: &&Marker| {
            marker.height < LOW * leg
                && marker.velocities.iter().any(|velocity| velocity.distance(ground_velocity) < slow)
        };
        let is_flat = |[ankle, toe]: [&Marker; 2]| {
            let is_still = ankle.velocity().distance(toe.velocity()) < STILL * leg;
            is_planted(&ankle) && is_planted(&toe) && ankle.height < FLAT * leg && is_still
        };
        let planted =
            lasting(timeline, timeline.keys.iter().map(|key| at(key).iter().any(is_planted)).collect());
        let heights = timeline.keys.iter().map(at).map(|[ankle, toe]| ankle.height.min(toe.height));
        let hovering = heights.clone().zip(&planted).map(|(height, planted)| planted.then_some(up * height));
        let settled = heights.zip(timeline.bridge(&Vec::from_iter(hovering), SETTLING));
        Foot {
            clearance: settled.map(|(height, hovering)| (height - up.dot(hovering)).max(0.0)).collect(),
            slip: (0..planted.len()).map(|index| ground_velocity * timeline.step(index)).collect(),
            on_toe: lasting(timeline, timeline.keys.iter().map(|key| is_planted(&at(key)[1])).collect()),
            flat: lasting(timeline, timeline.keys.iter().map(at).map(is_flat).collect()),
            planted,
        }
    })
}

/// Fills the gaps that are too short to be steps, and then clears the stretches that are too short to be contacts.
fn lasting(timeline: &Timeline, mut flags: Vec<bool>) -> Vec<bool> {
    for (value, shortest) in [(false, SHORTEST_STEP), (true, SHORTEST_CONTACT)] {
        for run in runs(&flags, |flag| *flag == value) {
            let is_cut_off = run.start == 0 || run.end == flags.len();
            if !is_cut_off && timeline.times[run.end] - timeline.times[run.start] < shortest {
                flags[run].fill(!value);
            }
        }
    }
    flags
}

/// In a clip that plays in place, the ground moves as the lowest markers mostly do.
fn ground_velocity<'a>(markers: impl Iterator<Item = &'a Marker>, up: Vec3, leg: f32) -> Vec3 {
    let low = markers.filter(|marker| marker.height < TOUCHING * leg);
    let mut velocities = Vec::from_iter(low.map(|marker| marker.velocity().reject_from_normalized(up)));
    let median = Vec3::from([0, 1, 2].map(|axis| {
        velocities.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        velocities.get(velocities.len() / 2).map_or(0.0, |velocity| velocity[axis])
    }));
    if median.length() > SLOW * leg { median } else { Vec3::ZERO }
}
