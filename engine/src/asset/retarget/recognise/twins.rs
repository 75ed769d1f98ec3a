//! Finds the branches of a tree that come in twos. They are told by their bones' lengths, which no pose changes.

use super::tree::Tree;

/// The search takes this many of a joint's longest branches where twins part, and this many further down.
const MOST_AT_FORK: usize = 24;
const MOST_BELOW: usize = 6;
const MOST_JOINTS_IN_CHAIN: usize = 20;
const MOST_TWINS: usize = 24;
/// Bounds the search in a tree of thousands of equal branches. A body with a face rig needs a few thousand.
const MOST_STEPS: usize = 500_000;

/// The share of its length that counts for a branch that moves no mesh.
const IDLE: f32 = 0.3;

/// Two chains of joints from one fork, joint beside joint.
#[derive(Default)]
pub(super) struct Twins {
    pub joints: Vec<[usize; 2]>,
    /// The length that they have in common, less what they differ by.
    length: f32,
}

/// The longest first.
pub(super) fn twins(tree: &Tree<'_>) -> Vec<Twins> {
    let mut steps = 0;
    let mut found = Vec::new();
    for &fork in &tree.joints {
        let children = &tree.children[fork][..tree.children[fork].len().min(MOST_AT_FORK)];
        for (index, &first) in children.iter().enumerate() {
            for &second in &children[..index] {
                found.extend(follow(tree, [first, second], 1, &mut steps).filter(|twins| twins.length > 0.0));
            }
        }
    }
    found.sort_by(|a, b| b.length.total_cmp(&a.length));
    found.truncate(MOST_TWINS);
    found.iter_mut().for_each(|twins| twins.joints.reverse());
    found
}

/// The best chains down from two joints, listed from their ends.
fn follow(tree: &Tree<'_>, pair: [usize; 2], depth: usize, steps: &mut usize) -> Option<Twins> {
    *steps += 1;
    let sides = pair.map(|joint| tree.names[joint].side);
    if *steps > MOST_STEPS || sides[0].is_some() && sides[0] == sides[1] {
        return None;
    }
    let width = if depth < MOST_JOINTS_IN_CHAIN { MOST_BELOW } else { 0 };
    let mut best = Twins::default();
    for &first in tree.children[pair[0]].iter().take(width) {
        for &second in tree.children[pair[1]].iter().take(width) {
            let Some(mut below) = follow(tree, [first, second], depth + 1, steps) else { continue };
            let lengths = [tree.rig.distance(first, pair[0]), tree.rig.distance(second, pair[1])];
            let common = lengths[0].min(lengths[1]) - (lengths[0] - lengths[1]).abs();
            below.length += if tree.carries[first] && tree.carries[second] { common } else { common * IDLE };
            if below.length > best.length {
                best = below;
            }
        }
    }
    best.joints.push(pair);
    Some(best)
}
