//! Finds the hips, chest, neck and head by how the limbs hang together.

use glam::Vec3;

use super::findings::Findings;
use super::tree::Tree;
use crate::asset::retarget::bone::{Bone, Part};
use crate::asset::retarget::names::Hint;

/// The line from between the thighs to between the upper arms.
struct Trunk<'a> {
    tree: &'a Tree<'a>,
    thighs: [usize; 2],
    arms: [usize; 2],
    base: Vec3,
    axis: Vec3,
}

pub(super) fn trunk(tree: &Tree<'_>, found: &mut Findings<'_>) {
    let rig = tree.rig;
    if let Some((thighs, arms)) = found.pair(Part::Thigh).zip(found.pair(Part::UpperArm)) {
        let base = rig.middle(thighs);
        let trunk = Trunk { tree, thighs, arms, base, axis: rig.middle(arms) - base };
        found.take(Bone::Hips, trunk.hips());
        trunk.upper_body(found);
    }
    // A rig without arms or without legs has only its names to go by.
    let named = |hints: &'static [Hint]| {
        let fits = |joint: &usize| {
            tree.names[*joint].side.is_none() && hints.iter().any(|hint| tree.is_named(*joint, *hint))
        };
        tree.joints.iter().copied().filter(fits)
    };
    let plain = |hints| named(hints).find(|joint| tree.names[*joint].plain);
    found.take(Bone::Head, plain(&[Hint::Head]));
    found.take(Bone::Neck, plain(&[Hint::Neck]));
    let [legs, arms] =
        [Part::Thigh, Part::UpperArm].map(|part| found.pair(part).and_then(|pair| rig.fork(pair)));
    found.take(Bone::Hips, plain(&[Hint::Hip, Hint::Pelvis]).or(legs));
    if let Some(hips) = found.joint(Bone::Hips) {
        let is_below_neck =
            |joint: usize| found.joint(Bone::Neck).is_none_or(|neck| !rig.is_under(joint, neck));
        let spine = named(&[Hint::Spine]).rfind(|joint| rig.is_under(*joint, hips) && is_below_neck(*joint));
        found.take(Bone::Chest, arms.filter(|fork| rig.is_under(*fork, hips)).or(spine));
    }
}

