//! The usual births, a vector at a time. The rest are left to the scalar kernel.

use std::f32::consts::TAU;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};

use super::collide::Setting;
use super::flight::{Glide, fly};
use super::formulas::BirthFormulas;
use super::vector::*;
use super::{WideRandom, WideState, collide, set_aside};
use crate::particles::clock::seconds;
use crate::particles::effect::rules::column;
use crate::particles::effect::rules::*;
use crate::particles::effect::schedule::Run;
use crate::particles::scalar::{Span, TINY};
use crate::particles::state::step::InstanceStep;

/// Whether these kernels can take the span's births: one run of points, from a shape that may move but
/// does not turn.
pub(in crate::particles) fn suits(span: &Span<'_, '_>) -> bool {
    let rules = span.rules;
    let instance = span.instance;
    let before = &instance.before;
    let after = &instance.after;
    !rules.has(HAS_BODY | HAS_PARENT | HAS_HIT_EVENTS)
        && rules.shape() != ShapeKind::Surface
        && instance.run_count == 1
        && (before.rotation, before.scale) == (after.rotation, after.scale)
}

/// Particles at the end of the step of their birth.
struct Newborn<S: Simd> {
    /// The lanes that are complete. The others die or have children within the step.
    done: Mask<S>,
    motion: WideState<S>,
    stamp: Words<S>,
    id: Words<S>,
}

/// Gives the batch's `slots` to the births from `first` on. Those that it cannot complete are left as they
/// were, and added to `aside`.
#[simd]
pub(in crate::particles) fn fill_ring<S: Simd>(
    simd: S,
    span: &mut Span<'_, '_>,
    slots: Range<usize>,
    first: u32,
    run: &Run,
    aside: &mut Vec<usize>,
) {
    let setting = Setting::new(span);
    let mut formulas = BirthFormulas::new(span);
    let width = Words::<S>::LEN;
    let [x, y, z, vx, vy, vz, deaths, ids, ..] = &mut span.batch.columns;
    let mut positions = [&mut **x, y, z];
    let mut velocities = [&mut **vx, vy, vz];
    let lanes = Words::<S>::from_fn(simd, |lane| lane as u32);
    for slot in (slots.start / width * width..slots.end).step_by(width) {
        let offsets = lanes + (slot as u32).wrapping_sub(slots.start as u32);
        let due = offsets.simd_lt(slots.len() as u32);
        let births = offsets.min(slots.len() as u32 - 1) + first;
        let Newborn { done, motion, stamp, id } = bear(simd, &setting, &mut formulas, run, due, births);
        Vectors::select(done, motion.position, Vectors::load(simd, &positions, slot))
            .store(&mut positions, slot);
        Vectors::select(done, motion.velocity, Vectors::load(simd, &velocities, slot))
            .store(&mut velocities, slot);
        done.select(stamp, load(simd, deaths, slot)).store_slice(&mut deaths[slot..slot + width]);
        done.select(id, load(simd, ids, slot)).store_slice(&mut ids[slot..slot + width]);
        span.outcome.born += u64::from(done.to_bitmask().count_ones());
        set_aside::<S>(due & !done, slot, aside);
    }
}

/// The same for `places`: slots in any order, each with its birth. `aside` gets indices into them.
#[simd]
pub(in crate::particles) fn fill_places<S: Simd>(
    simd: S,
    span: &mut Span<'_, '_>,
    places: &[(usize, u32)],
    run: &Run,
    aside: &mut Vec<usize>,
) {
    let setting = Setting::new(span);
    let mut formulas = BirthFormulas::new(span);
    let width = Words::<S>::LEN;
    let lanes = Words::<S>::from_fn(simd, |lane| lane as u32);
    for (vector, places) in places.chunks(width).enumerate() {
        let due = lanes.simd_lt(places.len() as u32);
        let births = Words::<S>::from_fn(simd, |lane| places[lane.min(places.len() - 1)].1);
        let Newborn { done, motion, stamp, id } = bear(simd, &setting, &mut formulas, run, due, births);
        let WideState { position, velocity } = motion;
        let complete = done.to_bitmask();
        for (lane, &(slot, _)) in places.iter().enumerate().filter(|(lane, _)| complete >> lane & 1 != 0) {
            span.batch.set(column::POSITION, slot, [position.x[lane], position.y[lane], position.z[lane]]);
            span.batch.set(column::VELOCITY, slot, [velocity.x[lane], velocity.y[lane], velocity.z[lane]]);
            span.batch.columns[column::DEATH][slot] = stamp[lane];
            span.batch.columns[column::ID][slot] = id[lane];
        }
        span.outcome.born += u64::from(complete.count_ones());
        set_aside::<S>(due & !done, vector * width, aside);
    }
}

