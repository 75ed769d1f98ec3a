//! Files, memory, adapters and worker threads, counts as text, and the status of a load.

pub mod adapter;
pub(crate) mod cache;
pub mod counts;
pub mod files;
pub mod memory;
pub mod status;
pub mod workers;
