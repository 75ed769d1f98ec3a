//! Entities that hang from one another, and joints that follow goals.
//!
//! [`Parent`] makes a scene graph of entities. [`Ik`] changes an agent's pose after its clips are
//! blended: limbs and looks in the pose kernels of every path, chains and springs on the CPU, whose
//! results every path then applies.

mod chain;
mod goals;
mod ik;
mod limit;
mod parent;
mod solver;
mod spring;

pub use chain::Chain;
pub(crate) use chain::rotation_of;
pub use goals::{Limb, LookAt, Turn};
pub use ik::Ik;
pub use limit::Limit;
pub use parent::{Parent, attach, attach_in_place, despawn_subtree, detach, world_transform};
pub use solver::Solver;
pub use spring::Spring;
