//! Where points, or their straight moves, meet an obstacle.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::vector::*;
use crate::particles::effect::rules::*;
use crate::particles::scalar::{LEAST_TOLERANCE, ROUNDING, TINY};

#[derive(Clone, Copy)]
pub(super) struct Touch<S: Simd> {
    pub lanes: Mask<S>,
    pub share: Floats<S>,
    pub point: Vectors<S>,
    pub normal: Vectors<S>,
}

#[inline(always)]
pub(super) fn tolerance<S: Simd>(obstacle: &Obstacle, at: Vectors<S>) -> Floats<S> {
    (at.abs().max_element() + obstacle.position.abs().max_element()) * ROUNDING + LEAST_TOLERANCE
}

#[inline(always)]
pub(super) fn surface<S: Simd, const PLANE: bool>(
    simd: S,
    obstacle: &Obstacle,
    at: Vectors<S>,
) -> (Floats<S>, Vectors<S>) {
    let offset = at - Vectors::splat(simd, obstacle.position);
    match if PLANE { SolidKind::Plane } else { obstacle.kind() } {
        SolidKind::Plane => {
            let normal = Vectors::splat(simd, obstacle.extent);
            (offset.dot(normal), normal)
        }
        SolidKind::Capsule => capsule_surface(simd, obstacle, offset),
        SolidKind::Box => box_surface(simd, obstacle, offset),
    }
}

#[simd]
fn capsule_surface<S: Simd>(simd: S, obstacle: &Obstacle, offset: Vectors<S>) -> (Floats<S>, Vectors<S>) {
    let extent = Vectors::splat(simd, obstacle.extent);
    let along = offset.dot(extent) / obstacle.extent.length_squared().max(TINY);
    let out = offset.plus(extent, -along.clamp(0.0, 1.0));
    let length = out.length();
    let up = Vectors::splat(simd, Vec3::Y);
    (
        length - obstacle.radius,
        Vectors::select(length.simd_gt(TINY), each!(Vectors; part = out => part / length), up),
    )
}

#[simd]
fn box_surface<S: Simd>(simd: S, obstacle: &Obstacle, offset: Vectors<S>) -> (Floats<S>, Vectors<S>) {
    let extent = Vectors::splat(simd, obstacle.extent);
    let up = Vectors::splat(simd, Vec3::Y);
    let rotation = Rotations::splat(simd, obstacle.rotation);
    let local = rotation.turn_back(offset);
    let beyond: Vectors<S> = each!(Vectors; part = local, half = extent => part.abs() - half);
    let nearest = beyond.max_element();
    let outside: Vectors<S> = each!(Vectors; part = beyond => part.max(0.0));
    let length = outside.length();
    let is_outside = nearest.simd_gt(TINY);
    let across = Vectors::splat(simd, Vec3::X);
    let deep = Vectors::splat(simd, Vec3::Z);
    let side = Vectors::select(beyond.x.simd_eq(nearest), across, deep);
    let face = Vectors::select(beyond.y.simd_eq(nearest), up, side);
    let out = Vectors::select(is_outside, each!(Vectors; part = outside => part / length), face);
    (is_outside.select(length, nearest), rotation.turn(out.signed_as(local)))
}

/// `None` if none of `lanes` touches. `PLANE` promises that the obstacle is one.
#[inline(always)]
pub(super) fn first_touch<S: Simd, const PLANE: bool>(
    simd: S,
    obstacle: &Obstacle,
    mut lanes: Mask<S>,
    from: Vectors<S>,
    to: Vectors<S>,
) -> Option<Touch<S>> {
    let zero = splat(simd, 0.0);
    let way = to - from;
    let steps = match if PLANE { SolidKind::Plane } else { obstacle.kind() } {
        SolidKind::Plane => 1,
        SolidKind::Capsule => SWEEP_STEPS,
        SolidKind::Box => {
            return BoxMove::new(simd, obstacle, from, way).touch(simd, obstacle, lanes, from, way);
        }
    };
    let mut share = zero;
    let mut distance = zero;
    let mut normal = way;
    for _ in 0..steps {
        let at = if PLANE { from } else { from.plus(way, share) };
        (distance, normal) = surface::<S, PLANE>(simd, obstacle, at);
        let closing = -way.dot(normal);
        lanes &= distance.simd_lt(closing * (-share + 1.0));
        if lanes.all_false() {
            return None;
        }
        share += lanes.select(distance.max(zero) / closing.max(TINY), zero);
    }
    Some(Touch { lanes, share, point: from.plus(way, share).plus(normal, -distance.min(zero)), normal })
}

