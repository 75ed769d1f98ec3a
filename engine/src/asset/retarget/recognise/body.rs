//! Chooses the legs and the arms that make the likeliest body, and tells its left from its right.

use glam::Vec3;

use super::findings::Findings;
use super::limb::{self, Limbs, TOO_CLOSE};
use super::tree::Tree;
use super::twins::twins;
use crate::asset::retarget::bone::{Bone, Part, SIDES, Side};
use crate::asset::retarget::names::Hint;
use crate::asset::retarget::rig::nearest_axis;

/// A human's arm and trunk, over the length of a leg.
const ARM_TO_LEG: f32 = 0.65;
const TRUNK_TO_LEG: f32 = 0.6;

struct Body<'a> {
    legs: &'a Limbs,
    arms: &'a Limbs,
    score: f32,
    /// From the hips to the shoulders.
    up: Vec3,
    /// Whether its legs run away from its trunk, and its shoulders lie the way that its hips do.
    stands: bool,
}

/// Takes the thighs, shins, feet, upper arms, forearms and hands, if the tree has the shape of a standing body.
pub(super) fn limbs(tree: &Tree<'_>, found: &mut Findings<'_>) {
    let twins = twins(tree);
    let [legs, arms] = [Part::LEG, Part::ARM]
        .map(|parts| Vec::from_iter(twins.iter().filter_map(|twins| limb::read(tree, twins, parts))));
    let mut bodies = Vec::from_iter(
        legs.iter().flat_map(|legs| arms.iter().filter_map(move |arms| Body::new(tree, legs, arms))),
    );
    bodies.sort_by(|a, b| b.score.total_cmp(&a.score));
    let Some(body) = bodies.first().filter(|body| body.stands) else { return };

    let left = body.left(tree, found);
    let rival = bodies.get(1).filter(|rival| rival.score > body.score - TOO_CLOSE);
    for (parts, limbs, others) in [
        (Part::LEG, body.legs, rival.map(|rival| rival.legs)),
        (Part::ARM, body.arms, rival.map(|rival| rival.arms)),
    ] {
        let first_is_left = across(tree, limbs).dot(left) > 0.0;
        let by_side =
            |[first, second]: [usize; 2]| if first_is_left { [first, second] } else { [second, first] };
        for (part, pair) in parts.into_iter().zip(&limbs.joints) {
            for (side, joint) in SIDES.into_iter().zip(by_side(*pair)) {
                found.take(Bone::Sided(part, side), Some(joint).filter(|joint| !tree.names[*joint].tip));
            }
        }
        let other_chains =
            others.map(|others| (0, others.joints[0])).filter(|(_, pair)| *pair != limbs.joints[0]);
        if let Some((place, pair)) = other_chains.or(limbs.rival) {
            let leftness = |joint: usize| tree.rig.position(joint).dot(left);
            let pair = if leftness(pair[0]) > leftness(pair[1]) { pair } else { [pair[1], pair[0]] };
            for (side, other) in SIDES.into_iter().zip(pair) {
                found.doubt_between(Bone::Sided(parts[place], side), other);
            }
        }
    }
}

/// From the second limb of a pair to the first.
fn across(tree: &Tree<'_>, limbs: &Limbs) -> Vec3 {
    let [first, second] = limbs.joints[0].map(|joint| tree.rig.position(joint));
    (first - second).normalize_or_zero()
}

