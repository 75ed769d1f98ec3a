//! What baking keeps of each raw joint.

use glam::{Affine3A, Quat};

/// A joint of a character: its index in the raw data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct JointId(pub(crate) u32);

impl JointId {
    /// The index into [`RawCharacter::joints`](crate::asset::RawCharacter::joints).
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What baking made of one raw joint.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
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
