//! The same forces as [`avoid`](super::avoid), in two passes.
//!
//! An agent has about thirty others in the cells around it, and meets or touches about two. So a cheap test first
//! runs with a neighbour in each lane. The agents of a cell share their neighbours, which are copied together once
//! for that. The pairs that pass the test are then listed, and their forces are worked out with a pair in each lane.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec2;

use super::avoid::{Influence, escape};
use super::grid::{Class, Grid, PADDING};
use super::traits::share;
use super::tuning::*;
use crate::math::wide::align_stack;

/// Nine full cells, and what a copy may write past them.
const ROOM: usize = 9 * MOST_IN_CELL as usize + 2 * PADDING;
/// The neighbours whose results share a word.
const GROUP: usize = u64::BITS as usize;
/// So many agents of a cell are tested before their pairs are listed.
const AT_ONCE: usize = 16;
/// So many pairs are collected before their forces are worked out.
const LISTED: usize = 256;
/// Where idle lanes and neighbours of another size class are put: out of range of anything, yet with a finite square.
const FAR: f32 = 1e18;
/// Two agents with a smaller squared distance are at one place.
const SAME_PLACE: f32 = 1e-20;

/// The agents in and around one cell.
struct Neighbours {
    count: usize,
    /// As the grid's columns.
    columns: [[f32; ROOM]; 5],
    /// Only if the grid has masses.
    inverse_masses: [f32; ROOM],
    /// The places of the middle row of cells, and where the first of them is in the columns.
    own_places: Range<usize>,
    own_start: usize,
}

/// The neighbours in one group that passed the cheap test.
#[derive(Clone, Copy, Default)]
struct Candidates {
    /// The agent's place in the grid.
    own: usize,
    /// Where the group starts among the [`Neighbours`].
    start: usize,
    /// A bit for each.
    found: u64,
}

/// Pairs of an agent and a neighbour, as columns.
struct Pairs {
    count: usize,
    own: [u32; LISTED],
    /// From the agent to the neighbour, in x and z.
    offset: [[f32; LISTED]; 2],
    /// The agent's velocity less the neighbour's.
    closing: [[f32; LISTED]; 2],
    radii: [f32; LISTED],
    /// The agent's [`share`], only if the grid has masses.
    shares: [f32; LISTED],
}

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
    let mut near = Neighbours {
        count: 0,
        columns: [[0.0; ROOM]; 5],
        inverse_masses: [0.0; ROOM],
        own_places: 0..0,
        own_start: 0,
    };
    let mut candidates = [Candidates::default(); AT_ONCE * ROOM.div_ceil(GROUP)];
    let mut pairs = Pairs {
        count: 0,
        own: [0; LISTED],
        offset: [[0.0; LISTED]; 2],
        closing: [[0.0; LISTED]; 2],
        radii: [0.0; LISTED],
        shares: [1.0; LISTED],
    };
    let end = first + out.len();
    let mut own = first;
    while own < end {
        let (cell, shared_until) = grid.shared_cell(class, own);
        let sharing = own..shared_until.min(end);
        own = sharing.end;
        let (.., radius) = grid.agent(sharing.start);
        if !class.is_seen_by(grid.class_of(radius)) {
            continue;
        }
        near.fill(grid, class, cell, sharing.start);
        for sharing in sharing.clone().step_by(AT_ONCE).map(|start| start..sharing.end.min(start + AT_ONCE)) {
            let mut count = 0;
            for own in sharing {
                for start in (0..near.count).step_by(GROUP) {
                    let (found, crowd) =
                        near.test(simd, class, own, grid.agent(own), grid.facings[own], start);
                    out[own - first].crowd += crowd;
                    candidates[count] = Candidates { own, start, found };
                    count += usize::from(found != 0);
                }
            }
            let mut nth = 0;
            while nth < count {
                let Candidates { own, start, found } = &mut candidates[nth];
                pairs.push(grid, *own, &near, *start + found.trailing_zeros() as usize);
                // Nothing here branches on the number of bits, which the CPU could not predict.
                *found &= *found - 1;
                nth += usize::from(*found == 0);
                if pairs.count == LISTED {
                    pairs.add_forces(simd, grid, class, first, out);
                }
            }
        }
    }
    pairs.add_forces(simd, grid, class, first, out);
}

