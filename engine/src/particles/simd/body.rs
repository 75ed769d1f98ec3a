//! Particles that are rigid boxes. One that is near an edge, a curve, a moving obstacle or several obstacles is
//! left to the scalar kernel.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::collide::Setting;
use super::flight::{Glide, fly};
use super::touch::surface;
use super::vector::*;
use super::{WideRandom, WideState, set_aside, survivors};
use crate::particles::clock::seconds;
use crate::particles::effect::rules::*;
use crate::particles::scalar::{
    BOUNCE_SPEED, CONTACT_PASSES, IMPACT_SPEED, REST_SPEED, SKIN, Span, TINY, corner, inertia,
};

#[derive(Clone, Copy)]
struct Body<S: Simd> {
    motion: WideState<S>,
    orientation: Rotations<S>,
    momentum: Vectors<S>,
    half_box: Vectors<S>,
    /// One over the moments of inertia.
    mobility: Vectors<S>,
}

/// The plane that each lane is near.
#[derive(Clone, Copy)]
struct Face<S: Simd> {
    lanes: Mask<S>,
    /// Of the box's centre.
    height: Floats<S>,
    up: Vectors<S>,
    bounce: Floats<S>,
    friction: Floats<S>,
    kills: Mask<S>,
}

#[simd]
pub(super) fn update<S: Simd>(simd: S, span: &mut Span<'_, '_>, slots: Range<usize>, aside: &mut Vec<usize>) {
    let rules = span.rules;
    let now = span.instance.now;
    let key = span.instance.key;
    let parts = rules.ticks.div_ceil(BODY_TICKS);
    let dt = span.glide.dt / parts as f32;
    let setting = Setting::new(span);
    let [x, y, z, vx, vy, vz, deaths, ids, qx, qy, qz, qw, lx, ly, lz, ..] = &mut span.batch.columns;
    let mut positions = [&mut **x, y, z];
    let mut velocities = [&mut **vx, vy, vz];
    let mut axes = [&mut **qx, qy, qz];
    let mut momenta = [&mut **lx, ly, lz];

    for slot in slots.step_by(Words::<S>::LEN) {
        let (used, mut moving) = survivors(simd, load(simd, deaths, slot), now, rules.ticks);
        if moving.any_true() {
            let random = WideRandom::<S>::new(key, load(simd, ids, slot));
            let glide = Glide::new(simd, rules, random.within(STREAM_MASS, rules.mass), splat(simd, dt));
            let size = random.within(STREAM_SIZE, rules.size);
            let start = Body {
                motion: WideState {
                    position: Vectors::load(simd, &positions, slot),
                    velocity: Vectors::load(simd, &velocities, slot),
                },
                orientation: Rotations {
                    xyz: Vectors::load(simd, &axes, slot),
                    w: load_floats(simd, qw, slot),
                },
                momentum: Vectors::load(simd, &momenta, slot),
                half_box: Vectors::splat(simd, rules.half_box).scale(size),
                mobility: each!(Vectors; moment = inertia(rules.half_box) => splat(simd, 1.0) / (size * size * moment)),
            };
            let carried = setting.carried(simd, start.motion.position);
            let mut body = start;
            for _ in 0..parts {
                let before = body;
                body.motion = fly(simd, rules, &glide, body.motion, None);
                tumble(simd, &mut body, dt);
                let gain = body.motion.velocity - before.motion.velocity;
                moving &= !collide(simd, rules, moving, &before, &mut body, gain, carried);
            }
            Vectors::select(moving, body.motion.position, start.motion.position).store(&mut positions, slot);
            Vectors::select(moving, body.motion.velocity, start.motion.velocity).store(&mut velocities, slot);
            Vectors::select(moving, body.momentum, start.momentum).store(&mut momenta, slot);
            let orientation = Rotations::select(moving, body.orientation, start.orientation);
            orientation.xyz.store(&mut axes, slot);
            store::<S>(orientation.w, qw, slot);
        }
        set_aside::<S>(used & !moving, slot, aside);
    }
}

impl<S: Simd> Body<S> {
    #[inline(always)]
    fn skin(&self) -> Floats<S> {
        self.half_box.x.min(self.half_box.y).min(self.half_box.z) * SKIN
    }

