//! Where each attribute of a particle starts. Every column is one 32-bit word a slot.

pub const POSITION: usize = 0;
pub const VELOCITY: usize = 3;
/// A [`stamp`](crate::particles::clock::stamp).
pub const DEATH: usize = 6;
pub const ID: usize = 7;
/// Rigid bodies only.
pub const ORIENTATION: usize = 8;
/// Angular momentum over mass, in the world. Rigid bodies only.
pub const MOMENTUM: usize = 12;
pub const AFTER_BODY: usize = 15;
/// The most that formulas fill: colour, opacity, scale and size.
pub const MOST_OF_LOOK: usize = 6;
/// With a ribbon's link and a count of collisions.
pub const MOST: usize = AFTER_BODY + MOST_OF_LOOK + 2;
