//! Files, memory and worker threads, and counts as text.

pub(crate) mod cache;
pub mod counts;
pub mod files;
pub mod memory;
pub mod workers;
