//! What the steering kernels read and write, the same on every path. Vectors are x and z.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::Goal;
use super::traits::Traits;
use crate::Transform;
use crate::base::shared_table::SharedTable;
use crate::navigation::HeightMap;
use crate::navigation::ways::{Target, Ways};

/// What a game wants of an agent. Only the CPU writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Intent {
    /// Its point, or its place in its formation.
    pub goal: Vec2,
    /// Where the game last put it.
    pub position: Vec2,
    /// The way that the game last turned it. Unit.
    pub facing: Vec2,
    /// Of its stride and its idle clip, when it joined.
    pub phases: Vec2,
    /// Zero to stand.
    pub speed: f32,
    /// Zero where there is no agent.
    pub radius: f32,
    /// Of its transform.
    pub scale: f32,
    /// Where its route starts in the table, or `BY_WAY` plus the number of its way; zero for neither.
    pub route: u32,
    /// Where its gaits start in the table; zero for none.
    pub gaits: u32,
    /// Its mass, its team and its kind of goal.
    pub traits: Traits,
    /// A counter for each kind of change that its body must take over.
    pub stamps: u32,
    /// Its speed ahead when it joined.
    pub pace: f32,
}

impl Intent {
    /// The bytes of `stamps`: a new agent; moved; turned; given a goal.
    pub(crate) const JOINED: u32 = 0xff;
    pub(crate) const MOVED: u32 = 0xff00;
    pub(crate) const TURNED: u32 = 0xff_0000;
    pub(crate) const ORDERED: u32 = 0xff00_0000;

    pub(crate) const BY_WAY: u32 = 1 << 31;

    #[inline(always)]
    pub(crate) fn way(&self) -> Option<u32> {
        self.route.checked_sub(Self::BY_WAY)
    }

    pub(crate) fn set_way(&mut self, way: Option<u32>) {
        self.route = way.map_or(0, |way| Self::BY_WAY + way);
    }

    pub(crate) fn stamp(&mut self, byte: u32) {
        self.stamp_after(self.stamps, byte);
    }

    /// Makes that byte of its stamps the one after that of `taken`.
    pub(crate) fn stamp_after(&mut self, taken: u32, byte: u32) {
        let next = taken.wrapping_add(1 << byte.trailing_zeros());
        self.stamps = self.stamps & !byte | next & byte;
    }

    /// Sets its goal, and its route or its way. The flock finds the way to a point later, once it knows the walls.
    pub(crate) fn aim(&mut self, goal: &Goal, table: &mut SharedTable, ways: &mut Ways) {
        let radius = self.radius;
        let mut by_way = |target: Target| Self::BY_WAY + ways.for_target(&target, radius);
        let (flags, point, route) = match goal {
            Goal::None => (0, Vec2::ZERO, 0),
            Goal::Point(point) => (Traits::HAS_POINT, *point, 0),
            Goal::Route(route) => (0, Vec2::ZERO, table.intern(&route.0)),
            Goal::Destination(areas) => (0, Vec2::ZERO, by_way(Target::Destination(areas.clone()))),
            Goal::Formation(formation, place) => (0, *place, by_way(Target::Formation(formation.clone()))),
            Goal::Chase => (Traits::CHASES, Vec2::ZERO, 0),
        };
        self.traits.set_goal(flags);
        self.goal = point;
        self.route = route;
    }
}

/// An intent on its way to the device.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct IntentCommand {
    pub slot_plus_one: u32,
    pub padding: u32,
    pub intent: Intent,
}

/// Where an agent is and how it moves. Only the kernels write it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    /// Its middle.
    pub position: Vec2,
    /// In units a second.
    pub velocity: Vec2,
    /// Unit.
    pub facing: Vec2,
    /// Of its stride and its idle clip. Only the GPU advances them here.
    pub phases: Vec2,
    /// Its speed along `facing`, smoothed.
    pub pace: f32,
    /// As its intent's, and negated while its state machine has it withdraw.
    pub radius: f32,
    /// The stretch of its route that it is on, or the slot of the body that it chases; plus the flags below.
    pub stretch: u32,
    /// Those of its intent that it has taken over.
    pub stamps: u32,
    /// Where a chaser would stand beside that body.
    pub quarry: Vec2,
    /// Of the ground under it; zero where that is flat.
    pub height: f32,
    /// As its intent's.
    pub traits: Traits,
}

