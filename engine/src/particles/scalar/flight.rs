//! Motion under forces.
//!
//! Drag and constant forces are integrated exactly. Forces that depend on place are taken at the
//! middle of the step, which without drag is the leapfrog method; springs are implicit.

use glam::{BVec3, Vec3};

use super::State;
use crate::math::random::hash;
use crate::particles::effect::rules::*;

/// Keeps a division by a length finite.
pub(in crate::particles) const TINY: f32 = 1e-12;
/// `(x - 1 + exp(-x)) / x^2` from the highest power down, good to 32 bits below [`SERIES_LIMIT`].
pub(in crate::particles) const SERIES: [f32; 7] =
    [1.0 / 40320.0, -1.0 / 5040.0, 1.0 / 720.0, -1.0 / 120.0, 1.0 / 24.0, -1.0 / 6.0, 0.5];
pub(in crate::particles) const SERIES_LIMIT: f32 = 0.5;
/// Multipliers that fold a cell's coordinates into one number.
pub(in crate::particles) const LATTICE: [u32; 3] = [1, NOISE_PERIOD, NOISE_PERIOD * NOISE_PERIOD];

/// The solution of `v' = a - rate * v` over one step, for any `a`.
#[derive(Clone, Copy, Debug)]
pub(in crate::particles) struct Glide {
    pub dt: f32,
    pub inverse_mass: f32,
    pub rate: f32,
    /// The way covered for each unit of starting speed: `dt` without drag.
    pub reach: f32,
    /// The way covered for each unit of acceleration: `dt^2 / 2` without drag.
    pub fall: f32,
}

impl Glide {
    #[inline]
    pub fn new(rules: &EmitterRules, mass: f32, dt: f32) -> Self {
        let inverse_mass = 1.0 / mass;
        let rate = rules.drag * inverse_mass;
        let x = rate * dt;
        // The closed forms cancel to nothing for small `x`.
        let (first, second) = if x < SERIES_LIMIT {
            let second = SERIES.into_iter().fold(0.0, |sum, term| sum * x + term);
            (1.0 - x * second, second)
        } else {
            let first = (1.0 - (-x).exp()) / x;
            (first, (1.0 - first) / x)
        };
        Self { dt, inverse_mass, rate, reach: dt * first, fall: dt * dt * second }
    }
}

/// `formula` is the acceleration that formulas add.
#[inline(always)]
pub(super) fn fly(rules: &EmitterRules, glide: &Glide, state: &mut State, formula: Option<Vec3>) {
    let acceleration = acceleration(rules, glide, state, formula);
    state.position += state.velocity * glide.reach + acceleration * glide.fall;
    state.velocity += (acceleration - state.velocity * glide.rate) * glide.reach;
}

/// Of all but drag, over the move that follows.
#[inline(always)]
pub(super) fn acceleration(
    rules: &EmitterRules,
    glide: &Glide,
    state: &State,
    formula: Option<Vec3>,
) -> Vec3 {
    let middle = state.position + state.velocity * (glide.reach * 0.5);
    let mut force = rules.push;
    for field in rules.fields() {
        force += field_force(field, middle);
    }
    let mut acceleration = rules.gravity + force * glide.inverse_mass;
    if let Some(formula) = formula {
        acceleration += formula;
    }
    if rules.has(HAS_SPRING) {
        let tension = rules.stiffness * glide.inverse_mass;
        acceleration =
            (acceleration + (rules.anchor - middle) * tension) / (1.0 + tension * glide.fall * 0.5);
    }
    acceleration
}

fn field_force(field: &Field, at: Vec3) -> Vec3 {
    match field.kind() {
        FieldKind::Attractor => {
            let towards = field.position - at;
            let square = towards.length_squared() + field.core;
            towards * (field.strength / (square * square.sqrt()))
        }
        FieldKind::Vortex => {
            let offset = at - field.position;
            let out = offset - field.axis * offset.dot(field.axis);
            (field.axis.cross(out) * field.strength - out * field.pull) / (out.length_squared() + field.core)
        }
        FieldKind::Curl => curl(at * field.frequency + field.position, field.salt) * field.strength,
    }
}

/// The curl of a smooth blend of random vectors at the corners of unit cells (Bridson, Hourihan and
/// Nordenstam, "Curl-noise for procedural fluid flow", 2007).
fn curl(at: Vec3, salt: u32) -> Vec3 {
    let cell = at.floor();
    let first = cell.to_array().map(|part| part as i32 as u32);
    let t = at - cell;
    let blend = t * t * (3.0 - 2.0 * t);
    let slope = 6.0 * t * (1.0 - t);
    let mut sum = Vec3::ZERO;
    for corner in 0..8 {
        let index = |axis: usize| first[axis].wrapping_add(corner >> axis & 1) % NOISE_PERIOD * LATTICE[axis];
        let bits = hash((index(0) + index(1) + index(2)) ^ salt);
        let part = |shift: u32| (bits >> shift & 1023) as f32;
        let potential = Vec3::new(part(0), part(10), part(20)) * (2.0 / 1023.0) - 1.0;
        let far = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let weight = Vec3::select(far, blend, 1.0 - blend);
        let change = Vec3::select(far, slope, -slope);
        let gradient = change * Vec3::new(weight.y * weight.z, weight.z * weight.x, weight.x * weight.y);
        sum += gradient.cross(potential);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::unit;

    #[test]
    fn the_noise_has_no_divergence_and_about_unit_strength() {
        let mut strength = 0.0;
        let mut divergence = 0.0;
        let mut shear = 0.0;
        for index in 0..1000 {
            let at = Vec3::from_array([1, 2, 3].map(|key| unit(key, index) * 8.0 - 4.0));
            let change =
                |axis: Vec3| (curl(at + axis * 1e-3, 7) - curl(at - axis * 1e-3, 7)).dot(axis) / 2e-3;
            strength += curl(at, 7).length() / 1000.0;
            divergence += Vec3::AXES.map(change).iter().sum::<f32>().abs();
            shear += change(Vec3::X).abs();
        }
        assert!(divergence < 0.01 * shear, "{divergence} against {shear}");
        assert!((0.7..1.6).contains(&strength), "{strength}");
    }
}
