//! The workloads.
//!
//! To add one, implement [`Workload`](crate::workload::Workload), describe it in a [`Spec`] and list
//! that in [`ALL`]. `bench`, both suites, `list`, `doctor --check`, `cargo bench` and the tests then have it.

mod animate;
mod arithmetic;
mod bandwidth;
mod ik_goals;
mod layout;
mod particles;
mod path_state;
mod pose;
mod pose_input;
mod pose_stages;
mod scene;
mod skin;
mod sort;
mod steer;

use throng::Result;

use crate::workload::Spec;

/// Every workload, in the order of a frame.
pub static ALL: &[&Spec] = &[
    &steer::STEER,
    &animate::ANIMATE,
    &pose::POSE,
    &pose::MIXED,
    &pose_stages::SAMPLE,
    &pose_stages::BLEND,
    &pose_stages::FK,
    &pose_stages::IK,
    &skin::MORPH,
    &skin::SKIN,
    &skin::DUAL,
    &particles::PARTICLES,
    &particles::CURL,
    &particles::MANY,
    &sort::SORT,
    &layout::LAYOUT,
    &scene::GRID,
    &scene::CROWD,
    &scene::CROSSING,
    &scene::PARTICLES,
    &scene::FESTIVAL,
    &scene::WALKER,
    &scene::PATH,
    &scene::ORRERY,
    &scene::REACH,
    &scene::TWIST,
    &scene::MORPH,
    &scene::BOUNCE,
    &scene::VIEWER,
    // The others are measured against these.
    &arithmetic::ARITHMETIC,
    &bandwidth::BANDWIDTH,
];

/// The workload called `name`. The error offers the nearest names.
pub fn find(name: &str) -> Result<&'static Spec> {
    throng::names::choose("workload", name, ALL.iter().map(|spec| (spec.name, *spec)))
}
