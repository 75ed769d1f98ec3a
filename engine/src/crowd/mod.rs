//! Which agents are drawn, and in how much detail.

#[cfg(feature = "gpu")]
pub(crate) mod classify;
#[cfg(feature = "gpu")]
pub(crate) mod far_poses;
mod instance;
pub(crate) mod roster;
#[cfg(feature = "gpu")]
pub(crate) mod rules;
#[cfg(feature = "gpu")]
pub(crate) mod seating;

pub(crate) use instance::Instance;
