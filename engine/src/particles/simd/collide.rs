//! Points against obstacles.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::Motion;
use super::flight::Glide;
use super::vector::*;
use crate::particles::rules::*;
use crate::particles::scalar::{IMPACT_SPEED, TINY};

#[inline(always)]
pub(super) fn surface<S: Simd, const PLANE: bool>(
    simd: S,
    obstacle: &Obstacle,
    at: Vectors<S>,
) -> (Floats<S>, Vectors<S>) {
    let offset = at - Vectors::splat(simd, obstacle.position);
    if PLANE || obstacle.kind == SOLID_PLANE {
        let normal = Vectors::splat(simd, obstacle.extent);
        (offset.dot(normal), normal)
    } else {
        curved_surface(simd, obstacle, offset)
    }
}

#[simd]
fn curved_surface<S: Simd>(simd: S, obstacle: &Obstacle, offset: Vectors<S>) -> (Floats<S>, Vectors<S>) {
    let (extent, up) = (Vectors::splat(simd, obstacle.extent), Vectors::splat(simd, Vec3::Y));
    if obstacle.kind == SOLID_CAPSULE {
        let along = offset.dot(extent) / obstacle.extent.length_squared().max(TINY);
        let out = offset.plus(extent, -along.clamp(0.0, 1.0));
        let length = out.length();
        let normal = Vectors::select(length.simd_gt(TINY), each!(part = out => part / length), up);
        return (length - obstacle.radius, normal);
    }
    let rotation = Rotations::splat(simd, obstacle.rotation);
    let local = rotation.turn_back(offset);
    let beyond: Vectors<S> = each!(part = local, half = extent => part.abs() - half);
    let nearest = beyond.x.max(beyond.y).max(beyond.z);
    let outside: Vectors<S> = each!(part = beyond => part.max(0.0));
    let (length, is_outside) = (outside.length(), nearest.simd_gt(TINY));
    let (across, deep) = (Vectors::splat(simd, Vec3::X), Vectors::splat(simd, Vec3::Z));
    let side = Vectors::select(beyond.x.simd_eq(nearest), across, deep);
    let face = Vectors::select(beyond.y.simd_eq(nearest), up, side);
    let out = Vectors::select(is_outside, each!(part = outside => part / length), face);
    let signed = each!(out = out, local = local => local.simd_lt(0.0).select(-out, out));
    (is_outside.select(length, nearest), rotation.turn(signed))
}

/// Corrects the free move of the lanes `moving`. Returns those whose collision kills or has
/// children, or that touch one of several obstacles, whose `motion` is then not to be used.
#[inline(always)]
pub(super) fn sweep<S: Simd, const PLANES: bool>(
    simd: S,
    rules: &Rules,
    moving: Mask<S>,
    before: &Motion<S>,
    motion: &mut Motion<S>,
    glide: &Glide<S>,
    dt: Floats<S>,
) -> Mask<S> {
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let mut eventful = Mask::<S>::splat(simd, false);
    'obstacles: for obstacle in rules.obstacles() {
        let way = motion.position - before.position;
        let (mut touching, mut share, mut distance, mut normal) = (moving, zero, zero, way);
        for _ in 0..if PLANES || obstacle.kind == SOLID_PLANE { 1 } else { SWEEP_STEPS } {
            let at = if PLANES { before.position } else { before.position.plus(way, share) };
            (distance, normal) = surface::<S, PLANES>(simd, obstacle, at);
            let closing = -way.dot(normal);
            touching &= distance.simd_lt(closing * (one - share));
            if touching.all_false() {
                continue 'obstacles;
            }
            share += touching.select(distance.max(zero) / closing.max(TINY), zero);
        }
        let point = before.position.plus(way, share).plus(normal, -distance.min(zero));
        if obstacle.kill != 0 || rules.obstacles().len() > 1 {
            eventful |= touching;
            continue;
        }
        let Motion { mut position, mut velocity } = *motion;
        let arrival = before.velocity.plus(velocity - before.velocity, share);
        let approach = (-arrival.dot(normal)).max(zero);
        if rules.has(HAS_HIT_EVENTS) {
            eventful |= touching & approach.simd_gt(IMPACT_SPEED);
        }
        let blow = approach * (1.0 + obstacle.bounce);
        let rest = (one - share) * dt;
        let reach = rest * glide.reach / (dt - glide.reach).mul_add(one - share, glide.reach).max(TINY);
        let (lift, blow) = (blow * reach, blow * (one - glide.rate * reach).max(zero));
        position = position.plus(normal, lift);
        velocity = velocity.plus(normal, blow);
        let depth = (point - position).dot(normal).max(zero);
        let rising = velocity.dot(normal);
        let support = (-rising).max(zero).min((depth + depth) / rest.max(TINY));
        let slide = velocity.plus(normal, -rising);
        let load = (blow + support).max(TINY);
        let grip = (load * obstacle.friction / slide.length().max(TINY)).min(one);
        let lag = (support * 0.5).mul_add(rest, lift) / load;
        position = position.plus(normal, depth).plus(slide, -(grip * lag));
        velocity = velocity.plus(normal, support).plus(slide, -grip);
        motion.position = Vectors::select(touching, position, motion.position);
        motion.velocity = Vectors::select(touching, velocity, motion.velocity);
    }
    eventful
}
