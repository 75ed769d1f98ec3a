//! The same step as [`walk`](super::walk::walk), with a body in each lane.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec2;

use super::records::Body;
use super::tuning::*;
use super::walk::{Drive, WalkInputs};
use crate::math::wide::align_stack;

/// The bodies that are turned into columns at once. It is a multiple of every number of lanes.
const TILE: usize = 64;

type Column = [f32; TILE];

/// The x and the z of a vector for each body.
#[derive(Clone, Copy)]
struct Columns([Column; 2]);

impl Columns {
    #[inline(always)]
    fn set(&mut self, nth: usize, value: Vec2) {
        self.0[0][nth] = value.x;
        self.0[1][nth] = value.y;
    }

    #[inline(always)]
    fn get(&self, nth: usize) -> Vec2 {
        Vec2::new(self.0[0][nth], self.0[1][nth])
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> WideVec2<S> {
        WideVec2 { x: load(simd, &self.0[0], first), y: load(simd, &self.0[1], first) }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, first: usize, value: WideVec2<S>) {
        value.x.store_slice(&mut self.0[0][first..][..S::f32s::LEN]);
        value.y.store_slice(&mut self.0[1][first..][..S::f32s::LEN]);
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column, first: usize) -> S::f32s {
    S::f32s::from_slice(simd, &column[first..][..S::f32s::LEN])
}

/// The fields of [`Body`] and [`Drive`] that the step reads.
struct Tile {
    velocity: Columns,
    facing: Columns,
    pace: Column,
    radius: Column,
    wish: Columns,
    speed: Column,
    force: Columns,
    /// After the step, the move that the body makes.
    push: Columns,
    squeeze: Column,
    crowd: Column,
    blocked: Columns,
}

/// Moves each body that has a radius.
#[simd]
pub(super) fn walk<S: Simd>(simd: S, bodies: &mut [Body], inputs: &WalkInputs<'_>, seconds: f32) {
    align_stack();
    let ones = [1.0; TILE];
    let vectors = Columns([ones; 2]);
    let mut tile = Tile {
        velocity: vectors,
        facing: vectors,
        pace: ones,
        radius: ones,
        wish: vectors,
        speed: ones,
        force: vectors,
        push: vectors,
        squeeze: ones,
        crowd: ones,
        blocked: vectors,
    };
    for (bodies, first) in bodies.chunks_mut(TILE).zip((0..).step_by(TILE)) {
        for (nth, body) in (0..TILE).zip(bodies.iter_mut()) {
            if body.radius > 0.0 {
                let drive = inputs.drive(first + nth, body);
                tile.set(nth, body, drive);
            }
        }
        for first in (0..bodies.len()).step_by(S::f32s::LEN) {
            tile.walk(simd, first, seconds);
        }
        for (nth, body) in (0..TILE).zip(bodies) {
            if body.radius > 0.0 {
                body.velocity = tile.velocity.get(nth);
                body.facing = tile.facing.get(nth);
                body.pace = tile.pace[nth];
                inputs.move_by(first + nth, body, tile.push.get(nth));
            }
        }
    }
}

impl Tile {
    #[inline(always)]
    fn set(&mut self, nth: usize, body: &Body, drive: Drive) {
        self.velocity.set(nth, body.velocity);
        self.facing.set(nth, body.facing);
        self.pace[nth] = body.pace;
        self.radius[nth] = body.radius;
        self.wish.set(nth, drive.wish);
        self.speed[nth] = drive.speed;
        self.force.set(nth, drive.influence.force);
        self.push.set(nth, drive.influence.push);
        self.squeeze[nth] = drive.influence.squeeze;
        self.crowd[nth] = drive.influence.crowd;
        self.blocked.set(nth, drive.blocked);
    }

    /// Moves one register's bodies, from `first` on. The scalar twin explains each line.
    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, first: usize, seconds: f32) {
        let zero = S::f32s::splat(simd, 0.0);
        let one = S::f32s::splat(simd, 1.0);
        let velocity = self.velocity.load(simd, first);
        let facing = self.facing.load(simd, first);
        let wish = self.wish.load(simd, first);
        let radius = load(simd, &self.radius, first);

        let heading = wish.direction_and_length(simd).0.dot(facing);
        let crowd = load(simd, &self.crowd, first) * (1.0 / CROWD_HALVING);
        let patience = one + load(simd, &self.squeeze, first) * SQUEEZE / radius + crowd * crowd;
        let wanted = wish * ((heading + 0.5).max(0.1).min(1.0) / patience);
        let force = (wanted - velocity) * (one / RELAXATION) + self.force.load(simd, first);
        let slowing = velocity.dot(velocity).sqrt() * (1.0 - seconds / RELAXATION);
        let velocity = velocity + force.no_longer_than(radius * MOST_ACCELERATION) * (one * seconds);
        let fastest = (load(simd, &self.speed, first) * HURRY).max(radius * SIDESTEP).max(slowing);
        let velocity = velocity.no_longer_than(fastest);
        let push = self.push.load(simd, first) * (one * (PUSH * seconds).min(1.0 / 3.0));
        let push = push.no_longer_than(radius * MOST_PUSH * seconds)
            + self.blocked.load(simd, first) * (one * (2.0 * PUSH * seconds).min(1.0));
        let (back, pushed) = push.direction_and_length(simd);
        let velocity = velocity + back * (-velocity.dot(back)).max(zero).min(pushed * YIELDING);
        self.velocity.store(first, velocity);
        self.push.store(first, velocity * (one * seconds) + push);

        let (ahead, ahead_speed) = (velocity + wish * (one * 0.5)).direction_and_length(simd);
        let eagerness = (ahead_speed / radius - 0.3).max(zero).min(one);
        let across = facing.perp().dot(ahead);
        let angle = facing.dot(ahead).simd_lt(zero).select(across.simd_lt(zero).select(-one, one), across);
        let turn = (angle * TURNING).max(-MOST_TURNING).min(MOST_TURNING) * eagerness * seconds;
        let (facing, _) = (facing + facing.perp() * turn).direction_and_length(simd);
        self.facing.store(first, facing);
        let pace = load(simd, &self.pace, first);
        let pace = pace + (velocity.dot(facing) - pace) * (PACING * seconds).min(1.0);
        pace.store_slice(&mut self.pace[first..][..S::f32s::LEN]);
    }
}

/// A vector on the ground in each lane.
#[derive(Clone, Copy)]
struct WideVec2<S: Simd> {
    x: S::f32s,
    y: S::f32s,
}

impl<S: Simd> WideVec2<S> {
    #[inline(always)]
    fn dot(self, other: Self) -> S::f32s {
        self.x.mul_add(other.x, self.y * other.y)
    }

    #[inline(always)]
    fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// Both are zero for a vector that has no direction.
    #[inline(always)]
    fn direction_and_length(self, simd: S) -> (Self, S::f32s) {
        let zero = S::f32s::splat(simd, 0.0);
        let length = self.dot(self).sqrt();
        let inverse = length.simd_gt(zero).select(S::f32s::splat(simd, 1.0) / length, zero);
        (self * inverse, length)
    }

    #[inline(always)]
    fn no_longer_than(self, most: S::f32s) -> Self {
        let squared = self.dot(self);
        let too_long = squared.simd_gt(most * most);
        let shortened = self * (most / squared.sqrt());
        Self { x: too_long.select(shortened.x, self.x), y: too_long.select(shortened.y, self.y) }
    }
}

impl<S: Simd> Add for WideVec2<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for WideVec2<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<S::f32s> for WideVec2<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: S::f32s) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