impl Trunk<'_> {
    /// Zero at the thighs, and one at the shoulders.
    fn level(&self, joint: usize) -> f32 {
        (self.tree.rig.position(joint) - self.base).dot(self.axis) / self.axis.length_squared()
    }

    /// The distance from between the thighs, in lengths of the trunk.
    fn away(&self, joint: usize) -> f32 {
        self.tree.rig.position(joint).distance(self.base) / self.axis.length()
    }

    /// Whether a joint is between the two sides, and no control.
    fn is_central(&self, joint: usize) -> bool {
        let rig = self.tree.rig;
        let across = rig.position(self.arms[0]) - rig.position(self.arms[1]);
        let aside = (rig.position(joint) - rig.middle(self.arms)).dot(across) / across.length_squared();
        let name = &self.tree.names[joint];
        aside.abs() < 0.2 && name.side.is_none() && !name.control
    }

    /// The joint that moves the whole body. The one called so may carry only one half of it.
    fn hips(&self) -> Option<usize> {
        let tree = self.tree;
        let rig = tree.rig;
        let chest = rig.fork(self.arms);
        let fork = rig.fork(self.thighs).zip(chest).and_then(|(legs, chest)| rig.fork([legs, chest]));
        let is_near = |joint: &usize| self.away(*joint) < 0.6;
        let spine_deforms = |fork: &usize| {
            let spine = chest.into_iter().flat_map(|chest| rig.lineage(chest));
            spine.take_while(|joint| rig.is_under(*joint, *fork)).any(|joint| tree.deforms[joint])
        };
        if let Some(fork) = fork.filter(is_near).filter(spine_deforms) {
            // Biped hangs the thighs from the first joint of the spine, above the pelvis.
            let is_named =
                |joint: &usize| [Hint::Hip, Hint::Pelvis].iter().any(|hint| tree.is_named(*joint, *hint));
            let named = rig.lineage(fork).take_while(is_near).find(is_named);
            let lower = rig.hierarchy.parents[fork]
                .filter(|parent| self.level(fork) > 0.2 && self.away(*parent) < 0.6 * self.away(fork));
            return named.or(lower).or(Some(fork));
        }
        // Rigify hangs the limbs from controls, and the spine that moves the mesh is a chain of its own.
        let starts_spine = |joint: &usize| {
            let rises = |above: usize| self.is_central(above) && self.level(above) > 0.5;
            self.is_central(*joint) && tree.deforms[*joint] && rig.subtree(*joint).iter().copied().any(rises)
        };
        let mut others = tree.joints.iter().copied().filter(|joint| Some(*joint) != chest);
        others.find(|joint| is_near(joint) && starts_spine(joint)).or(fork)
    }

    fn upper_body(&self, found: &mut Findings<'_>) {
        let tree = self.tree;
        let rig = tree.rig;
        let Some(hips) = found.joint(Bone::Hips) else { return };
        let fork = rig.fork(self.arms);
        let top = fork.filter(|fork| rig.is_under(*fork, hips)).or_else(|| {
            let spine = self.rising_from(hips).into_iter();
            spine.take_while(|joint| self.level(*joint) < 1.0 && !tree.is_named(*joint, Hint::Neck)).last()
        });
        let Some(top) = top else { return };

        let mut above = self.rising_from(top);
        if let (true, Some(fork)) = (above.is_empty(), fork) {
            above = self.rising_from(fork);
        }
        let is_head = |joint: &usize| tree.is_named(*joint, Hint::Head) && tree.names[*joint].side.is_none();
        let named = above.iter().copied().find(is_head);
        let elsewhere =
            || tree.joints.iter().copied().find(|joint| is_head(joint) && tree.names[*joint].plain);
        found.take(Bone::Head, named.or_else(elsewhere).or_else(|| self.head_among(&above)));

        // Biped hangs the collar bones from the neck.
        let head = found.joint(Bone::Head);
        let is_neck = tree.is_named(top, Hint::Neck)
            || tree.names[top].hint.is_none() && self.level(top) > 1.05 && above.first().copied() == head;
        let mut below = rig.lineage(top).skip(usize::from(is_neck));
        found.take(Bone::Chest, below.find(|joint| !tree.is_named(*joint, Hint::Neck)));
        if let Some((head, chest)) = head.zip(found.joint(Bone::Chest)) {
            let is_above = |joint: &usize| rig.is_under(*joint, chest) && *joint != chest;
            let neck = Vec::from_iter(rig.lineage(head).skip(1).take_while(is_above));
            let named = neck.iter().rfind(|joint| tree.is_named(**joint, Hint::Neck));
            found.take(Bone::Neck, named.or(neck.last()).copied());
        }
    }

    /// The central chain above a joint, towards the highest joint that moves a mesh.
    fn rising_from(&self, joint: usize) -> Vec<usize> {
        let tree = self.tree;
        let rig = tree.rig;
        let is_candidate = |other: &usize| {
            let in_arm = self.arms.iter().any(|arm| rig.is_under(*other, *arm));
            *other != joint && rig.is_under(*other, joint) && self.is_central(*other) && !in_arm
        };
        let candidates = tree.joints.iter().copied().filter(is_candidate);
        let highest = candidates
            .filter(|other| !tree.names[*other].tip && self.level(*other) > self.level(joint))
            .max_by(|a, b| {
                tree.deforms[*a].cmp(&tree.deforms[*b]).then(self.level(*a).total_cmp(&self.level(*b)))
            });
        let chain = highest.into_iter().flat_map(|highest| rig.lineage(highest));
        let mut chain = Vec::from_iter(chain.take_while(|other| *other != joint));
        chain.reverse();
        chain
    }

    /// The head is where eyes, jaw and hair branch off. Without those it is the last joint, unless that ends a
    /// long bone and so marks the top of the skull.
    fn head_among(&self, chain: &[usize]) -> Option<usize> {
        let tree = self.tree;
        let forks =
            chain.iter().copied().find(|joint| tree.children[*joint].len() > 1 && self.level(*joint) > 1.15);
        forks.or(match *chain {
            [.., neck, head, top] if tree.rig.distance(head, top) > 1.5 * tree.rig.distance(neck, head) => {
                Some(head)
            }
            _ => chain.last().copied(),
        })
    }
}
