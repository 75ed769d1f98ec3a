//! Finds a rig's bones: the limbs by their names, and the trunk by how those hang together.

use std::collections::{BTreeMap, BTreeSet};

use super::bone::{Bone, Part, SIDES, Side};
use super::names::Name;
use super::rig::Rig;

/// The stems of each part, surest first. A joint is taken once, so the order of the parts settles
/// "Leg" and "Shoulder", which rigs use for different things.
const PARTS: [(Part, &[&str]); 8] = [
    (Part::Thigh, &["upleg", "upperleg", "thigh", "femur", "hip", "leg"]),
    (Part::Shin, &["lowerleg", "lowleg", "calf", "shin", "tibia", "knee", "leg"]),
    (Part::Foot, &["ankle", "foot"]),
    (Part::Toe, &["toebase", "toes", "toe", "ball"]),
    (Part::UpperArm, &["upperarm", "uparm", "humerus", "arm", "shldr", "shoulder"]),
    (Part::Shoulder, &["clavicle", "collar", "shoulder"]),
    (Part::Forearm, &["forearm", "lowerarm", "lowarm", "radius", "elbow"]),
    (Part::Hand, &["wrist", "hand"]),
];

const FINGERS: [&[&str]; 5] = [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little"]];

const SPINE: &[&str] = &["spine", "chest", "upperchest", "torso"];

/// Fills in `rig.bones`. `given` holds those that a joint map names, or with `None` rules out.
pub(super) fn recognise(rig: &mut Rig<'_>, given: &BTreeMap<Bone, Option<usize>>) {
    rig.bones = given.iter().filter_map(|(bone, joint)| Some((*bone, (*joint)?))).collect();
    // Parents come first, and a mesh that is named after its bone comes last.
    let mut joints = rig.hierarchy.order.clone();
    let holders = BTreeSet::from_iter(rig.raw.meshes.iter().map(|mesh| mesh.joint));
    joints.sort_by_key(|joint| holders.contains(joint));
    // The node of a skinned mesh moves nothing, whatever it is called.
    let skinned = rig.raw.meshes.iter().filter(|mesh| mesh.skin.is_some());
    let bound = BTreeSet::from_iter(rig.raw.skins.iter().flat_map(|skin| &skin.joints));
    let idle = BTreeSet::from_iter(skinned.map(|mesh| mesh.joint).filter(|joint| !bound.contains(joint)));
    joints.retain(|joint| !idle.contains(joint) || rig.hierarchy.parents.contains(&Some(*joint)));
    let names = joints.into_iter().map(|joint| (joint, Name::new(&rig.raw.joints[joint].name))).collect();

    let mut search = Search { rig, given, names };
    for side in SIDES {
        for (part, stems) in PARTS {
            search.take(Bone::Sided(part, side), search.first(stems, Some(side)));
        }
        (0..FINGERS.len()).for_each(|finger| search.finger(finger, side));
    }
    search.take(Bone::Head, search.first(&["head"], None));
    search.take(Bone::Neck, search.first(&["neck"], None));
    search.take(Bone::Hips, search.hips());
    search.take(Bone::Chest, search.chest());
    // Rigify numbers its neck and head on from its spine.
    if let Some(chest) = search.rig.joint(Bone::Chest) {
        let above =
            Vec::from_iter(search.named(&["spine"], None).filter(|joint| search.rig.is_under(*joint, chest)));
        search.take(Bone::Head, above.last().copied());
        search.take(Bone::Neck, above.first().copied());
    }
}

struct Search<'s, 'a> {
    rig: &'s mut Rig<'a>,
    given: &'s BTreeMap<Bone, Option<usize>>,
    names: Vec<(usize, Name)>,
}

impl Search<'_, '_> {
    fn is_free(&self, joint: usize) -> bool {
        !self.rig.bones.values().any(|taken| *taken == joint)
    }

    fn take(&mut self, bone: Bone, joint: Option<usize>) {
        if let Some(joint) = joint.filter(|joint| self.is_free(*joint) && !self.given.contains_key(&bone)) {
            self.rig.bones.entry(bone).or_insert(joint);
        }
    }

    /// The free joints with any of these stems.
    fn named(&self, stems: &[&str], side: Option<Side>) -> impl Iterator<Item = usize> {
        let fits = move |name: &Name| name.side == side && stems.contains(&&*name.stem);
        self.names
            .iter()
            .filter(move |(joint, name)| fits(name) && self.is_free(*joint))
            .map(|(joint, _)| *joint)
    }

    fn first(&self, stems: &[&str], side: Option<Side>) -> Option<usize> {
        stems.iter().find_map(|stem| self.named(&[stem], side).next())
    }

    fn finger(&mut self, finger: usize, side: Side) {
        let spelt = |stem: &&str| ["", "hand", "f", "finger"].map(|prefix| format!("{prefix}{stem}"));
        let stems: Vec<String> = FINGERS[finger].iter().flat_map(spelt).collect();
        let mut joints =
            Vec::from_iter(self.named(&Vec::from_iter(stems.iter().map(String::as_str)), Some(side)));
        // A fourth joint is the tip in some rigs, and in others the first lies in the palm, near the wrist.
        if let (&[first, second, _, _, ..], Some(hand)) =
            (&joints[..], self.rig.joint(Bone::Sided(Part::Hand, side)))
        {
            let reach = |joint| self.rig.position(joint).distance(self.rig.position(hand));
            if finger > 0 && reach(first) < reach(second) / 2.0 {
                joints.remove(0);
            }
        }
        // A finger of one joint stands for the whole hand in captures that did not record fingers.
        if joints.len() > 1 {
            for (phalanx, joint) in joints.into_iter().take(3).enumerate() {
                self.take(Bone::Sided(Part::Finger(finger, phalanx), side), Some(joint));
            }
        }
    }

    /// The joint that moves the whole body. The one called so may carry only its upper half.
    fn hips(&self) -> Option<usize> {
        let rig = &*self.rig;
        let named = self.first(&["hips", "pelvis", "hip"], None);
        let Some(legs) = rig.pair(Part::Thigh).and_then(|thighs| rig.fork(thighs)) else { return named };
        if named.is_some_and(|named| rig.is_under(legs, named)) {
            return named;
        }
        let spine = self.named(SPINE, None).next();
        let fork = named.or(spine).map_or(Some(legs), |trunk| rig.fork([legs, trunk]));
        // A root on the ground is no pelvis, unless nothing else is.
        let near = |joint: &usize| {
            let away = |joint| rig.position(joint).distance(rig.pelvis(&rig.rest));
            rig.pair(Part::Foot).is_none_or(|[foot, _]| away(*joint) < away(foot) / 2.0)
        };
        fork.filter(near).or(named).or(spine).or(fork)
    }

    /// Where the arms fork from the spine. If they hang elsewhere, the last joint of the spine below them.
    fn chest(&self) -> Option<usize> {
        let rig = &*self.rig;
        let hips = self.rig.joint(Bone::Hips)?;
        let arms = rig.pair(Part::UpperArm);
        let fork = arms.and_then(|arms| rig.fork(arms)).filter(|fork| rig.is_under(*fork, hips));
        let reach = |joint| rig.position(joint).distance(rig.position(hips));
        let top = arms.map_or(f32::INFINITY, |[left, right]| {
            rig.position(left).midpoint(rig.position(right)).distance(rig.position(hips))
        });
        fork.and_then(|fork| {
            rig.lineage(fork).take_while(|joint| *joint != hips).find(|joint| self.is_free(*joint))
        })
        .or_else(|| {
            self.named(SPINE, None).filter(|joint| rig.is_under(*joint, hips) && reach(*joint) < top).last()
        })
    }
}
