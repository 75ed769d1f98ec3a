//! Joints that follow goals. Users reach these types through `kinematics`.

mod chain;
mod component;
mod goals;
mod limit;
mod solver;
mod spring;

pub use chain::Chain;
pub(crate) use chain::rotation_of;
pub use component::Ik;
pub use goals::{Limb, LookAt, Turn};
pub use limit::Limit;
pub use solver::Solver;
pub use spring::Spring;