/// The lanes whose move from `point` on a face of a box starts at an edge of it, or slides off one.
#[inline(always)]
pub(super) fn meets_edge<S: Simd>(simd: S, obstacle: &Obstacle, touch: &Touch<S>, to: Vectors<S>) -> Mask<S> {
    let way = to - touch.point;
    let along = BoxMove::new(simd, obstacle, touch.point, way.plus(touch.normal, -way.dot(touch.normal)));
    let Vectors { x, y, z } = along.start.abs() - along.half;
    // The largest of the three is that of the face itself.
    let second = x.min(y).max(x.max(y).min(z));
    second.simd_ge(along.tolerance * -3.0) | along.exit().simd_lt(1.0)
}

struct BoxMove<S: Simd> {
    start: Vectors<S>,
    way: Vectors<S>,
    half: Vectors<S>,
    tolerance: Floats<S>,
}

impl<S: Simd> BoxMove<S> {
    #[inline(always)]
    fn new(simd: S, obstacle: &Obstacle, from: Vectors<S>, way: Vectors<S>) -> Self {
        let rotation = Rotations::splat(simd, obstacle.rotation);
        let tolerance = tolerance(obstacle, from);
        Self {
            start: rotation.turn_back(from - Vectors::splat(simd, obstacle.position)),
            way: rotation.turn_back(way),
            half: each!(Vectors; half = obstacle.extent => (tolerance * 2.0).max(half)),
            tolerance,
        }
    }

    #[inline(always)]
    fn exit(&self) -> Floats<S> {
        let room: Vectors<S> = each!(Vectors; half = self.half, ahead = self.start.signed_as(self.way) => half + self.tolerance - ahead);
        let shares: Vectors<S> = each!(Vectors; room = room, way = self.way => room / way.abs().max(TINY));
        shares.x.min(shares.y).min(shares.z)
    }

    #[inline(always)]
    fn touch(
        &self,
        simd: S,
        obstacle: &Obstacle,
        mut lanes: Mask<S>,
        from: Vectors<S>,
        way: Vectors<S>,
    ) -> Option<Touch<S>> {
        let gap = self.start.abs() - self.half;
        let closing = -self.way.signed_as(self.start);
        for (gap, closing) in [(gap.x, closing.x), (gap.y, closing.y), (gap.z, closing.z)] {
            lanes &= gap.simd_le(self.tolerance) | gap.simd_lt(closing);
        }
        if lanes.all_false() {
            return None;
        }
        let order: Vectors<S> = each!(Vectors; gap = gap, closing = closing => {
            let within = gap.simd_lt(-self.tolerance).select(gap - 2.0, closing.clamp(-0.5, 0.5) - 1.0);
            gap.simd_gt(self.tolerance).select((gap - self.tolerance) / closing.max(TINY), within)
        });
        let latest = order.max_element();
        let axis =
            Vectors::select(order.y.simd_eq(latest), Vectors::splat(simd, Vec3::Y), order.max_axis(simd));
        let gap = gap.dot(axis);
        let closing = closing.dot(axis);
        lanes &= latest.simd_le(self.exit()) & gap.simd_lt(closing);
        if lanes.all_false() {
            return None;
        }
        let share = lanes.select(gap.max(0.0) / closing.max(TINY), splat(simd, 0.0));
        let normal = Rotations::splat(simd, obstacle.rotation).turn(axis.signed_as(self.start));
        Some(Touch { lanes, share, point: from.plus(way, share).plus(normal, -gap.min(0.0)), normal })
    }
}
