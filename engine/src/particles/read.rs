//! Particles as plain values, for tools and tests.

use std::hash::Hasher;

use glam::{Quat, Vec3};

use super::clock::{TICKS_PER_SECOND, ticks_left};
use super::dice::Dice;
use super::rules::{HAS_BODY, ROLL_MASS, ROLL_SIZE};
use super::store::column;
use super::troupe::Troupe;

/// A count of particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those alive now.
    pub alive: u64,
    /// The births so far that found no free slot.
    pub dropped: u64,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies
            .fold(Self::default(), |a, b| Self { alive: a.alive + b.alive, dropped: a.dropped + b.dropped })
    }
}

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
    /// A rigid body's.
    pub orientation: Option<Quat>,
    /// A rigid body's, about its centre, in kg m²/s.
    pub angular_momentum: Option<Vec3>,
}

impl Troupe {
    /// The living slots of one emitter of one member, each with the ticks that it has left.
    fn living(&self, member: usize, emitter: usize) -> impl Iterator<Item = (usize, u32)> {
        let stride = self.effect.baked()[emitter].rules.stride as usize;
        let deaths = self.pools[emitter].store.column(column::DEATH);
        let now = self.members[member].as_ref().map_or(0, |member| member.now);
        let slots = deaths.iter().enumerate().skip(member * stride).take(stride);
        slots.filter_map(move |(slot, stamp)| Some((slot, ticks_left(*stamp, now).try_into().ok()?)))
    }

    /// In the order of their slots.
    pub fn particles(&self, member: usize, emitter: usize) -> impl Iterator<Item = Particle> {
        let (rules, store) = (&self.effect.baked()[emitter].rules, &self.pools[emitter].store);
        let key = self.members[member].as_ref().map_or(0, |member| member.key_of(emitter));
        self.living(member, emitter).map(move |(slot, left)| {
            let float = |column: usize| f32::from_bits(store.column(column)[slot]);
            let vector = |column: usize| Vec3::new(float(column), float(column + 1), float(column + 2));
            let id = store.column(column::ID)[slot];
            let dice = Dice::new(key, id);
            let (life, mass, body) =
                (dice.life(rules), dice.within(ROLL_MASS, rules.mass), rules.has(HAS_BODY));
            Particle {
                id,
                age: f64::from(life - left) / f64::from(TICKS_PER_SECOND),
                lifetime: f64::from(life) / f64::from(TICKS_PER_SECOND),
                position: vector(column::POSITION),
                velocity: vector(column::VELOCITY),
                mass,
                size: dice.within(ROLL_SIZE, rules.size),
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
            for (slot, _) in (0..self.members.len()).flat_map(|member| self.living(member, emitter)) {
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
