//! Where a rigid box's move meets an obstacle. The whole move is tested, so a fast box cannot skip a thin one.
//!
//! Near an edge or a curve this is the separating axis test, swept (Ericson, "Real-Time Collision Detection",
//! 2005, section 5.5.2).

use glam::{Mat3, Quat, Vec3};

use super::TINY;
use super::touch::{first_touch, sides, surface};
use crate::particles::effect::rules::*;

/// A box touches within this share of its least half edge, which is called its skin.
pub(in crate::particles) const SKIN: f32 = 0.02;
/// Halvings of the part of a capsule that may be nearest to a box.
const BISECTIONS: u32 = 12;
/// Two edges are too near to parallel to give an axis if the squared sine of their angle is less than this.
const LEAST_CROSS: f32 = 1e-4;

/// The signs of corner `index`.
#[inline(always)]
pub(in crate::particles) fn corner(index: u32) -> Vec3 {
    Vec3::new((index & 1) as f32, (index >> 1 & 1) as f32, (index >> 2 & 1) as f32) * 2.0 - 1.0
}

/// A box's move.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    /// At the start, and at the end.
    pub positions: [Vec3; 2],
    pub orientations: [Quat; 2],
    pub half_box: Vec3,
}

/// The plane in which an obstacle stops a box.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// The share of the move at which the box would sink in by its skin. Negative if it starts deeper.
    pub order: f32,
    pub normal: Vec3,
    /// Between the plane and the box at the end of its move.
    pub gap: f32,
    /// Of the box's centre over the plane, when its points are tested.
    pub height: f32,
    /// Where that centre is then. `None` if the obstacle fills the plane all round the box.
    pub anchor: Option<Vec3>,
}

impl Sweep {
    #[inline]
    pub fn skin(&self) -> f32 {
        SKIN * self.half_box.min_element()
    }

    /// How far the box extends from its centre in a direction, at the start or the end.
    #[inline]
    fn reach(&self, end: usize, direction: Vec3) -> f32 {
        (self.orientations[end].conjugate() * direction).abs().dot(self.half_box)
    }

    #[inline]
    pub fn contact(&self, obstacle: &Obstacle) -> Option<Contact> {
        let [from, to] = self.positions;
        let skin = self.skin();
        let radius = self.half_box.length() + skin;
        let Some((height, normal)) = flat_face(obstacle, from, to, radius) else {
            let is_near = surface(obstacle, from).0 <= radius + from.distance(to);
            return is_near.then(|| self.separate(obstacle)).flatten();
        };
        if height > radius {
            return None;
        }
        let gap = height - self.reach(1, normal);
        let start = height + (from - to).dot(normal) - self.reach(0, normal);
        (gap < skin).then(|| Contact { order: order(start, gap, skin), normal, gap, height, anchor: None })
    }

    /// The contact is in the plane that the box is the last to sink into by its skin. So one that slides on a
    /// face stays on that plane as it comes to a flush neighbour, and does not hit the neighbour's side.
    fn separate(&self, obstacle: &Obstacle) -> Option<Contact> {
        let [from, to] = self.positions;
        let skin = self.skin();
        let (center, edges, half, rounds) = match obstacle.kind() {
            SolidKind::Box => (obstacle.position, Mat3::from_quat(obstacle.rotation), obstacle.extent, 0),
            // A plane has a flat face for every move, so it never comes here.
            SolidKind::Capsule | SolidKind::Plane => {
                let length = obstacle.extent.length();
                let edges = Mat3::from_cols(obstacle.extent / length.max(TINY), Vec3::ZERO, Vec3::ZERO);
                (obstacle.position + obstacle.extent * 0.5, edges, Vec3::X * (length * 0.5), SWEEP_STEPS)
            }
        };
        let own_edges = self.orientations.map(Mat3::from_quat);
        let mut best = Contact { order: f32::MIN, normal: Vec3::Y, gap: skin, height: 0.0, anchor: None };
        // The shares of the move between which no plane parts the two.
        let mut entry = 0.0_f32;
        let mut exit = f32::MAX;
        for index in 0..15 + rounds as usize {
            let axes = match index {
                0..3 => [edges.col(index); 2],
                3..6 => own_edges.map(|own| own.col(index % 3)),
                6..15 => own_edges.map(|own| own.col(index % 3).cross(edges.col(index / 3 - 2))),
                // Newton steps towards a capsule.
                _ => {
                    let position = from + (to - from) * entry.min(1.0);
                    [surface(obstacle, position + self.nearest_to_capsule(obstacle, position)).1; 2]
                }
            };
            if axes[0].dot(axes[1]) < LEAST_CROSS {
                continue;
            }
            let axes = axes.map(Vec3::normalize);
            let offsets = [0, 1].map(|end| (self.positions[end] - center).dot(axes[end]));
            let extents = axes.map(|axis| (edges.transpose() * axis).abs().dot(half) + obstacle.radius);
            let reaches = [0, 1].map(|end| self.reach(end, axes[end]) + extents[end]);
            for side in [1.0, -1.0] {
                let [start, gap] = [0, 1].map(|end| offsets[end] * side - reaches[end]);
                // An axis turns with the box, and could swing round an edge. So the plane that it ends as
                // counts only if the box's centre starts in front of that.
                let start = start.min((from - center).dot(axes[1]) * side - extents[1]);
                if start > -skin && gap >= skin {
                    return None;
                }
                if start > 0.0 && gap < start {
                    entry = entry.max(start / (start - gap));
                } else if start < 0.0 && gap > 0.0 {
                    exit = exit.min(start / (start - gap));
                }
                let order = order(start, gap, skin);
                if order > best.order {
                    best = Contact { order, normal: axes[1] * side, gap, ..best };
                }
            }
        }
        let passes_by = entry > exit && first_touch(obstacle, from, to).is_none();
        if passes_by || best.gap >= skin {
            return None;
        }
        // Its points are tested where it arrives, since it may end the move beyond the obstacle's edge.
        let back = (from - to) * (1.0 - entry.min(1.0));
        let anchor = to + back - best.normal * (back.dot(best.normal) + best.gap.min(0.0));
        Some(Contact { height: self.reach(1, best.normal) + best.gap.max(0.0), anchor: Some(anchor), ..best })
    }

