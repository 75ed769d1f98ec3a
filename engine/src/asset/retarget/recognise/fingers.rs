//! Finds the fingers of a hand, and tells which is which.

use glam::Vec3;

use super::findings::Findings;
use super::tree::Tree;
use crate::asset::retarget::bone::{Bone, FINGERS, Part, Side};
use crate::asset::retarget::names::Hint;

/// A thumb points at least this many radians away from the other fingers.
const LEAST_THUMB_ANGLE: f32 = 0.2;

pub(super) fn fingers(tree: &Tree<'_>, found: &mut Findings<'_>, side: Side) {
    let hand = found.joint(Bone::Sided(Part::Hand, side));
    let mut chains: [Vec<usize>; 5] = std::array::from_fn(|finger| named(tree, hand, finger, side));
    if let Some(hand) = hand.filter(|_| chains[1..].iter().all(Vec::is_empty)) {
        let branches = branches(tree, hand);
        let first = branches.first().map(|branch| branch[0]);
        let count = branches.len();
        match from_thumb(tree, branches) {
            Some(ordered) => chains.iter_mut().zip(ordered).for_each(|(chain, branch)| *chain = branch),
            None => {
                found.doubts.extend(first.filter(|joint| count > 1 && found.is_free(*joint)).map(|joint| {
                    format!(
                        "nothing tells which finger {} is, so that hand's fingers are left out",
                        tree.rig.label(joint)
                    )
                }))
            }
        }
        if (2..FINGERS.len()).contains(&count) && chains[1].first().is_some_and(|joint| found.is_free(*joint))
        {
            let hand = tree.rig.label(hand);
            found.doubts.push(format!("{hand} has {count} fingers, which are counted from the thumb"));
        }
    }
    for (finger, mut joints) in chains.into_iter().enumerate() {
        // A fourth joint is the tip in some rigs, and in others the first lies in the palm, near the wrist.
        if let (&[first, second, _, _, ..], Some(hand)) = (&joints[..], hand)
            && finger > 0
            && tree.rig.distance(first, hand) < 0.6 * tree.rig.distance(second, hand)
        {
            joints.remove(0);
        }
        // A finger of one joint stands for the whole hand in captures that did not record fingers.
        if joints.len() > 1 {
            for (phalanx, joint) in joints.into_iter().take(3).enumerate() {
                found.take(Bone::Sided(Part::Finger(finger, phalanx), side), Some(joint));
            }
        }
    }
}

/// The joints that are named as this finger: those under the hand, or else any of this side.
fn named(tree: &Tree<'_>, hand: Option<usize>, finger: usize, side: Side) -> Vec<usize> {
    let joints =
        tree.joints.iter().copied().filter(|joint| tree.is_named(*joint, Hint::Finger(Some(finger))));
    let held = Vec::from_iter(
        joints.clone().filter(|joint| hand.is_some_and(|hand| tree.rig.is_under(*joint, hand))),
    );
    let is_plain = |joint: &usize| tree.names[*joint].side == Some(side) && tree.names[*joint].plain;
    if held.is_empty() { joints.filter(is_plain).collect() } else { held }
}

/// The unbranched chains of two joints or more that end under the hand, from the wrist outwards.
fn branches(tree: &Tree<'_>, hand: usize) -> Vec<Vec<usize>> {
    let rig = tree.rig;
    let counts = |joint: &usize| {
        let name = &tree.names[*joint];
        !name.tip && !name.control && (tree.carries[*joint] || !tree.carries[hand])
    };
    let forks = |joint: usize| tree.children[joint].iter().filter(|child| counts(child)).take(2).count();
    let ends = tree
        .joints
        .iter()
        .copied()
        .filter(|joint| rig.is_under(*joint, hand) && counts(joint) && forks(*joint) == 0);
    let chains = ends.map(|end| {
        let chain = rig.lineage(end).take_while(|joint| *joint != hand && forks(*joint) < 2);
        let is_phalanx =
            |joint: &usize| !tree.is_named(*joint, Hint::Palm) && rig.distance(*joint, hand) > 0.0;
        let mut chain = Vec::from_iter(chain.filter(is_phalanx));
        chain.reverse();
        chain
    });
    chains.filter(|chain| chain.len() > 1).collect()
}

/// The thumb is the branch that points away from the others, and those follow by their distance from it.
fn from_thumb(tree: &Tree<'_>, mut branches: Vec<Vec<usize>>) -> Option<Vec<Vec<usize>>> {
    if !(2..=FINGERS.len()).contains(&branches.len()) {
        return None;
    }
    let rig = tree.rig;
    let end = |branch: &[usize]| rig.position(branch[branch.len() - 1]);
    let direction = |branch: &[usize]| (end(branch) - rig.position(branch[0])).normalize_or_zero();
    let all: Vec3 = branches.iter().map(|branch| direction(branch)).sum();
    let angle =
        |index: &usize| direction(&branches[*index]).angle_between(all - direction(&branches[*index]));
    let indices = 0..branches.len();
    let named = indices.clone().find(|index| tree.is_named(branches[*index][0], Hint::Finger(Some(0))));
    // Of two branches each is as far from the other, and the thumb is the one that starts nearer to the wrist.
    let link = |index: &usize| {
        rig.lineage(branches[*index][0]).nth(1).map_or(0.0, |up| rig.distance(up, branches[*index][0]))
    };
    let apart = if branches.len() == 2 {
        indices.min_by(|a, b| link(a).total_cmp(&link(b)))
    } else {
        indices.max_by(|a, b| angle(a).total_cmp(&angle(b)))
    };
    let thumb = branches.remove(named.or(apart.filter(|index| angle(index) > LEAST_THUMB_ANGLE))?);
    let along = (all - direction(&thumb)).normalize_or_zero();
    let away = |branch: &[usize]| (end(branch) - end(&thumb)).reject_from_normalized(along).length();
    branches.sort_by(|a, b| away(a).total_cmp(&away(b)));
    branches.insert(0, thumb);
    Some(branches)
}