impl Neighbours {
    /// Copies the agents of `class` around `cell`, for the agent at `own` and those that share its cell.
    #[inline(always)]
    fn fill(&mut self, grid: &Grid, class: Class, cell: u32, own: usize) {
        self.count = 0;
        self.own_places = 0..0;
        grid.near(
            cell,
            #[inline(always)]
            |places| {
                if places.contains(&own) {
                    self.own_places = places.clone();
                    self.own_start = self.count;
                }
                let mut copied = 0;
                while copied == 0 || copied < places.len() {
                    for (near, column) in self.columns.iter_mut().zip(&grid.columns) {
                        near[self.count + copied..][..PADDING]
                            .copy_from_slice(&column[places.start + copied..][..PADDING]);
                    }
                    copied += PADDING;
                }
                if grid.has_masses {
                    for (near, traits) in
                        self.inverse_masses[self.count..].iter_mut().zip(&grid.traits[places.clone()])
                    {
                        *near = traits.inverse_mass();
                    }
                }
                self.count += places.len();
            },
        );
        let [xs, .., radii] = &mut self.columns;
        xs[self.count..][..PADDING].fill(FAR);
        if grid.is_mixed() {
            for (x, radius) in xs.iter_mut().zip(&radii[..self.count]) {
                *x = if grid.class_of(*radius) == class.index { *x } else { FAR };
            }
        }
    }

    /// A bit for each neighbour of the group from `start` on that the agent at `own` may meet or touch, and the sum of
    /// their weights as a crowd.
    #[inline(always)]
    fn test<S: Simd>(
        &self,
        simd: S,
        class: Class,
        own: usize,
        (position, velocity, radius): (Vec2, Vec2, f32),
        facing: Vec2,
        start: usize,
    ) -> (u64, f32) {
        let lanes = S::f32s::LEN;
        // It takes every neighbour for the largest of the class.
        let wide = (radius + class.range * (1.0 / RANGE)) * COMFORT;
        let wide_squared = wide * wide;
        let [xs, zs, velocities_x, velocities_z, _] = &self.columns;
        let end = self.count.min(start + GROUP).min(ROOM - PADDING);
        // The nearness to the point ahead is a sum of terms that the test has anyway.
        let scale = (CROWD_REACH * CROWD_REACH * radius * radius).recip();
        let towards = facing * (2.0 * CROWD_AHEAD * radius * scale);
        let at_agent = 1.0 - CROWD_AHEAD * CROWD_AHEAD / (CROWD_REACH * CROWD_REACH);
        let mut crowd = S::f32s::splat(simd, 0.0);
        let mut found = 0;
        let mut nth = start;
        while nth < end {
            let x = S::f32s::from_slice(simd, &xs[nth..nth + lanes]) - position.x;
            let z = S::f32s::from_slice(simd, &zs[nth..nth + lanes]) - position.y;
            let parting_x = S::f32s::from_slice(simd, &velocities_x[nth..nth + lanes]) - velocity.x;
            let parting_z = S::f32s::from_slice(simd, &velocities_z[nth..nth + lanes]) - velocity.y;
            let squared = x.mul_add(x, z * z);
            let retreat = x.mul_add(parting_x, z * parting_z);
            let speed_squared = parting_x.mul_add(parting_x, parting_z * parting_z);
            // The distance at which they would pass, times their speed.
            let passing = x.mul_sub(parting_z, z * parting_x);
            let meets = retreat.simd_lt(0.0) & (passing * passing).simd_lt(speed_squared * wide_squared);
            let matters =
                (meets | squared.simd_lt(wide_squared)) & squared.simd_lt(class.range * class.range);
            found |= matters.to_bitmask() << (nth - start);
            let nearness =
                squared.mul_add(-scale, x.mul_add(towards.x, z.mul_add(towards.y, at_agent))).max(0.0);
            crowd = nearness.mul_add(nearness, crowd);
            nth += lanes;
        }
        let itself =
            if self.own_places.contains(&own) { self.own_start + own - self.own_places.start } else { ROOM };
        (found & !1_u64.unbounded_shl(itself.wrapping_sub(start) as u32), crowd.reduce_sum())
    }
}

