//! The reference: one agent at a time.

use glam::{Affine3A, Mat3A, Quat, Vec3A};

use super::Edit;
use crate::character::rig::Joint;

/// Changes `locals`, which has a transform for each of `joints`.
pub(in crate::pose) fn apply(joints: &[Joint], edit: &Edit, locals: &mut [Affine3A]) {
    if edit.joints[2] as usize >= joints.len() {
        return;
    }
    match edit.kind {
        Edit::TURN => locals[edit.joints[0] as usize].matrix3 *= Mat3A::from_quat(edit.rotation),
        Edit::LOOK => look(joints, edit, locals),
        _ => limb(joints, edit, locals),
    }
}

/// A joint in the model's space.
struct Placed {
    joint: usize,
    parent: Mat3A,
    model: Affine3A,
}

impl Placed {
    /// `above` is one of the joint's ancestors, if any is known.
    fn new(joints: &[Joint], locals: &[Affine3A], joint: u32, above: Option<&Self>) -> Self {
        let joint = joint as usize;
        let (stop, base) = above.map_or((0, Affine3A::IDENTITY), |above| (above.joint + 1, above.model));
        let mut between = Affine3A::IDENTITY;
        let mut anchor = joints[joint].parent as usize;
        while anchor > stop {
            between = locals[anchor - 1] * between;
            anchor = joints[anchor - 1].parent as usize;
        }
        let parent = base * between;
        Self { joint, parent: parent.matrix3, model: parent * locals[joint] }
    }

    /// Turns it by `own` in all, where its parent has been turned by `carried`.
    fn turn(&self, carried: Mat3A, own: Mat3A, locals: &mut [Affine3A]) {
        let parent = carried * self.parent;
        if parent.determinant().abs() > Edit::TINY {
            locals[self.joint].matrix3 = parent.inverse() * (own * self.model.matrix3);
        }
    }
}

fn unit_or(vector: Vec3A, fallback: Vec3A) -> Vec3A {
    if vector.length_squared() > Edit::TINY { vector / vector.length() } else { fallback }
}

/// The part of `vector` that is square to the unit `axis`.
fn across(vector: Vec3A, axis: Vec3A) -> Vec3A {
    vector - axis * vector.dot(axis)
}

fn look(joints: &[Joint], edit: &Edit, locals: &mut [Affine3A]) {
    let placed = Placed::new(joints, locals, edit.joints[0], None);
    let forward = unit_or(placed.model.matrix3 * Vec3A::from(edit.axis), Vec3A::Z);
    let wanted = unit_or(Vec3A::from(edit.aim) - placed.model.translation, forward);
    let mut axis = forward.cross(wanted);
    let mut cosine = forward.dot(wanted);
    let weight = edit.weight * ((1.0 + cosine) / Edit::BEHIND).clamp(0.0, 1.0);
    if cosine < edit.cosine {
        axis = unit_or(axis, Vec3A::ZERO) * edit.sine;
        cosine = edit.cosine;
    }
    let whole = axis.extend(1.0 + cosine);
    let part = glam::Vec4::W.lerp(whole / whole.length().max(Edit::TINY), weight).normalize();
    placed.turn(Mat3A::IDENTITY, Mat3A::from_quat(Quat::from_vec4(part)), locals);
}

/// Where the middle of a limb that points along `direction` should stick out.
///
/// The pole alone says nothing when the limb points at it. Carrying the pole along from the limb's usual
/// direction does, so that rules near the pole's axis, and only the reverse of the usual direction is singular.
fn bend_for(edit: &Edit, direction: Vec3A) -> Vec3A {
    let pole = Vec3A::from(edit.axis);
    let usual = Vec3A::from(edit.usual);
    let halfway = unit_or(usual + direction, pole.cross(usual));
    let carried = unit_or(across(pole - halfway * (2.0 * pole.dot(halfway)), direction), pole);
    let exact = across(pole, direction);
    let grip = (Edit::POLE_GRIP * carried.dot(exact)).clamp(0.0, 1.0);
    unit_or(carried.lerp(unit_or(exact, carried), grip), carried)
}

/// Takes a bone and its hinge from one pair of directions to another.
fn swing(from: (Vec3A, Vec3A), to: (Vec3A, Vec3A)) -> Mat3A {
    let frame = |(bone, hinge): (Vec3A, Vec3A)| {
        let hinge = unit_or(across(hinge, bone), hinge);
        Mat3A::from_cols(bone, hinge, bone.cross(hinge))
    };
    frame(to) * frame(from).transpose()
}

fn limb(joints: &[Joint], edit: &Edit, locals: &mut [Affine3A]) {
    let root = Placed::new(joints, locals, edit.joints[0], None);
    let middle = Placed::new(joints, locals, edit.joints[1], Some(&root));
    let tip = Placed::new(joints, locals, edit.joints[2], Some(&middle));
    let upper = middle.model.translation - root.model.translation;
    let lower = tip.model.translation - middle.model.translation;
    if upper.length_squared().min(lower.length_squared()) <= Edit::TINY {
        return;
    }
    let upper_length = upper.length();
    let lower_length = lower.length();
    let weight = edit.weight;
    let up = edit.rotation * Vec3A::Y;
    let rise = -edit.cosine * up.with_y(0.0).dot(tip.model.translation) / up.y.max(Edit::LEAST_LEVEL);
    let aim = Vec3A::from(edit.aim) + tip.model.translation * edit.sine + Vec3A::Y * rise;
    let goal = (upper + lower).lerp(aim - root.model.translation, weight);
    let old_direction = unit_or(upper + lower, edit.usual.into());
    let direction = unit_or(goal, old_direction);

    let nudge = bend_for(edit, old_direction);
    let old_bend =
        unit_or(across(upper, old_direction) + nudge * (Edit::NUDGE * weight * upper_length), nudge);
    let wanted_bend = bend_for(edit, direction);
    let bend = unit_or(across(old_bend.lerp(wanted_bend, weight), direction), wanted_bend);

    // Heron's product is exactly zero for a straight limb, where the law of cosines would leave noise.
    let longest = upper_length + lower_length;
    let shortest = (upper_length - lower_length).abs();
    let span = goal.length().max(shortest).max(longest * 1e-6).min(longest);
    let along = (span + (upper_length - lower_length) * longest / span) / 2.0;
    let ratio = shortest / span;
    let height = ((longest - span) * (longest + span) * (1.0 - ratio) * (1.0 + ratio)).max(0.0).sqrt() / 2.0;
    let new_upper = direction * along + bend * height;
    let new_lower = direction * span - new_upper;

    let old_hinge = old_direction.cross(old_bend);
    let hinge = direction.cross(bend);
    let first = swing((upper / upper_length, old_hinge), (unit_or(new_upper, direction), hinge));
    let second = swing((lower / lower_length, old_hinge), (unit_or(new_lower, direction), hinge));
    root.turn(Mat3A::IDENTITY, first, locals);
    middle.turn(first, second, locals);
    if edit.kind == Edit::LIMB_AND_TIP {
        tip.turn(second, Mat3A::from_quat(edit.rotation), locals);
    }
}
