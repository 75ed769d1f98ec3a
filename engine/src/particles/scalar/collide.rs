//! Points against obstacles. The whole move is tested, so a fast particle cannot skip a thin one.

use glam::Vec3;

use super::{Glide, Hit, State, TINY};
use crate::particles::rules::*;

/// A contact that is softer than this, in m/s, is resting or rolling and not a collision.
pub(in crate::particles) const IMPACT_SPEED: f32 = 0.25;

/// The distance from the obstacle's surface, negative inside, and the way out.
#[inline]
pub(super) fn surface(obstacle: &Obstacle, at: Vec3) -> (f32, Vec3) {
    let offset = at - obstacle.position;
    match obstacle.kind {
        SOLID_PLANE => (offset.dot(obstacle.extent), obstacle.extent),
        SOLID_CAPSULE => {
            let along = offset.dot(obstacle.extent) / obstacle.extent.length_squared().max(TINY);
            let out = offset - obstacle.extent * along.clamp(0.0, 1.0);
            let length = out.length();
            (length - obstacle.radius, if length > TINY { out / length } else { Vec3::Y })
        }
        _ => {
            let local = obstacle.rotation.conjugate() * offset;
            let beyond = local.abs() - obstacle.extent;
            let (nearest, outside) = (beyond.max_element(), beyond.max(Vec3::ZERO));
            let (distance, out) = if nearest > TINY {
                (outside.length(), outside / outside.length())
            } else if beyond.y == nearest {
                (nearest, Vec3::Y)
            } else {
                (nearest, if beyond.x == nearest { Vec3::X } else { Vec3::Z })
            };
            (distance, obstacle.rotation * Vec3::select(local.cmplt(Vec3::ZERO), -out, out))
        }
    }
}

/// Corrects a free move from `before` to `state`, and returns its last collision.
#[inline(always)]
pub(super) fn sweep(rules: &Rules, before: &State, state: &mut State, glide: &Glide) -> Option<Hit> {
    let mut hit = None;
    // Each obstacle acts once, in the order that the move, as corrected so far, meets them.
    let (obstacles, mut done) = (rules.obstacles(), 0_u32);
    for _ in obstacles {
        let waiting = obstacles.iter().enumerate().filter(|(index, _)| done >> index & 1 == 0);
        let touches = waiting.filter_map(|(index, obstacle)| {
            Some((index, first_touch(obstacle, before.position, state.position)?))
        });
        let Some((index, (share, point, normal))) = touches.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) else {
            break;
        };
        let obstacle = &obstacles[index];
        done |= 1 << index;
        let arrival = before.velocity + (state.velocity - before.velocity) * share;
        let approach = (-arrival.dot(normal)).max(0.0);
        let blow = approach * (1.0 + obstacle.bounce);
        let kill = obstacle.kill != 0;
        if kill || approach > IMPACT_SPEED {
            hit = Some(Hit { share, position: point, velocity: arrival + normal * blow, kill });
        }
        if kill {
            (state.position, state.velocity) = (point, arrival);
            break;
        }
        // The blow acts at the contact. If the rest of the step would still end below the surface,
        // the surface carries the particle, with a steady force over that time.
        let rest = (1.0 - share) * glide.dt;
        // Drag wears the blow down over the rest of the step. This is exact at both ends, so that a
        // contact between two steps has one outcome whichever of them finds it.
        let reach = rest * glide.reach / (glide.reach + (glide.dt - glide.reach) * (1.0 - share)).max(TINY);
        let (lift, blow) = (blow * reach, blow * (1.0 - glide.rate * reach).max(0.0));
        state.position += normal * lift;
        state.velocity += normal * blow;
        let depth = (point - state.position).dot(normal).max(0.0);
        let support = (-state.velocity.dot(normal)).max(0.0).min(2.0 * depth / rest.max(TINY));
        state.position += normal * depth;
        state.velocity += normal * support;

        let slide = state.velocity - normal * state.velocity.dot(normal);
        let load = (blow + support).max(TINY);
        let brake = slide * (obstacle.friction * load / slide.length().max(TINY)).min(1.0);
        state.position -= brake * ((lift + 0.5 * support * rest) / load);
        state.velocity -= brake;
    }
    hit
}

/// The share of the way at which a segment meets the obstacle, with the point and the normal.
///
/// Obstacles are convex, so each lies behind its tangent planes, and Newton's method approaches the
/// surface from outside.
#[inline]
fn first_touch(obstacle: &Obstacle, from: Vec3, to: Vec3) -> Option<(f32, Vec3, Vec3)> {
    let way = to - from;
    let (mut share, mut distance, mut normal) = (0.0, 0.0, Vec3::ZERO);
    for _ in 0..if obstacle.kind == SOLID_PLANE { 1 } else { SWEEP_STEPS } {
        (distance, normal) = surface(obstacle, from + way * share);
        let closing = -way.dot(normal);
        if distance >= closing * (1.0 - share) {
            return None;
        }
        share += distance.max(0.0) / closing.max(TINY);
    }
    Some((share, from + way * share - normal * distance.min(0.0), normal))
}
