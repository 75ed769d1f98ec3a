//! The raw joints of a baked character, by name.

use glam::{Affine3A, Quat};

use super::Character;
use crate::error::ensure;
use crate::{Error, Result};

/// A joint of a character: its index in the raw data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JointId(pub(crate) u32);

impl JointId {
    /// The index into [`RawCharacter::joints`](crate::asset::RawCharacter::joints).
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What baking made of one raw joint.
#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<JointId>,
    /// Zero for the model's origin, or one more than the index of the nearest driven joint at or above it.
    pub anchor: u32,
    /// From it to its anchor; `None` if it is driven itself. For a skinless joint, from the nearest
    /// ancestor that is not.
    pub offset: Option<Affine3A>,
    /// If clips move it and no skin follows: the same joint in [`Baked::skinless`](super::Baked::skinless).
    pub skinless: Option<JointId>,
    /// Its raw rotation.
    pub rest: Quat,
    /// Its model transform in the mean pose.
    pub usual: Affine3A,
}

impl Character {
    /// The joint called `name`, in any letter case.
    ///
    /// # Errors
    /// If there is none; the message offers the nearest names.
    pub fn joint(&self, name: &str) -> Result<JointId> {
        let bones = self.baked().bones.iter().zip(0..).filter(|(bone, _)| !bone.name.is_empty());
        crate::names::choose("joint", name, bones.map(|(bone, index)| (&*bone.name, JointId(index))))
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