impl<'a> Body<'a> {
    fn new(tree: &Tree<'_>, legs: &'a Limbs, arms: &'a Limbs) -> Option<Self> {
        let rig = tree.rig;
        let [thighs, upper_arms] = [legs.joints[0], arms.joints[0]];
        let overlaps = |thigh: &usize| {
            upper_arms.iter().any(|arm| rig.is_under(*arm, *thigh) || rig.is_under(*thigh, *arm))
        };
        if thighs.iter().any(overlaps) {
            return None;
        }
        let shoulders = rig.middle(upper_arms);
        let trunk = shoulders - rig.middle(thighs);
        let up = trunk.try_normalize()?;
        let ends = legs.joints.last()?;
        let upright = [0, 1]
            .map(|side| (rig.position(thighs[side]) - rig.position(ends[side])).normalize_or_zero().dot(up));
        let upright = upright[0].midpoint(upright[1]);
        let square = across(tree, legs).dot(across(tree, arms)).abs();
        let lopsided = across(tree, legs).dot(up).abs() + across(tree, arms).dot(up).abs();
        let is_head = |joint: &usize| {
            let offset = rig.position(*joint) - shoulders;
            offset.dot(up) > 0.1 * trunk.length() && offset.normalize().dot(up) > 0.8
        };
        let has_head = rig.fork(upper_arms).is_some_and(|fork| rig.subtree(fork).iter().any(is_head));

        let mut score = legs.score + arms.score + 2.0 * (upright + square - lopsided) + f32::from(has_head);
        // Fingers, hair and skirts come in twos as well, but legs are longer.
        score += 2.0 * legs.length.ln();
        score -= (arms.length / legs.length / ARM_TO_LEG).ln().abs();
        score -= (trunk.length() / legs.length / TRUNK_TO_LEG).ln().abs();
        let stands = upright > 0.5
            && square > 0.5
            && lopsided < 0.7
            && (0.15..4.0).contains(&(trunk.length() / legs.length));
        score.is_finite().then_some(Self { legs, arms, score, up, stands })
    }

    /// The direction of its left. A joint map decides, and then the toes, the names and the knees.
    fn left(&self, tree: &Tree<'_>, found: &mut Findings<'_>) -> Vec3 {
        let rig = tree.rig;
        let axis = across(tree, self.legs);
        let front = axis.cross(nearest_axis(self.up)).normalize_or_zero();
        // Each vote is positive if `axis` points left.
        let by_sides = |side_of: &dyn Fn(usize) -> Option<Side>| {
            let votes = self.legs.joints.iter().chain(&self.arms.joints).flat_map(|pair| {
                pair.map(|joint| {
                    let vote = (rig.position(joint) - rig.middle(*pair)).dot(axis).signum();
                    side_of(joint).map_or(0.0, |side| if side == Side::Left { vote } else { -vote })
                })
            });
            Some(votes.sum::<f32>()).filter(|votes| *votes != 0.0)
        };
        let given = by_sides(&|joint| match tree.given.get(&joint) {
            Some(Bone::Sided(_, side)) => Some(*side),
            _ => None,
        });
        let names = by_sides(&|joint| tree.names[joint].side);
        let toes = self.legs.joints.get(2).and_then(|feet| {
            let [first, second] = feet.map(|foot| {
                // Against the names, only a joint that is called a toe counts. Another may be a heel.
                let counts = |joint: &usize| names.is_none() || tree.is_named(*joint, Hint::Is(Part::Toe));
                let toe = tree.longest_branch(foot).filter(counts).last().unwrap_or(foot);
                (rig.position(toe) - rig.position(foot)).dot(front) / self.legs.length
            });
            Some(first + second).filter(|ahead| first * second > 0.0 && ahead.abs() > 0.05)
        });
        let thighs = rig.middle(self.legs.joints[0]);
        let straight = self.legs.joints.get(2).map_or(thighs, |feet| thighs.midpoint(rig.middle(*feet)));
        let knees = (rig.middle(self.legs.joints[1]) - straight).dot(front) / self.legs.length;
        let knees = Some(knees).filter(|ahead| ahead.abs() > 0.02);

        let told = given.or(toes).or(names).or(knees);
        // glTF has a model face +Z, and tools with Z up have it face -Y.
        let vote = told.unwrap_or(front.dot(Vec3::new(0.0, -1.0, 1.0))).signum();
        let thigh = rig.label(self.legs.joints[0][usize::from(vote < 0.0)]);
        if told.is_none() {
            found.doubts.push(format!("nothing tells left from right, so {thigh} is taken for left_thigh"));
        } else if given.is_none() && names.is_some_and(|names| names * vote < 0.0) {
            found
                .doubts
                .push(format!("the toes point against the names' sides, so {thigh} is taken for left_thigh"));
        }
        axis * vote
    }
}