    #[inline(always)]
    fn spin(&self, momentum: Vectors<S>) -> Vectors<S> {
        self.orientation.turn(self.orientation.turn_back(momentum) * self.mobility)
    }

    #[inline(always)]
    fn velocity_at(&self, arm: Vectors<S>) -> Vectors<S> {
        self.motion.velocity + self.spin(self.momentum).cross(arm)
    }

    /// The speed that a unit impulse `along` gives to the point at `arm`.
    #[inline(always)]
    fn give(&self, arm: Vectors<S>, along: Vectors<S>) -> Floats<S> {
        let lever = self.orientation.turn_back(arm.cross(along));
        lever.dot(lever * self.mobility) + 1.0
    }

    #[inline(always)]
    fn strike(&mut self, lanes: Mask<S>, arm: Vectors<S>, impulse: Vectors<S>) {
        self.motion.velocity = Vectors::select(lanes, self.motion.velocity + impulse, self.motion.velocity);
        self.momentum = Vectors::select(lanes, self.momentum + arm.cross(impulse), self.momentum);
    }
}

#[inline(always)]
fn tumble<S: Simd>(simd: S, body: &mut Body<S>, dt: f32) {
    let Rotations { xyz, w } = body.orientation;
    let start = body.orientation.turn_back(body.momentum);
    let half_turn = (start * body.mobility).length() * (dt * 0.5);
    let mobility = body.mobility.scale((splat(simd, 0.25) / half_turn.max(TINY)).min(1.0) * (dt * 0.5));
    let mut middle = start;
    for _ in 0..3 {
        middle = start + middle.cross(middle * mobility);
    }
    let turn = middle * mobility;
    let turned = xyz.plus(turn, w) + xyz.cross(turn);
    let w = w - xyz.dot(turn);
    let xyz = turned;
    let shrink = splat(simd, 1.0) / (xyz.dot(xyz) + w * w).sqrt().max(TINY);
    body.orientation = Rotations { xyz: xyz.scale(shrink), w: w * shrink };
}

/// Returns the lanes that are left to the scalar kernel.
#[simd]
fn collide<S: Simd>(
    simd: S,
    rules: &EmitterRules,
    moving: Mask<S>,
    before: &Body<S>,
    body: &mut Body<S>,
    gain: Vectors<S>,
    carried: Option<Vectors<S>>,
) -> Mask<S> {
    let (face, mut aside) = nearby(simd, rules, moving, before, body, carried);
    if face.lanes.any_true() {
        aside |= resolve(simd, rules, &face, before, body, gain);
        if rules.obstacles().len() > 1 {
            // The face may have pushed it towards another.
            aside |= nearby(simd, rules, face.lanes, before, body, carried).1;
        }
    }
    aside
}

/// The face of the lanes that are near one flat face and nothing else, and the lanes that are near anything more.
#[inline(always)]
fn nearby<S: Simd>(
    simd: S,
    rules: &EmitterRules,
    moving: Mask<S>,
    before: &Body<S>,
    body: &Body<S>,
    carried: Option<Vectors<S>>,
) -> (Face<S>, Mask<S>) {
    let from = before.motion.position;
    let to = body.motion.position;
    let zero = splat(simd, 0.0);
    let radius = body.half_box.length() + body.skin();
    let none = Mask::<S>::splat(simd, false);
    let mut face = Face { lanes: none, height: zero, up: to, bounce: zero, friction: zero, kills: none };
    let mut aside = none;
    for obstacle in rules.obstacles() {
        let (mut flat, height, up) = flat_face(simd, obstacle, from, to, radius);
        let mut reach = radius;
        if let (Some(carried), true) = (carried, obstacle.attached != 0) {
            flat = none;
            reach = carried.length().mul_add(seconds(rules.ticks), radius);
        }
        if (moving & !flat).any_true() {
            let clearance = surface::<S, false>(simd, obstacle, from).0;
            aside |= moving & !flat & clearance.simd_le(reach + (to - from).length());
        }
        let near = moving & flat & height.simd_le(radius);
        aside |= near & face.lanes;
        face = Face {
            lanes: face.lanes | near,
            height: near.select(height, face.height),
            up: Vectors::select(near, up, face.up),
            bounce: near.select(splat(simd, obstacle.bounce), face.bounce),
            friction: near.select(splat(simd, obstacle.friction), face.friction),
            kills: if obstacle.kill != 0 { face.kills | near } else { face.kills },
        };
    }
    (Face { lanes: face.lanes & !aside, ..face }, aside)
}

