//! The usual births, a vector at a time. The rest are left to the scalar kernel.

use std::f32::consts::TAU;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};

use super::flight::{Glide, fly};
use super::vector::*;
use super::{Dice, Motion, collide, set_aside};
use crate::particles::clock::seconds;
use crate::particles::rules::*;
use crate::particles::scalar::{Span, TINY};
use crate::particles::step::{Instance, Run};

/// Whether [`emit`] can take the span's births: one run of points that comes to no slot twice, from
/// a shape that may move but does not turn.
pub(in crate::particles) fn suits(span: &Span<'_, '_>) -> bool {
    let (rules, instance) = (span.rules, span.instance);
    let (before, after) = (&instance.before, &instance.after);
    !rules.has(HAS_BODY | HAS_PARENT | HAS_HIT_EVENTS)
        && rules.shape != SHAPE_SURFACE
        && instance.run_count == 1
        && instance.births <= rules.capacity
        && (before.rotation, before.scale) == (after.rotation, after.scale)
}

/// Gives the batch's `slots` to the births from `first` on. The slots of those that are dropped or
/// die within the step are left as they were, and added to `aside`.
#[simd]
pub(in crate::particles) fn emit<S: Simd>(
    simd: S,
    span: &mut Span<'_, '_>,
    slots: Range<usize>,
    first: u32,
    run: &Run,
    aside: &mut Vec<usize>,
) {
    let (rules, instance, width) = (span.rules, span.instance, Words::<S>::LEN);
    let [x, y, z, vx, vy, vz, deaths, ids, ..] = &mut span.batch.columns;
    let (mut positions, mut velocities) = ([&mut **x, y, z], [&mut **vx, vy, vz]);
    let lanes = Words::<S>::from_fn(simd, |lane| lane as u32);
    for slot in (slots.start / width * width..slots.end).step_by(width) {
        let offsets = lanes + (slot as u32).wrapping_sub(slots.start as u32);
        let due = offsets.simd_lt(slots.len() as u32);
        let births = offsets.min(slots.len() as u32 - 1) + first;
        let id = births + instance.first_id.wrapping_add(run.refused);
        let dice = Dice::<S>::new(instance.key, id);
        let (mut tick, mut end) = (births, dice.bits(ROLL_LIFE));
        for lane in 0..width {
            tick[lane] = run.tick_of(births[lane]);
            end[lane] = tick[lane] + rules.life(end[lane]);
        }
        let old = load(simd, deaths, slot);
        let free = old.simd_eq(0) | (old - ((tick + instance.now) << 1)).cast_signed().simd_le(1);
        let mut born = due & free & end.simd_ge(rules.ticks);

        let before = start(simd, rules, instance, dice, tick);
        let dt = to_floats::<S>(Words::<S>::splat(simd, rules.ticks) - tick) * seconds(1);
        let glide = Glide::new(simd, rules, dice.within(ROLL_MASS, rules.mass), dt);
        let mut motion = fly(simd, rules, &glide, before);
        born &= !collide::sweep::<S, false>(simd, rules, born, &before, &mut motion, &glide, dt);

        Vectors::select(born, motion.position, Vectors::load(simd, &positions, slot))
            .store(&mut positions, slot);
        Vectors::select(born, motion.velocity, Vectors::load(simd, &velocities, slot))
            .store(&mut velocities, slot);
        born.select((end + instance.now) << 1 | 1, old).store_slice(&mut deaths[slot..slot + width]);
        born.select(id, load(simd, ids, slot)).store_slice(&mut ids[slot..slot + width]);
        span.outcome.born += u64::from(born.to_bitmask().count_ones());
        set_aside::<S>(due & !born, slot, aside);
    }
}

#[inline(always)]
fn start<S: Simd>(simd: S, rules: &Rules, instance: &Instance, dice: Dice<S>, tick: Words<S>) -> Motion<S> {
    let (offset, heading) = sample_shape(simd, rules, dice);
    let mut velocity =
        Vectors::splat(simd, rules.velocity).plus(heading, dice.within(ROLL_SPEED, rules.speed));
    if rules.swirl != 0.0 {
        let round = Vectors::splat(simd, rules.axis * Vec3::Y).cross(offset);
        velocity = velocity.plus(round, splat(simd, rules.swirl) / round.length().max(TINY));
    }
    let (frame, way) = (&instance.before, instance.after.position - instance.before.position);
    let rotation = Rotations::splat(simd, frame.rotation);
    let origin = Vectors::splat(simd, frame.position)
        .plus(Vectors::splat(simd, way), to_floats::<S>(tick) / rules.ticks as f32);
    Motion {
        position: origin
            .plus(rotation.turn(Vectors::splat(simd, rules.position) + offset), splat(simd, frame.scale)),
        velocity: rotation.turn(velocity) + Vectors::splat(simd, way / seconds(rules.ticks) * rules.inherit),
    }
}

#[inline(always)]
fn sample_shape<S: Simd>(simd: S, rules: &Rules, dice: Dice<S>) -> (Vectors<S>, Vectors<S>) {
    let (radius, part, axis) = (rules.extent.x, rules.extent.y, Rotations::splat(simd, rules.axis));
    let (depth, bearing) = (dice.unit(ROLL_PLACE), bearing(simd, dice.unit(ROLL_HEADING)));
    let mut filled = depth * (1.0 - part) + part;
    if rules.shape == SHAPE_CONE {
        return (axis.turn(bearing).scale(depth.sqrt() * radius), axis.turn(tilt(bearing, depth * part)));
    }
    if rules.shape == SHAPE_DISC {
        let heading = axis.turn(bearing);
        return (heading.scale(filled.sqrt() * radius), heading);
    }
    let heading = tilt(bearing, dice.unit(ROLL_HEADING + 1) * 2.0);
    if rules.shape == SHAPE_BOX {
        let across = Vec2::new(-0.5, 1.0);
        let (y, z) = (dice.within(ROLL_PLACE + 1, across), dice.within(ROLL_PLACE + 2, across));
        return (Vectors { x: depth - 0.5, y, z } * Vectors::splat(simd, rules.extent), heading);
    }
    if radius > 0.0 {
        for share in filled.as_mut_slice() {
            *share = share.cbrt();
        }
    }
    (heading.scale(filled * radius), heading)
}

/// Taylor's series for a quarter of the angle, doubled twice.
#[inline(always)]
fn bearing<S: Simd>(simd: S, unit: Floats<S>) -> Vectors<S> {
    let angle = (unit - 0.5) * (TAU / 4.0);
    let (square, one) = (angle * angle, splat(simd, 1.0));
    let (mut sin, mut cos) = (one, one);
    for term in [10.0, 8.0, 6.0, 4.0, 2.0] {
        sin = (square * (-1.0 / (term * (term + 1.0)))).mul_add(sin, one);
        cos = (square * (-1.0 / (term * (term - 1.0)))).mul_add(cos, one);
    }
    sin *= angle;
    for _ in 0..2 {
        (sin, cos) = (sin * cos * 2.0, cos.mul_sub(cos, sin * sin));
    }
    Vectors { x: cos, y: splat(simd, 0.0), z: sin }
}

#[inline(always)]
fn tilt<S: Simd>(bearing: Vectors<S>, fall: Floats<S>) -> Vectors<S> {
    Vectors { y: -fall + 1.0, ..bearing.scale((fall * (-fall + 2.0)).max(0.0).sqrt()) }
}
