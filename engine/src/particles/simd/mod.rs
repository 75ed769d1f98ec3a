//! The wide kernels. Each function is the twin of the one of its name in [`super::scalar`], where
//! the method is explained.

pub(super) mod birth;
mod body;
mod collide;
mod flight;
pub(super) mod formulas;
mod functions;
mod interpreter;
mod nearby;
mod touch;
mod vector;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec2;

use self::flight::Glide;
use self::formulas::FormulaForce;
use self::interpreter::BLOCK;
use self::vector::*;
use super::effect::rules::column;
use super::effect::rules::*;
use super::scalar::Span;
use super::state::vacancies::GroupMasks;
use crate::math::stream::prefetch;
use crate::math::wide::align_stack;

#[derive(Clone, Copy)]
struct WideState<S: Simd> {
    position: Vectors<S>,
    velocity: Vectors<S>,
}

impl<S: Simd> WideState<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            position: Vectors::select(mask, yes.position, no.position),
            velocity: Vectors::select(mask, yes.velocity, no.velocity),
        }
    }

    #[inline(always)]
    fn is_finite(self) -> Mask<S> {
        let sum = self.position + self.velocity;
        (sum.x + sum.y + sum.z).is_finite()
    }
}

/// Whether [`update`] can take the span's rigid bodies.
pub(super) fn suits_bodies(span: &Span<'_, '_>) -> bool {
    span.heights.is_none() && span.nearby.is_empty() && span.programs.acceleration.is_none()
}

/// Takes the particles in `slots`, a whole number of vectors, through the step. Those that die or
/// have children in it are left as they were, and their slots added to `aside`.
pub(super) fn update<S: Simd>(simd: S, span: &mut Span<'_, '_>, slots: Range<usize>, aside: &mut Vec<usize>) {
    let rules = span.rules;
    let is_plain =
        collide::is_simple(span) && rules.field_count == 0 && !rules.has(HAS_MASS_RANGE | HAS_SPRING);
    if rules.has(HAS_BODY) {
        body::update(simd, span, slots, aside);
    } else if let Some(mut force) = FormulaForce::new(span, BLOCK.min(slots.len()), Some(0)) {
        for slots in formulas::blocks(slots) {
            if formulas::is_vacant(span, slots.clone()) {
                continue;
            }
            formulas::accelerate(simd, &mut force, span, slots.clone());
            let added = force.interpreter.vector();
            if is_plain {
                update_points::<S, true, true>(simd, span, slots, added, aside);
            } else {
                update_points::<S, false, true>(simd, span, slots, added, aside);
            }
        }
    } else if is_plain {
        update_points::<S, true, false>(simd, span, slots, [&[]; 3], aside);
    } else {
        update_points::<S, false, false>(simd, span, slots, [&[]; 3], aside);
    }
}

