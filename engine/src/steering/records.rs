//! What the steering kernels read and write, the same on every path. Vectors are x and z.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::Goal;
use crate::Transform;
use crate::base::shared_table::SharedTable;

/// What a game wants of an agent. Only the CPU writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Intent {
    /// Where to go, if there is no route.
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
    /// Where its route and its gaits start in the table; zero for none.
    pub route: u32,
    /// See `route`.
    pub gaits: u32,
    /// Zero.
    pub padding: u32,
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

    pub(crate) fn stamp(&mut self, byte: u32) {
        self.stamp_after(self.stamps, byte);
    }

    /// Makes that byte of its stamps the one after that of `taken`.
    pub(crate) fn stamp_after(&mut self, taken: u32, byte: u32) {
        let next = taken.wrapping_add(1 << byte.trailing_zeros());
        self.stamps = self.stamps & !byte | next & byte;
    }

    /// Sets its goal and its route.
    pub(crate) fn aim(&mut self, goal: &Goal, table: &mut SharedTable) {
        match goal {
            Goal::None => {
                self.route = 0;
                self.goal = Vec2::ZERO;
            }
            Goal::Point(point) => {
                self.route = 0;
                self.goal = *point;
            }
            Goal::Route(route) => self.route = table.intern(&route.0),
        }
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
    /// As its intent's.
    pub radius: f32,
    /// The stretch of its route that it is on, plus `ARRIVED` and `HALTED`.
    pub stretch: u32,
    /// Those of its intent that it has taken over.
    pub stamps: u32,
}

impl Body {
    pub(crate) const ARRIVED: u32 = 1 << 31;
    /// A resident's state machine has it stand, whatever its intent's speed.
    pub(crate) const HALTED: u32 = 1 << 30;
    /// The stretch of one that has still to find the nearest.
    pub(crate) const NO_STRETCH: u32 = Self::HALTED - 1;

    /// Gives a transform its x, its z and its heading.
    #[inline]
    pub(crate) fn place(&self, transform: &mut Transform) {
        transform.position = Vec3::new(self.position.x, transform.position.y, self.position.y);
        transform.rotation = heading(self.facing);
    }

    /// Moves it on at its velocity.
    #[inline]
    pub(crate) fn coast(&mut self, seconds: f32) {
        self.position += self.velocity * seconds;
    }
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
