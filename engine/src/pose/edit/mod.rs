//! Changes to a sampled pose, such as inverse kinematics, and the kernels that apply them to local transforms.
//! `pose_edits.wgsl` is the third twin.

pub(super) mod scalar;
pub(super) mod simd;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

/// One change to an agent's local transforms, in its model's space. Joints are indices into
/// [`Rig::joints`](crate::character::rig::Rig::joints), and one that a level of detail lacks voids the edit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edit {
    /// A limb's root, middle and tip, each below the last. The other kinds have one joint three times.
    pub joints: [u32; 3],
    pub kind: u32,
    /// The point to reach or to look at.
    pub aim: Vec3,
    pub weight: f32,
    /// Already weighted. For a turn, in the joint's own frame; for a limb's tip, in the model's.
    pub rotation: Quat,
    /// Unit. Where a limb's middle points; what the joint of a look points with, in its own frame.
    pub axis: Vec3,
    /// Of the angle that a look may turn by. For a limb, one if its tip also rises with the level plane that `rotation`
    /// tilts, else zero.
    pub cosine: f32,
    /// Where a limb usually points: unit, and square to `axis`.
    pub usual: Vec3,
    /// Of that angle. For a limb, one if `aim` counts from where its tip is, else zero.
    pub sine: f32,
}

impl Edit {
    pub const TURN: u32 = 0;
    pub const LOOK: u32 = 1;
    pub const LIMB: u32 = 2;
    /// A limb whose tip keeps its orientation, turned by `rotation`.
    pub const LIMB_AND_TIP: u32 = 3;

    /// The most for one agent.
    pub const MOST: usize = 255;

    /// A look fades out as one plus the cosine to its target falls from this to zero: from 150 degrees on.
    pub const BEHIND: f32 = 0.134;
    /// A straight limb is taken to bend towards its pole by this share of its upper bone.
    pub const NUDGE: f32 = 0.1;
    /// How soon a limb that leaves its pole's axis bends exactly in the pole's plane.
    pub const POLE_GRIP: f32 = 4.0;
    /// No tilted plane's normal counts as having a smaller y.
    pub const LEAST_LEVEL: f32 = 0.1;
    /// A vector with a smaller squared length has no direction, and a matrix with a smaller determinant no inverse.
    pub const TINY: f32 = 1e-30;

    pub fn turn(joint: u32, rotation: Quat) -> Self {
        Self { joints: [joint; 3], kind: Self::TURN, weight: 1.0, rotation, ..Default::default() }
    }
}