/// `PLAIN` promises that the built-in forces are the same for all, and no obstacle but one still plane. That leaves a
/// loop that is short enough to keep up with memory. With `FORMULA`, each slot has an acceleration in `added`.
#[simd]
fn update_points<S: Simd, const PLAIN: bool, const FORMULA: bool>(
    simd: S,
    span: &mut Span<'_, '_>,
    slots: Range<usize>,
    added: [&[u32]; 3],
    aside: &mut Vec<usize>,
) {
    align_stack();
    let rules = span.rules;
    let now = span.instance.now;
    let key = span.instance.key;
    let usual = Glide::splat(simd, span.glide);
    let dt = splat(simd, span.glide.dt);
    let steady = Vectors::splat(simd, rules.gravity + rules.push * span.glide.inverse_mass);
    let setting = collide::Setting::new(span);
    let [x, y, z, vx, vy, vz, deaths, ids, ..] = &mut span.batch.columns;
    let first = slots.start;
    let count = slots.len();
    let mut positions = [&mut x[first..][..count], &mut y[first..][..count], &mut z[first..][..count]];
    let mut velocities = [&mut vx[first..][..count], &mut vy[first..][..count], &mut vz[first..][..count]];
    let deaths = &deaths[first..][..count];
    let ids = &ids[first..][..count];
    let added = added.map(|part| if FORMULA { &part[..count] } else { part });

    for vector in 0..count / Words::<S>::LEN {
        let slot = vector * Words::<S>::LEN;
        if FORMULA {
            // The interpreter reads the next block too fast for memory, which has time to spare during this loop.
            for axis in 0..3 {
                prefetch(positions[axis], slot + BLOCK);
                prefetch(velocities[axis], slot + BLOCK);
            }
            prefetch(deaths, slot + BLOCK);
        }
        let (used, mut moving) = survivors(simd, load(simd, deaths, slot), now, rules.ticks);
        if moving.any_true() {
            let before = WideState {
                position: Vectors::load(simd, &positions, slot),
                velocity: Vectors::load(simd, &velocities, slot),
            };
            let glide = if !PLAIN && rules.has(HAS_MASS_RANGE) {
                let mass = WideRandom::<S>::new(key, load(simd, ids, slot)).within(STREAM_MASS, rules.mass);
                Glide::new(simd, rules, mass, dt)
            } else {
                usual
            };
            let formula = if FORMULA { Some(Vectors::read(simd, &added, slot)) } else { None };
            let mut motion = match formula {
                _ if !PLAIN => flight::fly(simd, rules, &glide, before, formula),
                Some(formula) => flight::coast(&glide, before, steady + formula),
                None => flight::coast(&glide, before, steady),
            };
            if FORMULA {
                moving &= motion.is_finite();
            }
            moving &= !collide::sweep::<S, PLAIN>(simd, &setting, moving, &before, &mut motion, &glide, dt);
            if moving.any_false() {
                motion = WideState::select(moving, motion, before);
            }
            motion.position.store(&mut positions, slot);
            motion.velocity.store(&mut velocities, slot);
        }
        set_aside::<S>(used & !moving, first + slot, aside);
    }
}

#[simd]
pub(super) fn survey<S: Simd>(simd: S, span: &Span<'_, '_>, slots: Range<usize>, masks: &mut [GroupMasks]) {
    let groups = span.batch.columns[column::DEATH][slots].chunks_exact(SLOT_GROUP as usize);
    for (stamps, [idle, freed]) in groups.zip(masks) {
        for bit in (0..SLOT_GROUP as usize).step_by(Words::<S>::LEN) {
            let (used, living) =
                survivors(simd, load(simd, stamps, bit), span.instance.now, span.rules.ticks);
            *idle |= (!used).to_bitmask() << bit;
            *freed |= (used & !living).to_bitmask() << bit;
        }
    }
}

/// The lanes that hold a stamp, and those among them that outlive a step of `ticks`.
#[inline(always)]
fn survivors<S: Simd>(simd: S, stamps: Words<S>, now: u32, ticks: u32) -> (Mask<S>, Mask<S>) {
    let used = stamps.simd_ne(0);
    let beyond = (stamps - (now.wrapping_add(ticks) << 1)).cast_signed();
    (used, used & beyond.simd_gt(S::i32s::splat(simd, 0)))
}

#[inline(always)]
fn set_aside<S: Simd>(lanes: Mask<S>, first_slot: usize, aside: &mut Vec<usize>) {
    if lanes.any_true() {
        push_slots(lanes.to_bitmask(), first_slot, aside);
    }
}

#[cold]
fn push_slots(mut lanes: u64, first_slot: usize, aside: &mut Vec<usize>) {
    while lanes != 0 {
        aside.push(first_slot + lanes.trailing_zeros() as usize);
        lanes &= lanes - 1;
    }
}

/// The twin of [`super::state::random::ParticleRandom`].
#[derive(Clone, Copy)]
struct WideRandom<S: Simd>(Words<S>);

impl<S: Simd> WideRandom<S> {
    #[inline(always)]
    fn new(key: u32, ids: Words<S>) -> Self {
        Self(hash::<S>(hash::<S>(ids) ^ key))
    }

    #[inline(always)]
    fn bits(self, stream: u32) -> Words<S> {
        hash::<S>(self.0 + stream.wrapping_mul(GOLDEN))
    }

    #[inline(always)]
    fn unit(self, stream: u32) -> Floats<S> {
        to_floats::<S>(self.bits(stream) >> 8) * (1.0 / (1 << 24) as f32)
    }

    #[inline(always)]
    fn within(self, stream: u32, range: Vec2) -> Floats<S> {
        self.unit(stream) * range.y + range.x
    }
}

const _: () = {
    assert!(column::VELOCITY == 3);
    assert!(column::DEATH == 6);
    assert!(column::ID == 7);
    assert!(column::MOMENTUM == 12);
};
