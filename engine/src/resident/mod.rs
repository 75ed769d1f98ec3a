//! Agents whose inputs are private to one component, so that a step costs the CPU only what changed.
//!
//! Describe one with a [`ResidentSpec`], and hand that to [`add_resident`](crate::Simulation::add_resident). Keep the
//! [`Resident`] that comes back, as a component or anywhere else. It works the same on every path.

pub(crate) mod change;
pub(crate) mod command;
pub(crate) mod cue;
mod goal_ranges;
mod handle;
pub(crate) mod report;
mod spec;
pub(crate) mod state;
pub(crate) mod table;

pub use handle::Resident;
pub use report::{Report, ResidentEvent};
pub use spec::ResidentSpec;
