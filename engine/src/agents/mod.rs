//! The flat table of a character's agents, and what changed in it.

mod instance;
mod link;
pub(crate) mod table;

pub(crate) use instance::Instance;
pub(crate) use link::Link;
