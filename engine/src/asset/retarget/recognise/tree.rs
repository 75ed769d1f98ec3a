//! The joints that could be bones, with what their names and meshes say about them.

use std::collections::{BTreeMap, BTreeSet};

use crate::asset::retarget::bone::{Bone, Part};
use crate::asset::retarget::names::{Hint, Name};
use crate::asset::retarget::rig::Rig;

/// What a line of a joint map adds to a score. It outweighs any shape.
const GIVEN: f32 = 5.0;

pub(super) struct Tree<'a> {
    pub rig: &'a Rig<'a>,
    pub names: Vec<Name>,
    /// All but the nodes that only hold a mesh, parents first.
    pub joints: Vec<usize>,
    /// Those of each joint, with the longest branch first.
    pub children: Vec<Vec<usize>>,
    /// Whether a joint moves a mesh itself. Without meshes, whether it is named as neither a control nor a tip.
    pub deforms: Vec<bool>,
    /// Whether a joint or one of its descendants deforms.
    pub carries: Vec<bool>,
    /// The bone that a joint map gives each joint.
    pub given: BTreeMap<usize, Bone>,
}

impl<'a> Tree<'a> {
    pub fn new(rig: &'a Rig<'a>, given: &BTreeMap<Bone, Option<usize>>) -> Self {
        let raw = rig.raw;
        let parents = &rig.hierarchy.parents;
        let given = BTreeMap::from_iter(given.iter().filter_map(|(bone, joint)| Some(((*joint)?, *bone))));
        let names = Vec::from_iter(raw.joints.iter().map(|joint| Name::new(&joint.name)));
        let is_bone = |name: &Name| !name.control && !name.tip;
        let mut deforms =
            if rig.is_modelled() { rig.weighted.clone() } else { names.iter().map(is_bone).collect() };

        // In a file without skins, the nodes of the rigid parts are the bones.
        let bound = BTreeSet::from_iter(raw.skins.iter().flat_map(|skin| &skin.joints));
        let mut holders = BTreeSet::new();
        for mesh in raw.meshes.iter().filter(|mesh| mesh.joint < parents.len()) {
            let is_leaf = rig.subtree(mesh.joint).len() == 1;
            if is_leaf && !bound.contains(&mesh.joint) && (mesh.skin.is_some() || !bound.is_empty()) {
                holders.insert(mesh.joint);
            }
            if let Some(parent) = parents[mesh.joint].filter(|_| is_leaf && mesh.skin.is_none()) {
                deforms[parent] = true;
            }
        }
        let mut carries = deforms.clone();
        rig.hierarchy.raise_to_descendants(&mut carries);

        let joints =
            Vec::from_iter(rig.hierarchy.order.iter().copied().filter(|joint| !holders.contains(joint)));
        let mut children = vec![Vec::new(); parents.len()];
        let mut lengths = vec![0.0_f32; parents.len()];
        for &joint in joints.iter().rev() {
            let Some(parent) = parents[joint] else { continue };
            lengths[joint] += rig.distance(joint, parent);
            lengths[parent] = lengths[parent].max(lengths[joint]);
            children[parent].push(joint);
        }
        for children in &mut children {
            children.reverse();
            children.sort_by(|a, b| carries[*b].cmp(&carries[*a]).then(lengths[*b].total_cmp(&lengths[*a])));
        }
        Self { rig, names, joints, children, deforms, carries, given }
    }

    pub fn is_named(&self, joint: usize, hint: Hint) -> bool {
        self.names[joint].hint == Some(hint) && !self.names[joint].control && !self.names[joint].tip
    }

    /// What speaks for a joint as this part of a limb, apart from its place.
    pub fn suits(&self, joint: usize, part: Part) -> f32 {
        if let Some(bone) = self.given.get(&joint) {
            return if matches!(bone, Bone::Sided(given, _) if *given == part) { GIVEN } else { -GIVEN };
        }
        // Of `thigh` and `thigh.001` below it, the second is a twist joint.
        let is_part = |joint: usize| self.is_named(joint, Hint::Is(part));
        let repeats = is_part(joint) && self.rig.hierarchy.parents[joint].is_some_and(is_part);
        if repeats { 0.0 } else { self.names[joint].suits(part) }
    }

    /// `joint`, its child with the longest branch, and so on.
    pub fn longest_branch(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |joint| self.children[*joint].first().copied())
    }
}