impl Pairs {
    #[inline(always)]
    fn push(&mut self, grid: &Grid, own: usize, near: &Neighbours, other: usize) {
        let (position, velocity, radius) = grid.agent(own);
        let [xs, zs, velocities_x, velocities_z, radii] = &near.columns;
        let nth = self.count % LISTED;
        self.own[nth] = own as u32;
        self.offset[0][nth] = xs[other] - position.x;
        self.offset[1][nth] = zs[other] - position.y;
        self.closing[0][nth] = velocity.x - velocities_x[other];
        self.closing[1][nth] = velocity.y - velocities_z[other];
        self.radii[nth] = radius + radii[other];
        if grid.has_masses {
            self.shares[nth] = share(grid.traits[own].inverse_mass(), near.inverse_masses[other]);
        }
        self.count += 1;
    }

    /// Adds each pair's influence to its agent's, and empties the list. `out` starts at the place `first`.
    #[inline(always)]
    fn add_forces<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        class: Class,
        first: usize,
        out: &mut [Influence],
    ) {
        let lanes = S::f32s::LEN;
        let zero = S::f32s::splat(simd, 0.0);
        let mut forces = [[0.0; LISTED]; 2];
        let mut pushes = [[0.0; LISTED]; 2];
        let mut depths = [0.0; LISTED];
        for start in (0..self.count).step_by(lanes) {
            let group = start..start + lanes;
            let x = S::f32s::from_slice(simd, &self.offset[0][group.clone()]);
            let z = S::f32s::from_slice(simd, &self.offset[1][group.clone()]);
            let closing_x = S::f32s::from_slice(simd, &self.closing[0][group.clone()]);
            let closing_z = S::f32s::from_slice(simd, &self.closing[1][group.clone()]);
            let radii = S::f32s::from_slice(simd, &self.radii[group.clone()]);
            let squared = x.mul_add(x, z * z);

            let distance = squared.sqrt();
            let share = S::f32s::from_slice(simd, &self.shares[group.clone()]);
            let depth = (radii * TOUCH - distance).max(zero) * share;
            let back = squared.simd_gt(SAME_PLACE).select(-depth / distance, zero);
            depth.store_slice(&mut depths[group.clone()]);
            (x * back).store_slice(&mut pushes[0][group.clone()]);
            (z * back).store_slice(&mut pushes[1][group.clone()]);

            let wide = radii * COMFORT;
            let gap = (-wide).mul_add(wide, squared).max(zero);
            let approach = x.mul_add(closing_x, z * closing_z);
            let speed = closing_x.mul_add(closing_x, closing_z * closing_z);
            let discriminant = approach.mul_sub(approach, speed * gap);
            let meeting = approach.simd_gt(zero)
                & discriminant.simd_gt(zero)
                & squared.simd_lt(class.range * class.range);
            let time = meeting.select(gap / (approach + discriminant.sqrt()), zero);
            let fade = squared.mul_add(-4.0 / (class.range * class.range), 4.0).min(1.0);
            let above =
                (-time + HORIZON).max(zero) * fade * discriminant * (AVOIDANCE / (HORIZON + REACTION));
            let below = (time + REACTION) * (wide * wide * wide * speed.sqrt()).max(1e-30);
            let strength = meeting.select(above / below * share, zero);
            let away_x = closing_x.mul_sub(time, x) * strength;
            let away_z = closing_z.mul_sub(time, z) * strength;
            away_z.mul_add(KEEP_RIGHT, away_x).store_slice(&mut forces[0][group.clone()]);
            away_x.mul_add(-KEEP_RIGHT, away_z).store_slice(&mut forces[1][group]);
        }
        // The agent whose way out was last needed, and that way.
        let mut escaping = usize::MAX;
        let mut way_out = Vec2::ZERO;
        for nth in 0..self.count.min(LISTED) {
            let own = self.own[nth] as usize;
            let sum = &mut out[own - first];
            sum.force += Vec2::new(forces[0][nth], forces[1][nth]);
            sum.push += Vec2::new(pushes[0][nth], pushes[1][nth]);
            sum.squeeze += depths[nth];
            if Vec2::new(self.offset[0][nth], self.offset[1][nth]).length_squared() <= SAME_PLACE {
                if escaping != own {
                    escaping = own;
                    way_out = escape(grid.slots[own]);
                }
                sum.push += way_out * depths[nth];
            }
        }
        self.count = 0;
    }
}
