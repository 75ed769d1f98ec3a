//! Tells which moves may meet a wall or an agent. Those are left to the scalar kernel.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::vector::*;
use crate::particles::effect::rules::EmitterRules;
use crate::particles::scalar::{Nearby, TINY, Way};
use crate::particles::state::vacancies::set_bits;
use crate::steering::grid::Grid;

/// Covers the rounding in which the two kernels differ.
const SLACK: f32 = 1.001;

#[simd]
pub(super) fn may_meet<S: Simd>(
    simd: S,
    nearby: &Nearby<'_>,
    rules: &EmitterRules,
    lanes: Mask<S>,
    [from, to]: [Vectors<S>; 2],
) -> Mask<S> {
    let way_of = |lane: usize| Way {
        from: Vec3::new(from.x[lane], from.y[lane], from.z[lane]),
        to: Vec3::new(to.x[lane], to.y[lane], to.z[lane]),
        margin: 0.0,
    };
    let mut meeting = 0;
    if let Some(walls) = nearby.walls {
        let reach = (to - from).length() * SLACK;
        let low = lanes & (from.y - reach).simd_le(walls.highest_foot + rules.wall_height);
        for lane in set_bits(low.to_bitmask()) {
            meeting |=
                u64::from(walls.near(way_of(lane).from, reach[lane], rules.wall_height).next().is_some())
                    << lane;
        }
    }
    if let Some(grid) = nearby.crowd {
        let low = lanes & from.y.min(to.y).simd_le(nearby.highest_head(rules));
        for lane in set_bits(low.to_bitmask() & !meeting) {
            meeting |= u64::from(passes_over_agent(simd, grid, way_of(lane))) << lane;
        }
    }
    Mask::<S>::from_bitmask(simd, meeting)
}

/// It puts an agent in each lane. The lanes past a cell's last hold other agents or none, which can do no harm.
#[inline(always)]
fn passes_over_agent<S: Simd>(simd: S, grid: &Grid, way: Way) -> bool {
    let width = Floats::<S>::LEN;
    let [xs, zs, _, _, radii] = &grid.columns;
    let step = way.to - way.from;
    let per_length = (step.x * step.x + step.z * step.z).max(TINY).recip();
    let mut is_near = Mask::<S>::splat(simd, false);
    for class in grid.classes() {
        way.for_each_cell(
            grid,
            class,
            #[inline(always)]
            |places| {
                for place in places.step_by(width) {
                    let x = Floats::<S>::from_slice(simd, &xs[place..place + width]) - way.from.x;
                    let z = Floats::<S>::from_slice(simd, &zs[place..place + width]) - way.from.z;
                    let radius = Floats::<S>::from_slice(simd, &radii[place..place + width]);
                    let share = (x.mul_add(step.x, z * step.z) * per_length).max(0.0).min(1.0);
                    let x = share.mul_add(-step.x, x);
                    let z = share.mul_add(-step.z, z);
                    is_near |= x.mul_add(x, z * z).simd_lt(radius * radius * SLACK);
                }
            },
        );
    }
    is_near.any_true()
}
