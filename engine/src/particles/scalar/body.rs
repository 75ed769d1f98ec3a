//! Particles that are rigid boxes. Everything is per unit of mass, which contacts do not depend on.
//!
//! Angular momentum is what is stored, so free flight keeps it exactly. The corners touch obstacles.

use glam::{Quat, Vec3};

use super::collide::surface;
use super::flight::fly;
use super::{Glide, Hit, IMPACT_SPEED, State, TINY};
use crate::particles::clock::seconds;
use crate::particles::rules::*;

/// A corner touches within this share of the box's least half edge.
pub(in crate::particles) const SKIN: f32 = 0.02;
/// A corner that is slower than this, in m/s, does not bounce, or the box would rattle for ever.
pub(in crate::particles) const BOUNCE_SPEED: f32 = 0.5;
/// A box on a face whose corners are slower than this is held still.
pub(in crate::particles) const REST_SPEED: f32 = 0.05;
pub(in crate::particles) const CONTACT_PASSES: u32 = 2;

/// The moments of inertia about the box's own axes.
#[inline]
pub(in crate::particles) fn inertia(half_box: Vec3) -> Vec3 {
    let square = half_box * half_box;
    Vec3::new(square.y + square.z, square.z + square.x, square.x + square.y) / 3.0
}

/// The signs of corner `index`.
#[inline(always)]
pub(in crate::particles) fn corner(index: u32) -> Vec3 {
    Vec3::new((index & 1) as f32, (index >> 1 & 1) as f32, (index >> 2 & 1) as f32) * 2.0 - 1.0
}

/// Moves a box for `length` ticks, and returns its first collision or the one that kills it.
pub(super) fn advance(
    rules: &Rules,
    state: &mut State,
    mass: f32,
    half_box: Vec3,
    length: u32,
) -> Option<Hit> {
    let parts = length.div_ceil(BODY_TICKS).max(1);
    let glide = Glide::new(rules, mass, seconds(length) / parts as f32);
    let mobility = inertia(half_box).recip();
    let mut hit = None;
    for part in 0..parts {
        let before = *state;
        fly(rules, &glide, state);
        tumble(state, mobility, glide.dt);
        let gain = state.velocity - before.velocity;
        for obstacle in rules.obstacles() {
            let Some(approach) = touch(obstacle, &before, state, gain, half_box, mobility) else { continue };
            let kill = obstacle.kill != 0;
            if kill || (approach > IMPACT_SPEED && hit.is_none()) {
                let share = (part + 1) as f32 / parts as f32;
                hit = Some(Hit { share, position: state.position, velocity: state.velocity, kill });
            }
            if kill {
                return hit;
            }
        }
    }
    hit
}

/// Euler's equations by the implicit midpoint rule, which keeps the energy too.
fn tumble(state: &mut State, mobility: Vec3, dt: f32) {
    let start = state.orientation.conjugate() * state.momentum;
    let half_turn = start * mobility * (dt * 0.5);
    // Past half a radian the iteration would diverge, so a wild spin is slowed to that.
    let calm = (0.25 / half_turn.length().max(TINY)).min(1.0) * (dt * 0.5);
    let mut middle = start;
    for _ in 0..3 {
        middle = start + middle.cross(middle * mobility * calm);
    }
    let turn = Quat::from_vec4((middle * mobility * calm).extend(1.0));
    state.orientation = (state.orientation * turn).normalize();
}

/// Resolves the contacts with one obstacle, and returns the fastest approach if there are any.
/// `gain` is the velocity that forces have added since `before`.
fn touch(
    obstacle: &Obstacle,
    before: &State,
    state: &mut State,
    gain: Vec3,
    half_box: Vec3,
    mobility: Vec3,
) -> Option<f32> {
    let skin = SKIN * half_box.min_element();
    let (clearance, up) = surface(obstacle, state.position);
    if clearance > half_box.length() + skin {
        return None;
    }
    let orientation = state.orientation;
    let spin = |momentum: Vec3| orientation * (orientation.conjugate() * momentum * mobility);
    let (mut touching, mut fastest, mut deepest) = (0, 0.0_f32, 0.0_f32);
    for index in 0..8 * CONTACT_PASSES {
        let arm = orientation * (corner(index) * half_box);
        let (distance, normal) = surface(obstacle, state.position + arm);
        if distance >= skin {
            continue;
        }
        touching += 1;
        deepest = deepest.min(distance);
        let give = |along: Vec3| 1.0 + arm.cross(along).dot(spin(arm.cross(along)));
        let approach = (-(state.velocity + spin(state.momentum).cross(arm)).dot(normal)).max(0.0);
        fastest = fastest.max(approach);
        let bounce = if approach > BOUNCE_SPEED { obstacle.bounce } else { 0.0 };
        let blow = approach * (1.0 + bounce) / give(normal);
        state.velocity += normal * blow;
        state.momentum += arm.cross(normal) * blow;

        let moving = state.velocity + spin(state.momentum).cross(arm);
        let slide = moving - normal * moving.dot(normal);
        let along = slide / slide.length().max(TINY);
        let brake = along * (slide.length() / give(along)).min(obstacle.friction * blow);
        state.velocity -= brake;
        state.momentum -= arm.cross(brake);
    }
    state.position -= up * deepest;

    let weight = -gain.dot(up);
    let held = (gain + up * weight).length() <= obstacle.friction * weight;
    let speed = state.velocity.length() + spin(state.momentum).length() * half_box.length();
    if touching >= 3 * CONTACT_PASSES && held && speed < REST_SPEED {
        state.position = before.position + up * (state.position - before.position).dot(up);
        (state.orientation, state.velocity, state.momentum) = (before.orientation, Vec3::ZERO, Vec3::ZERO);
    }
    (touching > 0).then_some(fastest)
}
