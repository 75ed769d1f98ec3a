//! Times workloads, Throng's and your own, and judges and reports the results.
//!
//! To time code of your own, implement [`Benchmark`] and return [`Program::main`] from your `main`. The example
//! `own_workload` does so for a system on the CPU and as a compute shader.
//!
//! Only what this page shows is kept from release to release. The hidden modules serve the `throng` command: a
//! `run::Sweep` turns options into cases, `run::measure` times them into `results::Results`, `compare` judges those
//! and `report` shows them. To add a built-in workload, see `workloads`.

#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, clippy::drop_non_drop, reason = "much serves only the commands")
)]

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub mod cli;
#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub mod commands;
#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub mod compare;
#[cfg(not(target_family = "wasm"))]
mod custom;
#[doc(hidden)]
pub mod device;
#[doc(hidden)]
pub mod generated_rig;
mod grouping;
#[doc(hidden)]
pub mod path_checks;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod resources;
#[doc(hidden)]
pub mod results;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod scene_row;
#[doc(hidden)]
pub mod statistics;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod units;
#[doc(hidden)]
pub mod workload;
#[doc(hidden)]
pub mod workloads;

#[cfg(not(target_family = "wasm"))]
pub use custom::{Benchmark, Check, Context, Program, Result};
/// Marks the rest of the enclosing block as a named zone: a stage of the frame in the results, and a zone in
/// `--trace` and in Tracy.
#[doc(inline)]
pub use throng::profile::zone;
