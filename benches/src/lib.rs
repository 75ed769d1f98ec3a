//! Throng's workloads, and the code that times and reports them.
//!
//! This crate serves the `throng` command. Unlike the engine's, its interface may change in any release.
//!
//! A [`Sweep`](run::Sweep) turns options into cases, [`run::measure`] times them into
//! [`Results`](results::Results), and [`report`] shows those. To add a workload, see [`workloads`].

pub mod analysis;
pub mod compare;
pub mod device;
pub mod generated_rig;
pub mod path_checks;
pub mod report;
pub mod resources;
pub mod results;
pub mod run;
pub mod scene_row;
pub mod statistics;
pub mod table;
pub mod units;
pub mod workload;
pub mod workloads;
