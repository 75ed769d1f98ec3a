//! The workloads.
//!
//! To add one, implement [`Workload`](crate::workload::Workload), describe it in a [`Spec`] and list
//! that in `KERNELS`. `bench`, both suites, `list`, `doctor --check`, `cargo bench` and the tests then have it.
//! Every scene is a workload without being listed here.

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

use std::sync::LazyLock;

use throng::Result;
use throng_demos::scenes::SCENES;

use crate::workload::Spec;

/// In the order of a frame.
static KERNELS: &[&Spec] = &[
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
    &skin::PACKED,
    &skin::DUAL,
    &particles::PARTICLES,
    &particles::CURL,
    &particles::MANY,
    &sort::SORT,
    &layout::LAYOUT,
];

/// Every workload: the kernels, the scenes, and the two that the others are measured against.
pub static ALL: LazyLock<Vec<&Spec>> = LazyLock::new(|| {
    let scenes = SCENES.iter().map(|scene| &*Box::leak(Box::new(scene::spec(scene, KERNELS))));
    KERNELS.iter().copied().chain(scenes).chain([&arithmetic::ARITHMETIC, &bandwidth::BANDWIDTH]).collect()
});

/// The workload called `name`. The error offers the nearest names.
pub fn find(name: &str) -> Result<&'static Spec> {
    throng::names::choose("workload", name, ALL.iter().map(|spec| (spec.name, *spec)))
}
