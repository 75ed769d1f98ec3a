//! Points against obstacles. The whole move is tested, so a fast particle cannot skip a thin one.
//!
//! The move is followed from contact to contact. Each contact corrects the end of the move, and starts a new
//! straight leg towards that. Obstacles are where the step leaves them, so against one that moves, a leg starts
//! from where the obstacle would have carried it.

use glam::Vec3;

use super::touch::{Touch, first_touch, ledge, over_seam, tolerance};
use super::{Glide, Hit, State, TINY};
use crate::particles::effect::rules::*;

/// A contact that is softer than this, in m/s, is resting or rolling and not a collision.
pub(in crate::particles) const IMPACT_SPEED: f32 = 0.25;
/// Two surfaces have no usable crease if the squared sine of their angle is less than this.
pub(in crate::particles) const LEAST_GIVE: f32 = 1e-4;

/// The start of what is left of a move.
#[derive(Clone, Copy)]
struct Leg {
    position: Vec3,
    velocity: Vec3,
    /// Of the whole move, that lies behind.
    share: f32,
}

impl Leg {
    /// What is left after `share` of the way to `end`.
    #[inline(always)]
    fn after(self, share: f32, end: &State) -> Self {
        Self {
            position: self.position + (end.position - self.position) * share,
            velocity: self.velocity + (end.velocity - self.velocity) * share,
            share: self.share + (1.0 - self.share) * share,
        }
    }
}

/// The surface that the leg in hand starts on.
#[derive(Clone, Copy)]
struct Support {
    index: usize,
    point: Vec3,
    normal: Vec3,
    /// What its steady force and friction have added to the end of the move.
    push: Push,
    /// The share of the leg at which the particle slides off it.
    ledge: f32,
}

#[derive(Clone, Copy)]
struct Push {
    position: Vec3,
    velocity: Vec3,
}

/// Corrects a free move from `before` to `state`, and returns its last collision. The obstacles that follow the
/// entity move by `drift` meanwhile.
#[inline(always)]
pub(super) fn sweep(
    obstacles: &[Obstacle],
    before: &State,
    state: &mut State,
    glide: &Glide,
    drift: Vec3,
) -> Option<Hit> {
    let mut leg = Leg { position: before.position, velocity: before.velocity, share: 0.0 };
    let mut hit = None;
    let mut support = None::<Support>;
    // A bit for each obstacle that the leg is known to stay out of.
    let mut cleared = 0_u32;
    for turn in 1..=MOST_TURNS {
        let mut first: Option<(usize, Touch)> = None;
        for (index, obstacle) in obstacles.iter().enumerate().filter(|(index, _)| cleared >> index & 1 == 0) {
            let start = leg.position + obstacle.drift(drift) * (1.0 - leg.share);
            if let Some(touch) = first_touch(obstacle, start, state.position)
                && first.is_none_or(|(_, nearest)| touch.share < nearest.share)
            {
                first = Some((index, touch));
            }
        }
        let free_until = first.map_or(1.0, |(_, touch)| touch.share);
        if let Some(left) = support.take_if(|support| support.ledge < free_until && turn < MOST_TURNS) {
            // The surface acts only until the edge.
            let beyond = 1.0 - left.ledge;
            leg = leg.after(left.ledge, state);
            state.position -= left.push.position * (beyond * beyond);
            state.velocity -= left.push.velocity * beyond;
            cleared = 1 << left.index;
            continue;
        }
        let Some((index, touch)) = first else { break };
        let obstacle = &obstacles[index];
        let touch = over_seam(obstacles, index, touch);
        let drift = obstacle.drift(drift);
        let normal = touch.normal;
        let carried = drift / glide.dt.max(TINY);
        leg = leg.after(touch.share, state);
        leg.position = touch.point - drift * (1.0 - leg.share);
        let approach = (carried - leg.velocity).dot(normal).max(0.0);
        let blow = approach * if turn <= ELASTIC_TURNS { 1.0 + obstacle.bounce } else { 1.0 };
        let kill = obstacle.kill != 0;
        leg.velocity += normal * blow;
        if kill || approach > IMPACT_SPEED {
            hit = Some(Hit {
                share: leg.share,
                position: leg.position,
                velocity: leg.velocity,
                kill,
                obstacle: index,
            });
        }
        if kill || turn == MOST_TURNS {
            state.position = touch.point;
            state.velocity = leg.velocity;
            break;
        }

        // From here on, velocities are relative to the surface.
        state.velocity -= carried;
        let push = respond(obstacle, touch.point, normal, blow, glide, &mut leg, state);
        cleared = 1 << index;
        if let Some(earlier) = support {
            let sunk = (earlier.point - state.position).dot(earlier.normal);
            let rest = (1.0 - leg.share) * glide.dt;
            let tolerance = tolerance(obstacle, touch.point);
            let is_wedged = (state.position - touch.point).dot(normal) <= tolerance
                && wedge([earlier.normal, normal], sunk, obstacle.friction, rest, state);
            if is_wedged || sunk <= tolerance {
                cleared |= 1 << earlier.index;
            }
        }
        state.velocity += carried;
        let is_carried = push.position.dot(normal) > 0.0;
        let ledge = if is_carried { ledge(obstacle, touch.point, state.position) } else { 1.0 };
        support = Some(Support { index, point: touch.point, normal, push, ledge });
    }
    hit
}

