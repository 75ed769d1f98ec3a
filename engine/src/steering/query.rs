//! Questions about where steered agents are, and their answers.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use hecs::Entity;

use super::traits::Traits;
use crate::Result;
use crate::base::error::ensure;
use crate::navigation::Area;

/// The most agents that a query for the nearest, or along a ray, can list.
pub const MOST_RANKED: u32 = 32;
/// No query reaches farther, so that its squares are finite.
const FARTHEST: f32 = 1e15;
/// In radii: how tall an agent is to a ray, unless the query says.
const USUAL_HEIGHT: f32 = 6.0;
/// How many agents a query for an area lists, unless it says.
const USUAL_MOST: u32 = 256;

/// A question for [`Simulation::ask`](crate::Simulation::ask). It finds only steered agents, and on the ground it goes by
/// their centres.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    pub(crate) origin: Vec3,
    pub(crate) kind: u32,
    /// A ray's unit direction, or in x and z half the sides of a box.
    pub(crate) extent: Vec3,
    pub(crate) reach: f32,
    /// A bit for each team. None is set if one was not valid.
    pub(crate) teams: u32,
    pub(crate) most: u32,
    /// In radii.
    pub(crate) height: f32,
    /// Its first record among those of its step.
    pub(crate) first: u32,
}

impl Query {
    pub(crate) const NEAREST: u32 = 0;
    pub(crate) const RAY: u32 = 1;
    pub(crate) const CIRCLE: u32 = 2;
    pub(crate) const BOX: u32 = 3;

    fn new(kind: u32, origin: Vec3, most: u32) -> Self {
        Self {
            origin,
            kind,
            extent: Vec3::ZERO,
            reach: FARTHEST,
            teams: u32::MAX,
            most,
            height: USUAL_HEIGHT,
            first: 0,
        }
    }

    /// The `count` agents that are nearest to a point, of at most 32.
    pub fn nearest(point: Vec3, count: u32) -> Self {
        Self::new(Self::NEAREST, point, count)
    }

    /// The first agent along a ray. To it, an agent is an upright cylinder that stands on the ground. Walls do not stop it.
    pub fn ray(origin: Vec3, direction: Vec3) -> Self {
        Self { extent: direction.normalize_or(Vec3::NAN), ..Self::new(Self::RAY, origin, 1) }
    }

    /// The agents within `radius` of a point.
    pub fn circle(center: Vec3, radius: f32) -> Self {
        Self::new(Self::CIRCLE, center, USUAL_MOST).within(radius)
    }

    /// The agents in an area.
    pub fn area(area: Area) -> Self {
        let on_ground = |point: Vec2| Vec3::new(point.x, 0.0, point.y);
        Self {
            extent: on_ground(area.size() / 2.0),
            ..Self::new(Self::BOX, on_ground(area.center()), USUAL_MOST)
        }
    }

    /// The same, for no agent that is farther away.
    #[must_use]
    pub fn within(self, distance: f32) -> Self {
        Self { reach: distance.clamp(f32::MIN, FARTHEST), ..self }
    }

    /// The same, for these [teams](super::Steer::team) alone.
    #[must_use]
    pub fn of_teams(self, teams: &[u8]) -> Self {
        let bits = teams.iter().try_fold(0, |bits, team| Some(bits | 1_u32.checked_shl(u32::from(*team))?));
        Self { teams: bits.unwrap_or(0), ..self }
    }

    /// The same with room for so many agents. A circle and an area have 256 at first; with none they only count.
    #[must_use]
    pub fn at_most(self, most: u32) -> Self {
        Self { most, ..self }
    }

    /// The same ray, to which agents are so many of their radii tall. That is six at first.
    #[must_use]
    pub fn with_agent_height(self, radii: f32) -> Self {
        Self { height: radii, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.origin.abs().cmplt(Vec3::splat(FARTHEST)).all(),
            "a query cannot start at {}",
            self.origin
        );
        ensure!(self.extent.is_finite(), "a query's ray has no direction");
        ensure!(self.reach >= 0.0, "a query cannot reach {} far", self.reach);
        ensure!(self.teams != 0, "a query needs at least one team, and each from 0 to {}", Traits::TEAM);
        ensure!((0.0..=1e6).contains(&self.height), "agents cannot be {} radii tall", self.height);
        ensure!(
            !self.is_ranked() || (1..=MOST_RANKED).contains(&self.most),
            "a query for the nearest or along a ray lists 1 to {MOST_RANKED} agents, not {}",
            self.most
        );
        Ok(())
    }

    /// Whether it wants the nearest of those that it finds, and not any.
    pub(crate) fn is_ranked(&self) -> bool {
        self.kind <= Self::RAY
    }

    /// The corners of a box around the centres of all the agents that it can find within `reach`.
    pub(super) fn bounds(&self, reach: f32, widest: f32) -> [Vec2; 2] {
        let origin = self.origin.xz();
        let (end, margin) = match self.kind {
            Self::RAY => (origin + self.extent.xz() * reach, Vec2::splat(widest)),
            Self::BOX => (origin, self.extent.xz()),
            _ => (origin, Vec2::splat(reach)),
        };
        [origin.min(end) - margin, origin.max(end) + margin]
    }

    /// How far away an agent is, if it is in the shape. Its feet are at `foot`.
    pub(super) fn distance(&self, foot: Vec3, radius: f32) -> Option<f32> {
        let offset = foot - self.origin;
        if self.kind != Self::RAY {
            let is_inside = self.kind != Self::BOX || offset.xz().abs().cmple(self.extent.xz()).all();
            return is_inside.then(|| offset.xz().length());
        }
        // The stretches of the ray that are within the radius, and between the feet and the head.
        let level = self.extent.xz();
        let speed = level.length_squared().max(1e-20);
        let nearest = offset.xz().dot(level) / speed;
        let room = radius * radius - offset.xz().distance_squared(level * nearest);
        let half = (room.max(0.0) / speed).sqrt();
        let rise = if self.extent.y.abs() < 1e-10 { 1e-10 } else { self.extent.y };
        let ends = Vec2::new(offset.y, offset.y + self.height * radius) / rise;
        let enters = (nearest - half).max(ends.min_element()).max(0.0);
        (room >= 0.0 && enters <= (nearest + half).min(ends.max_element())).then_some(enters)
    }
}

/// Names a query that was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QueryId(pub(crate) u64);

/// An agent that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The entity with its [`Steer`](super::Steer) or its [`Resident`](crate::Resident). `None` for a resident that is not
    /// in the world.
    pub entity: Option<Entity>,
    /// Where it stood on the ground.
    pub position: Vec3,
    /// From the query's point or middle, or along its ray.
    pub distance: f32,
    /// Whether it was at its goal.
    pub arrived: bool,
}

/// What a query found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// As [`Simulation::ask`](crate::Simulation::ask) returned it.
    pub query: QueryId,
    /// The agents were so as this step began.
    pub step: u64,
    /// The nearest first, without those that have gone since. If a circle or an area holds more than it has room for,
    /// any of them may be here.
    pub found: Vec<Found>,
    /// How many were in a circle or an area; for the others, how many were listed.
    pub count: u32,
}

/// An agent as the kernels list it. A query's first record has only the count, as its `slot`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Hit {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub distance: f32,
    pub slot: u32,
    /// As its body's.
    pub stretch: u32,
}

/// The records that some queries fill.
pub(crate) fn record_count(queries: &[Query]) -> usize {
    queries.last().map_or(0, |last| last.first as usize + 1 + last.most as usize)
}
