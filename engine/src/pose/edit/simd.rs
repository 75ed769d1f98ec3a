//! An agent in each lane, line for line as [`scalar`](super::scalar).
//!
//! The agents whose next edits have the same kind and joints go together, and the other lanes are masked.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, Vec3};

use super::Edit;
use crate::character::rig::Joint;
use crate::math::affine::{WideAffine, to_rows};
use crate::math::matrix::WideMatrix;
use crate::math::vector::WideVec3;
use crate::math::width::{Stored, Width};

type Mask<S, W> = <<W as Width<S>>::Floats as SimdBase<S>>::Mask;

/// An edit in each lane.
struct Edits<S: Simd, W: Width<S>> {
    active: Mask<S, W>,
    joints: [u32; 3],
    kind: u32,
    aim: WideVec3<S, W>,
    weight: W::Floats,
    rotation: [W::Floats; 4],
    axis: WideVec3<S, W>,
    cosine: W::Floats,
    usual: WideVec3<S, W>,
    sine: W::Floats,
}

impl<S: Simd, W: Width<S>> Edits<S, W> {
    /// Takes `first` and every next edit like it from `queues`.
    #[inline(always)]
    fn take(simd: S, first: &Edit, queues: &mut [&[Edit]]) -> Self {
        let mut active = W::Floats::splat(simd, 0.0);
        let mut v = [active; 16];
        for (lane, queue) in queues.iter_mut().enumerate() {
            if let [edit, rest @ ..] = *queue
                && (edit.kind, edit.joints) == (first.kind, first.joints)
            {
                for (row, value) in v.iter_mut().zip(&bytemuck::cast_ref::<Edit, [f32; 20]>(edit)[4..]) {
                    row[lane] = *value;
                }
                active[lane] = 1.0;
                *queue = rest;
            }
        }
        Self {
            active: active.simd_gt(0.0),
            joints: first.joints,
            kind: first.kind,
            aim: WideVec3::from_array([v[0], v[1], v[2]]),
            weight: v[3],
            rotation: [v[4], v[5], v[6], v[7]],
            axis: WideVec3::from_array([v[8], v[9], v[10]]),
            cosine: v[11],
            usual: WideVec3::from_array([v[12], v[13], v[14]]),
            sine: v[15],
        }
    }
}

/// Works off each lane's queue, in its order.
#[simd]
pub(in crate::pose) fn apply<S: Simd, W: Width<S>>(
    simd: S,
    joints: &[Joint],
    queues: &mut [&[Edit]],
    locals: &mut [[Stored<S, W>; 12]],
) {
    // Serving the longest queue lets agents that share only their last edits fall into step.
    while let Some(first) = queues.iter().copied().max_by_key(|queue| queue.len()).and_then(<[Edit]>::first) {
        let edits = Edits::<S, W>::take(simd, first, queues);
        match edits.kind {
            _ if edits.joints[2] as usize >= joints.len() => {}
            Edit::TURN => {
                let local = &mut locals[edits.joints[0] as usize];
                let (linear, _) = WideMatrix::split(&WideAffine::<S, W>::load(simd, local));
                store(
                    simd,
                    edits.active,
                    &linear.times(&WideMatrix::from_rotation(simd, edits.rotation)),
                    local,
                );
            }
            Edit::LOOK => look(simd, joints, &edits, locals),
            _ => limb(simd, joints, &edits, locals),
        }
    }
}

#[inline(always)]
fn store<S: Simd, W: Width<S>>(
    simd: S,
    lanes: Mask<S, W>,
    linear: &WideMatrix<S, W>,
    local: &mut [Stored<S, W>; 12],
) {
    for (column, values) in linear.0.iter().enumerate() {
        for (row, value) in values.to_array().iter().enumerate() {
            let row = &mut local[4 * row + column];
            lanes.select(*value, W::Floats::load_array_ref(simd, row)).store_array(row);
        }
    }
}

struct Placed<S: Simd, W: Width<S>> {
    joint: usize,
    parent: WideMatrix<S, W>,
    model: WideAffine<S, W>,
}

