//! What every other module needs: errors, files, names, text, the choice of path, parallel loops and tables.

pub(crate) mod error;
pub(crate) mod fault;
pub mod fs;
pub mod names;
#[cfg(target_family = "wasm")]
mod page_files;
pub(crate) mod parallel;
pub(crate) mod path;
pub(crate) mod pod_list;
pub(crate) mod shared_table;
pub(crate) mod slots;
pub(crate) mod text;
pub(crate) mod toml_table;
