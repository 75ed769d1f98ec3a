//! The flat table of a character's agents, and what changed in it.

mod instance;
pub(crate) mod table;

pub(crate) use instance::Instance;
