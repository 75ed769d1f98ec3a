//! Entities that hang from one another, and joints that follow goals.
//!
//! [`Parent`] makes a scene graph of entities. [`Ik`] changes an agent's pose after its clips are
//! blended: limbs and looks in the pose kernels of every path, chains and springs on the CPU, whose
//! results every path then applies.

mod parent;

pub(crate) use parent::Placement;
pub use parent::{Parent, attach, attach_in_place, despawn_subtree, detach, world_transform};

pub use crate::ik::{Chain, Ik, Limb, Limit, LookAt, Solver, Spring, Turn};
