//! Chooses whom each chaser goes for.
//!
//! It keeps the nearest enemy that it has seen: its last one, its neighbours, and a few of the whole flock at random. So
//! it costs the same however far the enemy is, and is exact once that is a neighbour.

use rayon::prelude::*;

use super::grid::{BATCH, Grid};
use super::records::Body;
use super::traits::Traits;
use super::tuning::CHASE_SAMPLES;
use crate::math::random::hash;

/// `round` differs from step to step.
pub(super) fn choose_quarries(grid: &Grid, bodies: &mut [Body], round: u32) {
    let slots = bodies.len() as u32;
    let all = bodies.par_iter_mut().enumerate().with_min_len(BATCH);
    all.filter(|(_, body)| body.traits.has(Traits::CHASES) && body.radius > 0.0).for_each(|(slot, body)| {
        // The squared distance, the slot and the place of the best so far.
        let mut best = (f32::MAX, Body::NO_STRETCH, 0);
        let mut consider = |place: usize| {
            if grid.traits.get(place).is_some_and(|other| body.traits.is_against(*other)) {
                let found = (grid.agent(place).0.distance_squared(body.position), grid.slots[place], place);
                best = if found < best { found } else { best };
            }
        };
        let first = hash(slot as u32).wrapping_add(round.wrapping_mul(CHASE_SAMPLES));
        let samples = (0..CHASE_SAMPLES).map(|nth| hash(first.wrapping_add(nth)) % slots);
        let known = samples
            .chain([body.stretch & Body::NO_STRETCH])
            .filter_map(|slot| grid.places.get(slot as usize));
        known.for_each(|place| consider(*place as usize));
        for class in grid.classes() {
            grid.near(class.cell_of(body.position), |places| places.for_each(&mut consider));
        }
        let (_, quarry, place) = best;
        body.set_stretch(quarry);
        if quarry != Body::NO_STRETCH {
            let (position, _, radius) = grid.agent(place);
            body.quarry = position + (body.position - position).clamp_length_max(radius + body.radius);
        }
    });
}
