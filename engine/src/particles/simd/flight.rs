//! Motion under forces.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::WideState;
use super::vector::*;
use crate::particles::effect::rules::*;
use crate::particles::scalar::{self, LATTICE, SERIES, SERIES_LIMIT};

#[derive(Clone, Copy)]
pub(super) struct Glide<S: Simd> {
    inverse_mass: Floats<S>,
    pub rate: Floats<S>,
    pub reach: Floats<S>,
    fall: Floats<S>,
}

impl<S: Simd> Glide<S> {
    #[inline(always)]
    pub fn splat(simd: S, glide: &scalar::Glide) -> Self {
        Self {
            inverse_mass: splat(simd, glide.inverse_mass),
            rate: splat(simd, glide.rate),
            reach: splat(simd, glide.reach),
            fall: splat(simd, glide.fall),
        }
    }

    #[inline(always)]
    pub fn new(simd: S, rules: &EmitterRules, mass: Floats<S>, dt: Floats<S>) -> Self {
        let one = splat(simd, 1.0);
        let inverse_mass = one / mass;
        let rate = inverse_mass * rules.drag;
        let x = rate * dt;
        let mut second = series(simd, x.min(SERIES_LIMIT));
        let mut first = one - x * second;
        let large = x.simd_ge(SERIES_LIMIT);
        if large.any_true() {
            // The exponential of a 32nd, squared five times. Past 16 it is lost beside 1 anyway.
            let small = (x * (1.0 / 32.0)).min(SERIES_LIMIT);
            let mut decay = one - small * (one - small * series(simd, small));
            for _ in 0..5 {
                decay *= decay;
            }
            first = large.select((one - decay) / x, first);
            second = large.select((one - first) / x, second);
        }
        Self { inverse_mass, rate, reach: first * dt, fall: second * (dt * dt) }
    }
}

#[inline(always)]
fn series<S: Simd>(simd: S, x: Floats<S>) -> Floats<S> {
    let mut sum = splat(simd, 0.0);
    for term in SERIES {
        sum = sum.mul_add(x, term);
    }
    sum
}

#[inline(always)]
pub(super) fn coast<S: Simd>(
    glide: &Glide<S>,
    motion: WideState<S>,
    acceleration: Vectors<S>,
) -> WideState<S> {
    let WideState { position, velocity } = motion;
    WideState {
        position: position + velocity.scale(glide.reach).plus(acceleration, glide.fall),
        velocity: velocity.plus(acceleration.plus(velocity, -glide.rate), glide.reach),
    }
}

#[inline(always)]
pub(super) fn fly<S: Simd>(
    simd: S,
    rules: &EmitterRules,
    glide: &Glide<S>,
    motion: WideState<S>,
    formula: Option<Vectors<S>>,
) -> WideState<S> {
    coast(glide, motion, acceleration(simd, rules, glide, motion, formula))
}

#[inline(always)]
pub(super) fn acceleration<S: Simd>(
    simd: S,
    rules: &EmitterRules,
    glide: &Glide<S>,
    motion: WideState<S>,
    formula: Option<Vectors<S>>,
) -> Vectors<S> {
    let middle = motion.position.plus(motion.velocity, glide.reach * 0.5);
    let mut force = Vectors::splat(simd, rules.push);
    for field in rules.fields() {
        force = force + field_force(simd, field, middle);
    }
    let mut acceleration = Vectors::splat(simd, rules.gravity).plus(force, glide.inverse_mass);
    if let Some(formula) = formula {
        acceleration = acceleration + formula;
    }
    if rules.has(HAS_SPRING) {
        let tension = glide.inverse_mass * rules.stiffness;
        let pulled = acceleration.plus(Vectors::splat(simd, rules.anchor) - middle, tension);
        acceleration = pulled.scale(splat(simd, 1.0) / (tension * glide.fall * 0.5 + 1.0));
    }
    acceleration
}

#[simd]
fn field_force<S: Simd>(simd: S, field: &Field, at: Vectors<S>) -> Vectors<S> {
    let position = Vectors::splat(simd, field.position);
    let strength = splat(simd, field.strength);
    match field.kind() {
        FieldKind::Attractor => {
            let towards = position - at;
            let square = towards.dot(towards) + field.core;
            towards.scale(strength / (square * square.sqrt()))
        }
        FieldKind::Vortex => {
            let offset = at - position;
            let axis = Vectors::splat(simd, field.axis);
            let out = offset.plus(axis, -offset.dot(axis));
            let force = axis.cross(out).scale(strength).plus(out, splat(simd, -field.pull));
            force.scale(splat(simd, 1.0) / (out.dot(out) + field.core))
        }
        FieldKind::Curl => {
            curl(simd, position.plus(at, splat(simd, field.frequency)), field.salt).scale(strength)
        }
    }
}

/// What one axis contributes to the two corners along it.
struct Axis<S: Simd> {
    index: [Words<S>; 2],
    weight: [Floats<S>; 2],
    change: [Floats<S>; 2],
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(at: Floats<S>, multiplier: u32) -> Self {
        let cell = at.floor();
        let t = at - cell;
        let blend = t * t * (t * -2.0 + 3.0);
        let slope = t * 6.0 * (-t + 1.0);
        let index = cell.to_int::<S::i32s>().cast_unsigned();
        let last = NOISE_PERIOD - 1;
        let shift = multiplier.ilog2();
        Self {
            index: [(index & last) << shift, ((index + 1) & last) << shift],
            weight: [-blend + 1.0, blend],
            change: [-slope, slope],
        }
    }
}

/// The low ten bits, from -1 to 1.
#[inline(always)]
fn part<S: Simd>(bits: Words<S>) -> Floats<S> {
    to_floats::<S>(bits & 1023).mul_add(2.0 / 1023.0, -1.0)
}

#[inline(always)]
fn curl<S: Simd>(simd: S, at: Vectors<S>, salt: u32) -> Vectors<S> {
    let x = Axis::<S>::new(at.x, LATTICE[0]);
    let y = Axis::<S>::new(at.y, LATTICE[1]);
    let z = Axis::<S>::new(at.z, LATTICE[2]);
    let mut sum = Vectors::splat(simd, Vec3::ZERO);
    for corner in 0..8 {
        let i = corner & 1;
        let j = corner >> 1 & 1;
        let k = corner >> 2;
        let bits = hash::<S>((x.index[i] | y.index[j] | z.index[k]) ^ salt);
        let potential = Vectors { x: part::<S>(bits), y: part::<S>(bits >> 10), z: part::<S>(bits >> 20) };
        let gradient = Vectors::<S> {
            x: x.change[i] * (y.weight[j] * z.weight[k]),
            y: y.change[j] * (z.weight[k] * x.weight[i]),
            z: z.change[k] * (x.weight[i] * y.weight[j]),
        };
        sum = sum + gradient.cross(potential);
    }
    sum
}
