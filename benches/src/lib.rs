//! Throng's workloads, and the code that times and reports them.
//!
//! This crate serves the `throng` command. Unlike the engine's, its interface may change in any release.
//!
//! A [`Plan`](run::Plan) turns options into cases, [`run::measure`] times them into
//! [`Results`](results::Results), and [`output`] shows those. To add a workload, see [`workloads`].

pub mod analysis;
pub mod compare;
pub mod lab;
pub mod output;
pub mod results;
pub mod run;
pub mod scene_row;
pub mod stats;
pub mod trials;
pub mod workload;
pub mod workloads;
