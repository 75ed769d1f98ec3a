//! The workloads.
//!
//! To add one, implement [`Workload`](crate::workload::Workload), describe it in a [`Spec`] and list
//! that in `KERNELS`. `bench`, both suites, `list`, `doctor --check`, `cargo bench` and the tests then have it.
//! Every scene is a workload without being listed here.

mod animate;
mod arithmetic;
mod bandwidth;
mod flow;
mod ik_goals;
mod layout;
mod one_shots;
mod particles;
mod path_state;
mod pose;
mod pose_input;
mod pose_stages;
mod rain;
mod scene;
mod skin;
mod sort;
mod steer;

use std::sync::LazyLock;

use throng::Result;
use throng_demos::scenes::{self, SCENES};
use throng_demos::system::files::is_file_name;

use crate::workload::Spec;

/// In the order of a frame.
static KERNELS: &[&Spec] = &[
    &flow::FLOW,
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
    &particles::FORMULA,
    &particles::ATTRACTOR,
    &particles::MANY,
    &one_shots::ONE_SHOTS,
    &rain::RAIN,
    &sort::SORT,
    &layout::LAYOUT,
];

/// Every workload: the kernels, the scenes, and the two that the others are measured against.
pub static ALL: LazyLock<Vec<&Spec>> = LazyLock::new(|| {
    let scenes = SCENES.iter().map(|scene| &*Box::leak(Box::new(scene::spec(scene, KERNELS))));
    KERNELS.iter().copied().chain(scenes).chain([&arithmetic::ARITHMETIC, &bandwidth::BANDWIDTH]).collect()
});

/// The workload called `name`, or the whole frame of a scenario file. The error offers the nearest names.
pub fn find(name: &str) -> Result<&'static Spec> {
    let built_in = throng::names::choose("workload", name, ALL.iter().map(|spec| (spec.name, *spec)));
    if built_in.is_ok() || !is_file_name(name) {
        return built_in;
    }
    let info = scenes::find(name)?;
    if info.agents.or(info.particles).is_none() {
        return Err(
            throng::Error::Invalid("it has neither agents nor particles to time".into()).in_file(name)
        );
    }
    Ok(Box::leak(Box::new(scene::spec(info, KERNELS))))
}