#[inline(always)]
fn flat_face<S: Simd>(
    simd: S,
    obstacle: &Obstacle,
    from: Vectors<S>,
    to: Vectors<S>,
    radius: Floats<S>,
) -> (Mask<S>, Floats<S>, Vectors<S>) {
    match obstacle.kind() {
        SolidKind::Box => {}
        SolidKind::Plane | SolidKind::Capsule => {
            let (height, up) = surface::<S, true>(simd, obstacle, to);
            return (Mask::<S>::splat(simd, obstacle.kind() == SolidKind::Plane), height, up);
        }
    }
    let center = Vectors::splat(simd, obstacle.position);
    let extent = Vectors::splat(simd, obstacle.extent);
    let rotation = Rotations::splat(simd, obstacle.rotation);
    let from = rotation.turn_back(from - center);
    let to = rotation.turn_back(to - center);
    let face = (from.abs() - extent).max_axis(simd);
    let overhang: Vectors<S> = each!(Vectors; from = from, to = to, extent = extent, face = face => {
        (from.abs().max(to.abs()) + radius - extent) * (-face + 1.0)
    });
    let up = face.signed_as(from);
    (overhang.max_element().simd_le(0.0), to.dot(up) - extent.dot(face), rotation.turn(up))
}

/// Returns the lanes whose collision kills or has children.
#[inline(always)]
fn resolve<S: Simd>(
    simd: S,
    rules: &EmitterRules,
    face: &Face<S>,
    before: &Body<S>,
    body: &mut Body<S>,
    gain: Vectors<S>,
) -> Mask<S> {
    let zero = splat(simd, 0.0);
    let skin = body.skin();
    let up = face.up;
    let mut touching = zero;
    let mut fastest = zero;
    let mut deepest = zero;
    for index in 0..8 * CONTACT_PASSES {
        let arm = body.orientation.turn(Vectors::splat(simd, corner(index)) * body.half_box);
        let distance = face.height + arm.dot(up);
        let lanes = face.lanes & distance.simd_lt(skin);
        if lanes.all_false() {
            continue;
        }
        touching = lanes.select(touching + 1.0, touching);
        deepest = lanes.select(deepest.min(distance), deepest);
        let approach = (-body.velocity_at(arm).dot(up)).max(zero);
        fastest = lanes.select(fastest.max(approach), fastest);
        let bounce = approach.simd_gt(BOUNCE_SPEED).select(face.bounce, zero);
        let blow = approach * (bounce + 1.0) / body.give(arm, up);
        body.strike(lanes, arm, up.scale(blow));

        let velocity = body.velocity_at(arm);
        let slide = velocity.plus(up, -velocity.dot(up));
        let speed = slide.length();
        let along = slide.scale(splat(simd, 1.0) / speed.max(TINY));
        body.strike(lanes, arm, along.scale(-(speed / body.give(arm, along)).min(blow * face.friction)));
    }
    let lifted = body.motion.position.plus(up, -deepest);

    let weight = -gain.dot(up);
    let held = gain.plus(up, weight).length().simd_le(weight * face.friction);
    let speed = body.motion.velocity.length() + body.spin(body.momentum).length() * body.half_box.length();
    let rests = touching.simd_ge((3 * CONTACT_PASSES) as f32) & held & speed.simd_lt(REST_SPEED);
    let kept = before.motion.position.plus(up, (lifted - before.motion.position).dot(up));
    let still = Vectors::splat(simd, Vec3::ZERO);
    body.motion.position = Vectors::select(rests, kept, lifted);
    body.motion.velocity = Vectors::select(rests, still, body.motion.velocity);
    body.momentum = Vectors::select(rests, still, body.momentum);
    body.orientation = Rotations::select(rests, before.orientation, body.orientation);

    let has_children = fastest.simd_gt(IMPACT_SPEED) & Mask::<S>::splat(simd, rules.has(NOTES_HITS));
    (face.kills & touching.simd_gt(zero)) | has_children
}
