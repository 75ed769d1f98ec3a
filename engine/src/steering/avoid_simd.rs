//! The same forces as [`avoid`](super::avoid), with a neighbour in each lane.
//!
//! The agents of a cell share their neighbours, so those are copied together once, and no lane idles at
//! the end of each row of cells.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec2;

use super::avoid::{Influence, escape};
use super::grid::{Class, Grid};
use super::tuning::*;
use crate::math::wide::align_stack;

/// Nine full cells, and the widest register.
const ROOM: usize = 9 * MOST_IN_CELL as usize + 16;
/// Where idle lanes are put: out of range of anything, yet with a finite square.
const FAR: f32 = 1e18;

#[inline(always)]
pub(super) fn influences<S: Simd>(simd: S, grid: &Grid, first: usize, out: &mut [Influence]) {
    out.fill(Influence::default());
    for class in grid.classes() {
        add_class(simd, grid, class, first, out);
    }
}

/// Adds what the agents of one size class do.
#[simd]
fn add_class<S: Simd>(simd: S, grid: &Grid, class: Class, first: usize, out: &mut [Influence]) {
    align_stack();
    let lanes = S::f32s::LEN;
    let mut near = [[0.0; ROOM]; 5];
    // The cell that `near` is around, and whether the agent that it was filled for is in that cell itself.
    let mut filled_for = (u32::MAX, false);
    let mut count = 0;
    // The places that `near` holds of the agents' own cell, and where in it the first of those is.
    let mut own_places = 0..0;
    let mut own_start = 0;
    for (own, sum) in (first..).zip(out) {
        let (position, velocity, radius) = grid.agent(own);
        let cell = class.cell_of(position);
        let own_class = grid.class_of(radius);
        if !class.is_seen_by(own_class) {
            continue;
        }
        if filled_for != (cell, own_class == class.index) {
            filled_for = (cell, own_class == class.index);
            count = 0;
            own_places = 0..0;
            grid.near(
                cell,
                #[inline(always)]
                |places| {
                    if places.contains(&own) {
                        own_places = places.clone();
                        own_start = count;
                    }
                    for step in (0..places.len()).step_by(lanes) {
                        for (near, column) in near.iter_mut().zip(&grid.columns) {
                            near[count + step..][..lanes]
                                .copy_from_slice(&column[places.start + step..][..lanes]);
                        }
                    }
                    count += places.len();
                },
            );
            near[0][count..][..lanes].fill(FAR);
            if grid.is_mixed() {
                let [xs, .., radii] = &mut near;
                for (x, radius) in xs.iter_mut().zip(&radii[..count]) {
                    *x = if grid.class_of(*radius) == class.index { *x } else { FAR };
                }
            }
        }
        let itself = if own_places.contains(&own) { own_start + own - own_places.start } else { ROOM };

        let zero = S::f32s::splat(simd, 0.0);
        let mut force = [zero; 2];
        let mut push = [zero; 2];
        let mut squeeze = zero;
        let mut twins = zero;
        for start in (0..count).step_by(lanes) {
            let mut other = [zero; 5];
            for (value, near) in other.iter_mut().zip(&near) {
                *value = S::f32s::from_slice(simd, &near[start..start + lanes]);
            }
            let x = other[0] - position.x;
            let z = other[1] - position.y;
            let radii = other[4] + radius;
            let closing_x = -other[2] + velocity.x;
            let closing_z = -other[3] + velocity.y;
            let squared = x.mul_add(x, z * z);
            let touch = radii * TOUCH;
            let wide = radii * COMFORT;

            let apart = squared.simd_gt(1e-20);
            let touching = apart & squared.simd_lt(touch * touch);
            if touching.any_true() {
                let distance = squared.sqrt();
                let depth = touching.select(touch - distance, zero);
                let share = touching.select(-depth / distance, zero);
                squeeze += depth;
                push = [x.mul_add(share, push[0]), z.mul_add(share, push[1])];
            }
            let is_itself =
                (S::f32s::from_slice(simd, &LANE_NUMBERS[..lanes]) + start as f32).simd_eq(itself as f32);
            twins += (apart | is_itself).select(zero, touch);

            let gap = (-wide).mul_add(wide, squared).max(zero);
            let approach = x.mul_add(closing_x, z * closing_z);
            let speed = closing_x.mul_add(closing_x, closing_z * closing_z);
            let discriminant = approach.mul_sub(approach, speed * gap);
            let meeting = approach.simd_gt(zero)
                & discriminant.simd_gt(zero)
                & squared.simd_lt(class.range * class.range);
            if meeting.any_true() {
                let time = meeting.select(gap / (approach + discriminant.sqrt()), zero);
                let fade = squared.mul_add(-4.0 / (class.range * class.range), 4.0).min(1.0);
                let above =
                    (-time + HORIZON).max(zero) * fade * discriminant * (AVOIDANCE / (HORIZON + REACTION));
                let below = (time + REACTION) * (wide * wide * wide * speed.sqrt()).max(1e-30);
                let strength = meeting.select(above / below, zero);
                force = [
                    closing_x.mul_sub(time, x).mul_add(strength, force[0]),
                    closing_z.mul_sub(time, z).mul_add(strength, force[1]),
                ];
            }
        }
        let away = Vec2::new(force[0].reduce_sum(), force[1].reduce_sum());
        let twins = twins.reduce_sum();
        sum.force += away - away.perp() * KEEP_RIGHT;
        sum.push += Vec2::new(push[0].reduce_sum(), push[1].reduce_sum());
        sum.squeeze += squeeze.reduce_sum() + twins;
        if twins > 0.0 {
            sum.push += escape(grid.slots[own]) * twins;
        }
    }
}

const LANE_NUMBERS: [f32; 16] =
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0];
