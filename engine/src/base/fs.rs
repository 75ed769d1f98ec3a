//! How input files are opened. A browser has no file system, so there they are those that the page has added.

#[cfg(not(target_family = "wasm"))]
pub use std::fs::{File, canonicalize, metadata, read};

#[cfg(target_family = "wasm")]
pub use super::page_files::{File, Metadata, add_file, canonicalize, metadata, read};
