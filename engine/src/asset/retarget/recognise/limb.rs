//! Reads twin chains as a pair of legs or arms: which joints bend, and which only twist or lie beyond.
//!
//! A score adds what the names say, from -1 to 1 a joint, to terms for the shape. Their weights were chosen so
//! that the shape alone reads the usual rigs, and names decide on bodies far from human proportions.

use super::tree::Tree;
use super::twins::Twins;
use crate::asset::retarget::bone::Part;

/// A human's upper bone over the lower, and half the span of the shoulders over the length of an arm.
const UPPER_TO_LOWER: f32 = 1.1;
const SHOULDER_TO_ARM: f32 = 0.35;

/// Readings whose scores are nearer than this cannot be told apart.
pub(super) const TOO_CLOSE: f32 = 0.1;

#[derive(Clone)]
pub(super) struct Limbs {
    /// The upper bones, the lower ones, and the ends if the chains reach them.
    pub joints: Vec<[usize; 2]>,
    pub length: f32,
    pub score: f32,
    /// A place in `joints`, and other joints that would do as well there.
    pub rival: Option<(usize, [usize; 2])>,
}

/// The best reading. `parts` is [`Part::LEG`] or [`Part::ARM`].
pub(super) fn read(tree: &Tree<'_>, twins: &Twins, parts: [Part; 3]) -> Option<Limbs> {
    let count = twins.joints.len();
    let chains = [0, 1].map(|side| Vec::from_iter(twins.joints.iter().map(|pair| pair[side])));
    let mut readings = Vec::new();
    for upper in 0..count {
        for lower in upper + 1..count {
            let whole = (lower + 1..count).map(|end| vec![upper, lower, end]);
            for places in whole.chain([vec![upper, lower]]) {
                let [first, second] = twins.joints[upper];
                let span = tree.rig.distance(first, second);
                let [one, other] = [0, 1].map(|side| judge(tree, &chains[side], &places, parts, span));
                let unequal = (one.1 - other.1).abs() / one.1.max(other.1);
                readings.push(Limbs {
                    joints: places.iter().map(|place| twins.joints[*place]).collect(),
                    length: one.1.midpoint(other.1),
                    score: one.0.midpoint(other.0) - 5.0 * unequal,
                    rival: None,
                });
            }
        }
    }
    readings.retain(|reading| reading.score.is_finite());
    readings.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = readings.first()?;
    let rival = readings.iter().take_while(|other| other.score > best.score - TOO_CLOSE).find_map(|other| {
        let mut pairs = best.joints.iter().zip(&other.joints);
        let place =
            pairs.position(|(own, other)| tree.rig.distance(own[0], other[0]) > 0.02 * best.length)?;
        Some((place, other.joints[place]))
    });
    Some(Limbs { rival, ..best.clone() })
}

/// The score and the length of one limb whose bones are at `places` in `chain`. Its twin starts `span` away.
fn judge(tree: &Tree<'_>, chain: &[usize], places: &[usize], parts: [Part; 3], span: f32) -> (f32, f32) {
    let rig = tree.rig;
    let bone = |index: usize| rig.position(chain[places[index + 1]]) - rig.position(chain[places[index]]);
    let whole: f32 = chain.array_windows().map(|&[joint, next]| rig.distance(joint, next)).sum();
    let is_arm = parts == Part::ARM;
    let mut score: f32 = places.iter().zip(parts).map(|(place, part)| tree.suits(chain[*place], part)).sum();
    if !tree.carries[chain[places[1]]] {
        score -= 2.0;
    }
    // A joint inside a bone can only be a twist joint, and those lie on the bone.
    for (index, &[from, to]) in places.array_windows().enumerate() {
        for &joint in &chain[from + 1..to] {
            let aside = (rig.position(joint) - rig.position(chain[from])).reject_from(bone(index));
            score -= 0.15 + 4.0 * aside.length() / bone(index).length();
        }
    }
    // Some rigs cut every bone of a limb in half.
    let is_halved = |&[from, to]: &[usize; 2]| {
        let middle = rig.middle([chain[from], chain[to]]);
        to == from + 2
            && rig.position(chain[from + 1]).distance(middle) < 0.02 * rig.distance(chain[from], chain[to])
    };
    if places.array_windows().filter(|bone| is_halved(bone)).count() == 2 {
        score += 1.5;
    }
    let upper = bone(0).length();
    let length = if let Some(&end) = places.get(2) {
        let lower = bone(1).length();
        let bend = 1.0 - bone(0).dot(bone(1)) / (upper * lower);
        score += 2.0 * (upper + lower) / whole;
        score -= 1.5 * (upper / lower / UPPER_TO_LOWER).ln().abs();
        score -= if is_arm { 0.5 * bend - as_wrist(tree, chain[end], lower) } else { 1.5 * bend };
        upper + lower
    } else {
        score += upper / whole - 1.0;
        2.0 * upper
    };
    if is_arm {
        score -= 0.7 * (span / 2.0 / length / SHOULDER_TO_ARM).max(0.05).ln().abs();
    } else if span < 0.02 * length {
        score -= 1.0;
    }
    (score, length)
}

/// Fingers fork from a wrist. A joint with others like it close by is one of those fingers.
fn as_wrist(tree: &Tree<'_>, joint: usize, forearm: f32) -> f32 {
    let is_branch = |child: &&usize| !tree.children[**child].is_empty();
    let siblings = tree.rig.hierarchy.parents[joint].map_or(&[][..], |parent| &tree.children[parent]);
    let is_close = |other: &&usize| tree.rig.distance(**other, joint) < 0.3 * forearm;
    if siblings.iter().filter(is_branch).filter(is_close).take(3).count() == 3 {
        -2.5
    } else if tree.children[joint].iter().filter(is_branch).take(2).count() == 2 {
        0.7
    } else {
        0.0
    }
}