impl<S: Simd, W: Width<S>> Placed<S, W> {
    #[inline(always)]
    fn new(
        simd: S,
        joints: &[Joint],
        locals: &[[Stored<S, W>; 12]],
        joint: u32,
        above: Option<&Self>,
    ) -> Self {
        let joint = joint as usize;
        let stop = above.map_or(0, |above| above.joint + 1);
        let mut parent = WideAffine::<S, W>::splat(simd, &to_rows(Affine3A::IDENTITY));
        let mut anchor = joints[joint].parent as usize;
        while anchor > stop {
            parent = WideAffine::load(simd, &locals[anchor - 1]).then_local(&parent);
            anchor = joints[anchor - 1].parent as usize;
        }
        if let Some(above) = above {
            parent = above.model.then_local(&parent);
        }
        let model = parent.then_local(&WideAffine::load(simd, &locals[joint]));
        Self { joint, parent: WideMatrix::split(&parent).0, model }
    }

    #[inline(always)]
    fn position(&self) -> WideVec3<S, W> {
        WideMatrix::split(&self.model).1
    }

    #[inline(always)]
    fn turn(
        &self,
        simd: S,
        lanes: Mask<S, W>,
        carried: Option<&WideMatrix<S, W>>,
        own: &WideMatrix<S, W>,
        locals: &mut [[Stored<S, W>; 12]],
    ) {
        let parent = match carried {
            Some(carried) => carried.times(&self.parent),
            None => self.parent,
        };
        let (inverse, determinant) = parent.inverse(simd);
        let linear = inverse.times(&own.times(&WideMatrix::split(&self.model).0));
        store(simd, lanes & determinant.abs().simd_gt(Edit::TINY), &linear, &mut locals[self.joint]);
    }
}

#[inline(always)]
fn recip<S: Simd, F: SimdFloat<S, Element = f32>>(value: F) -> F {
    F::splat(value.token(), 1.0) / value
}

#[inline(always)]
fn unit_or<S: Simd, W: Width<S>>(vector: WideVec3<S, W>, fallback: WideVec3<S, W>) -> WideVec3<S, W> {
    let squared = vector.dot_zyx(vector);
    WideVec3::select(squared.simd_gt(Edit::TINY), vector.scale(recip(squared.sqrt())), fallback)
}

#[inline(always)]
fn across<S: Simd, W: Width<S>>(vector: WideVec3<S, W>, axis: WideVec3<S, W>) -> WideVec3<S, W> {
    vector - axis.scale(vector.dot_zyx(axis))
}

#[inline(always)]
fn look<S: Simd, W: Width<S>>(
    simd: S,
    joints: &[Joint],
    edits: &Edits<S, W>,
    locals: &mut [[Stored<S, W>; 12]],
) {
    let placed = Placed::<S, W>::new(simd, joints, locals, edits.joints[0], None);
    let forward = unit_or(
        WideVec3::from_array(placed.model.vector(edits.axis.to_array())),
        WideVec3::splat(simd, Vec3::Z),
    );
    let wanted = unit_or(edits.aim - placed.position(), forward);
    let axis = forward.cross(wanted);
    let cosine = forward.dot_zyx(wanted);
    let weight = edits.weight * ((cosine + 1.0) / Edit::BEHIND).max(0.0).min(1.0);
    let limited = unit_or(axis, WideVec3::splat(simd, Vec3::ZERO)).scale(edits.sine);
    let axis = WideVec3::select(cosine.simd_lt(edits.cosine), limited, axis);
    let real = cosine.max(edits.cosine) + 1.0;
    let factor = weight / real.mul_add(real, axis.dot_zyx(axis)).sqrt().max(Edit::TINY);
    let WideVec3 { x, y, z } = axis.scale(factor);
    let turn = WideMatrix::from_rotation(simd, [x, y, z, real.mul_add(factor, -weight + 1.0)]);
    placed.turn(simd, edits.active, None, &turn, locals);
}

