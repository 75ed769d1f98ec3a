//! Particles as plain values, for tools and tests.

use std::hash::Hasher;

use glam::{Quat, Vec3};

use super::batch::EffectBatch;
use crate::particles::clock::{TICKS_PER_SECOND, ticks_left};
use crate::particles::effect::rules::{HAS_BODY, STREAM_MASS, STREAM_SIZE, column};
use crate::particles::state::random::ParticleRandom;

/// A living particle. Vectors are in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Its number among its emitter's births, or for a sub-emitter's child a hash of its parent's id.
    pub id: u32,
    /// In seconds.
    pub age: f64,
    /// The age that it dies at, unless a collider kills it first.
    pub lifetime: f64,
    /// In metres.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// In kilograms.
    pub mass: f32,
    /// In metres, before the look's scale.
    pub size: f32,
    /// What the formula for its colour gave, if there is one.
    pub color: Option<Vec3>,
    /// A rigid body's.
    pub orientation: Option<Quat>,
    /// A rigid body's, about its centre, in kg m²/s.
    pub angular_momentum: Option<Vec3>,
}

impl EffectBatch {
    /// The living slots of one emitter of one instance, each with the ticks that it has left.
    fn living(&self, instance: usize, emitter: usize) -> impl Iterator<Item = (usize, u32)> {
        let stride = self.effect.baked()[emitter].rules.stride as usize;
        let deaths = self.pools[emitter].store.column(column::DEATH);
        let now = self.instances[instance].as_ref().map_or(0, |instance| instance.now);
        let slots = deaths.iter().enumerate().skip(instance * stride).take(stride);
        slots.filter_map(move |(slot, stamp)| Some((slot, ticks_left(*stamp, now).try_into().ok()?)))
    }

    /// In the order of their slots.
    pub fn particles(&self, instance: usize, emitter: usize) -> impl Iterator<Item = Particle> {
        let rules = &self.effect.baked()[emitter].rules;
        let store = &self.pools[emitter].store;
        let key = self.instances[instance].as_ref().map_or(0, |instance| instance.key_of(emitter));
        self.living(instance, emitter).map(move |(slot, left)| {
            let float = |column: usize| f32::from_bits(store.column(column)[slot]);
            let vector = |column: usize| Vec3::new(float(column), float(column + 1), float(column + 2));
            let id = store.column(column::ID)[slot];
            let random = ParticleRandom::new(key, id);
            let life = random.life(rules);
            let mass = random.within(STREAM_MASS, rules.mass);
            let body = rules.has(HAS_BODY);
            let filled = |column: u32| (column > 0).then_some(column as usize);
            Particle {
                id,
                age: f64::from(life - left) / f64::from(TICKS_PER_SECOND),
                lifetime: f64::from(life) / f64::from(TICKS_PER_SECOND),
                position: vector(column::POSITION),
                velocity: vector(column::VELOCITY),
                mass,
                size: random.within(STREAM_SIZE, rules.size) * filled(rules.size_column).map_or(1.0, float),
                color: filled(rules.color_column).map(vector),
                orientation: body.then(|| {
                    Quat::from_vec4(vector(column::ORIENTATION).extend(float(column::ORIENTATION + 3)))
                }),
                angular_momentum: body.then(|| vector(column::MOMENTUM) * mass),
            }
        })
    }

    /// Feeds the state of every living particle to `hasher`.
    pub fn hash(&self, hasher: &mut impl Hasher) {
        let mut words = Vec::new();
        for (emitter, baked) in self.effect.baked().iter().enumerate() {
            let store = &self.pools[emitter].store;
            let columns: Vec<_> = (0..baked.rules.columns()).map(|column| store.column(column)).collect();
            for (slot, _) in (0..self.instances.len()).flat_map(|instance| self.living(instance, emitter)) {
                words.extend(columns.iter().map(|column| column[slot]));
                if words.len() >= 4096 {
                    hasher.write(bytemuck::cast_slice(&words));
                    words.clear();
                }
            }
        }
        hasher.write(bytemuck::cast_slice(&words));
    }
}
