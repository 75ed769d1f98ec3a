//! Finds what lies at the two ends of a limb: collar bones, toes, and hands or feet that hang elsewhere.

use super::findings::Findings;
use super::tree::Tree;
use crate::asset::retarget::bone::{Bone, Part, Side};
use crate::asset::retarget::names::Hint;

/// Rigs made for IK hang a foot from the root. It lies where the shin ends, and moves a mesh.
pub(super) fn detached_end(tree: &Tree<'_>, found: &mut Findings<'_>, parts: [Part; 3], side: Side) {
    let rig = tree.rig;
    let [upper, lower, end] = parts.map(|part| Bone::Sided(part, side));
    let (Some(upper), Some(lower)) = (found.joint(upper), found.joint(lower)) else { return };
    let attached = found.joint(end);
    if found.is_given(end) || attached.is_some_and(|joint| tree.carries[joint] || !tree.carries[lower]) {
        return;
    }
    let expected =
        attached.map_or(2.0 * rig.position(lower) - rig.position(upper), |joint| rig.position(joint));
    let miss = |joint: &usize| rig.position(*joint).distance(expected) / rig.distance(upper, lower);
    // The root lies between the feet, so a foot is nearer to its own leg than to the line between the legs.
    let centre = found.pair(parts[0]).map(|pair| rig.middle(pair));
    let is_outside = |joint: usize| {
        centre.is_some_and(|centre| {
            let outward = rig.position(upper) - centre;
            (rig.position(joint) - centre).dot(outward) > 0.5 * outward.length_squared()
        })
    };
    let candidates = tree.joints.iter().copied().filter(|joint| {
        let is_apart = !rig.is_under(*joint, upper) && found.is_free(*joint);
        tree.deforms[*joint] && is_apart && is_outside(*joint) && tree.suits(*joint, parts[2]) >= 0.0
    });
    if let Some(joint) =
        candidates.filter(|joint| miss(joint) < 0.6).min_by(|a, b| miss(a).total_cmp(&miss(b)))
    {
        found.bones.insert(end, joint);
    }
}

/// The collar bone is the first joint that carries one arm alone.
pub(super) fn shoulder(tree: &Tree<'_>, found: &mut Findings<'_>, side: Side) {
    let Some(arms) = found.pair(Part::UpperArm) else { return };
    let [own, other] = if side == Side::Left { arms } else { [arms[1], arms[0]] };
    let above = tree.rig.lineage(own).skip(1).take_while(|joint| !tree.rig.is_under(other, *joint));
    let collar =
        above.filter(|joint| !tree.names[*joint].control && tree.rig.distance(*joint, own) > 0.0).last();
    found.take(Bone::Sided(Part::Shoulder, side), collar);
}

/// The toes bend at the first joint that is well along the foot.
pub(super) fn toe(tree: &Tree<'_>, found: &mut Findings<'_>, side: Side) {
    let rig = tree.rig;
    let Some(foot) = found.joint(Bone::Sided(Part::Foot, side)) else { return };
    let is_toe = |joint: &usize| tree.is_named(*joint, Hint::Is(Part::Toe)) && !tree.names[*joint].twist;
    let named = tree.longest_branch(foot).chain(rig.subtree(foot).iter().copied()).find(is_toe);
    let length = tree.longest_branch(foot).map(|joint| rig.distance(joint, foot)).fold(0.0, f32::max);
    let placed = tree.longest_branch(foot).find(|joint| {
        let name = &tree.names[*joint];
        !name.tip && !name.control && rig.distance(*joint, foot) > 0.55 * length
    });
    found.take(Bone::Sided(Part::Toe, side), named.or(placed));
}
