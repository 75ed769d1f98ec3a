//! Finds the joints of a baked character by name, and checks how they hang together.

use super::bone::Bone;
use super::{Character, JointId};
use crate::base::error::ensure;
use crate::{Error, Result};

impl Character {
    /// The joint called `name`, in any letter case.
    ///
    /// # Errors
    /// If there is none; the message offers the nearest names.
    pub fn joint(&self, name: &str) -> Result<JointId> {
        let bones = self.baked().bones.iter().zip(0..).filter(|(bone, _)| !bone.name.is_empty());
        crate::base::names::choose("joint", name, bones.map(|(bone, index)| (&*bone.name, JointId(index))))
    }

    /// Every joint with its name, in the order of the raw data.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (JointId, &str)> {
        self.baked().bones.iter().enumerate().map(|(index, bone)| (JointId(index as u32), &*bone.name))
    }

    /// `None` for a root, and for a joint that the character lacks.
    pub fn parent(&self, joint: JointId) -> Option<JointId> {
        self.baked().bones.get(joint.index())?.parent
    }

    pub(crate) fn bone(&self, joint: JointId) -> Result<&Bone> {
        let bone = self.baked().bones.get(joint.index());
        bone.ok_or_else(|| Error::Invalid(format!("the character has no joint {}", joint.0)))
    }

    /// A joint that the pose kernels know, as every joint of a goal must be.
    fn posed_bone(&self, joint: JointId) -> Result<&Bone> {
        let bone = self.bone(joint)?;
        ensure!(
            bone.skinless.is_none(),
            "no skin follows the joint {:?}, so no goal can use it; list it in BakeOptions::posable",
            bone.name
        );
        Ok(bone)
    }

    /// The index among the driven joints of one that is to be turned.
    pub(crate) fn driven(&self, joint: JointId) -> Result<u32> {
        let bone = self.posed_bone(joint)?;
        ensure!(
            bone.offset.is_none(),
            "no clip moves the joint {:?}, so it was baked rigid; list it in BakeOptions::posable",
            bone.name
        );
        Ok(bone.anchor - 1)
    }

    /// The driven joints from `root`, which must be one, down to but without `tip`.
    pub(crate) fn driven_between(&self, root: JointId, tip: JointId) -> Result<Vec<JointId>> {
        self.check_below(tip, root)?;
        self.posed_bone(tip)?;
        self.driven(root)?;
        let above =
            std::iter::successors(self.parent(tip), |joint| self.parent(*joint).filter(|_| *joint != root));
        let mut joints: Vec<_> = above.filter(|joint| self.driven(*joint).is_ok()).collect();
        joints.reverse();
        Ok(joints)
    }

    /// Refuses `joint` unless it hangs, at any depth, from `ancestor`.
    pub(crate) fn check_below(&self, joint: JointId, ancestor: JointId) -> Result<()> {
        ensure!(
            std::iter::successors(self.parent(joint), |joint| self.parent(*joint)).any(|up| up == ancestor),
            "the joint {:?} does not hang from {:?}",
            self.bone(joint)?.name,
            self.bone(ancestor)?.name
        );
        Ok(())
    }
}
