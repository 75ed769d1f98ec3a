//! Where a point, or a point's straight move, meets an obstacle.

use glam::Vec3;

use super::TINY;
use crate::particles::effect::rules::*;

/// A place is uncertain by this share of its largest coordinate: a few roundings' worth.
pub(in crate::particles) const ROUNDING: f32 = 1e-6;
/// In metres, near the origin.
pub(in crate::particles) const LEAST_TOLERANCE: f32 = 1e-7;

/// The first point of an obstacle on a move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    /// The share of the move that comes before it.
    pub share: f32,
    pub point: Vec3,
    pub normal: Vec3,
}

/// Within this distance of the obstacle's surface, a point near `at` counts as on it.
#[inline]
pub(super) fn tolerance(obstacle: &Obstacle, at: Vec3) -> f32 {
    (at.abs().max_element() + obstacle.position.abs().max_element()) * ROUNDING + LEAST_TOLERANCE
}

/// The distance from the obstacle's surface, negative inside, and the way out.
#[inline(always)]
pub(super) fn surface(obstacle: &Obstacle, at: Vec3) -> (f32, Vec3) {
    let offset = at - obstacle.position;
    match obstacle.kind() {
        SolidKind::Plane => (offset.dot(obstacle.extent), obstacle.extent),
        SolidKind::Capsule => {
            let along = offset.dot(obstacle.extent) / obstacle.extent.length_squared().max(TINY);
            let out = offset - obstacle.extent * along.clamp(0.0, 1.0);
            let length = out.length();
            (length - obstacle.radius, if length > TINY { out / length } else { Vec3::Y })
        }
        SolidKind::Box => {
            let local = obstacle.rotation.conjugate() * offset;
            let beyond = local.abs() - obstacle.extent;
            let nearest = beyond.max_element();
            let outside = beyond.max(Vec3::ZERO);
            let (distance, out) = if nearest > TINY {
                (outside.length(), outside / outside.length())
            } else if beyond.y == nearest {
                (nearest, Vec3::Y)
            } else {
                (nearest, if beyond.x == nearest { Vec3::X } else { Vec3::Z })
            };
            (distance, obstacle.rotation * Vec3::select(local.cmplt(Vec3::ZERO), -out, out))
        }
    }
}

/// `None` if the move ends in front of the obstacle, or passes it by.
#[inline(always)]
pub(super) fn first_touch(obstacle: &Obstacle, from: Vec3, to: Vec3) -> Option<Touch> {
    let way = to - from;
    let steps = match obstacle.kind() {
        SolidKind::Plane => 1,
        SolidKind::Capsule => SWEEP_STEPS,
        SolidKind::Box => return BoxMove::new(obstacle, from, way).touch(obstacle, from, way),
    };
    // Obstacles are convex, so each lies behind its tangent planes, and Newton's method approaches the
    // surface from outside.
    let mut share = 0.0;
    let mut distance = 0.0;
    let mut normal = Vec3::ZERO;
    for _ in 0..steps {
        (distance, normal) = surface(obstacle, from + way * share);
        let closing = -way.dot(normal);
        if distance >= closing * (1.0 - share) {
            return None;
        }
        share += distance.max(0.0) / closing.max(TINY);
    }
    Some(Touch { share, point: from + way * share - normal * distance.min(0.0), normal })
}

/// The share of a move along the obstacle's surface at which it slides off an edge. It is 1 or more if it
/// does not.
pub(super) fn ledge(obstacle: &Obstacle, from: Vec3, to: Vec3) -> f32 {
    match obstacle.kind() {
        SolidKind::Box => BoxMove::new(obstacle, from, to - from).exit().max(0.0),
        SolidKind::Plane | SolidKind::Capsule => 1.0,
    }
}

/// Where two boxes are flush, a point that slides on one touches the very edge of the other's side. That side
/// is covered by the first box, so the touch is moved to the face beside it.
pub(super) fn over_seam(obstacles: &[Obstacle], index: usize, touch: Touch) -> Touch {
    let obstacle = &obstacles[index];
    if obstacle.kind() != SolidKind::Box || obstacles.len() == 1 {
        return touch;
    }
    let BoxMove { start, way: face, half, tolerance } = BoxMove::new(obstacle, touch.point, touch.normal);
    let beyond = Vec3::select(face.abs().cmpgt(Vec3::splat(0.5)), Vec3::MIN, start.abs() - half);
    let axis = beyond.max_position();
    if beyond[axis] < -2.0 * tolerance {
        return touch;
    }
    let normal = obstacle.rotation * (Vec3::AXES[axis] * sides(start));
    let probe = touch.point + (touch.normal - normal) * (4.0 * tolerance);
    if obstacles.iter().any(|other| surface(other, probe).0 < 0.0) {
        Touch { point: touch.point - normal * beyond[axis], normal, ..touch }
    } else {
        touch
    }
}

/// The signs of `local`'s parts, with zero as positive.
#[inline(always)]
pub(super) fn sides(local: Vec3) -> Vec3 {
    Vec3::select(local.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE)
}

/// A move in the frame of a box.
struct BoxMove {
    start: Vec3,
    way: Vec3,
    /// The box's half edges, none so short that rounding could carry a point across.
    half: Vec3,
    tolerance: f32,
}

impl BoxMove {
    #[inline]
    fn new(obstacle: &Obstacle, from: Vec3, way: Vec3) -> Self {
        let back = obstacle.rotation.conjugate();
        let tolerance = tolerance(obstacle, from);
        let half = obstacle.extent.max(Vec3::splat(2.0 * tolerance));
        Self { start: back * (from - obstacle.position), way: back * way, half, tolerance }
    }

    /// The share at which it is first beyond a face, and moving away from that.
    #[inline]
    fn exit(&self) -> f32 {
        let room = self.half + self.tolerance - self.start * sides(self.way);
        (room / self.way.abs().max(Vec3::splat(TINY))).min_element()
    }

    /// The slab test, on a box that is larger by the tolerance, so that no point slips between two flush ones.
    #[inline]
    fn touch(&self, obstacle: &Obstacle, from: Vec3, way: Vec3) -> Option<Touch> {
        let sides = sides(self.start);
        let gap = self.start.abs() - self.half;
        let closing = -self.way * sides;
        let outside = gap.cmpgt(Vec3::splat(self.tolerance));
        if (outside & gap.cmpge(closing)).any() {
            return None;
        }
        // It touches the face that it crosses last. If it crosses none, that is the one among those that it
        // is on which it presses hardest, or else the nearest.
        let crossing = (gap - self.tolerance) / closing.max(Vec3::splat(TINY));
        let pressure = closing.clamp(Vec3::splat(-0.5), Vec3::splat(0.5)) - 1.0;
        let inside = gap.cmplt(Vec3::splat(-self.tolerance));
        let order = Vec3::select(outside, crossing, Vec3::select(inside, gap - 2.0, pressure));
        let axis = if order.y == order.max_element() { 1 } else { order.max_position() };
        if order[axis] > self.exit() || gap[axis] >= closing[axis] {
            return None;
        }
        let share = gap[axis].max(0.0) / closing[axis].max(TINY);
        let normal = obstacle.rotation * (Vec3::AXES[axis] * sides);
        Some(Touch { share, point: from + way * share - normal * gap[axis].min(0.0), normal })
    }
}
