//! The bones that are known so far.

use std::collections::BTreeMap;

use crate::asset::retarget::bone::{Bone, Part, SIDES};
use crate::asset::retarget::rig::Rig;

pub(super) struct Findings<'a> {
    rig: &'a Rig<'a>,
    given: &'a BTreeMap<Bone, Option<usize>>,
    pub bones: BTreeMap<Bone, usize>,
    /// What could not be told for sure, a line each.
    pub doubts: Vec<String>,
}

impl<'a> Findings<'a> {
    pub fn new(rig: &'a Rig<'a>, given: &'a BTreeMap<Bone, Option<usize>>) -> Self {
        let bones = given.iter().filter_map(|(bone, joint)| Some((*bone, (*joint)?))).collect();
        Self { rig, given, bones, doubts: Vec::new() }
    }

    pub fn joint(&self, bone: Bone) -> Option<usize> {
        self.bones.get(&bone).copied()
    }

    pub fn pair(&self, part: Part) -> Option<[usize; 2]> {
        let [left, right] = SIDES.map(|side| self.joint(Bone::Sided(part, side)));
        Some([left?, right?])
    }

    pub fn is_free(&self, joint: usize) -> bool {
        !self.bones.values().any(|taken| *taken == joint)
    }

    pub fn is_given(&self, bone: Bone) -> bool {
        self.given.contains_key(&bone)
    }

    /// Does nothing if the joint is taken, or the bone is known or ruled out.
    pub fn take(&mut self, bone: Bone, joint: Option<usize>) {
        if let Some(joint) = joint.filter(|joint| self.is_free(*joint) && !self.is_given(bone)) {
            self.bones.entry(bone).or_insert(joint);
        }
    }

    /// Notes that `other` would do as well as the joint that was taken for `bone`.
    pub fn doubt_between(&mut self, bone: Bone, other: usize) {
        if let Some(joint) = self.joint(bone).filter(|joint| *joint != other && !self.is_given(bone)) {
            let [taken, other] = [joint, other].map(|joint| self.rig.label(joint));
            self.doubts.push(format!("{taken} is taken for {bone}, but {other} fits as well"));
        }
    }
}