impl Body {
    pub(crate) const ARRIVED: u32 = 1 << 31;
    /// A resident's state machine has it stand, whatever its intent's speed.
    pub(crate) const HALTED: u32 = 1 << 30;
    pub(crate) const UNREACHABLE: u32 = 1 << 29;
    /// It has left its field, near its goal or at the edge of the grid, and walks straight.
    pub(crate) const SEES_GOAL: u32 = 1 << 28;
    /// The ground has heights, so that `height` counts.
    pub(crate) const ON_GROUND: u32 = 1 << 27;
    /// Its animation has passed a strike, which the next step delivers.
    pub(crate) const STRIKES: u32 = 1 << 26;
    /// This step has delivered one to it.
    pub(crate) const STRUCK: u32 = 1 << 25;
    /// The bits below the flags. They are all set in one that has still to find its stretch or its quarry.
    pub(crate) const NO_STRETCH: u32 = Self::STRUCK - 1;

    #[inline(always)]
    pub(crate) fn is(&self, flag: u32) -> bool {
        self.stretch & flag != 0
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, flag: u32, on: bool) {
        self.stretch = self.stretch & !flag | if on { flag } else { 0 };
    }

    #[inline(always)]
    pub(crate) fn set_stretch(&mut self, stretch: u32) {
        self.stretch = self.stretch & !Self::NO_STRETCH | stretch;
    }

    #[inline(always)]
    pub(crate) fn is_withdrawn(&self) -> bool {
        self.radius < 0.0
    }

    /// Whether [`take_signals`](Self::take_signals) would change it.
    #[inline]
    pub(crate) fn awaits(&self, signals: Signals) -> bool {
        let current =
            Signals { halts: self.is(Self::HALTED), withdraws: self.is_withdrawn(), strikes: false };
        signals != current || self.is(Self::STRUCK)
    }

    /// Follows a step of its controllers, which have seen whether it was struck.
    pub(crate) fn take_signals(&mut self, signals: Signals) {
        self.set(Self::HALTED, signals.halts);
        self.set(Self::STRIKES, !signals.withdraws && (signals.strikes || self.is(Self::STRIKES)));
        self.set(Self::STRUCK, false);
        if signals.withdraws != self.is_withdrawn() {
            self.radius = -self.radius;
            self.velocity = Vec2::ZERO;
            self.pace = 0.0;
        }
    }

    /// Takes the height of the ground.
    #[inline(always)]
    pub(crate) fn stand(&mut self, heights: Option<&HeightMap>) {
        self.height = heights.map_or(0.0, |heights| heights.height(self.position));
        self.set(Self::ON_GROUND, heights.is_some());
    }

    /// Gives a transform its x, its z and its heading, and its height on a ground that has one.
    #[inline]
    pub(crate) fn place(&self, transform: &mut Transform) {
        let height = if self.is(Self::ON_GROUND) { self.height } else { transform.position.y };
        transform.position = Vec3::new(self.position.x, height, self.position.y);
        transform.rotation = heading(self.facing);
    }

    /// Moves it on at its velocity.
    #[inline]
    pub(crate) fn coast(&mut self, seconds: f32) {
        self.position += self.velocity * seconds;
    }
}

/// What a resident's controllers tell its body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Signals {
    pub halts: bool,
    pub withdraws: bool,
    pub strikes: bool,
}

/// The way that a transform's front points on the ground.
pub(crate) fn facing_of(transform: &Transform) -> Vec2 {
    (transform.rotation * Vec3::Z).xz().normalize_or(Vec2::Y)
}

/// From +Z to `facing`, about y.
#[inline]
pub(crate) fn heading(facing: Vec2) -> Quat {
    let half = if facing.y > 0.0 {
        Vec2::new(facing.x, 1.0 + facing.y)
    } else {
        Vec2::new(1.0 - facing.y, facing.x)
    };
    let half = half.normalize();
    Quat::from_xyzw(0.0, half.x, 0.0, half.y)
}

/// An obstacle: all that is within `radius` of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Capsule {
    pub start: Vec2,
    pub end: Vec2,
    pub radius: f32,
    pub padding: f32,
}

/// An entry of the table of routes and gaits.
///
/// A route is its number of stretches, half its width, and one if it is closed; then for each stretch
/// its start and its end. Gaits are their number and the idle clip's duration and index; then for each its
/// speed, duration and index.
pub(crate) type Entry = crate::base::shared_table::Entry;