/// Adds a `blow` at the start of `leg` to the end of the move. If that would still be below the surface, the
/// surface carries the particle, with a steady force over the leg, whose effect is returned.
#[inline(always)]
fn respond(
    obstacle: &Obstacle,
    point: Vec3,
    normal: Vec3,
    blow: f32,
    glide: &Glide,
    leg: &mut Leg,
    state: &mut State,
) -> Push {
    let left = 1.0 - leg.share;
    let rest = left * glide.dt;
    // Drag wears the blow down over the rest of the step. This is exact at both ends, so that a
    // contact between two steps has one outcome whichever of them finds it.
    let reach = rest * glide.reach / (glide.reach + (glide.dt - glide.reach) * left).max(TINY);
    let lift = blow * reach;
    let blow = blow * (1.0 - glide.rate * reach).max(0.0);
    state.position += normal * lift;
    state.velocity += normal * blow;
    let depth = (point - state.position).dot(normal).max(0.0);
    let support = (-state.velocity.dot(normal)).max(0.0).min(2.0 * depth / rest.max(TINY));

    // The friction for each unit of the two impulses along the normal.
    let slide = state.velocity - normal * state.velocity.dot(normal);
    let load = (blow + support).max(TINY);
    let brake = slide * ((obstacle.friction * load / slide.length().max(TINY)).min(1.0) / load);
    let push = Push {
        position: normal * depth - brake * (0.5 * support * rest),
        velocity: (normal - brake) * support,
    };
    leg.velocity -= brake * blow;
    state.position += push.position - brake * lift;
    state.velocity += push.velocity - brake * blow;
    push
}

/// Where two surfaces meet at a sharp angle, each pushes a particle into the other. This takes the end of a move,
/// which lies on the second and has `sunk` into the first, back to their crease. It returns whether it did.
fn wedge([first, second]: [Vec3; 2], sunk: f32, friction: f32, rest: f32, state: &mut State) -> bool {
    let facing = first.dot(second);
    let give = 1.0 - facing * facing;
    if sunk <= 0.0 || facing >= 0.0 || give < LEAST_GIVE {
        return false;
    }
    let out = (first - second * facing) / give;
    let approach = (-state.velocity.dot(first)).max(0.0);
    let crease = first.cross(second) / give.sqrt();
    let grip = friction * approach * (1.0 - facing) / give;
    let brake = crease * state.velocity.dot(crease).max(-grip).min(grip);
    state.position += out * sunk - brake * (0.5 * rest);
    state.velocity += out * approach - brake;
    true
}
