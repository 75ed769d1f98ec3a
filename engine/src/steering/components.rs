//! The components of steering.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::Route;
use super::traits::Traits;
use crate::base::error::ensure;
use crate::navigation::{Destination, Formation};
use crate::{Result, Transform};

#[derive(Clone, Debug)]
pub(crate) enum Goal {
    None,
    Point(Vec2),
    Route(Route),
    Destination(Destination),
    /// With its place there.
    Formation(Formation, Vec2),
    Chase,
}

impl Goal {
    #[inline]
    pub fn check(&self) -> Result<()> {
        if let Self::Point(point) | Self::Formation(_, point) = self {
            ensure!(point.length_squared() < 1e30, "a steered agent has the goal {point}");
        }
        Ok(())
    }
}

/// Walks its entity, whose front is +Z: it sets x, z and the rotation of its [`Transform`](crate::Transform), and
/// the speed of a [`Locomotion`](crate::animation::Locomotion) beside it. It sets off at that speed. The scale
/// stays yours, and so does the height unless the [ground](crate::navigation::Ground::set_heights) has heights.
///
/// Change the transform to move or turn the agent. Remove this, or give the entity a
/// [`Parent`](crate::kinematics::Parent), to take it out of steering; the speed of its legs is then yours to set.
#[derive(Clone, Debug)]
pub struct Steer {
    /// The speed that it would keep alone. At zero it pauses, and only steps aside.
    pub speed: f32,
    /// The room that it takes. Agents of any sizes can mix; a much smaller one does all the giving way.
    pub radius: f32,
    /// Of two that meet, the lighter gives way more. One by default.
    pub mass: f32,
    /// From 1 to 31, or zero for none, as by default. Queries can choose by it, and nobody chases an agent without one.
    pub team: u8,
    /// Whether it gives way to nobody, and no push moves it. It still walks to its goal.
    pub holds_ground: bool,
    pub(crate) goal: Goal,
    /// Counts the goals given.
    pub(crate) orders: u32,
    /// Valid only if that slot names this entity.
    pub(crate) slot: u32,
    /// The x and z and the rotation that steering last saw or set.
    pub(crate) known: (Vec2, Quat),
    pub(crate) velocity: Vec2,
    /// Whether it has arrived, and whether it had before the last step.
    pub(crate) arrived: [bool; 2],
    pub(crate) unreachable: bool,
}

impl Steer {
    /// An agent without a goal.
    pub const fn new(radius: f32, speed: f32) -> Self {
        Self {
            speed,
            radius,
            mass: 1.0,
            team: 0,
            holds_ground: false,
            goal: Goal::None,
            orders: 0,
            slot: u32::MAX,
            known: (Vec2::ZERO, Quat::IDENTITY),
            velocity: Vec2::ZERO,
            arrived: [false; 2],
            unreachable: false,
        }
    }

    /// Walks to a point, round any walls and obstacles, and stops within its radius of it.
    pub fn go_to(&mut self, point: Vec3) {
        self.order(Goal::Point(point.xz()));
    }

    /// Walks to the nearest of a destination's areas by path.
    pub fn head_for(&mut self, destination: Destination) {
        self.order(Goal::Destination(destination));
    }

    /// Walks to its place in a formation, and keeps it as that moves. The place's +Z is ahead of the formation.
    pub fn keep_place(&mut self, formation: Formation, place: Vec3) {
        self.order(Goal::Formation(formation, place.xz()));
    }

    /// Heads straight for the nearest agent of another [`team`](Self::team), and has arrived while it is beside that.
    pub fn chase(&mut self) {
        self.order(Goal::Chase);
    }

    /// Joins a route at its nearest stretch, and follows it to its end or for ever round.
    pub fn follow(&mut self, route: Route) {
        self.order(Goal::Route(route));
    }

    /// Drops its goal, and comes to a stop.
    pub fn stop(&mut self) {
        self.order(Goal::None);
    }

    fn order(&mut self, goal: Goal) {
        self.goal = goal;
        self.orders = self.orders.wrapping_add(1);
        self.arrived = [false; 2];
        self.unreachable = false;
    }

    /// It has been checked.
    #[inline]
    pub(crate) fn traits(&self) -> Traits {
        Traits::new(self.mass, self.team, self.holds_ground)
    }

    /// Refuses what would not be finite in the kernels.
    #[inline]
    pub(crate) fn check(&self, transform: &Transform) -> Result<()> {
        ensure!(
            transform.is_valid() && transform.position.xz().abs().max_element() < 1e15,
            "a steered agent has the invalid {transform:?}"
        );
        ensure!(
            (1e-4..=1e6).contains(&self.radius),
            "a steered agent has the radius {}, not from 0.0001 to a million",
            self.radius
        );
        Self::check_speed(self.speed)?;
        Traits::check(self.mass, self.team)?;
        self.goal.check()
    }

    #[inline]
    pub(crate) fn check_speed(speed: f32) -> Result<()> {
        ensure!(
            (0.0..=1e6).contains(&speed),
            "a steered agent has the speed {speed}, not from 0 to a million"
        );
        Ok(())
    }

    /// In units a second.
    pub fn velocity(&self) -> Vec3 {
        Vec3::new(self.velocity.x, 0.0, self.velocity.y)
    }

    /// Whether it is at its goal. Pushed three radii away, it sets off again.
    pub fn arrived(&self) -> bool {
        self.arrived[0]
    }

    /// Whether no way that is wide enough for it leads to its goal. It then heads straight for that, as far as it can.
    pub fn goal_is_unreachable(&self) -> bool {
        self.unreachable
    }

    /// Whether the last step was the first to find it at its goal.
    pub fn just_arrived(&self) -> bool {
        self.arrived == [true, false]
    }
}

/// What steered agents walk around: all within a radius of its entity, or of a line through it. It may move.
///
/// One that is at rest is a wall, which agents find their way round. One that moves is only dodged, and every agent
/// tests it, so keep those to dozens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The line's ends, in the entity's own space.
    pub ends: [Vec3; 2],
    /// In the entity's own space.
    pub radius: f32,
}

impl Obstacle {
    /// A pillar or a pond.
    pub const fn circle(radius: f32) -> Self {
        Self::wall(Vec3::ZERO, Vec3::ZERO, radius)
    }

    /// A wall with round ends, twice `radius` thick.
    pub const fn wall(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self { ends: [from, to], radius }
    }
}
