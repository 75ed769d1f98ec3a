//! Delivers the chasers' strikes, and chooses whom each goes for. `steering/chase.wgsl` is the twin.
//!
//! A chaser keeps the nearest enemy that it has seen: its last one, its neighbours, and a few of the whole flock at random. So
//! it costs the same however far the enemy is, and is exact once that is a neighbour.

use glam::Vec3;
use rayon::prelude::*;

use super::grid::{BATCH, Grid};
use super::records::Body;
use super::traits::Traits;
use super::tuning::{CHASE_SAMPLES, STRIKE_REACH};
use crate::math::random::hash;
use crate::navigation::planes::{Planes, SHUT_WAY};

/// So many strikes of a step can have particles, or on the device so many of a frame.
pub(crate) const MOST_STRIKES: usize = 1 << 14;

/// A strike that reached an agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strike {
    /// Of that agent's feet.
    pub position: Vec3,
    /// Level and unit, from the one who struck.
    pub direction: Vec3,
    /// A random number of its own.
    pub id: u32,
}

/// Marks the quarries that are within reach of a strike and behind no wall, and lists those strikes. `round` differs from step to step.
pub(super) fn deliver_strikes(bodies: &mut [Body], planes: &Planes, round: u32, strikes: &mut Vec<Strike>) {
    let slots = bodies.par_iter().enumerate().with_min_len(BATCH).filter(|(_, body)| body.is(Body::STRIKES));
    let slots: Vec<usize> = slots.map(|(slot, _)| slot).collect();
    for slot in slots {
        bodies[slot].set(Body::STRIKES, false);
        let own = bodies[slot];
        let Some(other) = bodies.get_mut((own.stretch & Body::NO_STRETCH) as usize) else { continue };
        let (direction, distance) = (other.position - own.position).normalize_and_length();
        let reaches =
            own.radius.min(other.radius) > 0.0 && distance <= STRIKE_REACH * own.radius + other.radius;
        let radius = own.radius.min(other.radius);
        let is_open = || {
            !planes.grid.exists()
                || planes.narrowest(own.position, other.position, radius) >= SHUT_WAY * radius
        };
        if reaches && own.traits.is_against(other.traits) && is_open() {
            other.set(Body::STRUCK, true);
            let direction =
                if distance > 0.0 { Vec3::new(direction.x, 0.0, direction.y) } else { Vec3::ZERO };
            let position = Vec3::new(other.position.x, other.height, other.position.y);
            let id = hash(hash(slot as u32).wrapping_add(round));
            strikes.extend((strikes.len() < MOST_STRIKES).then_some(Strike { position, direction, id }));
        }
    }
}

/// `round` is as for the strikes.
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
        let quarry = quarry.min(Body::NO_STRETCH);
        body.set_stretch(quarry);
        if quarry != Body::NO_STRETCH {
            let (position, _, radius) = grid.agent(place);
            body.quarry = position + (body.position - position).clamp_length_max(radius + body.radius);
        }
    });
}
