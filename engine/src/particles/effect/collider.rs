//! What particles bounce off, as plain data.

use glam::{Quat, Vec3};

/// A solid that particles cannot enter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// Its form and place.
    pub solid: Solid,
    /// Whether `solid` is in the entity's frame. Otherwise it is in the world.
    pub attached: bool,
    /// The share of the approach speed that is given back, from 0 to 1.
    pub bounce: f32,
    /// Coulomb's coefficient.
    pub friction: f32,
    /// Whether a particle dies on touching it.
    pub kill: bool,
}

impl Collider {
    /// A frictionless solid in the world, which gives back half of the approach speed.
    pub fn new(solid: Solid) -> Self {
        Self { solid, attached: false, bounce: 0.5, friction: 0.0, kill: false }
    }
}

/// The form and place of a [`Collider`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Solid {
    /// Everything behind a plane.
    Plane {
        /// A point of the plane.
        position: Vec3,
        /// Towards the open side.
        normal: Vec3,
    },
    /// A ball.
    Sphere {
        /// The centre.
        position: Vec3,
        /// The radius.
        radius: f32,
    },
    /// A cuboid.
    Box {
        /// The centre.
        position: Vec3,
        /// The edges.
        size: Vec3,
        /// About the centre.
        rotation: Quat,
    },
    /// Everything near a line segment.
    Capsule {
        /// One end of the segment.
        from: Vec3,
        /// The other.
        to: Vec3,
        /// How near.
        radius: f32,
    },
    /// Everything below the [ground's heights](crate::navigation::Ground::set_heights), or below zero if it has none.
    Terrain,
    /// The [ground's walls](crate::navigation::Ground::add_wall), and those of its map.
    Walls {
        /// Of each wall, over the ground at its middle.
        height: f32,
    },
    /// The steered agents. Each is an upright capsule of its own radius.
    Crowd {
        /// From the ground to the top of each capsule.
        height: f32,
        /// Only the agents of these [teams](crate::steering::Steer::team) count. If it is empty, all do.
        teams: Vec<u8>,
    },
}

impl Solid {
    /// Everything below height zero.
    pub const GROUND: Self = Self::Plane { position: Vec3::ZERO, normal: Vec3::Y };
}