#[inline(always)]
fn bear<S: Simd>(
    simd: S,
    setting: &Setting<'_>,
    formulas: &mut Option<BirthFormulas<'_>>,
    run: &Run,
    due: Mask<S>,
    births: Words<S>,
) -> Newborn<S> {
    let Setting { rules, instance, .. } = *setting;
    let id = births + instance.first_id;
    let random = WideRandom::<S>::new(instance.key, id);
    let mut tick = births;
    let mut end = random.bits(STREAM_LIFE);
    for lane in 0..Words::<S>::LEN {
        tick[lane] = run.tick_of(births[lane]);
        end[lane] = tick[lane] + rules.life(end[lane]);
    }
    let mut living = due & end.simd_ge(rules.ticks);
    let stamp = (end + instance.now) << 1 | 1;
    if let Some(formulas) = formulas {
        formulas.begin::<S>(id, tick, stamp);
    }
    let before = start(simd, rules, instance, formulas, random, tick);
    let dt = to_floats::<S>(Words::<S>::splat(simd, rules.ticks) - tick) * seconds(1);
    let glide = Glide::new(simd, rules, random.within(STREAM_MASS, rules.mass), dt);
    let added = match formulas {
        Some(formulas) => formulas.acceleration(simd, rules, &glide, before),
        None => None,
    };
    let mut motion = fly(simd, rules, &glide, before, added);
    if formulas.is_some() {
        living &= motion.is_finite();
    }
    let eventful = collide::sweep::<S, false>(simd, setting, living, &before, &mut motion, &glide, dt);
    Newborn { done: living & !eventful, motion, stamp, id }
}

#[inline(always)]
fn start<S: Simd>(
    simd: S,
    rules: &EmitterRules,
    instance: &InstanceStep,
    formulas: &mut Option<BirthFormulas<'_>>,
    random: WideRandom<S>,
    tick: Words<S>,
) -> WideState<S> {
    let (offset, heading) = sample_shape(simd, rules, random);
    let mut velocity =
        Vectors::splat(simd, rules.velocity).plus(heading, random.within(STREAM_SPEED, rules.speed));
    if rules.swirl != 0.0 {
        let round = Vectors::splat(simd, rules.axis * Vec3::Y).cross(offset);
        velocity = velocity.plus(round, splat(simd, rules.swirl) / round.length().max(TINY));
    }
    let frame = &instance.before;
    let way = instance.after.position - instance.before.position;
    let rotation = Rotations::splat(simd, frame.rotation);
    let origin = Vectors::splat(simd, frame.position)
        .plus(Vectors::splat(simd, way), to_floats::<S>(tick) / rules.ticks as f32);
    let mut local = Vectors::splat(simd, rules.position) + offset;
    if let Some(formulas) = formulas
        && let Some(added) = formulas.position(simd)
    {
        local = local + added;
    }
    let position = origin.plus(rotation.turn(local), splat(simd, frame.scale));
    if let Some(formulas) = formulas
        && let Some(added) = formulas.velocity(simd, position)
    {
        velocity = velocity + added;
    }
    WideState {
        position,
        velocity: rotation.turn(velocity) + Vectors::splat(simd, way / seconds(rules.ticks) * rules.inherit),
    }
}

#[inline(always)]
fn sample_shape<S: Simd>(simd: S, rules: &EmitterRules, random: WideRandom<S>) -> (Vectors<S>, Vectors<S>) {
    let radius = rules.extent.x;
    let part = rules.extent.y;
    let axis = Rotations::splat(simd, rules.axis);
    let depth = random.unit(STREAM_PLACE);
    let bearing = bearing(simd, random.unit(STREAM_HEADING));
    let mut filled = depth * (1.0 - part) + part;
    match rules.shape() {
        ShapeKind::Cone => {
            (axis.turn(bearing).scale(depth.sqrt() * radius), axis.turn(tilt(bearing, depth * part)))
        }
        ShapeKind::Disc => {
            let heading = axis.turn(bearing);
            (heading.scale(filled.sqrt() * radius), heading)
        }
        ShapeKind::Box => {
            let heading = tilt(bearing, random.unit(STREAM_HEADING + 1) * 2.0);
            let across = Vec2::new(-0.5, 1.0);
            let y = random.within(STREAM_PLACE + 1, across);
            let z = random.within(STREAM_PLACE + 2, across);
            (Vectors { x: depth - 0.5, y, z } * Vectors::splat(simd, rules.extent), heading)
        }
        ShapeKind::Sphere | ShapeKind::Surface => {
            let heading = tilt(bearing, random.unit(STREAM_HEADING + 1) * 2.0);
            if radius > 0.0 {
                for share in filled.as_mut_slice() {
                    *share = share.cbrt();
                }
            }
            (heading.scale(filled * radius), heading)
        }
    }
}

/// Taylor's series for a quarter of the angle, doubled twice.
#[inline(always)]
fn bearing<S: Simd>(simd: S, unit: Floats<S>) -> Vectors<S> {
    let angle = (unit - 0.5) * (TAU / 4.0);
    let square = angle * angle;
    let one = splat(simd, 1.0);
    let mut sin = one;
    let mut cos = one;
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
