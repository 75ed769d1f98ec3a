//! Finds a rig's bones from its tree and its rest pose, with the joints' names as hints.

mod body;
mod extremities;
mod findings;
mod fingers;
mod limb;
mod tree;
mod trunk;
mod twins;

use std::collections::BTreeMap;

use self::findings::Findings;
use self::tree::Tree;
use super::bone::{Bone, Part, SIDES, Side};
use super::rig::Rig;
use crate::Result;
use crate::base::error::ensure;

/// Fills in `rig.bones`, and returns what could not be told for sure, a line each. `given` holds the bones that a
/// joint map names, or with `None` rules out.
pub(super) fn recognise(rig: &mut Rig<'_>, given: &BTreeMap<Bone, Option<usize>>) -> Result<Vec<String>> {
    let mut found = Findings::new(rig, given);
    if rig.raw.humanoid.is_empty() {
        search(&Tree::new(rig, given), &mut found);
    } else {
        declared(rig, &mut found)?;
    }
    let Findings { bones, mut doubts, .. } = found;
    rig.bones = bones;
    doubts.extend(uneven_feet(rig));
    Ok(doubts)
}

/// A file without a skin has only its own pose to rest in, and that may be a frame of a walk.
fn uneven_feet(rig: &Rig<'_>) -> Option<String> {
    let [left, right] = rig.pair(Part::Foot)?;
    let apart = (rig.position(left) - rig.position(right)).reject_from_normalized(rig.across(Part::Thigh)?);
    let leg = rig.distance(rig.pair(Part::Thigh)?[0], left);
    let [left, right] = [left, right].map(|foot| rig.label(foot));
    (apart.length() > 0.2 * leg)
        .then(|| format!("{left} and {right} are not side by side, but that pose is taken for the rest pose"))
}

fn declared(rig: &Rig<'_>, found: &mut Findings<'_>) -> Result<()> {
    let humanoid = &rig.raw.humanoid;
    for (name, joint) in humanoid {
        ensure!(*joint < rig.rest.len(), "the humanoid bone {name:?} is joint {joint}, which does not exist");
    }
    for bone in Bone::all() {
        let joint_of =
            |wanted: &String| humanoid.iter().find(|(name, _)| name == wanted).map(|(_, joint)| *joint);
        found.take(bone, bone.vrm_names().iter().find_map(joint_of));
    }
    Ok(())
}

fn search(tree: &Tree<'_>, found: &mut Findings<'_>) {
    body::limbs(tree, found);
    // What the shape does not show is left to the names: a limb of one bone, a single arm, or a body on all fours.
    for side in SIDES {
        for parts in [Part::LEG, Part::ARM] {
            parts.into_iter().for_each(|part| by_name(tree, found, part, side));
        }
    }
    for side in SIDES {
        for parts in [Part::LEG, Part::ARM] {
            extremities::detached_end(tree, found, parts, side);
        }
        extremities::shoulder(tree, found, side);
        extremities::toe(tree, found, side);
        by_name(tree, found, Part::Shoulder, side);
        by_name(tree, found, Part::Toe, side);
        fingers::fingers(tree, found, side);
    }
    trunk::trunk(tree, found);
}

/// Takes the first of the free joints whose names suit best.
fn by_name(tree: &Tree<'_>, found: &mut Findings<'_>, part: Part, side: Side) {
    let bone = Bone::Sided(part, side);
    let fit = |joint: &usize| tree.names[*joint].suits(part);
    let is_above_parent = |joint: usize| {
        bone.parent()
            .and_then(|parent| found.joint(parent))
            .is_some_and(|parent| tree.rig.is_under(parent, joint))
    };
    let candidates = tree.joints.iter().copied().filter(|joint| {
        let name = &tree.names[*joint];
        name.side == Some(side)
            && name.plain
            && fit(joint) > 0.0
            && found.is_free(*joint)
            && !is_above_parent(*joint)
    });
    let best = candidates.min_by(|a, b| fit(b).total_cmp(&fit(a)));
    found.take(bone, best);
}