#[inline(always)]
fn bend_for<S: Simd, W: Width<S>>(edits: &Edits<S, W>, direction: WideVec3<S, W>) -> WideVec3<S, W> {
    let pole = edits.axis;
    let usual = edits.usual;
    let halfway = unit_or(usual + direction, pole.cross(usual));
    let carried = unit_or(across(pole - halfway.scale(pole.dot_zyx(halfway) * 2.0), direction), pole);
    let exact = across(pole, direction);
    let grip = (carried.dot_zyx(exact) * Edit::POLE_GRIP).max(0.0).min(1.0);
    unit_or(carried.lerp(unit_or(exact, carried), grip), carried)
}

#[inline(always)]
fn frame<S: Simd, W: Width<S>>(bone: WideVec3<S, W>, hinge: WideVec3<S, W>) -> WideMatrix<S, W> {
    let hinge = unit_or(across(hinge, bone), hinge);
    WideMatrix([bone, hinge, bone.cross(hinge)])
}

#[inline(always)]
fn limb<S: Simd, W: Width<S>>(
    simd: S,
    joints: &[Joint],
    edits: &Edits<S, W>,
    locals: &mut [[Stored<S, W>; 12]],
) {
    let root = Placed::<S, W>::new(simd, joints, locals, edits.joints[0], None);
    let middle = Placed::new(simd, joints, locals, edits.joints[1], Some(&root));
    let tip = Placed::new(simd, joints, locals, edits.joints[2], Some(&middle));
    let upper = middle.position() - root.position();
    let lower = tip.position() - middle.position();
    let lanes = edits.active & upper.dot_zyx(upper).min(lower.dot_zyx(lower)).simd_gt(Edit::TINY);
    let upper_length = upper.dot_zyx(upper).sqrt();
    let lower_length = lower.dot_zyx(lower).sqrt();
    let weight = edits.weight;
    let [x, y, z, w] = edits.rotation;
    let level = ((x * x + z * z) * -2.0 + 1.0).max(Edit::LEAST_LEVEL);
    let fall = (x * y - w * z) * tip.position().x + (y * z + w * x) * tip.position().z;
    let mut aim = edits.aim + tip.position().scale(edits.sine);
    aim.y -= edits.cosine * fall * 2.0 / level;
    let goal = (upper + lower).lerp(aim - root.position(), weight);
    let old_direction = unit_or(upper + lower, edits.usual);
    let direction = unit_or(goal, old_direction);

    let nudge = bend_for(edits, old_direction);
    let old_bend =
        unit_or(across(upper, old_direction) + nudge.scale(weight * upper_length * Edit::NUDGE), nudge);
    let wanted_bend = bend_for(edits, direction);
    let bend = unit_or(across(old_bend.lerp(wanted_bend, weight), direction), wanted_bend);

    let longest = upper_length + lower_length;
    let shortest = (upper_length - lower_length).abs();
    let span = goal.dot_zyx(goal).sqrt().max(shortest).max(longest * 1e-6).min(longest);
    let along = (span + (upper_length - lower_length) * longest / span) * 0.5;
    let ratio = shortest / span;
    let height = ((longest - span) * (longest + span) * (-ratio + 1.0) * (ratio + 1.0)).max(0.0).sqrt() * 0.5;
    let new_upper = direction.scale(along) + bend.scale(height);
    let new_lower = direction.scale(span) - new_upper;

    let old_hinge = old_direction.cross(old_bend);
    let hinge = direction.cross(bend);
    let first = frame(unit_or(new_upper, direction), hinge)
        .times(&frame(upper.scale(recip(upper_length)), old_hinge).transpose());
    let second = frame(unit_or(new_lower, direction), hinge)
        .times(&frame(lower.scale(recip(lower_length)), old_hinge).transpose());
    root.turn(simd, lanes, None, &first, locals);
    middle.turn(simd, lanes, Some(&first), &second, locals);
    if edits.kind == Edit::LIMB_AND_TIP {
        tip.turn(simd, lanes, Some(&second), &WideMatrix::from_rotation(simd, edits.rotation), locals);
    }
}