    /// From its centre at `position` to its point that is nearest to the capsule.
    fn nearest_to_capsule(&self, capsule: &Obstacle, position: Vec3) -> Vec3 {
        let back = self.orientations[1].conjugate();
        let half = self.half_box;
        let start = back * (capsule.position - position);
        let way = back * capsule.extent;
        let length = way.length().max(TINY);
        let middle = -start.dot(way) / length;
        let [mut low, mut high] =
            [middle - half.length(), middle + half.length()].map(|along| (along / length).clamp(0.0, 1.0));
        for _ in 0..BISECTIONS {
            let share = 0.5 * (low + high);
            let at = start + way * share;
            if (at - at.clamp(-half, half)).dot(way) > 0.0 {
                high = share;
            } else {
                low = share;
            }
        }
        self.orientations[1] * (start + way * low).clamp(-half, half)
    }

    /// The nearest point of the box to `arm`. Both count from its centre.
    fn clamp(&self, arm: Vec3) -> Vec3 {
        self.orientations[1] * (self.orientations[1].conjugate() * arm).clamp(-self.half_box, self.half_box)
    }

    /// The way from the box's centre to the contact's point number `index`, if that touches.
    #[inline]
    pub fn point(&self, obstacle: &Obstacle, contact: &Contact, index: u32) -> Option<Vec3> {
        let mut arm = self.orientations[1] * (corner(index) * self.half_box);
        if let Some(anchor) = contact.anchor {
            arm = match (obstacle.kind(), index) {
                (SolidKind::Box, 0..24) => self.edge_into_box(obstacle, anchor, arm, index)?,
                (SolidKind::Box, _) => self.clamp(
                    obstacle.position + obstacle.rotation * (corner(index) * obstacle.extent) - anchor,
                ),
                (SolidKind::Capsule | SolidKind::Plane, 0..8) => {
                    let (distance, out) = surface(obstacle, anchor + arm);
                    self.clamp(arm - out * (distance + obstacle.radius))
                }
                (SolidKind::Capsule | SolidKind::Plane, _) => self.nearest_to_capsule(obstacle, anchor),
            };
            if surface(obstacle, anchor + arm).0 >= 4.0 * self.skin() {
                return None;
            }
        }
        (contact.height + arm.dot(contact.normal) < self.skin()).then_some(arm)
    }

    /// The first point within two skins of a box obstacle, on one of the three edges that leave the corner at `arm`.
    fn edge_into_box(&self, obstacle: &Obstacle, anchor: Vec3, arm: Vec3, index: u32) -> Option<Vec3> {
        let back = obstacle.rotation.conjugate();
        let start = back * (anchor + arm - obstacle.position);
        let gap = start.abs() - obstacle.extent - 2.0 * self.skin();
        if gap.max_element() <= 0.0 {
            return (index < 8).then_some(arm);
        }
        let edge =
            self.orientations[1] * (Vec3::AXES[index as usize / 8] * corner(index) * self.half_box * -2.0);
        let closing = -(back * edge) * sides(start);
        let share = (gap / closing.max(Vec3::splat(TINY))).max_element();
        (share <= 1.0).then(|| arm + edge * share)
    }
}

impl Contact {
    /// How many points may touch: the box's corners; or its edges from both ends and a box obstacle's corners;
    /// or its points nearest to a capsule, from each corner and overall.
    #[inline]
    pub fn points(&self, obstacle: &Obstacle) -> u32 {
        match (self.anchor, obstacle.kind()) {
            (None, _) => 8,
            (_, SolidKind::Box) => 32,
            (_, SolidKind::Capsule | SolidKind::Plane) => 9,
        }
    }
}

#[inline]
fn order(start: f32, end: f32, skin: f32) -> f32 {
    if start > -skin { (start + skin) / (start - end).max(TINY) } else { start + skin }
}

/// The height of `to` over the obstacle, and the way up, if the obstacle is a plane to all that is within
/// `radius` of the move. A box's face is the one that `from` is over.
#[inline]
fn flat_face(obstacle: &Obstacle, from: Vec3, to: Vec3, radius: f32) -> Option<(f32, Vec3)> {
    match obstacle.kind() {
        SolidKind::Plane => Some(surface(obstacle, to)),
        SolidKind::Box => {
            let [from, to] = [from, to].map(|at| obstacle.rotation.conjugate() * (at - obstacle.position));
            let face = Vec3::AXES[(from.abs() - obstacle.extent).max_position()];
            let overhang = (from.abs().max(to.abs()) + radius - obstacle.extent) * (1.0 - face);
            let up = face * sides(from);
            (overhang.max_element() <= 0.0)
                .then(|| (to.dot(up) - obstacle.extent.dot(face), obstacle.rotation * up))
        }
        SolidKind::Capsule => None,
    }
}
