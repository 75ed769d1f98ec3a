//! Brings the tip of a chain of joints to a target.
//!
//! The Jacobian transpose takes the step whose linear estimate leaves the tip nearest to the target.

use glam::{Affine3A, Quat, Vec3};

use super::Limit;

/// The method for a [`Chain`](super::Chain).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Solver {
    /// Cyclic coordinate descent: each joint in turn points the tip at the target. Quick, and curls near the tip.
    #[default]
    Ccd,
    /// All joints turn a little at once. It takes more iterations, and spreads the bend more evenly.
    JacobianTranspose,
}

/// In one iteration no joint turns by more than this many radians, which keeps a chain from knotting.
const MOST_TURN: f32 = 0.3;
/// An iteration that shortens the distance by less than this share is stuck.
const LEAST_GAIN: f32 = 1e-4;
/// How often a stuck chain is bent to try again, and by how many radians in all.
const RETRIES: u32 = 4;
const RETRY_BEND: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// From the joint, at its rest rotation, to the link before it or to the model's space.
    pub rest: Affine3A,
    pub limit: Limit,
    /// From its rest rotation.
    pub rotation: Quat,
    model: Affine3A,
    best: Quat,
    undo: Quat,
    pull: Vec3,
    /// Its rotation before the last iteration, and before the one before.
    earlier: [Quat; 2],
}

impl Link {
    pub const NEW: Self = Self {
        rest: Affine3A::IDENTITY,
        limit: Limit::Free,
        rotation: Quat::IDENTITY,
        model: Affine3A::IDENTITY,
        best: Quat::IDENTITY,
        undo: Quat::IDENTITY,
        pull: Vec3::ZERO,
        earlier: [Quat::IDENTITY; 2],
    };

    fn local(&self) -> Affine3A {
        self.rest * Affine3A::from_quat(self.rotation)
    }

    /// By a scaled axis in its own frame.
    fn turn(&mut self, by: Vec3) {
        if by.is_finite() {
            self.rotation = self.limit.clamp(self.rotation * Quat::from_scaled_axis(by));
        }
    }
}

/// `tip` is in the last link's frame, `target` in the model's. `tolerance` is a share of the chain's length.
pub(super) fn solve(
    solver: Solver,
    links: &mut [Link],
    tip: Vec3,
    target: Vec3,
    iterations: u32,
    tolerance: f32,
) {
    let mut end = place(links, tip);
    let points = || links.iter().map(|link| Vec3::from(link.model.translation)).chain([end]);
    let length: f32 = points().zip(points().skip(1)).map(|(from, to)| from.distance(to)).sum();
    let root = Vec3::from(links[0].model.translation);
    let in_reach = target.distance(root) < length;
    // A far target would make every step overshoot.
    let target = root + (target - root).clamp_length_max(length);
    let mut least = end.distance(target);
    let mut retries = 0;
    for link in links.iter_mut() {
        link.best = link.rotation;
        link.earlier = [link.rotation; 2];
    }

    for _ in 0..iterations {
        if least <= tolerance * length {
            break;
        }
        let before = end.distance(target);
        links.iter_mut().for_each(|link| link.earlier = [link.rotation, link.earlier[0]]);
        match solver {
            Solver::Ccd => descend(links, tip, target),
            Solver::JacobianTranspose => follow_gradient(links, end, target),
        }
        end = press_on(links, tip, target);
        let distance = end.distance(target);
        if distance < least {
            least = distance;
            links.iter_mut().for_each(|link| link.best = link.rotation);
        }
        if (before - distance).abs() < LEAST_GAIN * before {
            if retries == RETRIES || !(in_reach || distance > length) {
                break;
            }
            // A straight chain cannot tell which way to fold towards a target on its own line.
            retries += 1;
            let bend = Vec3::new(1.0, 0.6, 0.8) * (RETRY_BEND * retries as f32 / links.len() as f32);
            links.iter_mut().for_each(|link| link.turn(if retries % 2 == 0 { -bend } else { bend }));
            end = place(links, tip);
        }
    }
    links.iter_mut().for_each(|link| link.rotation = link.best);
}

/// Works out every link's model transform, and returns where the tip is.
fn place(links: &mut [Link], tip: Vec3) -> Vec3 {
    let mut model = Affine3A::IDENTITY;
    for link in links {
        model *= link.local();
        link.model = model;
    }
    model.transform_point3(tip)
}

/// Goes on the way of the last two iterations for as long as that helps, and returns where the tip is then.
/// Both methods zigzag when a chain is nearly straight, and this is the direction that they drift in.
fn press_on(links: &mut [Link], tip: Vec3, target: Vec3) -> Vec3 {
    for link in links.iter_mut() {
        let drift = link.earlier[1].conjugate() * link.rotation;
        link.pull = drift.xyz() * 0.5_f32.copysign(drift.w);
    }
    let mut distance = place(links, tip).distance(target);
    for _ in 0..8 {
        for link in links.iter_mut() {
            link.undo = link.rotation;
            link.turn(link.pull.clamp_length_max(MOST_TURN));
            link.pull *= 2.0;
        }
        let reached = place(links, tip).distance(target);
        if reached >= distance {
            links.iter_mut().for_each(|link| link.rotation = link.undo);
            break;
        }
        distance = reached;
    }
    place(links, tip)
}

fn descend(links: &mut [Link], mut tip: Vec3, target: Vec3) {
    for link in links.iter_mut().rev() {
        let goal = link.model.inverse().transform_point3(target);
        let [from, to] = [tip, goal].map(|point| match link.limit {
            Limit::Hinge { axis, .. } => point.reject_from_normalized(axis),
            Limit::Free | Limit::Ball(_) => point,
        });
        let axis = from.cross(to);
        // Half the way leaves some for the joints above. Otherwise the tip's would curl and twitch near full stretch.
        link.turn(axis.normalize_or_zero() * (axis.length().atan2(from.dot(to)) / 2.0).min(MOST_TURN));
        tip = link.local().transform_point3(tip);
    }
}

fn follow_gradient(links: &mut [Link], end: Vec3, target: Vec3) {
    let error = target - end;
    // A link's part of the transposed Jacobian times the error, in its own frame; and the tip's motion from that.
    let pull = |link: &Link| {
        let inverse = link.model.inverse();
        let arm = inverse.transform_point3(end);
        let size = link.model.x_axis.length_squared();
        let turn = link.limit.allowed(arm.cross(inverse.transform_vector3(error)) * size);
        // What a limit stops must not count, or the step would be too short for the joints that are free.
        let trial = turn.normalize_or_zero() * 0.01;
        let reached =
            link.rotation.conjugate() * link.limit.clamp(link.rotation * Quat::from_scaled_axis(trial));
        let turn = reached.xyz() * (200.0_f32.copysign(reached.w) * turn.length());
        (turn, link.model.transform_vector3(turn.cross(arm)))
    };
    let mut motion = Vec3::ZERO;
    let mut largest = 0.0_f32;
    for link in links.iter_mut() {
        let (turn, moved) = pull(link);
        motion += moved;
        largest = largest.max(turn.length());
        link.pull = turn;
    }
    let step = (error.dot(motion) / motion.length_squared()).min(MOST_TURN / largest);
    links.iter_mut().for_each(|link| link.turn(link.pull * step));
}
