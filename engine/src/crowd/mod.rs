//! Which agents are drawn, and in how much detail.

#[cfg(feature = "gpu")]
pub(crate) mod classify;
#[cfg(feature = "gpu")]
pub(crate) mod far_poses;
#[cfg(feature = "gpu")]
pub(crate) mod impostor_poses;
mod instance;
#[cfg(feature = "gpu")]
pub(crate) mod pose_rows;
pub(crate) mod roster;
#[cfg(feature = "gpu")]
pub(crate) mod rules;
#[cfg(feature = "gpu")]
pub(crate) mod seating;

pub(crate) use instance::Instance;
